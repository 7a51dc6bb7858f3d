package importer_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/importer"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

var fixturePaths = []string{
	"beads/issues.jsonl", "task-master/tagged.json", "task-master/legacy.json", "backlog",
	"specs/001-harvest-log/tasks.md", "specs/seed-swap/tasks.md", "TODO.md",
}

var mergeOptions = importer.Options{Mode: task.ImportMerge}

func createPool(t testing.TB) *task.Pool {
	pool, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	return pool
}

func importPath(t *testing.T, path string) (*task.Pool, importer.Report) {
	t.Helper()
	pool := createPool(t)
	report, err := importer.Import(t.Context(), pool, path, importer.Options{})
	require.NoError(t, err)
	return pool, report
}

func mergePath(t *testing.T, pool *task.Pool, path string) importer.Report {
	t.Helper()
	report, err := importer.Import(t.Context(), pool, path, mergeOptions)
	require.NoError(t, err)
	return report
}

func writeFile(t testing.TB, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func writeTemporaryFile(t testing.TB, name, content string) string {
	return writeFile(t, filepath.Join(t.TempDir(), name), content)
}

func readFile(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func listTasks(t *testing.T, pool *task.Pool) []task.Task {
	page, err := pool.ListTasks(t.Context(), task.Filter{All: true})
	require.NoError(t, err)
	return page.Tasks
}

func getTask(t *testing.T, pool *task.Pool, name string) task.Task {
	t.Helper()
	found, err := pool.GetTask(t.Context(), name)
	require.NoError(t, err)
	return found
}

// formatOutline returns a line for each task, with its key, status, title, parent and dependencies.
func formatOutline(t *testing.T, pool *task.Pool) string {
	tasks := listTasks(t, pool)
	names := map[string]string{}
	for _, found := range tasks {
		if names[found.ID] = found.Key; found.Key == "" {
			names[found.ID] = found.Title
		}
	}
	var outline strings.Builder
	for _, found := range tasks {
		fmt.Fprintf(&outline, "\n%s", strings.TrimSpace(fmt.Sprintf("%s [%s] %s", found.Key, found.Status, found.Title)))
		if found.ParentID != "" {
			outline.WriteString(" | parent " + names[found.ParentID])
		}
		for _, id := range found.Dependencies {
			outline.WriteString(" | after " + names[id])
		}
	}
	return outline.String()
}

func formatWarnings(report importer.Report) (lines []string) {
	for _, warning := range report.Warnings {
		lines = append(lines, filepath.ToSlash(strings.ReplaceAll(warning.String(), `\\`, "/")))
	}
	return lines
}

func savePool(t *testing.T, pool *task.Pool) string {
	path := filepath.Join(t.TempDir(), "saved.json")
	require.NoError(t, pool.Save(t.Context(), path))
	return path
}

// createProject returns the root of a new clone.
func createProject(t *testing.T) string { return filepath.Dir(writeTemporaryFile(t, ".git", "")) }

// copyFixtures returns a copy of testdata in which convert has rewritten each file.
func copyFixtures(t *testing.T, convert func(path, content string) string) string {
	directory := createProject(t)
	require.NoError(t, fs.WalkDir(os.DirFS("testdata"), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, "fuzz/") {
			writeFile(t, filepath.Join(directory, path), convert(path, readFile(t, filepath.Join("testdata", path))))
		}
		return err
	}))
	return directory
}

