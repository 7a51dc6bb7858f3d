package task_test

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/task"
)

// A referenceModel states the task rules with no index and no regard for cost. Its tasks are named by key.
type referenceModel []*modelTask

type modelTask struct {
	task.Fields
	key, parent  string
	dependencies []string
	status       task.Status // ready where the task reads as pending
	owner        string
	claimLeft    time.Duration
	entryCount   int
	updatedAt    time.Time
	timeSpent    time.Duration
}

const claimTimeout = 2 * time.Hour

func (t *modelTask) isOpen() bool {
	return t.status != task.StatusDone && t.status != task.StatusCancelled
}

func (t *modelTask) isClaimed() bool { return t.owner != "" && t.claimLeft > 0 }

func (m referenceModel) clone() (cloned referenceModel) {
	for _, t := range m {
		cloned = append(cloned, new(*t))
	}
	return cloned
}

func (m referenceModel) findTask(key string) *modelTask {
	if i := slices.IndexFunc(m, func(t *modelTask) bool { return t.key == key }); i >= 0 {
		return m[i]
	}
	return nil
}

// listAncestors stops after nine, so that it ends on a cycle too.
func (m referenceModel) listAncestors(t *modelTask) (ancestors []*modelTask) {
	for t = m.findTask(t.parent); t != nil && len(ancestors) < 9; t = m.findTask(t.parent) {
		ancestors = append(ancestors, t)
	}
	return ancestors
}

func (m referenceModel) hasOpenSubtask(t *modelTask) bool {
	return slices.ContainsFunc(m, func(other *modelTask) bool { return other.parent == t.key && other.isOpen() })
}

func (m referenceModel) listBlockReasons(t *modelTask) (reasons []task.BlockReason) {
	addReason := func(reason task.BlockReason, applies bool) {
		if applies && t.isOpen() {
			reasons = append(reasons, reason)
		}
	}
	addReason("dependency", slices.ContainsFunc(t.dependencies, func(key string) bool { return m.findTask(key).status != task.StatusDone }))
	addReason("parent", slices.ContainsFunc(m.listAncestors(t), func(ancestor *modelTask) bool {
		return slices.ContainsFunc(m.listBlockReasons(ancestor), func(reason task.BlockReason) bool { return reason != "subtask" })
	}))
	addReason("subtask", m.hasOpenSubtask(t))
	addReason("not_before", t.NotBefore.After(time.Now()))
	addReason("question", t.Question != "")
	return reasons
}

func (m referenceModel) getStatus(t *modelTask) task.Status {
	if t.status == task.StatusReady && m.listBlockReasons(t) != nil {
		return task.StatusPending
	}
	return t.status
}

// listAwaited returns the tasks that must be done before t can be: its subtasks, its dependencies and its ancestors' dependencies.
func (m referenceModel) listAwaited(t *modelTask, onlyOpen bool) (awaited []*modelTask) {
	for _, other := range m {
		if other.parent == t.key {
			awaited = append(awaited, other)
		}
	}
	for _, source := range append([]*modelTask{t}, m.listAncestors(t)...) {
		if onlyOpen && !source.isOpen() {
			break
		}
		for _, key := range source.dependencies {
			awaited = append(awaited, m.findTask(key))
		}
	}
	return slices.DeleteFunc(awaited, func(other *modelTask) bool { return onlyOpen && !other.isOpen() })
}

func (m referenceModel) findTransitivelyAwaited(t *modelTask, onlyOpen bool) map[*modelTask]bool {
	found := map[*modelTask]bool{}
	for queue := m.listAwaited(t, onlyOpen); len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]], queue = true, append(queue, m.listAwaited(queue[0], onlyOpen)...)
		}
	}
	return found
}

func (m referenceModel) isValid() bool {
	return !slices.ContainsFunc(m, func(t *modelTask) bool { return len(m.listAncestors(t)) >= 8 || m.findTransitivelyAwaited(t, false)[t] })
}

// sortByRank sorts tasks, which are in creation order.
func (m referenceModel) sortByRank(tasks []*modelTask) {
	ranks := map[*modelTask]int{}
	for _, t := range m {
		rank := slices.Index([]task.Priority{"low", "", "medium", "high"}, t.Priority)
		ranks[t] = max(ranks[t], rank)
		for awaited := range m.findTransitivelyAwaited(t, true) {
			if t.isOpen() {
				ranks[awaited] = max(ranks[awaited], rank)
			}
		}
	}
	getDue := func(t *modelTask) time.Time { return cmp.Or(t.Due, time.Now().AddDate(100, 0, 0)) }
	slices.SortStableFunc(tasks, func(a, b *modelTask) int { return cmp.Or(ranks[b]-ranks[a], getDue(a).Compare(getDue(b))) })
}

