package sqlite

import (
	"context"
	"errors"
	"time"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

// A connectionQueue lends connections in the order of the requests. A nil element is a connection that is not open yet.
type connectionQueue chan *connection

func newConnectionQueue(size int) connectionQueue {
	queue := make(connectionQueue, size)
	for range size {
		queue <- nil
	}
	return queue
}

// receiveBefore returns store.ErrBusy once deadline passes.
func receiveBefore[T any](ctx context.Context, deadline time.Time, channel <-chan T) (value T, err error) {
	select {
	case value = <-channel:
		return value, nil
	default: // the uncontended path allocates no timer
	}
	select {
	case value = <-channel:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	case <-time.After(time.Until(deadline)):
		return value, store.ErrBusy
	}
}

func (queue connectionQueue) releaseConnection(c *connection) {
	if c != nil && c.hasFailed {
		_ = c.close() // the caller has the first error
		c = nil
	}
	queue <- c
}

// closeConnections waits until every connection is released.
func (queue connectionQueue) closeConnections() (err error) {
	for range cap(queue) {
		err = errors.Join(err, (<-queue).close())
		defer queue.releaseConnection(nil)
	}
	return err
}

type connectionPool struct {
	driver          *driver
	readers, writer connectionQueue
}

func newConnectionPool(d *driver, readerCount int) *connectionPool {
	return &connectionPool{d, newConnectionQueue(readerCount), newConnectionQueue(1)}
}

func (p *connectionPool) RunQuery(ctx context.Context, query sqlstore.Query) error {
	deadline := getLockDeadline()
	c, err := receiveBefore(ctx, deadline, p.readers)
	if err != nil {
		return err
	}
	c, err = p.driver.runFirstQuery(ctx, deadline, c, readerParameters, query)
	p.readers.releaseConnection(c)
	return err
}

func (p *connectionPool) Begin(ctx context.Context) (sqlstore.Tx, error) {
	deadline := getLockDeadline()
	c, err := receiveBefore(ctx, deadline, p.writer)
	if err != nil {
		return nil, err
	}
	// Each pool has at most one waiter here, so a heartbeat waits for at most one transaction.
	if err = p.driver.writeLock.acquire(ctx, deadline); err != nil {
		p.writer.releaseConnection(c)
		return nil, err
	}
	c, err = p.driver.runFirstQuery(ctx, deadline, c, writerParameters, sqlstore.Query{SQL: "BEGIN IMMEDIATE"})
	tx := transaction{c, p}
	if err != nil {
		tx.releaseLock()
		return nil, err
	}
	return tx, nil
}

func (p *connectionPool) closeConnections() error {
	return errors.Join(p.writer.closeConnections(), p.readers.closeConnections())
}
