package heartbeat

import (
	"context"
	"strings"
	"sync"
)

// A generated caller name contains its process's id, so no record needs to say which names are generated.
const callerPrefix, callerSuffix = "agent-", ".auto"

// NewCaller returns this process's generated caller name. The name ends with
// the process, or once release was called and nothing else retains the heartbeat.
func (m *Monitor) NewCaller(ctx context.Context) (name string, release func(), err error) {
	if m == nil {
		return callerPrefix + generateID() + callerSuffix, func() {}, nil
	}
	id, err := m.Retain(ctx)
	if err != nil {
		return "", nil, err
	}
	return callerPrefix + id + callerSuffix, sync.OnceFunc(func() {
		m.Release()
		m.Flush()
	}), nil
}

// IsGenerated reports whether caller has the form of a generated name.
func IsGenerated(caller string) bool {
	return len(caller) == len(callerPrefix)+idLength+len(callerSuffix) &&
		strings.HasPrefix(caller, callerPrefix) && strings.HasSuffix(caller, callerSuffix)
}

// HasCallerEnded reports whether caller is a generated name whose process has
// ended. Its error is that of [Monitor.ConfirmAlive].
func (m *Monitor) HasCallerEnded(ctx context.Context, caller string) (bool, error) {
	if !IsGenerated(caller) {
		return false, nil
	}
	isAlive, err := m.ConfirmAlive(ctx, caller[len(callerPrefix):][:idLength])
	return !isAlive, err
}
