package pkg_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

func compareGolden(t *testing.T, path, actual string) {
	if *updateGolden {
		require.NoError(t, os.WriteFile(path, []byte(actual), 0o600))
	}
	require.Equal(t, readFile(t, path), actual, "if the change is meant, run: go test ./pkg -update")
}

func listDefinitions(t *testing.T) (list []tool.Definition) {
	for _, t := range newModel(t).Tools.Tools() {
		list = append(list, t.Definition())
	}
	return list
}

func TestDefinitions(t *testing.T) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	require.NoError(t, encoder.Encode(listDefinitions(t)))
	compareGolden(t, "testdata/definitions.json", out.String())
}

// A schema has the only keywords that every provider accepts.
type schema struct {
	Type, Description string
	Enum, Required    []string
	Items             *schema
	Properties        map[string]schema
}

func (s schema) validate(t *testing.T, name string) {
	require.Contains(t, []string{"string", "boolean", "integer", "array", "object"}, s.Type, name)
	require.Equal(t, s.Type == "object", s.Properties != nil, name)
	if require.Equal(t, s.Type == "array", s.Items != nil, name); s.Items != nil {
		s.Items.validate(t, name)
	}
	for name, property := range s.Properties {
		property.validate(t, name)
	}
}

func TestSchemasUseOnlyPortableKeywords(t *testing.T) {
	for _, d := range listDefinitions(t) {
		var s schema
		decoder := json.NewDecoder(strings.NewReader(string(d.Parameters)))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&s), d.Name)
		require.Equal(t, "object", s.Type)
		s.validate(t, d.Name)
		for name, property := range s.Properties {
			require.NotEmpty(t, property.Description, name)
		}
	}
	require.Regexp(t, "tasks.*timers", newModel(t).Tools.Instructions()[:250], "Codex shows only this much while tools are deferred")
	require.Less(t, len(newModel(t).Tools.Instructions()), 2048, "Claude Code cuts longer instructions")
}

// TestConversation replays the calls in the golden file, the lines that begin with "> ".
func TestConversation(t *testing.T) {
	const path = "testdata/conversation.txt"
	synctest.Test(t, func(t *testing.T) {
		inbox := timer.NewInbox()
		timers := timer.NewPool(inbox)
		defer timers.Close()
		m := tooltest.New(t, pkg.NewTaskToolPackage(newTasks(t)), pkg.NewTimePackage(timers, nil, pkg.WithLocation(time.UTC)))
		out := m.Tools.Instructions() + "\n"
		for line := range strings.Lines(readFile(t, path)) {
			if call := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4); call[0] == ">" {
				time.Sleep(time.Minute)
				expiries, err := inbox.Take(t.Context())
				require.NoError(t, err)
				for _, e := range expiries {
					out += fmt.Sprintf("\n%s %s\n%s\n", e.Call.Name, e.Call.Arguments, e.Result.Result)
				}
				r := m.As(call[1]).Try(call[2], call[3])
				out += fmt.Sprintf("\n%s%s: %s\n", line, r.Status, r.Result)
			}
		}
		var ids []string
		compareGolden(t, path, uuidPattern.ReplaceAllStringFunc(out, func(id string) string {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
			return fmt.Sprintf("<id %d>", slices.Index(ids, id)+1)
		}))
	})
}
