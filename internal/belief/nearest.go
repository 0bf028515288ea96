package belief

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Of the values that a pattern does not match, the nearest agrees with it in the most steps. A step that
// agrees with a bound variable counts for most, since that is how a rule names the thing that it is about.

// A Mismatch is a place at which a value parts from a pattern.
type Mismatch struct {
	Location
	Step   *rule.Part // that gives nothing of the value there; or if it is nil,
	Wanted value.ID   // what should have been there
}

// agreement scores a value against a term, and binds what it can. It reports whether a variable that was bound has not been met.
func (b Bindings) agreement(t rule.Term, v value.ID) (score int, astray bool) {
	const variable, constant, other = 256, 4, 1
	parts := t.Parts()
	weights := make([]int, len(parts))
	for i, part := range parts {
		switch weights[i] = other; {
		case part.To.Const == nil && b.Value(part.To) != value.None:
			weights[i] = variable
		case part.To.Const != nil && part.To.Const.Kind != edn.Bool:
			weights[i] = constant
		}
	}
	missed := slices.Collect(t.Mismatches(b.table, b.Values, v))
	if slices.Contains(missed, nil) {
		return 0, t.Var != rule.NoVar
	}
	score = min(b.table.Parts(v).Len(), other) // any collection is nearer than none
	for i := range parts {
		if b.Values[parts[i].From] != value.None && !slices.Contains(missed, &parts[i]) {
			score += weights[i]
		} else if weights[i] == variable {
			astray = true
		}
	}
	return score, astray
}

// Nearest returns the first of the values that a condition gives which come nearest to its result, or value.None
// if it gives none. It reports whether even that disagrees with a variable that is bound.
func (b Bindings) Nearest(item *rule.Item, o Outcome) (nearest value.ID, astray bool) {
	most, trial := -1, b.Clone()
	for v := range b.given(item, o) {
		copy(trial.Values, b.Values)
		if score, off := trial.agreement(item.Out, v); score > most {
			most, nearest, astray = score, v, off
		}
	}
	return nearest, astray
}

// Mismatches returns where one of the values that a condition gives parts from its result.
func (l *Locator) Mismatches(item *rule.Item, v value.ID) []Mismatch {
	at, ok := l.Source(item)
	if ok && item.Each {
		at, ok = (&Locator{b: l.b}).element(at, v)
	}
	if !ok || at.Value != v || at.Aspect == Entries {
		at = Location{Value: v}
	}
	return l.b.Clone().mismatches(item.Out, at)
}

func (b Bindings) mismatches(t rule.Term, at Location) (found []Mismatch) {
	l := Locator{b: b}
	l.term(t, at)
	for part := range t.Mismatches(b.table, b.Values, at.Value) {
		if part == nil {
			return []Mismatch{{Location: at, Wanted: b.Value(t)}}
		}
		from, ok := l.of[part.From]
		if !ok {
			from = Location{Value: b.Values[part.From]}
		}
		m := Mismatch{Location: from, Step: part}
		if v := part.Take(b.table, from.Value); v != value.None {
			if m.Location, ok = l.step(from, part); !ok {
				m.Location = Location{Value: v}
			}
			m.Step, m.Wanted = nil, b.Value(part.To)
		}
		found = append(found, m)
	}
	return found
}

// Nearest returns the believed or defeated sentence that comes nearest to the collections of a pattern and
// has its other arguments, with where it parts from them. It returns None if there is none, or no collection.
func (v *View) Nearest(p Pattern) (nearest jtms.Node, mismatches []Mismatch) {
	if p.shapes == nil {
		return jtms.None, nil
	}
	flat, most, first := p, -1, ""
	flat.shapes = nil
	for n := range v.Matching(flat) {
		total := 0
		p.eachShape(v.Literal(n).Args, func(b Bindings, column int, arg value.ID) {
			score, _ := b.agreement(p.term(column), arg)
			total += score
		})
		if total >= most && cmp.Or(total-most, cmp.Compare(first, string(v.Key(n)))) > 0 {
			nearest, most, first = n, total, string(v.Key(n))
		}
	}
	if nearest != jtms.None {
		p.eachShape(v.Literal(nearest).Args, func(b Bindings, column int, arg value.ID) {
			mismatches = append(mismatches, b.mismatches(p.term(column), Location{Node: nearest, Column: column, Value: arg})...)
		})
	}
	return nearest, mismatches
}

// eachShape visits the arguments that p has collections for, with one copy of its bindings, in which the others are bound.
func (p Pattern) eachShape(args []value.ID, visit func(b Bindings, column int, arg value.ID)) {
	b := p.shapes.Clone()
	for column, arg := range args {
		if t := p.term(column); t.Shape == nil {
			b.match(t, arg)
		}
	}
	for column, arg := range args {
		if p.term(column).Shape != nil {
			visit(b, column, arg)
		}
	}
}
