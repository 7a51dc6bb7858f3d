package task

import (
	"context"

	"github.com/agenda/agenda/internal/validation"
)

// UpdateTasks applies u to each task in order, all or none, and returns them.
// So a dependency and then its dependent can be marked done in one call.
// Among several tasks, an error's parameter names the one that failed, as in "api.status".
func (p *Pool) UpdateTasks(ctx context.Context, ids []string, u Update) (tasks []Task, err error) {
	request := updateRequest{Update: u}
	if err := request.detach(); err != nil {
		return nil, err
	}
	err = p.update(ctx, func(tx *transaction) {
		var nodes []*node
		for _, request.id = range ids {
			n := tx.applyUpdate(&request).node
			if tx.errs != nil {
				if n != nil && len(ids) > 1 {
					failure := validation.WithPrefix(tx.getShortID(n), tx.errs)
					tx.errs = nil
					tx.errs.Add(failure)
				}
				return
			}
			nodes = append(nodes, n)
		}
		tx.finishChanges()
		tasks = nil
		for _, n := range nodes {
			tasks = append(tasks, p.getSnapshot(n, true))
		}
	})
	if err != nil {
		return nil, err
	}
	return tasks, nil
}
