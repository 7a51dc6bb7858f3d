package tool_test

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/tooltest"
	"github.com/agenda/agenda/tool"
)

type order struct {
	State       string      `json:",omitzero"`
	Weight      float64     `json:",omitzero"`
	Tags        []string    `json:",omitzero"`
	Address     *address    `json:",omitzero"`
	Items       []orderItem `json:",omitzero"`
	IgnoredKeys []string    `json:",omitzero"`
}

type address struct {
	City string `json:",omitzero"`
}

type orderItem struct {
	Name, State string      `json:",omitzero"`
	DelayHours  float64     `json:",omitzero"`
	Parts       []orderItem `json:",omitzero"`
}

var (
	orderStates      = []string{"open", "done"}
	errNegativeDelay = errors.New("negative delay")
)

func newItemDeclaration() tool.Item[orderItem] {
	return tool.Item[orderItem]{Schema: []string{"name", "state"}, Shorthand: "name", Params: func() []tool.Param[orderItem] {
		return []tool.Param[orderItem]{
			tool.String("name", "Item name", func(i *orderItem) *string { return &i.Name }).Required().Alias("sku").AcceptNumber().RejectList(),
			tool.Enum("state", "", orderStates, func(i *orderItem) *string { return &i.State }),
			tool.Parsed("delay", "", parseDelay),
			tool.Objects("parts", "", newItemDeclaration(), func(i *orderItem) *[]orderItem { return &i.Parts }),
		}
	}}
}

func parseDelay(_ context.Context, item *orderItem, value string) error {
	delay, err := time.ParseDuration(value)
	if item.DelayHours = delay.Hours(); delay < 0 {
		return &tool.ParamError{Message: "must not be negative", Hint: "omit it", Err: errors.Join(tool.ErrInvalid, errNegativeDelay)}
	}
	return err
}

// orderTool returns its decoded arguments.
var orderTool = tool.New("order", func() tool.Spec[order] {
	return tool.Spec[order]{
		Params: []tool.Param[order]{
			tool.Enum("state", "", orderStates, func(o *order) *string { return &o.State }).Ignore("default").Reject("shipped", "send done"),
			tool.Number("weight", "", func(o *order) *float64 { return &o.Weight }),
			tool.IDs("tags", "", func(o *order) *[]string { return &o.Tags }).AcceptNumber().Reject("labels", "send tags"),
			tool.Object("address", "", []tool.Param[address]{
				tool.String("city", "City name", func(a *address) *string { return &a.City }),
			}, func(o *order) *address { o.Address = new(address); return o.Address }),
			tool.Objects("items", "", newItemDeclaration(), func(o *order) *[]orderItem { return &o.Items }),
		},
		Ignored: func(o *order) *[]string { return &o.IgnoredKeys },
		Run: func(_ context.Context, o *order) (string, error) {
			b, err := json.Marshal(o)
			return string(b), err
		},
	}
})

var orderRepairCases = []argumentCase{
	{`{"weight":-1.5e3}`, `{"Weight":-1500}`},
	{`{"weight":" 0.25 "}`, `{"Weight":0.25}`},
	{`{"state":"Default","weight":"null"}`, `{"IgnoredKeys":["state","weight"]}`},
	{`{"tags":[7,"\"a\""]}`, `{"Tags":["7","a"]}`},
	{`{"tags":7}`, `{"Tags":["7"]}`},
	{`{"labels":[]}`, `{"IgnoredKeys":["\"labels\""]}`},
	{`{"address":{"City":"Oslo"}}`, `{"Address":{"City":"Oslo"}}`},
	{`{"address":"{\"city\":\"Oslo\"}"}`, `{"Address":{"City":"Oslo"}}`},
	{`{"address":{"city":""}}`, `{"IgnoredKeys":["address"]}`},
	{`{"address":{}}`, `{"IgnoredKeys":["address"]}`},
	{`{"items":[]}`, `{"Items":[]}`},
	{`{"items":[],"state":""}`, `{"IgnoredKeys":["state","items"]}`},
	{`{"items":{"sku":7}}`, `{"Items":[{"Name":"7"}]}`},
	{`{"items":"[{\"name\":\"a\"},\"b\"]"}`, `{"Items":[{"Name":"a"},{"Name":"b"}]}`},
	{`{"items":["{\"name\":\"a\"}","{b} c","[WIP] d"]}`, `{"Items":[{"Name":"a"},{"Name":"{b} c"},{"Name":"[WIP] d"}]}`},
	{`{"items":[{"name":"a","parts":[],"delay":"none"},{"name":"b","parts":[]}]}`, `{"Items":[{"Name":"a"},{"Name":"b","Parts":[]}]}`},
	{`{"items":[{"name":"a","parts":[{"name":"b","delay":"90m","state":"Finished"}]}]}`, `{"Items":[{"Name":"a","Parts":[{"Name":"b","State":"done","DelayHours":1.5}]}]}`},
}

