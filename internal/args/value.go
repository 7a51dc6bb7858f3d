package args

import (
	"encoding/json/jsontext"
	"strconv"

	"github.com/agenda/agenda/internal/jsonx"
)

// A Value is a decoded argument, in the field for its parameter's type. It
// shares no memory with the input.
type Value struct {
	ParamIndex int
	Text       string
	Strings    []string
	Number     float64 // of an Integer too, which it represents exactly
	Bool       bool
	// Children holds an Object's values in declaration order, or an
	// ObjectList's items, each of which has only Children.
	Children []Value
}

// AppendCanonical appends values as a JSON object with the schema's keys, types and enum values.
func AppendCanonical(b []byte, params []Param, values []Value) []byte {
	b = append(b, '{')
	for i := range values {
		v, p := &values[i], &params[values[i].ParamIndex]
		b = append(jsonx.AppendQuote(jsonx.AppendComma(b), p.Name), ':')
		switch p.Type {
		case String:
			b = jsonx.AppendQuote(b, v.Text)
		case Boolean:
			b = strconv.AppendBool(b, v.Bool)
		case Integer, Number:
			b = jsontext.AppendFloat(b, v.Number, 64)
		case Object:
			b = AppendCanonical(b, p.GetProperties(), v.Children)
		case StringList:
			b = append(b, '[')
			for _, item := range v.Strings {
				b = jsonx.AppendQuote(jsonx.AppendComma(b), item)
			}
			b = append(b, ']')
		case ObjectList:
			b = append(b, '[')
			for _, item := range v.Children {
				b = AppendCanonical(jsonx.AppendComma(b), p.GetProperties(), item.Children)
			}
			b = append(b, ']')
		}
	}
	return append(b, '}')
}
