package rule

import (
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// Unjoined returns two variables that literals of one branch bind and that no chain of
// literals and equations connects, so that matching the branch is a cross product.
func (r *Rule) Unjoined() (a, b string, found bool) {
	for _, items := range r.Branches {
		part := make([]Var, len(r.Vars)) // the least variable that each is connected to
		for v := range part {
			part[v] = Var(v)
		}
		var matched []Var
		for i := range items {
			vars := items[i].connects()
			if items[i].Kind == Match {
				matched = append(matched, vars...)
			}
			merge(part, vars)
		}
		matched = slices.DeleteFunc(matched, func(v Var) bool { return r.Vars[v] == "_" })
		for _, v := range matched {
			if part[v] != part[matched[0]] {
				return r.Vars[matched[0]], r.Vars[v], true
			}
		}
	}
	return "", "", false
}

// connects returns the variables that an item lets a join find from one another.
func (item *Item) connects() (vars []Var) {
	terms := item.Literal.Args
	switch {
	case item.Kind == Test && item.Test == value.Equal:
		terms = []Term{item.Left, item.Right}
	case item.Kind == Evaluate || item.Kind == Aggregate:
		vars, terms = slices.Clone(item.Inputs), []Term{item.Out}
	}
	for _, t := range terms {
		if t.Var != NoVar {
			vars = append(vars, t.Var)
		}
	}
	return vars
}

func merge(part, vars []Var) {
	for _, v := range vars {
		from, to := max(part[v], part[vars[0]]), min(part[v], part[vars[0]])
		for i := range part {
			if part[i] == from {
				part[i] = to
			}
		}
	}
}
