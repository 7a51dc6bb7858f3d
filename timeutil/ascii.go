package timeutil

import "strings"

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLowercaseLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// countDigits returns the number of digits at the start of s.
func countDigits(s string) (count int) {
	for count < len(s) && isDigit(s[count]) {
		count++
	}
	return count
}

// parseDigits parses an unsigned decimal number of at most nine digits.
func parseDigits(s string) (value int, ok bool) {
	if s == "" || len(s) > 9 || countDigits(s) < len(s) {
		return 0, false
	}
	for i := range len(s) {
		value = value*10 + int(s[i]-'0')
	}
	return value, true
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}
