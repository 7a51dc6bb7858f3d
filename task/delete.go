package task

import (
	"context"
	"slices"

	"github.com/agenda/agenda/internal/validation"
)

// DeleteTasks removes tasks permanently, all or none. It is rejected while a
// remaining task depends on one of them, or is its subtask.
func (p *Pool) DeleteTasks(ctx context.Context, ids ...string) error {
	return p.update(ctx, func(tx *transaction) {
		var nodesToDelete []*node
		var keys []string
		deleteSet := map[*node]bool{}
		for _, id := range ids {
			n, err := tx.resolveName("id", id)
			if tx.errs.Add(err); n != nil && !deleteSet[n] {
				nodesToDelete, keys, deleteSet[n] = append(nodesToDelete, n), append(keys, n.ID), true
			}
		}
		checkReferrers := func(n *node, referrers *nodeSet, relation string) {
			if referrers.Len() == 0 {
				return
			}
			if remaining := slices.DeleteFunc(slices.Collect(referrers.All()), func(r *node) bool { return deleteSet[r] }); len(remaining) > 0 {
				tx.errs.Add(validation.New(ErrDependency, "id", "%s is %s of %s", n.formatName(), relation, formatTaskList(remaining)))
			}
		}
		for _, n := range nodesToDelete {
			checkReferrers(n, &n.dependents, "a dependency")
			checkReferrers(n, &n.children, "the parent")
		}
		if tx.errs == nil {
			tx.Delete(keys...)
			tx.finishChanges()
		}
	})
}
