package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

// writeChecklist turns each line that starts with "[" into a list item, and dates the file after every earlier change.
func writeChecklist(t *testing.T, path, content string) string {
	writeFile(t, path, strings.ReplaceAll("\n"+content, "\n[", "\n- ["))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now()))
	return path
}

func finishFirstTask(t *testing.T, pool *task.Pool) {
	_, err := pool.UpdateTask(t.Context(), listTasks(t, pool)[0].ID, task.Update{Status: new(task.StatusDone)})
	require.NoError(t, err)
}

func TestMergeOfAnEditedChecklist(t *testing.T) {
	t.Parallel()
	const todo, spec = "TODO.md", "specs/a/tasks.md"
	for name, test := range map[string]struct {
		path     string
		versions []string // the first task is finished in the pool before the second is merged
		expected string
	}{
		"an inserted number": {todo, []string{"[ ] 1. A\n[ ] 2. B", "[ ] 1. C\n[ ] 2. A\n[ ] 3. B"}, "2 [done] A\n3 [ready] B\n1 [ready] C"},
		"a deleted number":   {todo, []string{"[ ] 1. A\n[ ] 2. B", "[ ] 1. B"}, "1-2 [done] A\n1 [ready] B"},
		"reused numbers":     {todo, []string{"[ ] 1. A\n[ ] 2. B", "[ ] 1. C\n[ ] 2. D"}, "1-2 [done] A\n2-2 [ready] B\n1 [ready] C\n2 [ready] D"},
		"Kiro's titles":      {spec, []string{"[ ] 1. A\n[ ] 2. B", "[ ] 1. C\n[x] 2. D"}, "1-2 [done] A\n2 [done] D\n1 [ready] C"},
		"Kiro's subtasks": {
			spec, []string{"[ ] 1. A\n[ ] 2. B\n[ ] 2.1 C", "[ ] 1. B\n[x] 1.1 C\n[ ] 2. A"}, "2 [done] A\n1 [ready] B\n1.1 [done] C | parent 1",
		},
		"spec-kit's titles": {spec, []string{"[ ] T001 A\n[ ] T002 B", "[ ] T001 C\n[ ] T002 B"}, "T001 [done] C\nT002 [ready] B"},
		"spec-kit's ids": {
			spec, []string{"[ ] T001 A", "[ ] T001 B\n[ ] T002 A\n[ ] T003 C (depends on T001)"},
			"T002 [done] A\nT001 [ready] B\nT003 [pending] C (depends on T001) | after T001",
		},
		"a deleted duplicate":   {todo, []string{"# X\n[ ] A\n# Y\n[ ] A", "# Y\n[-] A"}, "[done] A\n[in_progress] A"},
		"an inserted duplicate": {todo, []string{"# X\n[ ] A", "# Y\n[-] A\n# X\n[ ] A"}, "[done] A\n[in_progress] A"},
		"a moved duplicate":     {todo, []string{"# X\n[ ] A\n# Y\n[ ] A", "# Y\n[-] A\n# Z\n[ ] A"}, "[done] A\n[in_progress] A"},
		"duplicates in groups":  {todo, []string{"- X\n  - [ ] A\n- Y\n  - [ ] A", "- Y\n  - [-] A"}, "[done] A\n[in_progress] A"},
		"a reused title":        {todo, []string{"# X\n[ ] A\n[ ] B", "# X\n[ ] B", "# X\n[ ] B\n# Y\n[ ] A"}, "[done] A\n[ready] B\n[ready] A"},
		"a restored item":       {todo, []string{"[ ] A\n[ ] B", "[ ] B", "[ ] A\n[ ] B"}, "[done] A\n[ready] B"},
		"another due date":      {todo, []string{"[ ] A (due 2027-01-15)", "[ ] A (due 2027-01-20)"}, "[done] A"},
	} {
		path := filepath.Join(createProject(t), test.path)
		pool, _ := importPath(t, writeChecklist(t, path, test.versions[0]))
		finishFirstTask(t, pool)
		for _, content := range test.versions[1:] {
			mergePath(t, pool, writeChecklist(t, path, content))
		}
		assert.Equal(t, "\n"+test.expected, formatOutline(t, pool), name)

		expected := readFile(t, savePool(t, pool))
		assert.Empty(t, mergePath(t, pool, path).Warnings, name)
		assert.Equal(t, expected, readFile(t, savePool(t, pool)), name)
	}
}

