package sqlstore

import (
	"context"
	"time"

	"github.com/agenda/agenda/tool/store"
)

// A dueRow counts the due records of one scope, kind and holder.
type dueRow struct {
	streamID
	holder           string
	count            int
	earliest, latest int64
}

func (row *dueRow) getDestinations() []any {
	return []any{&row.scope, &row.kind, &row.holder, &row.count, &row.earliest, &row.latest}
}

func (db *database) ListDue(ctx context.Context, after, deadline time.Time) ([]store.DueGroup, error) {
	groups, err := db.listDue(ctx, after, deadline)
	return groups, db.wrapError(err)
}

func (db *database) listDue(ctx context.Context, after, deadline time.Time) (groups []store.DueGroup, err error) {
	rows, err := queryRows(ctx, db.pool, (*dueRow).getDestinations, db.statements.selectDue, deadline.UnixMilli(), after.UnixMilli())
	if err != nil {
		return nil, err
	}
	totals := map[streamID]dueRow{}
	for _, row := range rows {
		isHeld, err := db.heartbeats.Load().IsAlive(ctx, row.holder)
		if err != nil {
			return nil, err
		}
		if isHeld || row.kind == "" {
			continue
		}
		if total, exists := totals[row.streamID]; exists {
			row.count, row.earliest, row.latest = row.count+total.count, min(row.earliest, total.earliest), max(row.latest, total.latest)
		}
		totals[row.streamID] = row
	}
	for _, total := range totals {
		groups = append(groups, store.DueGroup{
			Scope: total.scope, Kind: total.kind, Count: total.count,
			Earliest: time.UnixMilli(total.earliest), Latest: time.UnixMilli(total.latest),
		})
	}
	return groups, nil
}
