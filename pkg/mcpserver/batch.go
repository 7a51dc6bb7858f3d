package mcpserver

import (
	"bytes"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A batch collects the responses to the requests of one JSON-RPC batch, which are written as one array.
type batch struct {
	conn     *lineConn
	requests []*jsonrpc.Request

	mu        sync.Mutex
	responses [][]byte
	calls     []*call
}

// linkBatch sets the Extra of each request in messages that expects a response to a new *batch.
func linkBatch(messages []jsonrpc.Message, conn *lineConn) {
	b := &batch{conn: conn}
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			request.Extra, b.requests = b, append(b.requests, request)
		}
	}
}

// addResponse adds the response to c. After the last one it writes the array, and finishes the calls.
func (b *batch) addResponse(response *jsonrpc.Response, c *call) error {
	data, err := encodeMessage(response)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.responses, b.calls = append(b.responses, data), append(b.calls, c)
	if len(b.responses) < len(b.requests) {
		return nil
	}
	err = b.conn.writeLine(slices.Concat([]byte("["), bytes.Join(b.responses, []byte(",")), []byte("]")))
	for _, c := range b.calls {
		c.finish(err == nil)
	}
	return err
}
