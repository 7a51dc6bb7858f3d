package task

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/task/internal/index"
	"github.com/agenda/agenda/task/internal/search"
	"github.com/agenda/agenda/tool"
)

// The sections of a brief listing, in order. Any other listing in creation order has only sectionOther.
const (
	sectionOwn int64 = iota
	sectionQuestion
	sectionOverdue
	sectionOther
)

// A query is a Filter that is validated, and resolved against a state.
type query struct {
	*Filter
	caller      string
	hasSections bool
	after       index.Position
	search      *search.Query
	matches     map[*node]bool // of search, once it has run

	// A milestone, a parent and an assignee are groups: each has an index.
	milestone, assignee string
	parent              *node
	groupCount          int
	base                *taskIndex // the smallest of those indexes, or that of all tasks
}

// A listing is the result of a query. It is valid while the pool is locked.
type listing struct {
	iterator
	*query
	buckets []*bucket // those that iterator merges
}

// All is the iterator's, and not the filter's field.
func (l *listing) All(yield func(*node) bool) { l.iterator.All(yield) }

func (q *query) getCursorFormat() (order byte, defaultGroup int64) {
	if q.Available {
		return 'p', 0
	}
	return 'c', sectionOther
}

func (l *listing) formatCursor() string { return l.After.FormatCursor(l.getCursorFormat()) }

func (l *listing) listMatchedFields(n *node) []string {
	if l.search == nil {
		return nil
	}
	return l.search.ListMatchedFields(n.getDocument(n.record))
}

// compile validates all that does not depend on the pool.
func (q *query) compile() (errs validation.List) {
	if q.Status != "" {
		errs.Add(validateChoice("status", q.Status, statuses))
	}
	if q.Priority != "" {
		errs.Add(validateChoice("priority", q.Priority, priorities))
	}
	if q.Type != "" {
		errs.Add(validateChoice("type", q.Type, types))
	}
	var err error
	q.search, err = search.Compile(q.Query)
	errs.Add(err)
	if q.Assignee != "" && (q.caller != "" || !strings.EqualFold(strings.TrimSpace(q.Assignee), Me)) {
		q.assignee, err = resolveCaller("assignee", q.Assignee, q.caller)
		errs.Add(err)
	}
	if q.Limit < 0 {
		errs.Add(validation.Invalid("limit", "must not be negative"))
	}
	if q.Cursor != "" {
		order, defaultGroup := q.getCursorFormat()
		var ok bool
		if q.after, ok = index.ParseCursor(strings.TrimSpace(q.Cursor), order, defaultGroup); !ok {
			errs.Add(validation.Invalid("cursor", "%s is not from this listing; repeat the call that gave it, with the cursor unchanged", text.Quote(q.Cursor)))
		}
	}
	return errs
}

func (s *state) resolveQuery(q *query) (err error) {
	q.base, q.groupCount = &s.all, 0
	addGroup := func(x *taskIndex) {
		if q.groupCount++; q.groupCount == 1 || x.Len() < q.base.Len() {
			q.base = x
		}
	}
	if q.milestone = strings.TrimSpace(q.Milestone); q.milestone != "" {
		addGroup(getIndex(s.byMilestone, q.milestone))
	}
	if q.Parent != "" {
		if q.parent, err = s.resolveName("parent", q.Parent); err != nil {
			return err
		}
		addGroup(q.parent.getDescendantIndex())
	}
	if q.Assignee != "" {
		addGroup(getIndex(s.byCaller, q.assignee))
	}
	return nil
}

func (q *query) matchesGroups(n *node) bool {
	return (q.milestone == "" || n.Milestone == q.milestone) && (q.parent == nil || n.hasAncestor(q.parent)) &&
		(q.Assignee == "" || n.Status == StatusInProgress && n.Owner == q.assignee || q.assignee != "" && n.Assignee == q.assignee)
}

// matchesKey checks all filters that a bucket's key decides, except Available.
func (q *query) matchesKey(k bucketKey) bool {
	includesClosed := q.All || q.Status != "" || q.Query != "" || !q.Since.IsZero()
	return (includesClosed || !k.getStatus().isClosed()) && (q.Status == "" || k.getStatus() == q.Status) &&
		(q.Priority == "" || k.urgency == getUrgency(q.Priority)) && (q.Type == "" || k.taskType >= 0 && types[k.taskType] == q.Type) &&
		(!q.HasQuestion || k.hasQuestion) && (!q.Overdue || k.isOverdue)
}

// isAvailableToAnyone reports whether the tasks of k are available whoever the named caller is.
func (q *query) isAvailableToAnyone(k bucketKey) bool {
	return k.availability == availableFree || k.availability == availableStarted || k.availability == availableToOwner && q.caller == ""
}

func (q *query) matchesNode(n *node) bool {
	return q.matchesKey(n.key) && q.matchesGroups(n) && n.UpdatedAt >= toTimestamp(q.Since) && (q.matches == nil || q.matches[n]) &&
		(!q.Available || q.isAvailableToAnyone(n.key) || n.getCallerKey(q.caller).availability != unavailable)
}

