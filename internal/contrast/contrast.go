// Package contrast finds the edits that turn the premises of one view into those of another.
// It keeps nothing, and any goroutine may call it.
//
// Two states that are layers over one state can differ only in the rules, and in the facts that some layer
// between has told or retracted. So those alone are looked up on both sides. Of any other two, all are.
package contrast

import (
	"context"
	"iter"
	"maps"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
)

// Become calls settled in a transaction that gives one view the premises of another, and is not kept. It is given the two, held still.
func Become(ctx context.Context, from, to kb.View, settled func(t *kb.Txn, from, to kb.View) error) error {
	a, err := from.Layer(ctx)
	if err != nil {
		return err
	}
	defer a.Release()
	b, err := to.Layer(ctx)
	if err != nil {
		return err
	}
	defer b.Release()
	parts, err := Edits(ctx, a.View(), b.View())
	if err == nil {
		p := kb.Plan{Compare: true, In: a, Stored: true, Settled: func(t *kb.Txn) error { return settled(t, a.View(), b.View()) }}
		_, err = from.Transact(ctx, p, func(t *kb.Txn) error { return t.ApplyParts(parts) })
	}
	return err
}

// Edits returns the retractions, and then the tellings, that give from the premises of to, each at its strength and
// its place there. What the two say of contexts is left out, as it changes no belief of theirs. Neither may change meanwhile.
func Edits(ctx context.Context, from, to kb.View) ([]kb.Part, error) {
	if !maps.EqualFunc(from.Settling.Hosts, to.Settling.Hosts, func(_, _ join.HostFunc) bool { return true }) {
		return nil, fault.Refusef("the views are of engines that do not have the same functions, so a rule of one may mean something else in the other")
	}
	return kb.Ask(ctx, from, func(a *kb.Reader) ([]kb.Part, error) {
		return kb.Ask(ctx, to, func(b *kb.Reader) ([]kb.Part, error) {
			var retractions, tellings []kb.Part
			was, is := &a.Beliefs.Premises, &b.Beliefs.Premises
			edited := map[string]bool{}
			for f := range suspects(a.State, b.State) {
				if !a.Runner.Spend(16) {
					break
				}
				before, stood := was.Find(&f)
				after, stands := is.Find(&f)
				if before.Form.Strength == after.Form.Strength || edited[f.Key()] {
					continue
				}
				if edited[f.Key()], before.Form.Retract = true, true; stood {
					retractions = appendTold(retractions, was, before)
				}
				if stands {
					tellings = appendTold(tellings, is, after)
				}
			}
			return append(retractions, tellings...), nil
		})
	})
}

// suspects yields every premise that the two states may not have alike, perhaps more than once.
func suspects(a, b *kb.State) iter.Seq[rule.Form] {
	return func(yield func(rule.Form) bool) {
		for _, s := range []*kb.State{a, b} {
			for told := range s.Engine.Beliefs.Premises.Written() {
				if !yield(told.Form) {
					return
				}
			}
		}
		for _, s := range a.Apart(b) {
			for f := range s.Engine.Beliefs.Premises.Own() {
				if !yield(f) {
					return
				}
			}
		}
	}
}

func appendTold(parts []kb.Part, among *belief.Premises, told belief.Told) []kb.Part {
	source := among.SourceName(told.Source)
	if last := len(parts) - 1; last >= 0 && parts[last].Source == source {
		parts[last].Forms = append(parts[last].Forms, told.Form)
		return parts
	}
	return append(parts, kb.Part{Source: source, Forms: []rule.Form{told.Form}})
}
