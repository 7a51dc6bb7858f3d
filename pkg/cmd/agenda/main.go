// Agenda serves agenda's tools over MCP, runs them from a shell, and shows the
// plan to a person. Run it with --help for its commands.
package main

import (
	"os"
	_ "time/tzdata" // the fallback for a machine without a zone database; Go prefers the system's

	"github.com/agenda/agenda/pkg/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
