package tms

import (
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/premise"
)

// CrossCheck returns a [*RefusalError] if the tables and JSON that the engine has read would be
// refused for a rule with the query's body: say, it sums a column that ends in its total. It does
// so only for a query with a guard or an aggregate, whose wrong answer would look like a right
// one. It costs about as much as a load's own checks. After that the same query is cheap, also
// with other constants of the kind of their columns, until the rules change or another file or table is read.
func (v View) CrossCheck(ctx context.Context, q *Query) error {
	if !q.form.Guarded {
		return nil
	}
	r, err := v.borrow(ctx)
	if err != nil {
		return err
	}
	defer r.release()
	return refusalOf(ctx, r.auditor.CheckQuery(ctx, r.engine, q.form))
}

// refusalOf returns the error of a report, which may be nil.
func refusalOf(ctx context.Context, report *audit.Report) error {
	if report == nil {
		return nil
	} else if ctx.Err() != nil {
		return cancelled(ctx)
	}
	var found faults
	for _, f := range report.Faults {
		found = append(found, Fault{Position: position(f.Source, f.Pos), Message: f.Message})
	}
	return found.err()
}

// audit checks the inputs that a settled transaction has read against its rules. It returns
// what the engine is to remember of them, or nil.
func (t *txn) audit(out *Outcome) (*audit.Report, error) {
	if len(t.audited) == 0 {
		return nil, nil
	}
	report := t.auditor.Check(t.ctx, t.engine, t.audited)
	if report == nil {
		return nil, nil
	}
	for _, w := range report.Warnings {
		out.Warnings = append(out.Warnings, Warning{WarnInput, position(w.Source, w.Pos), w.Message})
	}
	return report, refusalOf(t.ctx, report)
}

// keepEvidence has the database keep what the inputs of a write showed.
func (w *write) keepEvidence() {
	for i, line := range audit.Describe(w.audited) {
		in := &w.change.Inputs[w.auditedAt[i]]
		in.Evidence = cmp.Or(line, in.Evidence) // an export brings its own
	}
}

// auditedAs returns the inputs of a write under the labels that their facts have been given.
func (w *write) auditedAs(labels []string) []audit.Input {
	inputs := slices.Clone(w.audited)
	for i := range inputs {
		inputs[i].Name = labels[w.auditedAt[i]]
	}
	return inputs
}

// recall gives the engine what a database keeps of its tables, whichever process read them.
func (t *txn) recall(d *premise.Directory) {
	if d == t.recalled {
		return
	}
	for _, o := range d.All() {
		if o.State != premise.Retired {
			t.auditor.Recall(o.Label, o.Evidence)
		}
	}
	t.recalled = d
}

// remember keeps what later loads need to know of a transaction that has committed.
func (t *txn) remember(report *audit.Report) {
	if report != nil {
		t.auditor.Keep(report)
	}
	if now := t.engine.Rules.Schemas.Snapshot(t.engine.Sources()); now != t.schemas.Load() {
		t.schemas.Store(now)
	}
}

// InferSchemas returns a set/schema form for each predicate that has none, is told at one arity
// and is concluded by no rule, sorted by predicate. Each has the narrowest kinds that fit, and the
// names from the header of the predicate's table if this engine has read one.
func (v View) InferSchemas(ctx context.Context) (forms []string, _ error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	for _, s := range r.auditor.Schemas(r.engine, r.runner) {
		forms = append(forms, s.String())
	}
	return forms, r.err()
}
