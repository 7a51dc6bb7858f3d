package wire_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

// A host with no SDK keeps its conversation as raw JSON.
func Example() {
	type greeting struct{ name string }
	greet := tool.New("greet", func() tool.Spec[greeting] {
		return tool.Spec[greeting]{
			Description: "Say hello.",
			Params: []tool.Param[greeting]{
				tool.String("name", "Whom to greet", func(g *greeting) *string { return &g.name }).Required(),
			},
			Run: func(_ context.Context, g *greeting) (string, error) { return "Hello, " + g.name, nil },
		}
	})
	registry, err := tool.NewRegistry(tool.Set{greet})
	if err != nil {
		log.Fatal(err)
	}

	definitions, err := wire.Tools[json.RawMessage](wire.OpenAIChat, registry)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", definitions[0])

	// What the provider returned as choices[0].message.
	reply := json.RawMessage(`{"role": "assistant", "tool_calls": [
		{"id": "call_1", "type": "function", "function": {"name": "greet", "arguments": "{\"name\": \"world\"}"}},
		{"id": "call_2", "type": "function", "function": {"name": "greet", "arguments": "{}"}}]}`)
	results, err := wire.Run[json.RawMessage](context.Background(), wire.OpenAIChat, registry, reply)
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range results { // append reply, then these, and send the next request
		fmt.Printf("%s\n", message)
	}
	// Output:
	// {"type":"function","function":{"name":"greet","description":"Say hello.","parameters":{"type":"object","properties":{"name":{"type":"string","description":"Whom to greet"}},"required":["name"]}}}
	// {"role":"tool","tool_call_id":"call_1","content":"Hello, world"}
	// {"role":"tool","tool_call_id":"call_2","content":"Error: name: is required"}
}
