package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task/internal/graph"
)

// addRequestedDependencies adds dependency_id, unless depends_on names the same task, and depends_on.
func (tx *transaction) addRequestedDependencies(e *edit) {
	u := e.request
	if u.dependencyID == "" && len(u.DependsOn) == 0 {
		return
	}
	param := "depends_on"
	if len(u.DependsOn) == 0 {
		param = "dependency_id"
	}
	switch status := e.before.Status; {
	case e.status != "" && len(u.DependsOn) == 0:
		tx.errs.Add(validation.Invalid("status", "cannot go with dependency_id; send two calls, or depends_on with status ready"))
		return
	case e.status != "" && e.status != StatusReady:
		tx.errs.Add(validation.Invalid("status", "cannot go with depends_on unless it is ready; send two calls"))
		return
	case e.status == "" && (status == StatusInProgress || status == StatusDone):
		tx.errs.Add(validation.New(ErrDependency, param, "a task that is %s cannot gain a dependency; send depends_on together with status ready", status))
		return
	}
	if u.dependencyID != "" && !tx.containsTask(u.DependsOn, u.dependencyID) {
		e.added = tx.addDependencies(e.after, e.node, "dependency_id", []string{u.dependencyID}, &tx.errs)
	}
	e.added = append(e.added, tx.addDependencies(e.after, e.node, "depends_on", u.DependsOn, &tx.errs)...)
	for _, dependency := range e.removed {
		if slices.Contains(e.added, dependency) {
			tx.errs.Add(validation.Invalid("remove_dependencies", "%s is also being added; send one or the other", dependency.formatName()))
		}
	}
}

// containsTask reports whether one of names resolves to the same task as name.
func (s *state) containsTask(names []string, name string) bool {
	if len(names) == 0 {
		return false
	}
	n, _ := s.resolveName("", name) // addDependencies reports what does not resolve
	return n != nil && slices.ContainsFunc(names, func(other string) bool {
		found, _ := s.resolveName("", other)
		return found == n
	})
}

// addDependencies adds the valid ones of names to r, a draft of n, and returns them. n is nil if nothing can wait for r.
func (s *state) addDependencies(r *record, n *node, param string, names []string, errs *validation.List) (added []*node) {
	if len(names) == 0 {
		return nil
	}
	if total := len(r.Dependencies) + len(names); total > maxDependencies {
		errs.Add(validation.New(ErrFull, param, "that makes %d dependencies; a task has at most %d", total, maxDependencies))
		return nil
	}
	r.Dependencies = append(make([]string, 0, len(r.Dependencies)+len(names)), r.Dependencies...)
	var circular []*node
	for _, name := range names {
		switch dependency, err := s.resolveName(param, name); {
		case err != nil:
			errs.Add(err)
		case dependency == n:
			errs.Add(validation.New(ErrDependency, param, "a task cannot depend on itself"))
		case slices.Contains(added, dependency):
			errs.Add(validation.New(ErrDependency, param, "%s is listed twice; send it once", dependency.formatName()))
		case r.findDependency(dependency) >= 0:
			errs.Add(validation.New(ErrDependency, param, "the task already depends on %s; leave it out", dependency.formatName()))
		case n != nil && s.searcher.HasPath(dependency.getFinish(), n.getStart()):
			circular = append(circular, dependency)
		default:
			r.Dependencies, added = append(r.Dependencies, dependency.ID), append(added, dependency)
		}
	}
	if circular != nil {
		errs.Add(newCycleError(param, n.getStart(), circular[0].getFinish()))
	}
	if len(circular) > 1 {
		errs.Add(validation.New(ErrDependency, param, "these would make cycles too: %s", formatTaskList(circular[1:])))
	}
	return added
}

// removeDependencies removes names from r, a draft, and returns them.
func (tx *transaction) removeDependencies(r *record, names []string) (removed []*node) {
	const param = "remove_dependencies"
	if len(names) > maxDependencies {
		tx.errs.Add(validation.Invalid(param, "has %d items; a task has at most %d dependencies", len(names), maxDependencies))
		return nil
	}
	for _, name := range names {
		dependency, err := tx.resolveName(param, name)
		if err != nil {
			tx.errs.Add(err)
		} else if i := r.findDependency(dependency); i < 0 {
			tx.errs.Add(validation.New(ErrDependency, param, "the task does not depend on %s; leave it out", dependency.formatName()))
		} else {
			r.Dependencies, removed = slices.Concat(r.Dependencies[:i], r.Dependencies[i+1:]), append(removed, dependency)
		}
	}
	return removed
}

func (r *record) findDependency(dependency *node) int {
	return slices.IndexFunc(r.Dependencies, func(id string) bool { return strings.EqualFold(id, dependency.ID) })
}

// newCycleError describes the shortest cycle that a new edge would close.
func newCycleError(param string, from, to vertex) error {
	cycle := append([]vertex{from}, graph.FindPath(to, from)...)
	explanation := "waits for"
	if slices.ContainsFunc(cycle, func(v vertex) bool { return v.parent != nil }) || param == "parent" {
		explanation += " (a parent waits for its subtasks, and they for its dependencies)"
	}
	return validation.New(ErrDependency, param, "that would make a cycle, where -> means %s: %s", explanation, formatCycle(cycle))
}

func formatCycle(cycle []vertex) string {
	last := cycle[len(cycle)-1]
	cycle = slices.CompactFunc(cycle, func(a, b vertex) bool { return a.node == b.node })
	if len(cycle) == 1 {
		cycle = append(cycle, last)
	}
	var parts []string
	for i, v := range cycle {
		if i < maxNamedTasks/2 || len(cycle)-i <= maxNamedTasks/2 {
			parts = append(parts, v.formatName())
		} else if i == maxNamedTasks/2 {
			parts = append(parts, fmt.Sprintf("(%d more)", len(cycle)-maxNamedTasks))
		}
	}
	return strings.Join(parts, " -> ")
}
