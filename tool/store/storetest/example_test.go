package storetest_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/agenda/agenda/internal/testutil/memstore"
	"github.com/agenda/agenda/tool/store"
	"github.com/agenda/agenda/tool/store/storetest"
)

// newDB represents a store of your own.
func newDB() func(name string) store.Scope { return memstore.NewDB().Scope }

func ExampleCheck() {
	fmt.Println(storetest.Check(context.Background(), newDB()))
	// Output: <nil>
}

// A tombstoneFilter never reports a deletion.
type tombstoneFilter struct{ store.Scope }

func (f tombstoneFilter) Changes(ctx context.Context, kind string, since store.Position) (store.Batch, store.Position, error) {
	b, position, err := f.Scope.Changes(ctx, kind, since)
	b.Records = slices.DeleteFunc(b.Records, func(r store.Record) bool { return r.Value == "" })
	return b, position, err
}

func ExampleCheck_brokenStore() {
	open := newDB()
	fmt.Println(storetest.Check(context.Background(), func(name string) store.Scope { return tombstoneFilter{open(name)} }))
	// Output:
	// a read sees every earlier commit: after reading the changes, the records are map["x":"3" "y":"1" "z":"3"], not map["x":"3" "z":"3"]
}
