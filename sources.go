package tms

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
)

// As returns the input as the whole of the source with a name. Loading it applies what differs
// from that source's last load: a premise that it no longer tells goes, unless another source
// tells it too, and a form that it had before is not applied again. Several inputs of one
// transaction may share a source. Explanations cite the source.
//
// In an engine from [Open], or with [Options.ReloadFiles], a regular [File] is a source in this
// way already, and is known by its path. Other inputs only add.
func (in Input) As(source string) Input {
	in.identity, in.cited = source, false
	return in
}

// Replacing is [Input.As] for an input that is no file, and that explanations cite by its own name.
func (in Input) Replacing(source string) Input {
	in.path, in.identity, in.cited = "", source, true
	return in
}

// OfFile returns the input as the source that a [File] at path is, for a caller that opens the file its own way.
func (in Input) OfFile(path string) Input {
	in.path, in.identity = path, ""
	return in
}

// Forced returns an input that may replace its source even though it is empty, would remove
// most of it, or is a table with another header. Otherwise each of those is refused.
func (in Input) Forced() Input {
	in.force = true
	return in
}

// Forget withdraws all that some sources have told. What they retracted stays retracted. A
// file's source may also be given by its path, or by its last element if no other has that.
func Forget(sources ...string) Edit { return Edit{forgotten: sources} }

// claim says what an input does to its source.
func (k *base) claim(in *Input) premise.Input {
	c := premise.Input{Name: in.Name, Source: in.identity, Force: in.force}
	if in.path != "" && (k.store != nil || k.ReloadFiles || in.identity != "") {
		c.File = premise.FileAt(in.path)
	}
	if c.Path != "" || c.Source != "" {
		c.Mode, c.Predicate = premise.Replaces, in.Options.Predicate
	}
	if in.cited && in.identity != "" {
		c.Label = in.Name
	}
	return c
}

// concernsSource reports whether an edit depends on what its source has told before.
func (k *base) concernsSource(e Edit) bool {
	return e.forgotten != nil || e.input != nil && !e.retract && k.claim(e.input).Mode != premise.Adds
}

// A SourceChange is what a transaction did through one source.
type SourceChange struct {
	Name      string
	Forgotten bool

	Added     int
	Removed   int // premises that it no longer tells, or no longer at that strength
	Retracted int // premises that it took from every source
	Withheld  int // premises that it tells as its last load did, and that stay retracted

	// In an [Outcome], the first ten premises that came and that went, without their strengths.
	Came, Went []string
}

func sourceChanges(differences []premise.Difference, onlySwept bool) (changes []SourceChange) {
	for _, d := range differences {
		if d.Swept || !onlySwept {
			changes = append(changes, SourceChange{d.Name, d.Forgotten, d.Added, d.Removed, d.Retracted, d.Withheld, d.Came, d.Went})
		}
	}
	return changes
}

// A Source is a file, a client or anything else that has told premises.
type Source struct {
	Name        string
	Files       []string // the absolute paths that it was last loaded from
	Premises    int      // that it tells now
	Transaction uint64   // the last that it had a part in
}

// Sources returns the sources in order of name. Those of an engine from [Open] are its database's.
func (v View) Sources(ctx context.Context) ([]Source, error) {
	return fromKeeper(ctx, v, sourcesOf)
}

// Sources returns the sources in order of name, and settles nothing.
func (db Database) Sources(ctx context.Context) ([]Source, error) {
	return reading(ctx, db, func(s *journal.Snapshot) ([]Source, error) { return sourcesOf(ctx, s) })
}

func sourcesOf(ctx context.Context, k premise.Keeper) ([]Source, error) {
	found, err := premise.Sources(ctx, k)
	sources := make([]Source, len(found))
	for i, s := range found {
		sources[i] = Source{s.Name, s.Files, s.Premises, uint64(s.Transaction)}
	}
	return sources, err
}

// ExportSources is [View.Export] that keeps who told each premise and where, and what a reload
// must not apply again. Loading the result into an engine from [Open] restores all that.
func (v View) ExportSources(ctx context.Context, w io.Writer) error {
	lines, err := fromKeeper(ctx, v, premise.Export)
	return writeLines(ctx, w, lines, err)
}

// ExportSources is [View.ExportSources], and settles nothing.
func (db Database) ExportSources(ctx context.Context, w io.Writer) error {
	lines, err := reading(ctx, db, func(s *journal.Snapshot) ([][]byte, error) { return premise.Export(ctx, s) })
	return writeLines(ctx, w, lines, err)
}

func writeLines(ctx context.Context, w io.Writer, lines [][]byte, err error) error {
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	for _, line := range lines {
		if ctx.Err() != nil {
			return cancelled(ctx)
		}
		out.Write(line)
	}
	return out.Flush()
}

