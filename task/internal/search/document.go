package search

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// separator ends each text in a Document. UTF-8 never contains it.
const separator = "\xff"

// A FieldPath names one text of an item. Index is -1 outside a list.
type FieldPath struct {
	Name  string
	Index int
}

// Texts yields the searchable texts of an item, the same on every call.
type Texts = iter.Seq2[FieldPath, string]

// A Document is an item's texts, case-folded, with a bit for each trigram in
// them. The bits reject most queries without a scan. It is immutable.
type Document struct {
	texts     Texts
	originals []string // the texts that are not empty, which a slice yields faster than texts does
	folded    string   // originals, each case-folded and followed by separator
	trigrams  [32]uint64
}

// A literal is case-folded text to search for.
type literal struct {
	folded   string
	trigrams []uint32
}

// NewDocument indexes texts.
func NewDocument(texts Texts) *Document {
	folded := make([]byte, 0, 2048)
	originals := make([]string, 0, 32)
	for _, s := range texts {
		if s != "" {
			originals, folded = append(originals, s), append(appendFolded(folded, s), separator...)
		}
	}
	d := &Document{texts: texts, originals: slices.Clone(originals), folded: string(folded)}
	for bit := range hashTrigrams(d.folded) {
		d.trigrams[bit/64] |= 1 << (bit % 64)
	}
	return d
}

func (d *Document) containsLiteral(l literal) bool {
	return d.hasTrigrams(l) && strings.Contains(d.folded, l.folded)
}

func (d *Document) hasTrigrams(l literal) bool {
	for _, bit := range l.trigrams {
		if d.trigrams[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}

func newLiteral(s string) literal {
	folded := string(appendFolded(nil, s))
	return literal{folded, slices.Collect(hashTrigrams(folded))}
}

// hashTrigrams hashes each sequence of three bytes to one of a Document's 2,048 bits.
func hashTrigrams(s string) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := 2; i < len(s); i++ {
			if !yield((uint32(s[i-2])<<16 | uint32(s[i-1])<<8 | uint32(s[i])) * 0x9E3779B1 >> 21) {
				return
			}
		}
	}
}

// getFoldOffsets returns, by rune, the difference to the one rune that stands for
// all cases of its letter, also where there are three, as with Σ, σ and ς.
var getFoldOffsets = sync.OnceValue(func() []rune {
	offsets := make([]rune, unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi+1)
	for _, caseRange := range unicode.CaseRanges {
		for r := rune(caseRange.Lo); r <= rune(caseRange.Hi); r++ {
			offsets[r] = unicode.ToLower(unicode.ToUpper(r)) - r
		}
	}
	return offsets
})

func appendFolded(b []byte, s string) []byte {
	offsets := getFoldOffsets()
	for _, r := range s {
		if int(r) < len(offsets) {
			r += offsets[r]
		}
		b = utf8.AppendRune(b, r)
	}
	return b
}
