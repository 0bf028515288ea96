package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// What was never concluded has no record, so a reader that wants to know why runs parts of the written
// rules again, with some variables bound. They go through the planner and the joins that whole rules do.

// Prober compiles the parts of rules that it is asked to run, each once.
type Prober struct {
	view     *View
	compiled map[probeKey]*join.Query
	alone    map[*rule.Item][]rule.Item // a condition, with any result going to the spare variable
}

type probeKey struct {
	first *rule.Item
	count int
	given string // the bound variables
}

// Prober returns a prober that has compiled nothing yet.
func (v *View) Prober() *Prober {
	return &Prober{v, map[probeKey]*join.Query{}, map[*rule.Item][]rule.Item{}}
}

// Bindings gives values to some variables of a written rule or query.
type Bindings struct {
	Names  []string
	Values []value.ID // by variable, and one to spare; value.None if it is unbound

	prober *Prober
}

// Start returns bindings in which only the first variables have values.
func (p *Prober) Start(form *rule.Rule, params ...value.ID) Bindings {
	b := Bindings{form.Vars, make([]value.ID, len(form.Vars)+1), p}
	copy(b.Values, params)
	return b
}

// Bind returns the bindings that a written rule's literals make in a justification.
func (p *Prober) Bind(j Justification) Bindings {
	return p.Start(j.Rule.Premise.Form).Matched(j.Rule.Items, j.Antecedents...)
}

// Unify returns the bindings that make the head of a written rule fit a pattern, if any do.
func (p *Prober) Unify(r *Rule, goal Pattern) (Bindings, bool) {
	b := p.Start(r.Premise.Form)
	for i, t := range r.Premise.Form.Heads[r.Concl].Args {
		switch v := b.Value(t); {
		case goal.Args[i] == value.None:
		case v == value.None:
			b.Values[t.Var] = goal.Args[i]
		case v != goal.Args[i]:
			return b, false
		}
	}
	return b, true
}

// Failed yields the antecedents of each failed match of a rule that might have concluded a pattern.
func (p *Prober) Failed(r *Rule, goal Pattern) iter.Seq[[]jtms.Node] {
	return func(yield func([]jtms.Node) bool) {
		if r.Failure != nil && r.Failure.Head.Census().Believed > 0 {
			p.concluding(r, r.Items, goal, true, yield)
		}
	}
}

// Unblocked yields those of each match that would conclude it, if no unknown or nearer denial stood in the way.
func (p *Prober) Unblocked(r *Rule, goal Pattern) iter.Seq[[]jtms.Node] {
	isUnknown := func(item rule.Item) bool { return item.Kind == rule.Unknown }
	return func(yield func([]jtms.Node) bool) {
		switch {
		case r.Kind == chain.Inheritance && r.Strength == jtms.Default && goal.Ground():
			r.Unblocked(p.view.Runner, goal.Args, join.Search{Visit: func(m *join.Match) bool { return yield(m.Nodes()) }})
		case slices.ContainsFunc(r.Items, isUnknown):
			p.concluding(r, slices.DeleteFunc(slices.Clone(r.Items), isUnknown), goal, false, yield)
		}
	}
}

// concluding yields the true or the failed matches of some items of a written rule whose head fits a pattern.
// What the rule computes is left unbound, since a failure there fits any value.
func (p *Prober) concluding(r *Rule, items []rule.Item, goal Pattern, failed bool, yield func([]jtms.Node) bool) {
	b, ok := p.Unify(r, goal)
	if !ok {
		return
	}
	for _, item := range items {
		if item.Binds {
			b.Values[item.Out.Var] = value.None
		}
	}
	head, args := r.Premise.Form.Heads[r.Concl].Args, make([]value.ID, len(goal.Args))
	b.run(items, join.Search{Failed: failed, Visit: func(m *join.Match) bool {
		for i, t := range head {
			if args[i] = b.Value(t); t.Var != rule.NoVar {
				args[i] = m.Value(t.Var)
			}
		}
		_, is := m.Failed()
		return is != failed || !goal.Fits(args) || yield(m.Nodes())
	}})
}

func (b Bindings) run(items []rule.Item, s join.Search) {
	params, given := make([]join.Reg, 0, len(b.Values)), make([]byte, len(b.Values))
	for i, v := range b.Values {
		if v != value.None {
			params, given[i] = append(params, join.Reg(i)), 1
		}
	}
	p, key := b.prober, probeKey{count: len(items), given: string(given)}
	if len(items) > 0 {
		key.first = &items[0]
	}
	if p.compiled[key] == nil {
		p.compiled[key] = p.view.Compile(items, len(given), params...)
	}
	p.compiled[key].All(p.view.Runner, s, b.Values...)
}

// Matches yields the sentences of each true match of some items, which are good until the next.
// It reads the beliefs, or if admit is not nil, the sentences that it accepts.
func (b Bindings) Matches(items []rule.Item, admit func(jtms.Node) bool) iter.Seq[[]jtms.Node] {
	return func(yield func([]jtms.Node) bool) {
		s := join.Search{Visit: func(m *join.Match) bool { return yield(m.Nodes()) }}
		if admit != nil {
			s.Admit = func(_ int, n jtms.Node) bool { return admit(n) }
		}
		b.run(items, s)
	}
}

// Matched returns a copy of b in which the literals that start items have matched some sentences.
func (b Bindings) Matched(items []rule.Item, nodes ...jtms.Node) Bindings {
	b = b.Clone()
	for i, n := range nodes {
		args := b.prober.view.Literal(n).Args
		for column, t := range items[i].Literal.Args {
			if t.Var != rule.NoVar {
				b.Values[t.Var] = args[column]
			}
		}
	}
	return b
}

// Clone returns a copy of b.
func (b Bindings) Clone() Bindings { return Bindings{b.Names, slices.Clone(b.Values), b.prober} }

// Ready reports whether every input of an item is bound.
func (b Bindings) Ready(item *rule.Item) bool {
	return !slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return b.Values[v] == value.None })
}

// Value returns the value of a term, or value.None.
func (b Bindings) Value(t rule.Term) value.ID {
	switch {
	case t.Var != rule.NoVar:
		return b.Values[t.Var]
	case t.Const == nil:
		return value.None
	}
	return b.prober.view.Values.Intern(t.Const)
}

// Pattern returns a literal with its values in place.
func (b Bindings) Pattern(l *rule.Literal) Pattern {
	p := Pattern{b.prober.view.Values.Intern(l.Pred), l.Denied, make([]value.ID, len(l.Args)), make([]string, len(l.Args))}
	for i, t := range l.Args {
		if p.Args[i] = b.Value(t); p.Args[i] == value.None {
			p.Vars[i] = b.Names[t.Var]
		}
	}
	return p
}
