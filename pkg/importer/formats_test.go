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
	"github.com/agenda/agenda/tool"
)

func parseTime(t *testing.T, value string) time.Time {
	parsed, err := time.Parse(time.RFC3339, value)
	require.NoError(t, err)
	return parsed
}

func TestBeads(t *testing.T) {
	t.Parallel()
	pool, report := importPath(t, "testdata/beads/issues.jsonl")
	assert.Equal(t, `
seed_lib-a1 [pending] Catalogue the seed library
seed_lib-a1.1 [in_progress] Import the packet list | parent seed_lib-a1 | after web-ui-9z
seed_lib-a1.a-labels [pending] Print shelf labels
seed_lib-c3 [done] Search ignores accents | after web-ui-9z
seed_lib-replace-the-label-printer-drive [cancelled] Replace the printer driver
web-ui-9z [ready] Add an upload form`, formatOutline(t, pool))
	assert.Equal(t, []string{
		`seed_lib-a1.a-labels: dropped the dependency "seed_lib-replace-the-label-printer-driver-77", which was deleted`,
		`seed_lib-a1.a-labels: dropped the dependency "external:shop:paper", which does not exist`,
		`seed_lib-replace-the-label-printer-drive: renamed, because "seed_lib-replace-the-label-printer-driver-77" has 44 characters, and a key has at most 40`,
		`seed_lib-a1: dropped the dependency "seed_lib-a1.1", which forms a cycle`,
	}, formatWarnings(report))
	assert.Equal(t, [3]int{6, 1, 2}, [3]int{report.AddedCount, report.SubtaskCount, report.DependencyCount})

	epic := getTask(t, pool, "seed_lib-a1")
	assert.Equal(t, task.PriorityHigh, epic.Priority)
	assert.Equal(t, parseTime(t, "2026-03-02T08:15:00.123Z"), epic.CreatedAt)
	assert.Equal(t, []string{
		"priority: 0", "issue_type: epic", "owner: curator@example.com", "labels: catalogue, spring",
		"beads memory: key: storage, value: Keep packets below 10 degrees.",
	}, epic.Context)

	child := getTask(t, pool, "seed_lib-a1.1")
	assert.Equal(t, task.Fields{
		Title: "Import the packet list", Priority: task.PriorityHigh, Type: task.TypeFeature, Assignee: "indexer",
		AcceptanceCriteria: []string{"Every row has a species", "Duplicates are merged,\n  keeping the newest date"},
		Context:            []string{"relates-to: seed_lib-c3", "design: Stream the rows; the sheet has 40,000.", "estimated_minutes: 90"},
		Links:              []string{"https://example.com/issues/12"}, Due: parseTime(t, "2026-04-01T12:00:00Z"),
	}, child.Fields)
	assert.Equal(t, "[2026-03-02T09:20:00.000Z] The sheet uses two date formats.\n"+
		"[2026-03-04T08:00:00.000Z] reviewer: Row 212 has no species.\n  Ask the donor.", child.History)

	deferred := getTask(t, pool, "seed_lib-a1.a-labels")
	assert.Equal(t, parseTime(t, "2099-05-01T00:00:00Z"), deferred.NotBefore)
	assert.Subset(t, deferred.Context, []string{"status: deferred", "reference: gh-31", "dependency: external:shop:paper"})

	closed := getTask(t, pool, "seed_lib-c3")
	assert.Equal(t, parseTime(t, "2026-02-21T19:00:00Z"), closed.ClosedAt)
	assert.Equal(t, "Closed: Normalised both sides.", closed.LastNote())
	assert.Contains(t, getTask(t, pool, "seed_lib-replace-the-label-printer-drive").Context, "delete_reason: The printer was returned.")
}

