package mcpserver

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"io"
	"slices"
)

// clientKeys are the keys that some clients, such as Gemini CLI, add to the arguments of every call.
var clientKeys = []string{"wait_for_previous", "toolCallId"}

// An inputSchema is the JSON Schema of a tool's parameters, in the form that MCP requires.
type inputSchema struct {
	raw        json.RawMessage
	properties map[string]json.RawMessage
}

// parseSchema adds "type":"object" where a tool, typically one without parameters, omits it.
func parseSchema(parameters json.RawMessage) inputSchema {
	var members map[string]json.RawMessage
	if len(parameters) > 0 && json.Unmarshal(parameters, &members) != nil {
		return inputSchema{raw: parameters} // AddTool reports it
	}
	schema := inputSchema{raw: parameters}
	_ = json.Unmarshal(members["properties"], &schema.properties) // the member is optional
	if len(members) == 0 {
		schema.raw = json.RawMessage(`{"type":"object","properties":{}}`)
	} else if members["type"] == nil {
		schema.raw = append([]byte(`{"type":"object",`), bytes.TrimSpace(parameters)[1:]...)
	}
	return schema
}

func (s inputSchema) getUndeclaredClientKeys() []string {
	return slices.DeleteFunc(slices.Clone(clientKeys), func(key string) bool { return s.properties[key] != nil })
}

// dropKeys returns arguments without the top-level members named in keys. It
// copies all other members byte for byte, and returns anything but an object unchanged.
func dropKeys(arguments []byte, keys []string) []byte {
	if !slices.ContainsFunc(keys, func(key string) bool { return bytes.Contains(arguments, []byte(key)) }) {
		return arguments
	}
	var kept [][]byte
	isObject := visitMembers(arguments, func(name string, member, _ []byte) {
		if !slices.Contains(keys, name) {
			kept = append(kept, member)
		}
	})
	if !isObject {
		return arguments
	}
	return slices.Concat([]byte("{"), bytes.Join(kept, []byte(",")), []byte("}"))
}

// visitMembers calls visit with the name, the whole text and the value of each
// member of a JSON object, up to any syntax error. It reports whether data is one complete object.
func visitMembers(data []byte, visit func(name string, member, value []byte)) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	for {
		start := decoder.InputOffset()
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		if token.Kind() == '}' {
			_, err := decoder.ReadToken()
			return err == io.EOF //nolint:errorlint // ReadToken returns it unwrapped
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return false
		}
		visit(name, bytes.TrimLeft(data[start:decoder.InputOffset()], ", \t\r\n"), value)
	}
}
