package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/clients"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

// shutdownTimeout is how long the HTTP server waits for running requests after a signal.
const shutdownTimeout = 2 * time.Second

type serveOptions struct {
	httpAddress      string
	doneCheck        string
	doneCheckTimeout durationFlag
	wakesCodex       bool
}

func newServeCommand(o *globalOptions) *cobra.Command {
	options := serveOptions{doneCheckTimeout: durationFlag(5 * time.Minute)}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools over MCP",
		Long: `Serve the tools over MCP, on standard input and output or over HTTP.

Over HTTP, the caller is the Agenda-Agent header, else --agent. AGENDA_TOKEN sets
a bearer token, without which serve listens only on loopback.

--done-check runs a shell command before a tool call marks a task done, with the
task as JSON on its standard input. If it fails, the call is refused, and the
model reads the end of its output.`,
		Example: "  agenda serve\n  agenda serve --http 127.0.0.1:8321\n  agenda serve --done-check \"make test\"",
		Args:    requireArguments(0, 0),
		RunE:    func(command *cobra.Command, _ []string) error { return runServe(command.Context(), o, options) },
	}
	command.Flags().StringVar(&options.httpAddress, "http", "", "listen on this `address`, such as 127.0.0.1:8321")
	command.Flags().StringVar(&options.doneCheck, "done-check", "", "the `command` that must succeed before a task is done")
	command.Flags().Var(&options.doneCheckTimeout, "done-check-timeout", "kill the check after this `duration`")
	command.Flags().BoolVar(&options.wakesCodex, clients.CodexWakeFlag, false, "start a turn in an idle Codex thread for each wake-up")
	return command
}

func runServe(ctx context.Context, o *globalOptions, options serveOptions) error {
	t, err := resolveTarget(o)
	if err != nil {
		return err
	}
	token := os.Getenv("AGENDA_TOKEN")
	var listener net.Listener
	if options.httpAddress != "" {
		if listener, err = listenTCP(options.httpAddress, token != ""); err != nil {
			return err
		}
	}
	if options.doneCheck != "" {
		t.config.BeforeDone = doneCheck{options.doneCheck, time.Duration(options.doneCheckTimeout)}.checkTask
	}
	catchBrokenPipe()
	return t.withStore(ctx, storelocation.Create, func(db store.DB) error {
		return t.runService(tool.WithCaller(ctx, o.agent), db, func(ctx context.Context, service *agenda.Service) error {
			if _, err := service.Tasks(ctx); err != nil { // an invalid or damaged scope fails now, and not at each call
				return err
			}
			server := mcpserver.New(service.Registry(), mcpserver.Options{Version: version, Service: service})
			server.AddReceivingMiddleware(clients.ExtendMaxWait)
			if listener != nil {
				printDiagnostic("serving MCP on http://" + listener.Addr().String())
				return serveHTTP(ctx, listener, mcpserver.Handler(server, token))
			}
			serveStdio := func(ctx context.Context) error {
				project := clients.Project{Service: service, DB: db, Scope: t.scope}
				session := clients.NewSession(ctx, server, project, clients.SessionOptions{Agent: o.agent, WakesCodex: options.wakesCodex})
				return errors.Join(mcpserver.Serve(ctx, server, &mcp.StdioTransport{}), session.Close())
			}
			if o.agent != "" { // a named caller keeps its claims, since it may reconnect
				return serveStdio(ctx)
			}
			return withGeneratedCaller(ctx, db, service, serveStdio)
		})
	})
}

func listenTCP(address string, hasToken bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, newUsageError("--http needs a host and a port, such as 127.0.0.1:8321")
	}
	if !hasToken && !resolved.IP.IsLoopback() {
		return nil, newUsageError("set AGENDA_TOKEN to listen beyond loopback, or use an address such as 127.0.0.1:8321")
	}
	return net.ListenTCP("tcp", resolved)
}

// withGeneratedCaller runs fn as a new caller, whose claims end when fn returns or the process dies.
func withGeneratedCaller(ctx context.Context, db store.DB, service *agenda.Service, fn func(context.Context) error) error {
	var monitor *heartbeat.Monitor // nil stands for a store in memory
	if db != nil {
		monitor = heartbeat.GetMonitor(db.Scope(defaultScope).Root())
	}
	pool, err := service.Tasks(ctx)
	if err != nil {
		return err
	}
	caller, release, err := monitor.NewCaller(ctx)
	if err != nil {
		return err
	}
	defer release()
	return errors.Join(fn(tool.WithCaller(ctx, caller)), pool.ReleaseClaims(context.WithoutCancel(ctx), caller))
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err := <-serveErr:
		return err
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		return server.Close()
	}
	return nil
}
