package tms

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/premise"
)

// An overlay is premises that hold in one engine and are not stored.
type overlay struct {
	premise.Change
	byKey   map[string][]int
	digest  uint64
	audited []audit.Input // until the engine is first filled
}

func (s *store) readOverlay(ctx context.Context, inputs []Input) error {
	r := s.newRecorder(ctx, plan{})
	if r.intake.start(nil, inputs); slices.ContainsFunc(inputs, func(in Input) bool { return !in.isForms() }) {
		s.noteStoredSchemas(ctx, r.intake.schemas)
	}
	for _, in := range inputs {
		r.claims = append(r.claims, premise.Input{Name: in.Name})
	}
	stream := r.streamInto(ctx, inputs, false, false)
	r.intake.facts.standIn = s.copyOfStored
	if err := stream.drain(r, &r.faults); err != nil {
		return err
	}
	o := overlay{*r.change, map[string][]int{}, digestOf(r.change), r.intake.take()}
	for i := range o.Edits {
		if o.Edits[i].Op != premise.Tell && len(r.faults) < maxFaults {
			r.faults = append(r.faults, Fault{Position: editPosition(&o.Change, i),
				Message: "an input on top of a database that is being written can only tell; remove the retraction, or load it into the database"})
		}
		key := string(o.Key(i))
		o.byKey[key] = append(o.byKey[key], i)
	}
	s.overlay = o
	return r.faults.err()
}

// copyOfStored returns an engine with the premises of a database that this one has yet to be filled from.
func (s *store) copyOfStored(ctx context.Context) (*base, error) {
	e, err := Restore(ctx, Database{journal: *s.journal}, s.Options)
	if errors.Is(err, ErrNoKnowledgeBase) {
		return s.base, nil
	} else if err != nil {
		return nil, err
	}
	return e.base, nil
}

// noteStoredSchemas finds the schemas of a database that the engine has yet to be filled from. If
// it cannot be read, or is yet to be made, that is for the opening to deal with.
func (s *store) noteStoredSchemas(ctx context.Context, known input.Schemas) {
	snapshot, err := s.journal.Read(ctx)
	if err != nil {
		return
	}
	defer snapshot.Close()
	_ = snapshot.Premises(ctx, func(c *premise.Change) error {
		for i := range c.Edits {
			if text := c.Form(i); bytes.HasPrefix(text, []byte("("+schema.Head)) {
				forms, _ := edn.Parse(string(text), s.read)
				known.Note(forms, false)
			}
		}
		return nil
	})
}

// retractedBy returns what must be told again after some changes.
func (o *overlay) retractedBy(changes []*premise.Change) (again *premise.Change, warnings []Warning) {
	again = &premise.Change{Inputs: o.Inputs}
	if len(o.Edits) == 0 {
		return again, nil
	}
	for _, c := range changes {
		for i := range c.Edits {
			if c.Edits[i].Op == premise.Tell {
				continue
			}
			for _, j := range o.byKey[string(c.Key(i))] {
				if again.Add(o.Edits[j], o.Form(j)); c.Edits[i].Op == premise.Retract && len(warnings) < maxWarnings {
					warnings = append(warnings, Warning{WarnNotTold, editPosition(c, i),
						"this stays told here by " + editPosition(&o.Change, j).String() + ", which is on top of the database"})
				}
			}
		}
	}
	return again, warnings
}

func editPosition(c *premise.Change, i int) Position {
	e := &c.Edits[i]
	return Position{c.Inputs[e.Input].Name, int(e.Line), int(e.Column)}
}
