package input

import (
	"errors"
	"io"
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

func newExpander(f *file) expander {
	o := entity.Options{Source: f.name, Whole: f.opts.Whole, Retract: f.opts.Retract, Plain: f.format.Shape == Document, Note: f.summary.note}
	if !f.opts.Distinct {
		o.Repeated = func(attribute, v *edn.Value) {
			f.summary.Repeats = append(f.summary.Repeats, Repeat{v.Pos, strings.Clone(attribute.Text), strings.Clone(v.Brief())})
		}
	}
	return expander{f.opts.Scope.NewExpander(o)}
}

func (x expander) report(s *Summary) { s.Rows, s.Entities = x.Records, x.Entities }

// finishAt returns the error of a fill, after adding the forms that are due if it is the end of the input.
func (x expander) finishAt(b *edn.Batch, err error) error {
	if errors.Is(err, io.EOF) {
		x.Finish(b)
	}
	return err
}

func openForms(f *file) (reader, error) {
	r := edn.NewWindowReader(f.text, f.opts.Limits)
	r.StreamVectors = true
	return &forms{newExpander(f), r, f.opts.Limits}, nil
}

func (f *forms) fill(b *edn.Batch) error {
	if err := f.reader.Fill(b); err != nil {
		return f.finishAt(b, err)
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
