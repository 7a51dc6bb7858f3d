// Package index groups items into ordered buckets, and merges buckets into pages.
//
// A bucket's key holds everything that a listing filters by. So a page, a count
// or the first item of a listing costs the same however many items there are.
package index

import (
	"cmp"
	"slices"

	"github.com/agenda/agenda/internal/orderedmap"
)

// An Item has sort keys that must not change while it is in a bucket.
type Item interface {
	GetSortKeys() (rank, sequenceNumber int64)
}

// An Index is a set of buckets. The zero value is empty.
type Index[K comparable, V Item] struct {
	Buckets []*Bucket[K, V]
	size    int
}

// A Bucket holds the items of one key.
type Bucket[K comparable, V Item] struct {
	Key        K
	index      *Index[K, V]
	byCreation orderedmap.Map[int64, V]
	byRank     *orderedmap.Map[int64, V] // nil until first used
}

// Len returns the number of items.
func (x *Index[K, V]) Len() int { return x.size }

// Add adds item under key, and returns the bucket from which to remove it.
func (x *Index[K, V]) Add(key K, item V) *Bucket[K, V] {
	b := x.getBucket(key)
	rank, sequenceNumber := item.GetSortKeys()
	if b.byCreation.Add(0, sequenceNumber, item); b.byRank != nil {
		b.byRank.Add(rank, sequenceNumber, item)
	}
	x.size++
	return b
}

func (x *Index[K, V]) getBucket(key K) *Bucket[K, V] {
	for _, b := range x.Buckets {
		if b.Key == key {
			return b
		}
	}
	x.Buckets = append(x.Buckets, &Bucket[K, V]{Key: key, index: x})
	return x.Buckets[len(x.Buckets)-1]
}

// Count returns the number of items whose key satisfies isSelected.
func (x *Index[K, V]) Count(isSelected func(K) bool) (count int) {
	for _, b := range x.Buckets {
		if isSelected(b.Key) {
			count += b.byCreation.Len()
		}
	}
	return count
}

// Select returns the buckets that are not empty and whose key satisfies isSelected.
func (x *Index[K, V]) Select(isSelected func(K) bool) (buckets []*Bucket[K, V]) {
	for _, b := range x.Buckets {
		if b.byCreation.Len() > 0 && isSelected(b.Key) {
			buckets = append(buckets, b)
		}
	}
	return buckets
}

// Remove removes an item that is in b.
func (b *Bucket[K, V]) Remove(item V) {
	rank, sequenceNumber := item.GetSortKeys()
	if b.byCreation.Remove(0, sequenceNumber); b.byRank != nil {
		b.byRank.Remove(rank, sequenceNumber)
	}
	b.index.size--
}

// ByCreation returns b's items by sequence number, all under the key 0.
func (b *Bucket[K, V]) ByCreation() *orderedmap.Map[int64, V] { return &b.byCreation }

// ByRank returns b's items by rank, then sequence number.
func (b *Bucket[K, V]) ByRank() *orderedmap.Map[int64, V] {
	if b.byRank == nil {
		b.byRank = new(orderedmap.Map[int64, V])
		items := slices.Collect(b.byCreation.All())
		slices.SortStableFunc(items, func(x, y V) int {
			xRank, _ := x.GetSortKeys()
			yRank, _ := y.GetSortKeys()
			return cmp.Compare(xRank, yRank)
		})
		for _, item := range items {
			rank, sequenceNumber := item.GetSortKeys()
			b.byRank.Add(rank, sequenceNumber, item)
		}
	}
	return b.byRank
}
