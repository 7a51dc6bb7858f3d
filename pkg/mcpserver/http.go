package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
)

const (
	// maxBodyBytes exceeds the 1 MiB limit on arguments, so that the registry can explain that limit to a model.
	maxBodyBytes   = 2 << 20
	maxCallerBytes = 256
	// maxCancellationBytes is the size of the largest body that is examined for notifications/cancelled.
	maxCancellationBytes = 64 << 10
	// maxIdleClients bounds the memory that recent calls take.
	maxIdleClients = 1024
)

// Handler serves streamable HTTP, without sessions. Calls get the values of the
// request's context. The Agenda-Agent header, if present, replaces its caller.
// Handler refuses foreign origins, bodies over 2 MiB and, unless token is
// empty, requests without that bearer token.
func Handler(server *mcp.Server, token string) http.Handler {
	return http.NewCrossOriginProtection().Handler(&httpHandler{
		token: token,
		streamable: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBodyBytes}),
		clients: clientTable{entries: map[clientID]*clientEntry{}},
	})
}

type httpHandler struct {
	token      string
	streamable http.Handler
	clients    clientTable
}

func (h *httpHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	caller := r.Header.Get("Agenda-Agent")
	if h.token != "" && !hasBearerToken(r, h.token) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the bearer token is missing or incorrect", http.StatusUnauthorized)
		return
	}
	if len(caller) > maxCallerBytes {
		http.Error(w, fmt.Sprintf("the Agenda-Agent header is longer than %d bytes", maxCallerBytes), http.StatusBadRequest)
		return
	}
	ctx := tool.WithCaller(r.Context(), cmp.Or(caller, tool.Caller(r.Context())))
	client, release := h.clients.acquire(getClientID(ctx, r))
	defer release()

	// Without sessions, the SDK does not link a cancellation to its request.
	// It reads the body again, and reports any read error.
	prefix, _ := io.ReadAll(io.LimitReader(r.Body, maxCancellationBytes))
	if ids := findCancelledIDs(prefix); len(ids) > 0 {
		for _, id := range ids {
			client.cancelCall(id)
		}
	} else {
		client.waitForSettlement()
	}

	response := &httpResponse{ResponseWriter: w, ctx: ctx, client: client}
	r = r.WithContext(context.WithValue(ctx, callTrackerKey{}, response))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(prefix), r.Body))
	defer response.finishCalls()
	h.streamable.ServeHTTP(response, r) // returns after the calls' handlers
}

func hasBearerToken(r *http.Request, token string) bool {
	scheme, credentials, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(credentials), []byte(token)) == 1
}

func findCancelledIDs(body []byte) (ids []jsonrpc.ID) {
	if !bytes.Contains(body, []byte("requestId")) {
		return nil
	}
	messages, _, _ := decodeMessages(body) // the SDK answers an invalid body
	for _, message := range messages {
		if id, ok := getCancelledID(message); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// An httpResponse records whether the replies to one HTTP request were written.
type httpResponse struct {
	http.ResponseWriter
	ctx    context.Context
	client *client

	mu        sync.Mutex
	calls     []*call
	isWritten bool
}

func (r *httpResponse) trackCall(id jsonrpc.ID) *call {
	c := r.client.startCall(r.ctx, id)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, c)
	return c
}

// Write receives all replies at once, since the response is JSON and not an event stream.
func (r *httpResponse) Write(data []byte) (int, error) {
	isConnected := r.ctx.Err() == nil
	n, err := r.ResponseWriter.Write(data)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isWritten = isConnected && err == nil
	return n, err
}

// Unwrap serves [http.ResponseController].
func (r *httpResponse) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// finishCalls flushes the replies that carry wake-ups, and settles their leases.
func (r *httpResponse) finishCalls() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isWritten && slices.ContainsFunc(r.calls, (*call).hasLeases) {
		err := http.NewResponseController(r.ResponseWriter).Flush()
		r.isWritten = err == nil || errors.Is(err, http.ErrNotSupported)
	}
	for _, c := range r.calls {
		c.finish(r.isWritten)
	}
}

// A clientID is a digest of what distinguishes HTTP clients, which have no session.
type clientID [sha256.Size]byte

func getClientID(ctx context.Context, r *http.Request) clientID {
	return sha256.Sum256(fmt.Appendf(nil, "%q", []string{agenda.GetScope(ctx), tool.Caller(ctx), r.URL.Path, r.UserAgent(), r.Header.Get("Authorization")}))
}

// A clientTable holds the clients that have a request running, and about maxIdleClients others.
type clientTable struct {
	mu      sync.Mutex
	entries map[clientID]*clientEntry
}

type clientEntry struct {
	client
	requestCount int
}

// acquire returns the client with id, which stays in the table until release is called.
func (t *clientTable) acquire(id clientID) (_ *client, release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry := t.entries[id]
	if entry == nil {
		for otherID, other := range t.entries { // evicts in the map's random order
			if len(t.entries) < maxIdleClients {
				break
			}
			if other.requestCount == 0 {
				delete(t.entries, otherID)
			}
		}
		entry = new(clientEntry)
		t.entries[id] = entry
	}
	entry.requestCount++
	return &entry.client, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		entry.requestCount--
	}
}
