package args

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"
	"unicode"

	"github.com/agenda/agenda/internal/text"
)

// maxWrapperCount limits the strings and wrapper objects around one object.
const maxWrapperCount = 4

var (
	wrapperKeys = []string{"input", "arguments", "parameters", "properties"}
	emptyObject = tree{{[]byte("{}"), 1}}
	codeFence   = []byte("```")

	// getIgnorableSuffix matches text after the arguments that carries no value:
	// whitespace, excess closing brackets, empty objects and control tokens.
	getIgnorableSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\s}\]]|\\[nrt]|\{\s*\}|</?[\w|｜▁:.-]+>|\[/?[A-Z_]+\])*$`)
	})
)

// parseDocument parses text that should be one JSON value. Blank text is an empty object.
func (p *parser) parseDocument(data []byte) (tree, error) {
	data = trimCodeFence(data)
	if len(data) == 0 || string(data) == "{}" {
		return emptyObject, nil
	}
	t, rest, err := p.parsePrefix(data)
	if err == nil && t.isObject() && t.isEmpty() && bytes.HasPrefix(bytes.TrimSpace(rest), []byte("{")) {
		t, rest, err = p.parsePrefix(rest) // a streaming client appended the arguments to the initial {}
	}
	if err == nil && len(rest) > 0 && !getIgnorableSuffix().Match(rest) {
		err = fmt.Errorf("%s follows the first value", text.Quote(string(rest)))
	}
	return t, err
}

// trimCodeFence removes the whitespace and the Markdown code fence around data.
func trimCodeFence(data []byte) []byte {
	data = bytes.TrimSpace(data)
	if body, ok := bytes.CutPrefix(data, codeFence); ok {
		if body, ok = bytes.CutSuffix(body, codeFence); ok {
			return bytes.TrimSpace(bytes.TrimLeftFunc(body, unicode.IsLetter))
		}
	}
	return data
}

// unwrapObject removes the string encodings and wrapper objects around an
// object with these parameters. The result may be of another kind.
func (p *parser) unwrapObject(t tree, params []Param) (_ tree, err error) {
	for range maxWrapperCount {
		switch {
		case t.isString():
			if t, err = p.parseDocument(bytes.Clone(p.unquote(t))); err != nil {
				return nil, err
			}
		case p.isWrapper(t, params):
			t = t[2:]
		default:
			return t, nil
		}
	}
	return t, nil
}

// isWrapper reports whether t is an object whose only key is one of wrapperKeys and not a parameter.
func (p *parser) isWrapper(t tree, params []Param) bool {
	if !t.isObject() || t.isEmpty() || t[2].size != len(t)-2 {
		return false
	}
	value := t[2:]
	if !value.isObject() && !value.isEmpty() && (!value.isString() || bytes.IndexByte(p.unquote(value), '{') < 0) {
		return false
	}
	key := p.unquote(t[1:2])
	_, isWrapperKey := text.MatchEnum(string(key), wrapperKeys)
	return isWrapperKey && findParam(params, key) < 0
}
