package explain

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The items of written rules are never evaluated here. They are handed back to the
// chainer as probes, one or several at a time, with some variables bound.

// bindings gives values to some variables of a written rule.
type bindings struct {
	names  []string
	values []value.ID // by variable, and one to spare; value.None if it is unbound
}

func unbound(form *rule.Rule) bindings {
	return bindings{form.Vars, make([]value.ID, len(form.Vars)+1)}
}

func (b bindings) clone() bindings { return bindings{b.names, slices.Clone(b.values)} }

func (b bindings) has(vars []rule.Var) bool {
	return !slices.ContainsFunc(vars, func(v rule.Var) bool { return b.values[v] == value.None })
}

func (x *Explainer) valueOf(t rule.Term, b bindings) value.ID {
	switch {
	case t.Var != rule.NoVar:
		return b.values[t.Var]
	case t.Const == nil:
		return value.None
	}
	return x.r.Values.Intern(t.Const)
}

// bind gives the variables of the literals that start items the values of the nodes that they matched.
func (x *Explainer) bind(b bindings, items []rule.Item, nodes []jtms.Node) bindings {
	b = b.clone()
	for i := range items[:literals(items)] {
		rel, row := x.p.Locate(nodes[i])
		for column, t := range items[i].Literal.Args {
			if t.Var != rule.NoVar {
				b.values[t.Var] = rel.Args(row)[column]
			}
		}
	}
	return b
}

// literals returns how many items are literals. They come first.
func literals(items []rule.Item) int {
	if i := slices.IndexFunc(items, func(item rule.Item) bool { return item.Kind != rule.Match }); i >= 0 {
		return i
	}
	return len(items)
}

// unify returns the bindings that make the head of a written rule fit a goal, if any do.
func (x *Explainer) unify(r *chain.Rule, g *goal) (bindings, bool) {
	b := unbound(r.Premise.Form)
	for i, t := range r.Premise.Form.Heads[r.Concl].Args {
		switch v := x.valueOf(t, b); {
		case g.args[i] == value.None:
		case v == value.None:
			b.values[t.Var] = g.args[i]
		case v != g.args[i]:
			return b, false
		}
	}
	return b, true
}

type probeKey struct {
	first *rule.Item
	count int
	given string
}

// probe visits the matches of some items under b.
func (x *Explainer) probe(items []rule.Item, b bindings, s join.Search) bool {
	given, params := make([]byte, len(b.values)), []join.Reg(nil)
	for i, v := range b.values {
		if v != value.None {
			given[i], params = 1, append(params, join.Reg(i))
		}
	}
	key := probeKey{count: len(items), given: string(given)}
	if len(items) > 0 {
		key.first = &items[0]
	}
	compiled := x.probes[key]
	if compiled == nil {
		if x.probes == nil {
			x.probes = map[probeKey]*join.Query{}
		}
		compiled = x.p.NewQuery(items, len(given), params...)
		x.probes[key] = compiled
	}
	return compiled.All(x.r, s, b.values...)
}

// firstMatches returns the nodes of the first k true matches of some items, or of their failed ones.
func (x *Explainer) firstMatches(items []rule.Item, b bindings, k int, failed bool) *least[[]jtms.Node] {
	matches := newLeast[[]jtms.Node](k)
	x.probe(items, b, join.Search{Failed: failed, Visit: func(m *join.Match) bool {
		if _, is := m.Failed(); is == failed {
			x.keep(matches, m)
		}
		return true
	}})
	return matches
}

func (x *Explainer) keep(matches *least[[]jtms.Node], m *join.Match) {
	matches.offer(x.key(m.Nodes()...), func() []jtms.Node { return slices.Clone(m.Nodes()) })
}

// outcome is what became of an item that is not a literal.
type outcome struct {
	holds  bool
	failed bool
	cause  error    // of a failure, if it is the item's own
	value  value.ID // that it computed, whether or not that is the one wanted
}

// computes reports whether an item has a result.
func computes(item *rule.Item) bool {
	return (item.Kind == rule.Evaluate || item.Kind == rule.Aggregate) && (item.Out.Var != rule.NoVar || item.Out.Const != nil)
}

