package task

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// UpdateTask changes a task, wholly or not at all, and returns it.
//
// With the id [Next], it writes only the claim and History. Milestone and
// Parent then select among the free tasks, and other fields are ignored.
func (p *Pool) UpdateTask(ctx context.Context, id string, u Update) (t Task, err error) {
	request := &updateRequest{Update: u, id: id}
	if err := request.detach(); err != nil {
		return Task{}, err
	}
	err = p.update(ctx, func(tx *transaction) {
		if e := tx.updateTask(request); tx.errs == nil {
			t = p.getSnapshot(e.node, true)
		}
	})
	if err != nil {
		return Task{}, err
	}
	return t, nil
}

// An updateRequest is an Update with what only update_task adds.
type updateRequest struct {
	Update
	id           string
	dependencyID string
	ignoredKeys  []string // keys that the decoder found empty
}

// detach checks an update of the Go API as the decoder checks a tool's, and gives it subtasks of its own.
func (u *updateRequest) detach() error {
	var values Fields
	for _, field := range fields {
		if field.isInUpdate(&u.Update) {
			field.copyFromUpdate(&values, &u.Update)
		}
	}
	return cmp.Or(values.checkEncoding(), validation.CheckEncoding("history", getValue(u.History)),
		validation.CheckEncoding("answer", getValue(u.Answer)), detachSubtasks(&u.Subtasks, new(0)))
}

