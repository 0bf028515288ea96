package conform

// A rule can be seen never to fit when it gives a column a constant of another kind, or
// when the uses of one variable, in one branch, leave it no kind.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
)

func (k *checker) checkPremise(pr *chain.Premise) {
	if pr.Declaration.Definition().Generalises() {
		k.checkGeneralisation(pr)
	}
	if pr.Form == nil {
		return
	}
	for _, items := range pr.Form.Branches {
		t := typing{checker: k, premise: pr, vars: map[rule.Var]use{}}
		t.conjunction(items)
		for i := range pr.Form.Heads {
			t.literal(&pr.Form.Heads[i])
		}
	}
}

func (k *checker) checkGeneralisation(pr *chain.Premise) {
	from, to := k.Of(k.name(pr.Subject)), k.Of(k.name(pr.Object))
	meet := func(a, b schema.Column) bool { return (a.Admits() & b.Admits()).WithoutNil() != 0 }
	if from != nil && to != nil && !slices.EqualFunc(from.Columns, to.Columns, meet) {
		k.refuse(pr, nil, "no %s can be a %s; make their schemas agree", from.Signature(), to.Signature())
	}
}

// A use is what a term may be, and the reason in words. Only a use that a schema has a part in
// can get a rule refused.
type use struct {
	kinds    schema.Kinds
	reason   string
	declared bool
}

type typing struct {
	*checker
	premise *chain.Premise
	vars    map[rule.Var]use
}

func (t typing) conjunction(items []rule.Item) {
	for i := range items {
		switch item := &items[i]; item.Kind {
		case rule.Match:
			t.checkKnown(item.Literal.Pred)
			t.literal(&item.Literal)
		case rule.Test:
			t.test(item)
		case rule.Evaluate:
			if given := t.expr(&item.Expr, item.Source); !item.Each {
				t.narrow(item.Out, item.Source, given)
			}
		case rule.Unknown, rule.Aggregate:
			t.guard(item)
		}
	}
}

func (t typing) literal(l *rule.Literal) {
	s := t.Of(l.Pred.String())
	if s == nil {
		return
	}
	if len(l.Args) != len(s.Columns) {
		t.refuse(t.premise, l.Pred, "%s", t.wrongArity(s, len(l.Args)))
		return
	}
	for i, arg := range l.Args {
		if c := s.Columns[i]; arg.Var != rule.NoVar {
			t.narrow(arg, l.Pred, use{c.Admits(), fmt.Sprintf("%s in %s", c, t.cite(s)), true})
		} else if arg.Const != nil && !c.Admits().Has(arg.Const.Kind) {
			t.refuse(t.premise, arg.Const, "%s", t.wrongValue(s, i, arg.Const))
		}
	}
}

func (t typing) of(term rule.Term) use {
	if term.Const != nil {
		return use{kinds: schema.KindsOf(term.Const.Kind), reason: "of the kind of " + term.Const.Brief()}
	}
	if u, ok := t.vars[term.Var]; ok {
		return u
	}
	return use{kinds: schema.Any.Admits()}
}

// narrow notes one more use of a term.
func (t typing) narrow(term rule.Term, at *edn.Value, next use) {
	if term.Var == rule.NoVar {
		return
	}
	old := t.of(term)
	switch both := old.kinds & next.kinds; {
	case both.WithoutNil() == 0 && next.kinds.WithoutNil() != 0 && old.kinds.WithoutNil() != 0 || both == 0:
		if old.declared || next.declared {
			t.refuse(t.premise, at, "%s can never be both %s and %s; correct the rule, or the kind", t.premise.Form.Vars[term.Var], old.reason, next.reason)
		}
	case both != old.kinds:
		t.vars[term.Var] = use{both, next.reason, old.declared || next.declared}
	}
}