// try runs items[i], whose inputs b has, and binds its result if that is unbound.
func (x *Explainer) try(items []rule.Item, i int, b bindings) (o outcome) {
	item, alone, spare := &items[i], items[i:i+1], rule.Var(len(b.names))
	if computes(item) { // into the spare variable, so that a wrong result can be told
		if alone = x.freed[item]; alone == nil {
			alone = []rule.Item{*item}
			alone[0].Out, alone[0].Binds = rule.Term{Var: spare}, true
			if x.freed == nil {
				x.freed = map[*rule.Item][]rule.Item{}
			}
			x.freed[item] = alone
		}
	}
	x.probe(alone, b, join.Search{Failed: true, Visit: func(m *join.Match) bool {
		fault, failed := m.Failed()
		if o = (outcome{holds: !failed, failed: failed, cause: fault.Err}); !failed {
			o.value = m.Value(spare)
		}
		return false
	}})
	if o.holds && computes(item) {
		if want := x.valueOf(item.Out, b); want == value.None {
			b.values[item.Out.Var] = o.value
		} else {
			o.holds = want == o.value
		}
	}
	return o
}

// fault is what goes wrong in a failed match.
type fault struct {
	written     *rule.Item // nil if the runner was stopped
	item, cause string
	within      []jtms.Node // the match of a guard's goal that is to blame
}

// fault finds the first item, as written, that fails in a failed match whose literals b has bound.
func (x *Explainer) fault(items []rule.Item, b bindings) fault {
	for i := literals(items); i < len(items); i++ {
		item := &items[i]
		if !b.has(item.Inputs) {
			continue
		}
		o := x.try(items, i, b)
		if !o.failed {
			continue
		}
		if item.Goal != nil {
			for _, nodes := range x.firstMatches(item.Goal, b, 1, true).sorted() {
				f := x.fault(item.Goal, x.bind(b, item.Goal, nodes))
				f.within = nodes
				return f
			}
		}
		if o.cause != nil {
			return fault{item, x.itemText(item, b), o.cause.Error(), x.unfit(item, b, o.cause)}
		}
	}
	return fault{} // the runner was stopped
}

// Fault returns the item that is to blame for a failed match of a branch of form, and
// why it fails, whatever order the join took. The match is given by the nodes of its
// literals and the values of the first variables. The item is nil if the runner has stopped.
func (x *Explainer) Fault(form *rule.Rule, branch []rule.Item, nodes []jtms.Node, params []value.ID) (*rule.Item, string) {
	b := unbound(form)
	copy(b.values, params)
	f := x.fault(branch, x.bind(b, branch, nodes))
	return f.written, f.cause
}

// unfit returns the first member of an aggregate that would fail a group of numbers for the same cause, if any would.
func (x *Explainer) unfit(item *rule.Item, b bindings, cause error) []jtms.Node {
	if item.Kind != rule.Aggregate || item.Of.Var == rule.NoVar {
		return nil
	}
	members := newLeast[[]jtms.Node](1)
	x.probe(item.Goal, b, join.Search{Visit: func(m *join.Match) bool {
		group := value.NewAccumulator(item.Fold)
		group.Add(x.r.Values, x.r.Values.Int(0))
		group.Add(x.r.Values, m.Value(item.Of.Var))
		if _, err := group.Result(x.r.Values); err != nil && err.Error() == cause.Error() {
			x.keep(members, m)
		}
		return true
	}})
	return slices.Concat(members.sorted()...)
}

// itemText prints an item with its values in place: of an evaluate only the
// expression, and of an exception only the goal.
func (x *Explainer) itemText(item *rule.Item, b bindings) string {
	if item.Kind == rule.Evaluate && computes(item) {
		return x.instance(&item.Source.Items[2], b).String()
	}
	v := x.instance(item.Source, b)
	if item.Kind == rule.Aggregate {
		v.Items[1] = item.Source.Items[1]
	}
	return v.String()
}

// guardedText prints the goal of an unknown.
func (x *Explainer) guardedText(item *rule.Item, b bindings) string {
	if item.Exception {
		return x.itemText(item, b)
	}
	return x.instance(&item.Source.Items[1], b).String()
}

func (x *Explainer) instance(v *edn.Value, b bindings) edn.Value {
	if isVariable(v) && v.Text != "_" {
		if i := slices.Index(b.names, v.Text); i >= 0 && b.values[i] != value.None {
			return x.r.Values.Value(b.values[i])
		}
	}
	out := *v
	out.Items = make([]edn.Value, len(v.Items))
	for i := range v.Items {
		out.Items[i] = x.instance(&v.Items[i], b)
	}
	return out
}
