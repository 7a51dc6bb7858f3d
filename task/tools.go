package task

import (
	"context"
	"time"

	"github.com/agenda/agenda/tool"
)

// ToolConfig configures the task tools. The zero value gives the defaults.
type ToolConfig struct {
	// Location is the zone of local times, unless a call's context names one. Nil is the machine's.
	Location *time.Location
	// BeforeDone, if set, runs outside any lock before update_task marks a task
	// done. Its error rejects the call, and the model reads it.
	BeforeDone func(ctx context.Context, t Task) error
}

// Tools returns create_task, read_task and update_task over p, which must not be nil.
func Tools(p *Pool) []tool.Tool {
	if p == nil {
		panic("agenda: the task tools need a pool")
	}
	return NewTools(func(context.Context) (*Pool, error) { return p, nil }, p.config, ToolConfig{})
}

// NewTools is [Tools] over the pool that getPool returns for each call. The
// descriptions state limits, which must be what those pools' Config method returns.
func NewTools(getPool func(context.Context) (*Pool, error), limits Config, config ToolConfig) []tool.Tool {
	t := &toolset{getPool, limits, config}
	return []tool.Tool{
		tool.New("create_task", t.declareCreate),
		tool.New("read_task", t.declareRead),
		tool.New("update_task", t.declareUpdate),
	}
}

type toolset struct {
	getPool func(context.Context) (*Pool, error)
	limits  Config
	ToolConfig
}

// checkWith returns a Check that reports the errors of apply, and changes nothing.
func (t *toolset) checkWith[A any](apply func(*transaction, *A)) func(context.Context, *A) error {
	return func(ctx context.Context, a *A) error {
		p, err := t.getPool(ctx)
		if err != nil {
			return err
		}
		return p.dryRun(ctx, func(tx *transaction) { apply(tx, a) })
	}
}
