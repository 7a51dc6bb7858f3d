package task

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

const maxFileSize int64 = 2 << 30

var errTooManyTasks = validation.New(ErrFull, "", "it has more than %d tasks, which is the limit", maxTasks)

// readRecords reads a saved file, or a directory with a file for each task.
func readRecords(path string, progress progressReporter) ([]*record, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readTaskDirectory(path)
	}
	file, err := readJSONFile(path)
	if err != nil {
		return nil, err
	}
	spans, err := file.findTasks()
	if err != nil {
		return nil, err
	}
	records := make([]*record, len(spans))
	for i, span := range spans {
		if records[i], err = decodeSavedTask(file[span.start:span.end]); err != nil {
			return nil, fmt.Errorf("line %d: %w", file.getLineNumber(span.start), err)
		}
		if err := progress.reportCount(StageReading, i+1, len(spans)); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// readTaskDirectory reads the JSON files in the order of their names.
func readTaskDirectory(directory string) ([]*record, error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return e.Name()[0] == '.' || !strings.EqualFold(filepath.Ext(e.Name()), ".json")
	})
	if len(entries) == 0 { // more likely the wrong directory than a request to delete every task
		return nil, errors.New("the directory has no .json file")
	} else if len(entries) > maxTasks {
		return nil, errTooManyTasks
	}
	records := make([]*record, len(entries))
	for i, entry := range entries {
		file, err := readJSONFile(filepath.Join(directory, entry.Name()))
		if err == nil {
			records[i], err = decodeSavedTask(file)
		}
		if err != nil {
			return nil, fmt.Errorf("file %q: %w", entry.Name(), err)
		}
	}
	return records, nil
}

// A jsonFile is the content of a file, without a byte order mark.
type jsonFile []byte

type span struct{ start, end int64 }

func readJSONFile(path string) (jsonFile, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileSize:
		return nil, validation.New(ErrFull, "", "it has %d bytes, and the limit is 2 GiB", info.Size())
	}
	data, err := os.ReadFile(path)
	file := jsonFile(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err == nil && !utf8.Valid(file) {
		before, _, _ := bytes.Cut(bytes.ToValidUTF8(file, []byte{0}), []byte{0})
		err = fmt.Errorf("line %d: not valid JSON: the text is not UTF-8", file.getLineNumber(int64(len(before))))
	}
	return file, err
}

func (f jsonFile) getLineNumber(offset int64) int {
	return 1 + bytes.Count(f[:min(offset, int64(len(f)))], []byte("\n"))
}

// findTasks checks the file's syntax and its top level, and returns where each task is.
func (f jsonFile) findTasks() (spans []span, err error) {
	// The file is UTF-8, so the first option only admits a lone surrogate. decodeSavedTask reports duplicate names.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(f), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var versionError, memberError error
	hasTasks, hasVersion := false, false
	token, err := decoder.ReadToken()
	for isObject := token.Kind() == '{'; isObject && err == nil && decoder.PeekKind() != '}'; {
		if token, err = decoder.ReadToken(); err != nil {
			break
		}
		switch name, offset := token.String(), decoder.InputOffset(); {
		case name == "tasks" && !hasTasks && decoder.PeekKind() == '[':
			hasTasks = true
			spans, err = readSpans(decoder)
		case name == "version" && !hasVersion:
			var version jsontext.Value
			version, err = decoder.ReadValue()
			hasVersion, versionError = true, checkVersion(version, f.getLineNumber(offset))
		default:
			if err = decoder.SkipValue(); memberError == nil && (name != "tasks" || hasTasks) {
				memberError = fmt.Errorf("line %d: key %s is unknown or there twice", f.getLineNumber(offset), text.Quote(name))
			}
		}
	}
	if err == nil && hasTasks {
		err = readEnd(decoder)
	}
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("line %d: not valid JSON: %w", f.getLineNumber(syntaxError.ByteOffset), syntaxError.Err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if err = cmp.Or(err, versionError, memberError); err == nil && !hasTasks {
		err = errors.New(`line 1: the file must be an object like {"version": 2, "tasks": [...]}`)
	}
	return spans, err
}

// readSpans reads an array.
func readSpans(decoder *jsontext.Decoder) (spans []span, err error) {
	for _, err = decoder.ReadToken(); err == nil && decoder.PeekKind() != ']'; {
		if len(spans) == maxTasks {
			return nil, errTooManyTasks
		}
		var value jsontext.Value
		value, err = decoder.ReadValue()
		spans = append(spans, span{decoder.InputOffset() - int64(len(value)), decoder.InputOffset()})
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return spans, err
}

// readEnd reads the closing brace, and returns io.EOF if nothing follows.
func readEnd(decoder *jsontext.Decoder) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	_, err := decoder.ReadToken()
	if err == nil {
		return &jsontext.SyntacticError{ByteOffset: decoder.InputOffset(), Err: errors.New("more text follows the object")}
	}
	return err
}

func checkVersion(value jsontext.Value, lineNumber int) error {
	switch version, _ := strconv.ParseFloat(string(value), 64); {
	case version > fileVersion:
		return fmt.Errorf("line %d: version %s is newer than this release reads (%d); upgrade agenda", lineNumber, value, fileVersion)
	case version != 1 && version != fileVersion:
		return fmt.Errorf("line %d: version must be the number 1 or %d", lineNumber, fileVersion)
	}
	return nil
}

// savedTaskOptions accept what an editor or another program may write: any ISO 8601 time, and a lone surrogate.
var savedTaskOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true),
	json.WithUnmarshalers(json.UnmarshalFunc(func(value []byte, t *time.Time) (err error) {
		var s *string
		if err = json.Unmarshal(value, &s); err == nil && s != nil {
			*t, err = parseSavedTime(*s)
		}
		return err
	})))

