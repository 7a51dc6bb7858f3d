package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/agenda/agenda/tool"
)

type shoutArguments struct {
	text        string
	repeatCount int
}

var shoutTool = tool.New("shout", func() tool.Spec[shoutArguments] {
	return tool.Spec[shoutArguments]{
		Description: "Say something loudly.",
		Params: []tool.Param[shoutArguments]{
			tool.String("text", "What to say", func(s *shoutArguments) *string { return &s.text }).Required(),
			tool.Int("times", "How often", func(s *shoutArguments) *int { return &s.repeatCount }),
		},
		Run: func(_ context.Context, s *shoutArguments) (string, error) {
			return strings.Repeat(strings.ToUpper(s.text), min(max(s.repeatCount, 1), 10)), nil
		},
	}
})

func Example() {
	tools, err := tool.NewRegistry(tool.Set{shoutTool})
	if err != nil {
		log.Fatal(err)
	}
	for _, arguments := range []string{`{"Text":"ha","times":"3"}`, `{"times":2}`} {
		r := tools.Execute(context.Background(), "shout", json.RawMessage(arguments))
		fmt.Println(r.Status, r.Result)
	}
	// Output:
	// success HAHAHA
	// error text: is required
}

func ExampleObjects() {
	type lineItem struct {
		name  string
		price float64
	}
	type invoice struct{ items []lineItem }
	item := tool.Item[lineItem]{Params: func() []tool.Param[lineItem] {
		return []tool.Param[lineItem]{
			tool.String("name", "", func(i *lineItem) *string { return &i.name }).Required(),
			tool.Number("price", "", func(i *lineItem) *float64 { return &i.price }),
		}
	}}
	sumInvoice := tool.New("sum_invoice", func() tool.Spec[invoice] {
		return tool.Spec[invoice]{
			Description: "Add up an invoice.",
			Params: []tool.Param[invoice]{
				tool.Objects("items", "Line items", item, func(v *invoice) *[]lineItem { return &v.items }).Required(),
			},
			Run: func(_ context.Context, v *invoice) (string, error) {
				total := 0.0
				for _, item := range v.items {
					total += item.price
				}
				return fmt.Sprintf("%.2f", total), nil
			},
		}
	})
	fmt.Printf("%s\n", sumInvoice.Definition().Parameters)
	for _, arguments := range []string{
		`{"items":[{"name":"bolt","price":0.5},{"Name":"nut","price":"0.25"}]}`,
		`{"items":[{"name":"bolt"},{"price":"free"}]}`,
	} {
		fmt.Println(sumInvoice.Execute(context.Background(), json.RawMessage(arguments)).Result)
	}
	// Output:
	// {"type":"object","properties":{"items":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"price":{"type":"number"}},"required":["name"]},"description":"Line items"}},"required":["items"]}
	// 0.75
	// items[1].price: must be a number, not "free"
	// items[1].name: is required
}

func ExampleRegistry_With() {
	tools, err := tool.NewRegistry(tool.Set{shoutTool})
	if err != nil {
		log.Fatal(err)
	}
	tools = tools.With(func(ctx context.Context, call tool.Call, next func(context.Context, tool.Call) tool.PartialToolResult) tool.PartialToolResult {
		if tool.Caller(ctx) != "lead" {
			return tool.Failure(call.Name, errors.New("only the lead agent may do that"))
		}
		return next(ctx, call)
	})
	fmt.Println(tools.Execute(context.Background(), "shout", json.RawMessage(`{"text":"ha"}`)).Result)
	// Output: only the lead agent may do that
}
