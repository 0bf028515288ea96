package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Bindings gives values to some variables of a written rule or query.
type Bindings struct {
	Names  []string
	Values []value.ID // by variable, and one to spare; value.None if it is unbound

	table  *value.Table // an overlay
	prober *Prober      // nil if they belong to no rule
}

// Start returns bindings in which only the first variables have values.
func (p *Prober) Start(form *rule.Rule, params ...value.ID) Bindings {
	b := Bindings{form.Vars, make([]value.ID, len(form.Vars)+1), p.view.Values, p}
	copy(b.Values, params)
	return b
}

// Clone returns a copy of b.
func (b Bindings) Clone() Bindings {
	b.Values = slices.Clone(b.Values)
	return b
}

// Value returns the value of a term, or value.None.
func (b Bindings) Value(t rule.Term) value.ID { return t.Value(b.table, b.Values) }

// Ready reports whether every input of an item is bound.
func (b Bindings) Ready(item *rule.Item) bool {
	return !slices.ContainsFunc(item.Inputs, func(v rule.Var) bool { return b.Values[v] == value.None })
}

// match binds the variables of a term to the parts of a value. If that does not match, it may leave some bound.
func (b Bindings) match(t rule.Term, v value.ID) bool { return t.Match(b.table, b.Values, v) }

// Matched returns a copy of b in which the literals that start items have matched some sentences.
func (b Bindings) Matched(items []rule.Item, nodes ...jtms.Node) Bindings {
	b = b.Clone()
	for i, n := range nodes {
		b.Take(&items[i].Literal, b.prober.view.Literal(n).Args)
	}
	return b
}

// Take binds the variables of a literal to some arguments that fit it, in place.
func (b Bindings) Take(l *rule.Literal, args []value.ID) {
	for column, t := range l.Args {
		if t.Var != rule.NoVar {
			b.match(t, args[column])
		}
	}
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

// A match is its sentences and an element for each each, but a justification has only the sentences.
// The elements are found again by joining the conditions, and are then bound like any other variable.

func hasEach(items []rule.Item) bool {
	return slices.ContainsFunc(items, func(item rule.Item) bool { return item.Each })
}

// conditions returns the items that follow the literals.
func conditions(items []rule.Item) []rule.Item {
	for len(items) > 0 && items[0].Kind == rule.Match {
		items = items[1:]
	}
	return items
}

// TakeElements binds the element that each each among some items has in a match of them.
func (b Bindings) TakeElements(items []rule.Item, m *join.Match) {
	for i := range items {
		if item := &items[i]; item.Each && item.Binds && m.Value(item.Out.Var) != value.Failed {
			b.match(item.Out, m.Value(item.Out.Var))
		}
	}
}

// Completed returns a copy of b with the first true or failed match of some items that has some sentences.
func (b Bindings) Completed(items []rule.Item, nodes []jtms.Node, failed bool) Bindings {
	if b = b.Matched(items, nodes...); hasEach(items) {
		b.run(conditions(items), join.Search{Failed: failed, Visit: func(m *join.Match) bool {
			_, is := m.Failed()
			if is == failed {
				b.TakeElements(items, m)
			}
			return is != failed
		}})
	}
	return b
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
