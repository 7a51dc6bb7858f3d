package task

import (
	"context"
	"fmt"

	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/tool"
)

func (t *toolset) declareUpdate() tool.Spec[updateRequest] {
	type request = updateRequest
	params := []tool.Param[request]{
		tool.ID("id", "Key or id. next, with status in_progress, takes the top free task",
			func(u *request) *string { return &u.id }).Required().Alias("task_id").AcceptNumber(),
		tool.Enum("status", "ready reopens or releases", settableStatuses, func(u *request) *Status { return allocate(&u.Status) }).
			Reject("blocked", "say what blocks the task instead: depends_on with status ready for another task, question for a person's decision, "+
				"not_before for a date, or subtasks for missing work"),
		tool.String("history", fmt.Sprintf("Note to append. Log max %d chars", t.limits.MaxHistoryLength),
			func(u *request) *string { return allocate(&u.History) }),
		tool.String("answer", "A person's answer to question", func(u *request) *string { return allocate(&u.Answer) }),
		tool.ID("dependency_id", "One to add", func(u *request) *string { return &u.dependencyID }).AcceptNumber(),
		tool.IDs("depends_on", "To add. If in_progress, also send status ready", func(u *request) *[]string { return &u.DependsOn }).AcceptNumber().
			Reject("dependencies", "depends_on adds dependencies, and remove_dependencies removes them"),
		tool.IDs("remove_dependencies", "To drop", func(u *request) *[]string { return &u.RemoveDependencies }).AcceptNumber(),
		tool.ID("parent", "Move under it", func(u *request) *string { return allocate(&u.Parent) }).Alias("parent_id").AcceptNumber(),
		tool.Objects("subtasks", "To add", t.declareSubtask("title"), func(u *request) *[]CreateInput { return &u.Subtasks }),
		tool.IDs("clear", "Fields to unset", func(u *request) *[]string { return &u.Clear }),
		tool.Bool("takeover", "Override another agent's claim", func(u *request) *bool { return &u.Takeover }),
	}
	for _, field := range fields {
		_, param := field.declareParams(&t.limits, t.Location)
		params = append(params, param)
	}
	return tool.Spec[request]{
		Description: "Change a task. Send only what changes; fields are as in create_task. With done, sum up in history.",
		Effect:      tool.EffectModify,
		Params:      params,
		Ignored:     func(u *request) *[]string { return &u.ignoredKeys },
		Check: t.checkWith(func(tx *transaction, u *request) {
			if u.Status == nil && isNext(u.id) { // the decoder rejected the status, and that is the only error
				u.Status = new(StatusInProgress)
			}
			tx.updateTask(u)
		}),
		Run: t.runUpdate,
	}
}

func (t *toolset) runUpdate(ctx context.Context, u *updateRequest) (reply string, err error) {
	p, err := t.getPool(ctx)
	if err != nil {
		return "", err
	}
	if t.BeforeDone != nil && getValue(u.Status) == StatusDone {
		if err := t.runBeforeDone(ctx, p, u); err != nil {
			return "", err
		}
	}
	err = p.update(ctx, func(tx *transaction) {
		if e := tx.updateTask(u); tx.errs == nil {
			reply = buildString(func(b []byte) []byte { return p.appendUpdateReply(b, tx, &e, u) })
		}
	})
	return reply, err
}

// runBeforeDone calls the hook only for an update that would succeed, since it may be slow.
func (t *toolset) runBeforeDone(ctx context.Context, p *Pool, u *updateRequest) error {
	var current Task
	err := p.dryRun(ctx, func(tx *transaction) {
		if n, err := tx.resolveName("id", u.id); err == nil {
			current = p.getSnapshot(n, true)
		}
		tx.updateTask(u)
	})
	if err != nil || current.Status == StatusDone {
		return err
	}
	u.id = current.ID
	if err := t.BeforeDone(ctx, current); err != nil {
		return validation.New(err, "status", "the task is not done, and nothing was changed: %v", err)
	}
	return nil
}
