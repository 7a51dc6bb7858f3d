package task

import (
	"slices"

	"github.com/agenda/agenda/internal/validation"
)

// resolveParent returns the task that name resolves to, and checks that it can take a new subtree of this height.
func (tx *transaction) resolveParent(name string, height int) *node {
	parent, err := tx.resolveName("parent", name)
	switch {
	case err != nil:
		tx.errs.Add(err)
	case parent.Status.isClosed():
		tx.errs.Add(validation.New(ErrDependency, "parent", "%s is %s, and takes no new subtask; reopen it first", parent.formatName(), parent.Status))
	case parent.getDepth()+height > maxDepth:
		tx.errs.Add(newDepthError("parent"))
	}
	return parent
}

func newDepthError(param string) error {
	return validation.New(ErrFull, param, "that makes a tree more than %d levels deep; use a parent nearer the top", maxDepth)
}

// moveTask sets the draft's parent, and reports whether that changed.
func (tx *transaction) moveTask(e *edit) bool {
	n, name := e.node, e.request.Parent
	if e.clearsParent || name == nil {
		if e.clearsParent {
			e.after.ParentID = ""
		}
		return e.after.ParentID != e.before.ParentID
	}
	if current, _ := tx.resolveName("parent", *name); current != nil && current == n.parent {
		return false
	}
	errorCount := len(tx.errs)
	parent := tx.resolveParent(*name, n.getHeight())
	if parent == n {
		tx.errs.Add(validation.New(ErrDependency, "parent", "a task cannot be its own parent"))
	}
	if len(tx.errs) > errorCount {
		return false
	}
	if n.parent != nil { // the edges to the old parent are no part of a cycle
		detached := *e.after
		detached.ParentID = ""
		tx.Put(&detached)
	}
	switch {
	case tx.searcher.HasPath(n.getFinish(), parent.getFinish()):
		tx.errs.Add(newCycleError("parent", parent.getFinish(), n.getFinish()))
	case tx.searcher.HasPath(parent.getStart(), n.getStart()):
		tx.errs.Add(newCycleError("parent", n.getStart(), parent.getStart()))
	default:
		e.after.ParentID = parent.ID
		return true
	}
	return false
}

func (n *node) getOpenDescendants() []*node {
	return slices.DeleteFunc(n.appendDescendants(nil), func(descendant *node) bool { return descendant.Status.isClosed() })
}

// checkDescendantClaims rejects a cancellation that would end another caller's claim without a takeover.
func (tx *transaction) checkDescendantClaims(e *edit) error {
	if e.request.Takeover || tx.caller == "" {
		return nil
	}
	held := slices.DeleteFunc(e.node.getOpenDescendants(), func(n *node) bool { return !tx.isClaimed(n.record) || n.Owner == tx.caller })
	if len(held) == 0 {
		return nil
	}
	return validation.WithHint(validation.New(ErrHeld, "status", "other callers hold subtasks that this would cancel: %s", formatTaskList(held)),
		"send takeover: true to cancel them too")
}

func (tx *transaction) cancelDescendants(e *edit) {
	e.cancelled = e.node.getOpenDescendants()
	for _, n := range e.cancelled {
		r := *n.record
		r.UpdatedAt = tx.now
		if e.request.Takeover && r.Owner != "" && r.Owner != tx.caller {
			tx.logTakeover(&r, r.Owner)
		}
		tx.setStatus(&r, StatusCancelled)
		if n.Status == StatusInProgress {
			tx.addWakeup(&r, EventCancelled, n.Owner, "")
		}
		tx.Put(&r)
	}
}
