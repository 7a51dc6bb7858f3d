package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/tool"
)

type scalarArguments struct {
	Text, ID, State string   `json:",omitempty"`
	Flag            bool     `json:",omitempty"`
	Count           int      `json:",omitempty"`
	List            []string `json:",omitzero"`
}

// echoTool returns its decoded arguments.
var echoTool = tool.New("echo", func() tool.Spec[scalarArguments] {
	type e = scalarArguments
	return tool.Spec[e]{
		Params: []tool.Param[e]{
			tool.String("free_text", "Some <text>", func(e *e) *string { return &e.Text }),
			tool.ID("id", "", func(e *e) *string { return &e.ID }).Alias("item_id"),
			tool.Enum("state", "", []string{"in_progress", "done"}, func(e *e) *string { return &e.State }),
			tool.Bool("flag", "", func(e *e) *bool { return &e.Flag }),
			tool.Int("count", "", func(e *e) *int { return &e.Count }),
			tool.Strings("list", "", func(e *e) *[]string { return &e.List }),
		},
		Run: func(_ context.Context, e *e) (string, error) {
			b, err := json.Marshal(e)
			return string(b), err
		},
	}
})

// An argumentCase has a call's arguments, and its result or a substring of its error.
type argumentCase struct{ arguments, expected string }

var repairCases = []argumentCase{
	{"", `{}`}, {" \n", `{}`}, {"null", `{}`}, {`""`, `{}`}, {`{"input":null}`, `{}`},
	{"```json\n{\"flag\":true}\n```", `{"Flag":true}`},
	{"```{\"flag\":true}```", `{"Flag":true}`},
	{`"{\"flag\":true}"`, `{"Flag":true}`},
	{`{"arguments":"{\"flag\":true}"}`, `{"Flag":true}`},
	{`{"parameters":{"flag":true}}`, `{"Flag":true}`},
	{`{"Properties":{"flag":true}}`, `{"Flag":true}`},
	{`{"FreeText":"a","item-id":"b"}`, `{"Text":"a","ID":"b"}`},
	{`{"free text":"a","FREE.TEXT":"a"}`, `{"Text":"a"}`},
	{`{"\u0069d":"\u00e9\ud83d\ude00\n"}`, `{"ID":"é😀\n"}`},
	{`{"free_text":"none","id":"None","state":"null","flag":"none","count":""}`, `{"Text":"none"}`},
	{`{"id":null,"item_id":"b"}`, `{"ID":"b"}`},
	{`{"flag":"TRUE","count":" 12 "}`, `{"Flag":true,"Count":12}`},
	{`{"count":3.0}`, `{"Count":3}`},
	{`{"state":"In-Progress"}`, `{"State":"in_progress"}`},
	{`{"state":"inProgress"}`, `{"State":"in_progress"}`},
	{`{"state":"Finished"}`, `{"State":"done"}`},
	{`{"list":"[\"a\",\"b\"]"}`, `{"List":["a","b"]}`},
	{`{"list":"[x] a, b"}`, `{"List":["[x] a, b"]}`},
	{`{"list":[ ]}`, `{"List":[]}`},
	{`{"list":[],"id":""}`, `{}`},
	{`{"list":[],"other":null}`, `{}`},
	{"{\"free_text\":\"a\n\tb\"}", `{"Text":"a\n\tb"}`},
	{`{\n"list":\t["a\n"]\r\n}`, `{"List":["a\n"]}`},
	{`{"flag":true}]} </tool_call><|call|>[/TOOL_CALLS]`, `{"Flag":true}`},
	{`{ } {"flag":true}{}`, `{"Flag":true}`},
	{`{"id":"'a'","state":"\"done\"","free_text":"\"b\""}`, `{"Text":"\"b\"","ID":"a","State":"done"}`},
	{`{"list":"[\"a\"] is the default"}`, `{"List":["[\"a\"] is the default"]}`},
	{`{"free_text":"<free_text>a</free_text><id>b</id>"}`, `{"Text":"\u003cfree_text\u003ea\u003c/free_text\u003e\u003cid\u003eb\u003c/id\u003e"}`},
	{`{"other":[],"another":{},"more":""}`, `{}`},
}

