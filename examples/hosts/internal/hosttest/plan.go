package hosttest

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/examples/hosts/internal/mock"
)

// planPath is relative to the directory of a host's package.
const planPath = "../../../pkg/testdata/plan.json"

// testPlan creates the plan in one call, then claims and completes each task, all
// in one turn. The model learns which task it has claimed only from the tool results.
func (h Harness[M]) testPlan(t *testing.T) {
	plan, err := os.ReadFile(planPath)
	require.NoError(t, err)
	var items []json.RawMessage
	require.NoError(t, json.Unmarshal(plan, &items))
	require.Len(t, items, 40)

	agent := h.StartAgent(t)
	agent.EnterLine("Migrate billing")
	request, callCount := agent.WaitForRequest(), 0
	callTool := func(name, arguments string) string {
		callCount++
		request.SendReply("", mock.NewCall(strconv.Itoa(callCount), name, arguments))
		request = agent.WaitForRequest()
		result := h.getResults(t, request, 1)[0]
		require.False(t, result.IsError, result.Text)
		return result.Text
	}

	callTool("create_task", fmt.Sprintf(`{"title":"Migrate billing","key":"plan","subtasks":%s}`, plan))
	isDone, dependencyCount := map[string]bool{}, 0
	for range len(items) {
		_, taskJSON, _ := strings.Cut(callTool("update_task", `{"id":"next","status":"in_progress"}`), "\n")
		var claimed struct {
			ID           string
			Dependencies []string
		}
		require.NoError(t, json.NewDecoder(strings.NewReader(taskJSON)).Decode(&claimed), taskJSON)
		for _, dependencyID := range claimed.Dependencies {
			require.True(t, isDone[dependencyID], "task %s was claimed before its dependency %s", claimed.ID, dependencyID)
			dependencyCount++
		}
		callTool("update_task", fmt.Sprintf(`{"id":%q,"status":"done","history":"Merged."}`, claimed.ID))
		isDone[claimed.ID] = true
	}
	assert.Len(t, isDone, len(items))
	assert.Equal(t, 62, dependencyCount)
	callTool("update_task", `{"id":"plan","status":"done"}`)
	assert.Equal(t, "[]", callTool("read_task", `{}`), "no task is open")
	request.SendReply("All tasks are done.")
	agent.WaitForOutput("All tasks are done.")
}
