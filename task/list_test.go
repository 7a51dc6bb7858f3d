package task_test

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestFilters(t *testing.T) {
	f := newFixture(t, task.Config{})
	require.Equal(t, "[]", f.Call("read_task", ""))
	f.Create(`{"title":"a","key":"a","priority":"low","type":"bug","milestone":"v1"}`)
	f.Create(`{"title":"b","priority":"high","type":"bug","depends_on":["a"]}`)
	f.setStatus(f.Create(`{"title":"c","priority":"high","milestone":"v1"}`), "in_progress")
	f.setStatus(f.Create(`{"title":"d","type":"chore"}`), "done")
	for arguments, expected := range map[string]string{
		`{}`: "abc", `{"limit":0}`: "abc", `{"limit":2}`: "ab", `{"available":true}`: "ac", `{"status":"done"}`: "d", `{"status":"all"}`: "abcd",
		`{"status":"pending"}`: "b", `{"status":"ready"}`: "a", `{"status":"in_progress"}`: "c", `{"priority":"high"}`: "bc",
		`{"type":"bug"}`: "ab", `{"type":"chore"}`: "", `{"type":"bug","available":true}`: "a", `{"milestone":"v1"}`: "ac", `{"milestone":"v2"}`: "",
	} {
		require.Equal(t, expected, strings.Join(f.listTitles(arguments), ""), arguments)
	}
	require.Contains(t, f.requireRejected(tool.ErrInvalid, "read_task", `{"id":"a","available":true}`), "available: cannot go with id")
}

func TestListingTruncatesText(t *testing.T) {
	f := newFixture(t, task.Config{HistoryPreviewLength: 30})
	long, cut := strings.Repeat("😀", 31), strings.Repeat("😀", 30)
	id := f.Create(`{"title":%s,"description":%s,"steps":[%s,%s]}`, long, long, long, cut)
	f.Call("update_task", `{"id":%s,"history":"old"}`, id)
	actual := f.listRows("")[0]
	require.Equal(t, []string{long, cut + "...", cut + "...", cut, ""}, []string{actual.Title, actual.Description, actual.Steps[0], actual.Steps[1], actual.LastEntry})

	f.Call("update_task", `{"id":%s,"history":"newest\n[not an entry]"}`, id)
	actual = f.listRows("")[0]
	require.Regexp(t, `^\[\S+\] old\.\.\.$`, actual.History)
	require.Regexp(t, `^\[\S+\] new\.\.\.$`, actual.LastEntry)
	require.NotContains(t, f.Call("read_task", `{"id":%s}`, id), "...")
}

func TestPageRespectsMaxListLength(t *testing.T) {
	for _, limit := range []int{1, 700, 5000} {
		f := newFixture(t, task.Config{MaxListLength: limit})
		for i := range 200 {
			f.Create(`{"title":%s}`, strconv.Itoa(i)+strings.Repeat("é", 50))
		}
		for _, brief := range []bool{false, true} {
			seen := 0
			for cursor, more := "", true; more; {
				page := f.Call("read_task", `{"brief":%s,"cursor":%s}`, brief, cursor)
				count := strings.Count(page, strings.Repeat("é", 50))
				require.Contains(t, page, strconv.Itoa(seen)+"é")
				require.True(t, count == 1 || utf8.RuneCountInString(page) <= limit)
				if seen += count; brief {
					_, cursor, more = strings.Cut(page, "\n# "+strconv.Itoa(200-seen)+" more, cursor ")
				} else {
					_, cursor, more = strings.Cut(strings.TrimSuffix(page, `"}]`), `,{"more":`+strconv.Itoa(200-seen)+`,"cursor":"`)
				}
				require.True(t, !more || utf8.RuneCountInString(page) > limit-350, "the page has room to spare")
			}
			require.Equal(t, 200, seen)
		}
	}
}

func TestACursorSurvivesDeletionsAndRestarts(t *testing.T) {
	for _, available := range []bool{false, true} {
		f := newFixture(t, task.Config{})
		for key := range strings.SplitSeq("abcdef", "") {
			f.addTask(key)
		}
		cursor := f.listRows(`{"limit":3,"available":%s}`, available)[3].Cursor
		require.NoError(t, f.DeleteTasks(t.Context(), "a", "c", "d"))
		restarted := newFixture(t, task.Config{})
		require.NoError(t, restarted.loadString(f.saveToString()))
		require.Equal(t, []string{"e", "f"}, restarted.listTitles(`{"cursor":%s,"available":%s}`, cursor, available))
		f.requireRejected(tool.ErrInvalid, "read_task", `{"cursor":%s,"available":%s}`, cursor, !available)
	}
}

func TestListingReflectsUpdates(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.addTask("a")
	f.addTask("b", "a")
	for _, change := range []string{`{"id":"a","status":"done"}`, `{"id":"b","title":"new"}`, `{"id":"a","status":"ready"}`} {
		f.Call("read_task", "")
		f.Call("update_task", change)
		expected, _, _ := strings.Cut(f.Call("read_task", `{"id":"b"}`), `,"dependencyDetails"`)
		require.Contains(t, f.Call("read_task", ""), expected+"}")
	}
}
