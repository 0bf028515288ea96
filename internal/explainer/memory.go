package explainer

import (
	"strings"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// A proof may have millions of steps of a few words each, so their parts are cut from
// blocks that double in size, and not allocated one by one.

const leastBlock, mostBlock = 16, 1 << 12

// blocks hands out short slices.
type blocks[T any] struct {
	free []T
	size int // of the last block
}

// take returns an empty slice with room for n. Appending more moves it elsewhere.
func (s *blocks[T]) take(n int) []T {
	if n > len(s.free) {
		s.size = min(max(2*s.size, leastBlock), mostBlock)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:0:n]
	s.free = s.free[n:]
	return taken
}

// texts hands out strings.
type texts struct{ block strings.Builder }

func (t *texts) keep(text []byte) string {
	const perText = 32
	if size := t.block.Cap(); len(text) > size-t.block.Len() {
		t.block.Reset()
		t.block.Grow(max(len(text), min(max(2*size, leastBlock*perText), mostBlock*perText)))
	}
	t.block.Write(text)
	return t.block.String()[t.block.Len()-len(text):]
}

// nodeMap gives some nodes a number above zero. Those of a long proof lie close
// together, so it has one entry for each run of them.
type nodeMap struct {
	runs    map[jtms.Node]int32
	numbers [][run]int32
}

const run = 16

// at returns the place of n's number, which is good until the next call.
func (m *nodeMap) at(n jtms.Node) *int32 {
	i, ok := m.runs[n/run]
	if !ok {
		if m.runs == nil {
			m.runs = make(map[jtms.Node]int32, leastBlock)
		}
		i = int32(len(m.numbers))
		m.runs[n/run], m.numbers = i, append(slab.Reserve(m.numbers, 1), [run]int32{})
	}
	return &m.numbers[i][n%run]
}

// add reports whether n is new, to a map that is used as a set.
func (m *nodeMap) add(n jtms.Node) bool {
	place := m.at(n)
	fresh := *place == 0
	*place = 1
	return fresh
}
