package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds memory use: a parsed file takes several times its size.
const maxFileSize = 256 << 20

// parseFile calls parse with the text of the file at r.path.
func (r *reader) parseFile(parse func(content string) error) error {
	info, err := os.Stat(r.path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("the path is not a regular file")
	case info.Size() > maxFileSize:
		return fmt.Errorf("the file has %d bytes, and the limit is %d MiB", info.Size(), maxFileSize>>20)
	case info.ModTime().After(r.file.ModifiedAt):
		r.file.ModifiedAt = info.ModTime()
	}
	data, err := os.ReadFile(r.path)
	if err != nil {
		return err
	}
	content, err := decodeText(data)
	if err != nil {
		return err
	}
	return parse(content)
}

// getProjectPath returns path relative to the root of its project, so that it is equal in every clone. The root is the
// nearest directory with .git or .agenda, or else the working directory. For a path outside of those, it is the grandparent.
func getProjectPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	workingDirectory, _ := os.Getwd() // an absolute path needs none
	root := filepath.Dir(filepath.Dir(path))
	for child, directory := path, filepath.Dir(path); child != directory; child, directory = directory, filepath.Dir(directory) {
		_, err := os.Stat(filepath.Join(directory, ".git")) // a file in a linked worktree
		if err == nil || !isMissingDirectory(filepath.Join(directory, ".agenda")) {
			root = directory
			break
		} else if directory == workingDirectory {
			root = directory
		}
	}
	path, err = filepath.Rel(root, path)
	return filepath.ToSlash(path), err
}

// newTextDecoder removes a byte order mark, and converts UTF-16 that has one to UTF-8.
func newTextDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// decodeText returns data as UTF-8 with LF line endings.
func decodeText(data []byte) (string, error) {
	data, _, err := transform.Bytes(newTextDecoder(), data)
	if err != nil {
		return "", err
	}
	content := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	lineNumber := 0
	for line := range strings.Lines(content) {
		if lineNumber++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", newLineError(lineNumber, "the text is not UTF-8; save the file with that encoding")
		}
	}
	return content, nil
}
