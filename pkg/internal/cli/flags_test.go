package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNormalizeArguments(t *testing.T) {
	root := newRootCommand(new(globalOptions))
	for line, expected := range map[string]string{
		"--replace import a.json":         "import --replace a.json",
		"-store board -scope=x call time": "call --store board --scope=x time",
		"add t --description -json":       "add t --description -json",
		"note a -- --version":             "note a -- --version",
		"call -version":                   "--version",
		"call time -":                     "call time -",
	} {
		require.Equal(t, strings.Fields(expected), normalizeArguments(root, strings.Fields(line)))
	}
}

func FuzzNormalizeArguments(f *testing.F) {
	f.Add("-store s --replace import - -- -x")
	root := newRootCommand(new(globalOptions))
	sortWords := func(args []string) (words []string) {
		for _, arg := range args {
			words = append(words, strings.TrimLeft(arg, "-"))
		}
		return slices.Sorted(slices.Values(words))
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Fields(line)
		if normalized := normalizeArguments(root, args); !slices.Equal(normalized, []string{"--version"}) {
			require.Equal(t, sortWords(args), sortWords(normalized))
		}
	})
}
