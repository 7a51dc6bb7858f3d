//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

// Each function of this file has a counterpart of the same name in peer.mjs.

const uuidLength = 36

var idPlaceholder = regexp.MustCompile(`@\d+@`)

// newHost returns the tools over new pools in memory. callTool panics if the call fails.
func newHost(service timer.Service) (callTool func(name string, arguments json.RawMessage) string, closeHost func()) {
	timers := timer.NewPool(service)
	registry := must(tool.NewRegistry(pkg.NewTaskToolPackage(must(task.NewPool(task.Config{}))), pkg.NewTimePackage(timers, nil)))
	return func(name string, arguments json.RawMessage) string {
		r := registry.Execute(context.Background(), name, arguments)
		return must(r.Result, r.Err)
	}, func() { check(timers.Close()) }
}

// measureCalls returns the mean time of a call in s.Timed, in microseconds.
func measureCalls(s scenario) float64 {
	callTool, closeHost := newHost(nil)
	defer closeHost()
	var ids []string
	for _, c := range s.Setup {
		reply := callTool(c.Tool, []byte(c.Arguments))
		ids = append(ids, reply[max(0, len(reply)-uuidLength):])
	}
	arguments := make([][]byte, len(s.Timed))
	for i, c := range s.Timed {
		arguments[i] = []byte(idPlaceholder.ReplaceAllStringFunc(c.Arguments, func(placeholder string) string {
			return ids[must(strconv.Atoi(placeholder[1:len(placeholder)-1]))]
		}))
	}
	start := time.Now()
	for i, c := range s.Timed {
		callTool(c.Tool, arguments[i])
	}
	return time.Since(start).Seconds() * 1e6 / float64(len(s.Timed))
}

// measureLateness returns the 99th percentile, in milliseconds, for deadlines that are spread over two seconds.
func measureLateness(timerCount int) float64 {
	expiries := make(chan time.Duration, timerCount)
	callTool, closeHost := newHost(timer.ServiceFunc(func(_ context.Context, e timer.Event) error {
		expiries <- time.Since(e.Deadline)
		return nil
	}))
	defer closeHost()
	for i := range timerCount {
		callTool("start_timer", fmt.Appendf(nil, `{"time":"%dms"}`, 1000+i%2000))
	}
	delays := make([]time.Duration, timerCount)
	for i := range delays {
		delays[i] = <-expiries
	}
	slices.Sort(delays)
	return delays[timerCount*99/100].Seconds() * 1000
}

// measureIdleCPU returns the percentage of one core that pending timers use.
func measureIdleCPU(timerCount, seconds int) float64 {
	debug.FreeOSMemory() // otherwise the runtime releases earlier rows' memory during the measurement
	callTool, closeHost := newHost(nil)
	defer closeHost()
	for range timerCount {
		callTool("start_timer", []byte(`{"time":"1h"}`))
	}
	getCPUNanoseconds := func() int64 {
		var usage syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	time.Sleep(2 * time.Second)
	before := getCPUNanoseconds()
	time.Sleep(time.Duration(seconds) * time.Second)
	return float64(getCPUNanoseconds()-before) / float64(seconds) / 1e7
}
