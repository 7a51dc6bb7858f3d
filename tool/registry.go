package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/internal/validation"
)

// A Registry dispatches calls to the tools of its packages. It is safe for concurrent use.
type Registry struct {
	packages []ToolPackage
	tools    []Tool
	names    []string // names[i] is the name of tools[i]
	hooks    []Hook
	logger   *slog.Logger
}

// Set is a package of individual tools, such as a host's own.
type Set []Tool

// Tools returns the tools.
func (s Set) Tools() []Tool { return s }

// NewRegistry registers the packages' tools in order. A duplicate name is an error.
func NewRegistry(packages ...ToolPackage) (*Registry, error) {
	r := &Registry{packages: slices.Clone(packages)}
	for _, p := range packages {
		r.tools = append(r.tools, p.Tools()...)
	}
	r.names = make([]string, len(r.tools))
	for i, t := range r.tools {
		r.names[i] = getToolName(t)
		if slices.Contains(r.names[:i], r.names[i]) {
			return nil, fmt.Errorf("two tools are named %q", r.names[i])
		}
	}
	return r, nil
}

// Only returns a registry with just the named tools, in r's order. It keeps
// the instructions of each package whose tools are all included.
func (r *Registry) Only(names ...string) (*Registry, error) {
	for _, name := range names {
		if !slices.Contains(r.names, name) {
			return nil, r.newUnknownToolError(name)
		}
	}
	subset := *r
	subset.names, subset.tools = nil, nil
	for i, name := range r.names {
		if slices.Contains(names, name) {
			subset.names, subset.tools = append(subset.names, name), append(subset.tools, r.tools[i])
		}
	}
	return &subset, nil
}

// With returns a registry whose calls also pass through hooks. Earlier hooks enclose later ones.
func (r *Registry) With(hooks ...Hook) *Registry {
	derived := *r
	derived.hooks = slices.Concat(r.hooks, hooks)
	return &derived
}

// WithLogger returns a registry that logs the panics of its tools and hooks to
// logger. The default, and the meaning of nil, is [slog.Default].
func (r *Registry) WithLogger(logger *slog.Logger) *Registry {
	derived := *r
	derived.logger = logger
	return &derived
}

// Tools returns the tools in registration order. Calls on them pass through the hooks.
func (r *Registry) Tools() []Tool {
	tools := make([]Tool, len(r.tools))
	for i, t := range r.tools {
		tools[i] = registeredTool{t, r, r.names[i]}
	}
	return tools
}

// A registeredTool executes its calls through its registry.
type registeredTool struct {
	Tool
	registry *Registry
	name     string
}

func (t registeredTool) Execute(ctx context.Context, arguments json.RawMessage) PartialToolResult {
	return t.registry.Execute(ctx, t.name, arguments)
}

func (t registeredTool) getName() string { return t.name }

func (t registeredTool) normalizeArguments(arguments json.RawMessage) json.RawMessage {
	return normalizeArguments(t.Tool, arguments)
}

// Instructions returns the packages' text for the system prompt.
func (r *Registry) Instructions() string {
	var parts []string
	isExcluded := func(t Tool) bool { return !slices.Contains(r.names, getToolName(t)) }
	for _, p := range r.packages {
		if instructor, ok := p.(Instructor); ok && !slices.ContainsFunc(p.Tools(), isExcluded) {
			parts = append(parts, instructor.Instructions())
		}
	}
	return strings.Join(parts, "\n\n")
}

// Close closes the packages, which r shares with every registry derived from it.
func (r *Registry) Close() error {
	var errs []error
	for _, p := range r.packages {
		if closer, ok := p.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}

func (r *Registry) newUnknownToolError(name string) error {
	return validation.New(ErrUnknownTool, "", "no tool is named %s; the tools are %s", text.Quote(name), strings.Join(r.names, ", "))
}
