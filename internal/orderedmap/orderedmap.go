// Package orderedmap is the ordered map behind every listing, queue and schedule.
package orderedmap

import (
	"cmp"
	"iter"
	"slices"
)

// chunkSize bounds the number of items that an insertion or a deletion moves.
const chunkSize = 64

// A Map orders values by a key and then by a sequence number. The zero value is empty.
type Map[K cmp.Ordered, V any] struct {
	chunks [][]item[K, V] // in order, none empty
	size   int
}

type item[K cmp.Ordered, V any] struct {
	key            K
	sequenceNumber int64
	value          V
}

func (it *item[K, V]) isBefore(key K, sequenceNumber int64) bool {
	return it.key < key || it.key == key && it.sequenceNumber < sequenceNumber
}

// Len returns the number of values.
func (m *Map[K, V]) Len() int { return m.size }

// findItem returns the position of the first item that is not before key and
// sequenceNumber, or len(m.chunks) and 0 if there is none.
func (m *Map[K, V]) findItem(key K, sequenceNumber int64) (chunk, index int) {
	for end := len(m.chunks); chunk < end; {
		if middle := (chunk + end) / 2; m.chunks[middle][len(m.chunks[middle])-1].isBefore(key, sequenceNumber) {
			chunk = middle + 1
		} else {
			end = middle
		}
	}
	if chunk == len(m.chunks) {
		return chunk, 0
	}
	items := m.chunks[chunk]
	for end := len(items); index < end; {
		if middle := (index + end) / 2; items[middle].isBefore(key, sequenceNumber) {
			index = middle + 1
		} else {
			end = middle
		}
	}
	return chunk, index
}

// Add inserts a value whose pair of key and sequenceNumber is not in m.
func (m *Map[K, V]) Add(key K, sequenceNumber int64, value V) {
	it := item[K, V]{key, sequenceNumber, value}
	m.size++
	if c := len(m.chunks) - 1; c < 0 || m.chunks[c][len(m.chunks[c])-1].isBefore(key, sequenceNumber) { // most values arrive in order
		if c < 0 || len(m.chunks[c]) == chunkSize {
			m.chunks = append(m.chunks, nil)
			c++
		}
		m.chunks[c] = append(m.chunks[c], it)
		return
	}
	c, i := m.findItem(key, sequenceNumber)
	if full := m.chunks[c]; len(full) == chunkSize {
		const half = chunkSize / 2
		m.chunks = slices.Insert(m.chunks, c+1, append(make([]item[K, V], 0, chunkSize), full[half:]...))
		clear(full[half:])
		m.chunks[c] = full[:half]
		if i > half {
			c, i = c+1, i-half
		}
	}
	m.chunks[c] = slices.Insert(m.chunks[c], i, it)
}

// Remove deletes the value with this key and sequenceNumber, if there is one.
func (m *Map[K, V]) Remove(key K, sequenceNumber int64) {
	c, i := m.findItem(key, sequenceNumber)
	if c == len(m.chunks) || m.chunks[c][i].key != key || m.chunks[c][i].sequenceNumber != sequenceNumber {
		return
	}
	m.size--
	if m.chunks[c] = deleteAt(m.chunks[c], i); len(m.chunks[c]) == 0 {
		m.chunks = deleteAt(m.chunks, c)
	}
}

// deleteAt moves no element when it deletes the first.
func deleteAt[T any](s []T, i int) []T {
	if i == 0 && len(s) > 1 {
		clear(s[:1])
		return s[1:]
	}
	return slices.Delete(s, i, i+1)
}

// All yields the values in order. The map must not change meanwhile.
func (m *Map[K, V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for c := m.First(); c.Valid() && yield(c.Value()); {
			c.Next()
		}
	}
}

// A Cursor is a position in a Map, valid until the map changes.
type Cursor[K cmp.Ordered, V any] struct {
	items  []item[K, V] // the rest of the current chunk
	chunks [][]item[K, V]
}

// First returns a cursor at the least value.
func (m *Map[K, V]) First() Cursor[K, V] { return m.newCursor(0, 0) }

// Seek returns a cursor at the first value that is not before key and sequenceNumber.
func (m *Map[K, V]) Seek(key K, sequenceNumber int64) Cursor[K, V] {
	return m.newCursor(m.findItem(key, sequenceNumber))
}

// CountFrom returns the number of values from c on. It costs a step for each chunk before c.
func (m *Map[K, V]) CountFrom(c Cursor[K, V]) int {
	if !c.Valid() {
		return 0
	}
	count := m.size + len(c.items)
	for _, chunk := range m.chunks[:len(m.chunks)-len(c.chunks)] {
		count -= len(chunk)
	}
	return count
}

// GetNeighbors returns the keys around a key that is in m once, or the zero key where there is none.
func (m *Map[K, V]) GetNeighbors(key K) (before, after K) {
	c, i := m.findItem(key, 0)
	if i > 0 {
		before = m.chunks[c][i-1].key
	} else if c > 0 {
		before = m.chunks[c-1][len(m.chunks[c-1])-1].key
	}
	next := m.newCursor(c, i)
	if next.Next(); next.Valid() {
		after = next.Key()
	}
	return before, after
}

func (m *Map[K, V]) newCursor(chunk, index int) Cursor[K, V] {
	if chunk == len(m.chunks) {
		return Cursor[K, V]{}
	}
	return Cursor[K, V]{m.chunks[chunk][index:], m.chunks[chunk+1:]}
}

// Valid reports whether the cursor is at a value.
func (c *Cursor[K, V]) Valid() bool { return len(c.items) > 0 }

// Key returns the key at the cursor.
func (c *Cursor[K, V]) Key() K { return c.items[0].key }

// SequenceNumber returns the sequence number at the cursor.
func (c *Cursor[K, V]) SequenceNumber() int64 { return c.items[0].sequenceNumber }

// Value returns the value at the cursor.
func (c *Cursor[K, V]) Value() V { return c.items[0].value }

// Next advances the cursor.
func (c *Cursor[K, V]) Next() {
	if c.items = c.items[1:]; len(c.items) == 0 && len(c.chunks) > 0 {
		c.items, c.chunks = c.chunks[0], c.chunks[1:]
	}
}
