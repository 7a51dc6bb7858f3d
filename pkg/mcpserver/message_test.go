package mcpserver

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDecodeMessages(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	f.Add([]byte(`[{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"a"}},{"id":1e99}]`))
	f.Fuzz(func(t *testing.T, line []byte) {
		messages, _, err := decodeMessages(line)
		if err == nil {
			require.NotEmpty(t, messages)
			return
		}
		var invalid *invalidMessageError
		require.ErrorAs(t, err, &invalid)
		response, err := encodeMessage(invalid.response)
		require.NoError(t, err)
		var members map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(response, &members))
		require.Contains(t, members, "id")
	})
}

func FuzzDropKeys(f *testing.F) {
	f.Add([]byte(` { "a" : [1] , "toolCallId":"x", "wait_for_previous":true } `))
	f.Add([]byte(`{"toolCallId":1`))
	f.Fuzz(func(t *testing.T, arguments []byte) {
		var expected, actual map[string]json.RawMessage
		result := dropKeys(arguments, clientKeys)
		if json.Unmarshal(arguments, &expected) != nil {
			require.Equal(t, arguments, result)
			return
		}
		require.NoError(t, json.Unmarshal(result, &actual))
		for _, key := range clientKeys {
			delete(expected, key)
			delete(actual, key) // a key that is spelled with escapes may remain
		}
		require.Equal(t, expected, actual)
	})
}
