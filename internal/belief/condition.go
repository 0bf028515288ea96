package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A condition is an item that is not a literal: a test, an expression, an unknown or an aggregate.

// Outcome is what became of a condition.
type Outcome struct {
	Holds, Failed bool
	Value         value.ID // that it computed, whether or not that is the one wanted; of an each, the list

	cause error // of a failure, if it is the condition's own
}

// Computes reports whether a condition has a result.
func Computes(item *rule.Item) bool {
	return (item.Kind == rule.Evaluate || item.Kind == rule.Aggregate) && (item.Out.Var != rule.NoVar || item.Out.Const != nil)
}

// Try runs a condition that is ready, and binds its result in b if that matches: for an each, the first element that does.
func (b Bindings) Try(item *rule.Item) Outcome {
	o := b.Compute(item)
	if !o.Holds || !Computes(item) {
		return o
	}
	o.Holds = false
	for way := range b.Ways(item, o) {
		copy(b.Values, way.Values)
		o.Holds = true
		break
	}
	return o
}

// Compute runs a condition that is ready, as if any result would do. The value of an each is its list.
func (b Bindings) Compute(item *rule.Item) Outcome {
	if !item.Each {
		return b.runAlone(item)
	}
	key := listKey{item, relation.Key(seq.Map(item.Inputs, func(v rule.Var) value.ID { return b.Values[v] }))}
	o, known := b.prober.lists[key]
	if !known {
		if o = b.runAlone(item); o.Holds {
			if _, err := b.table.Elements(o.Value); err != nil {
				o = Outcome{Failed: true, cause: err}
			}
		}
		b.prober.lists[key] = o
	}
	return o
}

type listKey struct {
	each   *rule.Item
	inputs string
}

func (b Bindings) runAlone(item *rule.Item) (o Outcome) {
	alone, spare := b.prober.alone[item], rule.Var(len(b.Names))
	if alone == nil {
		alone = []rule.Item{*item}
		if Computes(item) { // so that a wrong result can be told
			alone[0].Out, alone[0].Binds, alone[0].Unpacks, alone[0].Each = rule.Term{Var: spare}, true, nil, false
		}
		b.prober.alone[item] = alone
	}
	b.run(alone, join.Search{Failed: true, Visit: func(m *join.Match) bool {
		fault, failed := m.Failed()
		o = Outcome{Holds: !failed, Failed: failed, cause: fault.Err}
		if !failed {
			o.Value = m.Value(spare)
		}
		return false
	}})
	return o
}

// given yields the value that a condition has computed, or for an each, its elements.
func (b Bindings) given(item *rule.Item, o Outcome) iter.Seq[value.ID] {
	return func(yield func(value.ID) bool) {
		if !item.Each && o.Value != value.None {
			yield(o.Value)
		}
		for i, elements := 0, b.table.Parts(o.Value); item.Each && i < elements.Len(); i++ {
			if !b.prober.view.Spend(1) || !yield(elements.At(i)) {
				return
			}
		}
	}
}

// Ways yields b with each of those that matches the condition's result. They are good until the next.
func (b Bindings) Ways(item *rule.Item, o Outcome) iter.Seq[Bindings] {
	return func(yield func(Bindings) bool) {
		way, wanted := b.Clone(), b.Value(item.Out)
		for v := range b.given(item, o) {
			if wanted != value.None && v != wanted {
				continue
			}
			if way.match(item.Out, v) && !yield(way) {
				return
			}
			copy(way.Values, b.Values)
		}
	}
}

// Conditions tries, as written, each condition among items that is ready by its turn.
func (b Bindings) Conditions(items []rule.Item) iter.Seq2[*rule.Item, Outcome] {
	return func(yield func(*rule.Item, Outcome) bool) {
		for i := range items {
			if item := &items[i]; item.Kind != rule.Match && b.Ready(item) && !yield(item, b.Try(item)) {
				return
			}
		}
	}
}

// Computed binds in b what the conditions among items compute, and returns it.
func (b Bindings) Computed(items []rule.Item) Bindings {
	for range b.Conditions(items) { // trying them binds them
	}
	return b
}

// Fault is what goes wrong in a failed match.
type Fault struct {
	Item        *rule.Item // nil if the view was stopped
	Text, Cause string
	Within      []jtms.Node // the match of a guard's goal that is to blame
}

// Failing returns the bindings of a failed match that has the antecedents of j.
func (p *Prober) Failing(j Justification) Bindings {
	return p.Start(j.Rule.Premise.Form).Completed(j.Rule.Items, j.Antecedents, true)
}

// Fault finds the first condition, as written, that fails in such a match, whatever order the join took.
func (p *Prober) Fault(j Justification) Fault { return p.Failing(j).Fault(j.Rule.Items) }

// Fault is [Prober.Fault] for a failed match of some items, whose literals and elements b has bound.
func (b Bindings) Fault(items []rule.Item) Fault {
	for item, o := range b.Conditions(items) {
		if !o.Failed {
			continue
		}
		if nodes, ok := b.first(item.Goal, true, func(m *join.Match) bool { _, failed := m.Failed(); return failed }); ok {
			f := b.Completed(item.Goal, nodes, true).Fault(item.Goal)
			f.Within = nodes
			return f
		}
		if o.cause != nil {
			return Fault{item, b.Text(item), o.cause.Error(), b.unfitMember(item, o.cause)}
		}
	}
	return Fault{}
}

// unfitMember returns the first member of an aggregate that would fail a group of numbers for the same cause, if any would.
func (b Bindings) unfitMember(item *rule.Item, cause error) []jtms.Node {
	if item.Kind != rule.Aggregate || item.Of.Var == rule.NoVar {
		return nil
	}
	values := b.prober.view.Values
	nodes, _ := b.first(item.Goal, false, func(m *join.Match) bool {
		group := value.NewAccumulator(item.Fold)
		group.Add(values, values.Int(0))
		group.Add(values, m.Value(item.Of.Var))
		_, err := group.Result(values)
		return err != nil && err.Error() == cause.Error()
	})
	return nodes
}

// first returns the least match of a goal, as printed, among those that are wanted. It may try the failed ones too.
func (b Bindings) first(goal []rule.Item, failed bool, wanted func(*join.Match) bool) ([]jtms.Node, bool) {
	first := b.prober.view.FirstMatches(1, func(yield func([]jtms.Node) bool) {
		b.run(goal, join.Search{Failed: failed, Visit: func(m *join.Match) bool { return !wanted(m) || yield(m.Nodes()) }})
	})
	return slices.Concat(first.Sorted()...), first.Seen > 0
}
