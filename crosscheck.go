package tms

import (
	"context"

	"github.com/tms/tms/internal/audit"
)

// CrossCheck returns a [*RefusalError] if the tables and JSON that the engine has read would be
// refused for a rule with the query's body: say, it sums a column that ends in its total. It does
// so only for a query with a guard or an aggregate, whose wrong answer would look like a right
// one. It costs about as much as a load's own checks, so call it once for a query.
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
