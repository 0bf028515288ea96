package load

import (
	"io"
	"slices"
	"strings"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/tuning"
)

// An intake is what the inputs of one load or transaction share while they are read. The zero
// intake has no schemas to start from.
type intake struct {
	// These are for whichever goroutine is filling a stream.
	scope   entity.Scope
	facts   *attributeFacts // the premises of scope, or nil
	schemas input.Schemas
	scopes  map[string]*entity.Scope // of contexts
	outline *contexts.Table          // their schemas; nil unless some data goes into one
	ahead   []Input                  // that may hold schemas and have not been read, in order

	last  lastLoads
	ended []audit.Input // since the last transaction
}

// start notes the inputs that are to come, and the schemas that are told but for those that the inputs replace.
func (in *intake) start(told *conform.Snapshot, inputs []Input) {
	in.schemas, in.ahead, in.outline = input.Schemas{}, slices.Clone(inputs), newOutline(inputs)
	for _, told := range told.All() {
		if _, replaced := in.last.inputs[told.Source]; !replaced {
			in.schemas[told.Schema.Predicate] = told.Schema
		}
	}
}

// startEdits is start for a transaction, unless it has been done.
func (l *loader) startEdits(edits []Edit) error {
	if l.intake.schemas != nil {
		return nil
	}
	var inputs []Input
	for i := range edits {
		switch e := &edits[i]; {
		case e.Retract:
		case e.Input != nil:
			inputs = append(inputs, *e.Input)
		case e.Text != "":
			inputs = append(inputs, Text(e.Text))
			inputs[len(inputs)-1].Context = e.Context
		}
	}
	told := l.Schemas.Load()
	if l.txn != nil && l.txn.In != nil { // its layer may have others than the head
		premises := &l.txn.Engine.Beliefs.Premises
		told = premises.Schemas.Snapshot(premises.SourceName)
	}
	l.intake.start(told, inputs)
	return l.startContexts()
}

// Text returns the input, with no name, that reads text.
func Text(text string) Input {
	return Input{short: len(text) <= tuning.BriefRows, IsText: true, Open: func() (io.Reader, io.Closer, error) { return strings.NewReader(text), nil, nil }}
}

// opened notes that an input is being read.
func (in *intake) opened(name string) {
	if i := slices.IndexFunc(in.ahead, func(other Input) bool { return other.Name == name }); i == 0 {
		in.ahead = in.ahead[1:]
	} else if i > 0 {
		in.ahead = slices.Delete(in.ahead, i, i+1)
	}
}

// schemaOf returns the schema that a table is to be read by. So that the order of the inputs
// makes no difference, the first table has those that are still to come searched for schemas.
func (s *stream) schemaOf(predicate string) *schema.Schema {
	for _, later := range s.intake.ahead {
		if later.rereadable() && later.isForms() && (s.intake.outline != nil || s.mentionsSchema(&later)) {
			s.lookAhead(&later)
		}
	}
	s.intake.ahead = nil
	return s.intake.schemaIn(s.check.Context, predicate)
}

// Faults are passed over in these two, and reported when the input has its turn.

func (s *stream) mentionsSchema(in *Input) bool {
	file, err := input.OpenInterruptible(s.ctx, in.Open)
	if err != nil {
		return false
	}
	defer file.Release()
	text, err := input.Text(in.Name, file, in.options(s.Config))
	return err == nil && input.MentionsSchema(text)
}

func (s *stream) lookAhead(in *Input) {
	file, err := input.OpenInterruptible(s.ctx, in.Open)
	if err != nil {
		return
	}
	defer file.Release()
	check, err := CheckingIn(s.Config, in.Context)
	if err != nil {
		return
	}
	source, err := input.Open(in.Name, file, in.options(s.Config))
	for b := new(edn.Batch); err == nil; s.intake.note(b.Forms, check, false) {
		err = source.Fill(b)
	}
}

// take returns the inputs that have ended since the last call.
func (in *intake) take() (ended []audit.Input) {
	ended, in.ended = in.ended, nil
	return ended
}