func (m referenceModel) isAvailable(t *modelTask, caller string) bool {
	switch {
	case !t.isOpen() || m.listBlockReasons(t) != nil:
		return false
	case t.isClaimed():
		return caller == "" || caller == t.owner
	}
	return t.Assignee == "" || t.Assignee == caller
}

func (t *modelTask) isOverdue() bool {
	return t.isOpen() && !t.Due.IsZero() && !t.Due.After(time.Now())
}

// listTasks returns false if the filter is invalid.
func (m referenceModel) listTasks(f task.Filter, caller string) (found []*modelTask, ok bool) {
	for _, t := range m {
		switch {
		case !t.isOpen() && !f.All && f.Status == "" && f.Query == "" && f.Since.IsZero():
		case f.Available && !m.isAvailable(t, caller), f.Status != "" && m.getStatus(t) != f.Status:
		case f.Priority != "" && t.Priority != f.Priority, f.Type != "" && t.Type != f.Type, f.Milestone != "" && t.Milestone != f.Milestone:
		case f.Parent != "" && !slices.Contains(m.listAncestors(t), m.findTask(f.Parent)):
		case f.Assignee != "" && t.Assignee != f.Assignee && t.owner != f.Assignee, t.updatedAt.Before(f.Since):
		case f.HasQuestion && t.Question == "", f.Overdue && !t.isOverdue():
		case strings.Contains(strings.ToLower(t.Title), f.Query):
			found = append(found, t)
		}
	}
	if f.Available {
		m.sortByRank(found)
	}
	return found, f.Parent == "" || m.findTask(f.Parent) != nil
}

// advanceTime must precede the sleep of the same length.
func (m referenceModel) advanceTime(d time.Duration) {
	for _, t := range m {
		if t.status == task.StatusInProgress {
			t.timeSpent += d
		}
		if t.Question == "" && !m.hasOpenSubtask(t) {
			t.claimLeft -= max(0, d-max(0, time.Until(t.NotBefore)))
		}
	}
}

// The operations below may leave the model half changed when they return false.

func (m *referenceModel) createTasks(inputs []task.CreateInput, parent string) bool {
	for _, in := range inputs {
		t := &modelTask{Fields: in.Fields, key: in.Key, parent: parent, dependencies: in.DependsOn, status: task.StatusReady, updatedAt: time.Now()}
		if m.findTask(in.Key) != nil {
			return false
		}
		if parent != "" {
			t.Milestone = cmp.Or(t.Milestone, m.findTask(parent).Milestone)
		}
		if *m = append(*m, t); !m.createTasks(in.Subtasks, in.Key) {
			return false
		}
	}
	return true
}

func (m referenceModel) hasValidEdges() bool {
	for _, t := range m {
		for i, key := range t.dependencies {
			if m.findTask(key) == nil || slices.Contains(t.dependencies[:i], key) {
				return false
			}
		}
		if t.parent != "" && m.findTask(t.parent) == nil {
			return false
		}
	}
	return m.isValid()
}

func (m *referenceModel) createTask(in task.CreateInput) bool {
	if parent := m.findTask(in.Parent); in.Parent != "" && (parent == nil || !parent.isOpen()) {
		return false
	}
	return m.createTasks([]task.CreateInput{in}, in.Parent) && m.hasValidEdges()
}

func (m referenceModel) takeNext(f task.Filter, caller string) bool {
	f.Available = true
	available, _ := m.listTasks(f, caller)
	free := slices.DeleteFunc(available, func(t *modelTask) bool {
		return t.isClaimed() || t.status == task.StatusInProgress && t.owner == "" && t.Assignee == ""
	})
	if len(free) == 0 {
		return false
	}
	i := slices.IndexFunc(free, func(t *modelTask) bool {
		return caller != "" && (t.Assignee == caller || slices.ContainsFunc(m.listAncestors(t), func(a *modelTask) bool { return a.owner == caller }))
	})
	t := free[max(i, 0)]
	t.status, t.owner, t.claimLeft, t.updatedAt = task.StatusInProgress, caller, claimTimeout, time.Now()
	return true
}

func (m *referenceModel) updateTask(key string, u task.Update, caller string) bool {
	t := m.findTask(key)
	if t == nil {
		return false
	}
	before := *t
	t.updatedAt = time.Now()
	return t.editFields(u) && m.editRelations(t, u) && m.changeStatus(t, &before, u, caller)
}

func assignIfSet[T any](target *T, value *T) {
	if value != nil {
		*target = *value
	}
}

