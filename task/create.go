package task

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/agenda/agenda/internal/validation"
)

// CreateTask adds a task with its subtasks, all or none, and returns its id.
func (p *Pool) CreateTask(ctx context.Context, in CreateInput) (string, error) {
	if err := in.detach(new(0)); err != nil {
		return "", err
	}
	var id string
	if err := p.update(ctx, func(tx *transaction) { id = tx.createTask(&in).ID }); err != nil {
		return "", err
	}
	return id, nil
}

// detach checks an input of the Go API as the decoder checks a tool's, and gives it lists of its own.
func (in *CreateInput) detach(subtaskCount *int) error {
	var errs validation.List
	errs.Add(in.checkEncoding())
	in.cloneLists()
	errs.Add(detachSubtasks(&in.Subtasks, subtaskCount))
	return errs.Err()
}

func detachSubtasks(subtasks *[]CreateInput, subtaskCount *int) error {
	if *subtaskCount += len(*subtasks); *subtaskCount > maxSubtasksPerCall {
		return nil // createSubtasks rejects it; this also ends an input that contains itself
	}
	var errs validation.List
	*subtasks = slices.Clone(*subtasks)
	for i := range *subtasks {
		if err := (*subtasks)[i].detach(subtaskCount); err != nil {
			errs.Add(validation.WithPrefix(formatSubtaskPath("", i), err))
		}
	}
	return errs.Err()
}

// A createdTask is a task whose dependencies are still to be added.
type createdTask struct {
	*node
	path      string // such as "subtasks[3]"
	dependsOn []string
}

// createTask creates in, even if it is invalid, so that all errors are found. The pool takes ownership of in.
func (tx *transaction) createTask(in *CreateInput) *node {
	var parent *node
	if in.Parent != "" {
		if parent = tx.resolveParent(in.Parent, 1); parent != nil && parent.getDepth() == maxDepth {
			parent = nil
		}
	}
	r := tx.newRecord(in, parent, &tx.errs)
	if parent == nil && len(in.Subtasks) == 0 { // no cycle is possible, so one write is enough
		tx.addDependencies(r, nil, "depends_on", in.DependsOn, &tx.errs)
		tx.Put(r)
		tx.finishChanges()
		return tx.findByID(r.ID)
	}
	tx.Put(r)
	n := tx.findByID(r.ID)
	tx.linkCreated(append([]createdTask{{n, "", in.DependsOn}}, tx.createSubtasks(n, in.Subtasks)...))
	tx.finishChanges()
	return n
}

func (tx *transaction) newRecord(in *CreateInput, parent *node, errs *validation.List) *record {
	r := &record{
		ID: uuid.NewString(), Key: strings.TrimSpace(in.Key), Fields: &in.Fields, Status: StatusReady,
		CreatedAt: tx.now, UpdatedAt: tx.now, SequenceNumber: tx.NextSequenceNumber(),
	}
	if len(tx.byID) == maxTasks {
		errs.Add(validation.New(ErrFull, "", "the pool holds %d tasks, which is the limit", maxTasks))
	}
	if r.Key != "" {
		errs.Add(validateKey(r.Key))
		if n := tx.findExact(r.Key); n != nil {
			errs.Add(tx.newKeyTakenError(n))
			r.Key = ""
		}
	}
	for _, field := range fields {
		if field.isSet(r.Fields) || field.getInfo().isRequired {
			errs.Add(field.normalize(r.Fields, &tx.writer))
		}
	}
	if parent != nil {
		if r.ParentID = parent.ID; r.Milestone == "" && parent.Milestone != "" {
			r.editFields().Milestone = parent.Milestone
		}
	}
	tx.addActivity(r, ActivityCreated, "")
	tx.applyFieldChanges(r, &noFields)
	return r
}

// noFields is never modified.
var noFields Fields

func (tx *transaction) newKeyTakenError(n *node) error {
	if n.SequenceNumber >= tx.GetFirstSequenceNumber() {
		return validation.New(ErrExists, "key", "%q is given to two tasks in this call; give each its own", n.Key)
	}
	return validation.New(ErrExists, "key", "is taken by %s, titled %q; use that task or choose another key", n.formatName(), n.Title)
}

// createSubtasks creates the trees of inputs under parent, without their dependencies.
func (tx *transaction) createSubtasks(parent *node, inputs []CreateInput) (created []createdTask) {
	if countSubtasks(inputs, 0) > maxSubtasksPerCall {
		tx.errs.Add(validation.New(ErrFull, "subtasks", "has more than %d tasks on all levels together; add the rest in another call", maxSubtasksPerCall))
		return nil
	}
	return tx.appendSubtasks(nil, parent, "", inputs)
}

// countSubtasks adds to count, and stops once that is past the limit.
func countSubtasks(inputs []CreateInput, count int) int {
	count += len(inputs)
	for i := 0; i < len(inputs) && count <= maxSubtasksPerCall; i++ {
		count = countSubtasks(inputs[i].Subtasks, count)
	}
	return count
}

func (tx *transaction) appendSubtasks(created []createdTask, parent *node, parentPath string, inputs []CreateInput) []createdTask {
	if len(inputs) > 0 && parent.getDepth() == maxDepth {
		tx.errs.Add(validation.WithPrefix(parentPath, newDepthError("subtasks")))
		return created
	}
	for i := range inputs {
		in, path := &inputs[i], formatSubtaskPath(parentPath, i)
		var errs validation.List
		if in.Parent != "" && tx.findExact(strings.TrimSpace(in.Parent)) != parent {
			errs.Add(validation.Invalid("parent", "a subtask's parent is the task that lists it; put it in that task's subtasks"))
		}
		r := tx.newRecord(in, parent, &errs)
		tx.errs.Add(validation.WithPrefix(path, errs.Err()))
		tx.Put(r)
		n := tx.findByID(r.ID)
		created = tx.appendSubtasks(append(created, createdTask{n, path, in.DependsOn}), n, path, in.Subtasks)
	}
	return created
}

// linkCreated adds the dependencies of new tasks, once all that they may name exist.
func (tx *transaction) linkCreated(created []createdTask) {
	for _, c := range created {
		if len(c.dependsOn) > 0 {
			var errs validation.List
			r := *c.record
			tx.addDependencies(&r, c.node, "depends_on", c.dependsOn, &errs)
			tx.errs.Add(validation.WithPrefix(c.path, errs.Err()))
			tx.Put(&r)
		}
	}
}

func formatSubtaskPath(parentPath string, index int) string {
	return strings.TrimPrefix(parentPath+".subtasks["+strconv.Itoa(index)+"]", ".")
}
