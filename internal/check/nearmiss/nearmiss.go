// Package nearmiss finds the literals that read an empty relation by mistake: a misspelt
// predicate or function, or a function that the program does not have. Such a literal never
// matches, so a rule that denies with it is silent and a guard that reads it is open.
//
// Only a predicate that is undefined is suspect: nothing has told or concluded it, and no
// declaration or schema names it. No row is read, so the cost goes with the rules alone. Any reader may call it.
package nearmiss

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// A Miss is the first literal that reads a suspect predicate.
type Miss struct {
	Premise         *belief.Premise // nil for a query
	Pos             edn.Pos
	Name            string
	Message, Advice string
}

// A use is a literal in the body of a rule, a nogood or a query.
type use struct {
	premise *belief.Premise
	*rule.Literal
}

// uses yields the literals of the premises and then of the queries, those of goals included.
func uses(premises iter.Seq[*belief.Premise], queries []*rule.Rule) iter.Seq[use] {
	return func(yield func(use) bool) {
		for pr := range premises {
			if pr.Form != nil && !walk(pr, yield, pr.Form.Branches...) {
				return
			}
		}
		for _, q := range queries {
			if !walk(nil, yield, q.Branches...) {
				return
			}
		}
	}
}

func walk(pr *belief.Premise, yield func(use) bool, conjunctions ...[]rule.Item) bool {
	for _, items := range conjunctions {
		for i := range items {
			if items[i].Kind == rule.Match && !yield(use{pr, &items[i].Literal}) || !walk(pr, yield, items[i].Goal) {
				return false
			}
		}
	}
	return true
}

// undefined returns the first use of each undefined predicate.
func undefined(b *belief.Base, all iter.Seq[use]) (first []use) {
	seen := map[string]bool{}
	for u := range all {
		if pred := b.Predicate(b.Interned.Lookup(u.Pred)); pred != nil && pred.Defined() {
			continue
		}
		if name := u.Pred.String(); !seen[name] && b.Premises.Schemas.Of(name) == nil && !rule.Reserved(name) {
			seen[name], first = true, append(first, u)
		}
	}
	return first
}

func (u use) miss(message, advice string) Miss {
	name := u.Pred.String()
	schema := "(" + name
	for i := range u.Args {
		schema += fmt.Sprintf(" [arg%d :any]", i+1)
	}
	return Miss{u.premise, u.Pred.Pos, name, "nothing tells or concludes " + name + message,
		fmt.Sprintf("%s If %s is a predicate that may be empty, add (set/schema %s))", advice, name, schema)}
}

// Functions is the names of a program's host functions.
type Functions index

// NewFunctions prepares some names for comparison.
func NewFunctions(names iter.Seq[string]) Functions { return Functions(newIndex(names)) }

// Misses returns the undefined predicates of some premises and queries that are nearly functions.
func (f Functions) Misses(b *belief.Base, premises []*belief.Premise, queries ...*rule.Rule) (misses []Miss) {
	if len(f) == 0 || len(premises)+len(queries) == 0 {
		return nil
	}
	for _, u := range undefined(b, uses(slices.Values(premises), queries)) {
		if u.Pred.Kind != edn.Symbol { // no keyword is ever a call
			continue
		}
		if near := index(f).near(u.Pred.Text); len(near) > 0 {
			misses = append(misses, u.miss("", "did you mean the function "+near[0]+"?"))
		}
	}
	return unlessInContexts(b, misses)
}

// unlessInContexts drops the misses of the predicates that some context defines.
func unlessInContexts(b *belief.Base, misses []Miss) []Miss {
	return slices.DeleteFunc(misses, func(m Miss) bool { return b.Premises.Contexts.Defines(m.Name) })
}

// Final returns the misses of a knowledge base that will be told nothing more, and of some
// queries on it: the undefined predicates whose names are each, end in a question mark, or are nearly
// that of a predicate which no rule reads. They are incomplete if the view has been stopped.
func Final(v *belief.View, queries ...*rule.Rule) []Miss {
	return Among(v, v.Premises.Rules(), queries...)
}

// Among is [Final] for the literals of only some premises.
func Among(v *belief.View, premises iter.Seq[*belief.Premise], queries ...*rule.Rule) (misses []Miss) {
	suspects := undefined(v.Base, uses(premises, queries))
	if len(suspects) == 0 {
		return nil
	}
	unread := unreadRelations(v.Base)
	names := newIndex(maps.Keys(unread))
	for i := 0; i < len(suspects) && v.Spend(64); i++ {
		u, name := suspects[i], suspects[i].Pred.String()
		near := slices.DeleteFunc(names.near(name), func(other string) bool {
			concluders, ok := unread[other][len(u.Args)]
			return !ok || allRead(concluders, name)
		})
		switch {
		case name == "each":
			misses = append(misses, u.miss("", "to go through a list, write (evaluate ?element (each LIST))."))
		case len(near) > 0:
			misses = append(misses, u.miss(", and no rule reads "+near[0], "did you mean "+near[0]+"?"))
		case strings.HasSuffix(name, "?"):
			misses = append(misses, u.miss(", and there is no such function", "a host function exists only in the Go program that registers it."))
		}
	}
	return unlessInContexts(v.Base, misses)
}

// allRead reports whether there are some rules, and each reads a name. What only they conclude
// is meant to differ from it, as in (implies (approve ?x) (approved ?x)).
func allRead(rules []*belief.Premise, name string) bool {
	other := func(u use) bool { return u.Pred.String() != name }
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(pr *belief.Premise) bool { return walk(pr, other, pr.Form.Branches...) })
}

// unreadRelations returns those that have beliefs, rules or a schema and that no rule reads,
// by name and arity, each with the rules that conclude it.
func unreadRelations(b *belief.Base) map[string]map[int][]*belief.Premise {
	read, unread := map[string]bool{}, map[string]map[int][]*belief.Premise{}
	add := func(name string, arity int, concluders ...*belief.Premise) {
		if unread[name] == nil {
			unread[name] = map[int][]*belief.Premise{}
		}
		unread[name][arity] = append(unread[name][arity], concluders...)
	}
	for u := range uses(b.Premises.Rules(), nil) {
		read[u.Pred.String()] = true
	}
	for rel := range b.Relations() {
		if rel.Census().Believed > 0 {
			add(b.Name(rel.Predicate), rel.Arity())
		}
	}
	for pr := range b.Premises.Schemas.All() {
		add(pr.Form.Schema.Predicate, len(pr.Form.Schema.Columns))
	}
	for pr := range b.Premises.Rules() {
		if head := pr.Declaration.Definition().Head; head != nil && head.Object {
			read[b.Name(pr.Subject)] = true
		} else if pr.Form != nil {
			for _, head := range pr.Form.Heads {
				add(head.Pred.String(), len(head.Args), pr)
			}
		}
	}
	maps.DeleteFunc(unread, func(name string, _ map[int][]*belief.Premise) bool { return read[name] || rule.Reserved(name) })
	return unread
}
