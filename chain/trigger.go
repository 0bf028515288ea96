package chain

import (
	"iter"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// The lookups here build directories by need, so one goroutine at a time may call them,
// beside any other readers.

// Trigger is a place where a rule reads a relation: Rule.Reads[At].
type Trigger struct {
	Rule *Rule
	At   int
}

// list names one of a relation's lists of places.
type list uint8

const (
	concluding list = iota
	reading
	clashing
	watching
	lists
)

// readings returns one of the lists other than the concluding.
func (rel *Relation) readings(l list) *[]Trigger {
	switch l {
	case reading:
		return &rel.triggers
	case clashing:
		return &rel.Clashes
	}
	return &rel.watches
}

func (rel *Relation) count(l list) int {
	if l == concluding {
		return len(rel.Concluders)
	}
	return len(*rel.readings(l))
}

func (rel *Relation) place(l list, i int) Trigger {
	if l == concluding {
		return Trigger{rel.Concluders[i], -1}
	}
	return (*rel.readings(l))[i]
}

// directory returns the directory of a list, or nil if it is quicker to try every place.
func (p *Program) directory(rel *Relation, l list) *directory {
	const few = 2
	if n := rel.count(l); n < manyPlaces && (n <= few || !rel.picked) {
		return nil
	}
	if rel.directories == nil || rel.directories[l] == nil {
		p.compileDirectory(rel, l)
	}
	return rel.directories[l]
}

func (p *Program) compileDirectory(rel *Relation, l list) {
	d := &directory{latest: map[uint64]int32{}}
	for i := range rel.count(l) {
		d.add(rel, l, rel.place(l, i))
	}
	if rel.directories == nil {
		rel.directories = new([lists]*directory)
	}
	if rel.directories[l] = d; p.unwired {
		p.OnRollback(func() { rel.directories = nil }) // it lacks the rules that come back
	}
}

// file enters a place in a directory, if there is one and it is not mostly stale.
func (rel *Relation) file(l list, t Trigger) {
	var buffer [8]int
	rel.picked = rel.picked || len(t.constants(l, buffer[:0])) > 0
	if rel.directories == nil || rel.directories[l] == nil {
		return
	}
	if d := rel.directories[l]; len(d.places) < 2*rel.count(l) {
		d.add(rel, l, t)
	} else {
		rel.directories[l] = nil
	}
}

// prepareDirectories builds what lookups in the lists of a relation would.
func (p *Program) prepareDirectories(rel *Relation) {
	for l := range lists {
		d := p.directory(rel, l)
		if d == nil {
			continue
		}
		if d.begin(p, 0); len(d.paired) >= manyPlaces {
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
func (p *Program) fitting(rel *Relation, l list, from *Relation, rows []relation.Row, yield func(Trigger, Fit) bool) {
	d := p.directory(rel, l)
	if d == nil {
		for _, t := range *rel.readings(l) {
			if !yield(t, Fit{Rows: rows}) {
				break
			}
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
		if l == reading && t.Rule.unrun {
			return true // it will read every row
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

// Triggers yields the literals that some rows may match.
func (r *Runner) Triggers(rel *Relation, rows ...relation.Row) iter.Seq2[Trigger, Fit] {
	return func(yield func(Trigger, Fit) bool) { r.p.fitting(rel, reading, rel, rows, yield) }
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
