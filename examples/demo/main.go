// Demo serves the web board with a plan and three scripted agents at work. It needs no API key, and stores nothing.
//
//	go run ./examples/demo
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/tool"
)

func main() {
	ctx := agenda.WithScope(context.Background(), "checkout")
	team, err := newTeam(ctx)
	if err != nil {
		log.Fatal(err)
	}
	go team.runAgents(ctx)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	token := rand.Text()
	fmt.Printf("http://%s/?token=%s\n", listener.Addr(), token)
	log.Print("Open that URL and answer a question. Press Ctrl+C to stop.")
	server := &http.Server{
		Handler:           web.RequireToken(web.NewHandler(team.service), token),
		BaseContext:       func(net.Listener) context.Context { return tool.WithCaller(ctx, "you") },
		ReadHeaderTimeout: 10 * time.Second,
	}
	log.Fatal(server.Serve(listener))
}
