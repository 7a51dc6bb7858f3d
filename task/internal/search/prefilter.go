package search

import (
	"regexp/syntax"
	"slices"
)

// maxGroupSize bounds the alternatives in a group, each of which costs a scan.
const maxGroupSize = 32

// A prefilter lists groups of literals. Every match of a pattern contains one
// literal of each group, so a document's trigrams can reject it without a scan.
type prefilter [][]literal

func newPrefilter(re *syntax.Regexp) (s prefilter) {
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for i, sub := range re.Sub {
			if s = append(s, newPrefilter(sub)...); i > 0 { // "error" and " [45]" may be common where "error 4" is not
				s = append(s, concatLiterals(extractBoundaryLiterals(re.Sub[i-1], true), extractBoundaryLiterals(sub, false))...)
			}
		}
		slices.SortStableFunc(s, func(a, b []literal) int { return estimateSelectivity(b) - estimateSelectivity(a) })
		return s
	case syntax.OpAlternate:
		var group []literal
		for _, sub := range re.Sub {
			if s = newPrefilter(sub); s == nil {
				return nil
			}
			group = append(group, s[0]...)
		}
		return prefilter{group}
	default:
		return concatLiterals(extractBoundaryLiterals(re, false), []string{""})
	}
}

// extractBoundaryLiterals returns texts of which one starts, or ends, every match. It is nil if there are too many.
func extractBoundaryLiterals(re *syntax.Regexp, atEnd bool) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			for r := span[0]; r <= span[1]; r++ {
				if texts = append(texts, string(r)); len(texts) > maxGroupSize {
					return nil
				}
			}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		if atEnd {
			return extractBoundaryLiterals(re.Sub[len(re.Sub)-1], atEnd)
		}
		return extractBoundaryLiterals(re.Sub[0], atEnd)
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			more := extractBoundaryLiterals(sub, atEnd)
			if more == nil {
				return nil
			}
			texts = append(texts, more...)
		}
	default:
	}
	return texts
}

// concatLiterals returns a prefilter that requires head+tail for some pair, or nil if there are more than maxGroupSize pairs.
func concatLiterals(heads, tails []string) prefilter {
	if n := len(heads) * len(tails); n == 0 || n > maxGroupSize {
		return nil
	}
	var group []literal
	for _, head := range heads {
		for _, tail := range tails {
			group = append(group, newLiteral(head+tail))
		}
	}
	return prefilter{group}
}

// estimateSelectivity is higher for a group that is more likely to reject a document without a scan.
func estimateSelectivity(group []literal) int {
	minTrigramCount := maxQueryLength
	for _, n := range group {
		minTrigramCount = min(minTrigramCount, len(n.trigrams))
	}
	return minTrigramCount
}

func (s prefilter) accepts(d *Document) bool {
	for _, group := range s {
		if !slices.ContainsFunc(group, d.containsLiteral) {
			return false
		}
	}
	return true
}

// getRequiredLiteral returns case-folded text that every match contains, which may be empty.
func (s prefilter) getRequiredLiteral() string {
	if len(s) == 0 || len(s[0]) != 1 {
		return ""
	}
	return s[0][0].folded
}
