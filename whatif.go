package tms

import (
	"context"

	"github.com/tms/tms/explain"
)

// WhatIf settles edits as one transaction, says what that changed and why, and rolls it
// back: afterwards every answer and explanation is as it was, and no subscriber has
// heard of it. It waits for other calls, and fails, as [Engine.Transact] does. Of the
// options it heeds Limit, which bounds each list.
func (e *Engine) WhatIf(ctx context.Context, o explain.Options, edits ...Edit) (explain.Diff, []Warning, error) {
	var diff explain.Diff
	out, err := e.base.transact(ctx, plan{
		discard: true,
		begun: func(t *txn) error {
			if err := t.engine.TrackDoubt(ctx); err != nil {
				return t.engineError(err)
			}
			return nil
		},
		settled: func(t *txn, _ *Outcome) (err error) {
			diff, err = explaining(ctx, t.view(), o, (*explain.Explainer).Diff)
			return err
		},
	}, edits)
	return diff, out.Warnings, err
}
