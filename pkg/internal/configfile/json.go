package configfile

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const emptyJSON = "{}\n"

// A JSON is a JSON object that may have comments and trailing commas.
//
// Its methods take a JSON Pointer, such as "/hooks/Stop/0". They do nothing
// after the first error, which [EditJSON] returns.
type JSON struct {
	root       hujson.Value
	indentUnit string
	err        error
}

// EditJSON returns the change that edit makes to the JSON file at path. A file
// from which edit deletes the last member is deleted.
func EditJSON(path string, edit func(*JSON) error) (Change, error) {
	return Edit(path, func(content string) (string, error) {
		edited, err := editJSONText(content, edit)
		if edited == emptyJSON && content != emptyJSON && !isSymlink(path) {
			edited = ""
		}
		return edited, err
	})
}

func editJSONText(content string, edit func(*JSON) error) (string, error) {
	source := content
	if strings.TrimSpace(content) == "" {
		source = emptyJSON
	}
	root, err := hujson.Parse([]byte(source))
	if err != nil {
		return "", fmt.Errorf("invalid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return "", errors.New("the top-level value must be an object")
	}
	if err := decodeValue(&root, new(jsontext.Value)); err != nil { // a duplicate name
		return "", fmt.Errorf("invalid JSON: %w", err)
	}
	document := &JSON{root: root, indentUnit: "  "}
	if len(object.Members) > 0 {
		indent, _ := getIndent(object.Members[0].Name.BeforeExtra)
		document.indentUnit = cmp.Or(indent, document.indentUnit)
	}
	if err := edit(document); err != nil || document.err != nil {
		return "", cmp.Or(document.err, err)
	}
	if edited := document.root.String(); edited != source {
		return edited, nil
	}
	return content, nil
}

func decodeValue[T any](value *hujson.Value, target *T) error {
	standard := value.Clone()
	standard.Minimize()
	return json.Unmarshal(standard.Pack(), target, jsontext.AllowInvalidUTF8(true)) // JavaScript writes lone surrogates
}

// Get decodes the value at pointer. isPresent is false if there is none.
func (d *JSON) Get[T any](pointer jsontext.Pointer) (value T, isPresent bool) {
	found := d.root.Find(string(pointer))
	if found == nil || d.err != nil {
		return value, false
	}
	if err := decodeValue(found, &value); err != nil {
		d.err = fmt.Errorf("%s has an unexpected type: %w", pointer, err)
	}
	return value, d.err == nil
}

// Set sets an object's member, and creates the objects above it. It leaves an equal value as it is written.
func (d *JSON) Set[T any](pointer jsontext.Pointer, value T) {
	encoded := d.encodeValue(value)
	existing, isPresent := d.Get[jsontext.Value](pointer)
	switch {
	case d.err != nil:
	case !isPresent:
		d.addChild(pointer.Parent(), '{', pointer.LastToken(), encoded)
	case !IsEqualJSON(existing, encoded):
		d.root.Find(string(pointer)).Value = d.formatValue(encoded, "", false)
	}
}

// Append adds an element to an array, and creates that and the objects above it.
func (d *JSON) Append[T any](pointer jsontext.Pointer, value T) {
	if encoded := d.encodeValue(value); d.err == nil {
		d.addChild(pointer, '[', "", encoded)
	}
}

// Delete removes a value, if it is present, and each object or array above it that becomes empty.
func (d *JSON) Delete(pointer jsontext.Pointer) {
	if d.err != nil || d.root.Find(string(pointer)) == nil {
		return
	}
	parent := d.root.Find(string(pointer.Parent()))
	c := newContainer(parent)
	index, _ := strconv.Atoi(pointer.LastToken())
	if parent.Value.Kind() == '{' {
		index = slices.IndexFunc(c.children, func(child hujson.ObjectMember) bool {
			return child.Name.Value.(hujson.Literal).String() == pointer.LastToken()
		})
	}
	c.deleteChild(index)
	c.storeIn(parent)
	if len(c.children) == 0 && len(c.closingExtra) == 0 && pointer.Parent() != "" {
		d.Delete(pointer.Parent())
	}
}

// IsEqualJSON reports whether a and b differ only in formatting and in the order of members.
func IsEqualJSON(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}

func (d *JSON) encodeValue[T any](value T) jsontext.Value {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	d.err = cmp.Or(d.err, err)
	return encoded
}

// addChild adds value to the object or array at pointer. An array's element has no name.
func (d *JSON) addChild(pointer jsontext.Pointer, kind hujson.Kind, name string, value jsontext.Value) {
	parent := d.root.Find(string(pointer))
	switch {
	case parent == nil && kind == '[':
		d.Set(pointer, []jsontext.Value{value})
	case parent == nil:
		d.Set(pointer, map[string]jsontext.Value{name: value})
	case parent.Value.Kind() != kind:
		d.err = fmt.Errorf("%s must be %s", pointer, map[hujson.Kind]string{'{': "an object", '[': "an array"}[kind])
	default:
		c := newContainer(parent)
		parentIndent := strings.Repeat(d.indentUnit, strings.Count(string(pointer), "/"))
		indent, isMultiline := parentIndent+d.indentUnit, true
		if len(c.children) > 0 {
			indent, isMultiline = getIndent(c.children[len(c.children)-1].Name.BeforeExtra)
		} else if !bytes.Contains(c.closingExtra, []byte("\n")) {
			c.closingExtra = slices.Concat(c.closingExtra, []byte("\n"+parentIndent))
		}
		child := hujson.ObjectMember{
			Name:  hujson.Value{Value: hujson.String(name), BeforeExtra: []byte(" ")},
			Value: hujson.Value{Value: d.formatValue(value, indent, isMultiline), BeforeExtra: []byte(" ")},
		}
		if isMultiline {
			child.Name.BeforeExtra = []byte("\n" + indent)
		}
		c.appendChild(child)
		c.storeIn(parent)
	}
}

func (d *JSON) formatValue(value jsontext.Value, indent string, isMultiline bool) hujson.ValueTrimmed {
	if isMultiline {
		d.err = cmp.Or(d.err, value.Indent(jsontext.WithIndentPrefix(indent), jsontext.WithIndent(d.indentUnit)))
	}
	parsed, err := hujson.Parse(value)
	d.err = cmp.Or(d.err, err)
	return parsed.Value
}

// getIndent returns the indentation of the last line of extra. isMultiline is false if extra has one line.
func getIndent(extra hujson.Extra) (indent string, isMultiline bool) {
	_, line, isMultiline := strings.CutLast(string(extra), "\n")
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))], isMultiline
}
