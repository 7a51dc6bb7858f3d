package sqlstore

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/agenda/agenda/tool/store"
)

const maxBatchRequests = 512

// A batcher combines concurrent requests without delaying a lone one. A request
// runs at once on its caller's goroutine, unless maxRunning batches are running.
// Then it is queued, and the queue becomes the next batch.
type batcher[T any] struct {
	// run stores each request's result in the request.
	run        func(ctx context.Context, requests ...T) error
	maxRunning int

	mu           sync.Mutex
	runningCount int
	queue        []*queuedCall[T]
}

type queuedCall[T any] struct {
	ctx     context.Context
	request T
	result  chan error
}

// errRetryAlone is the result of a batch whose error any one of its requests may have caused.
var errRetryAlone = errors.New("the batch failed")

func (b *batcher[T]) submit(ctx context.Context, request T) error {
	b.mu.Lock()
	if b.runningCount < b.maxRunning {
		b.runningCount++
		b.mu.Unlock()
		defer func() {
			if calls := b.takeBatch(); calls != nil {
				go b.drainQueue(calls)
			}
		}()
		return b.run(ctx, request)
	}
	call := &queuedCall[T]{ctx, request, make(chan error, 1)}
	b.queue = append(b.queue, call)
	b.mu.Unlock()

	err := b.waitForResult(call)
	if errors.Is(err, errRetryAlone) {
		return b.run(ctx, request)
	}
	return err
}

func (b *batcher[T]) waitForResult(call *queuedCall[T]) error {
	select {
	case err := <-call.result:
		return err
	case <-call.ctx.Done():
	}
	b.mu.Lock()
	if i := slices.Index(b.queue, call); i >= 0 {
		b.queue = slices.Delete(b.queue, i, i+1)
		call.result <- call.ctx.Err()
	}
	b.mu.Unlock()
	return <-call.result // a running batch is being cancelled, but may still commit
}

// takeBatch dequeues the next batch. If there is none, it gives up the caller's share of runningCount.
func (b *batcher[T]) takeBatch() []*queuedCall[T] {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := min(len(b.queue), maxBatchRequests)
	if count == 0 {
		b.runningCount--
		b.queue = nil
		return nil
	}
	calls := b.queue[:count]
	b.queue = b.queue[count:]
	return calls
}

func (b *batcher[T]) drainQueue(calls []*queuedCall[T]) {
	for ; calls != nil; calls = b.takeBatch() {
		err := b.runBatch(calls)
		if err != nil && len(calls) > 1 && !errors.Is(err, store.ErrUnknownOutcome) && !errors.Is(err, store.ErrBusy) {
			err = errRetryAlone
		}
		for _, call := range calls {
			call.result <- err
		}
	}
}

// runBatch is cancelled when the context of any call ends.
func (b *batcher[T]) runBatch(calls []*queuedCall[T]) error {
	if len(calls) == 1 {
		return b.run(calls[0].ctx, calls[0].request)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	requests := make([]T, len(calls))
	for i, call := range calls {
		requests[i] = call.request
		defer context.AfterFunc(call.ctx, cancel)()
	}
	return b.run(ctx, requests...)
}