func TestTaskMaster(t *testing.T) {
	t.Parallel()
	pool, report := importPath(t, "testdata/task-master/tagged.json")
	assert.Equal(t, `
1 [done] Model the plots
1.1 [done] Write the schema | parent 1
1.2 [ready] Write the migration | parent 1 | after 1.1
2 [in_progress] Build the waiting list | after 1
2.1 [in_progress] Order by application date | parent 2 | after 2.2 | after 1.2
2.2 [ready] Send offers | parent 2
water-meters-1 [cancelled] Read the meters
water-meters-2 [pending] Split the bill | after water-meters-1`, formatOutline(t, pool))
	assert.Subset(t, formatWarnings(report), []string{
		`2.2: dropped the dependency "2.1", which forms a cycle`,
		`water-meters-2: dropped the dependency "water meters/9", which does not exist`,
	})
	first := getTask(t, pool, "1")
	assert.Equal(t, task.Fields{
		Title: "Model the plots", Description: "Each plot has one tenant.", Priority: task.PriorityHigh,
		Context: []string{"Use one table.", "complexity: 4"}, Verification: []string{"Insert a half plot."},
	}, first.Fields)
	assert.Equal(t, "[2026-05-04T10:00:00.000Z] Half plots need a second tenant.", first.History)
	assert.Equal(t, task.Fields{Title: "Write the schema"}, getTask(t, pool, "1.1").Fields)
	tagged := getTask(t, pool, "water-meters-1")
	assert.Equal(t, "water-meters", tagged.Milestone)
	assert.Contains(t, tagged.Context, "metadata: description: Agreed at the spring meeting")

	pool, report = importPath(t, "testdata/task-master/legacy.json")
	assert.Equal(t, `
1 [done] List the tools
2 [pending] Lend tools | after 1
2.1 [ready] Record the borrower | parent 2
2.2 [pending] Send reminders | parent 2 | after 2.1
3 [pending] Report losses | after 2.2`, formatOutline(t, pool))
	assert.Empty(t, report.Warnings)
	assert.Equal(t, []string{"meta: projectName: Tool shed"}, getTask(t, pool, "1").Context)
}

func TestBacklog(t *testing.T) {
	t.Parallel()
	pool, report := importPath(t, "testdata/backlog")
	assert.Equal(t, `
task-2 [done] Repair the tap
TASK-10 [in_progress] Plan the watering rota for the summer | after task-2
task-10.1 [ready] Collect holidays | parent TASK-10`, formatOutline(t, pool))
	assert.Equal(t, []string{
		`skipped "testdata/backlog/tasks/README.md", which is not a task file`,
		`skipped "testdata/backlog/drafts"; merge that directory to import its files`,
	}, formatWarnings(report))

	parent := getTask(t, pool, "task-10")
	assert.Equal(t, task.Fields{
		Title: "Plan the watering rota for the summer", Priority: task.PriorityHigh, Type: task.TypeFeature,
		Description:        "The greenhouse dries out in two days.\n\n## Background\n\nLast year nobody watered in August.",
		AcceptanceCriteria: []string{"Every day has a volunteer", "Swaps are recorded"},
		Links:              []string{"https://example.com/rota"}, Milestone: "Summer-season", Assignee: "planner",
		Context: []string{
			"assignees: @planner, @helper", "acceptance criteria met: 1", "Implementation Plan:\n1. Collect holidays\n2. Fill the gaps",
			"labels: rota, summer", "type: enhancement", "reference: docs/rota.md", "milestone: Summer season",
		},
	}, parent.Fields)
	assert.Equal(t, "[2026-06-01T08:30:00.000Z] Weekends are full.\n[2026-06-02T09:00:00.000Z] helper: I can take Mondays.\n"+
		"[2026-06-03T17:45:00.000Z] Mondays are taken.", parent.History)

	child := getTask(t, pool, "task-10.1")
	assert.Equal(t, task.Fields{
		Title: "Collect holidays", Description: "Ask by post.\n\n```md\n## Not a section\n```", Type: task.TypeResearch, Assignee: "planner",
		AcceptanceCriteria: []string{"Everyone has answered"}, Context: []string{"Open points:\nTwo addresses are missing.", "type: spike"},
	}, child.Fields)
	assert.Equal(t, parseTime(t, "2026-06-01T00:00:00Z"), child.CreatedAt)
	assert.Equal(t, "Final summary: Replaced the washer.", getTask(t, pool, "task-2").LastNote())

	pool, _ = importPath(t, "testdata/backlog/completed")
	assert.Equal(t, 1, mergePath(t, pool, "testdata/backlog/tasks").DependencyCount, "an edge may lead to a task imported earlier")
}

func TestBacklogEdgesWithAFormerPrefix(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	for id, edges := range map[string]string{"BACK-1": "", "BACK-2": "", "BACK-2.01": "parent_task_id: task-2\ndependencies: [task-1, draft-1]\n"} {
		writeFile(t, filepath.Join(directory, id+" - A.md"), "---\nid: "+id+"\ntitle: A\n"+edges+"---\n")
	}
	pool, report := importPath(t, directory)
	assert.Contains(t, formatOutline(t, pool), "BACK-2.01 [pending] A | parent BACK-2 | after BACK-1")
	assert.Equal(t, []string{`BACK-2.01: dropped the dependency "draft-1", which does not exist`}, formatWarnings(report))
}

