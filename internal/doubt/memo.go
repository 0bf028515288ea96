package doubt

import (
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// A memo remembers what guards have given for their inputs.
type memo[T any] struct{ known map[guardKey]T }

type guardKey struct {
	guard *join.Clause
	first [2]value.ID
	rest  string
}

func (m *memo[T]) forget() {
	const few = 8 // a larger map is quicker to make again than to clear
	if len(m.known) > few {
		m.known = nil
	}
	clear(m.known)
}

func (m *memo[T]) get(guard *join.Clause, inputs []value.ID, compute func(*join.Clause, []value.ID) T) T {
	key := guardKey{guard: guard}
	if rest := inputs[copy(key.first[:], inputs):]; len(rest) > 0 {
		key.rest = relation.Key(rest)
	}
	result, ok := m.known[key]
	if !ok {
		result = compute(guard, inputs)
		seq.Put(&m.known, key, result)
	}
	return result
}