var orderRejectionCases = []argumentCase{
	{`{"weight":"Inf"}`, `weight: must be a number, not "Inf"`},
	{`{"weight":1e999}`, "weight: must be a number, not 1e999"},
	{`{"weight":"1,5"}`, `weight: must be a number, not "1,5"`},
	{`{"state":"Shipped"}`, `state: "Shipped" is not accepted; send done`},
	{`{"labels":["a"]}`, `tags: "labels" is not accepted; send tags`},
	{`{"tags":[1.5]}`, "tags: must be a list of strings, not [1.5]"},
	{`{"address":"Oslo"}`, `address: must be an object, not "Oslo"`},
	{`{"address":{"city":1}}`, "address.city: must be a string, not 1"},
	{`{"address":{"zip":1}}`, `address: unknown parameter "zip"; it takes city`},
	{`{"items":7}`, "items: must be a list of objects, not 7"},
	{`{"items":["a",null]}`, "items[1]: must be an object or a string, not null"},
	{`{"items":[{"state":"open"}]}`, "items[0].name: is required"},
	{`{"items":["{\"name\":"]}`, `items[0]: must be a JSON object, not "{\"name\":"`},
	{`{"items":"[{\"name\":\"a\"}"}`, `items: is an incomplete or malformed list, "[{\"name\":\"a\"}"; send a complete JSON array`},
	{`{"items":[{"name":"['a','b']"}]}`, `items[0].name: must be one string, not the list "['a','b']"`},
	{`{"items":[7,{"name":"a","parts":[{"name":"b","delay":"x"}]}]}`, "items[0]: must be an object or a string, not 7\nitems[1].parts[0].delay: time: invalid duration \"x\""},
	{`{"items":[{"name":"a","delay":"-1h"}]}`, "items[0].delay: must not be negative; omit it"},
}

func TestNestedParamsAreRepaired(t *testing.T) {
	m := tooltest.New(t, tool.Set{orderTool})
	for _, c := range orderRepairCases {
		assert.Equal(t, c.expected, m.Try("order", c.arguments).Result, c.arguments)
	}
}

func TestNestedParamErrorsNameThePath(t *testing.T) {
	m := tooltest.New(t, tool.Set{orderTool})
	for _, c := range orderRejectionCases {
		result := m.Try("order", c.arguments)
		assert.Equal(t, c.expected, result.Result, c.arguments)
		assert.ErrorIs(t, result.Err, tool.ErrInvalid, c.arguments)
	}
	m.Fail(errNegativeDelay, "order", `{"items":[{"name":"a","delay":"-1h"}]}`)
}

func TestNestedParamLimits(t *testing.T) {
	m := tooltest.New(t, tool.Set{orderTool})
	formatNestedItems := func(depth int) string {
		return `{"items":` + strings.Repeat(`[{"name":"a","parts":`, depth) + "[]" + strings.Repeat("}]", depth) + "}"
	}
	m.Call("order", formatNestedItems(16))
	require.Contains(t, m.Fail(tool.ErrInvalid, "order", formatNestedItems(17)), "at most 16 levels")

	m.Call("order", `{"items":%s}`, slices.Repeat([]string{"a"}, 10_000))
	require.Contains(t, m.Fail(tool.ErrInvalid, "order", `{"items":%s}`, slices.Repeat([]string{"a"}, 10_001)), "at most 10000 objects")

	lines := strings.Split(m.Fail(tool.ErrInvalid, "order", `{"items":%s}`, make([]bool, 1000)), "\n")
	require.Equal(t, []string{"only the first 30 errors are listed"}, lines[30:])
}

func TestNestedParamSchema(t *testing.T) {
	require.JSONEq(t, `{"type":"object","properties":{
		"state":{"type":"string","enum":["open","done"]},
		"weight":{"type":"number"},
		"tags":{"type":"array","items":{"type":"string"}},
		"address":{"type":"object","properties":{"city":{"type":"string","description":"City name"}}},
		"items":{"type":"array","items":{"type":"object","required":["name"],
			"properties":{"name":{"type":"string"},"state":{"type":"string","enum":["open","done"]}}}}}}`,
		string(orderTool.Definition().Parameters))
}

func TestDecodedStringsDoNotRetainLargeBuffers(t *testing.T) {
	var retained []string
	retainingTool := tool.New("retain", func() tool.Spec[scalarArguments] {
		return tool.Spec[scalarArguments]{
			Params: []tool.Param[scalarArguments]{
				tool.ID("id", "", func(a *scalarArguments) *string { return &a.ID }),
				tool.Strings("list", "", func(a *scalarArguments) *[]string { return &a.List }),
			},
			Run: func(_ context.Context, a *scalarArguments) (string, error) {
				retained = append(retained, a.ID, a.List[0])
				return "", nil
			},
		}
	})
	measureHeapBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	m, initialBytes := tooltest.New(t, tool.Set{retainingTool}), measureHeapBytes()
	for range 20 {
		m.Call("retain", `{"id":"a","list":["b","`+strings.Repeat("c", 500_000)+`"]}`)
	}
	require.Less(t, measureHeapBytes()-initialBytes, int64(2_000_000))
	require.Len(t, retained, 40)
}

// FuzzNestedArguments checks that hooks do not change a result, and that the
// canonical arguments decode to the same values as the original ones.
func FuzzNestedArguments(f *testing.F) {
	for _, c := range slices.Concat(orderRepairCases, orderRejectionCases) {
		f.Add(c.arguments)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		var calls []tool.Call
		m := tooltest.New(t, tool.Set{orderTool})
		hooked := m
		hooked.Tools = m.Tools.With(newRecordingHook(&calls))
		result := m.Try("order", arguments)
		require.Equal(t, result.Result, hooked.Try("order", arguments).Result)
		if result.Err != nil {
			require.ErrorIs(t, result.Err, tool.ErrInvalid)
			return
		}
		expected := tooltest.Decode[order](t, result.Result)
		expected.IgnoredKeys = nil
		require.Equal(t, expected, tooltest.Decode[order](t, hooked.Call("order", string(calls[0].Arguments))))
		require.Equal(t, string(calls[0].Arguments), string(calls[1].Arguments))
	})
}
