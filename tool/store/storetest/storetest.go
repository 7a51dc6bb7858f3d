// Package storetest checks an implementation of [store.Scope] against the contract.
//
// Call [Check] from a test of your own, on an empty database. If you
// implement [store.DB], call [CheckDB] too.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/agenda/agenda/tool/store"
)

// Check tests every rule of [store.Scope]. Its error has a line for each
// failure, which names the broken rule.
//
// open returns the scope of a name, which is empty the first time. Called
// again with that name it returns the same data, if possible by another
// connection, as a second process would see it. Calls to it never overlap.
func Check(ctx context.Context, open func(name string) store.Scope) error {
	return checkRules(ctx, scopeRules, open, nil)
}

// CheckDB tests the rules that [store.DB] adds to those of [Check]. db must have no scopes.
func CheckDB(ctx context.Context, db store.DB) error {
	return checkRules(ctx, databaseRules, db.Scope, db)
}

func checkRules(ctx context.Context, rules []rule, open func(name string) store.Scope, db store.DB) error {
	var errs []error
	for _, rule := range rules {
		t := &ruleCheck{ctx: ctx, rule: rule.name, openScope: open, db: db}
		var running sync.WaitGroup
		running.Go(func() { rule.check(t) })
		running.Wait()
		errs = append(errs, t.errs...)
	}
	return errors.Join(errs...)
}

// A ruleCheck is the check of one rule, on scopes of its own.
type ruleCheck struct {
	ctx       context.Context
	rule      string
	openScope func(name string) store.Scope
	db        store.DB // nil in Check

	mu   sync.Mutex
	errs []error
}

func (t *ruleCheck) openReplica(suffix string) *replica {
	return t.newReplica(t.openScope(t.rule + suffix))
}

func (t *ruleCheck) newReplica(scope store.Scope) *replica {
	return &replica{ruleCheck: t, scope: scope, kind: "tasks", records: recordMap{}}
}

// failf records a failure and ends the calling goroutine.
func (t *ruleCheck) failf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.errs = append(t.errs, fmt.Errorf("%s: %w", t.rule, fmt.Errorf(format, args...)))
	runtime.Goexit()
}

func (t *ruleCheck) requireNoError(err error) {
	if err != nil {
		t.failf("%w", err)
	}
}
