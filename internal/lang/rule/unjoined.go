package rule

import (
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// Unjoined returns two variables that literals of one branch bind and that no chain of
// literals and equations connects, so that matching the branch is a cross product.
func (r *Rule) Unjoined() (a, b string, found bool) {
	for _, items := range r.Branches {
		var matched []Var
		for i := range items {
			if items[i].Kind == Match {
				matched = items[i].appendReads(matched)
			}
		}
		matched = slices.DeleteFunc(matched, func(v Var) bool { return r.Vars[v] == "_" })
		reached := slices.Clone(matched[:min(len(matched), 1)])
		isReached := func(v Var) bool { return slices.Contains(reached, v) }
		for before := 0; before < len(reached); {
			before = len(reached)
			for i := range items {
				if vars := items[i].connects(); slices.ContainsFunc(vars, isReached) {
					reached = append(reached, slices.DeleteFunc(vars, isReached)...)
				}
			}
		}
		if apart := slices.DeleteFunc(matched, isReached); len(apart) > 0 {
			return r.Vars[reached[0]], r.Vars[apart[0]], true
		}
	}
	return "", "", false
}

// connects returns the variables that an item lets a join find from one another.
func (item *Item) connects() []Var {
	switch {
	case item.Kind == Test && item.Test == value.Equal:
		return slices.Clone(item.Inputs)
	case item.Kind == Evaluate || item.Kind == Aggregate:
		return appendVars(slices.Clone(item.Inputs), item.Out)
	}
	return appendVars(nil, item.Literal.Args...)
}
