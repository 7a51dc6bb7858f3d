package importer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agenda/agenda/pkg/importer"
	"github.com/agenda/agenda/task"
)

func ExampleImport() {
	pool, err := task.NewPool(task.Config{})
	if err != nil {
		log.Fatal(err)
	}
	ctx, path := context.Background(), "testdata/specs/seed-swap"
	report, err := importer.Import(ctx, pool, path, importer.Options{Mode: task.ImportMerge})
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range report.Warnings {
		fmt.Println(warning)
	}
	// Output: 1-2: renamed, because another task has the key "1"
}
