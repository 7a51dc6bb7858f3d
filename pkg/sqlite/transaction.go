package sqlite

import (
	"context"
	"fmt"
	"time"

	lib "modernc.org/sqlite/lib"

	"github.com/agenda/agenda/internal/sqlstore"
	"github.com/agenda/agenda/tool/store"
)

// SQLite has no queue for its lock. So a process that has written continuously
// for maxWriteBurst pauses for writePause, in which a waiting process acquires it.
const (
	maxWriteBurst = 250 * time.Millisecond
	writePause    = 2 * retryInterval
)

// A writeLock orders one driver's transactions.
type writeLock struct {
	free chan struct{} // holds a value while the lock is free
	// The lock guards these.
	burstStart, lastRelease time.Time
}

func (l *writeLock) acquire(ctx context.Context, deadline time.Time) error {
	if _, err := receiveBefore(ctx, deadline, l.free); err != nil {
		return err
	}
	if now := time.Now(); now.Sub(l.lastRelease) > writePause {
		l.burstStart = now
	}
	return nil
}

func (l *writeLock) release() {
	if l.lastRelease = time.Now(); l.lastRelease.Sub(l.burstStart) > maxWriteBurst {
		time.AfterFunc(writePause, func() { l.free <- struct{}{} })
	} else {
		l.free <- struct{}{}
	}
}

type transaction struct {
	*connection
	pool *connectionPool
}

// Commit checks the file before, so that no checkpoint writes into a replacement,
// and after, so that no write to a replaced file is acknowledged.
func (tx transaction) Commit() error {
	file := tx.pool.driver.file
	if err := file.checkDatabase(); err != nil {
		tx.Rollback()
		return err
	}
	defer tx.releaseLock()
	err := tx.RunQuery(context.Background(), sqlstore.Query{SQL: "COMMIT"})
	if err == nil {
		err = file.checkDatabaseAndLog()
	} else if getResultCode(err) != lib.SQLITE_IOERR { // after an I/O error the log may hold the commit, unsynced
		tx.hasFailed = true
		return err
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", store.ErrUnknownOutcome, err)
	}
	return nil
}

func (tx transaction) Rollback() {
	defer tx.releaseLock()
	_ = tx.RunQuery(context.Background(), sqlstore.Query{SQL: "ROLLBACK"}) // after an error the connection is closed, which rolls back
}

func (tx transaction) releaseLock() {
	tx.pool.writer.releaseConnection(tx.connection)
	tx.pool.driver.writeLock.release()
}
