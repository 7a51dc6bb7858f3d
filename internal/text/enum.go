package text

import (
	"slices"
	"strings"
)

// enumSynonyms has only words with one possible meaning.
var enumSynonyms = []struct{ word, choice string }{
	{"completed", "done"}, {"complete", "done"}, {"finished", "done"}, {"canceled", "cancelled"},
}

// EqualNames reports whether a and b differ only in word separators and the
// case of ASCII letters. Punctuation that is part of a value, as in "1.5",
// "-name" and "A-", is not a separator.
func EqualNames(a, b string) bool {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		i, j = skipSeparator(a, i), skipSeparator(b, j)
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if toLowerASCII(a[i]) != toLowerASCII(b[j]) {
			return false
		}
	}
}

// skipSeparator returns the index after the word separator at s[start], or start if there is none.
func skipSeparator(s string, start int) int {
	end := start
	for end < len(s) && (s[end] <= ' ' || s[end] == '_' || s[end] == '-' || s[end] == '.') {
		end++
	}
	if end == start || isDigitAt(s, start-1) && isDigitAt(s, end) {
		return start
	}
	isAffix := start == 0 || end == len(s) || end-start > 1 && isDigitAt(s, end) // the last as in "offset -1"
	if isAffix && strings.ContainsAny(s[start:end], "-.") {
		return start
	}
	return end
}

func isDigitAt(s string, index int) bool {
	return index >= 0 && index < len(s) && '0' <= s[index] && s[index] <= '9'
}

func toLowerASCII(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// MatchEnum returns the choice that equals word, or else the only one that
// matches it by [EqualNames] or as a synonym.
func MatchEnum(word string, choices []string) (choice string, found bool) {
	if i := slices.Index(choices, word); i >= 0 {
		return choices[i], true
	}
	matchesWord := func(candidate string) bool { return EqualNames(word, candidate) }
	if i := slices.IndexFunc(choices, matchesWord); i >= 0 {
		if slices.ContainsFunc(choices[i+1:], matchesWord) {
			return "", false
		}
		return choices[i], true
	}
	for _, synonym := range enumSynonyms {
		if matchesWord(synonym.word) && slices.Contains(choices, synonym.choice) {
			return synonym.choice, true
		}
	}
	return "", false
}
