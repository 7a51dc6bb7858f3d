package sqlstore

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/tool/store"
)

func TestBatcher(t *testing.T) {
	errInvalid := errors.New("invalid")
	for name, test := range map[string]struct {
		failure         error         // of a batch that contains request 2
		timeout         time.Duration // of request 2
		expectedBatches [][]int
		expectedErrors  [4]error
	}{
		"queued requests form one batch":      {expectedBatches: [][]int{{0}, {1, 2, 3}}},
		"an error fails only its own request": {failure: errInvalid, expectedBatches: [][]int{{0}, {1}, {1, 2, 3}, {2}, {3}}, expectedErrors: [4]error{2: errInvalid}},
		"an unknown outcome is not retried": {
			failure: store.ErrUnknownOutcome, expectedBatches: [][]int{{0}, {1, 2, 3}},
			expectedErrors: [4]error{nil, store.ErrUnknownOutcome, store.ErrUnknownOutcome, store.ErrUnknownOutcome},
		},
		"a request that is cancelled in the queue never runs": {
			timeout: time.Second / 2, expectedBatches: [][]int{{0}, {1, 3}}, expectedErrors: [4]error{2: context.DeadlineExceeded},
		},
		"a request that is cancelled in a batch fails no other": {
			timeout: 3 * time.Second / 2, expectedBatches: [][]int{{0}, {1}, {1, 2, 3}, {2}, {3}}, expectedErrors: [4]error{2: context.DeadlineExceeded},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started := make(chan []int, 10)
				b := batcher[int]{maxRunning: 1, run: func(ctx context.Context, requests ...int) error {
					started <- requests
					select {
					case <-time.After(time.Second):
					case <-ctx.Done():
						return ctx.Err()
					}
					if slices.Contains(requests, 2) {
						return test.failure
					}
					return nil
				}}
				var errs [4]error
				for i := range errs {
					ctx := t.Context()
					if i == 2 && test.timeout != 0 {
						var cancel context.CancelFunc
						ctx, cancel = context.WithTimeout(ctx, test.timeout)
						defer cancel()
					}
					go func() { errs[i] = b.submit(ctx, i) }()
					synctest.Wait()
				}
				time.Sleep(time.Minute)
				synctest.Wait()
				close(started)
				var batches [][]int
				for batch := range started {
					batches = append(batches, batch)
				}
				require.ElementsMatch(t, test.expectedBatches, batches)
				require.Equal(t, test.expectedErrors, errs)
				require.Zero(t, b.runningCount)
			})
		})
	}
}
