package browsertest

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// `make test` prints this test's reason for skipping.
func TestFindExecutableReturnsChromium(t *testing.T) {
	version, err := exec.CommandContext(t.Context(), findExecutable(t), "--version").Output()
	require.NoError(t, err)
	require.Contains(t, string(version), "Chrom")
}
