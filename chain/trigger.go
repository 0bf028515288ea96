package chain

import (
	"iter"

	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
)

// The lookups here build directories by need, so one goroutine at a time may call them,
// beside any other readers.

// Trigger is a place where a rule reads a relation: Rule.Reads[At].
type Trigger struct {
	Rule *Rule
	At   int
}

// listing names one of a relation's lists of places.
type listing uint8

const (
	concluding listing = iota
	reading
	clashing
	listings
)

func (rel *Relation) count(l listing) int {
	return [...]int{len(rel.Concluders), len(rel.triggers), len(rel.Clashes)}[l]
}

func (rel *Relation) place(l listing, i int) Trigger {
	switch l {
	case concluding:
		return Trigger{rel.Concluders[i], -1}
	case reading:
		return rel.triggers[i]
	}
	return rel.Clashes[i]
}

// directory returns the directory of a list, or nil if it is quicker to try every place.
func (p *Program) directory(rel *Relation, l listing) *directory {
	const few = 2
	if n := rel.count(l); n < manyPlaces && (n <= few || !rel.picked) {
		return nil
	}
	if rel.directories == nil || rel.directories[l] == nil {
		p.compileDirectory(rel, l)
	}
	return rel.directories[l]
}

func (p *Program) compileDirectory(rel *Relation, l listing) {
	d := &directory{latest: map[uint64]int32{}}
	for i := range rel.count(l) {
		d.add(rel, rel.place(l, i))
	}
	if rel.directories == nil {
		rel.directories = new([listings]*directory)
	}
	if rel.directories[l] = d; p.unwired {
		p.OnRollback(func() { rel.directories = nil }) // it lacks the rules that come back
	}
}

// clashes reports whether the place is one of its relation's Clashes.
func (t Trigger) clashes() bool {
	return (t.Rule.Kind == Clash || t.Rule.Kind == Tie && t.At == 0) && t.Rule.Reads[t.At].Role == Sentences
}

// file enters the places of a new rule in their directories.
func (r *Rule) file() {
	r.Head.file(concluding, Trigger{r, -1})
	for at := 0; at < r.Literals() && r.Kind != Failure; at++ {
		t := Trigger{r, at}
		if r.Reads[at].file(reading, t); t.clashes() {
			r.Reads[at].file(clashing, t)
		}
	}
}

// file enters a place in a directory, if there is one and it is not mostly stale.
func (rel *Relation) file(l listing, t Trigger) {
	var buffer [8]int
	rel.picked = rel.picked || len(t.constants(buffer[:0])) > 0
	if rel.directories == nil || rel.directories[l] == nil {
		return
	}
	if d := rel.directories[l]; len(d.places) < 2*rel.count(l) {
		d.add(rel, t)
	} else {
		rel.directories[l] = nil
	}
}

// prepareDirectories builds what lookups in the lists of a relation would.
func (p *Program) prepareDirectories(rel *Relation) {
	for l := range listings {
		if d := p.directory(rel, l); d != nil && len(d.paired) >= manyPlaces {
			d.listPartners(p)
		}
	}
}

// Fit is those of some rows that a literal may match.
type Fit struct {
	Rows   []relation.Row
	places []int32 // nil if it is all of them
}

// Index returns where Rows[i] is among all the rows.
func (f Fit) Index(i int) int {
	if f.places == nil {
		return i
	}
	return int(f.places[i])
}

// fitting yields the places in a list of rel that some of the rows of from may match, oldest first.
func (p *Program) fitting(rel *Relation, l listing, from *Relation, rows []relation.Row, yield func(Trigger, Fit) bool) {
	d := p.directory(rel, l)
	if d == nil {
		for i := 0; i < rel.count(l) && yield(rel.place(l, i), Fit{Rows: rows}); {
			i++
		}
		return
	}
	d.begin(p, len(rows))
	for i, row := range rows {
		d.look(i, from.Args(row))
	}
	d.found(func(t Trigger, hits []uint64) bool {
		if len(hits) == 0 {
			return yield(t, Fit{Rows: rows})
		}
		d.fit = Fit{d.fit.Rows[:0], d.fit.places[:0]}
		for _, hit := range hits {
			d.fit = Fit{append(d.fit.Rows, rows[uint32(hit)]), append(d.fit.places, int32(hit))}
		}
		return yield(t, d.fit)
	})
}

// Clashes yields those of rel.Clashes that the values of some rows of from may match, in their order.
func (r *Runner) Clashes(rel, from *Relation, rows ...relation.Row) iter.Seq2[Trigger, Fit] {
	return func(yield func(Trigger, Fit) bool) { r.p.fitting(rel, clashing, from, rows, yield) }
}

// Triggers yields the literals that a row may match.
func (r *Runner) Triggers(rel *Relation, row relation.Row) iter.Seq[Trigger] {
	return func(yield func(Trigger) bool) {
		r.p.fitting(rel, reading, rel, []relation.Row{row}, func(t Trigger, _ Fit) bool { return yield(t) })
	}
}

// Concluders returns those of rel.Concluders that may conclude args, in their order. They
// are good until the next call.
func (r *Runner) Concluders(rel *Relation, args []value.ID) []*Rule {
	d := r.p.directory(rel, concluding)
	if d == nil {
		return rel.Concluders
	}
	d.begin(r.p, 1)
	d.look(0, args)
	r.rules = r.rules[:0]
	for t := range d.found {
		r.rules = append(r.rules, t.Rule)
	}
	r.Spend(len(r.rules))
	return r.rules
}

// wakeReaders queues rows that are newly of class c for the rules that they may match.
func (p *Program) wakeReaders(rel *Relation, c jtms.Class, rows []relation.Row) {
	if p.noteRows(rel, rows); rel.heeded {
		p.fitting(rel, reading, rel, rows, func(t Trigger, fit Fit) bool {
			p.wake(t, c, fit.Rows)
			return true
		})
	}
}

// start marks the end of a new rule's wait for its first join: from now on, changes wake it.
func (r *Rule) start() {
	r.unrun = false
	for _, rel := range r.Reads {
		rel.heeded = true
	}
}

// StartIdleNogoods spares new nogoods a first join that would read one member's every
// row for each of its many partners. One that has no match yet can wait for changes.
func (p *Program) StartIdleNogoods() {
	crowded := func(rel *Relation) bool { return len(rel.Clashes) >= manyPlaces }
	for _, r := range p.fresh {
		if r.Kind == Clash && r.Items == nil && len(r.Reads) == 2 && crowded(r.Reads[0]) && crowded(r.Reads[1]) &&
			min(r.Reads[0].Census().Believed, r.Reads[1].Census().Believed) == 0 {
			r.start()
		}
	}
}
