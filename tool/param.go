package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/agenda/agenda/internal/args"
	"github.com/agenda/agenda/internal/validation"
)

// A Param declares one parameter of a tool whose arguments are decoded into an
// A. Its field function returns the destination of the value. That function is
// called once if the call gives the parameter a value, and otherwise not at
// all, so it may allocate an optional field. Values are stored in declaration
// order.
//
// State limits in the description and check them in Go: providers reject most
// schema keywords. An empty description is omitted from the schema.
type Param[A any] struct {
	declaration args.Param
	storeValue  func(context.Context, *A, *args.Value) error
}

// String declares free text.
func String[A any](name, description string, field func(*A) *string) Param[A] {
	p := ID(name, description, field)
	p.declaration.FreeText = true
	return p
}

// ID declares an identifier: "null" and "none" mean absent, and enclosing quotes are removed.
func ID[A any](name, description string, field func(*A) *string) Param[A] {
	return newParam(name, description, args.String, field, func(v *args.Value) string { return v.Text })
}

// Enum declares one of choices, which models may spell in any letter case and
// with any word separator, provided that only one choice matches.
func Enum[A any, S ~string](name, description string, choices []S, field func(*A) *S) Param[A] {
	p := newParam(name, description, args.String, field, func(v *args.Value) S { return S(v.Text) })
	for _, choice := range choices {
		p.declaration.Enum = append(p.declaration.Enum, string(choice))
	}
	return p
}

// Parsed declares an [ID] that parse converts and stores in a, such as a date.
// Its error is reported under the parameter's name or path, and matches [ErrInvalid]
// unless it is a [ParamError] with a sentinel of its own.
func Parsed[A any](name, description string, parse func(ctx context.Context, a *A, value string) error) Param[A] {
	return Param[A]{
		args.Param{Name: name, Description: description, Type: args.String},
		func(ctx context.Context, a *A, v *args.Value) error {
			err := parse(ctx, a, v.Text)
			if err == nil {
				return nil
			}
			if e, ok := errors.AsType[*ParamError](err); ok {
				return &ParamError{Param: name, Message: e.Message, Hint: e.Hint, Err: e.Err}
			}
			return &ParamError{Param: name, Message: err.Error(), Err: errors.Join(ErrInvalid, err)}
		},
	}
}

// Bool declares a boolean.
func Bool[A any](name, description string, field func(*A) *bool) Param[A] {
	return newParam(name, description, args.Boolean, field, func(v *args.Value) bool { return v.Bool })
}

// Int declares an integer.
func Int[A any](name, description string, field func(*A) *int) Param[A] {
	return newParam(name, description, args.Integer, field, func(v *args.Value) int { return int(v.Number) })
}

// Number declares a finite floating-point number.
func Number[A any](name, description string, field func(*A) *float64) Param[A] {
	return newParam(name, description, args.Number, field, func(v *args.Value) float64 { return v.Number })
}

// Strings declares a list of free text. An empty list is stored as an empty,
// non-nil slice. If the same object also contains "" or null, the model is
// filling in every parameter, and an empty list counts as absent.
func Strings[A any](name, description string, field func(*A) *[]string) Param[A] {
	p := IDs(name, description, field)
	p.declaration.FreeText = true
	return p
}

// IDs declares a list of identifiers. See [ID] and [Strings].
func IDs[A any](name, description string, field func(*A) *[]string) Param[A] {
	return newParam(name, description, args.StringList, field, func(v *args.Value) []string { return v.Strings })
}

// Object declares an object with its own parameters. Their errors name the
// path, such as "address.city". An optional object with no values counts as absent.
func Object[A, B any](name, description string, params []Param[B], field func(*A) *B) Param[A] {
	declarations := getDeclarations(params)
	return Param[A]{
		args.Param{Name: name, Description: description, Type: args.Object, GetProperties: func() []args.Param { return declarations }},
		func(ctx context.Context, a *A, v *args.Value) error {
			return validation.WithPrefix(name, storeValues(ctx, params, field(a), v.Children))
		},
	}
}

