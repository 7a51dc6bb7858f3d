// Package search matches literal text and RE2 patterns against documents, in any letter case.
package search

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/agenda/agenda/internal/validation"
)

const (
	maxQueryLength = 500
	// maxProgramSize bounds a compiled pattern, whose size multiplies the time of a search.
	maxProgramSize = 2 * maxQueryLength
)

// A Query matches a text that contains it literally, or that it matches as a pattern.
// An empty match does not count, because "$" and "a || b" have one in every text.
// A Query is not safe for concurrent use.
type Query struct {
	literal   literal
	pattern   *dfa      // nil if the query is only literal text
	prefilter prefilter // of pattern
}

// Compile returns nil for an empty query.
func Compile(query string) (*Query, error) {
	if err := validation.CheckText("query", query, maxQueryLength); err != nil || query == "" {
		return nil, err
	}
	q := &Query{literal: newLiteral(query)}
	if regexp.QuoteMeta(query) == query {
		return q, nil
	}
	if parsed, err := syntax.Parse("(?i)"+query, syntax.Perl); err == nil {
		parsed = parsed.Simplify()
		program, err := syntax.Compile(parsed)
		if err != nil || len(program.Inst) > maxProgramSize {
			return nil, validation.Invalid("query", "repeats too much to search with; use * or + in place of large counts in {}")
		}
		q.pattern, q.prefilter = newDFA(program), newPrefilter(parsed)
	}
	return q, nil
}

// UsesRegexp reports whether a match may be slow.
func (q *Query) UsesRegexp() bool { return q.pattern != nil }

// MayMatch returns false only if Matches would. Its cost does not depend on the length of d.
func (q *Query) MayMatch(d *Document) bool { return q.pattern != nil || d.hasTrigrams(q.literal) }

// Matches reports whether any text of d matches.
func (q *Query) Matches(d *Document) bool {
	if d.containsLiteral(q.literal) {
		return true
	}
	if q.pattern == nil || !q.prefilter.accepts(d) {
		return false
	}
	folded, rest, required := "", d.folded, q.prefilter.getRequiredLiteral()
	for _, original := range d.originals {
		if folded, rest, _ = strings.Cut(rest, separator); strings.Contains(folded, required) && q.pattern.matchText(original) {
			return true
		}
	}
	return false
}

// ListMatchedFields names the texts of d that match, as in "steps[2]".
func (q *Query) ListMatchedFields(d *Document) (names []string) {
	folded, rest := "", d.folded
	for path, original := range d.texts {
		if original == "" {
			continue
		}
		folded, rest, _ = strings.Cut(rest, separator)
		if strings.Contains(folded, q.literal.folded) || q.pattern != nil && q.pattern.matchText(original) {
			if path.Index >= 0 {
				path.Name += "[" + strconv.Itoa(path.Index) + "]"
			}
			names = append(names, path.Name)
		}
	}
	return names
}
