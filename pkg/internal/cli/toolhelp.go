package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
)

const callUsage = `Usage: agenda call TOOL [JSON], as in: agenda call read_task '{"brief":true}'
A JSON of - is read from standard input.

%s

Here, no result has wake-ups attached. To receive them, run agenda wait or get_timer with wait.

Tools (agenda call TOOL --help has the parameters):
`

// getTools returns a registry for the definitions of the named tools, or of all tools.
func getTools(names ...string) (*tool.Registry, error) {
	service, err := agenda.New(nil, agenda.Config{MaxWait: timeutil.MaxDuration})
	if err != nil {
		return nil, err
	}
	defer service.Close()
	tools := service.Registry()
	if len(names) == 0 {
		return tools, nil
	}
	if tools, err = tools.Only(names...); err != nil {
		return nil, usageError{err}
	}
	return tools, nil
}

// printToolHelp prints what a model is told: the list of tools, or the parameters of one.
func printToolHelp(args []string) error {
	tools, err := getTools(args[:min(len(args), 1)]...)
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if len(args) == 0 {
		fmt.Fprintf(w, callUsage, tools.Instructions())
		for _, t := range tools.Tools() {
			fmt.Fprintf(w, "  %s\t%s\n", t.Definition().Name, t.Definition().Description)
		}
	} else if err := writeParameters(w, tools.Tools()[0].Definition()); err != nil {
		return err
	}
	return w.Flush()
}

func writeParameters(w io.Writer, definition tool.Definition) error {
	var schema struct {
		Properties propertyList `json:"properties"`
		Required   []string     `json:"required"`
	}
	if err := json.Unmarshal(definition.Parameters, &schema); err != nil {
		return err
	}
	fmt.Fprintf(w, "%s: %s\n\n", definition.Name, definition.Description)
	for _, p := range schema.Properties {
		typeName := p.Type
		if p.Enum != nil {
			typeName = strings.Join(p.Enum, "|")
		}
		if slices.Contains(schema.Required, p.name) {
			typeName += ", required"
		}
		fmt.Fprintf(w, "  %s\t%s (%s)\n", p.name, p.Description, typeName)
	}
	return nil
}

type property struct {
	name        string
	Type        string   `json:"type"`
	Description string   `json:"description"`
	Enum        []string `json:"enum"`
}

// A propertyList is the "properties" of a schema, in their declared order.
type propertyList []property

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (l *propertyList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		p := property{name: name.String()}
		if err := json.UnmarshalDecode(decoder, &p); err != nil {
			return err
		}
		*l = append(*l, p)
	}
	_, err := decoder.ReadToken()
	return err
}