func TestVariantsOfAFileImportEqually(t *testing.T) {
	t.Parallel()
	enumPattern := regexp.MustCompile(`(?m)"(?:status|priority|issue_type|type)": ?"(?:open|closed|done|pending|in.progress|high|low|bug|blocks|parent-child)"|^(?:status|priority): .*|\[x\] `)
	variants := map[string]func(path, content string) string{
		"byte order mark": func(_, content string) string { return "\uFEFF" + content },
		"CRLF":            func(_, content string) string { return strings.ReplaceAll(content, "\n", "\r\n") },
		"CR":              func(_, content string) string { return strings.ReplaceAll(content, "\n", "\r") },
		"no-break spaces": func(path, content string) string {
			if strings.HasPrefix(path, "backlog/") {
				return content
			}
			return strings.ReplaceAll(content, "- [", "-\u00a0[")
		},
		"numbers with a point": func(_, content string) string { return strings.ReplaceAll(content, `"id": 1,`, `"id": 1.0,`) },
		"no final newline":     func(_, content string) string { return strings.TrimSpace(content) },
		"upper case":           func(_, content string) string { return enumPattern.ReplaceAllStringFunc(content, strings.ToUpper) },
		"blank lines": func(path, content string) string {
			if filepath.Ext(path) != ".md" {
				content = strings.ReplaceAll(content, "\n", "\n \n")
			}
			return "\n\n" + content + "\n\n"
		},
		"UTF-16": func(_, content string) string {
			encoded, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+content)))
			require.NoError(t, err)
			return string(encoded)
		},
	}
	originalDirectory := copyFixtures(t, func(_, content string) string { return content })
	for name, convert := range variants {
		directory := copyFixtures(t, convert)
		for _, path := range fixturePaths {
			expectedPool, _ := importPath(t, filepath.Join(originalDirectory, path))
			actualPool, _ := importPath(t, filepath.Join(directory, path))
			require.Equal(t, formatOutline(t, expectedPool), formatOutline(t, actualPool), "%s: %s", name, path)
			actualTasks := listTasks(t, actualPool)
			for i, expected := range listTasks(t, expectedPool) {
				assert.Equal(t, expected.ID, actualTasks[i].ID, "%s: %s", name, path)
				assert.Equal(t, expected.Fields, actualTasks[i].Fields, "%s: %s", name, path)
			}
		}
	}
}

func TestMergingTheImportedFileChangesNothing(t *testing.T) {
	t.Parallel()
	for _, path := range fixturePaths {
		pool, first := importPath(t, filepath.Join("testdata", path))
		expected := readFile(t, savePool(t, pool))
		time.Sleep(2 * time.Millisecond) // undated tasks get another import time
		second := mergePath(t, pool, filepath.Join("testdata", path))
		assert.Equal(t, first.TaskCount, second.UnchangedCount, path)
		assert.Equal(t, expected, readFile(t, savePool(t, pool)), path)
	}
}

func TestEveryWordOfAChecklistIsKept(t *testing.T) {
	t.Parallel()
	for _, path := range fixturePaths[4:] {
		pool, _ := importPath(t, filepath.Join("testdata", path))
		saved := readFile(t, savePool(t, pool))
		for _, word := range regexp.MustCompile(`[\pL\d]{2,}`).FindAllString(readFile(t, filepath.Join("testdata", path)), -1) {
			assert.Contains(t, saved, word, path)
		}
	}
}

