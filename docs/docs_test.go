// Package docs checks that the manual agrees with the code.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
)

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func listPages(t *testing.T) []string {
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	return append(paths, "../README.md")
}

func TestToolReferenceMatchesDefinitions(t *testing.T) {
	tasks, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	tools := tooltest.New(t, pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(nil, nil)).Tools.Tools()
	sections := strings.Split(readFile(t, "tools.md"), "\n### ")[1:]
	require.Len(t, sections, len(tools))
	for i, section := range sections {
		d := tools[i].Definition()
		require.True(t, strings.HasPrefix(section, d.Name+"\n"), d.Name)
		schema := tooltest.Decode[struct {
			Required   []string
			Properties map[string]struct {
				Type, Description string
				Enum              []string
			}
		}](t, string(d.Parameters))

		_, table, _ := strings.Cut(section, "| Parameter | Type | Meaning |\n|---|---|---|\n")
		table, _, _ = strings.Cut(table, "\n\n")
		var documented []string
		for row := range strings.Lines(table) {
			cells := strings.Split(row, " | ")
			name := strings.Trim(cells[0], "|` ")
			require.Contains(t, schema.Properties, name, d.Name)
			p := schema.Properties[name]
			if documented = append(documented, name); p.Enum != nil {
				p.Type = strings.Join(p.Enum, ", ")
			}
			if slices.Contains(schema.Required, name) {
				p.Type += ", required"
			}
			require.Equal(t, p.Type, cells[1], "%s of %s", name, d.Name)
			numbers := regexp.MustCompile(`\d+`)
			limits := regexp.MustCompile(`(?i)(max|up to) \d.*`).FindString(p.Description)
			require.Subset(t, numbers.FindAllString(cells[2], -1), numbers.FindAllString(limits, -1), "%s of %s", name, d.Name)
		}
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(documented))), len(schema.Properties), d.Name)
	}
}

func TestEveryVariableIsDocumented(t *testing.T) {
	for field := range reflect.TypeFor[task.Config]().Fields() {
		expected := "`" + field.Name + "`"
		if name := field.Tag.Get("env"); name != "" {
			expected += " | `" + name + "` | " + field.Tag.Get("envDefault") + " |"
		}
		require.Contains(t, readFile(t, "configuration.md"), expected)
	}
}

func TestEveryServiceOptionIsDocumented(t *testing.T) {
	for field := range reflect.TypeFor[agenda.Config]().Fields() {
		require.Contains(t, readFile(t, "configuration.md"), "`"+field.Name+"`")
	}
}

// CI compiles every Go file, so it compiles every snippet.
func TestEverySnippetIsFromAGoFile(t *testing.T) {
	unindent := strings.NewReplacer("\t", "").Replace
	var code strings.Builder
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			code.WriteString(unindent(readFile(t, path)))
		}
		return err
	}))
	snippetCount := 0
	for _, page := range listPages(t) {
		for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readFile(t, page), -1) {
			require.True(t, strings.Contains(code.String(), unindent(match[1])), "%s:\n%s", page, match[1])
			snippetCount++
		}
	}
	require.Positive(t, snippetCount)
}

func TestEveryLinkResolves(t *testing.T) {
	for _, page := range listPages(t) {
		for _, match := range regexp.MustCompile(`\]\(([^):#\s]+)(?:#([^)]+))?\)`).FindAllStringSubmatch(readFile(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), match[1])
			_, err := os.Stat(target)
			require.NoError(t, err, page)
			if match[2] != "" {
				require.Regexp(t, "(?im)^#+ "+strings.ReplaceAll(match[2], "-", ".")+"$", readFile(t, target), page)
			}
		}
	}
}
