package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
)

// convertValues converts values to the host's type through JSON.
func convertValues[T any](values []any) ([]T, error) {
	data, err := marshalJSON(values)
	if err != nil {
		return nil, fmt.Errorf("wire: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a type that would drop a field is the wrong type
	var converted []T
	if err := decoder.Decode(&converted); err != nil {
		return nil, fmt.Errorf("wire: %v does not match this format: %w", reflect.TypeFor[T](), err)
	}
	return converted, nil
}

// getReplyJSON prefers the text that an SDK received, since its response types need not marshal back to that.
func getReplyJSON(reply any) ([]byte, error) {
	if v := reflect.ValueOf(reply); v.Kind() == reflect.Pointer && v.IsNil() {
		return marshalJSON(nil)
	}
	switch reply := reply.(type) {
	case json.RawMessage:
		return reply, nil
	case []byte:
		return reply, nil
	case string:
		return []byte(reply), nil
	case interface{ RawJSON() string }:
		if raw := reply.RawJSON(); raw != "" { // empty in a value accumulated from a stream
			return []byte(raw), nil
		}
	}
	return marshalJSON(reply)
}

// marshalJSON is json.Marshal without the escapes for HTML.
func marshalJSON(v any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return b.Bytes(), err
}
