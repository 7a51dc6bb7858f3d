package importer_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/importer"
)

// fuzzFormat checks that any input is either a ParseError, or a valid plan that a second merge leaves unchanged.
func fuzzFormat(f *testing.F, format importer.Format, seedPatterns ...string) {
	for _, pattern := range seedPatterns {
		paths, err := filepath.Glob(filepath.Join("testdata", pattern))
		require.NoError(f, err)
		require.NotEmpty(f, paths)
		for _, path := range paths {
			f.Add(readFile(f, path))
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		pool, path := createPool(t), writeTemporaryFile(t, "input", content)
		options := mergeOptions
		options.Format = format
		if _, err := importer.Import(t.Context(), pool, path, options); err != nil {
			require.ErrorAs(t, err, new(*importer.ParseError))
			return
		}
		savedPath := savePool(t, pool)
		require.NoError(t, createPool(t).Load(t.Context(), savedPath))
		_, err := importer.Import(t.Context(), pool, path, options)
		require.NoError(t, err)
		require.Equal(t, readFile(t, savedPath), readFile(t, savePool(t, pool)))
	})
}

func FuzzBeads(f *testing.F) { fuzzFormat(f, importer.FormatBeads, "beads/*") }

func FuzzTaskMaster(f *testing.F) { fuzzFormat(f, importer.FormatTaskMaster, "task-master/*") }

func FuzzBacklog(f *testing.F) { fuzzFormat(f, importer.FormatBacklog, "backlog/*/*") }

func FuzzChecklist(f *testing.F) {
	f.Add("# Plan\n\n## Ready\n\n- [ ] `0a1b2c3d` A *(high, needs `b`)*\n  - Latest: C\n  - [x] `b` B *(assigned to c, d)*\n")
	fuzzFormat(f, importer.FormatMarkdown, "TODO.md", "specs/*/*")
}

func FuzzDetection(f *testing.F) {
	f.Add(`{"version":2,"tasks":[{"id":"a","title":"A","history":"x\n[2026-01-02T03:04:05.000Z] y"}]}`)
	fuzzFormat(f, "", "beads/*", "task-master/*", "backlog/completed/*", "TODO.md")
}