func TestSpecKit(t *testing.T) {
	t.Parallel()
	pool, report := importPath(t, "testdata/specs/001-harvest-log/tasks.md")
	assert.Equal(t, `
T001 [done] Create the `+"`harvests`"+` table
T002 [done] Seed the crop names
T003 [cancelled] Add a spreadsheet export (REMOVED: nobody asked for it)
T004 [pending] Add the weighing form, with a | after T001 | after T002 | after T003
T004a [ready] Validate the weight
T004.1 [ready] Round to ten grams
T002-2 [pending] Show the season's total (depends on T004a, T099) | after T004a`, formatOutline(t, pool))
	assert.Equal(t, []string{
		`T002: dropped the dependency "T099", which does not exist`,
		`T002-2: renamed, because another task has the key "T002"`,
	}, formatWarnings(report))
	assert.Equal(t, task.Fields{
		Title: "Validate the weight", Priority: task.PriorityHigh, Milestone: "phase-2",
		Context: []string{"section: Tasks: Harvest log > Phase 2: User Story 1 - Weigh a crop (Priority: P1)", "tags: US1"},
	}, getTask(t, pool, "T004a").Fields)
	assert.Contains(t, getTask(t, pool, "T003").Context, "**Checkpoint**: The tables exist.")

	otherSpec := writeTemporaryFile(t, "specs/002-rainfall/tasks.md", "- [ ] T001 Read the gauge")
	assert.Equal(t, 1, mergePath(t, pool, otherSpec).AddedCount)
	assert.Equal(t, "Read the gauge", getTask(t, pool, "T001-2").Title)
}

func TestKiro(t *testing.T) {
	t.Parallel()
	pool, _ := importPath(t, "testdata/specs/seed-swap/tasks.md")
	assert.Equal(t, `
1 [done] Create the offers page
2 [in_progress] Match offers to requests
2.1 [done] Compare species names | parent 2
2.2 [ready] Write a property test | parent 2
3 [pending] 通知を送る
3.1 [ready] メールの下書き | parent 3
1-2 [ready] Create the offers page
4.1 [ready] Print address labels`, formatOutline(t, pool))
	assert.Equal(t, task.Fields{
		Title: "Create the offers page", Steps: []string{"List offers by species\n  - Newest first"},
		Context: []string{"section: Implementation Plan", "Requirements: 1.1, 1.2"},
	}, getTask(t, pool, "1").Fields)
	assert.Equal(t, []string{"Ignore letter case"}, getTask(t, pool, "2.1").Steps)
	assert.Contains(t, getTask(t, pool, "2.2").Context, "optional")
	assert.Contains(t, getTask(t, pool, "4.1").Context, "section: Implementation Plan > 4. Postage")
}

func TestTodoFile(t *testing.T) {
	t.Parallel()
	pool, report := importPath(t, "testdata/TODO.md")
	assert.Equal(t, `
[pending] Mend the gate
[done] Buy a hinge | parent Mend the gate
[ready] Paint it | parent Mend the gate
[ready] 2.5 m of fence is missing
[done] Order compost
[cancelled] Dig a pond
[done] Sharpen the shears
[in_progress] Paint it
[in_progress] Paint it`, formatOutline(t, pool))
	assert.Equal(t, []string{`testdata/TODO.md: line 21: kept as text of an adjacent task; a task starts with "- [ ] "`}, formatWarnings(report))
	tasks := listTasks(t, pool)
	assert.Equal(t, "The hinge is in the shed.\n\nBring the long screws.", tasks[0].Description)
	assert.Equal(t, []task.Priority{task.PriorityHigh, task.PriorityLow, ""}, []task.Priority{tasks[0].Priority, tasks[4].Priority, tasks[8].Priority})
}

