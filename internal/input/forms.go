package input

import (
	"errors"
	"io"
	"math"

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
	o := &f.opts
	return expander{o.Scope.NewExpander(entity.Options{
		Source: f.name, Whole: o.Whole, Retract: o.Retract, Distinct: o.Distinct, Plain: f.format.Shape == Document, Note: f.summary.note,
	})}
}

func (x expander) report(s *Summary) {
	s.Rows, s.Entities, s.Repeats = x.Records, x.Entities, x.Repeats
}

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
		return edn.ValueBytesBound.Errorf(from, "the entities from here on are one transaction, which is held in memory and passes %d bytes; "+
			"split it into several vectors, or raise the limit on the size of a value", most)
	}
	return err
}
