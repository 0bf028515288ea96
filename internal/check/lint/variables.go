package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// singletons finds the variables that are written once. One that names what an aggregate
// ranges over reads better than _, so it is reported only if it looks like a slip.
func (l *linter) singletons(w written) {
	type use struct {
		*edn.Value
		aggregated bool
	}
	var first []use
	counts := map[string]int{}
	var walk func(v *edn.Value, aggregated bool) // no deeper than the reader lets a form nest
	walk = func(v *edn.Value, aggregated bool) {
		if v.Kind == edn.Symbol && strings.HasPrefix(v.Text, "?") {
			if counts[v.Text]++; counts[v.Text] == 1 {
				first = append(first, use{v, aggregated})
			}
		}
		for i := range v.Items {
			walk(&v.Items[i], aggregated || i == len(v.Items)-1 && v.Items[0].Kind == edn.Symbol && strings.HasPrefix(v.Items[0].Text, "agg/"))
		}
	}
	walk(&w.Form.Source, false)
	names := seq.Times(len(first), func(i int) string { return first[i].Text[1:] })
	for _, u := range first {
		if counts[u.Text] > 1 || strings.HasPrefix(u.Text, "?_") || !l.Spend(len(names)) {
			continue
		}
		advice := fmt.Sprintf("if any value will do, write _ or ?_%s", u.Text[1:])
		if near, ok := rule.Nearest(u.Text[1:], slices.Values(names)); ok {
			advice = fmt.Sprintf("did you mean ?%s? Or, %s", near, advice)
		} else if u.aggregated {
			continue
		}
		l.add(Singleton, w.at(u.Value), w.name, fmt.Sprintf("%s is used only once in %s, so it joins nothing", u.Text, w.title), advice)
	}
}

// crossProduct finds a body whose parts share no variable, but for three idioms: a
// parameter, a table of fallbacks, and a nogood that compares its members.
func (l *linter) crossProduct(w written) {
	if _, _, found := w.Form.Unjoined(); !found || l.isFallback(w) {
		return
	}
	if w.IsNogood() && slices.ContainsFunc(w.Form.Branches[0], func(item rule.Item) bool { return item.Kind == rule.Test }) {
		return
	}
	rest := rule.Rule{Vars: w.Form.Vars}
	for _, items := range w.Form.Branches {
		rest.Branches = append(rest.Branches, slices.DeleteFunc(slices.Clone(items), func(item rule.Item) bool { return l.isParameter(w, &item, items) }))
	}
	if a, b, found := rest.Unjoined(); found {
		l.add(CrossProduct, w.place, w.name, fmt.Sprintf("nothing joins %s to %s, so %s tries every pair of them", a, b, w.title),
			"share a variable between the two parts, unless every pair is meant")
	}
}

// isParameter reports whether an item is a literal with one belief to match, such as
// (limit ?most), whose variables are only for tests and expressions.
func (l *linter) isParameter(w written, item *rule.Item, branch []rule.Item) bool {
	if item.Kind != rule.Match || l.believed(&item.Literal) != 1 {
		return false
	}
	return !slices.ContainsFunc(item.Literal.Vars(), func(v rule.Var) bool {
		matched, read := 0, false
		for i := range branch {
			if read = read || slices.Contains(branch[i].Inputs, v); slices.Contains(branch[i].Literal.Vars(), v) {
				matched++
			}
		}
		return w.Form.Vars[v] != "_" && (matched > 1 || !read)
	})
}

// isFallback reports whether a rule gives defeasible values to a functional predicate, and drops no named variable.
func (l *linter) isFallback(w written) bool {
	if w.Strength == jtms.Monotonic || len(w.Form.Heads) != 1 {
		return false
	}
	head := w.Form.Heads[0]
	for v, name := range w.Form.Vars {
		if name != "_" && !slices.Contains(head.Vars(), rule.Var(v)) {
			return false
		}
	}
	rel := l.RelationOf(&head)
	return rel != nil && !rel.Denied && slices.ContainsFunc(rel.Predicate.Declarations, func(pr *belief.Premise) bool {
		def := pr.Declaration.Definition()
		return def.Keyed && def.Governs(rel.Arity())
	})
}
