package task_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/task"
)

func (f fixture) saveToString() string {
	path := filepath.Join(f.t.TempDir(), "tasks.json")
	require.NoError(f.t, f.Save(f.t.Context(), path))
	return readFile(f.t, path)
}

func (f fixture) loadString(content string) error {
	path := filepath.Join(f.t.TempDir(), "tasks.json")
	require.NoError(f.t, os.WriteFile(path, []byte(content), 0o600))
	return f.Load(f.t.Context(), path)
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestSaveFormat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const times = `"createdAt":"2000-01-01T00:00:00.000Z","updatedAt":"2000-01-01T00:00:00.000Z"`
		const activity = `,"activity":[{"at":"2000-01-01T00:00:00.000Z","kind":"created"}]`
		f := newFixture(t, task.Config{})
		require.JSONEq(t, `{"version":2,"tasks":[]}`, f.saveToString())
		a, b := f.addTask("a"), f.addTask("b", "a")
		require.Equal(t, `{"version":2,"tasks":[
{"id":"`+a+`","key":"a","title":"a",`+times+`,"status":"ready","history":"","dependencyIds":[]`+activity+`},
{"id":"`+b+`","key":"b","title":"b",`+times+`,"status":"pending","history":"","dependencyIds":["`+a+`"]`+activity+`}
]}
`, f.saveToString())
	})
}

// The file must open in every later release.
func TestVersion2LoadsWhole(t *testing.T) {
	saved, f := readFile(t, "testdata/version-2.json"), newFixture(t, task.Config{})
	require.NoError(t, f.loadString("\uFEFF"+strings.ReplaceAll(saved, "\n", "\r\n")))
	require.Equal(t, saved, f.saveToString())
}

// The file holds every key of version 1, and must open in every later release.
func TestVersion1LoadsWhole(t *testing.T) {
	saved := readFile(t, "testdata/version-1.json")
	expected := strings.NewReplacer(`"version":1`, `"version":2`,
		`"status":"in_progress"`, `"inProgressSince":"2027-01-04T10:00:00.000Z","status":"in_progress"`).Replace(saved)
	for name, variant := range map[string]string{
		"clean": saved, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(saved, "\n", "\r\n"),
		"other spellings": strings.NewReplacer(`"in_progress"`, `"In Progress"`, `"done"`, `"completed"`, `"high"`, `"HIGH"`).Replace(saved),
		"no version":      strings.Replace(saved, `"version":1,`, "", 1),
		"stale status":    strings.Replace(saved, `"pending"`, `"ready"`, 1),
		"other dates":     strings.ReplaceAll(saved, `"2027-01-04T08:00:00.000Z"`, `"2027-01-04 09:00:00+0100"`),
		"escapes":         strings.ReplaceAll(saved, "é", `\u00e9`),
	} {
		f := newFixture(t, task.Config{MaxTitleLength: 3, MaxPlanFieldCount: 1, MaxHistoryLength: 1})
		f.addTask("old")
		require.NoError(t, f.loadString(variant), name)
		require.Equal(t, expected, f.saveToString(), name)
		f.Call("update_task", `{"id":"api","priority":"low"}`) // lowered limits bind only new text
	}
}

func TestLoadTypeScriptDirectory(t *testing.T) {
	f := newFixture(t, task.Config{})
	require.NoError(t, f.Load(t.Context(), "testdata/typescript"))
	require.Len(t, f.listAll(), 3)
	blocked := f.listRows(`{"status":"pending"}`)
	require.Len(t, blocked, 1)
	first := f.getTask(blocked[0].Dependencies[0])
	require.Equal(t, task.StatusInProgress, first.Status)
	require.Equal(t, []string{"Sketch it", "Ask for a review"}, first.Steps)
	require.Contains(t, first.History, "Halfway.")
}

