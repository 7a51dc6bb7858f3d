package importer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/importer"
)

// generateBeads returns epics of nine children. Each issue depends on the previous one, so each first child forms a cycle.
func generateBeads(count int) string {
	var content strings.Builder
	for i := range count {
		edges := fmt.Sprintf(`{"depends_on_id":"p-%d","type":"blocks"}`, max(i-1, 0))
		if i%10 != 0 {
			edges += fmt.Sprintf(`,{"depends_on_id":"p-%d","type":"parent-child"}`, i-i%10)
		}
		fmt.Fprintf(&content, `{"id":"p-%d","title":"Issue %[1]d","description":"A description of moderate length.","status":"open",`+
			`"priority":2,"issue_type":"task","created_at":"2026-01-02T03:04:05Z","dependencies":[%s]}`+"\n", i, edges)
	}
	return content.String()
}

func generateChecklist(count int) string {
	var content strings.Builder
	for i := range count {
		if i%100 == 0 {
			fmt.Fprintf(&content, "\n## Section %d\n\n", i)
		}
		fmt.Fprintf(&content, "%s- [ ] Item %d\n", strings.Repeat("  ", min(i%10, 1)), i)
	}
	return content.String()
}

// BenchmarkImport measures an import into an empty pool, and a merge of a file in which every title has changed.
func BenchmarkImport(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		beadsPath := writeTemporaryFile(b, "issues.jsonl", generateBeads(count))
		editedPath := writeTemporaryFile(b, "issues.jsonl", strings.ReplaceAll(generateBeads(count), "Issue", "Edited"))
		savedPath, editedSavedPath := filepath.Join(b.TempDir(), "saved.json"), filepath.Join(b.TempDir(), "saved.json")
		pool := createPool(b)
		for _, paths := range [][2]string{{beadsPath, savedPath}, {editedPath, editedSavedPath}} {
			_, err := importer.Import(b.Context(), pool, paths[0], mergeOptions)
			require.NoError(b, err)
			require.NoError(b, pool.Save(b.Context(), paths[1]))
		}
		for _, test := range []struct{ name, initialPath, path string }{
			{"beads", "", beadsPath},
			{"markdown", "", writeTemporaryFile(b, "TODO.md", generateChecklist(count))},
			{"merge-beads", savedPath, editedPath},
			{"merge-saved", savedPath, editedSavedPath},
		} {
			b.Run(fmt.Sprintf("%s/%d", test.name, count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					b.StopTimer()
					pool, options := createPool(b), importer.Options{}
					if test.initialPath != "" {
						options = mergeOptions
						require.NoError(b, pool.Load(b.Context(), test.initialPath))
					}
					b.StartTimer()
					report, err := importer.Import(b.Context(), pool, test.path, options)
					require.NoError(b, err)
					require.Equal(b, count, report.AddedCount+report.UpdatedCount)
				}
			})
		}
	}
}
