package clients

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agenda/agenda/pkg/internal/configfile"
)

// serverName is the name of agenda's MCP server in every client.
const serverName = "agenda"

// SetupOptions describe the configuration to write.
type SetupOptions struct {
	// Program is the name or the path by which the client runs agenda.
	Program string
	// Flags has the values of --store, --scope and --agent that were given, by name without the dashes.
	Flags     map[string]string
	ToolNames []string
	// Remove plans to delete agenda's entries instead.
	Remove bool
}

// A Plan is a set-up that has not been written.
type Plan struct {
	Changes []Change // only of the files that differ
	Allowed string   // what the client will run without asking
	Steps   []string // what is left to the user
}

// A Change is a change to one file.
type Change struct {
	configfile.Change
	Subject string // which of agenda's entries the file holds
}

// A setup is a Plan under construction.
type setup struct {
	SetupOptions
	Plan
	client *Client
	// adoptServer sets these.
	serverArguments, hookFlags []string
}

// A serverEntry is what setup reads from an MCP server's configuration.
type serverEntry struct {
	Args []string          `json:"args" toml:"args"`
	Env  map[string]string `json:"env"  toml:"env"`
}

// PlanSetup reads the user's configuration of the client, and returns the changes that it needs.
func (c *Client) PlanSetup(options SetupOptions) (Plan, error) {
	s := &setup{SetupOptions: options, client: c}
	err := c.planSetup(s)
	return s.Plan, err
}

func (s *setup) addChange(change configfile.Change, subject string) {
	if change.New != change.Old {
		s.Changes = append(s.Changes, Change{change, subject})
	}
}

func (s *setup) editJSON(path, subject string, edit func(*configfile.JSON) error) error {
	change, err := configfile.EditJSON(path, edit)
	s.addChange(change, subject)
	return err
}

// adoptServer keeps the arguments of an existing entry, such as --done-check,
// and gives the hooks the same store, scope and agent as the server.
func (s *setup) adoptServer(existing serverEntry, isPresent bool) error {
	arguments := slices.Clone(existing.Args)
	if !isPresent {
		arguments = []string{"serve"}
	} else if index := slices.Index(arguments, "serve"); index < 0 || index > 0 && !strings.HasPrefix(arguments[0], "-") {
		return fmt.Errorf("the MCP server named %s does not run agenda serve directly; rename or remove that entry", serverName)
	}
	s.hookFlags = nil
	for _, name := range []string{"store", "scope", "agent"} {
		value, others := cutFlag(arguments, name)
		if given := s.Flags[name]; given != "" && given != value {
			value, arguments = given, slices.Concat(others, []string{"--" + name, given})
		}
		if value = cmp.Or(value, existing.Env["AGENDA_"+strings.ToUpper(name)]); value != "" {
			s.hookFlags = append(s.hookFlags, "--"+name, value)
		}
	}
	s.serverArguments = arguments
	return nil
}

// cutFlag returns the value of a flag that has one or two dashes, and the other arguments.
func cutFlag(arguments []string, name string) (value string, others []string) {
	for i := 0; i < len(arguments); i++ {
		flag, inlineValue, hasValue := strings.Cut(arguments[i], "=")
		switch isMatch := flag == "-"+name || flag == "--"+name; {
		case isMatch && hasValue:
			value = inlineValue
		case isMatch && i+1 < len(arguments):
			i++
			value = arguments[i]
		default:
			others = append(others, arguments[i])
		}
	}
	return value, others
}

// getHookCommand returns the arguments of a hook up to its action.
func (s *setup) getHookCommand() []string {
	return slices.Concat([]string{s.Program, "hook", s.client.Name}, s.hookFlags)
}

// editMCPServer adds or removes agenda in mcpServers. option names a member that is set to true.
func (s *setup) editMCPServer(document *configfile.JSON, option string) error {
	const pointer jsontext.Pointer = "/mcpServers/" + serverName
	if err := s.adoptServer(document.Get[serverEntry](pointer)); err != nil {
		return err
	}
	if s.Remove {
		document.Delete(pointer)
		return nil
	}
	document.Set(pointer.AppendToken("command"), s.Program)
	document.Set(pointer.AppendToken("args"), s.serverArguments)
	document.Set(pointer.AppendToken(option), true)
	return nil
}

// editElement adds or removes one string in an array.
func (s *setup) editElement(document *configfile.JSON, pointer jsontext.Pointer, element string) {
	elements, _ := document.Get[[]string](pointer)
	if index := slices.Index(elements, element); s.Remove && index >= 0 {
		document.Delete(pointer.AppendToken(strconv.Itoa(index)))
	} else if !s.Remove && index < 0 {
		document.Append(pointer, element)
	}
}
