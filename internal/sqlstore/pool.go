package sqlstore

import (
	"context"

	"github.com/agenda/agenda/tool/store"
)

// A batchingPool adds batched reads to a driver's pool. It refuses all calls
// after Close, and transactions in ModeReadOnly.
type batchingPool struct {
	db           *database
	connections  ConnectionPool
	headReader   batcher[*headRequest]
	changeReader batcher[*changeRequest]
}

func (db *database) newBatchingPool(connections ConnectionPool) *batchingPool {
	p := &batchingPool{db: db, connections: connections}
	maxRunning := db.driver.GetDialect().MaxConcurrentReads
	p.headReader = batcher[*headRequest]{maxRunning: maxRunning, run: func(ctx context.Context, requests ...*headRequest) error {
		return readHeads(ctx, p, requests...)
	}}
	p.changeReader = batcher[*changeRequest]{maxRunning: maxRunning, run: func(ctx context.Context, requests ...*changeRequest) error {
		return db.readChanges(ctx, p, requests...)
	}}
	return p
}

func (p *batchingPool) RunQuery(ctx context.Context, query Query) error {
	if p.db.ctx.Err() != nil {
		return store.ErrClosed
	}
	return p.connections.RunQuery(ctx, query)
}

func (p *batchingPool) Begin(ctx context.Context) (Tx, error) {
	switch {
	case p.db.ctx.Err() != nil:
		return nil, store.ErrClosed
	case p.db.options.Mode == ModeReadOnly:
		return nil, store.ErrReadOnly
	}
	return p.connections.Begin(ctx)
}
