package clients

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/internal/delivery"
	"github.com/agenda/agenda/tool"
)

// SessionOptions configure a [Session].
type SessionOptions struct {
	// Agent, unless empty, is the caller of every conversation.
	Agent string
	// WakesCodex starts a turn in an idle Codex thread for each of its wake-ups.
	WakesCodex bool
}

// A Session is a stdio server's connection to a client. It runs each call as the conversation that made it.
type Session struct {
	options SessionOptions
	project Project
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	waiters sync.WaitGroup

	mu sync.Mutex
	// hasWaiter has a key for each conversation that made a call.
	hasWaiter map[conversation]bool
}

// NewSession adds a session to server. ctx names the project's scope.
func NewSession(ctx context.Context, server *mcp.Server, project Project, options SessionOptions) *Session {
	s := &Session{options: options, project: project, hasWaiter: map[conversation]bool{}}
	s.ctx, s.cancel = context.WithCancel(ctx)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				ctx = s.identifyCall(ctx, call.Params)
			}
			return next(ctx, method, request)
		}
	})
	return s
}

func (s *Session) identifyCall(ctx context.Context, params *mcp.CallToolParamsRaw) context.Context {
	c, isQueueable := cutConversation(params), false
	if thread, isInteractive := getCodexThread(params.Meta); thread.ID != "" {
		c, isQueueable = thread, isInteractive && s.options.WakesCodex
	}
	if c.ID == "" {
		return ctx
	}
	if s.options.Agent == "" {
		ctx = tool.WithCaller(ctx, c.getCallerName())
	}
	if c.IsSubagent { // the conversation would never see a wake-up in this result
		ctx, c.IsSubagent = delivery.WithoutAttachments(ctx), false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if isQueueable && !s.hasWaiter[c] && s.ctx.Err() == nil {
		waiterCtx := tool.WithCaller(s.ctx, tool.Caller(ctx))
		s.waiters.Go(func() { s.wakeCodexThread(waiterCtx, c) })
	}
	s.hasWaiter[c] = s.hasWaiter[c] || isQueueable
	return ctx
}

func (s *Session) wakeCodexThread(ctx context.Context, thread conversation) {
	state, err := thread.getStateDirectory()
	var w waiter
	if err == nil {
		w, err = receiver{s.project, state}.startWaiter(func() bool { return false }) // the server ends with its thread
	}
	if err != nil {
		slog.Warn("agenda: cannot wake Codex", "error", err)
		return
	}
	queueCodexWakeups(ctx, w, thread.ID)
}

// cutConversation removes conversationKey from the arguments, and returns its value if that is valid.
func cutConversation(params *mcp.CallToolParamsRaw) (c conversation) {
	var members struct {
		Conversation jsontext.Value `json:"agenda_conversation"`
		Others       jsontext.Value `json:",embed"`
	}
	options := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))
	if !bytes.Contains(params.Arguments, []byte(conversationKey)) || json.Unmarshal(params.Arguments, &members, options) != nil || members.Conversation == nil {
		return conversation{}
	}
	if params.Arguments = []byte(members.Others); members.Others == nil {
		params.Arguments = []byte("{}")
	}
	if json.Unmarshal(members.Conversation, &c) != nil {
		return conversation{}
	}
	if _, err := Find(c.Client); err != nil {
		return conversation{}
	}
	return c
}

// Close stops the waiters, and lets other callers take the tasks of the session's conversations.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	s.waiters.Wait()
	ctx := context.WithoutCancel(s.ctx)
	tasks, err := s.project.Service.Tasks(ctx)
	if err != nil {
		return err
	}
	for c := range s.hasWaiter {
		err = errors.Join(err, tasks.ReleaseClaims(ctx, c.getCallerName()))
	}
	return err
}
