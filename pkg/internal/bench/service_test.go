package bench

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

func newService(b *testing.B, db store.DB) *agenda.Service {
	service, err := agenda.New(db, agenda.Config{OnWake: func(context.Context, agenda.Wakeup) error { return nil }})
	require.NoError(b, err)
	return service
}

// startConversations gives each of count scopes a task and a distant timer.
func startConversations(b *testing.B, service *agenda.Service, firstIndex, count int) {
	runConcurrently(b, 64, count, func(i int) error {
		ctx := agenda.WithScope(b.Context(), fmt.Sprint("chat-", firstIndex+i))
		if err := service.Registry().Execute(ctx, "create_task", []byte(`{"title":"Ship it"}`)).Err; err != nil {
			return err
		}
		return service.Registry().Execute(ctx, "start_timer", []byte(`{"time":"1d"}`)).Err
	})
}

// BenchmarkManyConversations reports the heap after 20,000 conversations and after 100,000.
func BenchmarkManyConversations(b *testing.B) {
	runOnEachDatabase(b, func(b *testing.B, db store.DB) {
		service := newService(b, db)
		defer service.Close()
		for b.Loop() {
			startConversations(b, service, 0, 20_000)
			b.ReportMetric(measureHeapBytes()/(1<<20), "MiB-after-20k")
			startConversations(b, service, 20_000, 80_000)
			b.ReportMetric(measureHeapBytes()/(1<<20), "MiB-after-100k")
		}
	})
}

func BenchmarkService(b *testing.B) {
	runForEachSize(b, func(b *testing.B, size int) {
		service, source := newService(b, nil), NewSource(1, ASCII)
		defer service.Close()
		ctx := tool.WithCaller(agenda.WithScope(b.Context(), "chat"), "agent-1")
		for i := range size {
			arguments := fmt.Sprintf(`{"key":%q,%s`, formatKey(i), source.GeneratePlannedTask("feature")[1:])
			require.NoError(b, service.Registry().Execute(ctx, "create_task", []byte(arguments)).Err)
		}
		runCall(b, "read_task", func() error { return service.Registry().Execute(ctx, "read_task", []byte(`{"id":"t1"}`)).Err })
		runCall(b, "Briefing", func() error { return getError(service.Briefing(ctx)) })
		runCall(b, "Take", func() error { return getError(service.Take(ctx, 0)) })
	})
}
