package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/pgtest"
)

func TestMain(m *testing.M) {
	if os.Getenv(replicaVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestEveryWakeupArrivesAfterAKill(t *testing.T) {
	for name, getLocation := range map[string]func(testing.TB) string{
		"sqlite": func(t testing.TB) string { return filepath.Join(t.TempDir(), "agenda.db") }, "postgres": pgtest.URL,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			var out strings.Builder
			require.NoError(t, runDemo(ctx, &out, getLocation(t), 20))
			require.Regexp(t, `^Killed a replica.*\nAll 20 conversations were woken`, out.String())
		})
	}
}
