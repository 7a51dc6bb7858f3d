package mcpserver

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/agenda/agenda/internal/delivery"
)

const (
	// revocationWindow is how long after a reply a cancellation makes its wake-ups due again.
	revocationWindow = 5 * time.Second
	// maxRecentCalls is how many of a client's newest replies can be revoked.
	maxRecentCalls = 64
	// cancellationSampleSize is how many preceding replies isRoutineCancellation examines.
	cancellationSampleSize = 3
	// settlementTimeout is how long an unwritten reply with leases delays the client's later requests.
	settlementTimeout = 5 * time.Second
)

// A client holds the calls of one MCP client, and settles the leases on the
// wake-ups in their replies. The zero value is ready for use.
type client struct {
	mu      sync.Mutex // guards the calls too, and is held while their leases are settled
	running []*call    // not yet finished
	recent  []*call    // have a result; oldest first
}

// A call is one request, from its arrival until revocationWindow after its reply.
type call struct {
	client      *client
	id          jsonrpc.ID
	ctx         context.Context // ends when the call should stop running
	cancel      context.CancelFunc
	waitStarted chan struct{} // closed when the call starts to wait for a timer
	finished    chan struct{} // closed when the reply's outcome is settled
	settledBy   time.Time     // unless zero, later requests wait until then for finished

	hasResult           bool
	isCancelled         bool // before hasResult
	isCancelledLate     bool // after hasResult
	isRevoked           bool // isCancelledLate, and not as a matter of routine
	cancelsEveryRequest bool
	receipts            *delivery.Receipts // nil if the reply has no wake-up, or can no longer be revoked
	logger              *slog.Logger
}

// startCall registers a request. ctx ends when no reply can reach the client.
func (cl *client) startCall(ctx context.Context, id jsonrpc.ID) *call {
	c := &call{client: cl, id: id, waitStarted: make(chan struct{}), finished: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(ctx)
	cl.mu.Lock()
	defer cl.mu.Unlock()
	cl.running = append(cl.running, c)
	return c
}

// cancelCall handles notifications/cancelled for id. It interrupts only waits:
// over HTTP two clients may be indistinguishable and use the same id, and an
// interrupted wait loses nothing.
func (cl *client) cancelCall(id jsonrpc.ID) {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	isRunning := false
	for _, c := range cl.running {
		if c.id == id && !c.hasResult {
			isRunning, c.isCancelled = true, true
			if isClosed(c.waitStarted) {
				c.settledBy = time.Now().Add(settlementTimeout)
				c.cancel()
			}
		}
	}
	if isRunning {
		return
	}
	for i, c := range slices.Backward(cl.recent) {
		if c.id != id {
			continue
		}
		if !c.isCancelledLate {
			c.isCancelledLate, c.isRevoked = true, !cl.isRoutineCancellation(i)
			if c.isRevoked && isClosed(c.finished) {
				c.settle(delivery.Revoked)
			}
		}
		return
	}
}

// isRoutineCancellation reports whether the client cancels every finished
// request, so that its cancellation of recent[index] does not mean that it
// discarded the reply. Revoking those would repeat a wake-up without end.
func (cl *client) isRoutineCancellation(index int) bool {
	preceding := cl.recent[max(0, index-cancellationSampleSize):index]
	return cl.recent[index].cancelsEveryRequest ||
		len(preceding) > 0 && !slices.ContainsFunc(preceding, func(c *call) bool { return !c.isCancelledLate })
}

// waitForSettlement blocks until the calls that the client may consider ended
// are finished, so that its next request sees their outcome.
func (cl *client) waitForSettlement() {
	for {
		cl.mu.Lock()
		index := slices.IndexFunc(cl.running, func(c *call) bool { return !c.settledBy.IsZero() && time.Now().Before(c.settledBy) })
		if index < 0 {
			cl.mu.Unlock()
			return
		}
		finished, timeout := cl.running[index].finished, time.Until(cl.running[index].settledBy)
		cl.mu.Unlock()
		select {
		case <-finished:
		case <-time.After(timeout):
		}
	}
}

// failRunningCalls finishes the calls whose replies will never be written.
func (cl *client) failRunningCalls() {
	cl.mu.Lock()
	running := slices.Clone(cl.running)
	cl.mu.Unlock()
	for _, c := range running {
		c.finish(false)
	}
}

// markWait records that the call is about to block until a timer is due.
func (c *call) markWait() {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	if !isClosed(c.waitStarted) { // a hook may run the tool twice
		close(c.waitStarted)
	}
	if c.isCancelled {
		c.cancel()
	}
}

// isAbandoned reports whether the client has cancelled the call or has disconnected.
func (c *call) isAbandoned() bool {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	return c.isCancelled || c.ctx.Err() != nil
}

// hasLeases reports whether the call's result carries wake-ups.
func (c *call) hasLeases() bool {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	return c.receipts != nil
}

// setResult records the leases of the call's result. If the call was abandoned
// and has leases, it ends them and returns false: the result must not be sent.
func (c *call) setResult(receipts *delivery.Receipts, cancelsEveryRequest bool, logger *slog.Logger) bool {
	cl := c.client
	cl.mu.Lock()
	defer cl.mu.Unlock()
	c.hasResult, c.cancelsEveryRequest, c.logger = true, cancelsEveryRequest, logger
	if !receipts.IsEmpty() {
		c.receipts, c.settledBy = receipts, time.Now().Add(settlementTimeout)
	}
	if c.isCancelled || c.ctx.Err() != nil {
		c.settle(delivery.Failed)
		return receipts.IsEmpty()
	}
	cl.recent = append(slices.Delete(cl.recent, 0, max(0, len(cl.recent)+1-maxRecentCalls)), c)
	return true
}

// finish settles the call's leases. isWritten reports whether its reply was written. Only the first call has an effect.
func (c *call) finish(isWritten bool) {
	cl := c.client
	cl.mu.Lock()
	defer cl.mu.Unlock()
	if isClosed(c.finished) {
		return
	}
	if isWritten && !c.isRevoked {
		c.settle(delivery.Delivered)
	} else {
		c.settle(delivery.Failed)
	}
	if c.receipts != nil {
		time.AfterFunc(revocationWindow, func() {
			cl.mu.Lock()
			defer cl.mu.Unlock()
			c.receipts = nil
		})
	}
	cl.running = slices.DeleteFunc(cl.running, func(other *call) bool { return other == c })
	c.cancel()
	close(c.finished)
}

// settle requires client.mu. It keeps the receipts only after Delivered, the one outcome that can be revoked.
func (c *call) settle(outcome delivery.Outcome) {
	if c.receipts == nil {
		return
	}
	if err := c.receipts.Settle(outcome); err != nil {
		c.logger.Warn("agenda: cannot record the outcome of a delivery; retrying in the background", "error", err)
	}
	if outcome != delivery.Delivered {
		c.receipts = nil
	}
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