func TestChecklistItemSyntax(t *testing.T) {
	t.Parallel()
	for content, expected := range map[string]string{
		"- [ ] `T01`: A":                              "T01 [ready] A",
		"- [ ] [T001] [P] A":                          "T001 [ready] A",
		"- [ ] **T001 - A**":                          "T001 [ready] **A**",
		"- [ ] T001 [A](https://a.example)":           "T001 [ready] [A](https://a.example)",
		"- [x] ~~T001~~ A (removed)":                  "T001 [cancelled] A (removed)",
		"- [x] T001 [P] ~~A~~ REMOVED":                "T001 [cancelled] A REMOVED",
		"- [x] ~~T001 [P][US1] A~~ B":                 "T001 [cancelled] A B",
		"- [ ] ~~A~~ B":                               "[ready] ~~A~~ B",
		"- [ ]\\* 1.1 A":                              "1.1 [ready] A",
		"- [ ] *A*":                                   "[ready] *A*",
		"- [ ] (maybe) A":                             "[ready] (maybe) A",
		"-[ ] A":                                      "[ready] A",
		"- [] A":                                      "[ready] A",
		"- [ ] 1.1：通知":                                "1.1 [ready] 通知",
		"- [ ] 1.5×":                                  "[ready] 1.5×",
		"> + [X] A":                                   "[done] A",
		"- [ ] A\n  Owner: B":                         "[ready] A",
		"- [ ] A\n\t- [x] B":                          "[ready] A\n[done] B | parent A",
		"    - [ ] A\n    - [x] B":                    "[ready] A\n[done] B",
		"- [ ] A\n        - [x] B":                    "[ready] A\n[done] B | parent A",
		"<details>\n- [ ] A\n</details>":              "[ready] A",
		"- [ x] A\n- [x ] B\n- [  ] C":                "[done] A\n[done] B\n[ready] C",
		"- [\u3000] A\n- ［ｘ］B\n・［ ］ C":                "[ready] A\n[done] B\n[ready] C",
		"- [ ] A\n-[ ] B\n[x] C\n☐ D\n☑ E":            "[ready] A\n[ready] B\n[done] C\n[ready] D\n[done] E",
		"- [ ] A\n\n\u3000\u3000- [x] B":              "[ready] A\n[done] B | parent A",
		"- [ ] A\n  see B\n[!] C\n\n[x]: /url":        "[ready] A",
		"- [ ] 2.0 release notes":                     "[ready] 2.0 release notes",
		"- [ ] 2.1 notes\n- [ ] 2.2 notes":            "[ready] 2.1 notes\n[ready] 2.2 notes",
		"- [ ] 1. A\n- [ ] 1.5 GB\n- [ ] 2. B":        "1 [ready] A\n[ready] 1.5 GB\n2 [ready] B",
		"- [ ] 2027.1.1 A\n- [ ] T1000 B\n- [ ] 1. C": "[ready] 2027.1.1 A\n[ready] T1000 B\n[ready] 1. C",
		"- [ ] 1.0 A\n  - [x] 1.1 B":                  "1.0 [ready] A\n1.1 [done] B | parent 1.0",
		"Text\n2. [ ] A\n3. [x] B":                    "[ready] A\n[done] B",
	} {
		pool, _ := importPath(t, writeTemporaryFile(t, "TODO.md", content))
		assert.Equal(t, "\n"+expected, formatOutline(t, pool), content)
	}
}

func TestChecklistItemFields(t *testing.T) {
	t.Parallel()
	due := parseTime(t, "2027-01-15T23:59:59.999Z")
	for item, expected := range map[string]task.Fields{
		"A\n  see B":                         {Title: "A", Description: "see B"},
		"親\n\t备注：仅限":                         {Title: "親", Description: "备注：仅限"},
		"A\n\n  ```\n  [ x] B\n  ```":        {Title: "A", Description: "```\n[ x] B\n```"},
		"A (due 2027-01-15) #bug":            {Title: "A #bug", Due: due},
		"A 📅 2027-01-15 ⏫":                   {Title: "A ⏫", Due: due},
		"A due:2027-01-15":                   {Title: "A", Due: due},
		"A @due(2027/1/15)":                  {Title: "A", Due: due},
		"修复（截止：2027年1月15日）":                  {Title: "修复", Due: due},
		"A (due 2027-02-30)":                 {Title: "A (due 2027-02-30)"},
		"A (due 01/02/2027)":                 {Title: "A (due 01/02/2027)"},
		"List bills due 2027-01-15 or later": {Title: "List bills due 2027-01-15 or later"},
	} {
		pool, _ := importPath(t, writeTemporaryFile(t, "TODO.md", "- [ ] "+item))
		assert.Equal(t, expected, listTasks(t, pool)[0].Fields, item)
	}
}

func TestHeadingPriority(t *testing.T) {
	t.Parallel()
	for expected, headings := range map[task.Priority][]string{
		task.PriorityHigh: {"High priority", "🔥 High-priority bugs", "P1", "P0: Outages", "Login (Priority: P1) 🎯 MVP", "Bugs - high priority", "Urgent"},
		task.PriorityLow:  {"Priority: low", "Later (P3)"},
		"":                {"Not high priority", "No longer P1", "Non-critical", "P2 board bring-up", "Low-level IO", "Risk: high", "P10"},
	} {
		for _, heading := range headings {
			pool, _ := importPath(t, writeTemporaryFile(t, "TODO.md", "## "+heading+"\n- [ ] A"))
			assert.Equal(t, expected, listTasks(t, pool)[0].Priority, heading)
		}
	}
}

