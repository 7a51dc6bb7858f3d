package task_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// createExternalSource defaults each task's Key and Title to its SourceID.
func createExternalSource(t *testing.T, tasks ...task.ExternalTask) *task.ImportSource {
	for i := range tasks {
		if tasks[i].Key = tasks[i].SourceID; tasks[i].Title == "" {
			tasks[i].Title = tasks[i].SourceID
		}
	}
	source, err := task.NewImportSource(task.ExternalFile{Namespace: "test", Tasks: tasks})
	require.NoError(t, err)
	return source
}

func TestImportModes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, other := createPeers(t, "saved")
		for _, source := range []*task.ImportSource{createExternalSource(t, task.ExternalTask{SourceID: "external"}), other.exportSource()} {
			expected := peer.listTasks()
			_, err := peer.Import(peer.ctx, source, task.ImportOptions{})
			require.ErrorIs(t, err, task.ErrExists)
			for _, mode := range []task.ImportMode{task.ImportMerge, task.ImportReplace} {
				report, err := peer.Import(peer.ctx, source, task.ImportOptions{Mode: mode, DryRun: true})
				require.NoError(t, err)
				assert.Equal(t, 1, report.AddedCount)
			}
			assert.Equal(t, expected, peer.listTasks())

			report, err := peer.Import(peer.ctx, source, task.ImportOptions{Mode: task.ImportReplace})
			require.NoError(t, err)
			assert.Equal(t, task.ImportReport{TaskCount: 1, AddedCount: 1, ReplacedCount: 1}, report)
			require.Len(t, peer.listTasks(), 1)
			assert.NotEqual(t, expected[0].Key, peer.listTasks()[0].Key)
		}
	})
}

func TestImportRejectsInvalidExternalTasks(t *testing.T) {
	for _, invalid := range []task.ExternalTask{
		{Title: "a"}, {SourceID: "a", Title: " "}, {SourceID: "a", Title: "a", Status: "blocked"},
		{SourceID: "a", Title: "a", Priority: "P0"}, {SourceID: "a", Title: "a", Notes: []task.ExternalNote{{Text: "\xff"}}},
	} {
		_, err := task.NewImportSource(task.ExternalFile{Tasks: []task.ExternalTask{invalid}})
		assert.ErrorIs(t, err, tool.ErrInvalid, invalid)
	}
}

func TestImportConvertsKeys(t *testing.T) {
	long := strings.Repeat("x", 40)
	var tasks []task.ExternalTask
	for _, id := range []string{"a", "A", "a-2", "next", "cafe0123", "a b/c", "名前", long + "1", long + "2", "abcdef01-", "bd-a3f8e9"} {
		tasks = append(tasks, task.ExternalTask{SourceID: id})
	}
	peer := createPeer(t, "")
	assert.Len(t, peer.mergeSource(createExternalSource(t, tasks...)).Warnings, 9)
	var keys []string
	for _, found := range peer.listTasks() {
		keys = append(keys, found.Key)
	}
	assert.Equal(t, []string{"a", "A-3", "a-2", "id-next", "id-cafe0123", "a-b-c", "id", long, long[2:] + "-2", "id-abcdef01", "bd-a3f8e9"}, keys)
}

func TestImportKeepsValuesThatAFieldCannotHold(t *testing.T) {
	peer, long := createPeer(t, ""), strings.Repeat("x", 20_000)
	peer.mergeSource(createExternalSource(t, task.ExternalTask{
		SourceID: "a", Title: long, Links: []string{"javascript:run()"}, Milestone: "春", Assignee: "me", Due: time.Unix(-1, 0).UTC(),
	}))
	assert.Equal(t, task.Fields{
		Title: long, Context: []string{"due: 1969-12-31T23:59:59Z", "reference: javascript:run()", "milestone: 春", "assignee: me"},
	}, peer.getTask("a").Fields)
}

func TestImportEnforcesGraphLimits(t *testing.T) {
	tasks := []task.ExternalTask{{SourceID: "self", Parent: "self", DependsOn: []string{"self"}}, {SourceID: "wide"}, {SourceID: "level-1"}}
	for level := 2; level <= 10; level++ {
		tasks = append(tasks, task.ExternalTask{SourceID: fmt.Sprint("level-", level), Parent: fmt.Sprint("level-", level-1)})
	}
	for i := range 201 {
		tasks = append(tasks, task.ExternalTask{SourceID: fmt.Sprint(i)})
		tasks[1].DependsOn = append(tasks[1].DependsOn, fmt.Sprint(i))
	}
	peer := createPeer(t, "")
	report := peer.mergeSource(createExternalSource(t, tasks...))
	assert.Equal(t, [3]int{9, 200, 5}, [3]int{report.SubtaskCount, report.DependencyCount, len(report.Warnings)})
	assert.Equal(t, "level-7", peer.getTask("level-10").Parent)
	assert.Equal(t, []string{"dependency: 200"}, peer.getTask("wide").Context)
}

func TestMergeAppliesOnlyWhatATrackerChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer := createPeer(t, "")
		issue := task.ExternalTask{SourceID: "a", Title: "First", Description: "First", Priority: task.PriorityLow, UpdatedAt: time.Now()}
		original := createExternalSource(t, issue)
		peer.mergeSource(original)
		peer.updateTask("a", task.Update{Priority: new(task.PriorityHigh), Title: new("Local, earlier")})

		time.Sleep(time.Second)
		issue.Title, issue.Description, issue.Status, issue.UpdatedAt = "Tracker", "Tracker", task.StatusDone, time.Now()
		issue.Notes = []task.ExternalNote{{Author: "reviewer", Text: "Fine"}}
		edited := createExternalSource(t, issue)
		peer.updateTask("a", task.Update{Description: new("Local, later")})
		peer.mergeSource(edited)

		expected := peer.getTask("a")
		assert.Equal(t, task.Fields{Title: "Tracker", Description: "Local, later", Priority: task.PriorityHigh}, expected.Fields)
		assert.Equal(t, issue.UpdatedAt.UTC(), expected.ClosedAt)
		for _, kept := range []string{"title: Local, earlier", "description: Tracker", "reviewer: Fine"} {
			assert.Contains(t, expected.History, kept)
		}
		assert.NotContains(t, expected.History, "priority", "the tracker did not change it")
		assert.Equal(t, 1, peer.mergeSource(edited).UnchangedCount)
		peer.mergeSource(original)
		assert.Equal(t, expected.Fields, peer.getTask("a").Fields, "an older file changes no field")
		assert.Equal(t, task.StatusDone, peer.getTask("a").Status)
	})
}

func TestMergeOfATrackerKeepsLocalKeysAndEdges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		peer, _ := createPeers(t, "a")
		peer.mergeSource(createExternalSource(t, task.ExternalTask{SourceID: "a", Title: "Imported", CreatedAt: time.Unix(1, 0)}, task.ExternalTask{SourceID: "b"}))
		assert.Equal(t, "Imported", peer.getTask("a-2").Title)
		peer.updateTask("a-2", task.Update{DependsOn: []string{"b"}})
		peer.mergeSource(createExternalSource(t, task.ExternalTask{SourceID: "b", DependsOn: []string{"a"}}))
		assert.Len(t, peer.getTask("a-2").Dependencies, 1)
		assert.Empty(t, peer.getTask("b").Dependencies)
	})
}

func TestPoolsThatImportedOneFileMergeWithoutDuplicates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t)
		source := createExternalSource(t, task.ExternalTask{SourceID: "a"})
		first.mergeSource(source)
		first.updateTask("a", task.Update{Title: new("Edited")})
		time.Sleep(time.Second)
		second.mergeSource(source)
		exchangeTasks(first, second)
		require.Len(t, second.listTasks(), 1)
		assert.Equal(t, "Edited", second.getTask("a").Title)
	})
}

func TestReplaceFailsIfTheBackupMissesAWrite(t *testing.T) {
	ctx, directory := t.Context(), t.TempDir()
	sourcePath, backupPath := filepath.Join(directory, "source.json"), filepath.Join(directory, "backup.json")
	require.NoError(t, os.WriteFile(sourcePath, []byte(`{"tasks":[{"id":"new","title":"New"}]}`), 0o600))
	source, err := task.ReadSavedFile(ctx, sourcePath, nil)
	require.NoError(t, err)
	scope := memstore.New()
	pool, err := task.OpenPool(ctx, scope, task.Config{})
	require.NoError(t, err)
	otherPool, err := task.OpenPool(ctx, scope, task.Config{})
	require.NoError(t, err)
	_, err = pool.CreateTask(ctx, task.CreateInput{Key: "old", Title: "Old"})
	require.NoError(t, err)

	options := task.ImportOptions{Mode: task.ImportReplace, BackupPath: backupPath, OnProgress: func(progress task.ImportProgress) {
		if progress.Stage == task.StageWriting {
			_, err := otherPool.UpdateTask(ctx, "old", task.Update{History: new("A late note.")})
			require.NoError(t, err)
		}
	}}
	_, err = pool.Import(ctx, source, options)
	require.ErrorIs(t, err, task.ErrConflict)

	options.OnProgress = nil
	_, err = pool.Import(ctx, source, options)
	require.NoError(t, err)
	backup, err := os.ReadFile(backupPath)
	require.NoError(t, err)
	assert.Contains(t, string(backup), "A late note.")
}
