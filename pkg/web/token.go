package web

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// RequireToken protects a board that has no login in front of it. A request
// must carry token, which must not be empty, in the query parameter "token" or
// in the cookie that such a request sets. Use [crypto/rand.Text] for the token.
//
// Against DNS rebinding, the Host header must name loopback, the IP address
// that the request arrived at, or one of hostnames.
func RequireToken(next http.Handler, token string, hostnames ...string) http.Handler {
	if token == "" {
		panic("web: RequireToken needs a token that is not empty")
	}
	isToken := func(s string) bool { return subtle.ConstantTimeCompare([]byte(s), []byte(token)) == 1 }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if !ok {
			local = new(net.TCPAddr)
		}
		// Cookies are not separated by port, so two boards on one host need two names.
		cookieName, query := "agenda-token-"+strconv.Itoa(local.Port), r.URL.Query()
		switch {
		case !isOwnHost(r.Host, local.IP, hostnames):
			http.Error(w, "The board refuses this host name. Open the URL that the server printed.", http.StatusForbidden)
		case r.Method == http.MethodGet && isToken(query.Get("token")):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: token, Path: "/", HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode})
			if query.Del("token"); len(query) == 0 {
				query.Set("view", "board")
			}
			w.Header().Set("Location", "?"+query.Encode()) // http.Redirect would drop a stripped prefix
			w.WriteHeader(http.StatusSeeOther)
		case slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return isToken(c.Value) }):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "The token is missing or out of date. Open the URL that the server printed.", http.StatusUnauthorized)
		}
	})
}

func isOwnHost(host string, localIP net.IP, hostnames []string) bool {
	hostname := (&url.URL{Host: host}).Hostname()
	if ip := net.ParseIP(hostname); ip.IsLoopback() || ip != nil && ip.Equal(localIP) {
		return true
	}
	isSame := func(name string) bool { return name != "" && strings.EqualFold(name, hostname) }
	return isSame("localhost") || slices.ContainsFunc(hostnames, isSame)
}
