package input

import (
	"errors"
	"math"
	"strings"

	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/lang/edn"
)

// forms reads EDN. Lists go through as they are, and the rest is expanded.
type forms struct {
	expander
	reader *edn.Reader
	limits edn.Limits
}

// An expander is the part of a format that makes facts of entities.
type expander struct{ *entity.Expander }

func newExpander(name string, opts *Options, summary *Summary) expander {
	o := entity.Options{Source: name, Whole: opts.Whole, Retract: opts.Retract, Note: summary.note}
	if !opts.Distinct {
		o.Repeated = func(attribute, v *edn.Value) {
			summary.Repeats = append(summary.Repeats, Repeat{v.Pos, strings.Clone(attribute.Text), strings.Clone(v.Brief())})
		}
	}
	return expander{opts.Scope.NewExpander(o)}
}

func (x expander) report(s *Summary) { s.Rows, s.Entities = x.Records, x.Entities }

func newForms(in edn.Window, x expander, limits edn.Limits) *forms {
	f := &forms{expander: x, reader: edn.NewWindowReader(in, limits), limits: limits}
	f.reader.StreamVectors = true
	return f
}

func (f *forms) fill(b *edn.Batch) error {
	if err := f.reader.Fill(b); err != nil {
		return err
	}
	return f.Forms(b, f.lookahead)
}

// A transaction that is read twice is held in memory, up to so many times the limit on a value.
const heldValues = 64

func (f *forms) lookahead(from edn.Pos, visit func(*edn.Value) bool) error {
	most := min(f.limits.ValueBytes, math.MaxInt/heldValues) * heldValues
	err := f.reader.Lookahead(most, visit)
	if errors.Is(err, edn.ErrTooFarAhead) {
		e := edn.Errorf(from, "the entities from here on are one transaction, which is held in memory and passes %d bytes; "+
			"split it into several vectors, or raise the limit on the size of a value", most)
		e.Limit, e.Passed = true, edn.ValueBytesBound
		return e
	}
	return err
}
