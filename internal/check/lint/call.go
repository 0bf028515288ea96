package lint

import (
	"fmt"
	"slices"

	"github.com/tms/tms/internal/lang/builtin"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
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
			if !item.Implicit && !seen[item.Source] && (item.Kind == rule.Evaluate || item.Kind == rule.Test) {
				seen[item.Source] = true
				l.misspeltCalls(w, item)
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

// misspeltCalls finds the lists that an item's expressions build, inside square or curly brackets, and that start with nearly the name of a function.
func (l *linter) misspeltCalls(w written, item *rule.Item) {
	var look func(e *rule.Expr)
	look = func(e *rule.Expr) {
		if v := e.Source; e.Func == value.MakeList && v != nil && v.Kind == edn.List && v.Items[0].Kind == edn.Symbol && e.Args[0].Term.Const != nil {
			name, list := v.Items[0].Text, edn.NewVector(v.Items...)
			advice := fmt.Sprintf("each must be the whole expression of an evaluate; if the list is meant, write %s", list.Brief())
			near, ok := rule.Nearest(name, slices.Values(builtin.Funcs.Names("")))
			if name != "each" {
				advice = fmt.Sprintf("did you mean %s? If the list is meant, write %s", near, list.Brief())
			}
			if ok || name == "each" {
				l.add(UncalledFunction, w.at(v), w.name, fmt.Sprintf("%s builds %s as a list, and calls nothing", w.title, v.Brief()), advice)
			}
		}
		for i := range e.Args {
			look(&e.Args[i])
		}
	}
	look(&item.Expr)
	look(&item.Left)
	look(&item.Right)
}

func looksLikeCall(v *edn.Value) bool {
	if v.Kind != edn.List || len(v.Items) == 0 || v.Items[0].Kind != edn.Symbol {
		return false
	}
	_, isFunction := builtin.Funcs.Named(v.Items[0].Text)
	return isFunction
}
