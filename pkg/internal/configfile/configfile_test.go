package configfile

import (
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func addJSONEntries(d *JSON) error {
	d.Set("/servers/agenda", true)
	d.Append("/allow", "agenda")
	return nil
}

func deleteJSONEntries(d *JSON) error {
	d.Delete("/servers/agenda")
	elements, _ := d.Get[[]jsontext.Value]("/allow")
	d.Delete(jsontext.Pointer("/allow").AppendToken(strconv.Itoa(len(elements) - 1)))
	return nil
}

var jsonCases = []struct{ name, before, after string }{
	{
		"tabs", "{\n\t\"a\": 1.0\n}\n",
		"{\n\t\"a\": 1.0,\n\t\"servers\": {\n\t\t\"agenda\": true\n\t},\n\t\"allow\": [\n\t\t\"agenda\"\n\t]\n}\n",
	},
	{
		"one line", `{"servers":{"x":"\ud800"},"allow":["x"]}`,
		`{"servers":{"x":"\ud800", "agenda": true},"allow":["x", "agenda"]}`,
	},
	{
		"comments", "// top\n{\n  \"servers\": {\n    \"x\": 1 // about x\n    /* last */\n  },\n  \"allow\": [ // none yet\n  ]\n}",
		"// top\n{\n  \"servers\": {\n    \"x\": 1, // about x\n    /* last */\n    \"agenda\": true\n  },\n  \"allow\": [ // none yet\n    \"agenda\"\n  ]\n}",
	},
	{
		"trailing commas", "{\n  \"allow\": [\n    \"x\", // about x\n  ],\n}\n",
		"{\n  \"allow\": [\n    \"x\", // about x\n    \"agenda\",\n  ],\n  \"servers\": {\n    \"agenda\": true\n  },\n}\n",
	},
	{"line comment after one line", "{\"allow\":[\"x\" // about x\n]}", "{\"allow\":[\"x\", // about x\n \"agenda\"\n], \"servers\": {\"agenda\":true}}"},
}

func TestJSONEditsChangeOnlyTheirEntries(t *testing.T) {
	for _, c := range jsonCases {
		t.Run(c.name, func(t *testing.T) {
			added, err := editJSONText(c.before, addJSONEntries)
			require.NoError(t, err)
			require.Equal(t, c.after, added)
			restored, err := editJSONText(added, deleteJSONEntries)
			require.NoError(t, err)
			require.Equal(t, c.before, restored)
		})
	}
}

func TestJSONDeleteKeepsNeighbouringComments(t *testing.T) {
	edited, err := editJSONText("{\n  \"a\": 1, // about a\n  \"b\": 2,\n  \"c\": 3\n}", func(d *JSON) error { d.Delete("/b"); return nil })
	require.NoError(t, err)
	require.Equal(t, "{\n  \"a\": 1, // about a\n  \"c\": 3\n}", edited)
}

func TestInvalidJSONIsRefused(t *testing.T) {
	for content, expected := range map[string]string{
		"{\n\"a\": }":     "invalid JSON: line 2, column 6",
		`[]`:              "must be an object",
		`{"a":1,"a":2}`:   `duplicate object member name "a"`,
		`{"servers":[]}`:  "/servers must be an object",
		`{"allow":"all"}`: "/allow must be an array",
	} {
		_, err := editJSONText(content, addJSONEntries)
		require.ErrorContains(t, err, expected)
	}
}

func addTOMLEntries(d *TOML) error {
	d.Set("delay", 0, "added")
	d.Set("servers.agenda.command", "agenda", "")
	d.Set("servers.agenda.args", []string{"serve"}, "")
	return nil
}

func deleteTOMLEntries(d *TOML) error {
	d.Delete("servers.agenda")
	d.Delete("delay")
	return nil
}

const tomlTable = "[servers.agenda]\ncommand = 'agenda'\nargs = ['serve']"

var tomlCases = []struct{ name, before, after string }{
	{"empty", "", "delay = 0 # added\n\n" + tomlTable + "\n"},
	{"no final newline", "a = 1", "a = 1\ndelay = 0 # added\n\n" + tomlTable},
	{"only tables", "# about x\n[servers.x]\nargs = [\n  1, # one\n]\n", "delay = 0 # added\n# about x\n[servers.x]\nargs = [\n  1, # one\n]\n\n" + tomlTable + "\n"},
	{"header in a string", "a = '''\n[servers.agenda]\n''' # c\n\n[[b]]\n", "a = '''\n[servers.agenda]\n''' # c\ndelay = 0 # added\n\n[[b]]\n\n" + tomlTable + "\n"},
}

func TestTOMLEditsChangeOnlyTheirEntries(t *testing.T) {
	for _, c := range tomlCases {
		t.Run(c.name, func(t *testing.T) {
			added, err := editTOMLText(c.before, addTOMLEntries)
			require.NoError(t, err)
			require.Equal(t, c.after, added)
			restored, err := editTOMLText(added, deleteTOMLEntries)
			require.NoError(t, err)
			require.Equal(t, c.before, restored)
		})
	}
}

func TestTOMLSetUpdatesAnExistingTable(t *testing.T) {
	for before, after := range map[string]string{
		"delay=0\n[servers.\"agenda\"]\ncommand = \"old\" # mine\n[servers.agenda.env]\nA = \"1\"\n": "delay=0\n[servers.\"agenda\"]\ncommand = 'agenda' # mine\nargs = ['serve']\n[servers.agenda.env]\nA = \"1\"\n",
		"delay=0\n[servers]\nagenda.command = \"agenda\"\n":                                          "delay=0\n[servers]\nagenda.command = \"agenda\"\nagenda.args = ['serve']\n",
	} {
		edited, err := editTOMLText(before, addTOMLEntries)
		require.NoError(t, err)
		require.Equal(t, after, edited)
	}
}

func TestInvalidTOMLIsRefused(t *testing.T) {
	for content, expected := range map[string]string{
		"a = 1\nb = ":          "invalid TOML: line 2",
		"servers = { x = {} }": "cannot edit servers.agenda.command",
		"delay = 'soon'":       "delay has an unexpected type",
	} {
		_, err := editTOMLText(content, addTOMLEntries)
		require.ErrorContains(t, err, expected)
	}
	_, err := editTOMLText("servers = { agenda = {} }", deleteTOMLEntries)
	require.ErrorContains(t, err, "cannot edit servers.agenda")
}

func TestEditKeepsTheEncodingTheModeAndALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.WriteFile(target, []byte("\ufeff{\r\n}\r\n"), 0o644))
	before, err := os.Stat(target)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(target, link))
	for _, step := range []struct {
		edit     func(*JSON) error
		expected string
	}{
		{func(d *JSON) error { d.Set("/a", 1); return nil }, "\ufeff{\r\n  \"a\": 1\r\n}\r\n"},
		{func(d *JSON) error { d.Delete("/a"); return nil }, "\ufeff{}\r\n"},
	} {
		change, err := EditJSON(link, step.edit)
		require.NoError(t, err)
		require.NoError(t, change.Apply())
		content, err := os.ReadFile(target)
		require.NoError(t, err)
		require.Equal(t, step.expected, string(content))
	}
	after, err := os.Stat(target)
	require.NoError(t, err)
	require.Equal(t, before.Mode(), after.Mode())

	require.NoError(t, os.WriteFile(target, []byte("\xff\xfe{\x00}\x00"), 0o644))
	_, err = EditJSON(link, addJSONEntries)
	require.ErrorContains(t, err, "not UTF-8")
}

