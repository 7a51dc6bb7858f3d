package index

import (
	"container/heap"
	"strconv"
	"strings"

	"github.com/agenda/agenda/internal/orderedmap"
)

// A Position is a point in a listing's order. The zero value precedes every item.
type Position struct {
	Group          int64 // a rank, or a section of the listing
	SequenceNumber int64
}

// IsBefore reports whether p precedes other.
func (p Position) IsBefore(other Position) bool {
	return p.Group < other.Group || p.Group == other.Group && p.SequenceNumber < other.SequenceNumber
}

// FormatCursor writes p after a letter that identifies the order. It omits the group if that is defaultGroup.
func (p Position) FormatCursor(order byte, defaultGroup int64) string {
	cursor := strconv.AppendInt([]byte{order}, p.SequenceNumber, 10)
	if p.Group != defaultGroup {
		cursor = strconv.AppendInt(append(cursor, '.'), p.Group, 36)
	}
	return string(cursor)
}

// ParseCursor reads what FormatCursor wrote with the same order and defaultGroup.
func ParseCursor(cursor string, order byte, defaultGroup int64) (p Position, ok bool) {
	sequenceText, groupText, hasGroup := strings.Cut(cursor[min(1, len(cursor)):], ".")
	sequenceNumber, _ := strconv.ParseUint(sequenceText, 10, 62) // an invalid number fails the round trip
	p = Position{defaultGroup, int64(sequenceNumber)}
	if hasGroup {
		group, _ := strconv.ParseUint(groupText, 36, 62)
		p.Group = int64(group)
	}
	return p, p.FormatCursor(order, defaultGroup) == cursor
}

// An Iterator merges ordered maps. It is valid until one of them changes.
type Iterator[V any] struct {
	// After is the position of the last item consumed. Set it before the first Add to resume a listing.
	After Position
	// Limit bounds the items that All yields, unless it is 0.
	Limit int
	// Remaining is the number of items not yet consumed.
	Remaining int
	// IsExcluded, if set, reports the items that were passed to Exclude, given the group in which they occur.
	IsExcluded func(item V, group int64) bool

	cursors cursorHeap[V]
}

// Add includes items. The group of each is its key plus groupOffset.
func (it *Iterator[V]) Add(items *orderedmap.Map[int64, V], groupOffset int64) {
	if c := it.seek(items, groupOffset); c.Valid() {
		it.Remaining += items.CountFrom(c)
		heap.Push(&it.cursors, &groupCursor[V]{c, groupOffset})
	}
}

// Exclude subtracts from Remaining those added items that IsExcluded reports.
func (it *Iterator[V]) Exclude(items *orderedmap.Map[int64, V], groupOffset int64) {
	it.Remaining -= items.CountFrom(it.seek(items, groupOffset))
}

func (it *Iterator[V]) seek(items *orderedmap.Map[int64, V], groupOffset int64) orderedmap.Cursor[int64, V] {
	return items.Seek(it.After.Group-groupOffset, it.After.SequenceNumber+1)
}

// All yields the items in order. The one at which the loop breaks is not consumed.
func (it *Iterator[V]) All(yield func(V) bool) {
	for count := 0; it.Remaining > 0 && (it.Limit == 0 || count < it.Limit); {
		first := it.cursors[0]
		if position := first.getPosition(); it.IsExcluded == nil || !it.IsExcluded(first.Value(), position.Group) {
			if !yield(first.Value()) {
				return
			}
			it.After, it.Remaining, count = position, it.Remaining-1, count+1
		}
		if first.Next(); first.Valid() {
			heap.Fix(&it.cursors, 0)
		} else {
			heap.Pop(&it.cursors)
		}
	}
}

type groupCursor[V any] struct {
	orderedmap.Cursor[int64, V]
	groupOffset int64
}

func (c *groupCursor[V]) getPosition() Position {
	return Position{c.groupOffset + c.Key(), c.SequenceNumber()}
}

type cursorHeap[V any] []*groupCursor[V]

func (h cursorHeap[V]) Len() int           { return len(h) }
func (h cursorHeap[V]) Less(i, j int) bool { return h[i].getPosition().IsBefore(h[j].getPosition()) }
func (h cursorHeap[V]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursorHeap[V]) Push(c any)        { *h = append(*h, c.(*groupCursor[V])) }

func (h *cursorHeap[V]) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
