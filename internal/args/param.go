// Package args derives a tool's JSON Schema, its argument decoder and the
// canonical form of its arguments from one declaration of its parameters. The
// decoder repairs unambiguous input, rejects the rest, and never drops a value
// silently.
package args

import (
	"fmt"
	"slices"

	"github.com/agenda/agenda/internal/text"
)

// A Type is the type of a parameter's value.
type Type int

// The types that every provider accepts.
const (
	String Type = iota
	Boolean
	Integer
	Number
	Object
	StringList
	ObjectList
)

// A Param declares one parameter.
type Param struct {
	Name, Description string
	Type              Type
	Required          bool
	Aliases           []string
	Rejections        []Rejection

	Enum          []string // the valid values of a String; nil allows any
	IgnoredValues []string // enum values that count as absent
	FreeText      bool     // "null", "none" and enclosing quotes are part of the value
	AcceptNumber  bool     // a JSON integer is converted to a string
	RejectList    bool     // a string that contains only a list is an error

	// GetProperties returns the parameters of an Object, or of an ObjectList's
	// items. It is a function so that an item type can be recursive.
	GetProperties func() []Param
	// SchemaProperties names the item properties that the schema lists. If it
	// is nil, the schema lists all except object lists.
	SchemaProperties []string
	// Shorthand names the property that a string item sets.
	Shorthand string
}

// A Rejection is a key or an enum value that is an error with its own message.
type Rejection struct{ Spelling, Reason string }

func (p *Param) findRejection(spelling string) (reason string, found bool) {
	for _, r := range p.Rejections {
		if text.EqualNames(spelling, r.Spelling) {
			return r.Reason, true
		}
	}
	return "", false
}

// findParam returns the index of the parameter that key names, or -1 if key
// matches none or is ambiguous.
func findParam(params []Param, key []byte) int {
	for i := range params {
		if params[i].Name == string(key) {
			return i
		}
	}
	name, index := string(key), -1
	matchesName := func(candidate string) bool { return text.EqualNames(name, candidate) }
	for i := range params {
		if matchesName(params[i].Name) || slices.ContainsFunc(params[i].Aliases, matchesName) {
			if index >= 0 {
				return -1
			}
			index = i
		}
	}
	return index
}

// mustFindProperty returns the index of a property that p's declaration refers to.
func (p *Param) mustFindProperty(name string) int {
	index := findParam(p.GetProperties(), []byte(name))
	if index < 0 {
		panic(fmt.Sprintf("agenda: the items of %s have no parameter %q", p.Name, name))
	}
	return index
}
