// Package pgtest gives tests a real PostgreSQL server, and a real PgBouncer.
package pgtest

import (
	"context"
	"crypto/rand"
	"flag"
	"log"
	"net/url"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// getSharedCluster is nil outside [RunTests].
var getSharedCluster func() (*Cluster, error)

// RunTests is for TestMain. It makes the package's tests share one cluster, which
// does not sync. They mostly wait, so it runs more of them at once than there are CPUs.
func RunTests(m *testing.M) (exitCode int) {
	parallelism := "12"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		parallelism = "3" // SQLite is then so slow that more tests would exceed the lock timeout
	}
	if err := flag.Set("test.parallel", parallelism); err != nil { // the command line is parsed later, and overrides it
		log.Fatal(err)
	}
	shared := new(Cluster)
	getSharedCluster = sync.OnceValues(func() (*Cluster, error) { return shared, shared.create("-c fsync=off -c max_connections=400") })
	exitCode = m.Run()
	if err := shared.remove(); err != nil {
		log.Fatal(err)
	}
	return exitCode
}

// URL returns the address of an empty schema: in the database that AGENDA_TEST_POSTGRES_URL
// names, in the shared cluster under [RunTests], or else in a cluster of its own.
func URL(t testing.TB) string {
	address, schema := os.Getenv("AGENDA_TEST_POSTGRES_URL"), GenerateName()
	switch {
	case address != "":
		t.Cleanup(func() { Exec(t, address, "DROP SCHEMA "+schema+" CASCADE") })
	case getSharedCluster == nil:
		return New(t).URL
	default:
		address = getSharedURL(t)
	}
	Exec(t, address, "CREATE SCHEMA "+schema)
	return With(t, address, "search_path", schema)
}

// NewDatabase returns a superuser's URL of an empty database. It is slower than [URL].
func NewDatabase(t testing.TB) string {
	if getSharedCluster == nil {
		return New(t).URL
	}
	address, name := ParseURL(t, getSharedURL(t)), GenerateName()
	Exec(t, address.String(), "CREATE DATABASE "+name)
	address.Path = "/" + name
	return address.String()
}

func getSharedURL(t testing.TB) string {
	requireProgram(t, "initdb")
	cluster, err := getSharedCluster()
	require.NoError(t, err)
	return cluster.URL
}

// GenerateName returns a unique SQL identifier.
func GenerateName() string { return "agenda_test_" + strings.ToLower(rand.Text()) }

// ParseURL fails the test if address is invalid.
func ParseURL(t testing.TB, address string) *url.URL {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed
}

// With returns address with one more option.
func With(t testing.TB, address, option, value string) string {
	parsed := ParseURL(t, address)
	query := parsed.Query()
	query.Set(option, value)
	parsed.RawQuery = query.Encode()
	return parsed.String()
}

// Exec runs statements on a connection of their own.
func Exec(t testing.TB, address, sql string) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	require.NoError(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	require.NoError(t, err)
}
