package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/rule"
)

// Incomplete reports whether a failed match may have kept sentences of a literal's
// predicate from being concluded. Readers may call it; if r is stopped, r has the error.
func (e *Engine) Incomplete(r *chain.Runner, l *rule.Literal) bool {
	if e.counts.Failures == 0 {
		return false
	}
	pred := e.Program.FindPredicate(e.Program.Values.Lookup(l.Pred))
	return pred != nil && e.doubts.ensure(r) == nil && e.doubts.shaken.Incomplete(pred.Vertex(l.Denied))
}
