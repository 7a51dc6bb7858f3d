// Package timer lets an agent set timers, and wakes it when they expire.
//
// A [Pool] holds the timers of one conversation, and [Tools] exposes it to a
// model. When a timer is due the pool notifies its [Service]. An [Inbox] is a
// service that queues expiries until the host takes them. [ExpiryService]
// pushes the same messages instead, and [ServiceFunc] gets the bare [Event].
// A host with many conversations uses package agenda, which manages the pools.
//
// # Guarantees
//
// A timer is pending, then due, then either delivered or cancelled. It is
// never due early, and costs no goroutine while it is pending. Time is wall
// time, so a timer that came due while the machine was suspended fires within
// 15 seconds of the resume.
//
// A repeating timer has one undelivered occurrence at most. Later occurrences
// merge into it, and [Event.Missed] counts them.
//
// In a pool from [OpenPool], timers outlive the process. Each is delivered
// exactly once unless a process dies during the delivery. Then it is delivered
// again under the same [Event.DeliveryID]. The pool that started a timer
// delivers it. Another pool on the scope takes over as soon as the first has
// closed, or about ten seconds after its process has died.
package timer

import (
	"context"
	"errors"
	"time"
)

var (
	// ErrNotFound marks an id that the pool does not have, or no longer retains.
	ErrNotFound = errors.New("timer not found")
	// ErrExpired marks one of the last 1,000 ended timers that was delivered,
	// or a timer whose last occurrence is being delivered.
	ErrExpired = errors.New("timer already expired")
	// ErrCancelled marks one of the last 1,000 ended timers that was cancelled.
	ErrCancelled = errors.New("timer was cancelled")
	// ErrFull marks a start in a pool that has 100,000 timers, or 100 that repeat.
	ErrFull = errors.New("timer pool is full")
	// ErrClosed marks a call on a closed pool.
	ErrClosed = errors.New("timer pool is closed")
)

// A Timer is a snapshot of one timer.
type Timer struct {
	ID        string
	Reminder  string
	Caller    string        // who started it: see tool.WithCaller
	Duration  time.Duration // from its start, or its previous delivery, to Deadline
	Deadline  time.Time
	Remaining time.Duration // zero once it is due
	Repeat    string        // the rule of a repeating timer
}

// An Event is the expiry of a timer.
type Event struct {
	Scope    string // empty for a pool from NewPool
	TimerID  string
	Reminder string
	Caller   string // who started the timer, and so whom to wake
	// DeliveryID is nine random letters and digits, the same on every delivery
	// of this occurrence. Every provider accepts it as the id of a tool call.
	DeliveryID string
	Deadline   time.Time
	Late       time.Duration // how long after the deadline it is delivered
	Adopted    bool          // another pool started the timer

	// Occurrence counts the deliveries of a repeating timer from 1. It is 0 for any other timer.
	Occurrence int
	Missed     int       // occurrences since the previous delivery that have no delivery of their own
	NextAt     time.Time // the next deadline, or zero after the last occurrence
}

// A Service is notified when a timer is due.
type Service interface {
	// Notify runs on a goroutine of its own, so it may block and may call the
	// pool. Returning nil delivers the timer. After an error or a panic the
	// pool logs it and retries, at intervals that grow to a minute. ctx ends
	// when the pool closes.
	Notify(ctx context.Context, e Event) error
}

// ServiceFunc is a function that is a [Service].
type ServiceFunc func(ctx context.Context, e Event) error

// Notify calls f.
func (f ServiceFunc) Notify(ctx context.Context, e Event) error { return f(ctx, e) }
