package task_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestQuery(t *testing.T) {
	f := newFixture(t, task.Config{})
	f.Create(`{"title":"Read a[0]","key":"first","steps":["one","two","Set $HOME (now"],"milestone":"beta"}`)
	f.setStatus(f.Create(`{"title":"ΟΔΟΣ Ärger","description":"a0 home","type":"bug"}`), "cancelled")
	f.Call("update_task", `{"id":"first","status":"done","history":"Timeout after 30s"}`)
	for query, expected := range map[string]string{
		"A[0]": "title;description;", "$home": "steps[2];", "(now": "steps[2];", "home": "steps[2];description;",
		"οδος äRGER": "title;", `after \d+S`: "history;", "^two$": "steps[1];", "one|BETA": "steps[0] milestone;",
		"FIRST": "key;", "one.two": "", "bug": "", `\W{3}r`: "title;", "x{1001}": "",
		"$": "steps[2];", "test || true": "", ".*": "key title steps[0] steps[1] steps[2] milestone history;title description;",
	} {
		actual := ""
		for _, r := range f.listRows(`{"query":%s}`, query) {
			actual += strings.Join(r.MatchedFields, " ") + ";"
		}
		require.Equal(t, expected, actual, query)
	}
	f.Call("update_task", `{"id":"first","title":"Renamed"}`)
	require.Equal(t, []string{"Renamed"}, f.listTitles(`{"query":"renamed","status":"done"}`))
	f.requireRejected(tool.ErrInvalid, "read_task", `{"query":%s}`, strings.Repeat("a", 501))
	require.Contains(t, f.requireRejected(tool.ErrInvalid, "read_task", `{"query":".{0,999}#"}`), "repeats too much")
	require.Empty(t, f.listRows(`{"query":%s}`, strings.Repeat("z.", 250)))
}

func TestPrefilterMatchesRegexp(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t, task.Config{}), rand.New(rand.NewPCG(1, 2))
	generateText := func(n int, from ...string) (s string) {
		for range n {
			s += from[random.IntN(len(from))]
		}
		return s
	}
	letters := strings.Fields("a A b k \u212a s ſ σ ς Σ 1 2 .")
	titles := make([]string, 200)
	for i := range titles {
		titles[i] = generateText(1+random.IntN(12), letters...)
		f.Create(`{"title":%s}`, titles[i])
	}
	pieces := append(strings.Fields(`\d \w \b ^ $ | * + ? {2} {0,2} {2,} [ab] [^a] [k-s] [σ1] (a|b1) (sk|) (ab)+ (a+k|b[12]) (?-i) [^\d\D]`), letters...)
	matches := 0
	for range 3000 {
		query := generateText(1+random.IntN(5), pieces...)
		literal := regexp.MustCompile("(?i)" + regexp.QuoteMeta(query))
		pattern, _ := regexp.Compile("(?i)" + query) // nil if it is none
		var expected, actual []string
		for _, title := range titles {
			if literal.MatchString(title) || pattern != nil && pattern.FindString(title) != "" {
				expected = append(expected, title)
			}
		}
		page, err := f.ListTasks(t.Context(), task.Filter{Query: query})
		require.NoError(t, err)
		for _, found := range page.Tasks {
			actual = append(actual, found.Title)
		}
		require.Equal(t, expected, actual, query)
		matches += len(actual)
	}
	require.Greater(t, matches, 10_000)
}
