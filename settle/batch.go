package settle

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/layout"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// A Batch is checked forms, with the values of their facts packed for the table. Packing
// needs no engine, so the goroutine that read the forms can do it while they are in its
// cache, and the writer then seldom follows a pointer out of a form. The zero Batch is empty.
type Batch struct {
	forms      []rule.Form
	keys       value.Keys // of each fact, the predicate and then the arguments
	starts     []int32    // of each form's keys, and then their end
	layouts    []LaidOut  // of some of the facts, in order
	maker      layout.Maker
	prefetched int  // the forms before this have been looked ahead to
	contextual bool // some form is about a context
}

// Pack makes b the batch of forms, which it keeps, and returns the run of them all.
func (b *Batch) Pack(forms []rule.Form) Run {
	b.keys.Reset()
	b.contextual = false
	b.layouts = slab.Emptied(b.layouts)
	b.forms, b.starts, b.prefetched = forms, append(slices.Grow(b.starts[:0], len(forms)+1), 0), 0
	for i := range forms {
		if f := &forms[i]; f.Kind == rule.Fact {
			b.keys.Append(f.Atom.Items)
		} else if f.Kind == rule.Contextual {
			b.contextual = true
		}
		b.starts = append(b.starts, int32(b.keys.Len()))
	}
	return b.Run(0, len(forms))
}

// A LaidOut is the layout of the fact that has some index among forms.
type LaidOut struct {
	Index  int
	Layout layout.Layout
}

// LayOut notes the layouts of the facts that hold collections, whose positions must be those of
// their source. Unless all is set, it passes over a fact that is on one line.
func (b *Batch) LayOut(all bool) {
	for i := 0; (b.contextual || b.keys.HasCollections()) && i < len(b.forms); i++ {
		f := &b.forms[i]
		fact, said := f, f.Statement()
		if said != nil && said.Verb == rule.Tells {
			fact = &said.Form
		}
		if !f.Retract && fact.Kind == rule.Fact && slices.ContainsFunc(fact.Atom.Items, func(v edn.Value) bool { return v.Kind >= edn.List }) {
			if l := b.maker.Of(fact.Atom, f.Pos.Line); all || l != nil || said != nil { // a context keeps the last until it is given another
				b.layouts = append(b.layouts, LaidOut{i, l})
			}
		}
	}
}

// layoutsOf returns those of the forms from start up to end.
func (b *Batch) layoutsOf(start, end int) []LaidOut {
	before := func(index int) int {
		n, _ := slices.BinarySearchFunc(b.layouts, index, func(l LaidOut, index int) int { return l.Index - index })
		return n
	}
	return b.layouts[before(start):before(end)]
}

// Run returns the forms from start up to end.
func (b *Batch) Run(start, end int) Run { return Run{b, start, end} }

// width returns how many keys the forms from start up to end have.
func (b *Batch) width(start, end int) int { return int(b.starts[end] - b.starts[start]) }

// A Run is consecutive forms of a [Batch].
type Run struct {
	batch      *Batch
	start, end int
}

// Forms returns the forms of the run.
func (r Run) Forms() []rule.Form { return r.batch.forms[r.start:r.end] }

// Layouts yields the layouts of the run's facts, with their indexes in [Run.Forms].
func (r Run) Layouts(yield func(LaidOut) bool) {
	for _, l := range r.batch.layoutsOf(r.start, r.end) {
		if l.Index -= r.start; !yield(l) {
			return
		}
	}
}