func TestLinesThatResembleTasksAreReported(t *testing.T) {
	t.Parallel()
	const content = `---
title: Chores
---
1. [ ] A
   - A step
   - [v] An unknown mark
2. No checkbox

- A group
  - [ ] B

| C | [ ] |

## Later
- No checkbox
`
	for name, expected := range map[string]string{"TODO.md": "lines 6, 7, 12, 15: ", "specs/a/tasks.md": "lines 6, 7, 12: "} {
		_, report := importPath(t, writeTemporaryFile(t, name, content))
		require.Len(t, report.Warnings, 1)
		assert.Contains(t, report.Warnings[0].Message, expected)
	}
}

func TestChecklistsWithoutIDs(t *testing.T) {
	t.Parallel()
	path := writeTemporaryFile(t, "first/TODO.md", "# TODO\n- [ ] Write tests\n- [ ] Dig\n- [ ] Sow\n")
	pool, _ := importPath(t, path)
	_, err := pool.UpdateTask(t.Context(), listTasks(t, pool)[1].ID, task.Update{Status: new(task.StatusDone)})
	require.NoError(t, err)

	const edited = "# Chores\n- [ ] Water\n- [ ] Dig\n- [ ] Write tests\n## Finished\n- [x] Sow\n"
	mergePath(t, pool, writeFile(t, path, edited))
	expected := "\n[ready] Write tests\n[done] Dig\n[done] Sow\n[ready] Water"
	assert.Equal(t, expected, formatOutline(t, pool), "items match after they move, and each side keeps its change")

	assert.Equal(t, 4, mergePath(t, pool, writeTemporaryFile(t, "copy.md", edited)).UnchangedCount)

	mergePath(t, pool, writeTemporaryFile(t, "second/TODO.md", "# TODO\n- [x] Write tests\n- [ ] Weed\n"))
	assert.Equal(t, expected+"\n[done] Write tests\n[ready] Weed", formatOutline(t, pool), "an unrelated file matches nothing")
}

func TestBoardRoundTrip(t *testing.T) {
	t.Parallel()
	original, ctx := createPool(t), tool.WithCaller(t.Context(), "agent, low on time")
	for _, input := range []task.CreateInput{
		{Key: "base", Title: "Escape *(all)* of `this`: <b> [x] \\ www.example.com"},
		{Title: "1. No key", Priority: task.PriorityHigh, Milestone: "v1_(beta),", Assignee: "Team A, nights", DependsOn: []string{"base"}},
		{Key: "plan", Title: "Plan", Due: parseTime(t, "2099-01-02T23:59:59.999Z"), Subtasks: []task.CreateInput{
			{Key: "started", Title: "Started"}, {Key: "dropped", Title: "Dropped"},
			{Key: "asked", Title: "Asked", Question: "Which *one*?", NotBefore: parseTime(t, "2099-01-01T00:00:00Z"), DependsOn: []string{"dropped"}},
		}},
	} {
		_, err := original.CreateTask(ctx, input)
		require.NoError(t, err)
	}
	for key, status := range map[string]task.Status{"base": task.StatusDone, "started": task.StatusInProgress, "dropped": task.StatusCancelled} {
		_, err := original.UpdateTask(ctx, key, task.Update{Status: &status, History: new("Half_way")})
		require.NoError(t, err)
	}
	board, err := original.Markdown(ctx)
	require.NoError(t, err)
	path := writeTemporaryFile(t, "PLAN.md", board)

	imported, report := importPath(t, path)
	assert.Empty(t, report.Warnings)
	assert.ElementsMatch(t, strings.Split(formatOutline(t, original), "\n"), strings.Split(formatOutline(t, imported), "\n"))
	for _, expected := range listTasks(t, original) {
		assert.Equal(t, expected.Fields, getTask(t, imported, expected.ShortID).Fields)
	}
	assert.Equal(t, "Half_way", getTask(t, imported, "started").LastNote())
	assert.Equal(t, 6, mergePath(t, imported, path).UnchangedCount)
	assert.Equal(t, 6, mergePath(t, original, path).UnchangedCount)

	_, err = original.UpdateTask(ctx, "started", task.Update{Description: new("Not on the board")})
	require.NoError(t, err)
	writeFile(t, path, strings.Replace(board, "[ ] `started`", "[x] `started`", 1)+"- [ ] Added in an editor\n")
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now()))
	report = mergePath(t, original, path)
	assert.Equal(t, [2]int{1, 1}, [2]int{report.AddedCount, report.UpdatedCount})
	started := getTask(t, original, "started")
	assert.Equal(t, task.StatusDone, started.Status)
	assert.Equal(t, "Not on the board", started.Description)
}
