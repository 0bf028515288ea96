package doubt

import (
	"iter"

	"github.com/tms/tms/chain"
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

// Most beliefs are firm at their own class by their stored supports alone, and are clean. The
// marks of the others are labels of a second network over the same nodes. A belief that is firm
// and not clean keeps a support there, as its witness.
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
	net     jtms.Network

	tallies          []tally // by relation
	total, witnesses int
}

type tally struct{ marked, inDoubt int32 }

func (ms *marks) tally(rel *chain.Relation) tally {
	if int(rel.ID()) < len(ms.tallies) {
		return ms.tallies[rel.ID()]
	}
	return tally{}
}

func (ms *marks) of(n jtms.Node) mark { return ms.net.Class(n) }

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
	was := ms.of(n)
	if ms.count(n, was, m); was != clean {
		ms.net.Clear(n)
	}
	if m != clean {
		ms.net.Believe(n, m, witness)
	}
}

func (ms *marks) count(n jtms.Node, from, to mark) {
	id, _ := ms.program.Store.Locate(n)
	if int(id) >= len(ms.tallies) {
		ms.tallies = append(ms.tallies, make([]tally, int(id)+1-len(ms.tallies))...)
	}
	ms.add(&ms.tallies[id], from, -1)
	ms.add(&ms.tallies[id], to, +1)
}

func (ms *marks) add(t *tally, m mark, by int) {
	if m == clean {
		return
	}
	ms.total += by
	if t.marked += int32(by); statusOf(m) == Firm {
		ms.witnesses += by
	} else {
		t.inDoubt += int32(by)
	}
}

func (ms *marks) clear(r *chain.Runner) {
	for n := range ms.net.Labelled() {
		if !r.Spend(1) {
			return
		}
		ms.set(n, clean, jtms.Support{})
	}
}

func (ms *marks) rollback() {
	for change := range ms.net.Changes() {
		if m := ms.of(change.Node); m != change.Class {
			ms.count(change.Node, m, change.Class)
		}
	}
	ms.net.Rollback()
}

// Status returns the status of a belief.
func (d *Doubts) Status(n jtms.Node) Status { return statusOf(d.marks.of(n)) }

// Count returns how many beliefs of a relation are doubtful or contested.
func (d *Doubts) Count(rel *chain.Relation) int { return int(d.marks.tally(rel).inDoubt) }

// Witness returns a support that makes the firm belief n firm, and for any other its stored
// one. Witnesses, followed down, never form a cycle. It needs no [Doubts.Ensure].
func (d *Doubts) Witness(n jtms.Node) jtms.Support {
	if d.built.Load() {
		if m := d.marks.of(n); m != clean && statusOf(m) == Firm {
			return d.marks.net.Support(n)
		}
	}
	return d.net.Support(n)
}

// Tracked reports whether the doubts were built before the transaction in progress.
func (d *Doubts) Tracked() bool { return d.built.Load() && !d.unsaved }

// Changes yields each node whose status the transaction has changed, with the one that it had.
func (d *Doubts) Changes() iter.Seq2[jtms.Node, Status] {
	return func(yield func(jtms.Node, Status) bool) {
		for old := range d.marks.net.Changes() {
			if was := statusOf(old.Class); was != d.Status(old.Node) && !yield(old.Node, was) {
				return
			}
		}
	}
}
