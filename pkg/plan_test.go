package pkg_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/task"
)

// These sizes stand in for the budgets in tokens, which `make tokens` counts.
// At the measured bytes for a token, each is just within its budget.
const (
	maxDefinitionBytes = 8500
	maxPlanReplyBytes  = 700
	maxBriefBytes      = 1400
)

func TestPlanTakesOneCallToEnterAndTwoForEachTask(t *testing.T) {
	m := newModel(t).As("agent-1")
	edges := 0
	plan := tooltest.Decode[[]json.RawMessage](t, readFile(t, "testdata/plan.json"))
	slices.Reverse(plan) // so that every dependency comes later in the call
	require.LessOrEqual(t, len(m.Call("create_task", `{"key":"billing","title":"Replace billing","subtasks":%s}`, plan)), maxPlanReplyBytes)
	done := map[string]bool{}
	for range 40 {
		_, taken, _ := strings.Cut(m.Call("update_task", `{"id":"next","status":"in_progress"}`), "\n")
		actual := tooltest.Decode[task.Task](t, taken)
		require.NotEmpty(t, actual.Steps, "the reply holds the whole task")
		for _, dep := range actual.Dependencies {
			require.True(t, done[dep])
			edges++
		}
		if len(done) == 15 {
			m.Call("update_task", `{"id":%s,"history":"Interface drafted; the tests are next."}`, actual.Key)
			brief := m.Call("read_task", `{"brief":true}`)
			require.Regexp(t, `(?s)15 done\n.* @you in:billing\n > Interface drafted.*billing Replace billing 15/40\n  .* <- `, brief)
			require.LessOrEqual(t, len(brief), maxBriefBytes)
		}
		m.Call("update_task", `{"id":%s,"status":"done","history":"Merged."}`, actual.Key)
		done[actual.ID] = true
	}
	require.Len(t, done, 40)
	require.Equal(t, 62, edges)
	require.Equal(t, "1 ready, 40 done\n# ready\nbilling Replace billing 40/40", m.Call("read_task", `{"brief":true}`))
}

func TestBriefAddsTenBytesToATitle(t *testing.T) {
	const title = "Do one thing"
	m := newModel(t)
	for range 100 {
		m.Create(`{"title":%s}`, title)
	}
	require.LessOrEqual(t, len(m.Call("read_task", `{"brief":true}`)), 100*(len(title)+10)+len("100 ready\n# ready")+2)
}

func TestDefinitionsStaySmall(t *testing.T) {
	all, err := json.Marshal(listDefinitions(t))
	require.NoError(t, err)
	require.LessOrEqual(t, len(all), maxDefinitionBytes)
}