var rejectionCases = []argumentCase{
	{`{"flag":true`, "not valid JSON"},
	{`{"flag":true} {"id":"a"}`, "not valid JSON"},
	{`{"flag":true,}`, "not valid JSON"},
	{"```json\n{}", "not valid JSON"},
	{"{\"id\":\"\xff\"}", "not UTF-8"},
	{strings.Repeat("[", 500_000), "not valid JSON"},
	{`[{"flag":true}]`, "one JSON object"},
	{`7`, "one JSON object"},
	{`{"input":{"flag":true},"id":"a"}`, `unknown parameter "input"`},
	{`{"input":"5m"}`, `unknown parameter "input"; this tool takes`},
	{`{"other":0}`, `unknown parameter "other"; this tool takes free_text, id, state, flag, count, list`},
	{`{"other":false}`, `unknown parameter "other"`},
	{`{"id":"a","item_id":"b"}`, "id: is given twice"},
	{`{"free_text":7}`, "free_text: must be a string, not 7"},
	{`{"free_text":["a"]}`, "free_text: must be a string"},
	{`{"state":"failed"}`, `state: must be one of in_progress, done, not "failed"`},
	{`{"flag":1}`, "flag: must be true or false"},
	{`{"count":1.5}`, "count: must be a whole number"},
	{`{"count":"NaN"}`, "count: must be a whole number"},
	{`{"count":1e30}`, "count: must be a whole number"},
	{`{"count":true}`, "count: must be a whole number"},
	{`{"list":["a",null]}`, "list: must be a list of strings"},
	{`{"list":"[1]"}`, "list: must be a list of strings"},
	{`{"list":"[\"a\", \"b"}`, "list: is an incomplete or malformed list"},
	{`{"list":"['a', 'b']"}`, "list: is an incomplete or malformed list"},
	{`{"list":"[\"a\",]"}`, "list: is an incomplete or malformed list"},
	{`{"flag":true}<end>{"id":"a"}`, "not valid JSON"},
	{`{"free_text":"a</free_text>\n<state>done"}`, `free_text: contains tool-call markup for the parameter "state"`},
	{`{"free_text":"a</parameter><parameter=count>3"}`, `markup for the parameter "count"`},
	{`{"free_text":"a</arg_value><arg_key>id</arg_key>"}`, `markup for the parameter "id"`},
	{`{"list":["a","b\u003c/parameter></invoke>"]}`, "list: contains the tool-call markup"},
	{`{"list":{"0":"a"}}`, "list: must be a list of strings"},
	{`{"free_text":"` + strings.Repeat("a", 1<<20) + `"}`, "at most 1 MiB"},
}

func TestDecoderRepairs(t *testing.T) {
	m := tooltest.New(t, tool.Set{echoTool})
	for _, c := range repairCases {
		require.Equal(t, c.expected, m.Call("echo", c.arguments), c.arguments)
	}
	m.Call("echo", `{"free_text":"`+strings.Repeat("a", 1<<20-len(`{"free_text":""}`))+`"}`)
}

func TestDecoderRejects(t *testing.T) {
	m := tooltest.New(t, tool.Set{echoTool})
	for _, c := range rejectionCases {
		require.Contains(t, m.Fail(tool.ErrInvalid, "echo", c.arguments), c.expected)
	}
	require.Regexp(t, "^flag: .*\ncount: .*\nunknown parameter \"x\", \"y\"", m.Fail(tool.ErrInvalid, "echo", `{"x":1,"flag":2,"count":"a","y":1}`))
}

// A lone surrogate becomes U+FFFD, and must not consume the next escape.
func TestDecoderKeepsTextAroundLoneSurrogate(t *testing.T) {
	m := tooltest.New(t, tool.Set{echoTool})
	require.Equal(t, "{\"Text\":\"a\uFFFDéb\"}", m.Call("echo", `{"free_text":"a\ud83d\u00e9b"}`))
}

func TestDefinitionDerivesSchema(t *testing.T) {
	require.Equal(t, `{"type":"object","properties":{"free_text":{"type":"string","description":"Some <text>"},"id":{"type":"string"},`+
		`"state":{"type":"string","enum":["in_progress","done"]},"flag":{"type":"boolean"},"count":{"type":"integer"},`+
		`"list":{"type":"array","items":{"type":"string"}}}}`, string(echoTool.Definition().Parameters))
}

func TestCheckErrorsAreReported(t *testing.T) {
	errQuota := errors.New("quota exceeded")
	for _, c := range []struct {
		checkError error
		expected   string
	}{
		{errQuota, "\nquota exceeded"},
		{&tool.ParamError{Message: "no quota", Err: errQuota}, "\nno quota"},
		{&tool.ParamError{Param: "count", Message: "must be positive", Err: tool.ErrInvalid}, ""},
		{errors.Join(&tool.ParamError{Param: "count", Message: "is zero"}, errQuota), "\ncount: is zero\nquota exceeded"},
	} {
		result := tool.New("checked", func() tool.Spec[int] {
			return tool.Spec[int]{
				Params: []tool.Param[int]{tool.Int("count", "", func(n *int) *int { return n })},
				Check:  func(context.Context, *int) error { return c.checkError },
			}
		}).Execute(t.Context(), json.RawMessage(`{"count":true}`))
		require.Equal(t, "count: must be a whole number, not true"+c.expected, result.Result)
		require.Equal(t, c.expected != "", errors.Is(result.Err, errQuota))
	}
}

func FuzzArguments(f *testing.F) {
	for _, c := range slices.Concat(repairCases, rejectionCases) {
		if len(c.arguments) < 1000 {
			f.Add(c.arguments)
		}
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		r := echoTool.Execute(t.Context(), json.RawMessage(arguments))
		require.True(t, utf8.ValidString(r.Result))
		if r.Status == tool.StatusError {
			require.ErrorIs(t, r.Err, tool.ErrInvalid)
		}
		// Any JSON string must read as the standard library reads it.
		var expected string
		if quoted := `"` + arguments + `"`; utf8.ValidString(quoted) && json.Unmarshal([]byte(quoted), &expected) == nil {
			r = echoTool.Execute(t.Context(), json.RawMessage(`{"free_text":`+quoted+`}`))
			if strings.Contains(expected, "</") && r.Err != nil {
				require.ErrorContains(t, r.Err, "markup")
				return
			}
			require.Equal(t, expected, tooltest.Decode[scalarArguments](t, r.Result).Text)
		}
	})
}