func (t *modelTask) editFields(u task.Update) bool {
	if u.Answer != nil {
		if t.Question == "" {
			return false
		}
		t.Question, t.entryCount = "", t.entryCount+2
	}
	if u.History != nil {
		t.entryCount++
	}
	assignIfSet(&t.Title, u.Title)
	assignIfSet(&t.Priority, u.Priority)
	assignIfSet(&t.Milestone, u.Milestone)
	assignIfSet(&t.Assignee, u.Assignee)
	assignIfSet(&t.Due, u.Due)
	assignIfSet(&t.NotBefore, u.NotBefore)
	assignIfSet(&t.Question, u.Question)
	for _, name := range u.Clear {
		map[string]func(){
			"type": func() { t.Type = "" }, "assignee": func() { t.Assignee = "" }, "question": func() { t.Question = "" },
			"due": func() { t.Due = time.Time{} }, "not_before": func() { t.NotBefore = time.Time{} }, "parent": func() { t.parent = "" },
		}[name]()
	}
	return t.Title != ""
}

func (m *referenceModel) editRelations(t *modelTask, u task.Update) bool {
	for _, key := range u.RemoveDependencies {
		if !slices.Contains(t.dependencies, key) || slices.Contains(u.DependsOn, key) {
			return false
		}
		t.dependencies = slices.DeleteFunc(slices.Clone(t.dependencies), func(other string) bool { return other == key })
	}
	if u.Parent != nil && *u.Parent != t.parent {
		if parent := m.findTask(*u.Parent); parent == nil || !parent.isOpen() {
			return false
		}
		t.parent = *u.Parent
	}
	final := modelTask{status: t.status}
	assignIfSet(&final.status, u.Status)
	mayGainDependency := final.status == task.StatusReady || u.Status == nil && t.status == task.StatusCancelled
	if u.DependsOn != nil && !mayGainDependency || (u.Subtasks != nil || u.Question != nil) && !final.isOpen() {
		return false
	}
	t.dependencies = slices.Concat(t.dependencies, u.DependsOn)
	return m.createTasks(u.Subtasks, t.key) && m.hasValidEdges()
}

func (m referenceModel) isStatusAllowed(t *modelTask, u task.Update) bool {
	previous := t.status
	t.status = task.StatusReady // so that a closed task has reasons too
	reasons := m.listBlockReasons(t)
	t.status = previous
	switch status := *u.Status; status {
	case task.StatusReady:
		return previous != status || u.DependsOn != nil || !slices.Contains(reasons, "dependency")
	case task.StatusPending:
		return false
	case previous, task.StatusCancelled:
		return true
	default:
		return !slices.Contains(reasons, "dependency") && !slices.Contains(reasons, "parent") &&
			(status == task.StatusInProgress || !slices.Contains(reasons, "subtask"))
	}
}

func (m referenceModel) changeStatus(t, before *modelTask, u task.Update, caller string) bool {
	var status task.Status
	if assignIfSet(&status, u.Status); status != "" && !m.isStatusAllowed(t, u) {
		return false
	}
	hasOtherOwner := t.owner != "" && t.owner != caller
	isHeld := hasOtherOwner && t.isClaimed()
	isAssigned := before.Assignee != "" && before.Assignee != caller && !isHeld && (t.owner == "" || hasOtherOwner) &&
		(status == task.StatusInProgress && (caller != "" || t.status != status) || status == task.StatusDone && caller != "" && t.status != status)
	switch {
	case u.Takeover && (hasOtherOwner || isAssigned):
		if t.entryCount++; t.Assignee == before.Assignee && t.Assignee != caller {
			t.Assignee = ""
		}
	case isAssigned, isHeld && caller != "" && status != "":
		return false
	}
	if u.Takeover || status != "" && !isHeld {
		t.owner = caller
	}
	if t.owner == caller {
		t.claimLeft = claimTimeout
	}
	t.setStatus(cmp.Or(status, t.status))
	return status != task.StatusCancelled || m.cancelDescendants(t, u.Takeover, caller)
}

func (t *modelTask) setStatus(status task.Status) {
	if t.status = status; status != task.StatusInProgress {
		t.owner = ""
	}
	if !t.isOpen() {
		t.Question = ""
	}
}

func (m referenceModel) cancelDescendants(root *modelTask, takeover bool, caller string) bool {
	for _, t := range m {
		if !t.isOpen() || !slices.Contains(m.listAncestors(t), root) {
			continue
		}
		if takeover && t.owner != "" && t.owner != caller {
			t.entryCount++
		} else if t.isClaimed() && t.owner != caller && caller != "" {
			return false
		}
		t.setStatus(task.StatusCancelled)
		t.updatedAt = time.Now()
	}
	return true
}

func (m referenceModel) releaseClaims(caller string) bool {
	for _, t := range m {
		if t.owner == caller {
			t.claimLeft = 0
		}
	}
	return true
}

func (m *referenceModel) deleteTasks(keys []string) bool {
	if slices.ContainsFunc(keys, func(key string) bool { return m.findTask(key) == nil }) {
		return false
	}
	*m = slices.DeleteFunc(*m, func(t *modelTask) bool { return slices.Contains(keys, t.key) })
	return m.hasValidEdges()
}
