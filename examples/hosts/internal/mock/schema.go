package mock

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"

	"github.com/agenda/agenda/tool"
)

// identifierPattern matches a valid tool name, and a valid Anthropic call id.
var identifierPattern = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// A schema has the JSON Schema keywords that all providers accept. At least one
// provider rejects maxLength, maxItems, format, $ref, anyOf, oneOf and a list of
// types, so every server rejects any keyword or value that does not fit here.
type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description"`
	Enum        []string          `json:"enum"`
	Items       *schema           `json:"items"`
	Properties  map[string]schema `json:"properties"`
	Required    jsontext.Value    `json:"required"` // not decoded, to distinguish null from absent
}

// addTool records and validates definition. It reports whether every parameter is required.
func (r *Request) addTool(definition tool.Definition) (requiresAll bool) {
	name := definition.Name
	r.checkRule(identifierPattern.MatchString(name), "tool name %q is invalid", name)
	r.checkRule(!slices.ContainsFunc(r.Tools, func(d tool.Definition) bool { return d.Name == name }), "tool %q is defined twice", name)
	r.Tools = append(r.Tools, definition)

	var root schema
	err := json.Unmarshal(definition.Parameters, &root, json.RejectUnknownMembers(true))
	r.checkRule(err == nil, "%s: unsupported schema: %v", name, err)
	r.checkRule(root.Type == "object", "%s: the schema must be of type object", name)
	return r.checkSchema(name, root) == len(root.Properties)
}

// checkSchema validates s and its subschemas, and returns the number of required properties of s.
func (r *Request) checkSchema(path string, s schema) (requiredCount int) {
	r.checkRule(slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, s.Type), "%s: type %q is invalid", path, s.Type)
	r.checkRule(s.Type != "object" || s.Properties != nil, "%s: an object schema has no properties", path)
	r.checkRule(s.Type != "array" || s.Items != nil, "%s: an array schema has no items", path)
	r.checkRule(s.Type == "string" || s.Enum == nil, "%s: enum requires type string", path)
	var required []string
	r.checkRule(s.Required == nil || json.Unmarshal(s.Required, &required) == nil && required != nil, "%s: required must be an array", path)
	for _, name := range required {
		_, isDefined := s.Properties[name]
		r.checkRule(isDefined, "%s: required property %q is not defined", path, name)
	}
	if s.Items != nil {
		r.checkSchema(path+"[]", *s.Items)
	}
	for name, property := range s.Properties {
		r.checkSchema(path+"."+name, property)
	}
	return len(required)
}
