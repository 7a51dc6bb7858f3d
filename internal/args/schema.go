package args

import (
	"slices"

	"github.com/agenda/agenda/internal/jsonx"
)

var schemaTypes = [...]string{
	String: "string", Boolean: "boolean", Integer: "integer", Number: "number",
	Object: "object", StringList: "array", ObjectList: "array",
}

// BuildSchema returns the JSON Schema of an object with these parameters, in order.
func BuildSchema(params []Param) []byte {
	return append(appendProperties([]byte(`{"type":"object"`), params, false), '}')
}

// appendProperties appends the "properties" and "required" members of an
// object schema. Inside a list item, it omits descriptions.
func appendProperties(b []byte, params []Param, inItem bool) []byte {
	var required []string
	b = append(b, `,"properties":{`...)
	for i := range params {
		p := &params[i]
		b = append(jsonx.AppendQuote(jsonx.AppendComma(b), p.Name), ":{"...)
		b = jsonx.AppendString(b, "type", schemaTypes[p.Type])
		switch {
		case p.Enum != nil:
			b = jsonx.AppendStrings(b, "enum", p.Enum)
		case p.Type == Object:
			b = appendProperties(b, p.GetProperties(), inItem)
		case p.Type == StringList:
			b = append(b, `,"items":{"type":"string"}`...)
		case p.Type == ObjectList && inItem: // expanding a recursive item type would not terminate
			b = append(b, `,"items":{"type":"object","properties":{}}`...)
		case p.Type == ObjectList:
			b = append(b, `,"items":{"type":"object"`...)
			b = append(appendProperties(b, p.selectSchemaProperties(), true), '}')
		}
		if !inItem {
			b = jsonx.AppendOptionalString(b, "description", p.Description)
		}
		b = append(b, '}')
		if p.Required {
			required = append(required, p.Name)
		}
	}
	b = append(b, '}')
	if required != nil {
		b = jsonx.AppendStrings(b, "required", required)
	}
	return b
}

func (p *Param) selectSchemaProperties() []Param {
	properties := p.GetProperties()
	if p.SchemaProperties == nil {
		return slices.DeleteFunc(slices.Clone(properties), func(property Param) bool { return property.Type == ObjectList })
	}
	selected := make([]Param, len(p.SchemaProperties))
	for i, name := range p.SchemaProperties {
		selected[i] = properties[p.mustFindProperty(name)]
	}
	return selected
}
