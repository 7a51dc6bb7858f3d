package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/agenda/agenda/tool"
)

// A script stands in for a model. Keys let it name tasks without reading their ids.
type script []reply

type reply struct {
	text  string
	calls []tool.Call
}

func newScript() script {
	newCall := func(name, arguments string) tool.Call {
		return tool.Call{Name: name, Arguments: json.RawMessage(arguments)}
	}
	return script{
		{"Here is the plan.", []tool.Call{newCall("create_task", `{"key":"release","title":"Release version 2","subtasks":[
      {"key":"build","title":"Build the release","verification":["make test"]},
      {"key":"deploy","title":"Deploy it","depends_on":["build"]},
      {"key":"check","title":"Check the error rate","depends_on":["deploy"]}]}`)}},
		{"I take the first task.", []tool.Call{newCall("update_task", `{"id":"next","status":"in_progress"}`)}},
		{"It is built. Deploying needs a decision.", []tool.Call{
			newCall("update_task", `{"id":"build","status":"done","history":"Tests pass."}`),
			newCall("update_task", `{"id":"deploy","status":"in_progress","question":"May I deploy today?"}`),
		}},
		{"I will go on when you have answered.", nil},
		{"It is deployed, and needs a moment.", []tool.Call{
			newCall("update_task", `{"id":"deploy","status":"done","history":"On all hosts."}`),
			newCall("start_timer", `{"time":"1s","reminder":"Check the error rate."}`),
		}},
		{"I will be back when the timer expires.", nil},
		{"Where was I?", []tool.Call{newCall("read_task", `{"brief":true}`)}},
		{"The error rate is flat.", []tool.Call{
			newCall("update_task", `{"id":"check","status":"done","history":"No new errors."}`),
			newCall("update_task", `{"id":"release","status":"done"}`),
		}},
		{"Version 2 is out and healthy.", nil},
	}
}

func (s *script) takeReply() (string, []tool.Call) {
	next := (*s)[0]
	*s = (*s)[1:]
	return next.text, next.calls
}

func printCall(out io.Writer, call tool.Call, result tool.PartialToolResult) {
	fmt.Fprintf(out, "  %s %s\n    %s: %s\n", call.Name, call.Arguments, result.Status, strings.ReplaceAll(result.Result, "\n", "\n    "))
}

// printNotice shows a timer's expiry as a synthetic call, and any other event as a user message.
func printNotice(out io.Writer, notice tool.Notice) {
	fmt.Fprintln(out, "\n(agenda wakes the model)")
	if notice.Call.Name != "" {
		printCall(out, notice.Call, notice.Result)
	} else {
		fmt.Fprintln(out, "  "+strings.ReplaceAll(notice.Message, "\n", "\n  "))
	}
}
