package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

// maxNamedHeld bounds the caller's other tasks that the reply to Next names.
const maxNamedHeld = 5

// appendUpdateReply appends a line that lists the changes, and a line for each thing that the caller should know.
func (p *Pool) appendUpdateReply(b []byte, tx *transaction, e *edit, u *updateRequest) []byte {
	b = e.appendSummary(b)
	if e.isSelectedByNext || e.takenFrom != "" {
		b = p.appendTaskJSON(append(b, '\n'), e.node)
	}
	if e.created != nil {
		b = tx.appendCreated(b, e.node)
	}
	b = tx.appendClaimNotes(tx.appendStatusNotes(e.appendFieldNotes(b), e), e)
	if e.isSelectedByNext {
		if ignored := u.listIgnoredByNext(); ignored != nil {
			b = appendAll(b, "\nIgnored with next: ", strings.Join(ignored, ", "), ". To change them, update the task by its id.")
		}
	}
	if u.ignoredKeys != nil {
		b = appendAll(b, "\nIgnored as empty: ", strings.Join(u.ignoredKeys, ", "), ". To unset a field, name it in clear.")
	}
	return b
}

func (e *edit) appendSummary(b []byte) []byte {
	b = appendAll(b, "Task updated with id: ", e.node.ID, ", status: ", string(e.node.getStatus()))
	for i := 0; e.written>>i != 0; i++ {
		if e.written.contains(i) {
			b = appendAll(b, ", ", fields[i].getInfo().getLabel(), " updated")
		}
	}
	if e.request.Parent != nil || e.clearsParent {
		b = append(b, ", parent updated"...)
	}
	if e.request.Answer != nil {
		b = append(b, ", answer recorded"...)
	}
	if e.request.History != nil {
		b = append(b, ", progress entry recorded"...)
	}
	for _, dependency := range e.added {
		b = appendAll(b, ", now depends on ", dependency.ID)
	}
	for _, dependency := range e.removed {
		b = appendAll(b, ", no longer depends on ", dependency.ID)
	}
	return b
}

// appendFieldNotes reports what the new values displaced, and how dates were read.
func (e *edit) appendFieldNotes(b []byte) []byte {
	for i := 0; e.written>>i != 0; i++ {
		switch field := fields[i].(type) {
		case *listField:
			previousCount, count := len(*field.get(e.before.Fields)), len(*field.get(e.after.Fields))
			if e.written.contains(i) && count == 0 {
				b = fmt.Appendf(b, "\nCleared %s: %d removed.", field.param, previousCount)
			} else if count < previousCount {
				b = fmt.Appendf(b, "\nReplaced %s: it had %d items, and now has %d.", field.param, previousCount, count)
			}
		case *timeField:
			if e.written.contains(i) && field.isSet(e.after.Fields) {
				b = fmt.Appendf(b, "\n%s is %s.", field.param, toTimestamp(*field.get(e.after.Fields)))
			}
		}
	}
	if question := e.before.Question; question != "" && e.after.Question != question && e.request.Answer == nil {
		b = fmt.Appendf(b, "\nWithdrew the unanswered question %q.", question)
	}
	return b
}

// appendStatusNotes reports the effects on other tasks.
func (tx *transaction) appendStatusNotes(b []byte, e *edit) []byte {
	n := e.node
	if len(e.cancelled) > 0 {
		b = fmt.Appendf(b, "\nAlso cancelled %d open subtasks.", len(e.cancelled))
	}
	if e.before.Status != e.after.Status {
		switch {
		case e.after.Status == StatusCancelled:
			b = appendTaskList(b, "Blocked until this task is dropped from their dependencies (remove_dependencies): ", listBlockedDependents(n))
			b = appendTaskList(b, "Blocked until its subtasks are dropped from their dependencies: ", listBlockedDependents(e.cancelled...))
		case e.after.Status == StatusDone:
			b = appendTaskList(b, "Unblocked: ", tx.listUnblocked(n))
		case e.before.Status == StatusDone:
			b = appendTaskList(b, "Blocked again: ", listBlockedDependents(n))
		}
		if e.after.Status.isClosed() && !e.before.Status.isClosed() && n.parent != nil && n.parent.key.availability != unavailable {
			b = appendAll(b, "\nThat was the last open subtask, so its parent is available: ", n.parent.formatName())
		}
	}
	if n.unfinishedCount > 0 && (e.removed != nil || slices.ContainsFunc(e.added, func(added *node) bool { return added.Status == StatusCancelled })) {
		b = appendAll(b, "\nStill blocked by: ", formatTaskList(slices.Collect(n.yieldUnfinishedDependencies)))
	}
	return b
}

