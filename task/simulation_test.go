package task_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

var seedCount = flag.Uint64("seeds", 16, "how many seeds the simulation runs")

func TestRandomOperationsMatchReferenceModel(t *testing.T) {
	t.Parallel()
	outcomeCounts := map[string]int{}
	for seed := range *seedCount {
		synctest.Test(t, func(t *testing.T) {
			s := &simulation{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, pools: []fixture{newFixture(t, task.Config{})}}
			if seed%2 == 1 {
				scope := memstore.New()
				s.pools = []fixture{openFixture(t, scope), openFixture(t, scope), openFixture(t, scope)}
			}
			for step := range 500 {
				s.label = fmt.Sprint("seed ", seed, ", step ", step)
				outcomeCounts[s.runStep()]++
			}
		})
	}
	for _, name := range []string{"create", "update", "next", "relations", "plan", "answer", "delete"} {
		require.Greater(t, min(outcomeCounts[name+" true"], outcomeCounts[name+" false"]), 40, name)
	}
}

type simulation struct {
	*rand.Rand
	t     *testing.T
	label string
	model referenceModel
	pools []fixture
}

func (s *simulation) pick[T any](choices ...T) T { return choices[s.IntN(len(choices))] }

// pickOrZero returns value once in n times, and otherwise the zero value.
func (s *simulation) pickOrZero[T any](n int, value T) (zero T) {
	if s.IntN(n) == 0 {
		return value
	}
	return zero
}

func (s *simulation) pickKey() string {
	if len(s.model) > 0 && s.IntN(10) > 0 {
		return s.pick(s.model...).key
	}
	return s.pickNewKey()
}

func (s *simulation) pickNewKey() string { return fmt.Sprint("k", s.IntN(30)) }

func (s *simulation) pickKeys() []string { return []string{s.pickKey(), s.pickKey()}[:s.pick(1, 1, 2)] }

func (s *simulation) pickPriority() task.Priority {
	return s.pick[task.Priority]("low", "medium", "high")
}

func (s *simulation) pickDate() time.Time {
	return time.Now().UTC().Add(time.Duration(s.IntN(10)-2) * 30 * time.Minute)
}

func (s *simulation) pickStatus() task.Status {
	return s.pick[task.Status]("pending", "ready", "ready", "ready", "in_progress", "in_progress", "in_progress", "done", "done", "cancelled")
}

func (s *simulation) generateInput(depth int) task.CreateInput {
	in := task.CreateInput{
		Key: s.pickNewKey(), Title: s.pick("Red", "Green"), Priority: s.pickOrZero(2, s.pickPriority()), Type: s.pick[task.Type]("", "bug", "chore"),
		Milestone: s.pick("", "", "m1", "m2"), Assignee: s.pickOrZero(6, s.pick("one", "two")), Due: s.pickOrZero(4, s.pickDate()),
		NotBefore: s.pickOrZero(8, s.pickDate()), Question: s.pickOrZero(10, "Why?"), DependsOn: s.pickOrZero(4, s.pickKeys()),
	}
	for range s.pickOrZero(3, 2-depth) {
		in.Subtasks = append(in.Subtasks, s.generateInput(depth+1))
	}
	if len(in.Subtasks) == 2 && s.IntN(2) == 0 {
		in.Subtasks[0].DependsOn = []string{s.pick(in.Subtasks[1].Key, in.Subtasks[1].Key, in.Key)}
	}
	return in
}

