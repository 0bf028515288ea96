package settle

import (
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// A Batch is checked forms, with the values of their facts packed for the table. Packing
// needs no engine, so the goroutine that read the forms can do it while they are in its
// cache, and the writer then seldom follows a pointer out of a form. The zero Batch is empty.
type Batch struct {
	forms      []rule.Form
	keys       value.Keys // of each fact, the predicate and then the arguments
	starts     []int32    // of each form's keys, and then their end
	prefetched int        // the forms before this have been looked ahead to
}

// Pack makes b the batch of forms, which it keeps, and returns the run of them all.
func (b *Batch) Pack(forms []rule.Form) Run {
	b.keys.Reset()
	b.forms, b.starts, b.prefetched = forms, append(slices.Grow(b.starts[:0], len(forms)+1), 0), 0
	for i := range forms {
		if f := &forms[i]; f.Kind == rule.Fact {
			b.keys.Append(f.Atom.Items)
		}
		b.starts = append(b.starts, int32(b.keys.Len()))
	}
	return b.Run(0, len(forms))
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
