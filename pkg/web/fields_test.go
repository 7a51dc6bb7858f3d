package web

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
)

func FuzzList(f *testing.F) {
	f.Add("one", "two\n\n  indented\r\nlast")
	f.Add(" ", "\n  x")
	f.Fuzz(func(t *testing.T, first, second string) {
		expected := []string{strings.TrimSpace(normalizeNewlines(first)), strings.TrimSpace(normalizeNewlines(second))}
		expected = slices.DeleteFunc(expected, func(item string) bool { return item == "" })
		require.True(t, slices.Equal(expected, parseList(formatList(expected))))
		require.NotContains(t, parseList(first), "")
	})
}

func TestEveryTaskFieldHasAControl(t *testing.T) {
	expected := []string{"parent"}
	for member := range reflect.TypeFor[task.Fields]().Fields() {
		expected = append(expected, strings.ToLower(member.Name))
	}
	var actual []string
	for _, f := range listAllFields() {
		actual = append(actual, strings.ReplaceAll(f.param, "_", ""))
	}
	require.ElementsMatch(t, expected, actual)
}