func (s *simulation) generateUpdate(key string) (name string, u task.Update) {
	u = task.Update{History: new("note"), Takeover: s.IntN(8) == 0, Status: s.pickOrZero(4, new(s.pickStatus()))}
	switch n := s.IntN(100); {
	case n < 25:
		u.DependsOn, u.Parent = s.pickOrZero(2, s.pickKeys()), s.pickOrZero(2, new(s.pickKey()))
		if t := s.model.findTask(key); t != nil && len(t.dependencies) > 0 {
			u.RemoveDependencies = s.pickOrZero(2, []string{s.pick(s.pick(t.dependencies...), s.pickKey())})
		}
		if s.IntN(6) == 0 {
			u.Subtasks = []task.CreateInput{s.generateInput(1)}
		}
		return "relations", u
	case n < 45:
		u.Assignee, u.Question = s.pickOrZero(4, new(s.pick("one", "two"))), s.pickOrZero(4, new("Why?"))
		u.Due, u.NotBefore = s.pickOrZero(3, new(s.pickDate())), s.pickOrZero(3, new(s.pickDate()))
		return "plan", u
	case n < 55:
		u.Answer = new("Because.")
		return "answer", u
	}
	u.Status, u.Title = s.pick(nil, new(s.pickStatus()), new(s.pickStatus())), s.pickOrZero(8, new(s.pick("", "Red", "Green")))
	u.Priority, u.Milestone = s.pickOrZero(4, new(s.pickPriority())), s.pickOrZero(6, new(s.pick("m1", "m2")))
	u.Clear = s.pickOrZero(3, []string{s.pick("type", "assignee", "question", "due", "not_before", "parent")})
	return "update", u
}

// runStep applies one operation to the model and to a pool, compares them, and returns the outcome.
func (s *simulation) runStep() string {
	// The last pool is seldom used, so that it applies many commits at once.
	f := s.pools[max(s.IntN(max(1, len(s.pools)-1)), s.pickOrZero(30, len(s.pools)-1))]
	caller := s.pick("", "one", "two", "three")
	ctx, before := tool.WithCaller(s.t.Context(), caller), s.model.clone()
	name, isAllowed, err := s.applyOperation(ctx, f, caller)
	require.Equal(s.t, isAllowed, err == nil, "%s, %s by %q: %v", s.label, name, caller, err)
	if !isAllowed {
		s.model = before
	}
	s.compareListing(ctx, f, task.Filter{All: true}, caller)
	filter := task.Filter{
		Available: s.IntN(2) == 0, Status: s.pickOrZero(6, s.pickStatus()), Priority: s.pickOrZero(8, s.pickPriority()),
		Type: s.pickOrZero(8, task.TypeBug), Milestone: s.pickOrZero(6, "m1"), Query: s.pickOrZero(6, "red"), Limit: s.IntN(4),
		Parent: s.pickOrZero(5, s.pickKey()), Assignee: s.pickOrZero(8, "one"), Since: s.pickOrZero(8, time.Now().Add(-time.Hour)),
		HasQuestion: s.IntN(20) == 0, Overdue: s.IntN(20) == 0,
	}
	s.compareListing(ctx, f, filter, caller)
	s.compareBrief(f.withCaller(caller), task.Filter{Milestone: filter.Milestone, Assignee: filter.Assignee, Query: filter.Query, Limit: filter.Limit}, caller)
	return fmt.Sprint(name, " ", isAllowed)
}

func (s *simulation) applyOperation(ctx context.Context, f fixture, caller string) (name string, isAllowed bool, err error) {
	switch n := s.IntN(100); {
	case n < 14:
		in := s.generateInput(0)
		in.Parent = s.pickOrZero(3, s.pickKey())
		_, err = f.CreateTask(ctx, in)
		return "create", s.model.createTask(in), err
	case n < 24:
		keys := s.pickKeys()
		return "delete", s.model.deleteTasks(keys), f.DeleteTasks(ctx, keys...)
	case n < 25:
		return "reload", true, f.loadString(f.saveToString())
	case n < 27:
		return "release", s.model.releaseClaims(caller), f.ReleaseClaims(ctx, caller)
	case n < 33:
		d := time.Duration(s.IntN(4)) * 30 * time.Minute
		s.model.advanceTime(d)
		time.Sleep(d)
		return "sleep", true, nil
	case n < 45:
		filter := task.Filter{Milestone: s.pickOrZero(5, "m1"), Parent: s.pickOrZero(5, s.pickKey())}
		_, err = f.UpdateTask(ctx, task.Next, task.Update{Status: new(task.StatusInProgress), Milestone: &filter.Milestone, Parent: &filter.Parent})
		return "next", s.model.takeNext(filter, caller), err
	}
	key := s.pickKey()
	name, u := s.generateUpdate(key)
	_, err = f.UpdateTask(ctx, key, u)
	return name, s.model.updateTask(key, u, caller), err
}

