package replica

import (
	"context"
	"errors"
	"fmt"

	"github.com/agenda/agenda/tool/store"
)

var errStorePanicked = errors.New("the store panicked")

// A recoveringScope turns the panics of a host's store into errors, because
// pools also call it from background goroutines, where a panic ends the process.
type recoveringScope struct{ store.Scope }

type recoveringTx struct{ store.Tx }

type recoveringCommitter struct{ store.ConditionalCommitter }

func recoverAs(sentinel error, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", sentinel, cause)
	}
}

func (s recoveringScope) Changes(ctx context.Context, kind string, since store.Position) (_ store.Batch, _ store.Position, err error) {
	defer recoverAs(errStorePanicked, &err)
	return s.Scope.Changes(ctx, kind, since)
}

func (s recoveringScope) Begin(ctx context.Context, kind string, since store.Position) (_ store.Tx, _ store.Batch, _ store.Position, err error) {
	defer recoverAs(errStorePanicked, &err)
	tx, batch, position, err := s.Scope.Begin(ctx, kind, since)
	return recoveringTx{tx}, batch, position, err
}

func (c recoveringCommitter) CommitIf(ctx context.Context, kind string, expected store.Position, batch store.Batch) (_ store.Position, err error) {
	defer recoverAs(store.ErrUnknownOutcome, &err)
	return c.ConditionalCommitter.CommitIf(ctx, kind, expected, batch)
}

func (tx recoveringTx) Commit(ctx context.Context, batch store.Batch) (_ store.Position, err error) {
	defer recoverAs(store.ErrUnknownOutcome, &err)
	return tx.Tx.Commit(ctx, batch)
}

func (tx recoveringTx) Rollback() {
	defer recoverAs(errStorePanicked, new(error))
	tx.Tx.Rollback()
}
