// Package text measures, truncates, escapes and matches strings. Lengths are in code points.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsLongerThan reports whether s has more than maxLength code points.
func IsLongerThan(s string, maxLength int) bool {
	return len(s) > maxLength && utf8.RuneCountInString(s) > maxLength
}

// Truncate returns s, or its first maxLength code points and "..." if it has more.
func Truncate(s string, maxLength int) (preview string, truncated bool) {
	if len(s) > maxLength {
		for i := range s {
			if maxLength == 0 {
				return s[:i] + "...", true
			}
			maxLength--
		}
	}
	return s, false
}

// Quote quotes the start of s for a message, which limits the length of an error.
func Quote(s string) string {
	s, _ = Truncate(s, 60)
	return strconv.Quote(s)
}

// Join lists the first maxCount of itemCount items, and the number omitted.
func Join(itemCount, maxCount int, formatItem func(i int) string) string {
	items := make([]string, min(itemCount, maxCount))
	for i := range items {
		items[i] = formatItem(i)
	}
	list := strings.Join(items, ", ")
	if itemCount > maxCount {
		list += fmt.Sprintf(" and %d more", itemCount-maxCount)
	}
	return list
}
