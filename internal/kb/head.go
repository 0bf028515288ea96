package kb

import (
	"context"

	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/internal/tuning"
)

// The head is the state that readers enter. A brief write closes its gate and changes it in place. Any other is
// made in a successor, a layer over the head, which becomes the head when it commits; readers go on below.
//
// So layers pile up, and three things take them down again:
//
//   - Folding. A small layer is absorbed in place by the state below it, once nobody uses either.
//   - Merging. A successor starts as a copy of the top layers, while they are of like size. So the pile is as deep
//     as the logarithm of the writes, and each row is copied about as often.
//   - Flattening. When the pile has cost a good part of a copy of the whole, such a copy takes its place.
//
// A state that any of these leaves behind lasts as long as someone uses it. All of this is for whoever has the turn.

// A Tally counts what has become of the writes and layers of a base.
type Tally struct {
	InPlace, Apart, GaveWay          int // attempts at transactions
	Folded, Merged, Flattened, Aside int // the last are among those flattened
}

// Tally waits for the turn.
func (k *Base) Tally() (t Tally) {
	_ = k.InTurn(context.Background(), func(*State) error { t = k.tally; return nil }) // which never ends
	return t
}

// setHead has readers enter another state.
func (k *Base) setHead(s *State) {
	if s.gate == nil {
		s.gate = rwlock.NewGate()
		s.spares = make([]spare, s.gate.Stripes())
	}
	was := k.head.Swap(s)
	if was == nil {
		return
	}
	s.Engine.TakeProfile(was.Engine)
	was.weigh()
	var left []*State
	for ; was != nil && !s.reaches(was); was = was.under {
		left = append(left, was)
	}
	k.pool.leave(s, left)
}

// successor returns a state that equals the head, and that nobody reads. If it is to take much, it may be no layer.
func (k *Base) successor(large bool) (s *State) {
	head := k.head.Load()
	if large && head.Engine.Program.Store.Rows()+tuning.RowsPerRule*head.Engine.Program.PremiseCount() <= tuning.BriefRows/2 {
		s = head.flat()
	} else {
		floor := k.mergeable(head)
		s = k.pool.take(head, floor)
		merged := head.above(floor)
		s.absorb(merged...)
		k.tally.Merged += len(merged)
	}
	s.Engine.TakeProfile(head.Engine)
	k.tally.Apart++
	return s
}

// mergeable returns the state above which the layers are worth copying into one.
func (k *Base) mergeable(floor *State) *State {
	for merged := 0; floor.under != nil && floor != k.flattening; floor = floor.under {
		size := floor.weigh()
		if size > max(tuning.SmallLayer, tuning.LayerRatio*merged) || merged+size > tuning.MostMerged {
			break
		}
		merged += size
	}
	return floor
}

// abandon gives up a successor.
func (k *Base) abandon(s *State) {
	k.head.Load().Engine.TakeProfile(s.Engine)
	k.pool.put(s, true)
}

// tidy folds in what it can, and has the rest flattened if that is due.
func (k *Base) tidy() {
	for k.head.Load().under != nil && k.fold() {
	}
	head := k.head.Load()
	if head.under == nil && !head.Engine.SweepDue || k.flattening != nil {
		return
	}
	levels := head.above(head.bottom)
	cost := k.rent
	for _, s := range levels {
		cost += s.weigh()
	}
	k.rent += tuning.LayerRent
	rows := head.bottom.Engine.Program.Store.Rows() + head.bottom.Ledger.Size()
	if !head.Engine.SweepDue && cost <= rows/tuning.LayerRatio+tuning.BriefRows && len(levels) <= tuning.MostLayers {
		return
	}
	if k.affords(rows) {
		k.flatten(rows+cost > tuning.WorthFlatteningAside)
	} else if head.Engine.SweepDue && head.close() { // readers had better wait than the memory run out
		defer head.gate.Open()
		head.changed()
		head.Engine.Compact()
	}
}

// affords reports whether a copy of so many rows is within the limit on memory.
func (k *Base) affords(rows int) bool {
	most := k.Settling.Limits.Memory
	return most == 0 || limit.HeapBytes()+2*int64(rows)*tuning.RowBytes <= most
}

// fold has the head absorbed by the state below it, if that keeps nobody waiting long.
func (k *Base) fold() bool {
	head := k.head.Load()
	under := head.under
	if head.held() || under.held() || k.isShared() && head.weigh() > tuning.BriefRows || k.pool.restsOn(under) {
		return false
	} else if !under.close() { // whoever comes to its gate now is only passing
		return false
	}
	defer under.gate.Open()
	next := under.withRulesOf(head)
	if !head.close() {
		return false
	}
	next.absorb(head)
	next.Engine.Reclaim()
	k.tally.Folded++
	under.taken, head.bottom = next != under, next.bottom // so that the pool will take it back
	k.setHead(next)
	if head.gate.Open(); next.under == nil {
		k.rent = 0
	}
	return true
}

// flatten has a copy of the head that is no layer take its place. If that is done aside, writes go on meanwhile.
func (k *Base) flatten(aside bool) {
	old := k.head.Load()
	old.holds.Add(1)
	k.flattening = old
	prepared := k.prepared
	build := func() *State {
		c := old.flat()
		if prepared {
			c.Engine.Program.Prepare()
		}
		return c
	}
	if !aside {
		k.replace(old, build())
		return
	}
	k.tally.Aside++
	go func() {
		c := build()
		_ = k.InTurn(context.Background(), func(*State) error { k.replace(old, c); return nil }) // which never ends
	}()
}

// replace makes a copy of an old head the head, once it has caught up.
func (k *Base) replace(old, c *State) {
	defer old.holds.Add(-1)
	if k.flattening != old { // another base has the states now
		return
	}
	head := k.head.Load()
	if k.flattening = nil; !head.reaches(old) {
		return
	}
	c = c.withRulesOf(head)
	c.absorb(head.above(old)...)
	c.Engine.Compact()
	if k.prepared {
		_ = c.Engine.Prepare(context.Background()) // what a limit stops is built by need
	} else if head.Engine.Beliefs.TracksDoubt() { // which the sweep has discarded, and readers would have to wait for
		_ = c.Engine.TrackDoubt(context.Background())
	}
	k.rent = 0
	k.tally.Flattened++
	k.setHead(c)
}
