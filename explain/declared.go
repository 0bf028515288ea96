package explain

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A declaration has rules only for the relations that exist, so its misses are read
// from the declaration itself.

// declarations returns those about g's predicate that could conclude it.
func (x *Explainer) declarations(g *goal) []*chain.Premise {
	pred := x.p.FindPredicate(g.name)
	if pred == nil || g.denied {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pred.Declarations), func(pr *chain.Premise) bool {
		if pr.Inherits() {
			return pr.Argument >= len(g.args)
		}
		return len(g.args) != 2 || pr.Declaration != rule.Symmetric && pr.Declaration != rule.Transitive
	})
}

var genl = edn.Value{Kind: edn.Symbol, Text: rule.Genl.String()}

// pair returns the goal (name a b), where a or b may be value.None.
func pair(name, a, b value.ID) *goal {
	return &goal{name, false, []value.ID{a, b}, []string{"?x", "?y"}}
}

// eachSubtype visits the believed (genl S P) for g's predicate P, with S, and reports whether it got to the end.
func (x *Explainer) eachSubtype(g *goal, visit func(n jtms.Node, sub value.ID) bool) bool {
	return g.denied || x.each(pair(x.r.Values.Intern(&genl), value.None, g.name), func(n jtms.Node, args []value.ID) bool {
		return args[0] == g.name || visit(n, args[0])
	})
}

// subtypes returns the first k told genl edges up to g's predicate. Those come first that
// lead down to the most promising subtype: one that is defeated, or else that a rule concludes.
func (x *Explainer) subtypes(g *goal, k int) *least[*chain.Premise] {
	promising, edges := newLeast[value.ID](1), newLeast[*chain.Premise](k)
	x.eachSubtype(g, func(n jtms.Node, sub value.ID) bool {
		if defeated := x.find(g.named(sub)) != jtms.None; defeated || slices.ContainsFunc(x.concluders(g.named(sub)), isWritten) {
			promising.offer(x.rankedKey(defeated, n), func() value.ID { return sub })
		}
		return true
	})
	lows := promising.sorted()
	x.eachSubtype(g, func(n jtms.Node, sub value.ID) bool {
		if pr := x.e.Rules.Declared(n); pr != nil {
			leads := len(lows) > 0 && (lows[0] == sub || x.find(pair(x.r.Values.Intern(&genl), lows[0], sub)) != jtms.None)
			edges.offer(x.rankedKey(leads, n), func() *chain.Premise { return pr })
		}
		return true
	})
	return edges
}

func isWritten(r *chain.Rule) bool { return r.Kind == chain.Written }

// sayDeclared says what the declarations that could conclude g lack, but for those that have been told of.
func (x *Explainer) sayDeclared(g *goal, told map[*chain.Premise]bool) {
	room, cut := x.room(1)
	if x.atRoot() {
		room, cut = x.room(3)
	}
	edges := x.subtypes(g, room)
	for _, pr := range edges.sorted() {
		x.sayWouldGive(pr, g.named(pr.Subject.Name))
	}
	x.sayMore(edges.omitted(), "subtype", cut)
	for _, pr := range x.declarations(g) {
		switch {
		case told[pr]:
		case pr.Declaration == rule.Symmetric:
			x.sayWouldGive(pr, &goal{g.name, false, []value.ID{g.args[1], g.args[0]}, []string{g.vars[1], g.vars[0]}})
		case !g.ground():
		case pr.Declaration == rule.Transitive:
			x.sayNoChain(pr, g)
		case !x.subjects[x.at].claim:
			x.sayNoClaim(pr, g)
		}
	}
}

// sayWouldGive says that a declaration lacks one sentence, unless that only leads back.
func (x *Explainer) sayWouldGive(pr *chain.Premise, from *goal) {
	step, w := x.citeGoal(from), x.premise(pr)
	if step != x.at && step != int(x.subjects[x.at].parent) {
		x.say(Reason{Kind: Missing, Text: w.Label + " would give it, from", Rule: w, From: []int{step}})
	}
}

// needing returns the reason that a declaration has one sentence and lacks another.
func needing(pr *Premise, given string, step int) Reason {
	text := pr.Label + " has " + given + ", but needs"
	return Reason{Kind: Missing, Text: text, Rule: pr, From: []int{step}, Detail: &Detail{Given: []string{given}}}
}

// steppingStones returns the values that the believed matches of a pair have for its
// variable. Those for which next gives a believed or defeated sentence come first.
func (x *Explainer) steppingStones(from *goal, k int, next func(value.ID) *goal) *least[value.ID] {
	stones, column := newLeast[value.ID](k), slices.Index(from.args, value.None)
	x.each(from, func(n jtms.Node, args []value.ID) bool {
		if x.net.Class(n) != jtms.Out && args[0] != args[1] {
			stones.offer(x.rankedKey(x.find(next(args[column])) != jtms.None, n), func() value.ID { return args[column] })
		}
		return true
	})
	return stones
}

// sayNoChain says how far transitivity gets. It follows a chain no further than to what defeat has cut from it.
func (x *Explainer) sayNoChain(pr *chain.Premise, g *goal) {
	w, start := x.premise(pr), pair(g.name, g.args[0], value.None)
	room, cut := x.room(5)
	next := func(via value.ID) *goal { return g.with(0, via) }
	stones := x.steppingStones(start, room, next)
	var reached []string
	for _, via := range stones.sorted() {
		if n := x.find(next(via)); x.net.Barred(n) != jtms.Out {
			x.say(needing(w, x.goalText(g.with(1, via)), x.cite(n)))
			return
		}
		reached = append(reached, x.r.Values.String(via))
	}
	from, to := x.r.Values.String(g.args[0]), x.r.Values.String(g.args[1])
	leads := "nowhere"
	if len(reached) > 0 {
		leads = "only to " + listed(reached, stones.omitted())
	}
	text := w.Label + " finds no chain from " + from + " to " + to + ": " + from + " leads " + leads
	x.say(Reason{Kind: Unmet, Text: text, Rule: w, Detail: omitting(stones.omitted(), cut)})
}

// sayNoClaim says which claims inheritance would take g from, along one argument.
func (x *Explainer) sayNoClaim(pr *chain.Premise, g *goal) {
	w, heir := x.premise(pr), g.args[pr.Argument]
	along := func(source value.ID) *goal {
		if pr.Declaration == rule.TransitiveInArgInverse {
			return pair(pr.Object.Name, source, heir)
		}
		return pair(pr.Object.Name, heir, source)
	}
	claim := func(source value.ID) *goal { return g.with(pr.Argument, source) }
	room, cut := x.room(2)
	sources := x.steppingStones(along(value.None), room, claim)
	if sources.seen == 0 {
		text := w.Label + " has nothing to inherit it from, for want of " + x.goalText(along(value.None))
		x.say(Reason{Kind: Unmet, Text: text, Rule: w})
	}
	for _, source := range sources.sorted() {
		given := x.goalText(along(source))
		r := needing(w, given, x.citeGoal(claim(source)))
		if n := x.find(claim(source)); x.net.Class(n) != jtms.Out {
			r.Kind, r.Text = Unmet, w.Label+" has "+given+", but does not pass on what is itself only inherited:"
		}
		x.subjects[r.From[0]].claim = true
		x.say(r)
	}
	x.sayMore(sources.omitted(), "inheritable claim", cut)
}
