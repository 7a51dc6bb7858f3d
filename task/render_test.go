package task_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func TestBrief(t *testing.T) {
	f := newFixture(t, task.Config{})
	require.Equal(t, "no tasks", f.Call("read_task", `{"brief":true}`))
	f.Create(`{"key":"api","title":"Add the API","priority":"high"}`)
	f.setStatus(f.addTask("old"), "cancelled")
	f.setStatus(f.addTask("setup"), "done")
	f.addTask("docs", "api", "old", "setup")
	id := f.Create(`{"title":"No key","priority":"low"}`)
	f.withCaller("one").Call("update_task", `{"id":"api","status":"in_progress","history":"first"}`)
	f.Call("update_task", `{"id":"api","history":"two\nlines"}`)
	require.Equal(t, `1 in_progress, 1 ready, 1 pending, 1 done, 1 cancelled
# in_progress high
api Add the API @one
 > two lines
# ready low
`+id[:8]+` No key
# pending
docs docs <- api old(cancelled)`, f.Call("read_task", `{"brief":true}`))
}

var titlesWithMarkup = []string{
	`say "hi"`, "a] --> b[(c", "a | b", "one\n# done\ntwo", "<img src=x onerror=alert(1)>", "`code` **bold** [a](http://example.com)",
	"\x1b[31mred\u009b", "x <- y @boss", "%%{init}%% #35; &amp;", "end\u2028\u202e", "$$x$$ fa:fa-car", "direction LR",
}

func TestTitlesStayText(t *testing.T) {
	spaces := strings.NewReplacer("\n", " ", "\x1b", " ", "\u009b", " ", "\u2028", " ", "\u202e", " ")
	for _, title := range titlesWithMarkup {
		f := newFixture(t, task.Config{})
		f.Create(`{"key":"k","title":%s}`, title)

		line, ok := strings.CutPrefix(f.Call("read_task", `{"brief":true}`), "1 ready\n# ready\nk ")
		require.True(t, ok)
		if spaces.Replace(title) != title || strings.Contains(title, "<-") {
			require.Equal(t, strconv.Quote(title), line)
		} else {
			require.Equal(t, title, line)
		}

		markdown, err := f.Markdown(t.Context())
		require.NoError(t, err)
		item := regexp.MustCompile("^# Plan\n\n1 ready\n\n## Ready\n\n- \\[ \\] `k` ((?:\\\\[[:punct:]]|[^\\\\`*_\\[\\]<>&|$\n])+)\n$").FindStringSubmatch(markdown)
		require.NotNil(t, item, markdown)
		require.Equal(t, spaces.Replace(title), regexp.MustCompile(`\\(.)`).ReplaceAllString(item[1], "$1"))

		mermaid, err := f.Mermaid(t.Context())
		require.NoError(t, err)
		node := regexp.MustCompile(`^flowchart TD\n  t1\["((?:[[:alnum:] ]|#\d+;)+)"\]:::ready\n  classDef`).FindStringSubmatch(mermaid)
		require.NotNil(t, node, mermaid)
		require.NotContains(t, mermaid, "direction")
		require.Equal(t, spaces.Replace(title), regexp.MustCompile(`#\d+;`).ReplaceAllStringFunc(node[1], func(entity string) string {
			code, _ := strconv.ParseInt(entity[1:len(entity)-1], 10, 32)
			return string(rune(code))
		}))
	}
}
