//go:build unix

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

const minNodeVersion = 26

//go:embed peer.mjs
var peerScript []byte

// A request asks peer.mjs to run the function that Operation names.
type request struct {
	scenario
	Operation, Directory string
	TimerCount, Seconds  int
}

// A typescriptPeer is the Node.js process that runs peer.mjs. It starts at the first request.
type typescriptPeer struct {
	directory string
	process   *exec.Cmd
	input     io.WriteCloser
	output    *json.Decoder
}

func newTypeScriptTable(ctx context.Context, peer *typescriptPeer, directory string) table {
	const latenessTimerCount, idleTimerCount, idleSeconds = 10_000, 100_000, 10
	var rows []row
	for _, s := range append(newTaskScenarios(newSource()), newTimeScenarios(newSource())...) {
		rows = append(rows, row{s.name, "µs", s.target, func() result {
			return measureAlternately(
				func() float64 { return peer.sendRequest(ctx, request{Operation: "measureCalls", scenario: s}) },
				func() float64 { return measureCalls(s) })
		}})
	}
	return table{"TypeScript", append(rows,
		row{"p99 lateness of 10,000 timers", "ms", 20, func() result {
			baseline := peer.sendRequest(ctx, request{Operation: "measureLateness", TimerCount: latenessTimerCount})
			return result{baseline: baseline, agenda: measureLateness(latenessTimerCount)}
		}},
		row{"idle CPU with 100,000 timers", "%", 100, func() result {
			baseline := peer.sendRequest(ctx, request{Operation: "measureIdleCPU", TimerCount: idleTimerCount, Seconds: idleSeconds})
			return result{baseline: baseline, agenda: measureIdleCPU(idleTimerCount, idleSeconds)}
		}},
		row{"first response of serve on 1,000 tasks, against loading their directory", "ms", 8, func() result {
			return measureStartup(ctx, peer, directory)
		}},
	)}
}

func (p *typescriptPeer) sendRequest(ctx context.Context, r request) (response float64) {
	if p.process == nil {
		p.start(ctx)
	}
	check(json.NewEncoder(p.input).Encode(r))
	check(p.output.Decode(&response))
	return response
}

func (p *typescriptPeer) start(ctx context.Context) {
	var majorVersion int
	must(fmt.Sscanf(string(must(newCommand(ctx, "node", "--version").Output())), "v%d", &majorVersion))
	if majorVersion < minNodeVersion {
		log.Panicf("the comparison requires Node.js %d or later, but node on the PATH is version %d", minNodeVersion, majorVersion)
	}
	check(os.Mkdir(p.directory, 0o700))
	check(newCommand(ctx, "npm", "install", "--silent", "--ignore-scripts", "--prefix", p.directory,
		"@johannes.latzel/llm-chat-task@0.3.0", "@johannes.latzel/llm-chat-time@0.5.0").Run())
	scriptPath := filepath.Join(p.directory, "peer.mjs")
	check(os.WriteFile(scriptPath, peerScript, 0o600))
	process := newCommand(ctx, "node", scriptPath)
	p.input, p.output = must(process.StdinPipe()), json.NewDecoder(must(process.StdoutPipe()))
	check(process.Start())
	p.process = process
}

func (p *typescriptPeer) stop() {
	if p.process != nil {
		check(p.input.Close())
		check(p.process.Wait())
	}
}
