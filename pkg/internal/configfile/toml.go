package configfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A TOML is a TOML document.
//
// Its methods take a dotted key of bare names, such as "mcp_servers.agenda.args".
// They do nothing after the first error, which [EditTOML] returns.
type TOML struct {
	content string
	err     error
}

// A statement is a table header or a key/value pair.
type statement struct {
	path        []string // the full key
	tableLength int      // how many elements of path come from the header
	start, end  int      // the offsets of its lines, a trailing comment included
	valueEnd    int      // the offset after a pair's value
}

func (s statement) isHeader() bool { return s.tableLength == len(s.path) }

// EditTOML returns the change that edit makes to the TOML file at path.
func EditTOML(path string, edit func(*TOML) error) (Change, error) {
	return Edit(path, func(content string) (string, error) { return editTOMLText(content, edit) })
}

func editTOMLText(content string, edit func(*TOML) error) (string, error) {
	if _, err := decodeTOML(content); err != nil {
		return "", err
	}
	addedNewline := ""
	if content != "" && !strings.HasSuffix(content, "\n") {
		addedNewline = "\n"
	}
	document := &TOML{content: content + addedNewline}
	err := edit(document)
	return strings.TrimSuffix(document.content, addedNewline), cmp.Or(document.err, err)
}

func decodeTOML(content string) (root map[string]any, err error) {
	err = toml.Unmarshal([]byte(content), &root)
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := decodeErr.Position()
		return nil, fmt.Errorf("invalid TOML: line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return root, err
}

// Get decodes the value of key. isPresent is false if there is none.
func (d *TOML) Get[T any](key string) (value T, isPresent bool) {
	root, err := decodeTOML(d.content)
	var found any = root
	for name := range strings.SplitSeq(key, ".") {
		table, _ := found.(map[string]any)
		found = table[name]
	}
	if d.err = cmp.Or(d.err, err); found == nil || d.err != nil {
		return value, false
	}
	var wrapper struct{ Value T }
	encoded, err := toml.Marshal(struct{ Value any }{found})
	if err = cmp.Or(err, toml.Unmarshal(encoded, &wrapper)); err != nil {
		d.err = fmt.Errorf("%s has an unexpected type: %w", key, err)
	}
	return wrapper.Value, d.err == nil
}

// Set sets key, and creates its table. It leaves an equal value as it is
// written. A new pair gets comment, unless that is empty.
func (d *TOML) Set[T any](key string, value T, comment string) {
	if existing, isPresent := d.Get[T](key); d.err != nil || isPresent && reflect.DeepEqual(existing, value) {
		return
	}
	path, statements := strings.Split(key, "."), d.listStatements()
	table := path[:len(path)-1]
	formatPair := func(tableLength int) string {
		var encoded strings.Builder
		d.err = cmp.Or(d.err, toml.NewEncoder(&encoded).SetTablesInline(true).Encode(map[string]T{"v": value}))
		return strings.Join(path[tableLength:], ".") + strings.TrimSpace(encoded.String())[len("v"):]
	}
	lineEnd := "\n"
	if comment != "" {
		lineEnd = " # " + comment + "\n"
	}
	if index := slices.IndexFunc(statements, func(s statement) bool { return slices.Equal(s.path, path) }); index >= 0 {
		s := statements[index]
		d.replaceRange(key, s.start, s.valueEnd, formatPair(s.tableLength))
		return
	}
	for _, s := range slices.Backward(statements) {
		if hasPrefix(s.path, table) && s.tableLength <= len(table) {
			d.replaceRange(key, s.end, s.end, formatPair(s.tableLength)+lineEnd)
			return
		}
	}
	if len(table) == 0 {
		d.replaceRange(key, 0, 0, formatPair(0)+lineEnd)
		return
	}
	header := "[" + strings.Join(table, ".") + "]\n"
	if d.content != "" {
		header = "\n" + header
	}
	d.replaceRange(key, len(d.content), len(d.content), header+formatPair(len(table))+lineEnd)
}

// GetComment returns the comment that follows the value of key on its line.
func (d *TOML) GetComment(key string) string {
	for _, s := range d.listStatements() {
		if !s.isHeader() && slices.Equal(s.path, strings.Split(key, ".")) {
			return strings.Trim(d.content[s.valueEnd:s.end], "#"+whitespace)
		}
	}
	return ""
}

// Delete removes a pair, or a table with its subtables. Comments on lines of their own stay.
func (d *TOML) Delete(key string) {
	for _, s := range slices.Backward(d.listStatements()) {
		if d.err == nil && hasPrefix(s.path, strings.Split(key, ".")) {
			if s.isHeader() && strings.HasSuffix(d.content[:s.start], "\n\n") {
				s.start--
			}
			d.content = d.content[:s.start] + d.content[s.end:]
		}
	}
	if _, isPresent := d.Get[any](key); isPresent {
		d.err = newInlineTableError(key)
	}
}

func (d *TOML) replaceRange(key string, start, end int, replacement string) {
	d.content = d.content[:start] + replacement + d.content[end:]
	if _, err := decodeTOML(d.content); err != nil {
		d.err = cmp.Or(d.err, newInlineTableError(key))
	}
}

func newInlineTableError(key string) error {
	return fmt.Errorf("cannot edit %s: define the tables above it with [headers], not as inline values", key)
}

// listStatements requires that the content is valid, and ends with a newline.
func (d *TOML) listStatements() (statements []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(d.content)); parser.NextExpression(); {
		node := parser.Expression()
		var key []string
		span := node.Raw
		for names := node.Key(); names.Next(); {
			if key = append(key, string(names.Node().Data)); node.Kind != unstable.KeyValue {
				span = names.Node().Raw
			}
		}
		if node.Kind != unstable.KeyValue {
			table, key = key, nil
		}
		valueEnd := int(span.Offset + span.Length)
		statements = append(statements, statement{
			path: slices.Concat(table, key), tableLength: len(table), valueEnd: valueEnd,
			start: strings.LastIndexByte(d.content[:span.Offset], '\n') + 1,
			end:   valueEnd + strings.IndexByte(d.content[valueEnd:], '\n') + 1,
		})
	}
	return statements
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
