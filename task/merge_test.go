package task_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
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

// A mergePeer is a pool that one caller edits.
type mergePeer struct {
	*task.Pool
	t   *testing.T
	ctx context.Context
}

func createPeer(t *testing.T, caller string) mergePeer {
	pool, err := task.NewPool(task.Config{})
	require.NoError(t, err)
	return mergePeer{pool, t, tool.WithCaller(t.Context(), caller)}
}

// createPeers returns two peers that share the tasks with these keys.
func createPeers(t *testing.T, keys ...string) (first, second mergePeer) {
	first, second = createPeer(t, "first"), createPeer(t, "second")
	for _, key := range keys {
		first.createTask(task.CreateInput{Key: key, Title: key})
	}
	second.mergeSource(first.exportSource())
	return first, second
}

func (p mergePeer) createTask(input task.CreateInput) {
	p.t.Helper()
	time.Sleep(time.Second)
	_, err := p.CreateTask(p.ctx, input)
	require.NoError(p.t, err)
}

func (p mergePeer) updateTask(name string, update task.Update) {
	p.t.Helper()
	time.Sleep(time.Second)
	_, err := p.UpdateTask(p.ctx, name, update)
	require.NoError(p.t, err)
}

func (p mergePeer) getTask(name string) task.Task {
	p.t.Helper()
	found, err := p.GetTask(p.ctx, name)
	require.NoError(p.t, err)
	return found
}

func (p mergePeer) listTasks() []task.Task {
	page, err := p.ListTasks(p.ctx, task.Filter{All: true})
	require.NoError(p.t, err)
	return page.Tasks
}

func (p mergePeer) saveFile() string {
	path := filepath.Join(p.t.TempDir(), "saved.json")
	require.NoError(p.t, p.Save(p.ctx, path))
	return path
}

func (p mergePeer) exportSource() *task.ImportSource {
	source, err := task.ReadSavedFile(p.ctx, p.saveFile(), nil)
	require.NoError(p.t, err)
	return source
}

func (p mergePeer) mergeSource(source *task.ImportSource) task.ImportReport {
	p.t.Helper()
	report, err := p.Import(p.ctx, source, task.ImportOptions{Mode: task.ImportMerge})
	require.NoError(p.t, err)
	return report
}

// describeTasks returns each task with its activity, in an order that does not depend on the pool.
func (p mergePeer) describeTasks() (descriptions []string) {
	for _, found := range p.listTasks() {
		found.ClaimExpiresAt = time.Time{} // each pool stops and restarts the timeout on its own
		slices.Sort(found.Dependencies)
		slices.Sort(found.UnfinishedDependencies)
		activity, err := p.ListActivity(p.ctx, found.ID, time.Time{})
		require.NoError(p.t, err)
		encoded, err := json.Marshal([]any{found, activity})
		require.NoError(p.t, err)
		descriptions = append(descriptions, string(encoded))
	}
	slices.Sort(descriptions)
	return descriptions
}

// exchangeTasks merges in both directions, and checks that the peers agree and that further merges change nothing.
func exchangeTasks(first, second mergePeer) (firstWarnings []string) {
	t := first.t
	t.Helper()
	firstSource, secondSource := first.exportSource(), second.exportSource()
	for _, warning := range first.mergeSource(secondSource).Warnings {
		firstWarnings = append(firstWarnings, warning.String())
	}
	assert.Len(t, second.mergeSource(firstSource).Warnings, len(firstWarnings))
	require.Equal(t, first.describeTasks(), second.describeTasks())
	for _, source := range []*task.ImportSource{firstSource, secondSource, second.exportSource()} {
		report := first.mergeSource(source)
		require.Equal(t, first.describeTasks(), second.describeTasks())
		require.Equal(t, report.TaskCount, report.UnchangedCount)
		require.Empty(t, report.Warnings)
	}
	return firstWarnings
}

func TestMergeKeepsTheLaterChangeOfEachField(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t, "a")
		first.updateTask("a", task.Update{Title: new("Earlier"), History: new("One")})
		second.updateTask("a", task.Update{Title: new("Later"), Priority: new(task.PriorityLow), History: new("Two")})
		first.updateTask("a", task.Update{Status: new(task.StatusDone), History: new("Three")})

		assert.Equal(t, []string{
			`a: status: "done" supersedes "ready", which is kept in the history`,
			`a: title: "Later" supersedes "Earlier", which is kept in the history`,
		}, exchangeTasks(first, second))
		merged := second.getTask("a")
		assert.Equal(t, task.Fields{Title: "Later", Priority: task.PriorityLow}, merged.Fields)
		assert.Equal(t, "first", merged.ClosedBy)
		assert.Equal(t, `[2000-01-01T00:00:01.000Z] Superseded status: ready
[2000-01-01T00:00:02.000Z] One
[2000-01-01T00:00:02.000Z] Superseded title: Earlier
[2000-01-01T00:00:03.000Z] Two
[2000-01-01T00:00:04.000Z] Three`, merged.History)
	})
}

