package tms

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/settle"
)

// A recorder is the sink that makes a stream into writes, for a database or for sources that
// are loaded again. It locks nothing while it reads.
type recorder struct {
	loader
	claims []premise.Input // of the inputs that are yet to end, in order
	at     int             // the first of those among the change's inputs; negative until it is there
	ends   []int           // where those that have ended, and that tell, are among them
	change *premise.Change
	text   []byte
}

func (k *base) newRecorder(ctx context.Context, p plan) *recorder {
	return &recorder{loader: loader{base: k, ctx: ctx, plan: p}, change: new(premise.Change), at: -1}
}

func (r *recorder) record(inputs []Input, retract bool) error {
	if retract {
		defer func(ends []int) { r.ends = ends }(r.ends)
	}
	return r.streamInto(r.ctx, inputs, retract, false).drain(r, &r.faults)
}

// enter adds an input to the change, and returns its index.
func (r *recorder) enter(claim premise.Input) int {
	r.change.Inputs = append(r.change.Inputs, claim)
	return len(r.change.Inputs) - 1
}

func (r *recorder) current() int {
	if r.at < 0 {
		r.at = r.enter(r.claims[0])
	}
	return r.at
}

func (r *recorder) take(_ string, run settle.Run) error { return r.add(r.current(), run.Forms()) }

func (r *recorder) direct(d *premise.Directive) {
	if d.Source == nil {
		d.Mark.Origin = premise.OriginID(r.current())
		r.change.Marks = append(r.change.Marks, d.Mark)
		return
	}
	d.Source.Force = r.claims[0].Force
	r.at = r.enter(*d.Source)
}

func (r *recorder) ended(s InputSummary, notes []Warning) {
	r.loader.ended(s, notes)
	s.describe(&r.change.Inputs[r.current()].File)
	r.ends = append(r.ends, r.current())
	r.claims, r.at = r.claims[1:], -1
}

func (r *recorder) add(input int, forms []rule.Form) error {
	for i := range forms {
		r.text = r.change.AddForm(input, &forms[i], r.text)
	}
	// The engine would refuse these in the end, and by then they might not fit in memory.
	if most := r.Limits.Memory; most > 0 && len(forms) > 0 && int64(len(r.change.Text))+editBytes*int64(len(r.change.Edits)) > most {
		return &StopError{Err: &LimitError{LimitMemory, "the transaction is larger than the limit on memory; split it with (settle), or raise the limit"},
			Position: position(r.change.Inputs[input].Name, forms[0].Pos)}
	}
	return nil
}

// editBytes is about the size of a premise.Edit.
const editBytes = 40

// flush submits what has been recorded, as one transaction.
func (r *recorder) flush() (Outcome, error) {
	if err := r.faults.err(); err != nil {
		return Outcome{}, err
	}
	w := &write{ctx: r.ctx, changes: r.plan.changes, change: r.change, audited: r.intake.take(), auditedAt: r.ends}
	if r.store != nil {
		w.keepEvidence()
	}
	if facts := r.intake.facts; facts != nil && facts.opened && !r.splits {
		w.validate = facts.validate
	}
	r.change, r.ends, r.at = new(premise.Change), nil, -1
	for i := range r.claims {
		if r.claims[i].Mode == premise.Replaces {
			r.claims[i].Mode = premise.Continues
		}
	}
	if r.store == nil {
		return r.revise(r.plan, w)
	}
	return r.store.submit(w)
}

func (r *recorder) boundary() error {
	if !r.splits {
		return nil
	}
	out, err := r.flush()
	if err != nil {
		return err
	}
	r.result.Sources = append(r.result.Sources, out.Sources...)
	if r.count(out.Warnings); r.after == nil {
		return nil
	}
	return r.after(out)
}

// record is [base.transact] by way of a recorder. A write is overtaken only by one that has committed, so some writer always gets on.
func (k *base) record(ctx context.Context, p plan, edits []Edit) (Outcome, error) {
	for {
		out, err := k.recordOnce(ctx, p, edits)
		if !errors.Is(err, errOvertaken) || slices.ContainsFunc(edits, func(e Edit) bool { return e.input != nil && !e.input.rereadable() }) {
			return out, err
		}
	}
}

