package args

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"iter"
	"unicode/utf8"
)

// A node is one JSON value in a syntax tree.
type node struct {
	raw  []byte
	size int // the number of nodes in the subtree, this one included
}

// A tree is a JSON value and its descendants in preorder. An object's children
// are its keys and values, alternating.
type tree []node

func (t tree) isNull() bool   { return t[0].raw[0] == 'n' }
func (t tree) isString() bool { return t[0].raw[0] == '"' }
func (t tree) isObject() bool { return t[0].raw[0] == '{' }
func (t tree) isArray() bool  { return t[0].raw[0] == '[' }

// isInteger reports whether t is a number with no fraction or exponent.
func (t tree) isInteger() bool { return len(bytes.TrimLeft(t[0].raw, "-0123456789")) == 0 }

// isEmpty reports whether t is null, "", [] or {}.
func (t tree) isEmpty() bool {
	if t.isObject() || t.isArray() {
		return len(t) == 1
	}
	return t.isNull() || string(t[0].raw) == `""`
}

func (t tree) iterateItems() iter.Seq[tree] {
	return func(yield func(tree) bool) {
		for rest := t[1:]; len(rest) > 0 && yield(rest[:rest[0].size]); {
			rest = rest[rest[0].size:]
		}
	}
}

func (t tree) iterateMembers() iter.Seq2[tree, tree] {
	return func(yield func(key, value tree) bool) {
		for rest := t[1:]; len(rest) > 0 && yield(rest[:1], rest[1:][:rest[1].size]); {
			rest = rest[1+rest[1].size:]
		}
	}
}

func (t tree) countChildren() (count int) {
	for range t.iterateItems() {
		count++
	}
	return count
}

var (
	// decodeMember checks duplicate keys itself, after matching their spellings.
	strictOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true)}
	// AllowInvalidUTF8 admits an escaped lone surrogate.
	lenientOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// A parser builds trees in buffers that it reuses between calls.
type parser struct {
	decoder  jsontext.Decoder
	input    bytes.Buffer
	nodes    []node
	unquoted []byte
	// mayHaveEscapes is false if no text that was parsed in this call has a backslash, which saves scanning each string.
	mayHaveEscapes bool
}

// parsePrefix parses the first JSON value in data, and returns the text after it.
func (p *parser) parsePrefix(data []byte) (t tree, rest []byte, err error) {
	if t, rest, err = p.readTree(data, strictOptions); err == nil {
		return t, rest, nil
	}
	if !utf8.Valid(data) {
		return nil, nil, errors.New("the text is not UTF-8")
	}
	t, rest, err = p.readTree(repairWhitespace(data), lenientOptions)
	if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntaxError.Err // without the JSON pointer, which is as long as the input's keys
	}
	return t, rest, err
}

func (p *parser) readTree(data []byte, options []jsontext.Options) (t tree, rest []byte, err error) {
	p.input = *bytes.NewBuffer(data) // jsontext reads a bytes.Buffer without copying it
	p.decoder.Reset(&p.input, options...)
	p.mayHaveEscapes = p.mayHaveEscapes || bytes.IndexByte(data, '\\') >= 0
	rootIndex := len(p.nodes)
	openIndexes := make([]int, 0, 8) // of the objects and arrays that have not ended
	for end := 0; ; {
		if _, err := p.decoder.ReadToken(); err != nil {
			p.nodes = p.nodes[:rootIndex]
			return nil, nil, err
		}
		start := end
		for data[start] <= ' ' || data[start] == ',' || data[start] == ':' {
			start++
		}
		end = int(p.decoder.InputOffset())
		switch data[start] {
		case '{', '[':
			openIndexes = append(openIndexes, len(p.nodes))
			p.nodes = append(p.nodes, node{raw: data[start:]})
		case '}', ']':
			index := openIndexes[len(openIndexes)-1]
			openIndexes = openIndexes[:len(openIndexes)-1]
			raw := p.nodes[index].raw
			p.nodes[index] = node{raw[:len(raw)-len(data[end:])], len(p.nodes) - index}
		default:
			p.nodes = append(p.nodes, node{data[start:end], 1})
		}
		if len(openIndexes) == 0 {
			return p.nodes[rootIndex:], data[end:], nil
		}
	}
}

// unquote returns the text of a string. The result is valid until the next call.
func (p *parser) unquote(t tree) []byte {
	raw := t[0].raw
	if !p.mayHaveEscapes || bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], raw) // the only error is a lone surrogate, which becomes U+FFFD
	return p.unquoted
}

// repairWhitespace corrects the escaping level of whitespace: it escapes
// control characters inside strings, and removes \n, \r and \t outside them.
func repairWhitespace(data []byte) []byte {
	repaired := make([]byte, 0, len(data))
	inString := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\' && i+1 < len(data):
			i++
			if next := data[i]; !inString && (next == 'n' || next == 'r' || next == 't') {
				repaired = append(repaired, ' ')
			} else {
				repaired = append(repaired, c, next)
			}
		case c < ' ' && inString:
			repaired = fmt.Appendf(repaired, `\u%04x`, c)
		default:
			inString = inString != (c == '"')
			repaired = append(repaired, c)
		}
	}
	return repaired
}
