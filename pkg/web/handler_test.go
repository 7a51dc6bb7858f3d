package web_test

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/task"
)

func TestForeignOriginsAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.addTask("a")
	postNote := func(name, value string) int {
		r := newFormRequest(t.Context(), url.Values{"command": {"note"}, "task": {"a"}, "note": {value}})
		r.Header.Set(name, value)
		return f.sendRequest(r).Code
	}
	for _, header := range [][2]string{
		{"Origin", "https://other.test"}, {"Origin", "http://example.com:8080"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		require.Equal(t, http.StatusForbidden, postNote(header[0], header[1]), header)
	}
	require.Equal(t, http.StatusOK, f.getPage("command=note&task=a&note=x").Code)
	require.Empty(t, f.getTask("a").History, "neither a refused request nor a GET changes anything")
	require.Equal(t, http.StatusNoContent, postNote("Origin", "http://example.com"))

	link := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	link.Header.Set("Sec-Fetch-Site", "cross-site")
	require.Equal(t, http.StatusOK, f.sendRequest(link).Code)
	link.Header.Set("Origin", "https://other.test")
	require.Equal(t, http.StatusForbidden, f.sendRequest(link).Code)
}

func TestPagesAndErrors(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, test := range []struct {
		query, text string
		status      int
	}{
		{"view=board", "No tasks yet", 200},
		{"view=graph", "No tasks yet", 200},
		{"view=timeline", "No due dates or timers", 200},
		{"priority=urgent", "The filter is not valid", 200},
		{"column=ready&cursor=x", "Cursor: ", 200},
		{"task=missing", "There is no such page", 404},
		{"view=graph&task=missing", "There is no such page", 404},
		{"view=calendar", "is not board, graph or timeline", 404},
		{"view=timeline&range=1y", "Range: ", 422},
		{"asset=live.js", "EventSource", 200},
		{"asset=../templates/page.html", "not found", 404},
	} {
		response := f.getPage(test.query)
		require.Equal(t, test.status, response.Code, test.query)
		require.Contains(t, response.Body.String(), test.text)
		require.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self'; style-src 'self';")
	}
	require.Equal(t, http.StatusMethodNotAllowed, f.sendRequest(httptest.NewRequestWithContext(t.Context(), http.MethodPut, "/", nil)).Code)

	f.boardDB.Fail(errors.New("db.internal is down"))
	response := f.getPage("")
	f.boardDB.Fail(nil)
	require.Equal(t, http.StatusInternalServerError, response.Code)
	require.NotContains(t, response.Body.String(), "db.internal")

	f.handler = web.NewHandler(f.boardService)
	require.Contains(t, f.getPage("").Body.String(), "agenda.WithScope")
}

func TestTheHostsZonePrecedesTheBrowsers(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.addTask("a")
	f.updateTask("a", task.Update{Due: new(time.Date(2090, 1, 2, 12, 0, 0, 0, time.UTC))})
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/?task=a", nil)
	r.Header.Set("Agenda-Timezone", "Asia/Tokyo")
	require.Contains(t, f.sendRequest(r).Body.String(), `value="2090-01-02 21:00"`)
	require.Contains(t, f.sendRequest(r.WithContext(agenda.WithLocation(t.Context(), time.UTC))).Body.String(), `value="2090-01-02 12:00"`)
}

var tagPattern = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)

// getText returns a page's text, with a space in place of each run of tags.
func (f *fixture) getText(query string) string {
	return html.UnescapeString(tagPattern.ReplaceAllString(f.getPage(query).Body.String(), " "))
}

func TestCardsTellWhoHowLongAndWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for _, key := range []string{"lapsed", "working", "finished", "late", "deferred", "x"} {
			f.addTask(key)
		}
		f.addTask("waiting", "finished", "working", "late", "x")
		f.updateTask("waiting", task.Update{Subtasks: []task.CreateInput{{Title: "Child"}}})
		f.updateTask("lapsed", task.Update{Status: new(task.StatusInProgress)})
		f.updateTask("late", task.Update{Due: new(time.Now().Add(time.Hour)), Assignee: new("web-user")})
		f.updateTask("deferred", task.Update{NotBefore: new(time.Now().Add(33 * time.Hour))})
		time.Sleep(3 * time.Hour)
		f.updateTask("working", task.Update{Status: new(task.StatusInProgress), History: new("Newest note")})
		f.updateTask("finished", task.Update{Status: new(task.StatusDone)})
		time.Sleep(25 * time.Minute)

		text := f.getText("")
		for _, expected := range []string{
			"1 overdue 1 assigned to you",
			"Title of working Newest note A agent for 25m",
			"Title of lapsed A agent claim lapsed",
			"Was due 2h 25m ago Title of late W web-user assigned",
			"Title of deferred Waits for its start date, tomorrow 09:00",
			"Title of waiting 0/1 Waits for Title of working Title of late and 1 task and 1 subtask",
			"Child Waits for its blocked parent",
			"Title of finished A agent 25m ago",
		} {
			require.Contains(t, text, expected)
		}
		require.Contains(t, f.getText("view=timeline&range=1h"), "Title of lapsed 3h 25m Title of working 25m")
		require.Contains(t, f.getPage("view=timeline&range=1h").Body.String(), `x="58.33%" width="41.67%"`)
	})
}

func TestALargePlanIsPagedAndItsPagesAreSmall(t *testing.T) {
	t.Parallel()
	const taskCount = 300 // more than any page shows
	f := newFixture(t)
	var dependencies []string
	for i := range taskCount {
		key := fmt.Sprint("t", i)
		f.addTask(key, dependencies...)
		if i < 70 { // a complete graph has the most edges
			dependencies = append(dependencies, key)
		} else {
			dependencies = nil
			f.startTimer("1h", strings.Repeat("<", 2000))
		}
	}
	for _, query := range []string{"view=board", "column=blocked", "task=t70", "view=graph", "view=graph&task=t70", "view=timeline"} {
		response := f.getPage(query)
		require.Equal(t, http.StatusOK, response.Code)
		require.Less(t, response.Body.Len(), 300_000, query)
	}
	require.Contains(t, f.getText(""), "Ready 230 ")
	require.Contains(t, f.getText("query=title"), "Ready 24+ ")
	require.Contains(t, f.getText("query=of+t29"), "Ready 10 ")
	require.Contains(t, f.getText("view=graph"), "Showing 60 of 300 tasks")
	require.Contains(t, f.getText("view=graph"), "Longest open chain: 71 tasks")
	require.Contains(t, f.getText("view=timeline"), "Later dates and timers are not shown")

	morePattern, cardPattern := regexp.MustCompile(`class="more" href="\?(column=ready[^"]*)"`), regexp.MustCompile(`id="card-([^"]*)" class="card ready"`)
	var ids []string
	seen := map[string]bool{}
	for match := []string{"", "query=Title"}; match != nil; {
		body := f.getPage(html.UnescapeString(match[1])).Body.String()
		for _, card := range cardPattern.FindAllStringSubmatch(body, -1) {
			ids, seen[card[1]] = append(ids, card[1]), true
		}
		match = morePattern.FindStringSubmatch(body)
	}
	require.Len(t, ids, taskCount-70)
	require.Len(t, seen, len(ids))
}
