// Package web serves a live board on which a person watches agents and answers them.
//
// [NewHandler] serves the scope of each request's context, and acts as its
// caller. It authenticates nobody, so mount it behind the host's own login, or
// behind [RequireToken].
//
// Pages are rendered on the server. A server-sent event tells the browser that
// the scope has changed, and the browser then fetches its page again and merges
// it into the document. Every change goes through the pools, which own all rules.
package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

// defaultCaller names a person whom the host has not named. As the unnamed
// caller, that person would not wake an unnamed agent.
const defaultCaller = "web-user"

// timezoneHeader carries the browser's IANA zone.
const timezoneHeader = "Agenda-Timezone"

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'self'"

// NewHandler returns the board. Each request's context needs [agenda.WithScope].
// It may have [tool.WithCaller], whose default is "web-user", and
// [agenda.WithLocation], whose default is the browser's zone.
//
// The handler routes by the query string alone, so it works at any path, with
// or without [http.StripPrefix]. It refuses requests from foreign origins. An
// event stream lasts until its request's context ends or the service closes.
func NewHandler(service *agenda.Service) http.Handler { return &handler{service: service} }

type handler struct {
	service     *agenda.Service
	crossOrigin http.CrossOriginProtection
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSecurityHeaders(w.Header())
	if h.isCrossOrigin(r) {
		http.Error(w, "The board refuses requests from another origin.", http.StatusForbidden)
		return
	}
	ctx := tool.WithCaller(r.Context(), cmp.Or(tool.Caller(r.Context()), defaultCaller))
	r = r.WithContext(agenda.WithLocation(ctx, selectLocation(ctx, r.Header.Get(timezoneHeader))))
	switch query := r.URL.Query(); {
	case r.Method == http.MethodPost:
		h.serveCommand(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD, POST")
		http.Error(w, "The method must be GET, HEAD or POST.", http.StatusMethodNotAllowed)
	case query.Has("asset"):
		serveAsset(w, r, query.Get("asset"))
	case query.Has("events"):
		h.serveEvents(w, r)
	default:
		h.servePage(w, r)
	}
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// isCrossOrigin also checks a GET that has an Origin, which a script sent. A link from another site has none.
func (h *handler) isCrossOrigin(r *http.Request) bool {
	checked := *r
	if r.Header.Get("Origin") != "" {
		checked.Method = http.MethodPost
	}
	return h.crossOrigin.Check(&checked) != nil
}

// selectLocation prefers the host's zone to the browser's. The page names the zone that it uses.
func selectLocation(ctx context.Context, browserZone string) *time.Location {
	if location := timeutil.GetLocation(ctx, nil); location != nil {
		return location
	}
	if location, err := timeutil.LoadZone(browserZone); err == nil {
		return location
	}
	if location, err := timeutil.GetMachineZone(); err == nil {
		return location
	}
	return time.UTC
}
