package keymap

import (
	"iter"
	"maps"

	"github.com/tms/tms/internal/seq"
)

// Layered is a Go map that can lie over another, and then holds only the entries that differ.
// The one below must not change meanwhile. The zero value is empty.
type Layered[K comparable, V any] struct {
	own   map[K]V
	gone  map[K]bool // the keys below that it lacks
	under *Layered[K, V]
}

// Over makes m a layer with the entries of another map.
func (m *Layered[K, V]) Over(under *Layered[K, V]) {
	if *m = (Layered[K, V]{under: under}); under.Size() == 0 {
		m.under = under.under
	}
}

// Size returns the number of entries that it holds itself.
func (m *Layered[K, V]) Size() int { return len(m.own) + len(m.gone) }

// Empty reports true only if there is no entry.
func (m *Layered[K, V]) Empty() bool { return len(m.own) == 0 && m.under == nil }

// Get returns the value of a key.
func (m *Layered[K, V]) Get(key K) (v V, ok bool) {
	for ; m != nil; m = m.under {
		if v, ok = m.own[key]; ok || m.gone[key] {
			break
		}
	}
	return v, ok
}

// At is [Layered.Get] that gives the zero value for none.
func (m *Layered[K, V]) At(key K) V {
	v, _ := m.Get(key)
	return v
}

// Set gives a key a value.
func (m *Layered[K, V]) Set(key K, v V) {
	seq.Put(&m.own, key, v)
	delete(m.gone, key)
}

// Delete takes a key's value away.
func (m *Layered[K, V]) Delete(key K) {
	delete(m.own, key)
	if _, below := m.under.Get(key); below {
		seq.Put(&m.gone, key, true)
	}
}

// All yields the entries in no order. The loop may delete the one at hand.
func (m *Layered[K, V]) All() iter.Seq2[K, V] {
	if m.under == nil {
		return maps.All(m.own)
	}
	return func(yield func(K, V) bool) {
		for key, v := range m.under.All() {
			if _, replaced := m.own[key]; !replaced && !m.gone[key] && !yield(key, v) {
				return
			}
		}
		maps.All(m.own)(yield)
	}
}

// Keys yields the keys in no order.
func (m *Layered[K, V]) Keys() iter.Seq[K] {
	return func(yield func(K) bool) { m.All()(func(key K, _ V) bool { return yield(key) }) }
}

// Absorb makes m equal to a layer, given that it equals what is below that.
func (m *Layered[K, V]) Absorb(layer *Layered[K, V]) {
	for key := range layer.gone {
		m.Delete(key)
	}
	for key, v := range layer.own {
		m.Set(key, v)
	}
}

// Rekey replaces each key with what f makes of it, which must be another for each. The result is no layer.
func (m *Layered[K, V]) Rekey(f func(K) K) {
	var next Layered[K, V]
	for key, v := range m.All() {
		next.Set(f(key), v)
	}
	*m = next
}
