package kb

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/tms/tms/internal/tuning"
)

// A pool keeps layers to use again, since a new one needs a copy of the rules and has no plans. It also keeps
// track of the states that the head has left behind, while someone uses them. Any goroutine may call it.
type pool struct {
	mu       sync.Mutex
	free     []*State
	former   []weak.Pointer[State] // so that a snapshot which nobody has closed or kept is no leak
	bottom   *State                // the head's
	depth    int                   // of the head
	piled    int64                 // the bytes of its layers
	retained atomic.Int64          // the bytes of former, when it was last pruned or added to
	counted  atomic.Int64          // layers
	due      int                   // how many may be in former before it is pruned
}

// take returns an empty layer that has the rules of one state, over that or one below it.
func (p *pool) take(rules, under *State) *State {
	alike := func(s *State) bool { return s.Engine.Alike(rules.Engine) }
	p.mu.Lock()
	// A layer that has rolled back has the rules of the state below, though it may not look so.
	i := slices.IndexFunc(p.free, func(s *State) bool { return rules == under && s.RestsOn(under) })
	fresh := i >= 0
	if !fresh {
		i = slices.IndexFunc(p.free, alike)
	}
	var s *State
	if i >= 0 {
		s = p.free[i]
		p.free = slices.Delete(p.free, i, i+1)
	}
	p.mu.Unlock()
	if s == nil {
		s = newState(rules.Engine.Copy(nil))
	}
	if fresh {
		s.Version = under.Version // a layer of the past has another, which no rollback restores
	} else {
		s.lay(under)
	}
	return s
}

// put takes back a layer that nobody uses. Unless it is spent, it must hold no premise of its own.
func (p *pool) put(s *State, spent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keep(s, spent)
}

func (p *pool) keep(s *State, spent bool) {
	if s.changed(); s.under == nil || s.taken || s.bottom != p.bottom || s.weigh() > tuning.MostMerged {
		return // it would keep much memory
	}
	if spent || s.size.Load() > tuning.BriefRows {
		s.laidAt = math.MaxUint64
	}
	if len(p.free) > 2*runtime.GOMAXPROCS(0) {
		p.free = slices.Delete(p.free, 0, 1)
	}
	p.free = append(p.free, s)
}

// leave takes note of a new head, and of the states that it has left behind.
func (p *pool) leave(head *State, left []*State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bottom != head.bottom {
		p.bottom, p.free = head.bottom, nil
		p.bottom.weigh()
	}
	p.depth, p.piled = 0, 0
	for s := head; s.under != nil; s = s.under {
		p.depth, p.piled = p.depth+1, p.piled+int64(s.weigh())*tuning.RowBytes
	}
	for _, s := range left {
		s.weigh()
		if s.former == (weak.Pointer[State]{}) {
			s.former = weak.Make(s)
		}
		p.former = append(p.former, s.former)
		p.retained.Add(s.Bytes())
	}
	if len(p.former) > p.due {
		p.prune()
	}
}

// prune forgets the former states that nothing keeps still.
func (p *pool) prune() {
	all, used := make([]*State, 0, len(p.former)), map[*State]bool{}
	for _, w := range p.former {
		if s := w.Value(); s != nil {
			all = append(all, s)
			for below := s; below != nil && !used[below] && (below != s || !s.unused()); below = below.under {
				used[below] = true
			}
		}
	}
	p.former = p.former[:0]
	var bytes int64
	for _, s := range all {
		if used[s] {
			bytes, p.former = bytes+s.Bytes(), append(p.former, s.former)
		} else {
			p.keep(s, true)
		}
	}
	p.retained.Store(bytes)
	if p.due = 0; len(p.former) > 16 {
		p.due = 2 * len(p.former)
	}
}

// restsOn reports whether a former state that is in use lies above another.
func (p *pool) restsOn(under *State) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.former, func(w weak.Pointer[State]) bool {
		s := w.Value()
		return s != nil && !s.unused() && s.reaches(under)
	})
}

// Usage is what the layers of a base take.
type Usage struct {
	Counted  int   // see [Layer.Count]
	Depth    int   // of the layers that the head has yet to fold in
	Piled    int64 // their bytes
	Retained int64 // the bytes of the earlier states that only readers and holds keep
}

func (p *pool) usage() Usage {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prune()
	return Usage{int(p.counted.Load()), p.depth, p.piled, p.retained.Load()}
}

// overdrawn reports whether the former states take more than some bytes. Zero stands for twice the head, and 256 MiB more.
func (p *pool) overdrawn(most int64) bool {
	const slack = 256 << 20
	if p.retained.Load() <= cmp.Or(most, slack) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.prune()
	return p.retained.Load() > cmp.Or(most, slack+2*(p.bottom.Bytes()+p.piled))
}