func filterIndex(buckets []*bucket, isSelected func(*node) bool) *taskIndex {
	filtered := new(taskIndex)
	for _, b := range buckets {
		for n := range b.ByCreation().All() {
			if isSelected(n) {
				filtered.Add(n.key, n)
			}
		}
	}
	return filtered
}

func (s *state) yieldUpdatedSince(since timestamp) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for c := s.getUpdateOrder().Seek(since, 0); c.Valid() && yield(c.Value()); {
			c.Next()
		}
	}
}

// selectBuckets returns buckets that hold exactly the matching tasks. Where no
// index has them, it scans the smallest set that contains them.
func (s *state) selectBuckets(q *query) []*bucket {
	var candidates iter.Seq[*node]
	switch {
	case q.matches != nil:
		candidates = maps.Keys(q.matches)
	case !q.Since.IsZero():
		candidates = s.yieldUpdatedSince(toTimestamp(q.Since))
	case q.groupCount > 1 || q.Available && q.Assignee != "" && q.assignee != q.caller:
		return filterIndex(q.base.Select(q.matchesKey), q.matchesNode).Buckets
	case !q.Available:
		return q.base.Select(q.matchesKey)
	case q.Assignee != "": // the keys in the caller's own index tell what is available to it
		return q.base.Select(func(k bucketKey) bool { return k.availability != unavailable && q.matchesKey(k) })
	default:
		buckets := q.base.Select(func(k bucketKey) bool { return q.isAvailableToAnyone(k) && q.matchesKey(k) })
		return append(buckets, s.selectOwnBuckets(q, func(k bucketKey) bool { return k.availability >= availableToOwner })...)
	}
	filtered := new(taskIndex)
	for n := range candidates {
		if q.matchesNode(n) {
			filtered.Add(n.key, n)
		}
	}
	return filtered.Buckets
}

// selectOwnBuckets returns the matching tasks in the caller's index whose key there satisfies isSelected.
func (s *state) selectOwnBuckets(q *query, isSelected func(bucketKey) bool) []*bucket {
	own := s.byCaller[q.caller]
	if own == nil {
		return nil
	}
	buckets := own.Select(func(k bucketKey) bool { return isSelected(k) && q.matchesKey(k) })
	if q.groupCount > 0 && q.base != own || q.groupCount > 1 || q.matches != nil || !q.Since.IsZero() {
		return filterIndex(buckets, q.matchesNode).Buckets
	}
	return buckets
}

func (k bucketKey) getSection() int64 {
	switch {
	case k.hasQuestion:
		return sectionQuestion
	case k.isOverdue:
		return sectionOverdue
	}
	return sectionOther
}

// isOwn reports whether n is an open task in caller's index.
func (n *node) isOwn(caller string) bool {
	return n.Status == StatusInProgress && n.Owner == caller || caller != "" && n.Assignee == caller && !n.Status.isClosed()
}

func (s *state) newListing(q *query) *listing {
	l := &listing{iterator{After: q.after, Limit: q.Limit}, q, nil}
	if q.Available {
		s.propagateRanks()
	}
	l.buckets = s.selectBuckets(q)
	for _, b := range l.buckets {
		switch {
		case q.Available:
			l.Add(b.ByRank(), 0)
		case q.hasSections:
			l.Add(b.ByCreation(), b.Key.getSection())
		default:
			l.Add(b.ByCreation(), sectionOther)
		}
	}
	if q.hasSections && !q.Available {
		for _, b := range s.selectOwnBuckets(q, func(k bucketKey) bool { return !k.getStatus().isClosed() }) {
			l.Add(b.ByCreation(), sectionOwn)
			l.Exclude(b.ByCreation(), b.Key.getSection())
		}
		l.IsExcluded = func(n *node, section int64) bool { return section != sectionOwn && n.isOwn(q.caller) }
	}
	return l
}

// runListing calls read under the lock with the tasks that f selects.
func (p *Pool) runListing(ctx context.Context, f *Filter, hasSections bool, read func(*listing)) error {
	q := &query{Filter: f, caller: tool.Caller(ctx), hasSections: hasSections}
	compileErrors := q.compile()
	var candidates []searchCandidate
	for isSearched := q.search == nil; ; isSearched = true {
		err := p.view(ctx, func() error {
			errs := slices.Clone(compileErrors)
			if errs.Add(p.state.resolveQuery(q)); errs != nil {
				return errs
			}
			if !isSearched {
				candidates = p.state.listCandidates(q)
				return nil
			}
			if q.search != nil {
				q.matches = p.state.getCurrentMatches(q, candidates)
			}
			read(p.state.newListing(q))
			return nil
		})
		if err != nil || isSearched {
			return err
		}
		if candidates, err = q.filterCandidates(ctx, candidates); err != nil {
			return err
		}
	}
}
