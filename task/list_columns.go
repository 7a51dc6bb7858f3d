package task

import (
	"context"
	"slices"

	"github.com/agenda/agenda/task/internal/index"
	"github.com/agenda/agenda/task/internal/search"
)

// Columns partitions tasks as a board shows them. Each task is in one column.
type Columns struct {
	// Questions has the tasks that wait for an answer, whatever their status.
	Questions  Page
	InProgress Page
	// Ready is ordered as [Filter.Available] is, and includes assigned tasks.
	Ready Page
	// Blocked has the pending tasks, with their Subtasks and DependencyDetails.
	Blocked Page
	// Closed has the done and cancelled tasks, the most recently closed first.
	Closed Page
}

// ListColumns returns the tasks that f selects, closed ones included. It ignores
// f.Available. f.Limit bounds each column, and f.Cursor is meaningful only for
// the column that returned it.
//
// With a query and a limit, a column's search stops once More reaches
// f.Limit, so More may be less than the number of further matches.
func (p *Pool) ListColumns(ctx context.Context, f Filter) (columns Columns, err error) {
	pattern, err := search.Compile(f.Query)
	if err != nil {
		return Columns{}, err
	}
	f.All, f.Available, f.Query = true, false, ""
	pages := [...]*Page{&columns.Questions, &columns.InProgress, &columns.Ready, &columns.Blocked, &columns.Closed}
	var candidates [len(pages)][]rankedCandidate
	err = p.runListing(ctx, &f, false, func(l *listing) {
		p.state.propagateRanks() // it moves no task to another bucket
		for i, page := range pages {
			it := iterator{After: l.after}
			for _, b := range l.buckets {
				if columns.getColumn(b.Key) == page {
					it.Add(b.ByRank(), 0)
				}
			}
			count := it.Remaining
			if pattern == nil && f.Limit > 0 {
				it.Limit, count = f.Limit, min(count, f.Limit)
			}
			candidates[i] = make([]rankedCandidate, 0, count)
			for n := range it.All {
				candidates[i] = append(candidates[i], rankedCandidate{searchCandidate{n, n.record}, n.rankKey})
			}
			if page.More = it.Remaining; pattern == nil {
				p.fillColumn(&columns, page, candidates[i], f.Limit)
			}
		}
	})
	if err != nil || pattern == nil {
		return columns, err
	}
	for i := range candidates {
		if candidates[i], err = findFirstMatches(ctx, pattern, candidates[i], 2*f.Limit); err != nil {
			return Columns{}, err
		}
	}
	err = p.view(ctx, func() error {
		for i, page := range pages {
			// A task may have changed during the search.
			current := slices.DeleteFunc(slices.Clone(candidates[i]), func(c rankedCandidate) bool {
				c.node = p.state.findByID(c.record.ID)
				return c.node == nil || columns.getColumn(c.node.key) != page ||
					c.node.record != c.record && !pattern.Matches(c.node.getDocument(c.node.record))
			})
			page.More = 0
			p.fillColumn(&columns, page, current, f.Limit)
		}
		return nil
	})
	return columns, err
}

type rankedCandidate struct {
	searchCandidate
	rankKey int64
}

// findFirstMatches runs outside the lock. A limit of 0 is none.
func findFirstMatches(ctx context.Context, pattern *search.Query, candidates []rankedCandidate, limit int) (matches []rankedCandidate, err error) {
	for _, c := range candidates {
		if pattern.UsesRegexp() && ctx.Err() != nil || limit > 0 && len(matches) == limit {
			break
		}
		if pattern.Matches(c.node.getDocument(c.record)) {
			matches = append(matches, c)
		}
	}
	return matches, ctx.Err()
}

// fillColumn sets page to the first limit candidates, and adds the others to page.More.
func (p *Pool) fillColumn(columns *Columns, page *Page, candidates []rankedCandidate, limit int) {
	if limit > 0 && len(candidates) > limit {
		page.More, candidates = page.More+len(candidates)-limit, candidates[:limit]
	}
	page.Tasks, page.Cursor = nil, ""
	for _, c := range candidates {
		page.Tasks = append(page.Tasks, p.getSnapshot(p.state.findByID(c.record.ID), page == &columns.Blocked))
	}
	if page.More > 0 {
		last := candidates[len(candidates)-1]
		page.Cursor = index.Position{Group: last.rankKey, SequenceNumber: last.record.SequenceNumber}.FormatCursor('c', sectionOther)
	}
}

func (c *Columns) getColumn(k bucketKey) *Page {
	switch status := k.getStatus(); {
	case status.isClosed():
		return &c.Closed
	case k.hasQuestion:
		return &c.Questions
	case status == StatusInProgress:
		return &c.InProgress
	case status == StatusReady:
		return &c.Ready
	}
	return &c.Blocked
}

// getClosedRankKey orders closed tasks, the most recently closed first.
func (n *node) getClosedRankKey() int64 { return 1<<48 - int64(n.ClosedAt) }
