package web_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/web"
)

func TestRequireToken(t *testing.T) {
	handler := web.RequireToken(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }), "secret", "board.test")
	sendRequest := func(method, target, cookie string) *httptest.ResponseRecorder {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.1"), Port: 8321})
		r, recorder := httptest.NewRequestWithContext(ctx, method, target, nil), httptest.NewRecorder()
		r.Header.Set("Cookie", cookie)
		handler.ServeHTTP(recorder, r)
		return recorder
	}
	response := sendRequest("GET", "http://localhost:8321/?task=a&token=secret", "")
	require.Equal(t, http.StatusSeeOther, response.Code)
	require.Equal(t, "?task=a", response.Header().Get("Location"))
	require.Equal(t, "agenda-token-8321=secret; Path=/; HttpOnly; SameSite=Lax", response.Header().Get("Set-Cookie"))

	const cookie = "agenda-token-8321=secret"
	for _, test := range []struct {
		method, target, cookie string
		status                 int
	}{
		{"GET", "http://127.0.0.1:8321/", cookie, 204},
		{"POST", "http://[::1]:9000/", cookie, 204}, // through a tunnel
		{"GET", "http://192.0.2.1:8321/", cookie, 204},
		{"GET", "http://BOARD.test/?token=old", cookie, 204},
		{"GET", "http://localhost/", "agenda-token-8321=old; " + cookie, 204},
		{"GET", "http://localhost/", "", 401},
		{"GET", "http://localhost/?events", "", 401},
		{"GET", "http://localhost/?asset=live.js", "", 401},
		{"GET", "http://localhost/?token=", "agenda-token-8321=", 401},
		{"GET", "http://localhost/?token=secre", "agenda-token-8321=secrets", 401},
		{"GET", "http://localhost/", "agenda-token-1=secret", 401},
		{"POST", "http://localhost/?token=secret", "", 401},
		{"GET", "http://other.test:8321/", cookie, 403},
		{"GET", "http://localhost.other.test/?token=secret", "", 403},
		{"GET", "http://192.0.2.2:8321/", cookie, 403},
	} {
		response := sendRequest(test.method, test.target, test.cookie)
		require.Equal(t, test.status, response.Code, test)
		require.Empty(t, response.Header().Get("Set-Cookie"))
	}
	require.Panics(t, func() { web.RequireToken(handler, "") })
}
