package kb

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// checkContexts refuses a transaction that has settled, if it leaves some context with premises that would be refused.
func (t *Txn) checkContexts() error {
	told := &t.Engine.Beliefs.Premises
	table, changed := &told.Contexts, t.Engine.Rules.Changed()
	if table.Len() == 0 || table.Context != "" || t.In != nil && t.Stored || table.Quiet() && !changed && len(t.Audited) == 0 {
		return nil
	}
	l := t.Layer()
	defer l.Release()
	root := contexts.Root{Changed: changed, Constraints: func(predicate string) []*rule.Rule { return constraints(t.Engine.Beliefs, predicate) }}
	root.Added = seq.Map(t.Engine.Rules.Added(), func(pr *chain.Premise) *rule.Rule { return pr.Form })
	done := 0
	for c := range table.Checks(t.Ctx, root) {
		if done++; done > 1 && t.givesWay() {
			return relation.ErrGaveWay
		}
		err := t.inspect(l, c.Context, c.Edits, func(in *Txn) error {
			added := seq.Where(in.Engine.Rules.Added(), func(pr *chain.Premise) bool { return !t.Stored && pr.Form != nil && table.IsNew(c, pr.Form) })
			return query.RefuseMisses(in.Engine.Beliefs, t.base.Functions.Misses(in.Engine.Beliefs, added))
		})
		if err != nil {
			return err
		}
	}
	if t.Ctx.Err() != nil {
		return fault.Cancelled(t.Ctx)
	}
	return t.auditContexts(l)
}

// givesWay reports whether the transaction is being made in place, and is to stop for the sake of readers.
func (t *Txn) givesWay() bool { return t.inPlace && !t.Once && t.base.giveWay() }

// constraints returns the schema of a predicate, and its choice of best values.
func constraints(b *belief.Base, predicate string) (rules []*rule.Rule) {
	if pr := b.Premises.Schemas.Premise(predicate); pr != nil {
		rules = append(rules, pr.Form)
	}
	kind := edn.Symbol
	if predicate[0] == ':' {
		kind = edn.Keyword
	}
	if pred := b.Predicate(b.Interned.LookupFlat(kind, 0, predicate)); pred != nil && pred.Best != nil {
		rules = append(rules, pred.Best.Form)
	}
	return rules
}

// auditContexts checks the tables and documents that have gone into each context against the rules that it has.
func (t *Txn) auditContexts(l *Layer) error {
	data := seq.Where(t.Audited, func(in audit.Input) bool {
		return in.Context != "" && input.FormatNamed(in.Format).Shape != input.Forms
	})
	for _, first := range seq.DistinctBy(data, func(in audit.Input) string { return in.Context }) {
		if t.givesWay() {
			return relation.ErrGaveWay
		}
		inputs := seq.Where(data, func(in audit.Input) bool { return in.Context == first.Context })
		err := t.inspect(l, first.Context, t.Engine.Beliefs.Premises.Contexts.Difference(first.Context), func(in *Txn) error {
			return t.heed(new(audit.Auditor).Check(t.Ctx, in.Engine.Beliefs, inputs, false))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var errInspected = errors.New("the premises have been looked over")

// inspect gives a layer some of a context's premises, has the engine check them, calls f, and rolls back. Nothing settles.
func (t *Txn) inspect(l *Layer, context string, edits []*contexts.Premise, f func(*Txn) error) error {
	_, err := t.base.Transact(t.Ctx, Plan{In: l, Stored: true, unsettled: true}, func(in *Txn) error {
		if err := in.become(context, edits); err != nil {
			return err
		} else if err := in.Engine.Install(); err != nil {
			return in.placed(err)
		}
		return cmp.Or(f(in), errInspected)
	})
	if errors.Is(err, errInspected) {
		return nil
	}
	return inContext(context, err)
}

// inContext has a refusal name the context that it is of.
func inContext(context string, err error) error {
	if refused, ok := errors.AsType[*fault.RefusalError](err); ok {
		for i := range refused.Faults {
			refused.Faults[i].Message = "in the context " + context + ": " + refused.Faults[i].Message
		}
	}
	return err
}

// refuseNesting refuses the statements of contexts among the edits of a context's view.
func (t *Txn) refuseNesting(source string, forms []rule.Form) error {
	context := t.Engine.Beliefs.Premises.Contexts.Context
	if context == "" || t.Stored {
		return nil
	}
	if i := slices.IndexFunc(forms, func(f rule.Form) bool { return f.Statement() != nil }); i >= 0 {
		return fault.In(source, edn.Errorf(forms[i].Pos,
			"these edits apply to the premises of the context %s, and contexts do not nest; give the premise itself, retract one to hide it, or make this edit on its own before the context is entered", context))
	}
	return nil
}

// inheritance says how to be rid of what a context was found not to tell, if it inherits that.
func (t *Txn) inheritance(said *rule.Statement) string {
	if said.Verb != rule.Tells {
		return ""
	}
	told := &t.Engine.Beliefs.Premises
	if told.Contexts.Find(said) != nil {
		return "; it is told later in the transaction"
	}
	d := told.Contexts.Descent(said.Context, contexts.KeyOf(&said.Form))
	if _, inRoot := told.Find(&said.Form); len(d.Told) == 0 && (!inRoot || !d.FromRoot) {
		return ""
	}
	hiding := *said
	hiding.Verb = rule.Hides
	return "; " + said.Context + " inherits it, and " + new(hiding.Value()).Brief() + " would hide it"
}
