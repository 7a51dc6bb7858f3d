package postgres_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
	"github.com/agenda/agenda/pkg/postgres"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool/store"
	"github.com/agenda/agenda/tool/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.RunTests(m)) }

func openStore(t *testing.T, address string) (store.Scope, *task.Pool) {
	db, err := postgres.Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	tasks, err := task.OpenPool(t.Context(), db.Scope("s"), task.Config{})
	require.NoError(t, err)
	return db.Scope("s"), tasks
}

func createTask(t *testing.T, tasks *task.Pool, key string) error {
	_, err := tasks.CreateTask(t.Context(), task.CreateInput{Key: key, Title: "t"})
	return err
}

func TestExample(t *testing.T) {
	address := pgtest.URL(t)
	_, err := postgres.OpenExisting(t.Context(), address)
	require.ErrorIs(t, err, store.ErrNotExist)
	t.Setenv("DATABASE_URL", address)
	Example()
	db, err := postgres.OpenExisting(t.Context(), address)
	require.NoError(t, err)
	defer db.Close()
	scopes, err := db.Scopes(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"chat-42"}, scopes)
}

// A lockedBuffer collects the log and every error.
type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func TestServerCrashLosesNoAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	// This default would lose the last commits, if agenda used it.
	cluster, log, inbox := pgtest.New(t), new(lockedBuffer), timer.NewInbox()
	pgtest.Exec(t, cluster.URL, "ALTER DATABASE postgres SET synchronous_commit = off")
	db, err := postgres.Config{Logger: slog.New(slog.NewTextHandler(log, nil))}.Open(t.Context(), cluster.URL)
	require.NoError(t, err)
	defer db.Close()
	_, tasks := openStore(t, cluster.URL)
	timers, err := timer.OpenPool(t.Context(), db.Scope("s"), inbox)
	require.NoError(t, err)
	defer timers.Close()

	var acknowledged sync.Map
	var successes [3]atomic.Int32
	var stop atomic.Bool
	var writers sync.WaitGroup
	for w := range successes {
		_, tasks := openStore(t, cluster.URL)
		writers.Go(func() {
			for i := 0; !stop.Load(); i++ {
				if key := fmt.Sprintf("w%d-%d", w, i); createTask(t, tasks, key) == nil {
					acknowledged.Store(key, true)
					successes[w].Add(1)
				} else {
					fmt.Fprintln(log, createTask(t, tasks, ""))
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	waitForProgress := func() {
		for w := range successes {
			before := successes[w].Load()
			require.Eventually(t, func() bool { return successes[w].Load() > before+20 }, time.Minute, time.Millisecond)
		}
	}
	waitForProgress()
	_, err = timers.Start(t.Context(), 300*time.Millisecond, "")
	require.NoError(t, err)
	cluster.Crash()
	time.Sleep(time.Second)
	cluster.Start()
	waitForProgress()
	stop.Store(true)
	writers.Wait()

	for key := range acknowledged.Range {
		_, err := tasks.GetTask(t.Context(), key.(string))
		require.NoError(t, err)
	}
	require.Eventually(t, func() bool {
		taken, _ := inbox.Take(t.Context())
		return len(taken) == 1
	}, time.Minute, 10*time.Millisecond)

	password, _ := pgtest.ParseURL(t, cluster.URL).User.Password()
	log.Lock()
	defer log.Unlock()
	require.Contains(t, log.String(), "cannot watch the store")
	require.NotContains(t, log.String(), password)
}

func TestNetworkFaults(t *testing.T) {
	t.Parallel()
	network := newProxy(t, pgtest.NewDatabase(t))
	_, tasks := openStore(t, network.url)

	for _, key := range []string{"first", "conditional"} {
		network.dropsCommitReply.Store(true)
		require.ErrorIs(t, createTask(t, tasks, key), store.ErrUnknownOutcome)
		_, err := tasks.GetTask(t.Context(), key)
		require.NoError(t, err, "the pool resolves the outcome before it answers")
	}

	network.dropsRequests.Store(true)
	require.ErrorContains(t, createTask(t, tasks, "b"), "has not answered")
	network.dropsRequests.Store(false)
	require.NoError(t, createTask(t, tasks, "b"))
}

func TestIdleClientLosesItsLock(t *testing.T) {
	t.Parallel()
	scope, tasks := openStore(t, pgtest.URL(t))
	tx, _, _, err := scope.Begin(t.Context(), "tasks", store.Position{})
	require.NoError(t, err)
	require.Eventually(t, func() bool { return createTask(t, tasks, "a") == nil }, time.Minute, time.Second)
	_, err = tx.Commit(t.Context(), store.Batch{Replace: true})
	require.Error(t, err)
	require.ErrorIs(t, createTask(t, tasks, "a"), task.ErrExists)
}

func TestOpenOnLeavesThePoolUnchanged(t *testing.T) {
	t.Parallel()
	address := pgtest.With(t, pgtest.URL(t), "default_transaction_isolation", "serializable")
	pool, err := pgxpool.New(t.Context(), pgtest.With(t, address, "default_query_exec_mode", "exec"))
	require.NoError(t, err)
	defer pool.Close()
	var writers sync.WaitGroup
	for range 3 {
		db, err := postgres.OpenOn(t.Context(), pool)
		require.NoError(t, err)
		tasks, err := task.OpenPool(t.Context(), db.Scope("s"), task.Config{})
		require.NoError(t, err)
		writers.Go(func() {
			for range 30 {
				assert.NoError(t, createTask(t, tasks, ""))
			}
			assert.NoError(t, db.Close())
		})
	}
	writers.Wait()
	var state string
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT count(*) || ' ' || current_setting('lock_timeout') FROM agenda_records").Scan(&state))
	require.Equal(t, "90 0", state)
}

func TestReadOnlyDatabaseRefusesWrites(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	_, tasks := openStore(t, address)
	require.NoError(t, createTask(t, tasks, "a"))
	_, tasks = openStore(t, pgtest.With(t, address, "default_transaction_read_only", "on"))
	require.ErrorContains(t, createTask(t, tasks, "b"), "read-only")
	_, err := tasks.GetTask(t.Context(), "a")
	require.NoError(t, err)
}

func TestOpenReadOnlyNeedsOnlySelect(t *testing.T) {
	t.Parallel()
	address, role := pgtest.NewDatabase(t), pgtest.GenerateName()
	_, err := postgres.OpenReadOnly(t.Context(), address)
	require.ErrorIs(t, err, store.ErrNotExist)
	_, writer := openStore(t, address)
	require.NoError(t, createTask(t, writer, "a"))
	pgtest.Exec(t, address, "CREATE ROLE "+role+"; GRANT SELECT ON ALL TABLES IN SCHEMA public TO "+role)

	db, err := postgres.OpenReadOnly(t.Context(), pgtest.With(t, address, "role", role))
	require.NoError(t, err)
	defer db.Close()
	tasks, err := task.OpenPool(t.Context(), db.Scope("s"), task.Config{})
	require.NoError(t, err)
	_, err = tasks.GetTask(t.Context(), "a")
	require.NoError(t, err)
	require.ErrorContains(t, createTask(t, tasks, "b"), "read-only")
}

func TestPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	address := pgtest.StartPgBouncer(t)
	var dbs []store.DB
	for range 2 {
		db, err := postgres.Open(t.Context(), address)
		require.NoError(t, err)
		defer db.Close()
		dbs = append(dbs, db)
	}
	require.NoError(t, storetest.CheckDB(t.Context(), dbs[0]))
	var writers sync.WaitGroup
	for i := range 16 {
		scope, value := dbs[i%2].Scope(fmt.Sprint(i)), `{"NULL", \é`+fmt.Sprint(i) // needs quoting in an array
		writers.Go(func() {
			var position store.Position
			for range 20 {
				records := []store.Record{{Key: "NULL", Value: value}}
				next, err := scope.(store.ConditionalCommitter).CommitIf(t.Context(), "tasks", position, store.Batch{Records: records})
				assert.NoError(t, err)
				batch, _, err := scope.Changes(t.Context(), "tasks", position)
				assert.NoError(t, err)
				assert.Equal(t, records, batch.Records)
				position = next
			}
		})
	}
	writers.Wait()
}

// The server's statistics show whether any frequent statement scans a table.
func TestFrequentStatementsUseIndexes(t *testing.T) {
	t.Parallel()
	const scopeCount = 20_000
	address := pgtest.NewDatabase(t)
	db, err := postgres.Open(t.Context(), address)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	pgtest.Exec(t, address, fmt.Sprintf(`
INSERT INTO agenda_heads SELECT i, 'timers', 1, 1, 0, 'set', 0, i %% 2 FROM generate_series(0, %d) AS i;
INSERT INTO agenda_records SELECT i %% 2 * i, 'set', i, 1, 1e13 + i, '{}' FROM generate_series(0, %[1]d) AS i;
ANALYZE`, scopeCount))
	countRowsRead := func() (rowCount int) {
		conn, err := pgx.Connect(t.Context(), address)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		require.Eventually(t, func() bool { // a session reports its statistics before it ends
			return conn.QueryRow(t.Context(), `SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables HAVING
(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend') = 1`).Scan(&rowCount) == nil
		}, time.Minute, 10*time.Millisecond)
		return rowCount
	}
	before := countRowsRead()

	db, err = postgres.Open(t.Context(), address)
	require.NoError(t, err)
	changed := make(chan bool, 1000)
	db.Scope("0").Watch("timers", func() { changed <- true })
	<-changed
	var writers sync.WaitGroup
	for i := range 8 {
		scope := db.Scope(fmt.Sprint(i))
		writers.Go(func() {
			position := store.Position{Generation: 1, Revision: 1}
			for range 30 { // enough for generic plans
				next, err := scope.(store.ConditionalCommitter).CommitIf(t.Context(), "timers", position, store.Batch{Records: []store.Record{{Key: "k", Value: "v"}}})
				assert.NoError(t, err)
				_, _, err = scope.Changes(t.Context(), "timers", position)
				assert.NoError(t, err)
				_, err = db.ListDue(t.Context(), time.Time{}, time.Now())
				assert.NoError(t, err)
				position = next
			}
		})
	}
	writers.Wait()
	<-changed
	require.NoError(t, db.Close())
	rowCount := countRowsRead() - before
	require.Positive(t, rowCount)
	require.Less(t, rowCount, scopeCount/2)
}

func TestErrorsAreOneLineWithoutThePassword(t *testing.T) {
	t.Parallel()
	u := pgtest.ParseURL(t, pgtest.NewDatabase(t))
	for _, address := range []string{
		"postgres://agenda:s3cret@" + u.Host + "/postgres",
		"postgres://agenda:s3cret@" + u.Host + "/postgres?sslmode=wrong",
		"postgres://agenda@" + u.Host + "/postgres?password=s3cret&pool_max_conns=x",
		"postgres://agenda:%zzs3cret@" + u.Host,
		"postgres://" + u.Host + "/s3cret@" + u.Host + "/postgres",
		"host=127.0.0.1 port=" + u.Port() + " user=agenda password=s3cret",
		"host=127.0.0.1 port=" + u.Port() + " password='s3cret",
	} {
		_, err := postgres.Open(t.Context(), address)
		require.Error(t, err)
		require.NotContains(t, fmt.Sprintf("%+v", err), "s3cret")
		require.NotRegexp(t, "[\t\n]", err.Error())
	}
}