func TestUnrelatedChecklistsDoNotMatch(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ firstPath, first, secondPath, second string }{
		{"TODO.md", "[ ] 1. A\n[ ] 2. B", "docs/PLAN.md", "[ ] 1. C\n[ ] 2. D"},
		{"a/tasks.md", "[ ] T001 A", "b/tasks.md", "[ ] T001 B"},
		{"a/docs/TODO.md", "[ ] A", "b/docs/TODO.md", "[ ] A"},
		{"specs/a/tasks.md", "[ ] 1.1 A\n[ ] 1.2 B\n[ ] 1.3 C", "specs/b/tasks.md", "[ ] 1.1 A\n[ ] 1.2 B\n[ ] 1.3 C"},
	} {
		project := createProject(t)
		pool, _ := importPath(t, writeChecklist(t, filepath.Join(project, test.firstPath), test.first))
		expected := listTasks(t, pool)
		report := mergePath(t, pool, writeChecklist(t, filepath.Join(project, test.secondPath), test.second))
		assert.Equal(t, report.TaskCount, report.AddedCount, test.secondPath)
		assert.Equal(t, expected, listTasks(t, pool)[:len(expected)], test.secondPath)
	}
}

func TestClonesImportAChecklistWithEqualIDs(t *testing.T) {
	t.Parallel()
	first, _ := importPath(t, writeChecklist(t, filepath.Join(createProject(t), "TODO.md"), "[ ] A\n[ ] B"))
	second, _ := importPath(t, writeChecklist(t, filepath.Join(createProject(t), "TODO.md"), "# Next\n[ ] C\n[ ] B\n[ ] A"))
	mergePath(t, first, savePool(t, second))
	assert.Equal(t, "\n[ready] A\n[ready] B\n[ready] C", formatOutline(t, first))
}

func TestMergeOfAnUnchangedFileKeepsLocalChangesSilently(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"# High priority\n[ ] A\n[ ] B", "# Plan\n## Ready\n[ ] `a` A\n[ ] `b` B"} {
		path := writeChecklist(t, filepath.Join(createProject(t), "TODO.md"), content)
		pool, _ := importPath(t, path)
		time.Sleep(2 * time.Millisecond) // a board's values are dated only by the file's time
		finishFirstTask(t, pool)
		_, err := pool.UpdateTask(t.Context(), listTasks(t, pool)[1].ID, task.Update{Priority: new(task.PriorityLow)})
		require.NoError(t, err)
		expected := readFile(t, savePool(t, pool))

		report := mergePath(t, pool, path)
		assert.Equal(t, 2, report.UnchangedCount)
		assert.Empty(t, report.Warnings)
		assert.Equal(t, expected, readFile(t, savePool(t, pool)))
	}
}

func TestMergeReportsTasksThatLeftTheFile(t *testing.T) {
	t.Parallel()
	project := createProject(t)
	const issue = `{"id":"a-1","title":"A"}` + "\n"
	checklistPath, beadsPath := filepath.Join(project, "TODO.md"), filepath.Join(project, "issues.jsonl")
	pool, _ := importPath(t, writeChecklist(t, checklistPath, "[ ] Dig\n[ ] Sow"))
	assert.Empty(t, mergePath(t, pool, writeFile(t, beadsPath, issue+`{"id":"a-2","title":"B"}`)).Warnings)
	expected := listTasks(t, pool)

	assert.Equal(t, []string{expected[0].ShortID + ` "Dig": is no longer in "TODO.md", and stays in the scope`},
		formatWarnings(mergePath(t, pool, writeChecklist(t, checklistPath, "[ ] Sow"))))
	assert.Equal(t, []string{`a-2: is no longer in "issues.jsonl", and stays in the scope`},
		formatWarnings(mergePath(t, pool, writeFile(t, beadsPath, issue))))
	assert.Equal(t, expected, listTasks(t, pool))
}
