package tms

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tms/tms/internal/audit"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/journal"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/internal/schema"
	"github.com/tms/tms/settle"
)

// Replacing returns the input under an identity. In an engine from [Open], it then takes
// the place of whatever an input of that identity told before, and a premise that another
// source told too stays, at that source's strength. A regular [File] has its absolute path
// as its identity already. Other inputs only add.
func (in Input) Replacing(identity string) Input {
	in.path, in.identity = "", identity
	return in
}

// OfFile returns the input with the identity that a [File] at path has, for a caller that opens the file its own way.
func (in Input) OfFile(path string) Input {
	in.path, in.identity = path, ""
	return in
}

func (in *Input) source() journal.Source {
	s := journal.Source{Name: in.Name, Path: in.identity, Resolved: in.identity}
	if in.path == "" {
		return s
	}
	// A path that fails here fails again when it is read, with a better message.
	whole := in.path
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(whole) {
		whole = here + string(filepath.Separator) + whole // not cleaned, since .. may follow a link
	}
	path := filepath.Clean(whole)
	resolved, _ := filepath.EvalSymlinks(whole)
	info, err := os.Stat(resolved)
	if err != nil || !info.Mode().IsRegular() || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/") {
		return s
	}
	if cleaned, err := os.Stat(path); err != nil || !os.SameFile(info, cleaned) {
		path = resolved
	}
	s.Path, s.Resolved = path, resolved
	return s
}

// A recorder is the sink that makes a stream into writes. It locks nothing while it reads.
type recorder struct {
	loader
	sources  map[string]journal.Source // of the inputs at hand, by name
	change   *journal.Change
	replaced []journal.Source
	text     []byte
}

func (s *store) newRecorder(ctx context.Context, p plan) *recorder {
	return &recorder{loader: loader{base: s.base, ctx: ctx, plan: p}, change: new(journal.Change)}
}

// expect names the inputs that are about to be read.
func (r *recorder) expect(inputs ...Input) error {
	r.sources = map[string]journal.Source{}
	for i := range inputs {
		s := inputs[i].source()
		if other, twice := r.sources[s.Name]; twice && other != s {
			return refusef("two inputs have the name %s; give each its own", s.Name)
		}
		if r.sources[s.Name] = s; s.Path != "" {
			r.replaced = append(r.replaced, s)
		}
	}
	return nil
}

func (r *recorder) record(inputs []Input, retract bool) error {
	return r.streamInto(r.ctx, inputs, retract, r.replaceable).drain(r, &r.faults)
}

// replaceable is for [attributeFacts].
func (r *recorder) replaceable(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	for _, s := range r.replaced {
		names[s.Name] = true
	}
	return names, (&Engine{View{base: r.base}}).Sync(ctx)
}

func (r *recorder) take(name string, run settle.Run) error { return r.add(name, run.Forms()) }

func (r *recorder) add(name string, forms []rule.Form) error {
	source := r.sources[name]
	source.Name = name
	for i := range forms {
		f := &forms[i]
		r.text = appendPremise(r.text[:0], f)
		edit := journal.Edit{Key: r.storedKey(f), Line: f.Pos.Line, Column: f.Pos.Column, Strength: uint8(f.Strength), Retract: f.Retract}
		r.change.Add(source, edit, r.text)
	}
	// The engine would refuse these in the end, and by then they might not fit in memory.
	if most := r.Limits.Memory; most > 0 && int64(len(r.change.Text))+editBytes*int64(len(r.change.Edits)) > most {
		return &StopError{Err: &LimitError{LimitMemory, "the transaction is larger than the limit on memory; split it with (settle), or raise the limit"},
			Position: position(name, forms[0].Pos)}
	}
	return nil
}

// editBytes is about the size of a journal.Edit.
const editBytes = 40

// flush submits what has been recorded, as one transaction.
func (r *recorder) flush() (Outcome, error) {
	if err := r.faults.err(); err != nil {
		return Outcome{}, err
	}
	w := &write{ctx: r.ctx, changes: r.plan.changes, change: r.change, replaced: r.replaced, audited: r.intake.take()}
	r.change, r.replaced = new(journal.Change), nil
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
	if r.count(out.Warnings); r.after == nil {
		return nil
	}
	return r.after(out)
}

func (s *store) transact(ctx context.Context, p plan, edits []Edit) (Outcome, error) {
	if p.begun != nil || p.applying != nil || p.settled != nil {
		return Outcome{}, refusef("an engine from Open shares its premises, so it offers no undo; use Transact or Load")
	}
	r := s.newRecorder(ctx, p)
	for i := range edits {
		if edits[i].input != nil {
			r.intake.startEdits(s.base, edits)
		}
		if err := r.recordEdit(&edits[i]); err != nil {
			return Outcome{}, err
		}
	}
	return r.annotate(r.flush())
}

