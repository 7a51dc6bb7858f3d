package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/transform"

	"github.com/agenda/agenda/internal/text"
)

// trackerPaths lists where each tracker keeps its tasks, relative to a project or to the tracker's own directory.
var trackerPaths = []struct {
	format Format
	path   string
}{
	{FormatBeads, ".beads/issues.jsonl"},
	{FormatBeads, "issues.jsonl"},
	{FormatTaskMaster, ".taskmaster/tasks/tasks.json"},
	{FormatTaskMaster, "tasks/tasks.json"},
	{"", "tasks.json"}, // task-master's, or a saved file
	{FormatBacklog, "backlog/tasks"},
	{FormatMarkdown, "tasks.md"},
}

// checklistPatterns are tried in a directory that has none of trackerPaths.
var checklistPatterns = []string{"TODO.md", "*/tasks.md", "specs/*/tasks.md", ".kiro/specs/*/tasks.md"}

// resolvePath sets r.format if it is empty, and replaces a directory in r.path with the tracker's file in it.
func (r *reader) resolvePath() error {
	info, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if info.IsDir() && r.format != FormatAgenda {
		if info, err = r.resolveDirectory(); err != nil {
			return err
		}
	}
	switch {
	case r.format != "":
	case info.IsDir():
		r.format, err = detectDirectoryFormat(r.path)
	case !info.Mode().IsRegular():
		err = errors.New("the path is not a regular file")
	default:
		r.format, err = detectFileFormat(r.path)
	}
	return err
}

func (r *reader) resolveDirectory() (os.FileInfo, error) {
	var paths []string
	for _, tracker := range trackerPaths {
		path := filepath.Join(r.path, tracker.path)
		info, err := os.Stat(path)
		if err != nil || r.format != "" && tracker.format != "" && tracker.format != r.format {
			continue
		}
		if info.IsDir() {
			path = filepath.Dir(path) // includes the completed tasks
		}
		paths = append(paths, path)
	}
	if len(paths) == 0 && (r.format == "" || r.format == FormatMarkdown) {
		paths = listChecklists(r.path)
	}
	if len(paths) > 1 {
		return nil, errors.New("the directory has several sources; specify one of " + strings.Join(paths, ", "))
	}
	if len(paths) == 1 {
		r.path = paths[0]
	}
	return os.Stat(r.path)
}

// listChecklists returns nothing for a directory of Backlog.md.
func listChecklists(directory string) (paths []string) {
	if backlogPaths, _ := listBacklogFiles(directory); slices.ContainsFunc(backlogPaths, isBacklogFileName) {
		return nil
	}
	for _, pattern := range checklistPatterns {
		matches, _ := fs.Glob(os.DirFS(directory), pattern) // it fails only for an invalid pattern
		for _, match := range matches {
			paths = append(paths, filepath.Join(directory, match))
		}
	}
	return paths
}

func detectDirectoryFormat(directory string) (Format, error) {
	paths, err := listBacklogFiles(directory)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(paths, isBacklogFileName) {
		return FormatBacklog, nil
	}
	entries, err := os.ReadDir(directory)
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return hasExtension(entry.Name(), ".json") }) {
		return FormatAgenda, nil
	}
	return "", errors.Join(err, errors.New("the directory contains no task files; specify the file to import"))
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// Patterns are compiled on first use, because the command links this package and must start quickly.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var backlogHeaderPattern = compileLazily(`(?i)\A---\s*\n(?:[^-\n].*\n|-[^-].*\n|\n)*?id:\s*["']?[a-z]+-\d`)

// detectFileFormat reads only as much of the file as it needs.
func detectFileFormat(path string) (Format, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const prefixSize = 64 << 10
	input := bufio.NewReaderSize(transform.NewReader(file, newTextDecoder()), prefixSize)
	prefix, _ := input.Peek(prefixSize) // the parser reports a read error
	prefix = bytes.ReplaceAll(bytes.TrimSpace(prefix), []byte("\r"), []byte("\n"))
	isMarkdown := hasExtension(path, ".md") || hasExtension(path, ".markdown")
	switch {
	case len(prefix) == 0:
		return "", newLineError(1, "the file is empty")
	case hasExtension(path, ".jsonl"):
		return FormatBeads, nil
	case !isMarkdown && (prefix[0] == '{' || hasExtension(path, ".json")):
		return detectJSONFormat(io.LimitReader(input, maxFileSize), path)
	case backlogHeaderPattern().Match(prefix) && (isBacklogFileName(path) || bytes.Contains(prefix, []byte("\ncreated_date:"))):
		return FormatBacklog, nil
	case isMarkdown || checkboxLinePattern().Match(prefix):
		return FormatMarkdown, nil
	}
	return "", newLineError(1, "the content matches no format")
}

// detectJSONFormat distinguishes the JSON formats by the top-level members and the first task.
func detectJSONFormat(input io.Reader, path string) (Format, error) {
	// Malformed JSON goes to the parser that the path suggests, which reports the line.
	defaultFormat := FormatAgenda
	if strings.EqualFold(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), "tasks/tasks.json") {
		defaultFormat = FormatTaskMaster
	}
	parser := newJSONParser(input)
	switch token, _ := parser.decoder.ReadToken(); token.Kind() {
	case '[':
		if first, _ := parser.parseValue(); first.findMember("issue_type") != nil {
			return FormatBeads, nil
		}
		return "", newLineError(1, "a top-level JSON array matches no format")
	case '{':
	default:
		return defaultFormat, nil
	}
	for parser.decoder.PeekKind() != '}' {
		format, err := detectMemberFormat(parser, defaultFormat)
		if format != "" || err != nil {
			return cmp.Or(format, defaultFormat), nil //nolint:nilerr // the parser reports the error, with its line
		}
	}
	return "", newLineError(1, `the JSON object has no "tasks" array and matches no format`)
}

// detectMemberFormat reads one top-level member. It returns "" if that does not determine the format.
func detectMemberFormat(parser *jsonParser, defaultFormat Format) (Format, error) {
	token, err := parser.decoder.ReadToken()
	if err != nil {
		return "", err
	}
	switch name, kind := token.String(), parser.decoder.PeekKind(); {
	case name == "version" && kind == '0':
		return FormatAgenda, nil
	case isOneOf(name, "issue_type", "_type"):
		return FormatBeads, nil
	case isOneOf(name, "tasks") && kind == '[':
		return detectTaskListFormat(parser, defaultFormat), nil
	case kind == '{': // a tag or metadata
		value, err := parser.parseValue()
		if err != nil || len(findTags(name, value)) > 0 {
			return FormatTaskMaster, err
		}
		return "", nil
	}
	return "", parser.decoder.SkipValue()
}

func detectTaskListFormat(parser *jsonParser, defaultFormat Format) Format {
	_, _ = parser.decoder.ReadToken() // '[', which the caller has peeked
	first, _ := parser.parseValue()
	id := first.findMember("id")
	switch {
	case first.findMember("dependencyIds") != nil || first.findMember("history") != nil:
		return FormatAgenda
	case first.findMember("details") != nil || first.findMember("testStrategy") != nil || first.findMember("subtasks") != nil,
		id != nil && (id.isNumber || first.findMember("dependencies") != nil && strings.Trim(id.text, "0123456789") == ""):
		return FormatTaskMaster
	}
	return defaultFormat
}

// isOneOf reports whether name equals a candidate, ignoring separators and letter case.
func isOneOf(name string, candidates ...string) bool {
	return slices.ContainsFunc(candidates, func(candidate string) bool { return text.EqualNames(name, candidate) })
}
