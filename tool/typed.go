package tool

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/agenda/agenda/internal/args"
)

// A Spec declares a tool whose arguments are decoded into an A.
type Spec[A any] struct {
	Description string
	Effect      Effect
	Params      []Param[A]
	// Run executes a call whose arguments are all valid. The model reads the
	// text of its result or error.
	Run func(ctx context.Context, a *A) (string, error)
	// Check, if set, runs instead of Run when some arguments were rejected, so
	// that one reply lists every error. It validates the remaining arguments
	// and must change nothing. Its error is added to the reply, unless it is a
	// [ParamError] for a parameter that was already rejected.
	Check func(ctx context.Context, a *A) error
	// Ignored, if set, returns the destination for the top-level keys whose values were empty.
	Ignored func(a *A) *[]string
}

// New returns a tool. It calls spec once, on first use, so an unused tool
// costs one allocation.
func New[A any](name string, spec func() Spec[A]) Tool {
	return &typedTool[A]{name: name, buildSpec: spec}
}

// A declaredTool is a tool from [New], or one that [Registry.Tools] wraps.
type declaredTool interface {
	// getName returns the tool's name without building its definition.
	getName() string
	// normalizeArguments returns the canonical form of arguments, or arguments
	// itself if it cannot be decoded.
	normalizeArguments(arguments json.RawMessage) json.RawMessage
}

type typedTool[A any] struct {
	name      string
	buildSpec func() Spec[A]

	initOnce     sync.Once
	spec         *Spec[A]
	declarations []args.Param
}

func (t *typedTool[A]) initSpec() {
	t.spec = new(t.buildSpec())
	t.declarations = getDeclarations(t.spec.Params)
}

func (t *typedTool[A]) getName() string { return t.name }

func (t *typedTool[A]) Definition() Definition {
	t.initOnce.Do(t.initSpec)
	return Definition{t.name, t.spec.Description, args.BuildSchema(t.declarations), t.spec.Effect}
}

func (t *typedTool[A]) normalizeArguments(arguments json.RawMessage) json.RawMessage {
	t.initOnce.Do(t.initSpec)
	args.Decode(arguments, t.declarations, func(decoded *args.Result) {
		if decoded.Err() == nil {
			arguments = args.AppendCanonical(make([]byte, 0, len(arguments)), t.declarations, decoded.Values)
		}
	})
	return arguments
}

func (t *typedTool[A]) Execute(ctx context.Context, arguments json.RawMessage) (result PartialToolResult) {
	defer recoverToolPanic(ctx, t.name, &result)
	t.initOnce.Do(t.initSpec)
	a, err := t.decodeArguments(ctx, arguments)
	if err != nil {
		return Failure(t.name, err)
	}
	text, err := t.spec.Run(ctx, a)
	if err != nil {
		return Failure(t.name, err)
	}
	return PartialToolResult{Status: StatusSuccess, Result: text, Tool: t.name}
}

func (t *typedTool[A]) decodeArguments(ctx context.Context, arguments json.RawMessage) (a *A, err error) {
	a = new(A)
	args.Decode(arguments, t.declarations, func(decoded *args.Result) {
		decoded.AddErrors(storeValues(ctx, t.spec.Params, a, decoded.Values))
		if t.spec.Ignored != nil {
			*t.spec.Ignored(a) = decoded.IgnoredKeys
		}
		if decoded.Err() != nil && t.spec.Check != nil && !decoded.Undecodable {
			decoded.AddErrors(t.spec.Check(ctx, a))
		}
		err = decoded.Err()
	})
	return a, err
}

func getToolName(t Tool) string {
	if declared, ok := t.(declaredTool); ok {
		return declared.getName()
	}
	return t.Definition().Name
}

// normalizeArguments returns arguments unchanged for a tool that decodes them itself.
func normalizeArguments(t Tool, arguments json.RawMessage) json.RawMessage {
	if declared, ok := t.(declaredTool); ok {
		return declared.normalizeArguments(arguments)
	}
	return arguments
}
