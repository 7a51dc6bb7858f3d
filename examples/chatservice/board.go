package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/tool"
)

// mountBoards serves each conversation's board under its own path.
func mountBoards(mux *http.ServeMux, service *agenda.Service, getUser func(r *http.Request, chat string) (name string, mayOpen bool)) {
	board := web.NewHandler(service)
	mux.HandleFunc("/chats/{chat}/board/", func(w http.ResponseWriter, r *http.Request) {
		user, mayOpen := getUser(r, r.PathValue("chat"))
		if !mayOpen {
			http.NotFound(w, r)
			return
		}
		ctx := tool.WithCaller(agenda.WithScope(r.Context(), r.PathValue("chat")), user)
		board.ServeHTTP(w, r.WithContext(ctx))
	})
}

// serveBoards serves two conversations, each with a question, until the process ends. A token stands for the host's login.
func serveBoards(ctx context.Context, out io.Writer) error {
	service, err := agenda.New(nil, agenda.Config{OnWake: func(_ context.Context, w agenda.Wakeup) error {
		_, err := fmt.Fprintf(out, "%s wakes up:\n%s\n", w.Scope, w.Message)
		return err
	}})
	if err != nil {
		return err
	}
	defer service.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	token, argumentsByChat := rand.Text(), map[string]string{
		"chat-1": `{"title":"Book the flight","question":"A window seat, or the aisle?"}`,
		"chat-2": `{"title":"Send the invoice","question":"In euros or in dollars?"}`,
	}
	for chat, arguments := range argumentsByChat {
		if err := service.Registry().Execute(agenda.WithScope(ctx, chat), "create_task", []byte(arguments)).Err; err != nil {
			return err
		}
		fmt.Fprintf(out, "http://%s/chats/%s/board/?token=%s\n", listener.Addr(), chat, token)
	}
	mux := http.NewServeMux()
	mountBoards(mux, service, func(_ *http.Request, chat string) (string, bool) { return "customer", argumentsByChat[chat] != "" })
	return (&http.Server{Handler: web.RequireToken(mux, token), ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}
