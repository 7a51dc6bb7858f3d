package agenda

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agenda/agenda/internal/replica"
	"github.com/agenda/agenda/stopwatch"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
)

type scopeKey struct{}

// WithScope names the conversation or project of the calls under ctx. In a
// database, a name is 1 to 256 bytes of UTF-8 without NUL.
func WithScope(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, scopeKey{}, name)
}

// GetScope returns the name that [WithScope] set on ctx, or "".
func GetScope(ctx context.Context) string {
	name, _ := ctx.Value(scopeKey{}).(string)
	return name
}

// A scope is the pools of one conversation. Each is opened on first use. They
// hold no resource, so one that the host still has keeps working after an eviction.
type scope struct {
	name        string
	tasks       lazyPool[task.Pool]
	timers      lazyPool[timer.Pool]
	stopwatches lazyPool[stopwatch.Pool]
	wakeSignal  atomic.Pointer[chan struct{}] // made by Wait, and closed when a wake-up is committed
	element     *list.Element
}

type lazyPool[P any] struct {
	pool atomic.Pointer[P]
	once sync.Once
	lock replica.Lock
}

func (l *lazyPool[P]) getOrOpen(ctx context.Context, open func() (*P, error)) (*P, error) {
	if pool := l.pool.Load(); pool != nil {
		return pool, nil
	}
	l.once.Do(func() { l.lock = replica.NewLock() })
	if err := l.lock.AcquireContext(ctx); err != nil {
		return nil, err
	}
	defer l.lock.Release()
	if pool := l.pool.Load(); pool != nil {
		return pool, nil
	}
	pool, err := open()
	l.pool.Store(pool)
	return pool, err
}

// close ends the waits on the scope.
func (sc *scope) close() error {
	sc.signalWaiters()
	if timers := sc.timers.pool.Load(); timers != nil {
		return timers.Close()
	}
	return nil
}

// A scopeCache holds the open scopes.
type scopeCache struct {
	maxCount int // 0 for no bound

	mu     sync.Mutex
	byName map[string]*scope
	byUse  list.List // most recent first
}

func (c *scopeCache) getOrAdd(name string) *scope {
	c.mu.Lock()
	defer c.mu.Unlock()
	if sc := c.byName[name]; sc != nil {
		c.byUse.MoveToFront(sc.element)
		return sc
	}
	if c.byName == nil {
		c.byName = map[string]*scope{}
	}
	if c.maxCount > 0 && len(c.byName) == c.maxCount {
		delete(c.byName, c.byUse.Remove(c.byUse.Back()).(*scope).name)
	}
	sc := &scope{name: name}
	c.byName[name], sc.element = sc, c.byUse.PushFront(sc)
	return sc
}

// find returns an open scope or nil, without counting that as a use.
func (c *scopeCache) find(name string) *scope {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.byName[name]
}

func (c *scopeCache) remove(name string) *scope {
	c.mu.Lock()
	defer c.mu.Unlock()
	sc := c.byName[name]
	if sc != nil {
		delete(c.byName, name)
		c.byUse.Remove(sc.element)
	}
	return sc
}

func (c *scopeCache) listAll() (scopes []*scope) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, sc := range c.byName {
		scopes = append(scopes, sc)
	}
	return scopes
}

func (c *scopeCache) removeAll() []*scope {
	scopes := c.listAll()
	for _, sc := range scopes {
		c.remove(sc.name)
	}
	return scopes
}

func (s *Service) getScope(ctx context.Context) (*scope, error) {
	name := GetScope(ctx)
	switch {
	case name == "":
		return nil, ErrNoScope
	case s.ctx.Err() != nil:
		return nil, ErrClosed
	}
	return s.scopes.getOrAdd(name), nil
}

// Tasks returns the task pool of ctx's scope, for the host's own interface.
func (s *Service) Tasks(ctx context.Context) (*task.Pool, error) {
	sc, err := s.getScope(ctx)
	if err != nil {
		return nil, err
	}
	return s.openTasks(ctx, sc)
}

// Timers returns the timer pool of ctx's scope. The service delivers its timers, so do not close it.
func (s *Service) Timers(ctx context.Context) (*timer.Pool, error) {
	sc, err := s.getScope(ctx)
	if err != nil {
		return nil, err
	}
	return s.openTimers(ctx, sc)
}

// Stopwatches returns the stopwatch pool of ctx's scope.
func (s *Service) Stopwatches(ctx context.Context) (*stopwatch.Pool, error) {
	sc, err := s.getScope(ctx)
	if err != nil {
		return nil, err
	}
	return sc.stopwatches.getOrOpen(ctx, func() (*stopwatch.Pool, error) {
		if s.db == nil {
			return stopwatch.NewPool(), nil
		}
		return stopwatch.OpenPool(ctx, s.db.Scope(sc.name))
	})
}

func (s *Service) openTasks(ctx context.Context, sc *scope) (*task.Pool, error) {
	return sc.tasks.getOrOpen(ctx, func() (pool *task.Pool, err error) {
		if s.db == nil {
			pool, err = task.NewPool(s.config.Tasks)
		} else {
			pool, err = task.OpenPool(ctx, s.db.Scope(sc.name), s.config.Tasks)
		}
		if err == nil {
			pool.Wakeups().Attach(sc.name, s.newWakeHandler(sc.name))
		}
		return pool, err
	})
}

func (s *Service) openTimers(ctx context.Context, sc *scope) (*timer.Pool, error) {
	return sc.timers.getOrOpen(ctx, func() (pool *timer.Pool, err error) {
		options := []timer.Option{timer.WithLogger(s.config.Logger), timer.WithMinRepeatInterval(s.config.MinRepeatInterval)}
		if s.db == nil {
			pool = timer.NewPool(nil, options...)
		} else if pool, err = timer.OpenPool(ctx, s.db.Scope(sc.name), nil, options...); err != nil {
			return nil, err
		}
		pool.Wakeups().Attach(sc.name, s.newWakeHandler(sc.name))
		return pool, nil
	})
}

// newWakeHandler refers to the scope by name, so that a pool does not keep the scope's other pools in memory.
func (s *Service) newWakeHandler(name string) func(time.Time) {
	return func(at time.Time) {
		if s.dispatcher != nil {
			s.dispatcher.handleWake(name, at)
		}
		if sc := s.scopes.find(name); sc != nil {
			sc.signalWaiters()
		}
	}
}

// DeleteScope removes a scope's tasks, timers and stopwatches permanently, and frees its memory.
func (s *Service) DeleteScope(ctx context.Context, name string) error {
	if s.db != nil {
		defer s.scopes.remove(name)
		return s.db.DeleteScope(ctx, name)
	}
	sc := s.scopes.remove(name)
	if s.dispatcher != nil {
		s.dispatcher.removeScan(name)
	}
	if sc == nil {
		return nil
	}
	return sc.close()
}
