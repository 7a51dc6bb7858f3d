package args

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/agenda/agenda/internal/text"
)

// maxSharedListBytes is the size up to which a list's items share one
// allocation. It limits the memory that one retained item keeps reachable.
const maxSharedListBytes = 1024

// toArray returns t as an array: t itself, the JSON array in its text s, or else an array of t alone.
func (d *decoder) toArray(t tree, s string) (tree, error) {
	if t.isArray() {
		return t, nil
	}
	if strings.HasPrefix(strings.TrimSpace(s), "[") {
		array, rest, err := d.parsePrefix([]byte(s))
		if err == nil && len(bytes.TrimSpace(rest)) == 0 {
			return array, nil
		}
		if startsWithQuotedItem(s) && isOnlyBracketedText(s) {
			return nil, fmt.Errorf("is an incomplete or malformed list, %s; send a complete JSON array", text.Quote(s))
		}
	}
	return append(tree{{[]byte("[]"), 1 + len(t)}}, t...), nil
}

// startsWithQuotedItem reports whether s begins like a list of strings or
// objects, in JSON or Python syntax, and unlike a label such as "[WIP]".
func startsWithQuotedItem(s string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(s), "[")
	rest = strings.TrimLeft(rest, " \t\r\n{\\")
	return ok && (rest == "" || rest[0] == '"' || rest[0] == '\'' || strings.HasPrefix(rest, "“"))
}

// isOnlyBracketedText reports whether the first bracket in s is never closed,
// or is followed by no text after it closes.
func isOnlyBracketedText(s string) bool {
	var openQuote byte
	depth := 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case openQuote != 0:
			if c == openQuote {
				openQuote = 0
			}
		case c == '"' || c == '\'':
			openQuote = c
		case c == '[':
			depth++
		case c == ']':
			if depth--; depth == 0 {
				return strings.Trim(s[i:], " \t\r\n]},;\"") == ""
			}
		}
	}
	return true
}

func (d *decoder) convertStrings(p *Param, t tree, s string) ([]string, error) {
	array, err := d.toArray(t, s)
	if err != nil {
		return nil, err
	}
	d.listText, d.itemLengths = d.listText[:0], d.itemLengths[:0]
	for item := range array.iterateItems() {
		itemText, ok := d.getText(p, item)
		if !ok {
			return nil, newTypeError(p, t)
		}
		d.listText, d.itemLengths = append(d.listText, itemText...), append(d.itemLengths, len(itemText))
	}
	items, rest := make([]string, len(d.itemLengths)), string(d.listText)
	for i, length := range d.itemLengths {
		items[i], rest = rest[:length], rest[length:]
		if len(d.listText) > maxSharedListBytes {
			items[i] = strings.Clone(items[i])
		}
	}
	return items, nil
}
