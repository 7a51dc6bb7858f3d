package search

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// letters has runes with one, two and three cases, and of every encoded length.
var letters = append(strings.Fields("a A b k \u212a s ſ σ ς Σ 1 _ - 請 🚀 \ufffd"), " ", "\n")

func generateText(random *rand.Rand, length int, alphabet []string) string {
	var text strings.Builder
	for range length {
		text.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

func generatePattern(random *rand.Rand, depth int) string {
	atoms := strings.Fields(`. . \w \W \d \s \pL \p{Greek} [ab] [^a] [k-s] [^\d\D] ^ $ \A \z \b \B (?:)`)
	if depth == 0 {
		return generateText(random, 1, [][]string{atoms, letters}[random.IntN(2)])
	}
	left, right := generatePattern(random, depth-1), generatePattern(random, random.IntN(depth))
	switch random.IntN(5) {
	case 0:
		return "(" + left + "|" + right + ")"
	case 1:
		return "(?:" + left + ")" + generateText(random, 1, strings.Fields("* + ? *? +? ?? {2} {0,2} {2,} {1,3}?"))
	case 2:
		return "(?" + generateText(random, 1, strings.Fields("m s U -i")) + ":" + left + right + ")"
	default:
		return left + right
	}
}

func newTextDocument(text string) *Document {
	return NewDocument(func(yield func(FieldPath, string) bool) { yield(FieldPath{"text", -1}, text) })
}

// requireAgreesWithRegexp checks the DFA alone and behind the prefilter. One query
// reads all texts, so that later texts use the transitions of earlier ones.
func requireAgreesWithRegexp(t *testing.T, q *Query, pattern string, texts []string) (matchCount int) {
	reference := regexp.MustCompile("(?i)" + pattern)
	for _, text := range texts {
		document, expected := newTextDocument(text), reference.FindString(text) != ""
		require.Equal(t, expected, q.pattern.matchText(text), "pattern %q, text %q", pattern, text)
		require.Equal(t, expected || document.containsLiteral(q.literal), q.Matches(document), "pattern %q, text %q", pattern, text)
		if expected {
			matchCount++
		}
	}
	return matchCount
}

func compileQuery(t *testing.T, pattern string) *Query {
	q, err := Compile(pattern)
	require.NoError(t, err)
	return q
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	matchCount := 0
	for range 3000 {
		pattern, texts := "(?:"+generatePattern(random, random.IntN(5))+")", make([]string, 30)
		for i := range texts {
			texts[i] = generateText(random, random.IntN(12), letters)
		}
		matchCount += requireAgreesWithRegexp(t, compileQuery(t, pattern), pattern, texts)
	}
	require.InDelta(t, 45_000, matchCount, 35_000, "both results must be common")
}

func TestEmptyLeftmostMatchDoesNotCount(t *testing.T) {
	for pattern, expected := range map[string]bool{
		`$`: false, `x*`: false, `a*?`: false, `|a`: false, `b|`: false,
		`a*`: true, `a|`: true, `ab|\b`: true, `abc|\B`: true, `c|$`: true,
	} {
		require.Equal(t, expected, compileQuery(t, pattern).pattern.matchText("abc"), pattern)
	}
}

func TestStateCountIsBounded(t *testing.T) {
	t.Parallel()
	const pattern = `a[ab]{16}$` // it has 2^17 states
	random, q := rand.New(rand.NewPCG(3, 4)), compileQuery(t, pattern)
	resetCount := 0
	for range 200 {
		previousCount := len(q.pattern.states)
		requireAgreesWithRegexp(t, q, pattern, []string{generateText(random, 200, []string{"a", "b"})})
		require.LessOrEqual(t, len(q.pattern.states), maxStateCount)
		if len(q.pattern.states) < previousCount {
			resetCount++
		}
	}
	require.Positive(t, resetCount)
}

func TestRunesBeyondMaxClassCount(t *testing.T) {
	t.Parallel()
	var alphabet, words, texts []string
	for r := range rune(2 * maxClassCount) {
		alphabet = append(alphabet, string('一'+r))
	}
	for pair := range slices.Chunk(alphabet, 2) {
		words = append(words, pair[0]+pair[1])
	}
	random, pattern := rand.New(rand.NewPCG(5, 6)), strings.Join(words, "|")
	for range 200 {
		texts = append(texts, generateText(random, 150, alphabet))
	}
	q := compileQuery(t, pattern)
	require.InDelta(t, 100, requireAgreesWithRegexp(t, q, pattern, texts), 50)
	require.Equal(t, uint8(maxClassCount-1), slices.Max(q.pattern.classByRune))
}

func FuzzPattern(f *testing.F) {
	f.Add(`\w{3}$`, "one two", "one two ")
	f.Add(`(?m)^\bσ+?|x*`, "a\nΣς", "xx")
	f.Add(`(?-i:k)[^\pL]\B.|(a*)*b`, "k🚀-ſ", "aab")
	f.Fuzz(func(t *testing.T, pattern, first, second string) {
		q, err := Compile(pattern)
		if err == nil && q != nil && q.UsesRegexp() && utf8.ValidString(first) && utf8.ValidString(second) {
			requireAgreesWithRegexp(t, q, pattern, []string{first, second, first + second})
		}
	})
}