// fromKeeper puts a question to whatever has the sources of an engine.
func fromKeeper[T any](ctx context.Context, v View, ask func(context.Context, premise.Keeper) (T, error)) (none T, _ error) {
	if db, durable := v.Database(); durable {
		return reading(ctx, db, func(s *journal.Snapshot) (T, error) { return ask(ctx, s) })
	}
	r, err := v.borrow(ctx)
	if err != nil {
		return none, err
	}
	defer r.release()
	answer, err := ask(ctx, r.ledger)
	if err != nil {
		return none, cancelled(ctx)
	}
	return answer, nil
}

// sourceError returns a refusal of package premise in this package's terms, and any other error as it is.
func sourceError(err error) error {
	if r, ok := errors.AsType[*premise.RefusalError](err); ok {
		return &RefusalError{[]Fault{{Position: Position{Source: r.Input}, Message: r.Message}}}
	}
	return err
}

// revise carries out a write in an engine that has no database.
func (k *base) revise(p plan, w *write) (Outcome, error) {
	t, err := k.begin(w.ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	defer t.end()
	result, err := k.ledger.Update(w.ctx, w.change, int64(k.version)+1)
	if err != nil && w.ctx.Err() != nil {
		return Outcome{}, cancelled(w.ctx)
	} else if err != nil {
		return Outcome{}, sourceError(err)
	}
	var reader premise.Reader
	for _, c := range result.Effect {
		if err := t.replay(&reader, c); err != nil {
			return Outcome{}, err
		}
	}
	t.reloaded, t.audited = sourceChanges(result.Differences[0], true), w.auditedAs(result.Labels)
	return t.finish()
}

// replay applies a change that is as it was stored or worked out.
func (t *txn) replay(r *premise.Reader, c *premise.Change) error {
	err := r.Read(c, t.check, func(source string, reset bool, forms []rule.Form) error {
		if reset {
			return t.reset(source, forms)
		}
		return t.apply(source, forms)
	})
	e, unread := errors.AsType[*premise.EditError](err)
	switch {
	case !unread:
		return err
	case errors.Is(e.Err, premise.ErrUnreadable):
		return &StorageError{Err: journal.Damagedf("a premise from %s does not read as one form", position(e.Input, e.Pos))}
	}
	return &StorageError{Err: fmt.Errorf("the premise from %s does not mean here what it meant when it was stored; "+
		"open the database from the program that wrote it, with the same functions (%w)", position(e.Input, e.Pos), e.Err)}
}

// reset makes each form the only telling of its premise.
func (t *txn) reset(source string, forms []rule.Form) error {
	id, err := t.source(source, forms)
	if err != nil {
		return err
	}
	var edits []rule.Form
	for i := range forms {
		edits = t.ledger.Reset(edits, id, &forms[i])
	}
	return t.apply(source, edits)
}

// applyPatterns is [txn.apply] for forms that include retractions by pattern.
func (t *txn) applyPatterns(source string, forms []rule.Form) error {
	id, err := t.source(source, nil)
	start := 0
	for i := 0; i < len(forms) && err == nil; i++ {
		if forms[i].Kind != rule.Pattern {
			continue
		}
		matched := true
		if err, start = t.apply(source, forms[start:i]), i+1; err == nil {
			matched, err = t.ledger.Expand(id, &forms[i], func(matches []rule.Form) error { return t.apply(source, matches) })
		}
		if !matched && len(t.unmatched) < maxWarnings {
			t.unmatched = append(t.unmatched, Warning{WarnNotTold, position(source, forms[i].Pos),
				"no told fact matches " + string(premise.AppendForm(nil, &forms[i])) + ", so retracting it changes nothing"})
		}
	}
	if err != nil {
		return err
	}
	return t.apply(source, forms[start:])
}

// TransactWithUndo is [Engine.Transact], and also returns the edit that gives each premise
// that it touched back its strengths and its source lines, or takes it away again.
func (e *Engine) TransactWithUndo(ctx context.Context, edits ...Edit) (Outcome, Edit, error) {
	undo := Edit{checkedBy: e.base.config, undo: new(ledger.Undo)}
	out, err := e.base.transact(ctx, plan{changes: true, noted: undo.undo, settled: func(t *txn, _ *Outcome) error {
		undo.parts = t.undoing(undo.undo)
		return nil
	}}, edits)
	if err != nil {
		return Outcome{}, Edit{}, err
	}
	return out, undo, nil
}

// undoing returns the parts that put back what u has noted.
func (k *base) undoing(u *ledger.Undo) (parts []part) {
	for _, told := range k.ledger.Close(u) {
		parts = append(parts, part{k.engine.SourceName(told.Source), []rule.Form{told.Form}})
	}
	return parts
}