func TestMergePropagatesRemovals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t, "a", "b")
		first.updateTask("a", task.Update{Description: new("Text"), Question: new("Why?"), DependsOn: []string{"b"}})
		exchangeTasks(first, second)
		second.updateTask("a", task.Update{Clear: []string{"description"}, Answer: new("Because"), RemoveDependencies: []string{"b"}})
		exchangeTasks(first, second)
		assert.Equal(t, task.Fields{Title: "a"}, first.getTask("a").Fields)
		assert.Empty(t, first.getTask("a").Dependencies)
	})
}

func TestMergeWithTruncatedActivity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t, "a")
		first.updateTask("a", task.Update{Title: new("Edited"), Description: new("Earlier")})
		second.updateTask("a", task.Update{Description: new("Later")})
		for i := range 300 {
			[]mergePeer{first, second}[i%2].updateTask("a", task.Update{History: new(fmt.Sprint(i))})
		}
		exchangeTasks(first, second)
		assert.Equal(t, task.Fields{Title: "Edited", Description: "Later"}, first.getTask("a").Fields)
	})
}

func TestMergeRenamesTheNewerTaskWithAKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t, "api-2")
		second.createTask(task.CreateInput{Key: "API", Title: "Older"})
		first.createTask(task.CreateInput{Key: "api", Title: "Newer"})
		assert.Equal(t, []string{`api-3: renamed, because another task has the key "api"`}, exchangeTasks(first, second))
		assert.Equal(t, "Older", first.getTask("api").Title)
		assert.Equal(t, "Newer", first.getTask("api-3").Title)
	})
}

func TestMergeDropsTheNewestEdgeOfACycle(t *testing.T) {
	for name, test := range map[string]struct {
		earlier, later task.Update // of a and of c; b depends on c on both sides
		expected       string
	}{
		"dependencies":   {task.Update{DependsOn: []string{"b"}}, task.Update{DependsOn: []string{"a"}}, `c: dropped the dependency "a", which forms a cycle`},
		"parents":        {task.Update{Parent: new("c")}, task.Update{Parent: new("a")}, `c: dropped the parent "a", which forms a cycle`},
		"through a tree": {task.Update{DependsOn: []string{"b"}}, task.Update{Parent: new("a")}, `a: dropped the dependency "b", which forms a cycle`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				first, second := createPeers(t, "a", "b", "c")
				first.updateTask("b", task.Update{DependsOn: []string{"c"}})
				exchangeTasks(first, second)
				first.updateTask("a", test.earlier)
				second.updateTask("c", test.later)
				assert.Contains(t, exchangeTasks(first, second), test.expected)
				assert.Len(t, first.getTask("b").Dependencies, 1)
			})
		})
	}
}

func TestMergeOfVersion1Files(t *testing.T) {
	readSource := func(title, updatedAt, history string) *task.ImportSource {
		path := filepath.Join(t.TempDir(), "saved.json")
		content := fmt.Sprintf(`{"version":1,"tasks":[{"id":"a","title":%q,"updatedAt":%q,"history":%q}]}`, title, updatedAt, history)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		source, err := task.ReadSavedFile(t.Context(), path, nil)
		require.NoError(t, err)
		return source
	}
	first, second := createPeers(t)
	first.mergeSource(readSource("Later", "2026-01-02", "shared\nfirst"))
	second.mergeSource(readSource("Earlier", "2026-01-01", "shared\nsecond"))
	exchangeTasks(first, second)
	assert.Equal(t, "Later", second.getTask("a").Title)
	assert.Equal(t, "shared\nfirst\nsecond\n[2026-01-01T00:00:00.000Z] Superseded title: Earlier", second.getTask("a").History)
}

func TestMergeRestartsTheTimeoutOfAClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, second := createPeers(t, "a")
		first.updateTask("a", task.Update{Status: new(task.StatusInProgress), Subtasks: []task.CreateInput{{Key: "b", Title: "b"}}})
		second.mergeSource(first.exportSource())
		second.createTask(task.CreateInput{Key: "c", Title: "c"})
		require.Zero(t, first.getTask("a").ClaimExpiresAt)
		second.updateTask("b", task.Update{Parent: new("c")})
		exchangeTasks(first, second)
		assert.NotZero(t, first.getTask("a").ClaimExpiresAt)
	})
}

