package text_test

import (
	"testing"
	"unicode"

	"github.com/agenda/agenda/internal/text"
)

func TestIsControlOrBidiMatchesUnicodeTables(t *testing.T) {
	for r := range unicode.MaxRune {
		if text.IsControlOrBidi(r) != unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			t.Fatalf("%U", r)
		}
	}
}
