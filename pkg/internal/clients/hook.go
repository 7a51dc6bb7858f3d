package clients

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

// maxInputBytes bounds a hook's input, which can hold a tool's whole result or a model's whole request.
const maxInputBytes = 64 << 20

// ErrRewake is the result of a hook that wrote a wake-up for Claude Code. The process must exit with 2, and print nothing more.
var ErrRewake = errors.New("the hook wrote a wake-up to standard error")

// A hook is what agenda does at one of a client's events.
type hook struct {
	action  string // the argument of agenda hook
	run     func(context.Context, *invocation) error
	event   string
	matcher string
	options handlerOptions
}

// A Project is the open store of a conversation's project.
type Project struct {
	Service *agenda.Service
	DB      store.DB // nil for a store in memory, and if the project has none
	Scope   string
}

// An Environment is what a hook gets from the command.
type Environment struct {
	Stdin          io.Reader
	Stdout, Stderr *os.File
	// Agent, unless empty, is the caller of every conversation.
	Agent string
	// WithProject opens the store of the project in directory for as long as fn runs. It creates none.
	WithProject func(ctx context.Context, directory string, fn func(context.Context, Project) error) error
}

// hookInput has the members that the hooks read from any client's input.
type hookInput struct {
	SessionID string         `json:"session_id"`
	Directory string         `json:"cwd"`
	AgentID   string         `json:"agent_id"` // set in a subagent
	ToolInput jsontext.Value `json:"tool_input"`
	geminiInput
}

type hookOutput struct {
	Decision string         `json:"decision,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Specific specificOutput `json:"hookSpecificOutput,omitzero"`
}

type specificOutput struct {
	Event             string                    `json:"hookEventName"`
	AdditionalContext string                    `json:"additionalContext,omitempty"`
	UpdatedInput      map[string]jsontext.Value `json:"updatedInput,omitempty"`
	ToolInput         map[string]jsontext.Value `json:"tool_input,omitempty"`
}

// An invocation is one run of a hook.
type invocation struct {
	Environment
	event        string
	input        hookInput
	decoder      *jsontext.Decoder // of standard input, after the input
	conversation conversation
	state        stateDirectory
}

// RunHook runs one of the client's hooks, which reads its event from standard input.
func (c *Client) RunHook(ctx context.Context, action string, environment Environment) error {
	index := slices.IndexFunc(c.hooks, func(h hook) bool { return h.action == action })
	if index < 0 {
		return fmt.Errorf("%s has no hook %s; run agenda setup %[1]s again", c.Name, text.Quote(action))
	}
	v := &invocation{
		Environment: environment, event: c.hooks[index].event,
		decoder: jsontext.NewDecoder(io.LimitReader(environment.Stdin, maxInputBytes), jsontext.AllowInvalidUTF8(true)),
	}
	err := json.UnmarshalDecode(v.decoder, &v.input)
	if err != nil {
		return fmt.Errorf("standard input must be a JSON object of at most %d MiB: %w", maxInputBytes>>20, err)
	}
	if v.input.SessionID == "" {
		return errors.New("the hook's input has no session_id")
	}
	v.conversation = conversation{Client: c.Name, ID: v.input.SessionID, IsSubagent: v.input.AgentID != ""}
	if v.state, err = v.conversation.getStateDirectory(); err != nil {
		return err
	}
	if c.directoryVariable != "" {
		v.input.Directory = cmp.Or(os.Getenv(c.directoryVariable), v.input.Directory)
	}
	return c.hooks[index].run(tool.WithCaller(ctx, cmp.Or(v.Agent, v.conversation.getCallerName())), v)
}

func (v *invocation) withProject(ctx context.Context, fn func(context.Context, Project) error) error {
	return v.WithProject(ctx, cmp.Or(v.input.Directory, "."), fn)
}

func (v *invocation) writeOutput(output hookOutput) error {
	encoded, err := json.Marshal(output, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = v.Stdout.Write(append(encoded, '\n'))
	}
	return err
}

// writeContext adds message to the model's context.
func (v *invocation) writeContext(message string) error {
	return v.writeOutput(hookOutput{Specific: specificOutput{Event: v.event, AdditionalContext: message}})
}

// handleStart writes the briefing. A resumed conversation gets back the claims that nobody has taken.
func handleStart(ctx context.Context, v *invocation) error {
	return errors.Join(v.withProject(ctx, func(ctx context.Context, p Project) error {
		return errors.Join(v.writeBriefing(ctx, p, ""), v.updateClaims(ctx, p, (*task.Pool).RenewClaims))
	}), v.state.removeExpiredSiblings())
}

func (v *invocation) writeBriefing(ctx context.Context, p Project, suffix string) error {
	briefing, err := p.Service.Briefing(ctx)
	if err != nil {
		return err
	}
	return v.writeContext(strings.TrimSpace(briefing + "\n" + suffix))
}

// handleEnd stops the conversation's waiter, and lets other callers take its tasks.
func handleEnd(ctx context.Context, v *invocation) error {
	return errors.Join(v.state.removeEntry(waiterEntry), v.withProject(ctx, func(ctx context.Context, p Project) error {
		return v.updateClaims(ctx, p, (*task.Pool).ReleaseClaims)
	}))
}

// updateClaims leaves the claims of an explicitly named agent, which may have other conversations.
func (v *invocation) updateClaims(ctx context.Context, p Project, update func(*task.Pool, context.Context, string) error) error {
	if v.Agent != "" {
		return nil
	}
	tasks, err := p.Service.Tasks(ctx)
	if err != nil {
		return err
	}
	return update(tasks, ctx, tool.Caller(ctx))
}

// handlePrompt writes one line of time. It does not open the store, because the user waits for it.
func handlePrompt(_ context.Context, v *invocation) error { return v.writeTime(v.describeLastTurn()) }

func (v *invocation) writeTime(suffix string) error {
	location, err := timeutil.GetMachineZone()
	if err != nil {
		return err
	}
	now := timeutil.FormatLocal(time.Now().Truncate(time.Minute).In(location))
	return v.writeContext(strings.TrimSpace("It is " + now + ". " + suffix))
}

// describeLastTurn returns "" before the end of the first turn.
func (v *invocation) describeLastTurn() string {
	age, exists := v.state.getEntryAge(turnEndEntry)
	if !exists {
		return ""
	}
	return "Your last turn ended " + timeutil.FormatDuration(max(age.Round(time.Second), time.Second)) + " ago."
}

// handleToolResult writes the wake-ups that came due during a turn.
func handleToolResult(ctx context.Context, v *invocation) error {
	if v.conversation.IsSubagent {
		return nil
	}
	return v.withProject(ctx, func(ctx context.Context, p Project) error {
		return receiver{p, v.state}.deliverDuringTurn(ctx, v.writeContext)
	})
}

func (v *invocation) recordTurnEnd() error {
	return v.state.writeEntry(turnEndEntry, time.Now().Format(time.RFC3339))
}

// getIdentifiedArguments returns the arguments of a tool call with the conversation added.
func (v *invocation) getIdentifiedArguments() (arguments map[string]jsontext.Value, err error) {
	if err := json.Unmarshal(v.input.ToolInput, &arguments, jsontext.AllowInvalidUTF8(true)); err != nil || arguments == nil {
		return nil, errors.New("tool_input must be an object")
	}
	arguments[conversationKey], err = json.Marshal(v.conversation)
	return arguments, err
}
