package cli

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/tool"
)

// addWebFlags gives the board command --web and --http.
func addWebFlags(command *cobra.Command, o *globalOptions) {
	isWeb := command.Flags().Bool("web", false, "serve the board to a browser, and print its URL")
	address := command.Flags().String("http", "127.0.0.1:0", "with --web, listen on this `address`")
	for _, name := range []string{"format", "json", "watch"} {
		command.MarkFlagsMutuallyExclusive("web", name)
	}
	printBoard := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case *isWeb:
			return serveWebBoard(command.Context(), o, *address)
		case command.Flags().Changed("http"):
			return newUsageError("--http needs --web")
		}
		return printBoard(command, args)
	}
}

func serveWebBoard(ctx context.Context, o *globalOptions, address string) error {
	t, err := resolveTarget(o)
	if err != nil {
		return err
	}
	hostname, _, err := net.SplitHostPort(address)
	if err != nil {
		return newUsageError("--http needs a host and a port, such as 127.0.0.1:8321")
	}
	listener, err := listenTCP(address, true)
	if err != nil {
		return err
	}
	defer listener.Close()
	return t.withService(tool.WithCaller(ctx, o.getPersonName()), storelocation.Create, func(ctx context.Context, service *agenda.Service) error {
		if _, err := service.Tasks(ctx); err != nil { // an invalid or damaged scope fails now, and not at each request
			return err
		}
		local := listener.Addr().(*net.TCPAddr)
		token, urlHost := getBoardToken(t, local.String()), hostname
		if local.IP.IsUnspecified() {
			urlHost = "127.0.0.1"
		}
		if err := printOutput(fmt.Sprintf("http://%s/?token=%s\n", net.JoinHostPort(urlHost, fmt.Sprint(local.Port)), token)); err != nil {
			return err
		}
		if !local.IP.IsLoopback() {
			printDiagnostic("the board is reachable from other machines, and its token and tasks are not encrypted")
		}
		return serveHTTP(ctx, listener, web.RequireToken(web.NewHandler(service), token, hostname))
	})
}

// getBoardToken returns a random token. If the previous board of t had the same
// address, it returns that board's token, so that open pages survive a restart.
func getBoardToken(t target, address string) string {
	token := rand.Text()
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return token
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v %q", t.location, t.scope))
	path := filepath.Join(cacheDirectory, "agenda", fmt.Sprintf("board-%x", digest[:8]))
	content, _ := os.ReadFile(path) // no content matches no address
	if previous, ok := strings.CutPrefix(string(content), address+" "); ok && len(previous) == len(token) {
		return previous
	}
	// If the token cannot be saved, the next board has a new one.
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(address+" "+token), 0o600)
	}
	return token
}