func decodeSavedTask(value []byte) (*record, error) {
	saved := struct {
		*record
		DirectoryDependencies []string       `json:"dependencies"`
		Extensions            jsontext.Value `json:"extensions"`
	}{record: &record{Fields: new(Fields)}}
	if jsontext.Value(value).Kind() != '{' {
		return nil, errors.New("a task must be a JSON object")
	}
	r, err := saved.record, describeDecodeError(json.Unmarshal(value, &saved, savedTaskOptions))
	switch {
	case err != nil:
	case r.Unknown != nil:
		decoder := jsontext.NewDecoder(bytes.NewBuffer(r.Unknown))
		_, _ = decoder.ReadToken() // it is an object with a member
		name, _ := decoder.ReadToken()
		err = fmt.Errorf("key %s is unknown", text.Quote(name.String()))
	case saved.DirectoryDependencies != nil && r.Dependencies != nil:
		err = errors.New(`key "dependencies" is there twice, once as "dependencyIds"`)
	case r.SequenceNumber < 0:
		err = errors.New(`key "number" must be a positive integer`)
	case len(r.Wakeups) > 4*maxWakeupCount:
		err = errors.New(`key "wakeups" has too many items`)
	default:
		r.Dependencies = append(r.Dependencies, saved.DirectoryDependencies...)
		err = cmp.Or(r.restoreExtensions(saved.Extensions), r.normalizeSaved())
	}
	if err != nil {
		return nil, fmt.Errorf("task %s: %w", text.Quote(cmp.Or(r.ID, r.Title)), err)
	}
	return r, nil
}

// restoreExtensions keeps the members that a later release wrote, provided that the record still decodes with them.
func (r *record) restoreExtensions(extensions jsontext.Value) error {
	if extensions == nil {
		return nil
	}
	probe := record{Fields: new(Fields)}
	if json.Unmarshal(extensions, &probe) != nil || probe.Unknown.Compact() != nil || extensions.Compact() != nil || !bytes.Equal(probe.Unknown, extensions) {
		return errors.New(`key "extensions" must be an object of keys that this release does not know`)
	}
	r.Unknown = extensions
	return nil
}

// describeDecodeError names the member, and not the Go type.
func describeDecodeError(err error) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("key %s is there twice", text.Quote(e.JSONPointer.LastToken()))
	} else if ok {
		return fmt.Errorf("not valid JSON: %w", e.Err)
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	if !ok || e.GoType == nil {
		return err
	}
	expected := "a string"
	switch goType := e.GoType; {
	case goType == reflect.TypeFor[timestamp](), goType == reflect.TypeFor[time.Time](), goType == reflect.TypeFor[*time.Time]():
		expected = "a time such as 2027-01-04T17:33:05.123Z"
	case goType == reflect.TypeFor[[]string]():
		expected = "a list of strings"
	case goType.Kind() == reflect.Int64:
		expected = "an integer"
	case goType.Kind() != reflect.String:
		expected = "as Save wrote it"
	}
	return fmt.Errorf("key %s must be %s", text.Quote(strings.TrimPrefix(string(e.JSONPointer), "/")), expected)
}
