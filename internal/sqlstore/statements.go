package sqlstore

import (
	"fmt"
	"strconv"
)

// In a bulk SELECT, $1 is the index of the request, which each row repeats.
const (
	selectHead = BulkStart + `SELECT $1, generation, revision, pruned FROM agenda_heads WHERE scope = $2 AND kind = $3 AND revision > 0` + BulkEnd

	// A NULL wake keeps the record out of the index. SQLite's grammar needs the WHERE.
	upsertRecord = `INSERT INTO agenda_records (scope, record_set, revision, key, wake, holder, value) ` +
		BulkStart + `SELECT $1, $2, $3, $4, nullif($5, 0), nullif($6, ''), $7 WHERE true` + BulkEnd + `
ON CONFLICT (scope, record_set, key)
DO UPDATE SET revision = excluded.revision, wake = excluded.wake, holder = excluded.holder, value = excluded.value`
)

// statements holds the SQL that depends on the dialect or the format.
type statements struct {
	selectChanges, selectDue string
	selectChangedHeads       string // empty in format 1

	lockHead, advanceHead, replaceHead, deleteChunk string
}

// Each range has two bounds, because with one PostgreSQL's generic plan does not use the index.
func buildStatements(dialect Dialect, format int) statements {
	recordSet, holder := "record_set", "holder"
	selectChangedHeads := `SELECT '', '', 0, 0, ` + dialect.MinPendingChangeID + `
UNION ALL SELECT scope, kind, generation, revision, 0 FROM agenda_heads WHERE change_id >= $1 AND change_id < ` + dialect.NextChangeID
	if format == 1 {
		recordSet, holder, selectChangedHeads = "kind", "NULL", ""
	}
	return statements{
		// One statement reads one snapshot. Rows that are records have generation 0.
		selectChanges: BulkStart + `SELECT $1, generation, revision, pruned, '' AS key, '' AS value FROM agenda_heads
WHERE scope = $2 AND kind = $3 AND revision > 0
UNION ALL SELECT $1, 0, 0, 0, key, value FROM agenda_records WHERE scope = $2 AND revision > $4 AND revision < $5
AND ` + recordSet + ` = (SELECT ` + recordSet + ` FROM agenda_heads WHERE scope = $2 AND kind = $3) LIMIT $6` + BulkEnd,

		// The concatenation keeps a planner from scanning every record in the order of scopes. Garbage has the kind ''.
		selectDue: `SELECT due.scope, coalesce((SELECT kind FROM agenda_heads WHERE scope = due.scope AND ` + recordSet + ` = due.set_name), ''),
holder, record_count, earliest, latest
FROM (SELECT scope || '' AS scope, ` + recordSet + ` AS set_name, coalesce(` + holder + `, '') AS holder,
	count(*) AS record_count, min(wake) AS earliest, max(wake) AS latest
	FROM agenda_records WHERE wake <= $1 AND wake > $2 GROUP BY 1, 2, 3) AS due`,

		selectChangedHeads: selectChangedHeads,

		// Incrementing the revision also acquires the write lock. A rollback undoes it.
		lockHead: `INSERT INTO agenda_heads (scope, kind, generation, revision, pruned, record_set, change_id)
VALUES ($1, $2, $3, 1, 0, $4, ` + dialect.ChangeID + `)
ON CONFLICT (scope, kind) DO UPDATE SET revision = agenda_heads.revision + 1, change_id = excluded.change_id
RETURNING generation, revision, pruned, record_set, reserved_until`,

		// advanceHead is lockHead for a head that is at a given position, and neither locked nor reserved.
		advanceHead: `UPDATE agenda_heads SET revision = revision + 1, change_id = ` + dialect.ChangeID + ` WHERE ` +
			fmt.Sprintf(dialect.BulkRowFilter, BulkStart+`SELECT `+dialect.RowID+` FROM agenda_heads
WHERE scope = $1 AND kind = $2 AND generation = $3 AND revision = $4 AND reserved_until < $5 `+dialect.SkipLocked+BulkEnd) + `
RETURNING scope, kind, record_set`,

		replaceHead: `UPDATE agenda_heads SET generation = $3, revision = $4, pruned = 0, record_set = $5, reserved_until = 0,
change_id = ` + dialect.ChangeID + ` WHERE scope = $1 AND kind = $2`,

		deleteChunk: `DELETE FROM agenda_records WHERE ` + fmt.Sprintf(dialect.RowFilter,
			`SELECT `+dialect.RowID+` FROM agenda_records WHERE scope = $1 AND record_set = $2 LIMIT `+strconv.Itoa(maxChunkRecords)),
	}
}
