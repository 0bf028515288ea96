package tms

import (
	"hash/fnv"
	"sync"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/premise"
)

// Stamp tells a version of an engine from [Open] from the same version of another database,
// of a backup that has gone its own way, or with other premises on top. Engines that give a
// version the same stamp believed the same at it. An engine knows the stamps of its latest
// 131,072 versions since it was built, and one that is not from Open knows none.
func (e *Engine) Stamp(version uint64) (stamp uint64, known bool) {
	s := e.base.store
	if s == nil {
		return 0, false
	}
	stamp, known = s.stamps.of(version)
	return stamp ^ s.overlay.digest, known
}

const keptStamps = 1 << 17

// stamps has those of the latest transactions. Each is added before a reader can see its version.
type stamps struct {
	mu       sync.Mutex
	byNumber map[int64]int64
}

func (s *stamps) begin(m journal.Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byNumber = map[int64]int64{m.Number: m.Stamp}
}

func (s *stamps) add(m journal.Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byNumber[m.Number] = m.Stamp
	delete(s.byNumber, m.Number-keptStamps)
}

func (s *stamps) of(version uint64) (uint64, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stamp, known := s.byNumber[int64(version)]
	return uint64(stamp), known
}

// digestOf sums up what a change tells, and at what strengths.
func digestOf(c *premise.Change) uint64 {
	h := fnv.New64a()
	for i := range c.Edits {
		h.Write(c.Form(i))
		h.Write([]byte{c.Edits[i].Strength})
	}
	return h.Sum64()
}
