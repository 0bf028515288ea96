package doubt

import (
	"iter"

	"github.com/tms/tms/chain"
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

type marks struct {
	program *chain.Program
	pages   []*page // by block of nodes; nil where all are clean
	log     []entry // each node that has been marked since the last commit, as it was then
	logging bool    // there has been a commit

	witnesses        jtms.Network
	tallies          []tally // by relation
	total, witnessed int
}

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
		return ms.program.Store.Net.Class(n)
	case contested:
		return jtms.Out
	default:
		return m - unfirm
	}
}

func (ms *marks) set(n jtms.Node, m mark, witness jtms.Support) {
	was := ms.put(n, m)
	if logged, bit := &ms.pages[n/jtms.BlockSize].logged[n%jtms.BlockSize/64], uint64(1)<<(n%64); ms.logging && *logged&bit == 0 {
		*logged, ms.log = *logged|bit, append(ms.log, entry{n, was})
	}
	if isWitnessed(was) {
		ms.witnesses.Clear(n)
	}
	if isWitnessed(m) {
		ms.witnesses.Believe(n, m-unfirm, witness)
	}
}

func (ms *marks) put(n jtms.Node, m mark) (was mark) {
	id, _ := ms.program.Store.Locate(n)
	t, p := grown(&ms.tallies, int(id)), grown(&ms.pages, int(n/jtms.BlockSize))
	if *p == nil {
		*p = new(page)
	}
	was, (*p).marks[n%jtms.BlockSize] = (*p).marks[n%jtms.BlockSize], m
	ms.add(t, was, -1)
	ms.add(t, m, +1)
	return was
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
	for block, p := range ms.pages {
		for i := 0; p != nil && i < jtms.BlockSize; i++ {
			if p.marks[i] != clean {
				ms.set(jtms.Node(block*jtms.BlockSize+i), clean, jtms.Support{})
			}
		}
	}
}

func (ms *marks) commit() {
	ms.witnesses.Commit()
	ms.emptyLog()
}

func (ms *marks) rollback() {
	ms.witnesses.Rollback()
	for _, e := range ms.log {
		ms.put(e.node, e.was)
	}
	ms.emptyLog()
}

func (ms *marks) emptyLog() {
	for _, e := range ms.log {
		ms.pages[e.node/jtms.BlockSize].logged[e.node%jtms.BlockSize/64] = 0
	}
	ms.log, ms.logging = slab.Emptied(ms.log), true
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

// Changes yields each node whose status the transaction has changed, with the one that it had.
func (d *Doubts) Changes() iter.Seq2[jtms.Node, Status] {
	return func(yield func(jtms.Node, Status) bool) {
		for _, e := range d.marks.log {
			if was := statusOf(e.was); was != d.Status(e.node) && !yield(e.node, was) {
				return
			}
		}
	}
}
