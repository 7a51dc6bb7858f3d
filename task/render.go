package task

import (
	"context"

	"github.com/agenda/agenda/internal/render"
)

// Markdown returns the plan as checklists by status, with subtasks nested. Task text stays text.
func (p *Pool) Markdown(ctx context.Context) (string, error) {
	plan, err := p.Outline(ctx)
	if err != nil {
		return "", err
	}
	return render.FormatMarkdown(plan), nil
}

// Mermaid returns the plan as a flowchart, coloured by status, with an arrow from
// each task to those that depend on it, and a dotted one to its parent. Task text stays text.
func (p *Pool) Mermaid(ctx context.Context) (string, error) {
	plan, err := p.Outline(ctx)
	if err != nil {
		return "", err
	}
	return render.FormatMermaid(plan), nil
}

// Outline returns the plan as agenda's own renderers take it. Hosts have no use for it.
func (p *Pool) Outline(ctx context.Context) (plan render.Plan, err error) {
	err = p.view(ctx, func() error {
		s := &p.state
		plan = make(render.Plan, 0, len(s.byID))
		tasks := make(map[*node]*render.Task, len(s.byID))
		for n := range s.iterateAll().All {
			tasks[n] = &render.Task{
				Number: n.SequenceNumber, ShortID: s.getShortID(n), Title: n.Title, Status: string(n.getStatus()),
				Priority: string(n.Priority), Milestone: n.Milestone, Question: n.Question, LastNote: getLastNote(n.History),
				Owner: n.Owner, IsClaimed: s.isClaimed(n.record), ClaimedAt: n.ClaimedAt.toTime(), Assignee: n.Assignee,
				Due: n.Due, NotBefore: n.NotBefore, IsOverdue: n.key.isOverdue, IsDeferred: toTimestamp(n.NotBefore) > s.now,
				IsBlockedByParent: n.getInheritedBlockEnd() > s.now, ClosedAt: n.ClosedAt.toTime(), ClosedBy: n.ClosedBy,
			}
			plan = append(plan, tasks[n])
		}
		for n := range s.iterateAll().All {
			t := tasks[n]
			if t.Parent = tasks[n.parent]; t.Parent != nil {
				t.Parent.Subtasks = append(t.Parent.Subtasks, t)
			}
			for _, dependency := range n.dependencies {
				t.Dependencies = append(t.Dependencies, tasks[dependency])
			}
		}
		return nil
	})
	return plan, err
}
