package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A condition is an item that is not a literal: a test, an expression, an unknown or an aggregate.

// Outcome is what became of a condition.
type Outcome struct {
	Holds, Failed bool
	Value         value.ID // that it computed, whether or not that is the one wanted

	cause error // of a failure, if it is the condition's own
}

// Computes reports whether a condition has a result.
func Computes(item *rule.Item) bool {
	return (item.Kind == rule.Evaluate || item.Kind == rule.Aggregate) && (item.Out.Var != rule.NoVar || item.Out.Const != nil)
}

// Try runs a condition that is ready, and binds its result in b if that is unbound.
func (b Bindings) Try(item *rule.Item) (o Outcome) {
	alone, spare := b.prober.alone[item], rule.Var(len(b.Names))
	if alone == nil {
		alone = []rule.Item{*item}
		if Computes(item) { // so that a wrong result can be told
			alone[0].Out, alone[0].Binds = rule.Term{Var: spare}, true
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
	if o.Holds && Computes(item) {
		if want := b.Value(item.Out); want == value.None {
			b.Values[item.Out.Var] = o.Value
		} else {
			o.Holds = want == o.Value
		}
	}
	return o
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

// Fault is what goes wrong in a failed match.
type Fault struct {
	Item        *rule.Item // nil if the view was stopped
	Text, Cause string
	Within      []jtms.Node // the match of a guard's goal that is to blame
}

// Fault finds the first condition, as written, that fails in a failed match, whatever order the join took.
func (p *Prober) Fault(j Justification) Fault { return p.Bind(j).Fault(j.Rule.Items) }

// Fault is [Prober.Fault] for a failed match of some items, whose literals b has bound.
func (b Bindings) Fault(items []rule.Item) Fault {
	for item, o := range b.Conditions(items) {
		if !o.Failed {
			continue
		}
		if nodes, ok := b.first(item.Goal, true, func(m *join.Match) bool { _, failed := m.Failed(); return failed }); ok {
			f := b.Matched(item.Goal, nodes...).Fault(item.Goal)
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

// Text prints a condition with its values in place: of an evaluate only the expression, and of an exception only the goal.
func (b Bindings) Text(item *rule.Item) string {
	if item.Kind == rule.Evaluate && Computes(item) {
		return b.instance(item.Source.Items[2]).String()
	}
	v := b.instance(*item.Source)
	if item.Kind == rule.Aggregate {
		v.Items[1] = item.Source.Items[1]
	}
	return v.String()
}

// GoalText prints the goal of an unknown.
func (b Bindings) GoalText(item *rule.Item) string {
	if item.Exception {
		return b.Text(item)
	}
	return b.instance(item.Source.Items[1]).String()
}

func (b Bindings) instance(v edn.Value) edn.Value {
	if i := slices.Index(b.Names, v.Text); v.Kind == edn.Symbol && v.Text != "_" && i >= 0 && b.Values[i] != value.None {
		return b.prober.view.Values.Value(b.Values[i])
	}
	v.Items = seq.Map(v.Items, b.instance)
	return v
}
