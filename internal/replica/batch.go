package replica

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/agenda/agenda/tool/store"
)

const (
	// counterKey stores the last sequence number, so that a deleted record's is not reused. No id contains "#".
	counterKey = "#counter"
	// decodeChunkSize is how many records one goroutine decodes.
	decodeChunkSize = 256
)

func (r *Replica[T]) decodeBatch(batch store.Batch) ([]Change[T], error) {
	if batch.Replace {
		r.lastSequenceNumber = 0
	}
	records := batch.Records
	if i := slices.IndexFunc(records, func(record store.Record) bool { return record.Key == counterKey }); i >= 0 {
		counter, err := strconv.ParseInt(records[i].Value, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("record %q: %w", counterKey, err)
		}
		r.lastSequenceNumber, records = max(r.lastSequenceNumber, counter), slices.Concat(records[:i], records[i+1:])
	}
	changes, errs := make([]Change[T], len(records)), make([]error, len(records)/decodeChunkSize+1)
	decodeChunk := func(chunk int) {
		start := chunk * decodeChunkSize
		errs[chunk] = r.decodeRecords(changes[start:], records[start:min(start+decodeChunkSize, len(records))])
	}
	var workers sync.WaitGroup
	for chunk := 1; chunk < len(errs); chunk++ {
		workers.Go(func() { decodeChunk(chunk) })
	}
	decodeChunk(0)
	workers.Wait()
	return changes, cmp.Or(errs...)
}

func (r *Replica[T]) decodeRecords(changes []Change[T], records []store.Record) (err error) {
	for i, record := range records {
		if changes[i].Key = record.Key; record.Value == "" {
			continue
		}
		if changes[i].Record, err = r.decode(record.Value); err != nil {
			return fmt.Errorf("record %q: %w", record.Key, err)
		}
	}
	return nil
}

func encodeChanges[T Record](changes []Change[T]) []store.Record {
	var deleted T
	records := make([]store.Record, len(changes), len(changes)+1)
	for i, change := range changes {
		if records[i].Key = change.Key; change.Record != deleted {
			records[i].Value = change.Record.Encode()
			records[i].Wake, records[i].Holder = change.Record.GetWake()
		}
	}
	return records
}

func (r *Replica[T]) appendCounter(records []store.Record) []store.Record {
	if r.lastSequenceNumber == 0 {
		return records
	}
	return append(records, store.Record{Key: counterKey, Value: strconv.FormatInt(r.lastSequenceNumber, 10)})
}
