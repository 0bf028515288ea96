package belief

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
)

// This file prints parts of a written rule with their values in place. Large values are abridged.

// Text prints a condition: of an evaluate only the expression, and of an exception only the goal.
func (b Bindings) Text(item *rule.Item) string {
	switch {
	case item.Kind == rule.Evaluate && Computes(item) && !item.Implicit:
		return printed(b.instance(item.Source.Items[2]))
	case item.Kind == rule.Unknown && item.Exception:
		return printed(b.goal(item, item.Source))
	case item.Goal == nil:
		return printed(b.instance(*item.Source))
	}
	v := b.goal(item, item.Source)
	if item.Kind == rule.Aggregate {
		v.Items[1] = item.Source.Items[1]
	}
	return printed(v)
}

// GoalText prints the goal of an unknown.
func (b Bindings) GoalText(item *rule.Item) string {
	if item.Exception {
		return b.Text(item)
	}
	return printed(b.goal(item, &item.Source.Items[1]))
}

// PatternText prints a term that is a pattern.
func (b Bindings) PatternText(t rule.Term) string { return printed(b.pattern(t.Shape.Source)) }

// goal is [Bindings.instance] for a guard or its goal, whose literals may have patterns.
func (b Bindings) goal(guard *rule.Item, v *edn.Value) edn.Value {
	for i := range guard.Goal {
		for _, t := range guard.Goal[i].Literal.Args {
			if t.Shape != nil && t.Shape.Source == v {
				return b.pattern(v)
			}
		}
	}
	if v.Kind != edn.List {
		return b.instance(*v)
	}
	list := edn.NewList(make([]edn.Value, len(v.Items))...)
	for i := range v.Items {
		list.Items[i] = b.goal(guard, &v.Items[i])
	}
	return spliced(list, v)
}

// pattern is [Bindings.instance] for a pattern. If no variable is left in it, it would read as a
// value that is matched whole, so each map that was written there shows that it may have more keys.
func (b Bindings) pattern(source *edn.Value) edn.Value {
	v := b.instance(*source)
	if rule.IsGround(&v) {
		markMaps(&v, source)
	}
	return v
}

func markMaps(v, source *edn.Value) {
	for i := 0; i < min(len(v.Items), len(source.Items)) && source.Kind != edn.Set; i++ {
		markMaps(&v.Items[i], &source.Items[i])
	}
	if source.Kind != edn.Map {
		return
	}
	text := printed(*v)
	if text = text[:len(text)-1]; len(v.Items) > 0 {
		text += " "
	}
	*v = verbatim(text + abridge.Gap + "}")
}

// Written prints a condition as it was written.
func Written(item *rule.Item) string { return printed(*item.Source) }

// printed keeps the brackets that were written, since in an expression only round ones make a call.
func printed(v edn.Value) string { return string(edn.AppendAsWritten(nil, &v)) }

// verbatim returns a value that prints as a text.
func verbatim(text string) edn.Value { return edn.Value{Kind: edn.Symbol, Text: text} }

func (b Bindings) instance(v edn.Value) edn.Value {
	i := slices.Index(b.Names, v.Text)
	switch {
	case v.Kind != edn.Symbol || v.Text == "_" || i < 0 || b.Values[i] == value.None:
		source := v
		v.Items = seq.Map(v.Items, b.instance)
		return spliced(v, &source)
	case abridge.IsLarge(b.table, b.Values[i]):
		return verbatim(abridge.String(b.table, b.Values[i]))
	}
	return b.table.Value(b.Values[i])
}

// spliced returns the instance of a list that was written with & and a variable, with the elements of that in their place.
func spliced(v edn.Value, source *edn.Value) edn.Value {
	if n := len(v.Items) - 2; v.IsSequence() && n >= 0 && v.Items[n].Kind == edn.Symbol && source.Items[n].Text == "&" &&
		source.Items[n+1].Kind == edn.Symbol && v.Items[n+1].IsSequence() {
		v.Items = append(v.Items[:n], v.Items[n+1].Items...)
	}
	return v
}
