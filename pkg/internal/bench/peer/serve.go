//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// measureStartup times `agenda serve` on tasks that it imports from the TypeScript package's directory.
func measureStartup(ctx context.Context, peer *typescriptPeer, directory string) result {
	taskDirectory, storeFlag := filepath.Join(directory, "tasks"), "--store="+filepath.Join(directory, "serve.db")
	source := newSource()
	setup := generateCalls(1000, "create_task", func(int) string { return source.GeneratePlannedTask("feature") })
	peer.sendRequest(ctx, request{Operation: "writeTasks", Directory: taskDirectory, Setup: setup})
	executable := buildCommand(ctx, repositoryRoot, filepath.Join(directory, "agenda"))
	check(newCommand(ctx, executable, "import", taskDirectory, storeFlag).Run())
	taskFiles := must(os.ReadDir(taskDirectory))

	var loadTimes, startupTimes, updateTimes, residentSizes []float64
	for range 7 {
		loadTimes = append(loadTimes, peer.sendRequest(ctx, request{Operation: "measureLoad", Directory: taskDirectory}))
		server := newCommand(ctx, executable, "serve", storeFlag)
		input, output := must(server.StdinPipe()), bufio.NewReader(must(server.StdoutPipe()))
		callMethod := func(method, params string) {
			must(fmt.Fprintf(input, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params))
			if response := must(output.ReadString('\n')); strings.Contains(response, `"error":`) || strings.Contains(response, `"isError":true`) {
				log.Panicf("%s failed: %s", method, response)
			}
		}
		start := time.Now()
		check(server.Start())
		callMethod("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
		must(fmt.Fprintln(input, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
		callMethod("tools/call", `{"name":"read_task","arguments":{"limit":1}}`)
		startupTimes, start = append(startupTimes, getMillisecondsSince(start)), time.Now()
		for _, file := range taskFiles {
			callMethod("tools/call", fmt.Sprintf(`{"name":"update_task","arguments":{"id":%q,"history":"Noted."}}`, strings.TrimSuffix(file.Name(), ".json")))
		}
		updateTimes = append(updateTimes, getMillisecondsSince(start)/float64(len(taskFiles)))
		residentKiB := must(newCommand(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(server.Process.Pid)).Output())
		residentSizes = append(residentSizes, must(strconv.ParseFloat(strings.TrimSpace(string(residentKiB)), 64))/1024)
		check(input.Close())
		check(server.Wait())
	}
	note := fmt.Sprintf("serve responds to a synced update in %.2f ms, and uses %.1f MiB after 1,000 of them.", getMedian(updateTimes), getMedian(residentSizes))
	return result{baseline: getMedian(loadTimes), agenda: getMedian(startupTimes), note: note}
}

func getMillisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