func (r *recorder) recordEdit(e *Edit) error {
	if r.sources = nil; e.input != nil {
		if !e.retract {
			if err := r.expect(*e.input); err != nil {
				return err
			}
		}
		return r.record([]Input{*e.input}, e.retract)
	}
	parts, err := r.checkEdit(r.ctx, e, &r.faults)
	for i := 0; i < len(parts) && err == nil && len(r.faults) == 0; i++ {
		err = r.add(parts[i].source, parts[i].forms)
	}
	return err
}

// load makes one transaction of a load that replaces anything. Were it split, a refusal
// half way would leave neither the old premises nor the new.
func (s *store) load(ctx context.Context, p plan, after func(Outcome) error, inputs []Input) (Loaded, error) {
	r := s.newRecorder(ctx, p)
	if err := r.expect(inputs...); err != nil {
		return Loaded{}, err
	}
	replaces, err := s.holds(ctx, r.replaced)
	if err != nil {
		return Loaded{}, storageError(ctx, err)
	}
	r.after, r.splits = after, !replaces
	r.intake.start(s.base, inputs)
	err = r.record(inputs, false)
	if r.splits = true; err == nil && (len(r.change.Edits) > 0 || len(r.faults) > 0 || r.result.Transactions == 0) {
		err = r.boundary()
	}
	if r.failing {
		r.result.Warnings = append(r.result.Warnings, failureWarning)
	}
	return r.result, err
}

func (s *store) holds(ctx context.Context, sources []journal.Source) (bool, error) {
	if len(sources) == 0 {
		return false, nil
	}
	snapshot, err := s.journal.Read(ctx)
	if err != nil {
		return false, err
	}
	defer snapshot.Close()
	return snapshot.Holds(ctx, sources)
}

// An overlay is premises that hold in one engine and are not stored.
type overlay struct {
	journal.Change
	byKey   map[string][]int
	digest  uint64
	audited []audit.Input // until the engine is first filled
}

func (s *store) readOverlay(ctx context.Context, inputs []Input) error {
	r := s.newRecorder(ctx, plan{})
	if r.intake.start(nil, inputs); slices.ContainsFunc(inputs, func(in Input) bool { return !input.IsForms(in.Name, in.Options.Format) }) {
		s.noteStoredSchemas(ctx, r.intake.schemas)
	}
	if err := r.record(inputs, false); err != nil {
		return err
	}
	o := overlay{*r.change, map[string][]int{}, digestOf(r.change), r.intake.take()}
	for i, source := range o.All() {
		if e := &o.Edits[i]; e.Retract && len(r.faults) < maxFaults {
			r.faults = append(r.faults, Fault{Position: editPosition(source, e),
				Message: "an input on top of a database that is being written can only tell; remove the retraction, or load it into the database"})
		}
		key := string(o.Key(i))
		o.byKey[key] = append(o.byKey[key], i)
	}
	s.overlay = o
	return r.faults.err()
}

// noteStoredSchemas finds the schemas of a database that the engine has yet to be filled from. If
// it cannot be read, or is yet to be made, that is for the opening to deal with.
func (s *store) noteStoredSchemas(ctx context.Context, known input.Schemas) {
	snapshot, err := s.journal.Read(ctx)
	if err != nil {
		return
	}
	defer snapshot.Close()
	_ = snapshot.Premises(ctx, func(c *journal.Change) error {
		for i := range c.Edits {
			if text := c.Form(i); bytes.HasPrefix(text, []byte("("+schema.Head)) {
				forms, _ := edn.Parse(string(text), s.read)
				known.Note(forms, c.Edits[i].Retract)
			}
		}
		return nil
	})
}

// retractedBy returns what must be told again after some changes.
func (o *overlay) retractedBy(changes []*journal.Change) (again *journal.Change, warnings []Warning) {
	again = new(journal.Change)
	if len(o.Edits) == 0 {
		return again, nil
	}
	for _, c := range changes {
		for i, by := range c.All() {
			if !c.Edits[i].Retract {
				continue
			}
			for _, j := range o.byKey[string(c.Key(i))] {
				source := o.Sources[o.Edits[j].Source]
				if again.Add(source, o.Edits[j], o.Form(j)); len(warnings) < maxWarnings {
					warnings = append(warnings, Warning{WarnNotTold, editPosition(by, &c.Edits[i]),
						"this stays told here by " + editPosition(source, &o.Edits[j]).String() + ", which is on top of the database"})
				}
			}
		}
	}
	return again, warnings
}

func editPosition(s journal.Source, e *journal.Edit) Position {
	return Position{s.Name, int(e.Line), int(e.Column)}
}
