package belief

import (
	"slices"

	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/lang/rule"
)

// ContextOf returns the context that gave this base a premise, as from [Premises.Fact] or [ToldRule]. It
// returns "" for a premise of the root or of edits that are not kept, and for any if the base is not a context's.
func (ps *Premises) ContextOf(told Told) string {
	if ps.Contexts.Context == "" {
		return ""
	}
	for _, p := range ps.Contexts.Descent(ps.Contexts.Context, contexts.KeyOf(&told.Form)).Told {
		if p.Source == told.Source && p.Pos.Line == told.Form.Pos.Line && p.Strength == told.Form.Strength {
			return p.Context()
		}
	}
	return ""
}

// HiddenBy returns the nearest set/without that keeps a fact or rule from the context whose base this is. It
// returns nil if there is none, or if the base has the premise all the same. Nobody need have told the premise.
func (ps *Premises) HiddenBy(f *rule.Form) *contexts.Premise {
	if ps.Contexts.Context == "" {
		return nil
	}
	hiders := ps.Contexts.Descent(ps.Contexts.Context, contexts.KeyOf(f)).Hidden
	if _, told := ps.Find(f); told || len(hiders) == 0 {
		return nil
	}
	return hiders[0]
}

// Hidden returns what [Premises.HiddenBy] gives for each fact and rule, nearest first.
func (ps *Premises) Hidden() []*contexts.Premise {
	if ps.Contexts.Context == "" {
		return nil
	}
	return slices.DeleteFunc(ps.Contexts.Hiders(ps.Contexts.Context), func(p *contexts.Premise) bool { return ps.HiddenBy(new(p.Object())) != p })
}