// FuzzJSON checks that an accepted edit gives a valid document, in which the entry is set or absent.
func FuzzJSON(f *testing.F) {
	for _, c := range jsonCases {
		f.Add(c.before)
		f.Add(c.after)
	}
	f.Fuzz(func(t *testing.T, content string) {
		content, err := editJSONText(content, addJSONEntries)
		if err != nil {
			return
		}
		for _, expected := range []bool{true, false} {
			content, err = editJSONText(content, func(d *JSON) error {
				value, _ := d.Get[bool]("/servers/agenda")
				require.Equal(t, expected, value)
				d.Delete("/servers/agenda")
				d.Delete("/allow/0")
				return nil
			})
			require.NoError(t, err)
		}
	})
}

// FuzzTOML is FuzzJSON for TOML.
func FuzzTOML(f *testing.F) {
	for _, c := range tomlCases {
		f.Add(c.before)
		f.Add(c.after)
	}
	f.Fuzz(func(t *testing.T, content string) {
		content, err := editTOMLText(content, addTOMLEntries)
		if err != nil {
			return
		}
		for _, expected := range []string{"agenda", ""} {
			content, err = editTOMLText(content, func(d *TOML) error {
				value, _ := d.Get[string]("servers.agenda.command")
				require.Equal(t, expected, value)
				d.Delete("servers.agenda.command")
				return nil
			})
			require.NoError(t, err)
		}
	})
}
