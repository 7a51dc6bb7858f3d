package pkg_test

import (
	"context"
	"fmt"

	"github.com/agenda/agenda/pkg"
	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/timer"
	"github.com/agenda/agenda/tool"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	inbox := timer.NewInbox()
	tasks, err := task.NewPool(task.Config{})
	check(err)
	timers := timer.NewPool(inbox)
	defer timers.Close()
	tools, err := tool.NewRegistry(pkg.NewTaskToolPackage(tasks), pkg.NewTimePackage(timers, nil))
	check(err)
	defer tools.Close()

	ctx := context.Background()
	tools.Execute(ctx, "create_task", []byte(`{"key":"api","title":"Add the API"}`))
	fmt.Println(len(tools.Tools()), "tools")
	fmt.Println(tools.Execute(ctx, "read_task", []byte(`{"brief":true}`)).Result)

	tools.Execute(ctx, "start_timer", []byte(`{"time":"1ms","reminder":"Check the build."}`))
	expiries, err := inbox.Wait(ctx)
	check(err)
	fmt.Println(expiries[0].Reminder)
	// Output:
	// 12 tools
	// 1 ready
	// # ready
	// api Add the API
	// Check the build.
}
