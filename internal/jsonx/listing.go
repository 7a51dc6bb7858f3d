package jsonx

import (
	"iter"

	"github.com/agenda/agenda/internal/text"
)

// FormatListing returns {name: [...]} with as many of the itemCount items as fit in
// 40,000 characters, and "more" for the number omitted.
func FormatListing[T any](name string, itemCount int, items iter.Seq[T], appendMembers func([]byte, T) []byte) string {
	budget := text.Budget{Limit: 40_000}
	b := append(AppendKey(append(make([]byte, 0, min(budget.Limit, 32+96*itemCount)), '{'), name), '[')
	for item := range items {
		previousLength := len(b)
		b = append(appendMembers(append(AppendComma(b), '{'), item), '}')
		if !budget.Fits(b, len(`],"more":100000}`)) {
			b = b[:previousLength]
			break
		}
		itemCount--
	}
	b = append(b, ']')
	if itemCount > 0 {
		b = AppendInt(b, "more", itemCount)
	}
	return string(append(b, '}'))
}
