// Package doubt says which beliefs are firm: those that stay however the ties are broken, and
// whatever the failed computations would have given.
//
// It keeps two more labellings beside belief, each as its difference from belief: the firm
// sentences, which are fewer, and the possible ones, which are more. Each is a least fixpoint
// given the other, and is kept up by taking out what has lost its support and deriving it again.
// What one changes is passed on to the other through guards and nogoods, until neither moves.
//
// Nothing is built until it is asked for. From then on, each settle costs what it changes.
// The doubts of a layer lie over those of the engine below it: see layer.go.
//
// Any number of readers may ask a [Doubts] questions together. Only the writer may update it.
package doubt

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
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
	PutOff   bool // it is a layer whose transactions may never be asked about doubt
}

// Doubts is the doubt about one program's beliefs. Its questions are for any number of readers
// together, and come after [Doubts.Ensure]. Its other methods are for the writer.
type Doubts struct {
	program *chain.Program
	net     *jtms.Network
	nogoods *nogood.Finder
	state   func() State

	below    *Doubts // nil unless the engine is a layer
	moved    bool    // it has committed or absorbed something since it was laid
	interest *interest

	// Once built, the marks change only under the writer. So do the supposed rows: a reader who
	// needs more of them publishes an extension. Whoever read the former ones can go on doing so.
	mu      sync.Mutex // for readers who run the pass, or use nogoods
	built   atomic.Bool
	unsaved bool // built on top of a transaction that is pending

	marks   *marks
	current atomic.Pointer[supposed] // nil if they are yet to be worked out again
	saved   *supposed                // the writer's, as of the last commit
	pass    pass
}

// New returns doubts that are not built yet.
func New(p *chain.Program, nogoods *nogood.Finder, state func() State) *Doubts {
	d := &Doubts{program: p, net: &p.Store.Net, nogoods: nogoods, state: state, interest: new(interest)}
	d.drop()
	return d
}

// Discard forgets everything, until the next [Doubts.Ensure].
func (d *Doubts) Discard() {
	d.drop()
	d.interest.forget()
}

func (d *Doubts) drop() {
	if d.marks != &noMarks {
		d.marks, d.unsaved = &noMarks, false
		d.keep(nil)
		d.pass.reset(d)
		d.built.Store(false)
	}
}

// keep makes some rows the writer's, with nothing to roll back.
func (d *Doubts) keep(s *supposed) {
	if d.saved = s; d.current.Load() != s {
		d.current.Store(s)
	}
}

// Ensure builds the doubts, unless they are built. Readers may call it together.
func (d *Doubts) Ensure(r *join.Runner) error {
	if d.built.Load() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.built.Load() || d.equalsBelow() && !d.state().Pending && d.share(r) {
		return nil
	}
	s := newSupposed(d.program)
	d.marks = &marks{store: d.program.Store}
	if !d.prepare(r, s, func() { d.pass.build(nil) }) {
		d.drop()
		d.interest.forget()
		return r.Err()
	}
	d.marks.commit()
	s.commit(d.marks)
	d.keep(s)
	d.unsaved = d.state().Pending
	d.interest.tracked.Store(true)
	d.built.Store(true)
	return nil
}

// work runs a pass over s with r. A reader may not add to the program's values, so what it computes is kept apart.
func (d *Doubts) work(r *join.Runner, s *supposed, run func()) {
	if own := r.Values; own != d.program.Values {
		r.Values = cmp.Or(s.private, d.program.Values).Overlay()
		defer func() {
			if r.Values.Size() > 0 && s.holdsPrivate() {
				s.private = r.Values
			}
			r.Values = own
		}()
	}
	d.pass.runner, d.pass.supposed = r, s
	r.AsReader(run) // whether there is doubt to work on is up to the readers
}

// prepare is [Doubts.work] that no rollback would undo, and reports whether it may be kept. It is never brief, so a store
// that can give way does so: before it, to keep no reader waiting, or after it, since an index may have been left incomplete.
func (d *Doubts) prepare(r *join.Runner, s *supposed, run func()) bool {
	goesOn := func() bool {
		if !d.state().Pending && d.program.Store.GivesWay() {
			r.Stop(relation.ErrGaveWay)
		}
		return r.Err() == nil
	}
	if goesOn() {
		d.work(r, s, run)
	}
	d.pass.reset(d)
	return goesOn()
}

