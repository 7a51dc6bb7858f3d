package orderedmap

import (
	"iter"
	"slices"
)

// Backward yields the values in descending order. The map must not change meanwhile.
func (m *Map[K, V]) Backward() iter.Seq[V] {
	return func(yield func(V) bool) {
		for _, chunk := range slices.Backward(m.chunks) {
			for _, it := range slices.Backward(chunk) {
				if !yield(it.value) {
					return
				}
			}
		}
	}
}