func getValue[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

// A fieldSet has bit i set for fields[i].
type fieldSet uint64

func (s fieldSet) contains(i int) bool { return s&(1<<i) != 0 }

// An edit is an update of one task, and what its reply reports.
type edit struct {
	request       *updateRequest
	node          *node
	before, after *record
	status        Status // "" unless the request has a valid one
	written       fieldSet
	clearsParent  bool

	added, removed     []*node // dependencies
	created            []createdTask
	cancelled          []*node // descendants
	isSelectedByNext   bool
	takenFrom          string // the caller whose claim or assignment was overridden
	isClaimedByAnother bool
}

// updateTask applies u. After an error the edit is incomplete.
func (tx *transaction) updateTask(u *updateRequest) edit {
	e := tx.applyUpdate(u)
	tx.finishChanges()
	return e
}

// applyUpdate is updateTask without finishChanges, which several updates can share.
func (tx *transaction) applyUpdate(u *updateRequest) edit {
	e := edit{request: u, isSelectedByNext: isNext(u.id)}
	if u.Status != nil {
		if err := validateChoice("status", *u.Status, settableStatuses); err != nil {
			tx.errs.Add(err)
		} else {
			e.status = *u.Status
		}
	}
	if e.isSelectedByNext {
		e.node, e.request = tx.selectNext(u, e.status), &updateRequest{Status: u.Status, History: u.History}
	} else {
		var err error
		e.node, err = tx.resolveName("id", u.id)
		tx.errs.Add(err)
	}
	if e.node == nil {
		tx.validateWithoutTask(&e)
		return e
	}
	e.before, e.after = e.node.record, new(*e.node.record)
	e.after.UpdatedAt = tx.now
	tx.answerQuestion(&e)
	tx.writeFields(&e)
	tx.checkUnchanged(&e)
	tx.appendNote(&e)
	tx.changeRelations(&e)
	tx.changeStatus(&e)
	if tx.errs != nil {
		return e
	}
	tx.addUpdateWakeups(&e)
	tx.Put(e.after)
	if e.status == StatusCancelled {
		tx.cancelDescendants(&e)
	}
	return e
}

// validateWithoutTask reports the errors that do not depend on the task, which was not found.
func (tx *transaction) validateWithoutTask(e *edit) {
	e.before, e.after = &record{Fields: &noFields}, &record{Fields: &noFields}
	tx.writeFields(e)
	tx.appendNote(e)
	tx.addRequestedDependencies(e)
}

// writeFields writes the fields that the request sets or clears.
func (tx *transaction) writeFields(e *edit) {
	u, previous := &e.request.Update, e.after.Fields
	for i, field := range fields {
		if field.isInUpdate(u) {
			if e.written == 0 {
				e.after.editFields()
			}
			e.written |= 1 << i
			field.copyFromUpdate(e.after.Fields, u)
			tx.errs.Add(field.normalize(e.after.Fields, &tx.writer))
		}
	}
	tx.clearFields(e)
	if e.isEmpty() && !u.Takeover {
		tx.errs.Add(e.request.newEmptyUpdateError())
	}
	if e.written == 0 {
		return
	}
	var changed []string
	for i, field := range fields {
		if e.written.contains(i) && !field.isEqual(previous, e.after.Fields) {
			changed = append(changed, field.getInfo().param)
		}
	}
	tx.addEditActivity(e.after, changed...)
	tx.applyFieldChanges(e.after, previous)
}

func (tx *transaction) clearFields(e *edit) {
	var unknown []string
	given := e.written
	for _, name := range e.request.Clear {
		i := slices.IndexFunc(fields[:], func(f field) bool { return text.EqualNames(name, f.getInfo().param) && !f.getInfo().isRequired })
		switch {
		case text.EqualNames(name, "parent"):
			if e.clearsParent = true; e.request.Parent != nil {
				tx.errs.Add(validation.Invalid("clear", "parent is also given a value; send one or the other"))
			}
		case i < 0:
			unknown = append(unknown, name)
		default:
			if given.contains(i) && fields[i].isSet(e.after.Fields) {
				tx.errs.Add(validation.Invalid("clear", "%s is also given a value; send one or the other", fields[i].getInfo().param))
			}
			e.written |= 1 << i
			fields[i].copyValue(e.after.editFields(), &noFields)
		}
	}
	if unknown == nil {
		return
	}
	var optional []string
	for _, field := range fields {
		if !field.getInfo().isRequired {
			optional = append(optional, field.getInfo().param)
		}
	}
	tx.errs.Add(validation.Invalid("clear", "cannot unset %s; it takes %s, parent",
		text.Join(len(unknown), maxNamedTasks, func(i int) string { return text.Quote(unknown[i]) }), strings.Join(optional, ", ")))
}

// applyFieldChanges applies the rules of the fields in which r differs from previous.
func (tx *transaction) applyFieldChanges(r *record, previous *Fields) {
	if r.Question != previous.Question {
		if r.AskedBy = tx.caller; r.Question == "" {
			r.AskedBy = ""
		}
	}
	tx.addFieldWakeups(r, previous)
}

// isEmpty reports whether the request names no change, a takeover aside.
func (e *edit) isEmpty() bool {
	u := e.request
	return e.written == 0 && u.Status == nil && u.History == nil && u.Answer == nil && u.Parent == nil && u.dependencyID == "" &&
		len(u.DependsOn)+len(u.RemoveDependencies)+len(u.Clear)+len(u.Subtasks) == 0
}

func (u *updateRequest) newEmptyUpdateError() error {
	ignored := slices.Clone(u.ignoredKeys)
	for param, isSent := range map[string]bool{
		"depends_on": u.DependsOn != nil, "remove_dependencies": u.RemoveDependencies != nil, "clear": u.Clear != nil, "subtasks": u.Subtasks != nil,
	} {
		if isSent {
			ignored = append(ignored, param)
		}
	}
	if len(ignored) == 0 {
		return validation.Invalid("", "nothing to update; send status, history or a field to change")
	}
	slices.Sort(ignored)
	return validation.WithHint(validation.Invalid("", "nothing to update; ignored as empty: %s", strings.Join(ignored, ", ")),
		"to unset a field, name it in clear; to drop a dependency, use remove_dependencies")
}

func (tx *transaction) checkUnchanged(e *edit) {
	u, expected := e.request, e.request.IfUnchanged
	if expected == nil {
		return
	}
	check := func(param string, isChanged bool) {
		if isChanged {
			tx.errs.Add(validation.New(ErrConflict, param, "someone else has changed it meanwhile"))
		}
	}
	for i, field := range fields {
		check(field.getInfo().param, e.written.contains(i) && !field.isEqual(&expected.Fields, e.before.Fields))
	}
	check("question", u.Answer != nil && expected.Question != e.before.Question)
	check("parent", (u.Parent != nil || e.clearsParent) && expected.ParentID != e.before.ParentID)
	check("status", u.Status != nil && expected.Status != e.node.getStatus())
}

// changeRelations changes the task's edges. It writes each step, so that the next one's checks see it.
func (tx *transaction) changeRelations(e *edit) {
	u := e.request
	gainsDependencies := u.dependencyID != "" || len(u.DependsOn) > 0
	if !gainsDependencies && u.Parent == nil && !e.clearsParent && len(u.RemoveDependencies)+len(u.Subtasks) == 0 {
		return
	}
	writeDraft := func() { tx.Put(new(*e.after)) }
	if e.removed = tx.removeDependencies(e.after, u.RemoveDependencies); e.removed != nil || e.written != 0 && len(u.Subtasks) > 0 {
		writeDraft()
	}
	if tx.moveTask(e) {
		writeDraft()
		tx.addEditActivity(e.after, "parent")
	}
	if len(u.Subtasks) > 0 {
		if status := cmp.Or(e.status, e.before.Status); status.isClosed() {
			tx.errs.Add(validation.New(ErrDependency, "subtasks", "a task that is %s takes no new subtask; set its status to ready with them", status))
		}
		e.created = tx.createSubtasks(e.node, u.Subtasks)
		tx.linkCreated(e.created)
	}
	tx.addRequestedDependencies(e)
	if e.added != nil || e.removed != nil {
		tx.addEditActivity(e.after, "depends_on")
	}
}

func (tx *transaction) changeStatus(e *edit) {
	if e.status != "" {
		tx.errs.Add(tx.checkStatusChange(e.node, e.status, e.added != nil))
	}
	if cmp.Or(e.status, e.before.Status).isClosed() && e.request.Question != nil {
		tx.errs.Add(validation.Invalid("question", "a closed task has no open question; set its status to ready with it"))
	}
	tx.errs.Add(tx.checkReservation(e))
	if e.status == StatusCancelled {
		tx.errs.Add(tx.checkDescendantClaims(e))
	}
	if e.status != "" {
		tx.setStatus(e.after, e.status)
	}
	tx.moveClaim(e)
}
