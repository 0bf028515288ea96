package lint

import (
	"fmt"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// uncalledFunctions finds the lists that look like calls, in the places where a list is only built or matched:
// in a head or a literal, and as what an aggregate ranges over. Square brackets say that the list is meant.
func (l *linter) uncalledFunctions(w written) {
	seen := map[*edn.Value]bool{} // the branches of an or share their items
	var look func(v *edn.Value, use string)
	look = func(v *edn.Value, use string) {
		switch {
		case seen[v]:
		case looksLikeCall(v):
			list := edn.NewVector(v.Items...)
			l.add(UncalledFunction, w.at(v), w.name, fmt.Sprintf("%s %s %s as a list, and does not call %s", w.title, use, v.Brief(), v.Items[0].Text),
				fmt.Sprintf("to call it, add (evaluate ?result %s) and write ?result here; if the list is meant, write %s", v.Brief(), list.Brief()))
		default:
			for i := range v.Items {
				look(&v.Items[i], use)
			}
		}
		seen[v] = true
	}
	arguments := func(literal *rule.Literal, use string) {
		for _, t := range literal.Args {
			if t.Shape != nil {
				look(t.Shape.Source, use)
			} else if t.Const != nil {
				look(t.Const, use)
			}
		}
	}
	var conjunction func(items []rule.Item)
	conjunction = func(items []rule.Item) {
		for i := range items {
			item := &items[i]
			if item.Implicit {
				look(item.Source, "aggregates")
			}
			arguments(&item.Literal, "matches")
			conjunction(item.Goal)
		}
	}
	for _, items := range w.Form.Branches {
		conjunction(items)
	}
	for i := range w.Form.Heads {
		arguments(&w.Form.Heads[i], "concludes")
	}
}

func looksLikeCall(v *edn.Value) bool {
	if v.Kind != edn.List || len(v.Items) == 0 || v.Items[0].Kind != edn.Symbol {
		return false
	}
	_, isFunction := builtin.Funcs.Named(v.Items[0].Text)
	return isFunction
}
