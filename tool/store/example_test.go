package store_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/tool/store"
)

// A pool uses two operations of its store: a commit under the lock, and the changes since a position.
func Example() {
	ctx := context.Background()
	var scope store.Scope = memstore.New() // or the Scope of a DB
	commitRecords := func(since store.Position, records ...store.Record) store.Position {
		tx, _, _, err := scope.Begin(ctx, "notes", since)
		exitOnError(err)
		position, err := tx.Commit(ctx, store.Batch{Records: records})
		exitOnError(err)
		return position
	}
	first := commitRecords(store.Position{}, store.Record{Key: "a", Value: "one"}, store.Record{Key: "b", Value: "two"})
	commitRecords(first, store.Record{Key: "b", Value: "three"})

	changes, _, err := scope.Changes(ctx, "notes", first)
	exitOnError(err)
	for _, r := range changes.Records {
		fmt.Println(r.Key, r.Value)
	}
	// Output: b three
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