// An Item declares the items of an [Objects] parameter.
type Item[B any] struct {
	// Params returns an item's parameters. It is called once, on first use, so
	// an item may contain a list of its own type.
	Params func() []Param[B]
	// Schema names the parameters that the schema lists, without their
	// descriptions. The others are still accepted. If it is nil, the schema
	// lists all except object lists.
	Schema []string
	// Shorthand, if set, names the parameter that an item sets when it is a string.
	Shorthand string
}

// Objects declares a list of objects. An empty list is treated as in [Strings].
// Errors name the path, such as "subtasks[3].title", and an invalid item keeps
// its index in the list that [Spec.Check] receives.
//
// A call may nest objects 16 levels deep, and have 10,000 items in all.
func Objects[A, B any](name, description string, item Item[B], field func(*A) *[]B) Param[A] {
	getParams := sync.OnceValue(item.Params)
	return Param[A]{
		args.Param{
			Name: name, Description: description, Type: args.ObjectList,
			GetProperties:    sync.OnceValue(func() []args.Param { return getDeclarations(getParams()) }),
			SchemaProperties: item.Schema,
			Shorthand:        item.Shorthand,
		},
		func(ctx context.Context, a *A, v *args.Value) error {
			var errs validation.List
			items := make([]B, len(v.Children))
			for i := range items {
				if err := storeValues(ctx, getParams(), &items[i], v.Children[i].Children); err != nil {
					errs.Add(validation.WithPrefix(fmt.Sprintf("%s[%d]", name, i), err))
				}
			}
			*field(a) = items
			return errs.Err()
		},
	}
}

// Required returns p as a parameter that every call must give.
func (p Param[A]) Required() Param[A] {
	p.declaration.Required = true
	return p
}

// Alias returns p with other names that it is accepted under. The schema omits them.
func (p Param[A]) Alias(names ...string) Param[A] {
	p.declaration.Aliases = slices.Concat(p.declaration.Aliases, names)
	return p
}

// AcceptNumber returns p, a string or a list of strings, with a JSON integer accepted as its decimal text.
func (p Param[A]) AcceptNumber() Param[A] {
	p.declaration.AcceptNumber = true
	return p
}

// Ignore returns p, an [Enum], with values outside its choices that count as absent.
func (p Param[A]) Ignore(values ...string) Param[A] {
	p.declaration.IgnoredValues = slices.Concat(p.declaration.IgnoredValues, values)
	return p
}

// Reject returns p with an error of its own for an undeclared key or enum value
// that models send in its place. The reason should say what to send instead.
func (p Param[A]) Reject(spelling, reason string) Param[A] {
	p.declaration.Rejections = append(slices.Clip(p.declaration.Rejections), args.Rejection{Spelling: spelling, Reason: reason})
	return p
}

// RejectList returns p, a string, with text that is only a list of strings rejected.
func (p Param[A]) RejectList() Param[A] {
	p.declaration.RejectList = true
	return p
}

func newParam[A, V any](name, description string, valueType args.Type, field func(*A) *V, getValue func(*args.Value) V) Param[A] {
	return Param[A]{
		args.Param{Name: name, Description: description, Type: valueType},
		func(_ context.Context, a *A, v *args.Value) error {
			*field(a) = getValue(v)
			return nil
		},
	}
}

func getDeclarations[A any](params []Param[A]) []args.Param {
	declarations := make([]args.Param, len(params))
	for i := range params {
		declarations[i] = params[i].declaration
	}
	return declarations
}

// storeValues stores values in a, and returns the errors of the [Parsed] parameters.
func storeValues[A any](ctx context.Context, params []Param[A], a *A, values []args.Value) error {
	var errs validation.List
	for i := range values {
		errs.Add(params[values[i].ParamIndex].storeValue(ctx, a, &values[i]))
	}
	return errs.Err()
}
