package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var newContent = strings.Repeat("new", 100_000)

func writeContent(w io.Writer) error {
	_, err := io.WriteString(w, newContent)
	return err
}

func TestAFailureAtAnyStepLeavesAWholeFile(t *testing.T) {
	errInjected := errors.New("injected")
	newFailingSync := func(failAt int) func(*os.File) error {
		return func(f *os.File) error {
			if failAt--; failAt == 0 {
				return errInjected
			}
			return f.Sync()
		}
	}
	createReadOnly := func(directory, pattern string) (*os.File, error) {
		f, err := os.CreateTemp(directory, pattern)
		require.NoError(t, errors.Join(err, f.Close()))
		return os.Open(f.Name())
	}
	writeThenFail := func(w io.Writer) error { return errors.Join(writeContent(w), errInjected) }
	for name, c := range map[string]struct {
		fileSystem   fileSystem
		writeContent func(io.Writer) error
		expected     string
	}{
		"create":         {fileSystem{func(string, string) (*os.File, error) { return nil, errInjected }, (*os.File).Sync, os.Rename}, writeContent, "old"},
		"write":          {fileSystem{createReadOnly, (*os.File).Sync, os.Rename}, writeContent, "old"},
		"content":        {fileSystem{os.CreateTemp, (*os.File).Sync, os.Rename}, writeThenFail, "old"},
		"sync":           {fileSystem{os.CreateTemp, newFailingSync(1), os.Rename}, writeContent, "old"},
		"rename":         {fileSystem{os.CreateTemp, (*os.File).Sync, func(string, string) error { return errInjected }}, writeContent, "old"},
		"sync directory": {fileSystem{os.CreateTemp, newFailingSync(2), os.Rename}, writeContent, newContent},
	} {
		t.Run(name, func(t *testing.T) {
			if c.expected == newContent && runtime.GOOS == "windows" {
				t.Skip("Windows cannot sync a directory")
			}
			path := filepath.Join(t.TempDir(), "file")
			require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
			require.Error(t, c.fileSystem.write(path, c.writeContent))
			actual, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, c.expected, string(actual))
			entries, err := os.ReadDir(filepath.Dir(path))
			require.NoError(t, err)
			require.Len(t, entries, 1, "no temporary file may be left")
		})
	}
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := filepath.Join(t.TempDir(), "file")
	getMode := func() os.FileMode {
		info, err := os.Stat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	require.NoError(t, Write(path, func(io.Writer) error { return nil }))
	require.EqualValues(t, 0o600, getMode())

	require.NoError(t, errors.Join(os.Chmod(path, 0o644), os.Symlink(path, path+".link"), Write(path+".link", writeContent)))
	require.EqualValues(t, 0o644, getMode())
	require.Equal(t, newContent, string(must(os.ReadFile(path))))
	require.ErrorContains(t, Write(filepath.Dir(path), writeContent), "not a regular file")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
