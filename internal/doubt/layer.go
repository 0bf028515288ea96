package doubt

import (
	"github.com/tms/tms/internal/join"
)

// The doubts of a layer start as empty layers over the marks and the supposed rows below, and its settles
// update them like any others. A settle tells the marks of new justifications as it goes, so they must be there
// before it: a layer over trouble has the doubts below built, as a reader, when its transaction begins. With no
// trouble below there are no marks, and it can wait to see whether the settle makes any.
//
// A layer that has moved on without its doubts works them out afresh, if it is asked.

// Lay is for an engine that has become a layer over another.
func (d *Doubts) Lay(below *Doubts) {
	d.below, d.moved, d.interest = below, false, below.interest
	if below.state().Troubled && below.built.Load() {
		d.layOver()
	} else {
		d.drop()
	}
}

// Forgo is for a layer that will not be asked about doubt, and so need not keep up the doubts below.
func (d *Doubts) Forgo() {
	d.below, d.interest = nil, new(interest)
	d.drop()
}

// equalsBelow reports whether the engine is a layer that was, at its last commit, the same as the one below.
func (d *Doubts) equalsBelow() bool { return d.below != nil && !d.moved }

// isWanted reports whether a layer's transaction is to keep up the doubts.
func (d *Doubts) isWanted() bool {
	return !d.state().PutOff || d.below.built.Load() || d.interest.tracked.Load()
}

// share lays the doubts over those below, once these have all that there is interest in. It reports
// whether it has. The work is under the context of r, but whatever stops it does not stop r.
func (d *Doubts) share(r *join.Runner) bool {
	below := d.below
	if !below.built.Load() || len(d.interest.missing(below.program, below.current.Load())) > 0 {
		reader := below.program.NewReader()
		reader.Begin(r.Context())
		if below.Ensure(reader) != nil {
			return false
		} else if below.watching(reader, d.interest.missing(below.program, nil)) == nil {
			d.interest.forget()
		}
	}
	if !d.built.Load() {
		d.layOver()
	} else if under := below.current.Load().lasting(); under != nil && (d.saved == nil || d.saved.base != under.now) {
		d.suppose(under)
	}
	return true
}

// layOver makes the doubts equal to those below, which are built. It uses the memory of earlier layers again.
func (d *Doubts) layOver() {
	if d.marks.under == nil {
		d.marks = &marks{store: d.program.Store}
	}
	d.marks.Over(d.below.marks)
	d.suppose(d.below.current.Load().lasting())
	d.built.Store(true)
}

// suppose makes the supposed rows a layer over some others, or leaves them to be worked out if those are nil.
func (d *Doubts) suppose(under *supposed) {
	s := d.saved
	if under == nil {
		d.keep(nil)
		return
	} else if s == nil || s.under == nil || !s.canFollow(under) {
		s = newSupposed(d.program)
	}
	s.Over(under)
	d.keep(s)
}

// TakeOver is for a new engine that has taken over the data of another. It changes nothing of the other's.
func (d *Doubts) TakeOver(other *Doubts) {
	d.below, d.moved, d.interest = other.below, other.moved, other.interest
	if other.built.Load() {
		if s := other.current.Load().writers().lasting(); s != nil {
			d.keep(s.in(d.program))
		}
		d.marks = other.marks
		d.built.Store(true)
	}
}

// Absorb is for an engine that has been given the data of another.
func (d *Doubts) Absorb(from *Doubts) {
	d.moved, d.interest = true, from.interest
	if !from.built.Load() {
		if !d.staysFor(from) {
			d.drop()
		}
		return
	}
	var ownMarks, marksBelow *marks
	var below *supposed
	if d.built.Load() {
		ownMarks = d.marks
	}
	if d.below != nil && d.below.built.Load() {
		marksBelow, below = d.below.marks, d.below.current.Load().lasting()
	}
	ms := likeness(from.marks, ownMarks, marksBelow, func() *marks { return &marks{store: d.program.Store} })
	if ms == nil {
		d.drop()
		return
	}
	s := from.current.Load().writers().lasting()
	if s != nil {
		s = likeness(s, d.current.Load().writers().lasting(), below, func() *supposed { return newSupposed(d.program) })
	}
	d.marks = ms
	d.keep(s)
	d.built.Store(true)
}

// staysFor reports whether the doubts are as right for another engine: neither has any, and no rule is new to them.
func (d *Doubts) staysFor(other *Doubts) bool {
	s := d.current.Load()
	return s != nil && d.marks.total == 0 && s.store.Rows() == 0 && !other.state().Troubled && other.below != nil &&
		other.program.Version() == other.below.program.Version()
}

// Size counts what the doubts hold themselves, in units of about one row, but for an extension. Readers may be at work.
func (d *Doubts) Size() int {
	if !d.built.Load() {
		return 0
	} else if s := d.current.Load().writers(); s != nil {
		return d.marks.size() + s.size()
	}
	return d.marks.size()
}
