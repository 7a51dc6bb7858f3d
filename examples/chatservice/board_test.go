package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
)

func TestABoardShowsNothingOfAnotherConversation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service, err := agenda.New(nil, agenda.Config{})
		require.NoError(t, err)
		defer service.Close()
		mux := http.NewServeMux()
		mountBoards(mux, service, func(_ *http.Request, chat string) (string, bool) { return "customer", chat != "forbidden" })
		server := httptest.NewTestServer(t, mux)
		// sendRequest returns a function that reads the response to its end.
		sendRequest := func(method, chat, query, form string) (readResponse func() (status int, body string)) {
			r, err := http.NewRequestWithContext(t.Context(), method, "http://example.com/chats/"+chat+"/board/?"+query, strings.NewReader(form))
			require.NoError(t, err)
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			response, err := server.Client().Do(r) //nolint:bodyclose // readResponse closes it
			require.NoError(t, err)
			return func() (int, string) {
				defer response.Body.Close()
				body, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				return response.StatusCode, string(body)
			}
		}

		readBusyStream, readIdleStream := sendRequest("GET", "busy", "events", ""), sendRequest("GET", "idle", "events", "")
		for name, arguments := range map[string]string{
			"create_task": `{"key":"a","title":"Secret title","question":"Secret question?","due":"1d"}`,
			"start_timer": `{"time":"1h","reminder":"Secret reminder"}`,
		} {
			time.Sleep(time.Second)
			require.NoError(t, service.Registry().Execute(agenda.WithScope(t.Context(), "busy"), name, []byte(arguments)).Err)
		}

		for _, query := range []string{"", "query=title", "task=a", "view=graph", "view=timeline", "scope=busy"} {
			_, body := sendRequest("GET", "busy", query, "")()
			require.Contains(t, body, "Secret", query)
			_, body = sendRequest("GET", "idle", query, "")()
			require.NotContains(t, body, "Secret", query)
		}
		for _, form := range []string{"command=note&task=a&note=x", "command=cancel-timer&timer=timer-1"} {
			status, _ := sendRequest("POST", "idle", "", form)()
			require.Equal(t, http.StatusNotFound, status)
		}
		status, _ := sendRequest("GET", "forbidden", "", "")()
		require.Equal(t, http.StatusNotFound, status)

		time.Sleep(time.Second)
		require.NoError(t, service.Close()) // ends the streams
		const event = "data: change\n\n"    // each stream begins with one
		_, body := readBusyStream()
		require.Equal(t, event+event+event, body)
		_, body = readIdleStream()
		require.Equal(t, event, body)
	})
}