func listBlockedDependents(dependencies ...*node) (blocked []*node) {
	for _, dependency := range dependencies {
		for dependent := range dependency.dependents.All() {
			if dependent.key.availability == unavailable && !dependent.Status.isClosed() {
				blocked = append(blocked, dependent)
			}
		}
	}
	slices.SortFunc(blocked, func(a, b *node) int { return cmp.Compare(a.SequenceNumber, b.SequenceNumber) })
	return slices.Compact(blocked)
}

// listUnblocked returns the tasks that finishing n made available, except its parent, which has a line of its own.
func (s *state) listUnblocked(n *node) (unblocked []*node) {
	for _, changed := range s.changed {
		if changed.previousUnblockTime > s.now && changed.key.availability != unavailable && changed.node != n.parent {
			unblocked = append(unblocked, changed.node)
		}
	}
	return unblocked
}

func appendTaskList(b []byte, label string, nodes []*node) []byte {
	if len(nodes) == 0 {
		return b
	}
	return appendAll(b, "\n", label, formatTaskList(nodes))
}

func (tx *transaction) appendClaimNotes(b []byte, e *edit) []byte {
	switch r := e.after; {
	case r.Owner != "" && r.Owner == tx.caller && r.Assignee != e.before.Assignee && r.Assignee != "" && r.Assignee != r.Owner:
		b = append(b, "\nYou still hold it. To hand it over, send status ready."...)
	case e.before.Owner != "" && e.before.Owner == tx.caller && e.added != nil && r.Assignee == "" && e.node.unfinishedCount > 0:
		b = append(b, "\nTo be woken when it is unblocked, send assignee me."...)
	}
	if e.status == StatusInProgress && e.before.Status == StatusInProgress {
		if b = append(b, "\nIt was already in progress"...); e.before.InProgressSince != 0 {
			b = appendAll(b, ", since ", e.before.InProgressSince.String())
		}
		b = append(b, '.')
	}
	if e.takenFrom != "" {
		b = fmt.Appendf(b, "\n%s%q.", takeoverPrefix, e.takenFrom)
	} else if e.isClaimedByAnother && tx.caller != "" && e.request.Answer == nil {
		b = appendAll(b, "\nNot your task: ", e.before.describeOwner(), ".")
	}
	if !e.isSelectedByNext || tx.caller == "" || tx.byCaller[tx.caller].Len() == 1 {
		return b
	}
	owned := tx.iterateOwned(tx.caller)
	otherCount := owned.Remaining - 1
	var names []string
	for n := range owned.All {
		if len(names) == maxNamedHeld {
			break
		} else if n != e.node {
			names = append(names, tx.getShortID(n))
		}
	}
	if otherCount == 0 {
		return b
	}
	return appendAll(b, "\nYou also hold: ", text.Join(otherCount, maxNamedHeld, func(i int) string { return names[i] }))
}

// listIgnoredByNext names the parameters that have no effect with the id Next.
func (u *updateRequest) listIgnoredByNext() (params []string) {
	for _, field := range fields {
		if field.isInUpdate(&u.Update) && field.getInfo().param != "milestone" {
			params = append(params, field.getInfo().param)
		}
	}
	for _, other := range [...]struct {
		param   string
		isGiven bool
	}{
		{"answer", u.Answer != nil}, {"dependency_id", u.dependencyID != ""}, {"depends_on", len(u.DependsOn) > 0},
		{"remove_dependencies", len(u.RemoveDependencies) > 0}, {"subtasks", len(u.Subtasks) > 0}, {"clear", len(u.Clear) > 0}, {"takeover", u.Takeover},
	} {
		if other.isGiven {
			params = append(params, other.param)
		}
	}
	return params
}
