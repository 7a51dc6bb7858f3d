package importer

import (
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agenda/agenda/internal/text"
)

type valueKind uint8

const (
	scalarKind valueKind = iota // includes null, whose text is empty
	arrayKind
	objectKind
)

// A value is a node of a JSON or YAML document. Parsers remove the members that
// they recognize with the take methods, and keep the remainder as context.
// A nil *value is a missing member, and behaves like null.
type value struct {
	kind     valueKind
	isNumber bool
	offset   int    // in bytes; JSON only
	name     string // if the value is an object member
	text     string
	children []*value
}

func (v *value) getChildren() []*value {
	if v == nil {
		return nil
	}
	return v.children
}

// findMember ignores separators and letter case, so created_at matches createdAt.
func (v *value) findMember(name string) *value {
	for _, member := range v.getChildren() {
		if text.EqualNames(member.name, name) {
			return member
		}
	}
	return nil
}

func (v *value) takeMember(name string) *value {
	member := v.findMember(name)
	if member != nil {
		index := slices.Index(v.children, member)
		v.children = slices.Delete(v.children, index, index+1)
	}
	return member
}

func (v *value) takeText(name string) string { return v.takeMember(name).formatText() }

// takeItems returns the elements of an array. Any other non-empty value is a list of one.
func (v *value) takeItems(name string) []*value {
	member := v.takeMember(name)
	if member == nil || member.kind == arrayKind || member.kind == scalarKind && member.text == "" {
		return member.getChildren()
	}
	member.name = ""
	return []*value{member}
}

func (v *value) takeTexts(name string) []string { return formatValues(v.takeItems(name)) }

func (v *value) discardMembers(names ...string) {
	for _, name := range names {
		v.takeMember(name)
	}
}

// formatText returns a scalar's text, or the non-empty children of a container separated by commas.
func (v *value) formatText() string {
	switch {
	case v == nil:
		return ""
	case v.kind == scalarKind:
		return strings.TrimSpace(v.text)
	}
	return strings.Join(formatValues(v.children), ", ")
}

// formatValues formats each non-empty value, an object member as "name: text".
func formatValues(values []*value) []string {
	var texts []string
	for _, v := range values {
		if formatted := v.formatText(); formatted != "" && v.name != "" {
			texts = append(texts, v.name+": "+formatted)
		} else if formatted != "" {
			texts = append(texts, formatted)
		}
	}
	return texts
}

// maxNestingDepth bounds the cost of formatText, which copies text once for each level.
const maxNestingDepth = 64

var errTooDeep = errors.New("values are nested more than 64 levels deep")

type jsonParser struct{ decoder *jsontext.Decoder }

func newJSONParser(input io.Reader) *jsonParser {
	// JavaScript writes lone surrogates when it truncates a string, and accepts duplicate names.
	return &jsonParser{jsontext.NewDecoder(input, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))}
}

// parseValue returns io.EOF after the last top-level value.
func (p *jsonParser) parseValue() (*value, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &value{offset: int(p.decoder.InputOffset())}
	switch token.Kind() {
	case '{':
		v.kind = objectKind
	case '[':
		v.kind = arrayKind
	case 'n':
		return v, nil
	default:
		if v.text, v.isNumber = token.String(), token.Kind() == '0'; v.isNumber {
			v.text = strings.TrimSuffix(v.text, ".0") // 1.0 is task 1, not a subtask
		}
		return v, nil
	}
	if p.decoder.StackDepth() > maxNestingDepth {
		return nil, errTooDeep
	}
	for kind := p.decoder.PeekKind(); kind != '}' && kind != ']'; kind = p.decoder.PeekKind() {
		var name string
		if v.kind == objectKind {
			if token, err = p.decoder.ReadToken(); err != nil {
				return nil, err
			}
			name = token.String()
		}
		child, err := p.parseValue()
		if err != nil {
			return nil, err
		}
		child.name, v.children = name, append(v.children, child)
	}
	_, err = p.decoder.ReadToken()
	return v, err
}

// parseJSONValues calls visit with each top-level value of content.
func parseJSONValues(content string, visit func(*value) error) error {
	parser := newJSONParser(strings.NewReader(strings.TrimRight(content, " \t\n")))
	for {
		previousEnd := int(parser.decoder.InputOffset())
		v, err := parser.parseValue()
		if syntaxError, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := countLines(content, int(syntaxError.ByteOffset))
			startLine := countLines(content, len(content)-len(strings.TrimLeft(content[previousEnd:], " \t\n")))
			if previousEnd > 0 && startLine < line { // a truncated line is only noticed on the next one
				return newLineError(startLine, "invalid JSON: on line %d, %w", line, syntaxError.Err)
			}
			return newLineError(line, "invalid JSON: %w", syntaxError.Err)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return newLineError(countLines(content, int(parser.decoder.InputOffset())), "%w", err)
		}
		if err := visit(v); err != nil {
			return err
		}
	}
}

// countLines returns the number of the line that contains offset.
func countLines(content string, offset int) int { return 1 + strings.Count(content[:offset], "\n") }

// parseYAML parses a document that starts on the line firstLine of its file.
func parseYAML(content string, firstLine int) (*value, error) {
	var document yaml.Node
	err := yaml.Unmarshal([]byte(content), &document)
	if loadError, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, newLineError(firstLine+max(loadError.Mark.Line-1, 0), "invalid YAML: %s", loadError.Message)
	} else if err != nil {
		return nil, newLineError(firstLine, "invalid YAML: %w", err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	return convertYAMLNode(document.Content[0]), nil
}

func convertYAMLNode(node *yaml.Node) *value {
	v := new(value)
	switch {
	case node.Kind == yaml.MappingNode:
		v.kind = objectKind
		for pair := range slices.Chunk(node.Content, 2) {
			member := convertYAMLNode(pair[1])
			member.name, v.children = pair[0].Value, append(v.children, member)
		}
	case node.Kind == yaml.SequenceNode:
		v.kind = arrayKind
		for _, item := range node.Content {
			v.children = append(v.children, convertYAMLNode(item))
		}
	case node.Kind == yaml.AliasNode: // only the start of a scalar is expanded, so the size stays linear
		v.text, _ = text.Truncate(node.Alias.Value, 200)
	case node.ShortTag() != "!!null":
		v.text = node.Value
	}
	return v
}