// An observation is what the simulation compares of a task.
type observation struct {
	task.Fields
	Key, Parent, Owner   string
	Dependencies         string
	Status               task.Status
	BlockedBy            []task.BlockReason
	IsOverdue, IsClaimed bool
	EntryCount           int
	TimeSpent            time.Duration
}

// compareListing reads every page of a listing, and compares it with the model's.
func (s *simulation) compareListing(ctx context.Context, f fixture, filter task.Filter, caller string) {
	tasks, isValid := s.model.listTasks(filter, caller)
	var expected, actual []observation
	for _, t := range tasks {
		expected = append(expected, observation{
			t.Fields, t.key, t.parent, t.owner, strings.Join(t.dependencies, " "), s.model.getStatus(t), s.model.listBlockReasons(t),
			t.isOverdue(), t.isClaimed(), t.entryCount, t.timeSpent,
		})
	}
	keysByID := map[string]string{}
	for _, t := range f.listAll() {
		keysByID[t.ID] = t.Key
	}
	for hasMore := true; hasMore; {
		page, err := f.ListTasks(ctx, filter)
		require.Equal(s.t, isValid, err == nil, "%s: %v", s.label, err)
		for _, t := range page.Tasks {
			for i, id := range t.Dependencies {
				t.Dependencies[i] = keysByID[id]
			}
			isClaimed := t.Owner != "" && (t.ClaimExpiresAt.IsZero() || t.ClaimExpiresAt.After(time.Now()))
			actual = append(actual, observation{
				t.Fields, t.Key, t.Parent, t.Owner, strings.Join(t.Dependencies, " "), t.Status, t.BlockedBy,
				t.Overdue, isClaimed, strings.Count(t.History, "Z] "), t.TimeSpent,
			})
		}
		if filter.Cursor, hasMore = page.Cursor, page.More > 0; hasMore {
			require.Equal(s.t, len(expected)-len(actual), page.More, "%s: %+v", s.label, filter)
		}
	}
	require.Equal(s.t, expected, actual, "%s, by %q: %+v", s.label, caller, filter)
}

var briefKey = regexp.MustCompile(`(?m)^ *(k\d+) `)

// compareBrief checks that the pages have each task once: the caller's own first, then questions, then overdue tasks.
func (s *simulation) compareBrief(f fixture, filter task.Filter, caller string) {
	tasks, _ := s.model.listTasks(filter, caller)
	getSection := func(t *modelTask) int {
		isOwn := t.status == task.StatusInProgress && t.owner == caller || caller != "" && t.Assignee == caller && t.isOpen()
		return slices.Index([]bool{isOwn, t.Question != "", t.isOverdue(), true}, true)
	}
	slices.SortStableFunc(tasks, func(a, b *modelTask) int { return getSection(a) - getSection(b) })
	for cursor, hasMore := "", true; hasMore; {
		page := f.Call("read_task", `{"brief":true,"milestone":%s,"assignee":%s,"query":%s,"limit":%s,"cursor":%s}`,
			filter.Milestone, filter.Assignee, filter.Query, 3*filter.Limit, cursor)
		var expected, actual []string
		for _, match := range briefKey.FindAllStringSubmatch(page, -1) {
			require.NotEmpty(s.t, tasks, "%s: %s", s.label, page)
			expected, actual, tasks = append(expected, tasks[0].key), append(actual, match[1]), tasks[1:]
		}
		require.ElementsMatch(s.t, expected, actual, "%s: %s", s.label, page)
		_, cursor, hasMore = strings.Cut(page, fmt.Sprintf("\n# %d more, cursor ", len(tasks)))
	}
	require.Empty(s.t, tasks, s.label)
}
