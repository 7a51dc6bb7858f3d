// Package clients connects agenda to coding clients, such as Claude Code.
//
// Each client is one file that describes its configuration and its hooks. The
// rest is shared: setup.go edits the configuration, hook.go and wake.go run the
// hooks, and session.go is the part in the MCP server.
package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agenda/agenda/internal/text"
)

// A Client is one coding client.
type Client struct {
	// Name is the argument of setup and hook, and the prefix of its conversations' caller names.
	Name string
	// mcpName is its clientInfo.name.
	mcpName string
	// maxWait is how long get_timer may block: a little under the client's timeout for a tool call.
	maxWait time.Duration
	hooks   []hook
	// directoryVariable, if a hook's cwd can differ from the server's, is the environment variable that has the server's.
	directoryVariable string
	// planSetup adds the client's files and messages to s.
	planSetup func(s *setup) error
}

// listClients is a function so that the other subcommands do not build the tables at start-up.
func listClients() []*Client {
	return []*Client{newClaudeClient(), newCodexClient(), newGeminiClient(), newOpencodeClient()}
}

// ListNames returns the name of each client.
func ListNames() (names []string) {
	for _, client := range listClients() {
		names = append(names, client.Name)
	}
	return names
}

// Find returns the client with this name.
func Find(name string) (*Client, error) {
	for _, client := range listClients() {
		if client.Name == name {
			return client, nil
		}
	}
	return nil, fmt.Errorf("unknown client %s; the clients are %s", text.Quote(name), strings.Join(ListNames(), ", "))
}

// getConfigDirectory returns the value of an environment variable, or else the directory at homePath in the home directory.
func getConfigDirectory(variable, homePath string) (string, error) {
	if directory := os.Getenv(variable); directory != "" {
		return directory, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, homePath), err
}
