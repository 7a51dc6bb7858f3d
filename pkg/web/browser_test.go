package web_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/internal/browsertest"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// A browserFixture serves a fixture's board under a path prefix.
type browserFixture struct {
	*fixture
	browser *browsertest.Browser
	url     string
}

func (f browserFixture) openTab(query string) *browsertest.Tab {
	return f.browser.OpenTab(f.t, f.url+"?"+query)
}

func TestInBrowser(t *testing.T) {
	t.Parallel()
	browser := browsertest.Start(t)
	for name, test := range map[string]func(*testing.T, browserFixture){
		"board actions":           testBoardActions,
		"task actions":            testTaskActions,
		"graph and timeline":      testGraphAndTimeline,
		"concurrent edit":         testConcurrentEdit,
		"concurrent answer":       testConcurrentAnswer,
		"store outage":            testStoreOutage,
		"markup and long strings": testMarkupAndLongStrings,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			mux := http.NewServeMux()
			mux.Handle("/chats/7/board/", http.StripPrefix("/chats/7/board", f.handler))
			server := httptest.NewServer(mux)
			t.Cleanup(server.Close)
			test(t, browserFixture{f, browser, server.URL + "/chats/7/board/"})
		})
	}
}

func testBoardActions(t *testing.T, f browserFixture) {
	tab := f.openTab("")
	tab.WaitForText("main", "No tasks yet")
	tab.PressKeys("n")
	tab.WaitForElement("#new-title:focus")
	tab.Fill("#new-title", "Write it\n")
	tab.WaitForText("#column-ready", "Write it")
	tab.WaitForValue("#new-title", "")
	tab.WaitUntil(`document.querySelector("#toast a").href.endsWith(document.querySelector(".card").id.replace("card-", "/board/?task="))`)

	f.addTask("api")
	f.addTask("docs", "api")
	f.updateTask("docs", task.Update{Priority: new(task.PriorityHigh)})
	f.updateTask("api", task.Update{Status: new(task.StatusInProgress), History: new("Half done."), Question: new("REST?")})
	tab.WaitForText("#column-questions", "REST?")
	tab.WaitForText("#column-blocked", "Waits for\nTitle of api")
	tab.WaitUntil(`document.title === "(1) Board · agenda"`)
	tab.Fill("[name=answer]", "Yes.")
	tab.PressKeys(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl))
	tab.WaitForText("#column-in-progress", "Answer: Yes.")
	tab.WaitForRemoval(".question")
	require.Contains(t, f.takeWakeup(), "Yes.")

	tab.PressKeys("/")
	tab.WaitForElement("#search:focus")
	tab.Fill("#search", "half")
	tab.WaitUntil(`location.search === "?query=half" && document.querySelectorAll(".card").length === 1`)
	tab.WaitForText("#column-in-progress", "Title of api")
	tab.PressKeys("way")
	tab.WaitForText("main", "No task matches")
	tab.Fill("#search", "\tH") // selects High in the next control
	tab.WaitUntil(`location.search === "?priority=high" && document.querySelectorAll(".card").length === 1`)
	tab.Click("#column-blocked h3 a")
	tab.WaitForText("h1", "Title of docs")
}