// extend works out what is possible as far as guards on some relations would see it, in s or else
// afresh. It returns nil if r is stopped. No mark changes.
func (d *Doubts) extend(r *join.Runner, s *supposed, watched []*chain.Relation) *supposed {
	var rules []*chain.Rule
	if s == nil {
		s, rules = newSupposed(d.program), slices.Collect(d.program.Rules())
	}
	d.pass.frozen = true
	if !d.prepare(r, s, func() { d.pass.widen(rules, watched) }) {
		s.rollback()
		return nil
	}
	s.commit(d.marks)
	return s
}

// watching returns supposed rows that have all that guards on some relations would read, or nil if r is stopped. It is for readers.
func (d *Doubts) watching(r *join.Runner, relations []*chain.Relation) *supposed {
	if s := d.current.Load(); s.watches(relations) {
		return s
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.current.Load()
	if s.watches(relations) {
		return s
	} else if s != nil {
		s = s.extended()
	}
	if s = d.extend(r, s, relations); s != nil {
		d.current.Store(s)
		d.interest.note(relations)
	}
	return s
}

// Begin readies the doubts for a transaction. The writer takes over what readers have added. Values that they have
// kept apart would not survive it, so it works those sentences out again. If r is stopped, r has the error.
func (d *Doubts) Begin(r *join.Runner) {
	if d.equalsBelow() && (d.built.Load() || d.below.state().Troubled && d.isWanted()) {
		d.share(r)
	}
	if !d.built.Load() {
		return
	}
	s := d.current.Load().lasting()
	if s != nil && s.extension {
		s = likeness(s, s.under, nil, nil)
	}
	d.keep(s)
	if missing := d.interest.missing(d.program, s); s == nil || len(missing) > 0 {
		if s = d.extend(r, s, missing); s == nil {
			d.interest.forget()
			return
		}
		d.keep(s)
	}
}

// Update brings the doubts up to date with a settle. If the writer r is stopped, a rollback must follow.
func (d *Doubts) Update(r *join.Runner, restarted bool) {
	if !d.built.Load() && d.state().Troubled && d.equalsBelow() && !d.below.state().Troubled && d.isWanted() {
		d.share(r) // there are no marks below, so the settle has had nothing to tell them
	}
	if !d.built.Load() {
		return
	}
	w, was := &d.pass, d.current.Load()
	s := was.writers().lasting()
	switch {
	case s != nil && !d.state().Troubled && d.marks.total == 0 && s.store.Rows() == 0:
		d.work(r, s, func() { w.widen(d.program.Fresh(), nil) })
	case s == nil || restarted || d.net.Changed() > d.program.Store.Rows()/8+tuning.DoubtSlack:
		w.reset(d)
		d.marks.clear()
		s = newSupposed(d.program)
		d.work(r, s, func() { w.build(was.watched()) })
	default:
		d.work(r, s, w.update)
	}
	if s != was {
		d.current.Store(s)
	}
}

// Commit keeps what the transaction has changed, but no extension of it. It comes before the program's own commit.
func (d *Doubts) Commit() {
	if d.moved = true; d.built.Load() {
		d.marks.commit()
		if d.keep(d.current.Load().writers()); d.saved != nil {
			d.saved.commit(d.marks)
		}
		d.unsaved = false
	}
}

// Rollback undoes it instead.
func (d *Doubts) Rollback() {
	switch {
	case d.unsaved:
		d.drop()
	case d.built.Load():
		d.marks.rollback()
		d.pass.reset(d)
		if d.keep(d.saved); d.saved != nil {
			d.saved.rollback()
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
	s := d.watching(r, d.program.RelationsOf(guard.Literals))
	if s == nil {
		return false
	}
	if own := r.Values; s.private != nil {
		r.Values = s.private.Overlay()
		defer func() { r.Values = own }()
		for i, id := range inputs {
			inputs[i] = r.Values.Intern(new(own.Value(id)))
		}
	}
	return !(&bounds{Doubts: d, supposed: s, runner: r}).unsure(guard, inputs)
}
