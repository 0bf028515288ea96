package tms

import (
	"cmp"
	"context"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/settle"
)

// Replace makes the premises those that inputs leave, in one transaction, and returns the
// net change to belief. It costs the reading of the inputs, and a settle of what differs.
// An engine from [Open] refuses it; see [Input.As].
func (e *Engine) Replace(ctx context.Context, inputs ...Input) (Outcome, error) {
	k := e.base
	if k.store != nil {
		return Outcome{}, refusef("an engine from Open shares its premises, so it cannot replace them all; use Transact or Load")
	}
	t, err := k.begin(ctx, plan{changes: true})
	if err != nil {
		return Outcome{}, err
	}
	defer t.end()
	r := &replacer{loader: loader{base: k, txn: t}, replacement: k.ledger.Replace()}
	r.intake.start(nil, inputs)
	if err := cmp.Or(k.newStream(ctx, inputs, &r.intake, false).drain(r, &r.faults), r.faults.err()); err != nil {
		return Outcome{}, err
	}
	for told := range r.replacement.Unnamed {
		if err := t.apply(k.engine.SourceName(told.Source), []rule.Form{told.Form}); err != nil {
			return Outcome{}, err
		}
	}
	t.audited = r.intake.take()
	return r.annotate(t.finish())
}

// A replacer is the sink of a Replace.
type replacer struct {
	loader
	replacement *ledger.Replacement
	edits       []rule.Form
}

func (r *replacer) take(source string, run settle.Run) error {
	id, err := r.engine.Source(source)
	if err != nil {
		return inputError(source, err)
	}
	r.ledger.Touch(id)
	forms := run.Forms()
	for i := range forms {
		// A pattern must not meet a later fact that has been moved into its place already.
		if r.edits = r.replacement.Take(r.edits, id, &forms[i]); i+1 == len(forms) || forms[i].Kind == rule.Pattern {
			err, r.edits = cmp.Or(err, r.txn.apply(source, r.edits)), r.edits[:0]
		}
	}
	return err
}
