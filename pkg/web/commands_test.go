package web_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// getOriginal returns the data-original attribute of a control on a task's page.
func (f *fixture) getOriginal(key, param string) string {
	f.t.Helper()
	match := regexp.MustCompile(`name="` + param + `"[^>]* data-original="([^"]*)"`).FindStringSubmatch(f.getPage("task=" + key).Body.String())
	require.NotNil(f.t, match, param)
	return html.UnescapeString(match[1])
}

func TestEachFieldIsSetClearedAndGuardedAgainstAConflict(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	parentID := f.addTask("other")
	f.addTask("a")
	values := map[string]string{
		"description": "one\r\ntwo", "acceptance_criteria": "a\r\n\r\nb\r\n  more", "steps": "s", "context": "c", "constraints": "k",
		"out_of_scope": "o", "verification": "v", "edge_cases": "e", "links": "https://example.com/", "question": "Why?",
		"assignee": "me", "priority": "low", "type": "bug", "milestone": "v1", "due": "2090-01-02", "not_before": "2090-01-02", "parent": "other",
	}
	edit := func(param, value, original string) int {
		return f.postForm("command", "edit", "task", "a", param, value, "original."+param, original).Code
	}
	for param, value := range values {
		original := f.getOriginal("a", param)
		require.Equal(t, http.StatusNoContent, edit(param, value, original), param)
		require.Equal(t, http.StatusConflict, edit(param, "", original), param)
	}
	day, edited := time.Date(2090, 1, 2, 0, 0, 0, 0, time.UTC), f.getTask("a")
	require.Equal(t, parentID, edited.ParentID)
	require.Equal(t, task.Fields{
		Title: "Title of a", Description: "one\ntwo", AcceptanceCriteria: []string{"a", "b\nmore"}, Steps: []string{"s"}, Context: []string{"c"},
		Constraints: []string{"k"}, OutOfScope: []string{"o"}, Verification: []string{"v"}, EdgeCases: []string{"e"},
		Links: []string{"https://example.com/"}, Question: "Why?", Assignee: "web-user", Priority: task.PriorityLow, Type: task.TypeBug,
		Milestone: "v1", Due: day.Add(24*time.Hour - time.Millisecond), NotBefore: day,
	}, edited.Fields)

	for param := range values {
		require.Equal(t, http.StatusNoContent, edit(param, " ", f.getOriginal("a", param)), param)
	}
	require.Equal(t, task.Fields{Title: "Title of a"}, f.getTask("a").Fields)
	require.Empty(t, f.getTask("a").ParentID)
}

func TestARejectedCommandNamesTheCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.addTask("a")
	f.addTask("b", "a")
	repeating := f.startTimer("every 2h", "")
	before := f.getTask("a")
	for _, test := range []struct {
		form, message string
		status        int
	}{
		{"command=add&title= ", "Title: ", 422},
		{"command=add&title=\xff", "not valid UTF-8", 422},
		{"command=note&task=a&note=", "Note: is blank", 422},
		{"command=note&task=missing&note=x", "missing", 404},
		{`command=answer&task=a&answer=x&original.answer="Why?"`, "no open question", 409},
		{`command=edit&task=a&title=&original.title="Title of a"`, "Title: ", 422},
		{`command=edit&task=a&title=New&original.title="Title of a"&due=soon&original.due=null`, "Due: ", 422},
		{`command=edit&task=a&links=javascript:x&original.links=[]`, "Links: ", 422},
		{"command=edit&task=a&title=New", "enable JavaScript", 422},
		{"command=set-status&task=a&status=done&original.status=in_progress", "Status: someone else has changed it", 409},
		{"command=set-status&task=b&status=done&original.status=pending", "unfinished dependencies", 422},
		{"command=snooze&delay=15m&timer=" + repeating.ID, "repeats", 422},
		{"command=snooze&delay=later&timer=" + repeating.ID, "Delay: ", 422},
		{"command=cancel-timer&timer=timer-9", "There is no timer", 404},
		{"command=delete&task=a", `"delete" is unknown`, 422},
		{"command=add&title=" + strings.Repeat("x", 2<<20), "larger than 2 MiB", 400},
	} {
		response := f.postForm(strings.Split(strings.ReplaceAll(test.form, "&", "="), "=")...)
		require.Contains(t, response.Body.String(), test.message)
		require.Equal(t, test.status, response.Code, test.message)
	}
	require.Equal(t, before, f.getTask("a"))
	page, err := f.tasks.ListTasks(f.ctx, task.Filter{})
	require.NoError(t, err)
	require.Len(t, page.Tasks, 2)
}

func TestAnUnnamedPersonWakesAnUnnamedAgent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.ctx = tool.WithCaller(f.ctx, "")
	f.addTask("a")
	f.updateTask("a", task.Update{Question: new("Why?")})
	require.Equal(t, http.StatusNoContent, f.postForm("command", "answer", "task", "a", "answer", "Because.", "original.answer", f.getOriginal("a", "answer")).Code)
	require.Contains(t, f.takeWakeup(), "Because.")
	require.Equal(t, "web-user", f.getTask("a").LastEntryBy)
}
