package pkg_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/tool"
)

// An argumentCase is a call as a model sent it, with the equivalent canonical
// call or a substring of its error. The cases are model-written.
type argumentCase struct {
	Tool, Arguments string
	SameAs          json.RawMessage `json:"same_as"`
	ErrorMentions   string          `json:"error_mentions"`
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func loadArgumentCases(t testing.TB) (cases []argumentCase) {
	for line := range strings.Lines(readFile(t, "testdata/arguments.jsonl")) {
		cases = append(cases, tooltest.Decode[argumentCase](t, line))
	}
	require.NotEmpty(t, cases)
	return cases
}

var uuidPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// executeOnNewPools makes a call on new pools, where <A> is a task. It returns the result, and the state before and after.
func executeOnNewPools(t *testing.T, name, arguments string) (r tool.PartialToolResult, before, after string) {
	m := newModel(t)
	a := m.Create(`{"title":"A","steps":["1","2","3"],"links":["https://example.com"]}`)
	readState := func() string {
		return uuidPattern.ReplaceAllString(m.Call("read_task", `{"query":"."}`)+m.Call("list_timers", "")+m.Call("list_stopwatches", ""), "ID")
	}
	before = readState()
	r = m.Try(name, strings.ReplaceAll(arguments, "<A>", a))
	r.Result = uuidPattern.ReplaceAllString(r.Result, "ID")
	return r, before, readState()
}

func TestArgumentRepairsAndRejections(t *testing.T) {
	for _, c := range loadArgumentCases(t) {
		t.Run(c.Tool, func(t *testing.T) { synctest.Test(t, c.checkOutcome) })
	}
}

func (c argumentCase) checkOutcome(t *testing.T) {
	actual, before, after := executeOnNewPools(t, c.Tool, c.Arguments)
	if c.SameAs == nil {
		require.Equal(t, tool.StatusError, actual.Status, c.Arguments)
		require.Contains(t, strings.ToLower(actual.Result), strings.ToLower(c.ErrorMentions), c.Arguments)
		require.Equal(t, before, after, c.Arguments)
		return
	}
	expected, _, expectedAfter := executeOnNewPools(t, c.Tool, string(c.SameAs))
	require.Equal(t, tool.StatusSuccess, actual.Status, "%s: %s", c.Arguments, actual.Result)
	require.Equal(t, expected.Result, strings.Split(actual.Result, "\nIgnored as empty")[0], c.Arguments)
	require.Equal(t, expectedAfter, after, c.Arguments)
}

func FuzzTools(f *testing.F) {
	for _, c := range loadArgumentCases(f) {
		f.Add(c.Tool, c.Arguments)
	}
	f.Add("time", `{"from":"2027-01-31T09:00[Europe/Berlin]","add":"1mo","timezone":"UTC"}`)
	f.Add("read_task", `{"query":"a|(b)+","brief":true,"limit":1,"cursor":"c0"}`)
	f.Add("update_task", `{"id":"next","status":"in_progress","clear":["steps"],"takeover":true,"history":"a\nb"}`)
	f.Fuzz(func(t *testing.T, name, arguments string) {
		synctest.Test(t, func(t *testing.T) {
			r, before, after := executeOnNewPools(t, name, arguments)
			require.True(t, utf8.ValidString(r.Result))
			if r.Status == tool.StatusError {
				require.NotContains(t, r.Err.Error(), "failed with an internal error, which")
				require.Equal(t, before, after)
			}
		})
	})
}