func testTaskActions(t *testing.T, f browserFixture) {
	f.addTask("api")
	f.addTask("schema")
	f.addTask("docs", "api")
	tab := f.openTab("task=api")
	tab.WaitForText("#dependents", "Title of docs")

	tab.Fill("#add-dependency [name=dependency]", "docs\n")
	tab.WaitForText("#add-dependency .form-error", "cycle")
	tab.Fill("#add-dependency [name=dependency]", "schema\n")
	tab.WaitForText("#task-blockers", "Title of schema")
	tab.Click("#dependency-schema button")
	tab.WaitForRemoval("#task-blockers")

	tab.Click("#editor summary")
	tab.Fill("#edit-form [name=steps]", "a\nb")
	tab.Click("#edit-form .primary")
	tab.WaitForText("#task-fields ol", "a\nb")
	tab.Fill("#property-form [name=assignee]", "agent\tH\t\t\t2030-01-02\n")
	tab.WaitForText("#task-header", "High")
	edited := f.getTask("api")
	require.Equal(t, []string{"a", "b"}, edited.Steps)
	require.Equal(t, "agent", edited.Assignee)
	require.WithinDuration(t, time.Date(2030, 1, 3, 0, 0, 0, 0, time.UTC), edited.Due, 14*time.Hour, "the browser's zone is the machine's")
	require.Contains(t, f.takeWakeup(), "assigned")

	f.updateTask("api", task.Update{Status: new(task.StatusInProgress)})
	tab.WaitForText(".status", "In progress")
	tab.Fill("[name=note]", "Use v2.")
	tab.Click("#note-form button")
	tab.WaitForText(".activity", "Use v2.")
	require.Contains(t, f.takeWakeup(), "Use v2.")

	tab.Click("#finish")
	tab.WaitForText("#status-form .form-error", `"agent" has held it`)
	tab.Click("#status-form .form-error button")
	tab.WaitForText(".status", "Done")
	require.Equal(t, "web-user", f.getTask("api").ClosedBy)
	tab.Click("#reopen")
	tab.Fill("#add-subtask [name=title]", "Part\n")
	tab.WaitForText("#subtasks", "0/1")
	tab.Click("#cancel")
	tab.WaitForText(".status", "Cancelled")
	tab.WaitForElement("#subtasks .task-link.cancelled")
}

func testGraphAndTimeline(t *testing.T, f browserFixture) {
	f.addTask("a")
	f.addTask("b", "a")
	f.addTask("c", "b")
	f.addTask("side", "a")
	f.updateTask("a", task.Update{Status: new(task.StatusInProgress), Due: new(time.Now().Add(48 * time.Hour))})
	tab := f.openTab("view=graph")
	const chainScript = `[...document.querySelectorAll("g:has(.on-chain)")].map(node => node.id).join() === %s`
	tab.WaitUntil(chainScript, "node-a,node-b,node-c")
	f.addTask("d", "c")
	tab.WaitUntil(chainScript, "node-a,node-b,node-c,node-d")
	tab.Click("#node-b a")
	tab.WaitForText("h1", "Title of b")

	tab.RunActions(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
		return err
	}))
	tab.Navigate(f.url + "?view=timeline")
	tab.WaitForText("footer", "Asia/Tokyo")
	tab.WaitForText(".lane", "agent\n\nTitle of a")
	tab.WaitForText("#upcoming", "Title of a")
	started := f.startTimer("1h", "Check the build.")
	tab.Click("#timer-1 [value=snooze]")
	tab.WaitForText("#timer-1", "in 1h 1")
	snoozed, err := f.timers.Get(f.ctx, started.ID)
	require.NoError(t, err)
	require.WithinDuration(t, started.Deadline.Add(15*time.Minute), snoozed.Deadline, time.Second)
	require.Equal(t, "agent", snoozed.Caller)
	tab.Click("#timer-1 [value=cancel-timer]")
	tab.WaitForRemoval("#timer-1")
	_, err = f.timers.Get(f.ctx, started.ID)
	require.ErrorIs(t, err, timer.ErrCancelled)
}

func testConcurrentEdit(t *testing.T, f browserFixture) {
	const title, description = "#edit-form [name=title]", "#edit-form [name=description]"
	f.addTask("api")
	tab := f.openTab("task=api")
	tab.Click("#editor summary")
	tab.Fill(description, "My ")

	// The question and the blocker add elements before the form.
	f.addTask("schema")
	f.updateTask("api", task.Update{Title: new("Their title"), Question: new("Why?"), DependsOn: []string{"schema"}})
	tab.WaitForValue(title, "Their title")
	tab.PressKeys("text")
	tab.WaitForValue(description, "My text")
	tab.Click("#edit-form .primary")
	tab.WaitForText("#task-fields", "My text")
	require.Equal(t, "Their title", f.getTask("api").Title)

	tab.Click("#editor summary")
	tab.Fill(description, "Mine")
	f.updateTask("api", task.Update{Description: new("Theirs")})
	tab.WaitForText("#task-fields", "Theirs")
	tab.Click("#edit-form .primary")
	tab.WaitForText("#edit-form .form-error", "Description: someone else has changed it meanwhile. It is now “Theirs”.")
	tab.WaitForValue(description, "Mine")
	require.Equal(t, "Theirs", f.getTask("api").Description)
	tab.Click("#edit-form .form-error button")
	tab.WaitForText("#task-fields", "Mine")

	// A control that was edited and saved follows later changes again.
	f.updateTask("api", task.Update{Description: new("Later")})
	tab.WaitForValue(description, "Later")
}

