package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// An invalidMessageError is input that is no JSON-RPC message. The session answers it with response, and continues.
type invalidMessageError struct{ response *jsonrpc.Response }

func (e *invalidMessageError) Error() string { return e.response.Error.Error() }

func newErrorResponse(id jsonrpc.ID, code int64, format string, args ...any) *jsonrpc.Response {
	return &jsonrpc.Response{ID: id, Error: &jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// newInvalidRequestError answers data under its id, if that can be read.
func newInvalidRequestError(data []byte, cause error) error {
	id, _ := findID(data, "id")
	return &invalidMessageError{newErrorResponse(id, jsonrpc.CodeInvalidRequest, "invalid request: %.200s", cause)}
}

// decodeMessages decodes one message, or a batch as protocol version 2025-03-26
// allows. It returns at least one message, or an *invalidMessageError.
func decodeMessages(data []byte) (messages []jsonrpc.Message, isBatch bool, err error) {
	if !json.Valid(data) {
		return nil, false, &invalidMessageError{newErrorResponse(jsonrpc.ID{}, jsonrpc.CodeParseError, "parse error: a line must be one JSON value")}
	}
	items := []json.RawMessage{data}
	if isBatch = bytes.TrimSpace(data)[0] == '['; isBatch {
		var batchItems []json.RawMessage
		if json.Unmarshal(data, &batchItems) != nil || len(batchItems) == 0 {
			return nil, false, newInvalidRequestError(data, errors.New("the batch is empty"))
		}
		items = batchItems
	}
	for _, item := range items {
		message, err := decodeMessage(item)
		if err != nil {
			return nil, false, newInvalidRequestError(data, err)
		}
		messages = append(messages, message)
	}
	return messages, isBatch, nil
}

// decodeMessage also rejects the messages that the SDK would ignore while their sender waits for a reply.
func decodeMessage(data []byte) (jsonrpc.Message, error) {
	message, err := jsonrpc.DecodeMessage(data)
	switch message := message.(type) {
	case *jsonrpc.Request:
		if !message.IsCall() {
			if _, hasID := findID(data, "id"); hasID {
				return nil, errors.New(`"id" must be a string or an integer`)
			}
		}
	case *jsonrpc.Response:
		if message.Result == nil && message.Error == nil {
			return nil, errors.New(`"method" is missing`)
		}
	}
	return message, err
}

// findID reads the member key of an object as a request id. data may be truncated after that member.
func findID(data []byte, key string) (id jsonrpc.ID, isPresent bool) {
	visitMembers(data, func(name string, _, value []byte) {
		if name != key {
			return
		}
		var decoded any = json.Number(value) // keeps an integer above 2^53 exact
		if value[0] == '"' {
			_ = json.Unmarshal(value, &decoded) // value is valid JSON
		}
		id, _ = jsonrpc.MakeID(decoded) // any other type leaves id invalid
		isPresent = true
	})
	return id, isPresent
}

// getCancelledID returns the id of the request that message cancels, if it is notifications/cancelled.
func getCancelledID(message jsonrpc.Message) (id jsonrpc.ID, ok bool) {
	if request, isRequest := message.(*jsonrpc.Request); isRequest && request.Method == "notifications/cancelled" {
		id, _ = findID(request.Params, "requestId")
	}
	return id, id.IsValid()
}

// encodeMessage is jsonrpc.EncodeMessage, but writes the "id":null that JSON-RPC requires of a response to an unreadable request.
func encodeMessage(message jsonrpc.Message) ([]byte, error) {
	data, err := jsonrpc.EncodeMessage(message)
	if response, ok := message.(*jsonrpc.Response); ok && err == nil && !response.ID.IsValid() {
		data = append(data[:len(data)-1], `,"id":null}`...)
	}
	return data, err
}
