// Package mock implements model providers' APIs on loopback. A server responds
// with status 400 to a request that violates its provider's rules on schemas,
// call ids or message order. It passes any other request to the test, which
// supplies the model's reply.
//
// The rules come from the providers' documentation and error messages, and
// cover only tool use.
package mock

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// A Provider is one API's path, request rules and reply format.
type Provider struct {
	pathSuffix string
	// parseRequest records the contents of body in r, and the rules that it violates.
	parseRequest func(r *Request, body []byte)
	buildReply   func(r *Request, text string, calls []Call) jsonObject
}

type jsonObject = map[string]any

// A Call is a tool call in a model's reply.
type Call struct{ ID, Name, Arguments string }

// modelCallIDPrefix distinguishes the model's calls from a host's synthetic calls.
const modelCallIDPrefix = "call_"

// NewCall returns a call whose ID marks it as the model's. A server requires
// such a call to be sent back with its reasoning.
func NewCall(idSuffix, name, arguments string) Call {
	return Call{modelCallIDPrefix + idSuffix, name, arguments}
}

// The model's reasoning and its signature, which Gemini requires to be base64.
const (
	reasoningText      = "Reasoning."
	reasoningSignature = "c2lnbmF0dXJl"
)

// A Server is a running provider.
type Server struct {
	URL      string
	Requests <-chan *Request // each blocks its client until one of its Send methods is called
}

// StartServer serves provider until the test ends.
func StartServer(t *testing.T, provider Provider) *Server {
	requests := make(chan *Request)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, httpRequest *http.Request) {
		body, err := io.ReadAll(httpRequest.Body)
		if err != nil || !strings.HasSuffix(httpRequest.URL.Path, provider.pathSuffix) {
			http.NotFound(w, httpRequest)
			return
		}
		request := &Request{Body: string(body), provider: provider, response: make(chan response, 1)}
		if provider.parseRequest(request, body); request.violations != nil {
			request.SendError(strings.Join(request.violations, "; "))
		} else {
			select {
			case requests <- request:
			case <-t.Context().Done():
			}
		}
		select {
		case response := <-request.response:
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(response.status)
			_ = json.NewEncoder(w).Encode(response.body) // fails only if the client has disconnected
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return &Server{server.URL, requests}
}

type response struct {
	status int
	body   any
}

// SendReply responds with a model's reply that contains reasoning, text and calls.
func (r *Request) SendReply(text string, calls ...Call) {
	r.response <- response{http.StatusOK, r.provider.buildReply(r, text, calls)}
}

// SendJSON responds with body unchanged.
func (r *Request) SendJSON(body string) { r.response <- response{http.StatusOK, json.RawMessage(body)} }

// SendError responds with status 400, which no SDK retries.
func (r *Request) SendError(message string) {
	r.response <- response{http.StatusBadRequest, jsonObject{"error": jsonObject{"type": "invalid_request_error", "message": message}}}
}
