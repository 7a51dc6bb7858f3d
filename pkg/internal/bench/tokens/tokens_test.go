// Package tokens counts what a model reads, in o200k_base. It is a module of
// its own, so that the tokenizer stays out of agenda's.
package tokens

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/wire"
)

var o200k = codec.NewO200kBase()

func countTokens(b *testing.B, text string) float64 {
	n, err := o200k.Count(text)
	require.NoError(b, err)
	return float64(n)
}

func newModel(b *testing.B) tooltest.Model {
	tasks, err := task.NewPool(task.Config{})
	require.NoError(b, err)
	return tooltest.New(b, pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(nil, nil)).As("agent-1")
}

func readPlan(b *testing.B) []json.RawMessage {
	data, err := os.ReadFile("../../../testdata/plan.json")
	require.NoError(b, err)
	return tooltest.Decode[[]json.RawMessage](b, string(data))
}

// measureTokens reports the mean cost, and fails above the budget.
func measureTokens(b *testing.B, budget float64, cost func() (tokens float64, bytes int)) {
	var tokens, bytes float64
	for b.Loop() {
		t, n := cost()
		tokens, bytes = tokens+t, bytes+float64(n)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tokens/float64(b.N), "tokens")
	b.ReportMetric(bytes/float64(b.N), "bytes")
	require.LessOrEqual(b, tokens/float64(b.N), budget)
}

func BenchmarkDefinitions(b *testing.B) {
	for name, format := range map[string]wire.Format{"openai": wire.OpenAIChat, "anthropic": wire.Anthropic} {
		b.Run(name, func(b *testing.B) {
			measureTokens(b, 2100, func() (float64, int) {
				definitions, err := wire.Tools[json.RawMessage](format, newModel(b).Tools)
				require.NoError(b, err)
				all, err := json.Marshal(definitions)
				require.NoError(b, err)
				return countTokens(b, string(all)), len(all)
			})
		})
	}
}

func BenchmarkInstructions(b *testing.B) {
	measureTokens(b, 250, func() (float64, int) {
		text := newModel(b).Tools.Instructions()
		return countTokens(b, text), len(text)
	})
}

func createPlan(b *testing.B, m tooltest.Model) (reply string) {
	return m.Call("create_task", `{"key":"billing","title":"Replace billing","subtasks":%s}`, readPlan(b))
}

func BenchmarkReplyToThePlan(b *testing.B) {
	measureTokens(b, 250, func() (float64, int) {
		reply := createPlan(b, newModel(b))
		return countTokens(b, reply), len(reply)
	})
}

// BenchmarkBriefing fills every section with the text that tokenizes worst of each kind.
func BenchmarkBriefing(b *testing.B) {
	for name, alphabet := range map[string]string{
		"letters": "abcdefghijklmnopqrstuvwxyz", "rare letters": "qxzjvk ", "symbols": `"\\{}<>^~Q0`, "CJK": "請求書齉龘鱻", "emoji": "🚀🧬🫠𐍈",
	} {
		b.Run(name, func(b *testing.B) {
			random, runes := rand.New(rand.NewPCG(1, 2)), []rune(alphabet)
			generateText := func(length int) string {
				text := []rune{'q'}
				for len(text) < length {
					text = append(text, runes[random.IntN(len(runes))])
				}
				return string(text)
			}
			measureTokens(b, 400, func() (float64, int) {
				service, err := agenda.New(nil, agenda.Config{})
				require.NoError(b, err)
				defer service.Close()
				ctx := tool.WithCaller(agenda.WithScope(b.Context(), "chat"), "agent-1")
				tasks, err := service.Tasks(ctx)
				require.NoError(b, err)
				timers, err := service.Timers(ctx)
				require.NoError(b, err)
				for i := range 40 {
					in := task.CreateInput{Title: generateText(100), Due: time.Now().Add(-time.Hour)}
					if i%2 == 0 {
						in.Question, in.Assignee = generateText(1000), task.Me
					}
					id, err := tasks.CreateTask(ctx, in)
					require.NoError(b, err)
					_, err = tasks.UpdateTask(ctx, id, task.Update{History: new(generateText(1000))})
					require.NoError(b, err)
					_, err = timers.Start(ctx, time.Hour, generateText(1000))
					require.NoError(b, err)
				}
				briefing, err := service.Briefing(ctx)
				require.NoError(b, err)
				return countTokens(b, briefing), len(briefing)
			})
		})
	}
}

func BenchmarkBriefAfter15Tasks(b *testing.B) {
	measureTokens(b, 335, func() (float64, int) {
		m := newModel(b)
		createPlan(b, m)
		for range 15 {
			_, taken, _ := strings.Cut(m.Call("update_task", `{"id":"next","status":"in_progress"}`), "\n")
			m.Call("update_task", `{"id":%s,"status":"done"}`, tooltest.Decode[task.Task](b, taken).ID)
		}
		m.Call("update_task", `{"id":"next","status":"in_progress","history":"Interface drafted; the tests are next."}`)
		m.Call("update_task", `{"id":"cutover","question":"May billing be down for an hour on Sunday?"}`)
		brief := m.Call("read_task", `{"brief":true}`)
		return countTokens(b, brief), len(brief)
	})
}

func BenchmarkBriefPerTaskBeyondItsTitle(b *testing.B) {
	measureTokens(b, 7, func() (float64, int) {
		m, tasks, titleTokens, titleBytes := newModel(b), readPlan(b), 0.0, 0
		for i := range 100 {
			title := tooltest.Decode[task.Task](b, string(tasks[i%len(tasks)])).Title
			m.Create(`{"title":%s}`, title)
			titleTokens, titleBytes = titleTokens+countTokens(b, title), titleBytes+len(title)
		}
		brief := m.Call("read_task", `{"brief":true}`)
		return (countTokens(b, brief) - titleTokens) / 100, (len(brief) - titleBytes) / 100
	})
}
