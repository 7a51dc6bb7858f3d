// Package agenda is one service for a host with many conversations.
//
// A [Service] has one [tool.Registry] for all of them. Each call names its
// conversation, the scope, through its context:
//
//	ctx = agenda.WithScope(ctx, "chat-42")
//	result := service.Registry().Execute(ctx, name, arguments)
//
// An agent can end its turn at any time. The service calls [Config.OnWake]
// when it has something to do: a timer has expired, a question was answered, a
// date has arrived, a blocker is finished, or someone has changed its task.
//
// # Callers
//
// tool.WithCaller names who makes a call. Wake-ups are addressed to that name,
// and nobody is woken by its own call. So name people as well as agents: an
// answer that the host submits with no name does not wake an agent with no name.
//
// # Delivery
//
// A wake-up is committed together with the change that causes it. It is
// delivered exactly once, by one of the replicas that share the database,
// unless that process dies during the delivery. Then it is delivered again
// about ten seconds later, with the same delivery ids.
package agenda

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/agenda/agenda/internal/heartbeat"
	"github.com/agenda/agenda/internal/instructions"
	"github.com/agenda/agenda/internal/validation"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/timeutil"
	"github.com/agenda/agenda/tool"
	"github.com/agenda/agenda/tool/store"
)

var (
	// ErrNoScope marks a call whose context is not from [WithScope].
	ErrNoScope = errors.New("the call names no scope; the host must pass a context from agenda.WithScope")
	// ErrClosed marks a call on a closed service.
	ErrClosed = errors.New("the agenda service is closed")
)

// Config configures a [Service]. Every field is optional.
type Config struct {
	// OnWake resumes an agent, and may run its whole turn. Returning nil
	// delivers the wake-up. After an error or a panic it is called again, at
	// intervals that grow from a second to a minute. Calls for one scope and
	// caller never overlap, on any replica. ctx has that scope and caller. It
	// ends when the service closes, or when this process has been unable to write
	// to the database for seven seconds, after which another replica may take over.
	//
	// Without OnWake, wake-ups wait for [Service.Take].
	OnWake func(ctx context.Context, w Wakeup) error
	// BeforeDone runs, outside any lock, before a tool call marks a task done.
	// Its error rejects the call, and the model reads it.
	BeforeDone func(ctx context.Context, t task.Task) error

	// Tasks has the limits of every scope's tasks.
	Tasks task.Config
	// Location is the zone of calls without [WithLocation]. The default is the machine's.
	Location *time.Location
	// MaxWait bounds get_timer's wait. The default is 50 seconds.
	MaxWait time.Duration
	// MinRepeatInterval is how often a timer may repeat. The default is one minute.
	MinRepeatInterval time.Duration

	// MaxOpenScopes bounds the scopes that are kept in memory, if there is a
	// database. The least recently used is evicted. The default is 10,000.
	MaxOpenScopes int
	// MaxConcurrentWakeups bounds the calls of OnWake that run at once. The default is 1,000.
	MaxConcurrentWakeups int
	// Logger gets a debug record for each delivery and a warning for each failure. The default is slog.Default.
	Logger *slog.Logger
}

// A Service holds the tasks, timers and stopwatches of many scopes. It is safe for concurrent use.
type Service struct {
	config     Config
	db         store.DB           // nil in memory
	monitor    *heartbeat.Monitor // likewise
	registry   *tool.Registry
	scopes     scopeCache
	dispatcher *dispatcher // nil without OnWake
	counters   counters
	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
}

// New returns a service on db, which several replicas may share. With a nil db, everything is kept in memory.
func New(db store.DB, config Config) (*Service, error) {
	if config.MaxOpenScopes < 0 || config.MaxConcurrentWakeups < 0 || config.MaxWait < 0 || config.MinRepeatInterval < 0 {
		return nil, validation.Invalid("Config", "MaxOpenScopes, MaxConcurrentWakeups, MaxWait and MinRepeatInterval must not be negative")
	}
	template, err := task.NewPool(config.Tasks)
	if err != nil {
		return nil, err
	}
	config.Tasks = template.Config() // so that the environment is read once
	config.MaxOpenScopes, config.MaxConcurrentWakeups = cmp.Or(config.MaxOpenScopes, 10_000), cmp.Or(config.MaxConcurrentWakeups, 1000)
	s := &Service{config: config, db: db}
	if db != nil {
		s.monitor, s.scopes.maxCount = heartbeat.GetMonitor(db.Scope("default").Root()), config.MaxOpenScopes
	}
	if s.registry, err = tool.NewRegistry(s.newToolPackages()...); err != nil {
		return nil, err
	}
	if config.Logger != nil {
		s.registry = s.registry.WithLogger(config.Logger)
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if config.OnWake != nil {
		s.dispatcher = newDispatcher(s)
		s.dispatcher.start()
	}
	return s, nil
}

type toolPackage struct {
	tool.Set
	instructions string
}

func (p toolPackage) Instructions() string { return p.instructions }

func (s *Service) newToolPackages() []tool.ToolPackage {
	c := &s.config
	timeTools := append(tool.Set{timeutil.NewTool(c.Location)}, stopwatch.NewTools(s.Stopwatches)...)
	return []tool.ToolPackage{
		toolPackage{task.NewTools(s.Tasks, c.Tasks, task.ToolConfig{Location: c.Location, BeforeDone: c.BeforeDone}), instructions.Tasks},
		toolPackage{append(timeTools, timer.NewTools(s.Timers, timer.ToolConfig{Location: c.Location, MaxWait: c.MaxWait})...), instructions.Time},
	}
}

// WithLocation sets the zone in which the calls under ctx read and write local times.
func WithLocation(ctx context.Context, location *time.Location) context.Context {
	return timeutil.WithLocation(ctx, location)
}

// Registry returns the twelve tools. Register them once, for all scopes.
func (s *Service) Registry() *tool.Registry { return s.registry }

func (s *Service) getLogger() *slog.Logger { return cmp.Or(s.config.Logger, slog.Default()) }

// Close stops delivery, cancels the context of each running OnWake, and waits
// up to five seconds for those calls. It does not close the database.
func (s *Service) Close() error {
	s.cancel()
	if s.dispatcher != nil {
		s.dispatcher.waitForJobs()
	}
	var err error
	for _, sc := range s.scopes.removeAll() {
		err = errors.Join(err, sc.close())
	}
	s.monitor.Flush()
	return err
}
