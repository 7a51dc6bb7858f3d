package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/pkg/internal/storelocation"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool/store"
)

const defaultScope = "default"

// A target is the store and the scope that a command works on, and the configuration of its service.
type target struct {
	location storelocation.Location
	scope    string
	config   agenda.Config
}

// memoryTarget is an empty scope that no other command shares.
var memoryTarget = target{scope: defaultScope}

func resolveTarget(o *globalOptions) (t target, err error) {
	if t.location, err = storelocation.Parse(o.store); err != nil {
		return t, err
	}
	if t.location.IsPostgres() && o.scope == "" {
		return t, newUsageError("PostgreSQL has no default scope, since several projects would share it: name one with --scope or AGENDA_SCOPE (release 0.1 used --scope %s)", defaultScope)
	}
	t.scope = cmp.Or(o.scope, defaultScope)
	if value := os.Getenv("AGENDA_MIN_REPEAT_INTERVAL"); value != "" {
		if t.config.MinRepeatInterval, err = timeutil.ParseDuration(value); err != nil {
			return t, newUsageError("AGENDA_MIN_REPEAT_INTERVAL: %w", err)
		}
	}
	return t, nil
}

// A serviceFunc gets a context that names the target's scope. The service opens each pool on first use.
type serviceFunc func(ctx context.Context, service *agenda.Service) error

// withService opens the store and its service for as long as fn runs.
func (t target) withService(ctx context.Context, mode storelocation.Mode, fn serviceFunc) error {
	return t.withStore(ctx, mode, func(db store.DB) error { return t.runService(ctx, db, fn) })
}

// withServiceOrEmpty is withService for reading. It reports a store that does not exist, and reads it as empty.
// If the scope has no tasks, it names the store's other scopes.
func (t target) withServiceOrEmpty(ctx context.Context, fn serviceFunc) error {
	err := t.withStore(ctx, storelocation.ReadOnly, func(db store.DB) error {
		return t.runService(ctx, db, func(ctx context.Context, service *agenda.Service) error {
			if err := suggestScopes(ctx, db, service, t.scope); err != nil {
				return err
			}
			return fn(ctx, service)
		})
	})
	if errors.Is(err, store.ErrNotExist) {
		printDiagnostic(err.Error())
		return t.runService(ctx, nil, fn)
	}
	return err
}

// withStore opens the store for as long as fn runs. db is nil for a store in memory.
func (t target) withStore(ctx context.Context, mode storelocation.Mode, fn func(db store.DB) error) error {
	db, err := t.location.Open(ctx, mode, printDiagnostic)
	if err != nil {
		return err
	}
	if err = fn(db); db != nil {
		err = errors.Join(err, db.Close())
	}
	return err
}

func (t target) runService(ctx context.Context, db store.DB, fn serviceFunc) error {
	service, err := agenda.New(db, t.config)
	if err != nil {
		return err
	}
	return errors.Join(fn(agenda.WithScope(ctx, t.scope), service), service.Close())
}

// withTaskPool opens the target's task pool for as long as fn runs.
func (t target) withTaskPool(ctx context.Context, mode storelocation.Mode, fn func(pool *task.Pool) error) error {
	return t.withService(ctx, mode, func(ctx context.Context, service *agenda.Service) error {
		pool, err := service.Tasks(ctx)
		if err != nil {
			return err
		}
		return fn(pool)
	})
}
