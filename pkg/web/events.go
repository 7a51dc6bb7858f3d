package web

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
)

const (
	// minEventInterval merges a burst of changes, since each event makes the browser fetch a page.
	minEventInterval = 200 * time.Millisecond
	// keepAliveInterval is below the idle timeouts of common proxies.
	keepAliveInterval = 15 * time.Second
	poolCheckInterval = 500 * time.Millisecond
)

// The events have no content. The browser reads the new state through an ordinary, authenticated page request.
const (
	changeEvent    = "data: change\n\n"
	keepAliveEvent = ": keep-alive\n\n"
)

// scopePools are the pools that a board shows.
type scopePools struct {
	tasks  *task.Pool
	timers *timer.Pool
}

func (h *handler) openPools(ctx context.Context) (pools scopePools, err error) {
	if pools.tasks, err = h.service.Tasks(ctx); err == nil {
		pools.timers, err = h.service.Timers(ctx)
	}
	return pools, err
}

// serveEvents sends a change event at once, and then whenever the scope's tasks or timers change.
func (h *handler) serveEvents(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	pools, err := h.openPools(ctx)
	if err != nil {
		status, message := describeError(ctx, err)
		http.Error(w, message, status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // nginx buffers responses otherwise
	if r.Method == http.MethodHead {
		return
	}
	controller := http.NewResponseController(w)
	sendEvent := func(event string) error {
		// This replaces the host's WriteTimeout, where its middleware permits that.
		_ = controller.SetWriteDeadline(time.Now().Add(2 * keepAliveInterval))
		if _, err := io.WriteString(w, event); err != nil {
			return err
		}
		return controller.Flush()
	}

	taskChanges, timerChanges := pools.tasks.Subscribe(ctx), pools.timers.Subscribe(ctx)
	keepAlive, poolCheck := time.Tick(keepAliveInterval), time.Tick(poolCheckInterval)
	sendChange := func() error {
		defer time.Sleep(minEventInterval)
		return sendEvent(changeEvent)
	}
	for err = sendChange(); err == nil && ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-taskChanges:
			err = sendChange()
		case <-timerChanges:
			err = sendChange()
		case <-keepAlive:
			err = sendEvent(keepAliveEvent)
		case <-poolCheck:
			// The pools differ after DeleteScope, an eviction or Close. The browser then reconnects.
			if current, _ := h.openPools(ctx); current != pools {
				return
			}
		}
	}
}
