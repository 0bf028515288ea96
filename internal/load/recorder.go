package load

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/settle"
)

// A recorder is the sink that makes a stream into writes, for a database or for sources that
// are loaded again. It locks nothing while it reads.
type recorder struct {
	loader
	claims  []premise.Input // of the inputs that are yet to end, in order
	reading int             // one more than the index of the first of those in the change; 0 until it is there
	ends    []int           // the indexes of those that have ended, and that tell
	change  premise.Change
	layouts []settle.LaidOut // of its edits
	text    []byte
}

// record is [Target.Transact] by way of a recorder. A write that is overtaken is read again. Only
// one that has committed overtakes another, so some writer always gets on.
func (to Target) record(ctx context.Context, p kb.Plan, edits []Edit, found fault.List) (kb.Outcome, error) {
	for {
		r := recorder{loader: loader{Target: to, ctx: ctx, plan: p, faults: found}}
		out, err := r.recordEdits(edits)
		if !errors.Is(err, errOvertaken) || slices.ContainsFunc(edits, func(e Edit) bool { return e.Input != nil && !e.Input.rereadable() }) {
			return out, err
		}
	}
}

func (r *recorder) recordEdits(edits []Edit) (_ kb.Outcome, err error) {
	for _, e := range edits {
		if e.Input != nil && e.Retract {
			r.claims = append(r.claims, premise.Input{Name: e.Input.Name})
		} else if e.Input != nil {
			r.claims = append(r.claims, r.claim(e.Input))
		}
	}
	r.intake.last, err = r.lastLoads(r.ctx, r.claims)
	for i := 0; i < len(edits) && err == nil; i++ {
		e := &edits[i]
		if e.Input != nil {
			if err = r.startEdits(edits); err == nil {
				err = r.read([]Input{*e.Input}, e.Retract)
			}
		}
		for _, name := range e.Forgotten {
			r.enter(premise.Input{Mode: premise.Forgets, Source: name, File: premise.FileAt(name)})
		}
		for _, part := range e.Parts {
			if err == nil && len(r.faults) == 0 && len(part.Forms) > 0 {
				err = r.add(r.enter(premise.Input{Name: part.Source}), part.Forms)
			}
		}
	}
	if err != nil {
		return kb.Outcome{}, err
	}
	return r.annotate(r.submit())
}

// load makes one transaction of a load that may replace anything, since a refusal half way would
// leave neither the old premises nor the new. Any other is split at each (settle).
func (r *recorder) load(inputs []Input) error {
	shared := len(r.claims) > 1 && slices.ContainsFunc(r.claims, func(c premise.Input) bool { return c.Source != "" })
	r.splits = len(r.intake.last.origins) == 0 && !r.intake.last.namesakes && !shared
	err := r.read(inputs, false)
	r.splits = true // a load is never read again, so no write of it is validated
	if err == nil && (len(r.change.Edits) > 0 || len(r.faults) > 0 || r.total.Number == 0) {
		return r.boundary()
	}
	return err
}

func (r *recorder) read(inputs []Input, retract bool) error {
	if retract {
		defer func(ends []int) { r.ends = ends }(r.ends)
	}
	return r.drain(r.streamInto(inputs, retract, false), r)
}

// enter adds an input to the change, and returns its index.
func (r *recorder) enter(claim premise.Input) int {
	r.change.Inputs = append(r.change.Inputs, claim)
	return len(r.change.Inputs) - 1
}

// current returns the index in the change of the input that is being read.
func (r *recorder) current() int {
	if r.reading == 0 {
		r.reading = r.enter(r.claims[0]) + 1
	}
	return r.reading - 1
}

func (r *recorder) take(_ string, run settle.Run) error {
	for l := range run.Layouts {
		l.Index += len(r.change.Edits)
		r.layouts = append(r.layouts, l)
	}
	return r.add(r.current(), run.Forms())
}