var invalidFiles = [][2]string{
	{"", "line 1"},
	{"{\"tasks\":[\n{\"id\":\"a\",\"title\":\"t\"},\n]}", "line 2: not valid JSON"},
	{"{\"tasks\":[\n{\"id\":\"a\",\"title\":\"caf\xe9\"}]}", "line 2: not valid JSON: the text is not UTF-8"},
	{"\xff\xfe{\x00}\x00", "not UTF-8"},
	{`[]`, "must be an object"},
	{`{"version":3,"items":[]}`, "version 3 is newer"},
	{`{"version":"1","tasks":[]}`, "version must be"},
	{"{\"tasks\":[],\n\"extra\":1}", `line 2: key "extra"`},
	{`{"tasks":[7]}`, "must be a JSON object"},
	{"\n\n{\"tasks\":[\n{\"id\":\"a\",\"title\":\"t\",\"size\":1}]}", `line 4: task "a": key "size" is unknown`},
	{`{"tasks":[]} x`, "not valid JSON"},
	{`{"tasks":[]} {}`, "more text follows"},
	{`{"tasks":[{"id":"a","title":"t"}`, "not valid JSON"},
	{`{"tasks":[{"id":"a","title":"t","due":"soon"}]}`, `key "due" must be a time`},
	{`{"tasks":[{"id":"a","title":"t","extensions":{"title":"u"}}]}`, `key "extensions" must be`},
	{`{"tasks":[{"id":"a","title":"t","parentId":"b"}]}`, `has the parent "b", which is missing`},
	{`{"tasks":[{"id":"a","title":"t","parentId":"b"},{"id":"b","title":"t","parentId":"a"}]}`, "its own ancestor"},
	{`{"tasks":[{"id":"a","title":"t","dependencyIds":["b"]},{"id":"b","title":"t","parentId":"a"}]}`, "cycle"},
	{`{"tasks":[{"id":"a","title":"t","title":"u"}]}`, "twice"},
	{`{"tasks":[{"id":"a"}]}`, "needs a title"},
	{`{"tasks":[{"title":"t"}]}`, "needs an id"},
	{`{"tasks":[{"id":"a","title":"t","status":"failed"}]}`, "must be one of"},
	{`{"tasks":[{"id":"a","title":"t","steps":"one"}]}`, "list of strings"},
	{`{"tasks":[{"id":"a","title":"t","createdAt":"today"}]}`, "must be a time"},
	{`{"tasks":[{"id":"a","title":"t","links":["javascript:alert(1)"]}]}`, "can run code"},
	{`{"tasks":[{"id":"a","title":"t"},{"id":"A","title":"t"}]}`, "duplicate id"},
	{`{"tasks":[{"id":"a","key":"k","title":"t"},{"id":"b","key":"K","title":"t"}]}`, `duplicate id or key "K"`},
	{`{"tasks":[{"id":"a","title":"t","dependencyIds":["b"]}]}`, `task a ("t") depends on "b", which is missing`},
	{`{"tasks":[{"id":"a","title":"t","dependencyIds":["a"]}]}`, "cycle"},
	{`{"tasks":[{"id":"c","title":"t","dependencyIds":["a"]},{"id":"a","title":"t","dependencyIds":["b"]},{"id":"b","title":"t","dependencyIds":["a"]}]}`,
		`a ("t") -> b ("t") -> a ("t")`},
}

func TestInvalidFileChangesNothing(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("kept")
	before := f.saveToString()
	for _, c := range invalidFiles {
		err := f.loadString(c[0])
		require.ErrorContains(t, err, c[1])
		require.ErrorContains(t, err, "tasks.json")
	}
	require.ErrorIs(t, f.Load(t.Context(), "testdata/absent.json"), fs.ErrNotExist)
	require.ErrorContains(t, f.Load(t.Context(), t.TempDir()), "no .json file")
	require.ErrorIs(t, f.LoadIfEmpty(t.Context(), "testdata/version-1.json"), task.ErrExists)
	require.ErrorIs(t, f.loadString(`{"tasks":[`+strings.Repeat("{},", 1_000_000)+`{}]}`), task.ErrFull)
	require.Equal(t, before, f.saveToString())
}

func TestOversizedFileIsRejectedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tasks.json")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, 2<<30+1))
	require.ErrorIs(t, newFixture(t, task.Config{}).Load(t.Context(), path), task.ErrFull)
}

func TestHugeSequenceNumberCannotOverflow(t *testing.T) {
	for _, number := range []string{"1099511627776", "9007199254740992", "9223372036854775807"} {
		scope := memstore.New()
		f := openFixture(t, scope)
		require.NoError(t, f.loadString(`{"tasks":[{"id":"a","title":"a","number":`+number+`},{"id":"b","title":"b"}]}`))
		f.addTask("c")
		reopened := openFixture(t, scope)
		require.NoError(t, reopened.loadString(reopened.saveToString()))
		require.Equal(t, []string{"a", "b", "c"}, reopened.listTitles(""))
	}
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	f := newFixture(t, task.Config{})
	path := filepath.Join(t.TempDir(), "tasks.json")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, f.Save(ctx, path), context.Canceled)
	require.Equal(t, "old", readFile(t, path))
	require.ErrorContains(t, f.Save(t.Context(), filepath.Join(path, "below")), path)
}

func FuzzLoad(f *testing.F) {
	f.Add(readFile(f, "testdata/version-1.json"))
	for _, c := range invalidFiles {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, content string) {
		first, second := newFixture(t, task.Config{}), newFixture(t, task.Config{})
		if first.loadString(content) != nil {
			require.Empty(t, first.listAll())
			return
		}
		require.NoError(t, second.loadString(first.saveToString()))
		require.Equal(t, first.saveToString(), second.saveToString())
		require.True(t, utf8.ValidString(first.Call("read_task", `{"brief":true,"query":"."}`)))
	})
}
