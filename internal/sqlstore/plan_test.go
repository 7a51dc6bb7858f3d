package sqlstore

import (
	"database/sql"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"
)

// These statements run constantly, so their cost must not grow with the tables. Package postgres checks its own plans.
func TestSQLitePlansUseIndexes(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	explainQuery := func(query string, args ...any) (plan string) {
		rows, err := db.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+query, args...)
		require.NoError(t, err)
		defer rows.Close()
		for line := ""; rows.Next(); plan += line + "\n" {
			require.NoError(t, rows.Scan(new(int), new(int), new(int), &line))
		}
		require.NoError(t, rows.Err())
		require.NotContains(t, plan, "SCAN agenda_")
		return plan
	}
	var statements statements
	for i, migration := range migrations {
		for _, statement := range migration {
			_, err := db.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}
		statements = buildStatements(Dialect{MinPendingChangeID: "1", NextChangeID: "2"}, i+1)
		require.Contains(t, explainQuery(statements.selectDue, 1000, math.MinInt32), "agenda_records_wake")
		require.Contains(t, explainQuery(statements.selectChanges, 0, "chat", "timers", 10, math.MaxInt32, maxBatchedRows), "agenda_records_revision")
	}
	require.Contains(t, explainQuery(statements.selectChangedHeads, 1), "agenda_heads_change_id")
}