func TestFormatDetection(t *testing.T) {
	t.Parallel()
	const issue = `{"id":"a-1","title":"A","status":"open","issue_type":"task"}`
	const backlogTask = "---\nid: task-1\ntitle: A\ncreated_date: '2026-01-02'\n---\n"
	for _, test := range []struct {
		file, content, importedPath string
		expected                    importer.Format
	}{
		{"plan.json", `{"version":1,"tasks":[{"id":"1","title":"A"}]}`, "plan.json", importer.FormatAgenda},
		{"plan.json", `{"tasks":[{"id":"a","title":"A"}]}`, "plan.json", importer.FormatAgenda},
		{"tasks/tasks.json", `{"tasks":[{"id":"1","title":"A","dependencyIds":[]}]}`, "tasks/tasks.json", importer.FormatAgenda},
		{"tasks/a.json", `{"id":"a","title":"A","dependencies":[]}`, "tasks", importer.FormatAgenda},
		{"plan.json", `{"tasks":[{"id":1,"title":"A"}]}`, "plan.json", importer.FormatTaskMaster},
		{"plan.json", `{"tasks":[{"id":"1","title":"A","dependencies":[]}]}`, "plan.json", importer.FormatTaskMaster},
		{"plan.json", `{"version":"1.0","tags":{"master":{"tasks":[{"id":1,"title":"A"}]}}}`, "plan.json", importer.FormatTaskMaster},
		{"p/.taskmaster/tasks/tasks.json", `{"x":{"tasks":[{"id":1,"title":"A"}]}}`, "p", importer.FormatTaskMaster},
		{"p/.beads/issues.jsonl", issue, "p/.beads", importer.FormatBeads},
		{"export.txt", issue, "export.txt", importer.FormatBeads},
		{"list.json", "[" + issue + "]", "list.json", importer.FormatBeads},
		{"p/backlog/tasks/task-1 - A.md", backlogTask, "p", importer.FormatBacklog},
		{"tasks/TASK-1 - A.MD", backlogTask, "tasks", importer.FormatBacklog},
		{"copy.md", strings.ReplaceAll(backlogTask, "\n", "\r"), "copy.md", importer.FormatBacklog},
		{"specs/a/tasks.md", "- [ ] 1. A", "specs/a", importer.FormatMarkdown},
		{"specs/a/tasks.md", "- [ ] 1. A", "specs", importer.FormatMarkdown},
		{"p/.kiro/specs/a/tasks.md", "- [ ] 1. A", "p/.kiro", importer.FormatMarkdown},
		{"p[1]/.kiro/specs/a/tasks.md", "- [ ] 1. A", "p[1]", importer.FormatMarkdown},
		{"p/TODO.md", "- [ ] A", "p", importer.FormatMarkdown},
		{"TODO", "- [ ] A", "TODO", importer.FormatMarkdown},
		{"sprint-12.md", "---\ntitle: B\n---\n- [ ] A", "sprint-12.md", importer.FormatMarkdown},
	} {
		directory := t.TempDir()
		writeFile(t, filepath.Join(directory, test.file), test.content)
		pool, report := importPath(t, filepath.Join(directory, test.importedPath))
		assert.Equal(t, test.expected, report.Format, test.content)
		assert.Equal(t, "A", listTasks(t, pool)[0].Title, test.content)
	}
}

func TestFormatOverride(t *testing.T) {
	t.Parallel()
	path := writeTemporaryFile(t, "list.jsonl", "- [ ] A")
	report, err := importer.Import(t.Context(), createPool(t), path, importer.Options{Format: "Markdown"})
	require.NoError(t, err)
	assert.Equal(t, importer.FormatMarkdown, report.Format)

	_, err = importer.Import(t.Context(), createPool(t), path, importer.Options{Format: "jira"})
	require.ErrorIs(t, err, tool.ErrInvalid)
	assert.ErrorContains(t, err, "task-master")
}

