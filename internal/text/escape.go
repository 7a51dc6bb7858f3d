package text

import (
	"fmt"
	"strings"
	"unicode"
)

// IsControlOrBidi reports whether r is a control character, a line or paragraph separator, or a bidirectional control.
func IsControlOrBidi(r rune) bool {
	const punctuationBlock, arabicLetterMark = 0x20, 0x61c // only these need the tables
	if r>>8 == punctuationBlock || r == arabicLetterMark {
		return unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
	}
	return unicode.IsControl(r)
}

// ToSingleLine replaces each character of s that matches [IsControlOrBidi] with a space.
func ToSingleLine(s string) string {
	return strings.Map(func(r rune) rune {
		if IsControlOrBidi(r) {
			return ' '
		}
		return r
	}, s)
}

// EscapeTerminal writes each character that matches [IsControlOrBidi], except
// the newline, as a JSON escape, so JSON keeps its meaning.
func EscapeTerminal(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != '\n' && IsControlOrBidi(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// EscapeMarkdown escapes all inline syntax, including autolinks and mentions.
func EscapeMarkdown(s string) string {
	var b strings.Builder
	for _, r := range ToSingleLine(s) {
		if strings.ContainsRune("\\`*_[]<>&|~!#$:@", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return strings.ReplaceAll(b.String(), "www.", `www\.`)
}

// EscapeMermaid writes ASCII punctuation as entity codes, since a label is read as Markdown and HTML.
func EscapeMermaid(s string) string {
	var b strings.Builder
	for _, r := range ToSingleLine(s) {
		// Mermaid itself marks entities with ﬂ and ¶ while it parses.
		if r == ' ' || r != 'ﬂ' && r != '¶' && (r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	// Mermaid parses any line that contains "direction LR" as a statement, even inside quotes.
	return strings.ReplaceAll(b.String(), "direction", "#100;irection")
}
