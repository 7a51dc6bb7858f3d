package task

import (
	"context"
	"iter"
	"slices"
)

// Relations are the tasks that are adjacent to one task. Their pages have no cursor.
type Relations struct {
	Subtasks, Dependencies, Dependents Page
}

// ListRelations returns the first limit direct subtasks, dependencies and dependents of a task.
func (p *Pool) ListRelations(ctx context.Context, id string, limit int) (relations Relations, err error) {
	getPage := func(nodes iter.Seq[*node], count int) (page Page) {
		for n := range nodes {
			if len(page.Tasks) >= limit {
				break
			}
			page.Tasks = append(page.Tasks, p.getSnapshot(n, false))
		}
		page.More = count - len(page.Tasks)
		return page
	}
	err = p.view(ctx, func() error {
		n, err := p.state.resolveName("id", id)
		if err == nil {
			relations = Relations{
				Subtasks:     getPage(n.children.All(), n.children.Len()),
				Dependencies: getPage(slices.Values(n.dependencies), len(n.dependencies)),
				Dependents:   getPage(n.dependents.All(), n.dependents.Len()),
			}
		}
		return err
	})
	return relations, err
}