func (r *recorder) direct(d *premise.Directive) {
	if d.Source == nil {
		d.Mark.Origin = premise.OriginID(r.current())
		r.change.Marks = append(r.change.Marks, d.Mark)
		return
	}
	d.Source.Force = r.claims[0].Force
	r.reading = r.enter(*d.Source) + 1
}

func (r *recorder) ended(in *audit.Input) {
	r.loader.ended(in)
	i := r.current()
	describe(&in.Summary, &r.change.Inputs[i].File)
	r.ends, r.claims, r.reading = append(r.ends, i), r.claims[1:], 0
}

func (r *recorder) boundary() error { return r.count(r.submit()) }

func (r *recorder) add(input int, forms []rule.Form) error {
	const editBytes = 40 // about the size of a premise.Edit
	for i := range forms {
		r.text = r.change.AddForm(input, &forms[i], r.text)
	}
	// The engine would refuse these in the end, and by then they might not fit in memory.
	if most := r.Settling.Limits.Memory; most > 0 && int64(len(r.change.Text))+editBytes*int64(len(r.change.Edits)) > most {
		return &fault.StopError{Err: fault.ErrTooLarge, Position: fault.At(r.change.Inputs[input].Name, forms[0].Pos)}
	}
	return nil
}

// submit makes one transaction of what has been recorded.
func (r *recorder) submit() (kb.Outcome, error) {
	if err := r.faults.Err(); err != nil {
		return kb.Outcome{}, err
	}
	w := &kb.Write{Plan: r.plan, Change: r.change, AuditedAt: r.ends, Layouts: r.layouts}
	w.Audited = r.intake.take()
	r.change, r.layouts, r.ends, r.reading = premise.Change{}, nil, nil, 0
	for i := range r.claims {
		if r.claims[i].Mode == premise.Replaces {
			r.claims[i].Mode = premise.Continues
		}
	}
	if r.Store == nil {
		return r.Submit(r.ctx, w)
	}
	if facts := r.intake.facts; facts != nil && facts.opened && !r.splits {
		w.Begun = facts.validate
	}
	return r.Store.Submit(r.ctx, w)
}

// Overlay reads inputs that are to hold on top of a database, before an empty base is filled from it.
func Overlay(ctx context.Context, db durable.Database, k *kb.Base, inputs []Input) (durable.Overlay, error) {
	db.OnTop = durable.Overlay{}
	r := recorder{loader: loader{Target: Target{Base: k}, ctx: ctx}}
	r.intake.start(nil, inputs)
	if slices.ContainsFunc(inputs, func(in Input) bool { return !in.isForms() }) {
		// If the database cannot be read, or is yet to be made, that is for the opening to deal with.
		_ = db.Read(ctx, r.noteSchemas)
	}
	r.claims = seq.Map(inputs, func(in Input) premise.Input { return premise.Input{Name: in.Name} })
	stream := r.streamInto(inputs, false, false)
	r.intake.facts.standIn = func(ctx context.Context) (*kb.Base, error) {
		stored := kb.New(k.Config)
		if _, err := db.Restore(ctx, stored); !errors.Is(err, journal.ErrEmpty) {
			return stored, err
		}
		return stored, nil
	}
	if err := r.drain(stream, &r); err != nil {
		return durable.Overlay{}, err
	}
	o := durable.NewOverlay(&r.change, r.intake.take(), &r.faults)
	return o, r.faults.Err()
}

// noteSchemas adds the schemas of a snapshot to those of the intake.
func (r *recorder) noteSchemas(snapshot *journal.Snapshot) error {
	return snapshot.Premises(r.ctx, func(c *premise.Change) error {
		for i := range c.Edits {
			if text := c.Form(i); bytes.HasPrefix(text, []byte("(set/")) && (bytes.Contains(text, []byte(schema.Head)) || bytes.Contains(text, []byte(rule.SeesHead))) {
				forms, _ := edn.Parse(string(text), r.Reading)
				r.intake.note(forms, &r.Checking, false)
			}
		}
		return nil
	})
}
