package doubt

import (
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Status is how far a belief can be relied on.
type Status uint8

// The statuses.
const (
	Firm Status = iota
	Doubtful
	Contested
)

// Most beliefs are firm at their own class by their stored supports alone, and are clean. A belief
// that is firm and not clean has a witness: a support in a second network over the same nodes.
type mark = jtms.Class

const (
	clean     mark = jtms.Out
	unfirm    mark = clean + 1 // and unfirm+c is firm at class c, by its witness
	contested mark = unfirm + jtms.Monotonic + 1
)

func statusOf(m mark) Status {
	switch m {
	case unfirm:
		return Doubtful
	case contested:
		return Contested
	}
	return Firm
}

// marks is the firm labelling. If it is whole it has pages, and if it is a layer it has differing.
type marks struct {
	lineage[marks]
	store     *relation.Store
	pages     []*page    // by block of nodes; nil where all are clean
	differing keymap.Map // from a node to its mark with the bit present, and perhaps the bit logged
	pool      slab.Pool
	log       []entry // each node that has been marked since the last commit, as it was then
	logging   bool    // there has been a commit

	witnesses        jtms.Network
	excluded         exclusions
	tallies          []tally // by relation
	total, witnessed int
}

const (
	present = 1 << (8 + iota)
	logged
)

// noMarks stands in for those of doubts that are not built. Nothing changes it.
var noMarks marks

type page struct {
	marks  [jtms.BlockSize]mark
	logged [jtms.BlockSize / 64]uint64
}

type entry struct {
	node jtms.Node
	was  mark
}

type tally struct{ marked, inDoubt int32 }

func (ms *marks) tally(rel *chain.Relation) tally { return element(ms.tallies, int(rel.ID())) }

func (ms *marks) of(n jtms.Node) mark {
	for ; ms.under != nil; ms = ms.under {
		if own := ms.differing.Get(uint32(n)); own != 0 {
			return mark(own % present)
		}
	}
	if p := element(ms.pages, int(n/jtms.BlockSize)); p != nil {
		return p.marks[n%jtms.BlockSize]
	}
	return clean
}

func isWitnessed(m mark) bool { return m > unfirm && m < contested }

func (ms *marks) inDoubt(n jtms.Node) bool { return statusOf(ms.of(n)) != Firm }

// class returns the class at which n is firm, or Out.
func (ms *marks) class(n jtms.Node) jtms.Class {
	switch m := ms.of(n); m {
	case clean:
		return ms.store.Net.Class(n)
	case contested:
		return jtms.Out
	default:
		return m - unfirm
	}
}

func (ms *marks) set(n jtms.Node, m mark, witness jtms.Support) {
	was, wasLogged := ms.put(n, m, ms.logging)
	if ms.logging && !wasLogged {
		ms.log = append(ms.log, entry{n, was})
	}
	if isWitnessed(was) {
		ms.witnesses.Clear(n)
	}
	if isWitnessed(m) {
		ms.witnesses.Believe(n, m-unfirm, witness)
	}
}

// put is [marks.write], and keeps the tallies.
func (ms *marks) put(n jtms.Node, m mark, isLogged bool) (was mark, wasLogged bool) {
	id, _ := ms.store.Locate(n)
	t, was := grown(&ms.tallies, int(id)), ms.of(n)
	ms.add(t, was, -1)
	ms.add(t, m, +1)
	return was, ms.write(n, m, isLogged)
}

// write stores the mark of n, and whether n is in the log. It reports whether it was.
func (ms *marks) write(n jtms.Node, m mark, isLogged bool) (wasLogged bool) {
	if ms.under != nil {
		own := ms.differing.Slot(&ms.pool, uint32(n))
		wasLogged, *own = *own&logged != 0, present|uint32(m)
		if isLogged {
			*own |= logged
		} else if m == ms.under.of(n) {
			ms.differing.Delete(uint32(n))
		}
		return wasLogged
	}
	p := grown(&ms.pages, int(n/jtms.BlockSize))
	if *p == nil {
		*p = new(page)
	}
	bits, bit := &(*p).logged[n%jtms.BlockSize/64], uint64(1)<<(n%64)
	(*p).marks[n%jtms.BlockSize], wasLogged = m, *bits&bit != 0
	if *bits &^= bit; isLogged {
		*bits |= bit
	}
	return wasLogged
}

// own yields the marks that ms holds itself.
func (ms *marks) own(yield func(jtms.Node, mark) bool) {
	more := true
	ms.differing.Each(func(n uint32, own *uint32) { more = more && yield(jtms.Node(n), mark(*own%present)) })
	for block, p := range ms.pages {
		for i := 0; p != nil && more && i < jtms.BlockSize; i++ {
			more = p.marks[i] == clean || yield(jtms.Node(block*jtms.BlockSize+i), p.marks[i])
		}
	}
}

// element returns the i'th element of a slice, or zero if it is too short.
func element[T any](s []T, i int) (x T) {
	if i < len(s) {
		return s[i]
	}
	return x
}

// grown returns the i'th element of a slice, which it lengthens if need be.
func grown[T any](s *[]T, i int) *T {
	*s = slab.Extended(*s, i+1)
	return &(*s)[i]
}

func (ms *marks) add(t *tally, m mark, by int) {
	if m == clean {
		return
	}
	ms.total += by
	if t.marked += int32(by); statusOf(m) == Firm {
		ms.witnessed += by
	} else {
		t.inDoubt += int32(by)
	}
}

func (ms *marks) clear() {
	var marked []jtms.Node
	for holder := ms; holder != nil; holder = holder.under {
		for n := range holder.own {
			marked = append(marked, n)
		}
	}
	for _, n := range marked {
		ms.set(n, clean, jtms.Support{})
	}
	ms.excluded.clear()
}

func (ms *marks) commit() {
	ms.witnesses.Commit()
	ms.excluded.commit()
	for _, e := range ms.log {
		ms.write(e.node, ms.of(e.node), false)
	}
	ms.emptyLog()
	ms.changed()
}

func (ms *marks) rollback() {
	ms.witnesses.Rollback()
	ms.excluded.rollback()
	for _, e := range ms.log {
		ms.put(e.node, e.was, false)
	}
	ms.emptyLog()
}

func (ms *marks) emptyLog() {
	ms.pool.End()
	ms.log, ms.logging = slab.Emptied(ms.log), true
}

func (ms *marks) History() *lineage[marks] { return &ms.lineage }

func (ms *marks) Over(under *marks) {
	ms.layOver(under, under.now)
	ms.pages, ms.differing = nil, keymap.Map{}
	ms.witnesses.Sparse = true
	ms.witnesses.Over(&under.witnesses)
	ms.excluded.all.Over(&under.excluded.all)
	ms.excluded.circular.Over(&under.excluded.circular)
	ms.takeTallies(under)
}

func (ms *marks) Absorb(from *marks) {
	for n, m := range from.own {
		ms.write(n, m, false)
	}
	ms.witnesses.Absorb(&from.witnesses)
	ms.witnesses.Commit()
	ms.excluded.all.Absorb(&from.excluded.all)
	ms.excluded.circular.Absorb(&from.excluded.circular)
	ms.takeTallies(from)
}

func (ms *marks) takeTallies(from *marks) {
	ms.tallies, ms.total, ms.witnessed = append(ms.tallies[:0], from.tallies...), from.total, from.witnessed
	ms.emptyLog()
}

// size counts what ms holds itself, in units of about one row.
func (ms *marks) size() int {
	marked := ms.total
	if ms.under != nil {
		marked = ms.differing.Bytes() / 16
	}
	return marked + ms.witnesses.Size() + ms.excluded.all.Size()
}

// Status returns the status of a belief.
func (d *Doubts) Status(n jtms.Node) Status { return statusOf(d.marks.of(n)) }

// Count returns how many beliefs of a relation are doubtful or contested.
func (d *Doubts) Count(rel *chain.Relation) int { return int(d.marks.tally(rel).inDoubt) }

// Witness returns a support that makes the firm belief n firm, and for any other its stored
// one. Witnesses, followed down, never form a cycle. It needs no [Doubts.Ensure].
func (d *Doubts) Witness(n jtms.Node) jtms.Support {
	if d.built.Load() && isWitnessed(d.marks.of(n)) {
		return d.marks.witnesses.Support(n)
	}
	return d.net.Support(n)
}

// Tracked reports whether the doubts were built before the transaction in progress.
func (d *Doubts) Tracked() bool { return d.built.Load() && !d.unsaved }

// Changes yields each node whose status the transaction has changed, with the one that it had, if the doubts are [Doubts.Tracked].
func (d *Doubts) Changes() iter.Seq2[jtms.Node, Status] {
	return func(yield func(jtms.Node, Status) bool) {
		if !d.Tracked() {
			return
		}
		for _, e := range d.marks.log {
			if was := statusOf(e.was); was != d.Status(e.node) && !yield(e.node, was) {
				return
			}
		}
	}
}
