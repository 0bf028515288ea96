// Package doubt says which beliefs are firm: those that stay however the ties are broken, and
// whatever the failed computations would have given.
//
// It keeps two more labellings beside belief, each as its difference from belief: the firm
// sentences, which are fewer, and the possible ones, which are more. Each is a least fixpoint
// given the other, and is kept up by taking out what has lost its support and deriving it again.
// What one changes is passed on to the other through guards and nogoods, until neither moves.
//
// Nothing is built until it is asked for. From then on, each settle costs what it changes.
//
// Any number of readers may ask a [Doubts] questions together. Only the writer may update it.
package doubt

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// State is what doubt needs to know of its engine.
type State struct {
	Troubled bool // some nogood or failed match stands
	Defeats  bool // some sentence is defeated
	Pending  bool // a transaction has settled, and may yet be rolled back
}

// Doubts is the doubt about one program's beliefs. Its questions are for any number of readers
// together, and come after [Doubts.Ensure]. Its other methods are for the writer.
type Doubts struct {
	program *chain.Program
	net     *jtms.Network
	nogoods *nogood.Finder
	state   func() State

	// Once built, the marks change only under the writer. Readers may extend all else, under mu.
	mu      sync.RWMutex
	built   atomic.Bool
	unsaved bool // built on top of a transaction that is pending

	marks           marks
	excluded        exclusions
	supposed, saved *supposed // nil if a reader was stopped while extending it; saved is as of the last commit
	pass            pass
}

// New returns doubts that are not built yet.
func New(p *chain.Program, nogoods *nogood.Finder, state func() State) *Doubts {
	d := &Doubts{program: p, net: &p.Store.Net, nogoods: nogoods, state: state}
	d.Discard()
	return d
}

// Discard forgets everything, until the next [Doubts.Ensure].
func (d *Doubts) Discard() {
	d.marks, d.excluded = marks{program: d.program}, exclusions{all: map[jtms.Node]bool{}, circular: map[jtms.Node]bool{}}
	d.supposed, d.saved, d.unsaved = nil, nil, false
	d.pass.reset(d)
	d.built.Store(false)
}

// Ensure builds the doubts, unless they are built. Readers may call it together.
func (d *Doubts) Ensure(r *join.Runner) error {
	if d.built.Load() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.built.Load() {
		return nil
	}
	d.supposed = &supposed{program: d.program}
	d.work(r, func() { d.pass.build(nil) })
	if r.Err() != nil {
		d.Discard()
		return r.Err()
	}
	d.Commit()
	d.unsaved = d.state().Pending
	d.built.Store(true)
	return nil
}

// work runs a pass with r. A reader may not add to the program's values, so what it computes is kept apart.
func (d *Doubts) work(r *join.Runner, run func()) {
	if own := r.Values; own != d.program.Values {
		if r.Values = d.supposed.private; r.Values == nil {
			r.Values = d.program.Values.Overlay()
		}
		defer func() {
			if r.Values.Len() > d.program.Values.Len() {
				d.supposed.private = r.Values
			}
			r.Values = own
		}()
	}
	d.pass.runner = r
	r.AsReader(run) // whether there is doubt to work on is up to the readers
}

// extend works out what is possible as far as guards on some relations would see it. No mark changes.
func (d *Doubts) extend(r *join.Runner, watched []*chain.Relation) {
	var rules []*chain.Rule
	if d.supposed == nil {
		d.supposed, rules = &supposed{program: d.program}, slices.Collect(d.program.Rules())
	}
	d.pass.frozen = true
	d.work(r, func() { d.pass.widen(rules, watched) })
	d.pass.reset(d)
	if r.Err() != nil {
		d.supposed = nil
	}
	if !d.state().Pending {
		d.commitSupposed()
	}
}

// Begin readies the doubts for a transaction. Values that a reader has kept apart would not
// survive it, so the writer works those sentences out again. If r is stopped, r has the error.
func (d *Doubts) Begin(r *join.Runner) {
	if d.built.Load() && (d.supposed == nil || d.supposed.private != nil) {
		watched := d.supposed.watched()
		d.supposed = nil
		d.extend(r, watched)
	}
}

// Update brings the doubts up to date with a settle. If the writer r is stopped, a rollback must follow.
func (d *Doubts) Update(r *join.Runner, restarted bool) {
	if d.built.Load() {
		d.work(r, func() { d.update(restarted) })
	}
}

func (d *Doubts) update(restarted bool) {
	switch w := &d.pass; {
	case !d.state().Troubled && d.marks.total == 0 && d.supposed.store.Rows() == 0:
		w.widen(d.program.Fresh(), nil)
	case restarted || d.net.Changed() > d.program.Store.Rows()/8+tuning.DoubtSlack:
		watched := d.supposed.watched()
		w.reset(d)
		d.marks.clear()
		d.excluded.clear()
		d.supposed = &supposed{program: d.program}
		w.build(watched)
	default:
		w.update()
	}
}

// Commit keeps what the transaction has changed. It comes before the program's own commit.
func (d *Doubts) Commit() {
	if d.supposed == nil && !d.built.Load() {
		return
	}
	d.marks.commit()
	d.excluded.commit()
	d.commitSupposed()
	d.unsaved = false
}

func (d *Doubts) commitSupposed() {
	if d.saved = d.supposed; d.supposed != nil {
		d.supposed.commit(&d.marks)
	}
}

// Rollback undoes it instead.
func (d *Doubts) Rollback() {
	switch {
	case d.unsaved:
		d.Discard()
	case d.built.Load():
		d.marks.rollback()
		d.excluded.rollback()
		d.pass.reset(d)
		if d.supposed = d.saved; d.supposed != nil {
			d.supposed.rollback()
		}
	}
}

// Among reports whether some row of rel has a mark, so that the settle must tell of its new justifications.
func (d *Doubts) Among(rel *chain.Relation) bool { return d.marks.tally(rel).marked > 0 }

// Reconsider notes that n has a justification that it may not have had.
func (d *Doubts) Reconsider(n jtms.Node) { d.pass.firm.reconsider(n) }

// Informant returns the informant of the witness of n, if it has one.
func (d *Doubts) Informant(n jtms.Node) jtms.Informant { return d.marks.witnesses.Informant(n) }

// Question notes that an informant may no longer justify n.
func (d *Doubts) Question(n jtms.Node, by jtms.Informant) {
	if d.Informant(n) == by {
		d.pass.firm.suspect(n)
	}
}

// Sure reports whether the firm and the possible sentences agree on a guard that the beliefs
// decide, for some inputs, which it may overwrite. If r is stopped, r has the error.
func (d *Doubts) Sure(r *join.Runner, guard *join.Clause, inputs []value.ID) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	relations := d.program.RelationsOf(guard.Literals)
	for !d.supposed.watches(relations) {
		d.mu.RUnlock()
		d.mu.Lock()
		d.extend(r, relations)
		d.mu.Unlock()
		d.mu.RLock()
		if r.Err() != nil {
			return false
		}
	}
	if own := r.Values; d.supposed.private != nil {
		r.Values = d.supposed.private.Overlay()
		defer func() { r.Values = own }()
		for i, id := range inputs {
			inputs[i] = r.Values.Intern(new(own.Value(id)))
		}
	}
	return !(&bounds{Doubts: d, runner: r}).unsure(guard, inputs)
}
