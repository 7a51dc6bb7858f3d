package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/agenda/agenda/tool"
)

func formatPlanArguments(phrase string) string {
	list := func(itemCount int) string {
		return "[" + strings.TrimSuffix(strings.Repeat(`"`+phrase+phrase+`",`, itemCount), ",") + "]"
	}
	return fmt.Sprintf(`{"title":"%s","description":"%s","steps":%s,"context":%s,"verification":%s,"priority":"high"}`,
		phrase, strings.Repeat(phrase, 7), list(5), list(4), list(4))
}

func BenchmarkDecode(b *testing.B) {
	type plan struct {
		id, title, description, priority string
		steps, context, verification     []string
	}
	noOp := tool.New("no_op", func() tool.Spec[plan] {
		return tool.Spec[plan]{
			Params: []tool.Param[plan]{
				tool.ID("id", "", func(p *plan) *string { return &p.id }),
				tool.String("title", "", func(p *plan) *string { return &p.title }),
				tool.String("description", "", func(p *plan) *string { return &p.description }),
				tool.Enum("priority", "", []string{"low", "high"}, func(p *plan) *string { return &p.priority }),
				tool.Strings("steps", "", func(p *plan) *[]string { return &p.steps }),
				tool.Strings("context", "", func(p *plan) *[]string { return &p.context }),
				tool.Strings("verification", "", func(p *plan) *[]string { return &p.verification }),
			},
			Run: func(context.Context, *plan) (string, error) { return "", nil },
		}
	})
	for _, c := range []struct{ name, arguments string }{
		{"empty", `{}`},
		{"id", `{"id":"0511220e-1d8e-4ef4-a071-9887cce93138"}`},
		{"update", `{"id":"0511220e-1d8e-4ef4-a071-9887cce93138","priority":"high","title":"Add the invoice schema"}`},
		{"plan", formatPlanArguments("add the invoice schema and ")},
		{"unicode_plan", formatPlanArguments("Prüfung сервис 测试 ")},
		{"escaped_plan", formatPlanArguments(`Pr\u00fcfung \u0441\u0435\u0440\u0432\u0438\u0441 \u6d4b\u8bd5\n`)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			ctx, arguments := b.Context(), json.RawMessage(c.arguments)
			for b.Loop() {
				if result := noOp.Execute(ctx, arguments); result.Err != nil {
					b.Fatal(result.Err)
				}
			}
		})
	}
}
