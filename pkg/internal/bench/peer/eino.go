//go:build unix

package main

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/adk/filesystem"
	"github.com/cloudwego/eino/adk/middlewares/plantask"
	einotool "github.com/cloudwego/eino/components/tool"
)

const einoTaskCount = 100

// newEinoTable gives both sides the same text. A task has only a title and a
// description, and a listing is brief, because plantask has nothing more.
func newEinoTable(ctx context.Context) table {
	source := newSource()
	var create, get, update, list einoScenario
	for range einoTaskCount {
		title, description := source.GenerateText(30), source.GenerateText(180)
		create.addCall(
			call{plantask.TaskCreateToolName, fmt.Sprintf(`{"subject":%s,"description":%s}`, title, description)},
			call{"create_task", fmt.Sprintf(`{"title":%s,"description":%s}`, title, description)})
	}
	for range 2000 {
		i, statusIndex := source.IntN(einoTaskCount), source.IntN(2)
		get.addCall(
			call{plantask.TaskGetToolName, fmt.Sprintf(`{"taskId":"%d"}`, i+1)},
			call{"read_task", fmt.Sprintf(`{"id":"@%d@"}`, i)})
		update.addCall(
			call{plantask.TaskUpdateToolName, fmt.Sprintf(`{"taskId":"%d","status":%q}`, i+1, []string{"pending", "in_progress"}[statusIndex])},
			call{"update_task", fmt.Sprintf(`{"id":"@%d@","status":%q}`, i, []string{"ready", "in_progress"}[statusIndex])})
	}
	for range 200 {
		list.addCall(call{plantask.TaskListToolName, `{}`}, call{"read_task", `{"brief":true}`})
	}
	newRow := func(operation string, setupCount int, s einoScenario) row {
		return row{"plantask: " + operation + ", among 100 tasks", "µs", 4, func() result {
			return measureAlternately(
				func() float64 { return measureEinoCalls(ctx, scenario{Setup: create.eino[:setupCount], Timed: s.eino}) },
				func() float64 { return measureCalls(scenario{Setup: create.agenda[:setupCount], Timed: s.agenda}) })
		}}
	}
	return table{"eino", []row{
		newRow("create", einoTaskCount/2, create), // the pool grows from 50 to 150 tasks
		newRow("get", einoTaskCount, get),
		newRow("update", einoTaskCount, update),
		newRow("list", einoTaskCount, list),
	}}
}

// An einoScenario has equivalent calls for the two sides.
type einoScenario struct{ eino, agenda []call }

func (s *einoScenario) addCall(eino, agenda call) {
	s.eino, s.agenda = append(s.eino, eino), append(s.agenda, agenda)
}

// measureEinoCalls is [measureCalls] for plantask, whose ids need no placeholder.
func measureEinoCalls(ctx context.Context, s scenario) float64 {
	middleware := must(plantask.New(ctx, &plantask.Config{Backend: mapBackend{}, BaseDir: "/tasks"}))
	_, agentContext, err := middleware.BeforeAgent(ctx, &adk.ChatModelAgentContext{})
	check(err)
	tools := map[string]einotool.InvokableTool{}
	for _, t := range agentContext.Tools {
		tools[must(t.Info(ctx)).Name] = t.(einotool.InvokableTool)
	}
	for _, c := range s.Setup {
		must(tools[c.Tool].InvokableRun(ctx, c.Arguments))
	}
	start := time.Now()
	for _, c := range s.Timed {
		must(tools[c.Tool].InvokableRun(ctx, c.Arguments))
	}
	return time.Since(start).Seconds() * 1e6 / float64(len(s.Timed))
}

// A mapBackend holds the files of one directory by path. It needs no lock, because plantask has one.
type mapBackend map[string]string

func (b mapBackend) LsInfo(context.Context, *plantask.LsInfoRequest) ([]plantask.FileInfo, error) {
	files := make([]plantask.FileInfo, 0, len(b))
	for path := range b {
		files = append(files, plantask.FileInfo{Path: path})
	}
	return files, nil
}

func (b mapBackend) Read(_ context.Context, request *plantask.ReadRequest) (*filesystem.FileContent, error) {
	content, ok := b[request.FilePath]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return &filesystem.FileContent{Content: content}, nil
}

func (b mapBackend) Write(_ context.Context, request *plantask.WriteRequest) error {
	b[request.FilePath] = request.Content
	return nil
}

func (b mapBackend) Delete(_ context.Context, request *plantask.DeleteRequest) error {
	delete(b, request.FilePath)
	return nil
}