func TestMalformedInputIsRejected(t *testing.T) {
	t.Parallel()
	const issue = `{"id":"a-1","title":"A"}` + "\n"
	pool, _ := importPath(t, "testdata/TODO.md")
	expectedTasks := listTasks(t, pool)
	for _, test := range []struct{ file, content, expected string }{
		{"a.csv", "id,title\n1,A\n", "line 1: the content matches no format"},
		{"a.md", " \n", "line 1: the file is empty"},
		{"a.md", "# Notes\n\nNo list.\n", "line 1: the file has no checklist item"},
		{"a.md", "# Notes\n\n- No checkbox\n", "line 3: the file has no checklist item"},
		{"a.md", "- [ ] A\n- [ ] caf\xe9\n", "line 2: the text is not UTF-8"},
		{"a.json", `{"name":"package"}`, `line 1: the JSON object has no "tasks" array`},
		{"a.json", "{\n\"unterminated", "line 2: not valid JSON"},
		{"a.json", "{\"name\":\n\"\\x\"}", "line 2: not valid JSON"},
		{"a.json", `[1]`, "line 1: a top-level JSON array"},
		{"a.json", "{\"version\":2,\"tasks\":[\n{\"id\":\"a\"}]}", "line 2: task \"a\": it needs a title"},
		{"a.json", "{\"tasks\":[\n{\"id\":1,\"title\":\"A\"},\n{\"id\":2}]}", `line 3: the task has no "title"`},
		{"a.json", "{\"master\":{\"tasks\":[\n{\"id\":1,\"title\":\"A\"},\n]}}", "line 2: invalid JSON"},
		{"a.json", `{"master":{"tasks":[]}}`, "line 1: the input contains no tasks"},
		{"a.jsonl", issue + "\n<<<<<<< HEAD\n" + issue, "line 3: invalid JSON"},
		{"a.jsonl", issue + `{"id":"a-2","title":"B"` + "\n" + issue, "line 2: invalid JSON"},
		{"a.jsonl", issue + `{"id":"a-2","tit`, "line 2: invalid JSON"},
		{"a.jsonl", issue + `{"level":"info"}`, `line 2: the issue has no "id"`},
		{"a.jsonl", strings.Repeat("[", 100), "line 1: values are nested"},
		{"task-1 - A.md", "---\nid: task-1\ntitle: A: B\n---\n", "line 3: invalid YAML"},
		{"task-1 - A.md", "---\nid: task-1\n---\n", `line 2: the front matter has no "title"`},
		{"task-1 - A.md", "---\nid: task-1\ntitle: A\n", "line 1: the task file must start with YAML front matter"},
	} {
		path := writeTemporaryFile(t, test.file, test.content)
		_, err := importer.Import(t.Context(), pool, path, importer.Options{Mode: task.ImportReplace})
		require.ErrorAs(t, err, new(*importer.ParseError), test.content)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, test.expected)
		for _, format := range importer.ListFormats() {
			assert.ErrorContains(t, err, string(format)+" (")
		}
	}
	assert.Equal(t, expectedTasks, listTasks(t, pool))

	_, err := importer.Import(t.Context(), pool, "testdata/missing.md", mergeOptions)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestDirectoryWithSeveralSpecsIsRejected(t *testing.T) {
	t.Parallel()
	_, err := importer.Import(t.Context(), createPool(t), "testdata/specs", importer.Options{})
	assert.ErrorContains(t, err, "specify one of "+filepath.FromSlash("testdata/specs/001-harvest-log/tasks.md, testdata/specs/seed-swap/tasks.md"))
}

func TestErrorNamesTheFileInADirectory(t *testing.T) {
	t.Parallel()
	path := writeTemporaryFile(t, "backlog/tasks/task-1 - A.md", "No front matter")
	_, err := importer.Import(t.Context(), createPool(t), filepath.Dir(path), importer.Options{})
	assert.ErrorContains(t, err, path+" (read as backlog): line 1")
}

func TestDryRunReportsWithoutChanges(t *testing.T) {
	t.Parallel()
	pool := createPool(t)
	actual, err := importer.Import(t.Context(), pool, "testdata/beads/issues.jsonl", importer.Options{DryRun: true})
	require.NoError(t, err)
	_, expected := importPath(t, "testdata/beads/issues.jsonl")
	assert.Equal(t, expected, actual)
	assert.Empty(t, listTasks(t, pool))
}

func TestProgressAndCancellation(t *testing.T) {
	t.Parallel()
	path := writeTemporaryFile(t, "issues.jsonl", generateBeads(1500))
	var progress []task.ImportProgress
	_, err := importer.Import(t.Context(), createPool(t), path, importer.Options{OnProgress: func(p task.ImportProgress) { progress = append(progress, p) }})
	require.NoError(t, err)
	assert.Equal(t, []task.ImportProgress{
		{Stage: task.StageReading, Completed: 1000},
		{Stage: task.StageChecking, Completed: 1000, Total: 1500}, {Stage: task.StageChecking, Completed: 1500, Total: 1500},
		{Stage: task.StageWriting, Total: 1500}, {Stage: task.StageWriting, Completed: 1500, Total: 1500},
	}, progress)

	pool := createPool(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, err = importer.Import(ctx, pool, path, importer.Options{OnProgress: func(task.ImportProgress) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, listTasks(t, pool))
}
