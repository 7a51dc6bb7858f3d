package agenda_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/pkg/agenda"
	"github.com/agenda/agenda/tool/store"
)

var seedCount = flag.Uint64("seeds", 8, "how many seeds the simulation runs")

// TestDeliverySimulation runs three processes on one database, with restarts,
// slow and lost commits, outages, failing handlers and, for odd seeds, kills.
func TestDeliverySimulation(t *testing.T) {
	t.Parallel()
	var repeatCount int
	for seed := range *seedCount {
		synctest.Test(t, func(t *testing.T) {
			s := &simulation{
				t: t, random: rand.New(rand.NewPCG(seed, 0)), db: newDB(t), hasKills: seed%2 == 1,
				expected: map[string]recipient{}, deliveries: map[string][]receivedEvent{}, running: map[recipient]*process{},
			}
			for i := range s.processes {
				s.processes[i] = s.startProcess()
			}
			for step := range 120 {
				s.runStep(fmt.Sprint("e", step))
			}
			advanceClock(10 * time.Minute)
			for _, p := range s.processes {
				require.NoError(t, p.service.Close())
			}
			repeatCount += s.checkDeliveries(fmt.Sprint("seed ", seed))
		})
	}
	require.Positive(t, repeatCount, "some kill must interrupt a delivery")
}

type recipient struct{ scope, caller string }

type receivedEvent struct {
	recipient
	deliveryID string
	process    *process
}

type process struct {
	service  *agenda.Service
	db       *memstore.DB
	isKilled bool
}

type simulation struct {
	t         *testing.T
	db        *memstore.DB
	hasKills  bool
	processes [3]*process

	mu         sync.Mutex
	random     *rand.Rand
	expected   map[string]recipient // by the name of the event
	deliveries map[string][]receivedEvent
	running    map[recipient]*process
}

func (s *simulation) pickInt(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(n)
}

func (s *simulation) startProcess() *process {
	p := &process{db: s.db.NewClient()}
	var err error
	p.service, err = agenda.New(p.db, agenda.Config{MaxOpenScopes: 2, MaxConcurrentWakeups: 4, OnWake: func(ctx context.Context, w agenda.Wakeup) error {
		return s.handleWakeup(ctx, p, w)
	}})
	require.NoError(s.t, err)
	return p
}

func (s *simulation) handleWakeup(ctx context.Context, p *process, w agenda.Wakeup) error {
	to := recipient{w.Scope, w.Caller}
	s.mu.Lock()
	if other := s.running[to]; other != nil && !other.isKilled && !p.isKilled {
		s.t.Errorf("two wake-ups of %v overlap", to)
	}
	s.running[to] = p
	duration, fails := time.Duration(s.random.IntN(15_000))*time.Millisecond, s.random.IntN(4) == 0
	if !fails {
		s.recordDelivery(p, w)
	}
	s.mu.Unlock()
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[to] == p {
		delete(s.running, to)
	}
	if fails {
		return errors.New("the model is unavailable")
	}
	return nil
}

func (s *simulation) recordDelivery(p *process, w agenda.Wakeup) {
	for _, e := range w.Events {
		var name string
		if e.Timer != nil {
			name = e.Timer.Reminder
		} else {
			name = e.Task.Task.Key
		}
		s.deliveries[name] = append(s.deliveries[name], receivedEvent{recipient{w.Scope, w.Caller}, e.DeliveryID, p})
	}
}

func (s *simulation) runStep(name string) {
	i := s.pickInt(len(s.processes))
	p, to := s.processes[i], recipient{fmt.Sprint("chat-", s.pickInt(4)), fmt.Sprint("agent-", s.pickInt(2))}
	call := func(caller, tool, arguments string) {
		result := p.service.Registry().Execute(newContext(s.t, to.scope, caller), tool, []byte(strings.ReplaceAll(arguments, "NAME", name)))
		require.NoError(s.t, result.Err)
		s.expected[name] = to
	}
	switch n := s.pickInt(100); {
	case n < 30:
		call(to.caller, "start_timer", fmt.Sprintf(`{"time":"%dms","reminder":"NAME"}`, 1+s.pickInt(20_000)))
	case n < 40:
		call(to.caller, "create_task", fmt.Sprintf(`{"key":"NAME","title":"t","due":"%ds"}`, 5+s.pickInt(20)))
	case n < 50:
		call(to.caller, "create_task", `{"key":"NAME","title":"t","question":"Why?"}`)
		call("person", "update_task", `{"id":"NAME","answer":"Because."}`)
	case n < 60:
		call("person", "create_task", `{"key":"NAME","title":"t","assignee":"`+to.caller+`"}`)
	case n < 68:
		w, err := p.service.Take(newContext(s.t, to.scope, to.caller), 0)
		require.NoError(s.t, err)
		s.mu.Lock()
		s.recordDelivery(p, w)
		s.mu.Unlock()
	case n < 78:
		p.db.SetCommitDelay(time.Duration(s.pickInt(200)) * time.Millisecond)
	case n < 83:
		p.db.InjectUnknownOutcome()
		time.Sleep(2 * time.Second)
		p.db.Fail(nil)
	case n < 86:
		s.setFailure(errors.New("the database is down"))
		time.Sleep(30 * time.Second)
		s.setFailure(nil)
	case n < 93 || !s.hasKills:
		require.NoError(s.t, p.service.Close())
		s.processes[i] = s.startProcess()
	default:
		s.mu.Lock()
		p.isKilled = true
		s.mu.Unlock()
		p.db.Fail(store.ErrClosed)
		require.NoError(s.t, p.service.Close())
		s.processes[i] = s.startProcess()
	}
	time.Sleep(time.Duration(s.pickInt(1500)) * time.Millisecond)
}

func (s *simulation) setFailure(err error) {
	for _, p := range s.processes {
		p.db.Fail(err)
	}
}

// checkDeliveries returns how many deliveries were repeats.
func (s *simulation) checkDeliveries(label string) (repeatCount int) {
	require.Len(s.t, s.deliveries, len(s.expected), label)
	for name, to := range s.expected {
		deliveries := s.deliveries[name]
		for i, d := range deliveries {
			assert.Equal(s.t, to, d.recipient, "%s: %s", label, name)
			assert.Equal(s.t, deliveries[0].deliveryID, d.deliveryID, "%s: %s", label, name)
			assert.True(s.t, i == len(deliveries)-1 || d.process.isKilled, "%s: %s was repeated with no kill", label, name)
		}
		repeatCount += len(deliveries) - 1
	}
	return repeatCount
}