func testConcurrentAnswer(t *testing.T, f browserFixture) {
	f.addTask("first")
	id := f.addTask("second")
	answer := "#answer-" + id + " textarea"
	f.updateTask("second", task.Update{Question: new("Delete the cache?")})
	tab := f.openTab("")
	tab.Fill(answer, "Y")
	f.updateTask("first", task.Update{Question: new("Which colour?")})
	f.updateTask("second", task.Update{Question: new("Delete the database?")})
	tab.WaitForText("#column-questions", "Delete the database?")
	tab.PressKeys("es\t\n")
	tab.WaitForText(".form-error", "It is now “Delete the database?”")
	require.Equal(t, "Delete the database?", f.getTask("second").Question)

	f.updateTask("first", task.Update{Answer: new("Red.")})
	f.updateTask("second", task.Update{Answer: new("No.")})
	tab.WaitForText(".form-error", "no longer on the page")
	tab.WaitForValue(answer, "Yes")
	tab.WaitForText("#column-ready", "Title of second")
	tab.WaitUntil(`document.querySelectorAll(".question").length === 1`)
	tab.Click(".form-error button")
	tab.WaitForRemoval(".question")
}

func testStoreOutage(_ *testing.T, f browserFixture) {
	tab := f.openTab("")
	f.boardDB.Fail(errors.New("connection refused"))
	tab.Fill("#new-title", "Kept\n")
	tab.WaitForText(".form-error", "The store cannot be used")
	tab.WaitForText("#connection-banner", "The store cannot be used")
	f.addTask("meanwhile")
	f.boardDB.Fail(nil)
	tab.WaitForText("#column-ready", "Title of meanwhile")
	tab.WaitForElement("#connection-banner[hidden]")
	tab.PressKeys("\n")
	tab.WaitForText("#column-ready", "Kept")
}

func testMarkupAndLongStrings(t *testing.T, f browserFixture) {
	// Each field's name follows the markup, which has no space because a milestone may not.
	const markup = `</textarea>"'><x-evil/onclick=x>{{.}}`
	list := func(name string) []string {
		return []string{markup + name + strings.Repeat("W", 100), strings.Repeat("請求書", 50)}
	}
	f.ctx = tool.WithCaller(f.ctx, markup+"caller")
	_, err := f.tasks.CreateTask(f.ctx, task.CreateInput{
		Key: "a", Title: markup + "title" + strings.Repeat("W", 50), Description: markup + "description", Milestone: markup + "milestone",
		AcceptanceCriteria: list("criteria"), Steps: list("steps"), Context: list("context"), Constraints: list("constraints"),
		OutOfScope: list("scope"), Verification: list("verification"), EdgeCases: list("edge"),
		Links: []string{"https://example.com/" + markup + "link"}, Due: time.Now().Add(time.Hour), Assignee: task.Me,
	})
	require.NoError(t, err)
	f.updateTask("a", task.Update{Status: new(task.StatusInProgress), History: new(markup + "note"), Question: new("Ready?")})
	f.updateTask("a", task.Update{Answer: new(markup + "answer"), Question: new(markup + "question")})
	f.addTask("b", "a")
	f.updateTask("b", task.Update{Assignee: new(markup + "assignee")})
	f.startTimer("1h", markup+"reminder")

	tab := f.openTab("task=a")
	tab.RunActions(chromedp.EmulateViewport(360, 700))
	for query, names := range map[string]string{
		"task=a":                           "title description milestone criteria steps context constraints scope verification edge link note answer question caller",
		"view=board":                       "title question milestone caller assignee",
		"view=graph":                       "title",
		"view=timeline":                    "title caller reminder",
		"task=" + url.QueryEscape(markup):  "",
		"query=" + url.QueryEscape(markup): "title",
	} {
		tab.Navigate(f.url + "?" + query)
		for name := range strings.FieldsSeq(names) {
			tab.WaitForText("main", markup+name)
		}
		tab.WaitForRemoval("x-evil, [onclick]")
		tab.WaitUntil(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`)
		tab.WaitUntil(`!listControls(document.body).some(isEdited)`)
	}
}
