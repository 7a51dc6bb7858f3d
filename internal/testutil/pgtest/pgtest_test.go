package pgtest

import "testing"

// `make test` shows this test's reason for skipping.
func TestServerProgramsAreInstalled(t *testing.T) {
	requireProgram(t, "initdb")
	requireProgram(t, "pgbouncer")
}
