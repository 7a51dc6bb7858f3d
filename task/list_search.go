package task

import (
	"context"
	"slices"
)

// A searchCandidate is a task with its record at the start of a search. Records
// are immutable, so the search runs outside the lock.
type searchCandidate struct {
	node   *node
	record *record
}

// listCandidates leaves out the tasks whose cached document already rules out a match.
func (s *state) listCandidates(q *query) (candidates []searchCandidate) {
	for _, b := range s.selectBuckets(q) {
		for n := range b.ByCreation().All() {
			if cached := n.document.Load(); cached == nil || cached.record != n.record || q.search.MayMatch(cached.Document) {
				candidates = append(candidates, searchCandidate{n, n.record})
			}
		}
	}
	return candidates
}

func (q *query) filterCandidates(ctx context.Context, candidates []searchCandidate) ([]searchCandidate, error) {
	candidates = slices.DeleteFunc(candidates, func(c searchCandidate) bool {
		return q.search.UsesRegexp() && ctx.Err() != nil || !q.search.Matches(c.node.getDocument(c.record))
	})
	return candidates, ctx.Err()
}

// getCurrentMatches returns the tasks that were found, without those that have since changed so that they no longer match.
func (s *state) getCurrentMatches(q *query, found []searchCandidate) map[*node]bool {
	matches := make(map[*node]bool, len(found))
	for _, c := range found {
		if n := s.findByID(c.record.ID); n != nil && (n.record == c.record || q.search.Matches(n.getDocument(n.record))) {
			matches[n] = true
		}
	}
	return matches
}
