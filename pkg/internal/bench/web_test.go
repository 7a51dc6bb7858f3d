package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/mcpserver"
	"github.com/agenda/agenda/pkg/sqlite"
	"github.com/agenda/agenda/pkg/web"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

// BenchmarkWebPage fetches each page of a 10,000-task SQLite store over loopback.
// Each iteration also reads one task over MCP, so that both see the same load,
// and the metric MCP-reads is the ratio of their times.
func BenchmarkWebPage(b *testing.B) {
	service := newWebService(b, 10_000)
	handler, readTask := web.NewHandler(service), startMCPReader(b, service)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(agenda.WithScope(r.Context(), "bench")))
	}))
	defer server.Close()
	for _, query := range []string{"view=board", "column=ready", "query=t-5005", "query=invoice", "task=t-5005", "view=graph", "view=timeline"} {
		b.Run(query, func(b *testing.B) {
			var pageTimes, readTimes []time.Duration
			var size int64
			for b.Loop() {
				start := time.Now()
				response, err := server.Client().Get(server.URL + "/?" + query)
				require.NoError(b, err)
				size, err = io.Copy(io.Discard, response.Body)
				pageTimes = append(pageTimes, time.Since(start))
				require.NoError(b, err)
				require.NoError(b, response.Body.Close())
				require.Equal(b, http.StatusOK, response.StatusCode)
				for range 10 { // most of them run with warm caches, as in a loop of reads
					readTimes = append(readTimes, readTask())
				}
			}
			pageTime, readTime := getLowerDecile(pageTimes), getLowerDecile(readTimes)
			b.ReportMetric(pageTime, "ns/op")
			b.ReportMetric(pageTime/readTime, "MCP-reads")
			b.ReportMetric(float64(size)/1000, "KB")
		})
	}
}

// getLowerDecile excludes preemption by other processes, which affects a long operation more often than a short one.
func getLowerDecile(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/10])
}

// newWebService stores chains of ten tasks. In each, the first three are done, and the fourth is ready, in progress or has a question.
func newWebService(b *testing.B, taskCount int) *agenda.Service {
	ctx, source := tool.WithCaller(agenda.WithScope(b.Context(), "bench"), "agent-1"), NewSource(1, ASCII)
	staging, err := task.NewPool(task.Config{})
	require.NoError(b, err)
	createTask := task.Tools(staging)[0]
	for i := range taskCount {
		key, dependencies := fmt.Sprint("t-", i), ""
		if i%10 > 0 {
			dependencies = fmt.Sprintf(`"t-%d"`, i-1)
		}
		arguments := fmt.Appendf(nil, `{"key":%q,"depends_on":[%s],"due":"%dh",%s`, key, dependencies, 1+i%500, source.GeneratePlannedTask("feature")[1:])
		require.NoError(b, createTask.Execute(ctx, arguments).Err)
		update := task.Update{History: new(source.GenerateText(120))}
		switch {
		case i%10 < 3:
			update.Status = new(task.StatusDone)
		case i%100 == 3:
			update.Question = new(source.GenerateText(120))
		case i%50 == 13:
			update.Status = new(task.StatusInProgress)
		}
		_, err = staging.UpdateTask(ctx, key, update)
		require.NoError(b, err)
	}
	path := filepath.Join(b.TempDir(), "tasks.json")
	require.NoError(b, staging.Save(ctx, path))

	db, err := sqlite.Open(ctx, filepath.Join(b.TempDir(), "agenda.db"))
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	service, err := agenda.New(db, agenda.Config{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, service.Close()) })
	pool, err := service.Tasks(ctx)
	require.NoError(b, err)
	require.NoError(b, pool.Load(ctx, path))
	return service
}

// startMCPReader returns a function that times read_task over operating system pipes. The client only writes and reads a line.
func startMCPReader(b *testing.B, service *agenda.Service) func() time.Duration {
	serverInput, requests, err := os.Pipe()
	require.NoError(b, err)
	responses, serverOutput, err := os.Pipe()
	require.NoError(b, err)
	server, isStopped := mcpserver.New(service.Registry(), mcpserver.Options{Service: service}), make(chan struct{})
	go func() {
		defer close(isStopped)
		// A failure before the cleanup fails a call.
		_ = mcpserver.Serve(agenda.WithScope(b.Context(), "bench"), server, &mcp.IOTransport{Reader: serverInput, Writer: serverOutput})
	}()
	b.Cleanup(func() {
		require.NoError(b, requests.Close())
		<-isStopped
		require.NoError(b, responses.Close())
	})
	reader, id := bufio.NewReader(responses), 0
	call := func(method, params string) (string, time.Duration) {
		id++
		start := time.Now()
		_, writeErr := fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
		line, readErr := reader.ReadString('\n')
		elapsed := time.Since(start)
		require.NoError(b, writeErr)
		require.NoError(b, readErr)
		return line, elapsed
	}
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	return func() time.Duration {
		line, elapsed := call("tools/call", `{"name":"read_task","arguments":{"id":"t-5005"}}`)
		require.Contains(b, line, "acceptanceCriteria")
		return elapsed
	}
}
