package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// orderingTimeout is how long a request delays the one after it.
	orderingTimeout = time.Second
	// closeTimeout is how long Serve waits for running requests after its context ends.
	closeTimeout = 2 * time.Second
)

// Serve runs one session, such as on [mcp.StdioTransport], until the client
// disconnects or ctx ends. Calls get the values of ctx, such as the caller.
//
// Unlike the SDK's Run, it dispatches a request once the previous one has its
// response, or has run for a second, so that a task can depend on the one before
// it. get_timer with wait and subscriptions/listen delay no request.
//
// On an [mcp.StdioTransport] or an [mcp.IOTransport], it answers a line that is
// not a valid message with a JSON-RPC error, and continues.
func Serve(ctx context.Context, server *mcp.Server, transport mcp.Transport) error {
	conn := &sessionConn{ctx: ctx, pending: map[jsonrpc.ID]*pendingRequest{}}
	session, err := server.Connect(context.WithValue(ctx, callTrackerKey{}, conn), sessionTransport{transport, conn}, nil)
	if err != nil {
		return err
	}
	// The SDK drops the replies of a session that is closing.
	defer conn.client.failRunningCalls()
	defer context.AfterFunc(ctx, func() { _ = session.Close() })() // Wait returns the error
	sessionErr := make(chan error, 1)
	go func() { sessionErr <- session.Wait() }()
	select {
	case err := <-sessionErr:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-sessionErr:
		return err
	case <-time.After(closeTimeout): // a write is blocked, because the client has stopped reading
		return conn.Close()
	}
}

// A sessionTransport connects conn through transport.
type sessionTransport struct {
	transport mcp.Transport
	conn      *sessionConn
}

func (t sessionTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	switch transport := t.transport.(type) {
	case *mcp.StdioTransport:
		t.conn.Connection = newLineConn(os.Stdin, os.Stdout, os.Stdin.Close, transport.MaxLineLength)
	case *mcp.IOTransport:
		closeStream := func() error { return errors.Join(transport.Reader.Close(), transport.Writer.Close()) }
		t.conn.Connection = newLineConn(transport.Reader, transport.Writer, closeStream, transport.MaxLineLength)
	default:
		t.conn.Connection, err = transport.Connect(ctx)
	}
	return t.conn, err
}

// A sessionConn orders the requests of a session, and finishes each call when its response is written.
type sessionConn struct {
	mcp.Connection
	ctx      context.Context // Serve's
	client   client
	previous *pendingRequest // only Read uses it

	mu      sync.Mutex
	pending map[jsonrpc.ID]*pendingRequest
}

// A pendingRequest is a request that has been dispatched.
type pendingRequest struct {
	*jsonrpc.Request
	call             *call
	batch            *batch // nil for a request on its own line
	orderingDeadline time.Time
	responded        chan struct{}
	isCancelled      bool // guarded by sessionConn.mu
}

// Read returns the next message once it may be dispatched. It also delays the
// end of input, at which the SDK drops the responses that are not yet written.
func (c *sessionConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := c.Connection.Read(ctx)
		request, _ := message.(*jsonrpc.Request)
		if err == nil && (request == nil || !request.IsCall()) {
			if id, ok := getCancelledID(message); ok {
				c.cancelRequest(id)
			}
			return message, nil
		}
		c.waitForPrevious()
		if invalid, ok := errors.AsType[*invalidMessageError](err); ok {
			err = c.Connection.Write(ctx, invalid.response)
		} else if err == nil {
			pending, isNew := c.addRequest(request)
			if isNew {
				return request, nil
			}
			// The response has no id, which would make it the answer to the first request.
			err = c.writeResponse(ctx, pending, newErrorResponse(jsonrpc.ID{}, jsonrpc.CodeInvalidRequest,
				"invalid request: the id %.100v is in use by a running request", request.ID.Raw()))
		}
		if err != nil {
			return nil, err
		}
	}
}

func (c *sessionConn) waitForPrevious() {
	if p := c.previous; p != nil && p.Method != "subscriptions/listen" && !isClosed(p.responded) {
		select {
		case <-p.responded:
		case <-p.call.waitStarted:
		case <-time.After(time.Until(p.orderingDeadline)):
		}
	}
}

// addRequest registers request. isNew is false if a pending request has the same id.
func (c *sessionConn) addRequest(request *jsonrpc.Request) (p *pendingRequest, isNew bool) {
	b, _ := request.Extra.(*batch)
	if b == nil || b.requests[0] == request { // the calls of a batch finish together
		c.client.waitForSettlement()
	}
	p = &pendingRequest{
		Request: request, call: c.client.startCall(c.ctx, request.ID), batch: b,
		orderingDeadline: time.Now().Add(orderingTimeout), responded: make(chan struct{}),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if isNew = c.pending[request.ID] == nil; isNew {
		c.pending[request.ID], c.previous = p, p
	}
	return p, isNew
}

func (c *sessionConn) cancelRequest(id jsonrpc.ID) {
	c.client.cancelCall(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.pending[id]; p != nil {
		p.isCancelled = true
	}
}

func (c *sessionConn) trackCall(id jsonrpc.ID) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pending[id].call
}

func (c *sessionConn) Write(ctx context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.Connection.Write(ctx, message)
	}
	c.mu.Lock()
	p := c.pending[response.ID]
	delete(c.pending, response.ID) // before the write, after which the client may reuse the id
	c.mu.Unlock()
	return c.writeResponse(ctx, p, response)
}

func (c *sessionConn) writeResponse(ctx context.Context, p *pendingRequest, response *jsonrpc.Response) error {
	defer close(p.responded)
	switch {
	case p.batch != nil:
		return p.batch.addResponse(response, p.call)
	case p.isCancelled && isSessionless(p.Request):
		p.call.finish(false)
		return nil
	}
	err := c.Connection.Write(ctx, response)
	p.call.finish(err == nil)
	return err
}

// isSessionless reports whether request uses protocol version 2026-07-28 or
// later, in which a cancelled request gets no response.
func isSessionless(request *jsonrpc.Request) bool {
	var params struct {
		Meta map[string]json.RawMessage `json:"_meta"`
	}
	return json.Unmarshal(request.Params, &params) == nil && params.Meta[mcp.MetaKeyProtocolVersion] != nil
}
