package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A lineConn is a connection of newline-delimited JSON. Unlike the SDK's, it
// stays usable after an invalid line, for which Read returns an *invalidMessageError.
type lineConn struct {
	lines       chan decodedLine
	unread      []jsonrpc.Message // the rest of a batch
	closed      chan struct{}
	closeStream func() error

	writeMu sync.Mutex
	writer  io.Writer
}

type decodedLine struct {
	messages []jsonrpc.Message
	err      error
}

// newLineConn reads maxLineLength as [mcp.IOTransport] does. Close calls closeStream once.
func newLineConn(reader io.Reader, writer io.Writer, closeStream func() error, maxLineLength int) *lineConn {
	c := &lineConn{lines: make(chan decodedLine), closed: make(chan struct{}), writer: writer}
	c.closeStream = sync.OnceValue(func() error {
		close(c.closed)
		return closeStream()
	})
	if maxLineLength < 0 {
		maxLineLength = math.MaxInt
	}
	// Reading has its own goroutine because closing standard input does not interrupt a read.
	go c.decodeLines(bufio.NewReaderSize(reader, 64<<10), cmp.Or(maxLineLength, mcp.DefaultMaxLineLength))
	return c
}

func (c *lineConn) decodeLines(reader *bufio.Reader, maxLineLength int) {
	for {
		line, isTooLong, readErr := readLine(reader, maxLineLength)
		line = bytes.TrimPrefix(line, []byte("\uFEFF")) // .NET and PowerShell write a byte order mark
		decoded := decodedLine{err: readErr}
		switch {
		case readErr != nil:
		case isTooLong:
			decoded.err = newInvalidRequestError(line, fmt.Errorf("the line is longer than %d bytes", maxLineLength))
		case len(bytes.TrimSpace(line)) == 0:
			continue
		default:
			var isBatch bool
			if decoded.messages, isBatch, decoded.err = decodeMessages(line); isBatch {
				linkBatch(decoded.messages, c)
			}
		}
		select {
		case c.lines <- decoded:
		case <-c.closed:
			return
		}
		if readErr != nil {
			return
		}
	}
}

// readLine consumes one line, and returns at most maxLength bytes of it.
func readLine(reader *bufio.Reader, maxLength int) (line []byte, isTooLong bool, err error) {
	for isPartial := true; isPartial; {
		var fragment []byte
		if fragment, isPartial, err = reader.ReadLine(); errors.Is(err, io.EOF) && len(line) > 0 {
			return line, isTooLong, nil
		}
		capacity := maxLength - len(line)
		isTooLong = isTooLong || len(fragment) > capacity
		line = append(line, fragment[:min(len(fragment), capacity)]...)
	}
	return line, isTooLong, err
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	if len(c.unread) == 0 {
		select {
		case line := <-c.lines:
			if line.err != nil {
				return nil, line.err
			}
			c.unread = line.messages
		case <-c.closed:
			return nil, io.EOF
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	message := c.unread[0]
	c.unread = c.unread[1:]
	return message, nil
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := encodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(data)
}

func (c *lineConn) writeLine(data []byte) error {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	_, err := c.writer.Write(append(data, '\n'))
	return err
}

func (c *lineConn) Close() error { return c.closeStream() }

func (c *lineConn) SessionID() string { return "" }