// applyRandomEdit ignores the edits that the pool rejects.
func (p mergePeer) applyRandomEdit(random *rand.Rand) {
	time.Sleep(time.Duration(random.IntN(2)) * time.Millisecond) // half of the edits are simultaneous
	value := fmt.Sprintf("value %d\n[line", random.Int64())
	tasks := p.listTasks()
	pickID := func() string { return tasks[random.IntN(len(tasks))].ID }
	if len(tasks) < 4 || random.IntN(8) == 0 {
		_, _ = p.CreateTask(p.ctx, task.CreateInput{Key: []string{"", "k", "K", "k-2"}[random.IntN(4)], Title: value})
		return
	}
	statuses := []task.Status{task.StatusReady, task.StatusInProgress, task.StatusDone, task.StatusCancelled}
	updates := []task.Update{
		{Title: &value}, {Description: &value, History: &value}, {Steps: &[]string{value, "second step"}}, {History: new("repeated note")},
		{Clear: []string{"description", "parent"}}, {Question: &value}, {Answer: &value}, {Due: new(time.Now().AddDate(1, 0, 0))},
		{Status: &statuses[random.IntN(4)], Takeover: true}, {Parent: new(pickID())}, {Parent: new(pickID())},
		{DependsOn: []string{pickID()}}, {DependsOn: []string{pickID()}}, {RemoveDependencies: []string{pickID()}},
	}
	_, _ = p.UpdateTask(p.ctx, pickID(), updates[random.IntN(len(updates))])
}

func requireValuesKept(t *testing.T, before, after task.Task) {
	t.Helper()
	values := slices.Concat([]string{before.Key, before.Title, before.Description, before.Question, before.ParentID, before.Owner}, before.Steps, before.Dependencies)
	kept := slices.Concat([]string{after.Key, after.Title, after.Description, after.Question, after.ParentID, after.Owner}, after.Steps, after.Dependencies)
	for _, value := range values {
		if !slices.Contains(kept, value) {
			require.Contains(t, strings.ReplaceAll(after.History, "\n  ", "\n"), value)
		}
	}
	for line := range strings.SplitSeq(before.History, "\n") {
		require.True(t, line == "" || strings.Count(after.History, line) >= strings.Count(before.History, line), line)
	}
}

func TestMergeProperties(t *testing.T) {
	t.Parallel()
	cycleCount := 0
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				peers := []mergePeer{createPeer(t, "first"), createPeer(t, "second"), createPeer(t, "third")}
				for range 5 {
					for range 60 {
						peers[random.IntN(len(peers))].applyRandomEdit(random)
					}
					random.Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
					before := append(peers[0].listTasks(), peers[1].listTasks()...)
					cycleCount += strings.Count(strings.Join(exchangeTasks(peers[0], peers[1]), "\n"), "forms a cycle")
					for _, previous := range before {
						requireValuesKept(t, previous, peers[0].getTask(previous.ID))
					}
				}
			})
		})
	}
	assert.Positive(t, cycleCount, "the seeds must cover cycles")
}

func TestMergeKeepsConcurrentCommits(t *testing.T) {
	for name, test := range map[string]struct {
		edit                 func(writer mergePeer, count int)
		expectedAttemptCount int
	}{
		"a note on another task":  {func(writer mergePeer, _ int) { writer.updateTask("other", task.Update{History: new("Concurrent")}) }, 1},
		"a note on a merged task": {func(writer mergePeer, _ int) { writer.updateTask("a", task.Update{History: new("Concurrent")}) }, 3},
		"a new task": {func(writer mergePeer, count int) {
			writer.createTask(task.CreateInput{Key: fmt.Sprint("new-", count), Title: "Concurrent"})
		}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				scope := memstore.New()
				local, writer, remote := createPeer(t, "local"), createPeer(t, "writer"), createPeer(t, "remote")
				var err error
				for _, peer := range []*mergePeer{&local, &writer} {
					peer.Pool, err = task.OpenPool(t.Context(), scope.Client(), task.Config{})
					require.NoError(t, err)
				}
				local.createTask(task.CreateInput{Key: "a", Title: "a"})
				remote.mergeSource(local.exportSource())
				local.createTask(task.CreateInput{Key: "other", Title: "other"})
				remote.updateTask("a", task.Update{Title: new("Merged"), Subtasks: []task.CreateInput{{Key: "b", Title: "b"}}})

				attemptCount := 0
				_, err = local.Import(local.ctx, remote.exportSource(), task.ImportOptions{Mode: task.ImportMerge, OnProgress: func(progress task.ImportProgress) {
					if progress.Stage == task.StageWriting && progress.Completed == 0 {
						attemptCount++
						test.edit(writer, attemptCount)
					}
				}})
				require.NoError(t, err)
				assert.Equal(t, test.expectedAttemptCount, attemptCount)
				assert.Equal(t, "Merged", writer.getTask("a").Title)
				local.createTask(task.CreateInput{Key: "last", Title: "last"})
				assert.Equal(t, local.listTasks(), writer.listTasks())
				assert.Equal(t, "last", local.listTasks()[len(local.listTasks())-1].Key)
				saved, err := os.ReadFile(local.saveFile())
				require.NoError(t, err)
				assert.Equal(t, attemptCount, strings.Count(string(saved), "Concurrent"))
			})
		})
	}
}
