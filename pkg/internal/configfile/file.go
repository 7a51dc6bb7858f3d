// Package configfile edits other programs' JSON and TOML files. An edit changes
// only the bytes of its own entry, so comments and formatting are preserved.
package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/agenda/agenda/internal/atomicfile"
)

const byteOrderMark = "\ufeff"

// A Change is the old and the new content of a file. Empty content stands for a file that does not exist.
type Change struct {
	Path     string
	Old, New string
}

// Edit returns the change that edit makes to the file at path, without writing
// it. edit gets the content without a byte order mark, and with LF line endings
// if all of the file's are CRLF. Both are restored in its result.
func Edit(path string, edit func(content string) (string, error)) (Change, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	if !utf8.Valid(data) {
		return Change{}, fmt.Errorf("%s: the encoding is not UTF-8", path)
	}
	content, hasByteOrderMark := strings.CutPrefix(string(data), byteOrderMark)
	lineCount := bytes.Count(data, []byte("\n"))
	isCRLF := lineCount > 0 && lineCount == bytes.Count(data, []byte("\r\n"))
	if isCRLF {
		content = strings.ReplaceAll(content, "\r\n", "\n")
	}
	if content, err = edit(content); err != nil {
		return Change{}, fmt.Errorf("%s: %w", path, err)
	}
	if isCRLF {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if hasByteOrderMark && content != "" {
		content = byteOrderMark + content
	}
	return Change{path, string(data), content}, nil
}

// Apply writes the new content atomically, or deletes the file if that is
// empty. It follows a symbolic link, and deletes none.
func (c Change) Apply() error {
	if c.New == "" && !isSymlink(c.Path) {
		return os.Remove(c.Path)
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(c.Path, func(w io.Writer) error {
		_, err := io.WriteString(w, c.New)
		return err
	})
}

// FormatDiff returns a unified diff. It has no context lines, since those may hold credentials.
func (c Change) FormatDiff() (string, error) {
	return udiff.ToUnified(c.Path, c.Path, c.Old, udiff.Lines(c.Old, c.New), 0)
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