// builtIn returns the use of a term that is "for" a built-in or "from" it.
func builtIn(domain builtin.Domain, way string, by *builtin.Definition) use {
	return use{kinds: domain.Kinds, reason: fmt.Sprintf("%s %s %s", domain.Noun, way, by.Name)}
}

func (t typing) test(item *rule.Item) {
	left, right := t.expr(&item.Left, item.Source), t.expr(&item.Right, item.Source)
	switch d := builtin.Tests.Of(item.Test.Positive()); {
	case !item.Test.Primitive():
		left, right = builtIn(d.Takes(1, 2), "for", d), builtIn(d.Takes(0, 2), "for", d)
	case d.Takes(0, 2) == builtin.Ordered:
		left, right = ordered(left), ordered(right)
	}
	if item.Test == value.NotEqual { // it holds of other kinds too, so it says nothing of what follows
		t.vars = maps.Clone(t.vars)
	}
	faults := len(t.faults)
	t.narrow(item.Left.Term, item.Source, right)
	if len(t.faults) == faults {
		t.narrow(item.Right.Term, item.Source, left)
	}
}

// ordered widens a use to what it can be ordered against.
func ordered(u use) use {
	if u.kinds&schema.Number.Admits() != 0 {
		u.kinds |= schema.Number.Admits()
	}
	return u
}

// expr returns what an expression gives.
func (t typing) expr(e *rule.Expr, at *edn.Value) use {
	if e.IsTerm() {
		return t.of(e.Term)
	}
	d, args := builtin.Funcs.Of(e.Func), make([]schema.Kinds, len(e.Args)) // that of a host's function is blank
	for i := range e.Args {
		args[i] = t.expr(&e.Args[i], at).kinds
		t.narrow(e.Args[i].Term, at, builtIn(d.Takes(i, len(args)), "for", d))
	}
	return builtIn(d.Gives(args), "from", d)
}

// guard checks a goal, whose uses say nothing of the variables outside it.
func (t typing) guard(item *rule.Item) {
	inner := t
	inner.vars = map[rule.Var]use{}
	for _, v := range item.Inputs {
		inner.vars[v] = t.of(rule.Term{Var: v})
	}
	inner.conjunction(item.Goal)
	if item.Kind != rule.Aggregate {
		return
	}
	d := builtin.Folds.Of(item.Fold)
	inner.narrow(item.Of, item.Source, builtIn(d.Takes(0, 1), "for", d))
	if gives := d.Gives(nil); gives == builtin.Ordered {
		t.narrow(item.Out, item.Source, inner.of(item.Of))
	} else {
		t.narrow(item.Out, item.Source, builtIn(gives, "from", d))
	}
}

// checkKnown refuses, under :closed, to read a predicate that has no schema and that no rule concludes.
func (t typing) checkKnown(pred *edn.Value) {
	name := pred.String()
	if !t.isClosed() || t.Of(name) != nil || rule.DeclarationOf(name) != rule.NoDeclaration || len(t.faults) == maxFaults {
		return
	}
	concluded := t.concludedNames()
	if concluded[name] {
		return
	}
	advice := "give it a set/schema"
	if near, ok := rule.Nearest(name, slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(t.told)), maps.Keys(concluded)))); ok {
		advice = "did you mean " + near + "?"
	}
	t.refuse(t.premise, pred, "%s has no schema and no rule concludes it, which (set/schema :closed) at %s forbids; %s", name, t.place(t.told[""][0]), advice)
}

// concludedNames returns the predicates that a rule concludes, or a declaration concludes from another.
func (k *checker) concludedNames() map[string]bool {
	if k.concluded != nil {
		return k.concluded
	}
	k.concluded = map[string]bool{}
	for pr := range k.Program.Premises() {
		if head := pr.Declaration.Definition().Head; head != nil && head.Object {
			k.concluded[k.name(pr.Object)] = true
		} else if pr.Form != nil {
			for _, head := range pr.Form.Heads {
				k.concluded[head.Pred.String()] = true
			}
		}
	}
	return k.concluded
}