func (k *base) recordOnce(ctx context.Context, p plan, edits []Edit) (_ Outcome, err error) {
	if k.store != nil && p.noted != nil {
		return Outcome{}, refusef("an engine from Open shares its premises, so it offers no undo; use Transact or Load")
	}
	r := k.newRecorder(ctx, p)
	for _, e := range edits {
		if e.input != nil && e.retract {
			r.claims = append(r.claims, premise.Input{Name: e.input.Name})
		} else if e.input != nil {
			r.claims = append(r.claims, k.claim(e.input))
		}
	}
	if r.intake.last, err = k.lastLoads(ctx, r.claims); err != nil {
		return Outcome{}, err
	}
	for i := range edits {
		if edits[i].input != nil {
			r.intake.startEdits(k, edits)
		}
		if err := r.recordEdit(&edits[i]); err != nil {
			return Outcome{}, err
		}
	}
	return r.annotate(r.flush())
}

func (r *recorder) recordEdit(e *Edit) error {
	if e.input != nil {
		return r.record([]Input{*e.input}, e.retract)
	}
	for _, name := range e.forgotten {
		r.enter(premise.Input{Mode: premise.Forgets, Source: name, File: premise.FileAt(name)})
	}
	parts, err := r.checkEdit(r.ctx, e, &r.faults)
	for i := 0; i < len(parts) && err == nil && len(r.faults) == 0; i++ {
		if len(parts[i].forms) > 0 {
			err = r.add(r.enter(premise.Input{Name: parts[i].source}), parts[i].forms)
		}
	}
	return err
}

// lastLoads is what the inputs of a transaction may take the place of.
type lastLoads struct {
	inputs    map[string]string // the name of the input that replaces each origin, by its label
	origins   []premise.OriginID
	namesakes bool // some input may be refused for its name
}

func (k *base) lastLoads(ctx context.Context, claims []premise.Input) (last lastLoads, _ error) {
	if !slices.ContainsFunc(claims, isWhole) {
		return last, nil
	}
	d, err := fromKeeper(ctx, View{base: k}, func(ctx context.Context, k premise.Keeper) (*premise.Directory, error) { return k.Directory(ctx) })
	last.inputs = map[string]string{}
	for i := 0; i < len(claims) && err == nil; i++ {
		replaced, namesakes := d.Related(&claims[i])
		for _, o := range replaced {
			if o.Path == claims[i].Path || last.inputs[o.Label] == "" {
				last.inputs[o.Label] = cmp.Or(claims[i].Name, o.Label)
			}
			last.origins = append(last.origins, o.ID)
		}
		last.namesakes = last.namesakes || namesakes
	}
	return last, err
}

func isWhole(claim premise.Input) bool { return claim.Mode != premise.Adds }

// areNewFiles reports whether each input that is loaded whole is a file that can be a source of its own name.
func areNewFiles(claims []premise.Input, last lastLoads) bool {
	names, paths := map[string]bool{}, map[string]bool{}
	for _, c := range claims {
		if isWhole(c) && (c.Source != "" || names[c.Name] || paths[c.Resolved]) {
			return false
		}
		names[c.Name], paths[c.Resolved] = true, true
	}
	return len(last.origins) == 0 && !last.namesakes
}

// recordLoad makes one transaction of a load that may replace anything. Were it split, a refusal
// half way would leave neither the old premises nor the new.
func (k *base) recordLoad(l *loader, inputs []Input, claims []premise.Input) (Loaded, error) {
	r := k.newRecorder(l.ctx, l.plan)
	shared := len(claims) > 1 && slices.ContainsFunc(claims, func(c premise.Input) bool { return c.Source != "" })
	r.claims, r.after, r.intake.last = claims, l.after, l.intake.last
	r.splits = len(r.intake.last.origins) == 0 && !r.intake.last.namesakes && !shared
	r.intake.start(k, inputs)
	err := r.record(inputs, false)
	if r.splits = true; err == nil && (len(r.change.Edits) > 0 || len(r.faults) > 0 || r.result.Transactions == 0) {
		err = r.boundary()
	}
	return r.loaded(), err
}

// describe notes which table an input has turned out to be.
func (s *InputSummary) describe(f *premise.File) {
	f.Predicate = cmp.Or(s.Predicate, f.Predicate)
	if input.FormatNamed(s.Format).Shape == input.Table && s.Rows+len(s.Header) > 0 {
		f.Header = premise.Header(s.Header)
	}
}
