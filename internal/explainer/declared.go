package explainer

import (
	"iter"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A declaration has rules only for the relations that exist, so its misses are read from its definition.

// declarations returns those that could conclude g, but for the genl edges, which may be very many.
func (x *reader) declarations(g belief.Pattern) (found []*belief.Premise) {
	pred := x.Predicate(g.Name)
	if pred == nil || g.Denied {
		return nil
	}
	for _, pr := range pred.Declarations {
		def := pr.Declaration.Definition()
		if def.Inherits && pr.Argument < len(g.Args) || def.Head != nil && !def.Head.Object && def.Governs(len(g.Args)) {
			found = append(found, pr)
		}
	}
	for _, r := range x.Concluders(g) {
		if head := r.Premise.Declaration.Definition().Head; head != nil && head.Object && r.Premise.Declaration != rule.Genl {
			found = append(found, r.Premise)
		}
	}
	return found
}

// instance returns a literal of a declaration's body, given that its head is g.
func instance(pr *belief.Premise, t rule.Template, g belief.Pattern) belief.Pattern {
	p := g.Named(pr.Subject.Name)
	if t.Object {
		p.Name = pr.Object.Name
	}
	if t.Vars == nil {
		return p
	}
	head := pr.Declaration.Definition().Head.Vars
	columns := make([]int, len(t.Vars))
	for i, v := range t.Vars {
		columns[i] = slices.Index(head, v)
	}
	return p.Picking(columns)
}

// pair returns the goal (name a b), where a or b may be value.None.
func pair(name, a, b value.ID) belief.Pattern {
	return belief.Pattern{Name: name, Args: []value.ID{a, b}, Vars: []string{"?x", "?y"}}
}

func (x *reader) genl(specific, general value.ID) belief.Pattern {
	return pair(x.Values.Intern(&edn.Value{Kind: edn.Symbol, Text: rule.Genl.String()}), specific, general)
}

// edgesTo yields the believed (genl S P) for g's predicate P.
func (x *reader) edgesTo(g belief.Pattern) iter.Seq[jtms.Node] {
	return seq.Filter(x.Matching(x.genl(value.None, g.Name)), func(n jtms.Node) bool { return !g.Denied && x.Literal(n).Args[0] != g.Name })
}

// rankedKey is the key of a node, with those that are favoured ahead of all others.
func (x *reader) rankedKey(favoured bool, n jtms.Node) []byte {
	if favoured {
		return slices.Insert(x.Key(n), 0, 0)
	}
	return x.Key(n)
}

// subtypes returns the first k told genl edges up to g's predicate. Those come first that
// lead down to the most promising subtype: one that is defeated, or else that a rule concludes.
func (w *whyNot) subtypes(g belief.Pattern, k int) *least.List[*belief.Premise] {
	promising, edges := least.New[value.ID](1), least.New[*belief.Premise](k)
	for n := range w.edgesTo(g) {
		sub := g.Named(w.Literal(n).Args[0])
		if defeated := w.Lookup(sub) != jtms.None; defeated || slices.ContainsFunc(w.Concluders(sub), belief.IsWritten) {
			promising.Offer(w.rankedKey(defeated, n), sub.Name)
		}
	}
	lows := promising.Sorted()
	for n := range w.edgesTo(g) {
		if pr := w.Premises.Declared(n); pr != nil {
			leads := len(lows) > 0 && (lows[0] == pr.Subject.Name || w.Lookup(w.genl(lows[0], pr.Subject.Name)) != jtms.None)
			edges.Offer(w.rankedKey(leads, n), pr)
		}
	}
	return edges
}

// sayDeclared says what the declarations that could conclude g lack, but for those that are covered.
func (w *whyNot) sayDeclared(g belief.Pattern) {
	room, cut := w.roomHere(3, 1)
	edges := w.subtypes(g, room)
	for _, pr := range edges.Sorted() {
		w.sayWouldGive(pr, g)
	}
	w.sayMore(edges.Omitted(), "subtype", cut)
	for _, pr := range w.declarations(g) {
		switch def := pr.Declaration.Definition(); {
		case w.covered[pr]:
		case !def.Inherits && !def.Body[0].Link:
			w.sayWouldGive(pr, g)
		case !g.Ground():
		case !def.Inherits:
			w.sayNoChain(pr, g)
		case !w.subjects[w.at].claim:
			w.sayNoClaim(pr, g)
		}
	}
}

// sayWouldGive says that a declaration lacks its body, unless that only leads back.
func (w *whyNot) sayWouldGive(pr *belief.Premise, g belief.Pattern) {
	from := seq.Map(pr.Declaration.Definition().Body, func(t rule.Template) int { return w.citeGoal(instance(pr, t, g)) })
	if !slices.Contains(from, w.at) && !slices.Contains(from, int(w.subjects[w.at].parent)) {
		w.say(explain.Reason{Kind: explain.Missing, Text: w.premise(pr).Label + " would give it, from", Rule: w.premise(pr), From: from})
	}
}

// needing returns the reason that a declaration has one sentence and lacks another.
func needing(pr *explain.Premise, given string, step int) explain.Reason {
	text := pr.Label + " has " + given + ", but needs"
	return explain.Reason{Kind: explain.Missing, Text: text, Rule: pr, From: []int{step}, Detail: &explain.Detail{Given: []string{given}}}
}

// neighbours returns the values that the believed matches of a pair have for its variable.
// Those come first that make g a believed or defeated sentence, when put at one of its arguments.
func (w *whyNot) neighbours(from belief.Pattern, k int, g belief.Pattern, at int) *least.List[value.ID] {
	found, column := least.New[value.ID](k), slices.Index(from.Args, value.None)
	for n := range w.Matching(from) {
		if args := w.Literal(n).Args; w.Believes(n) && args[0] != args[1] {
			found.Offer(w.rankedKey(w.Lookup(g.With(at, args[column])) != jtms.None, n), args[column])
		}
	}
	return found
}

// sayNoChain says how far transitivity gets. It follows a chain no further than to what defeat has cut from it.
func (w *whyNot) sayNoChain(pr *belief.Premise, g belief.Pattern) {
	room, cut := w.room(5)
	next, declaration := w.neighbours(g.With(1, value.None), room, g, 0), w.premise(pr)
	var reached []string
	for _, via := range next.Sorted() {
		if n := w.Lookup(g.With(0, via)); w.Barred(n) != jtms.Out {
			w.say(needing(declaration, w.Print(g.With(1, via)), w.cite(n)))
			return
		}
		reached = append(reached, w.value(via))
	}
	from, to, leads := w.value(g.Args[0]), w.value(g.Args[1]), "nowhere"
	if len(reached) > 0 {
		leads = "only to " + prose.And(reached, next.Omitted())
	}
	text := declaration.Label + " finds no chain from " + from + " to " + to + ": " + from + " leads " + leads
	w.say(explain.Reason{Kind: explain.Unmet, Text: text, Rule: declaration, Detail: omitting(next.Omitted(), cut)})
}

// sayNoClaim says which claims inheritance would take g from, along one argument.
func (w *whyNot) sayNoClaim(pr *belief.Premise, g belief.Pattern) {
	declaration, along := w.premise(pr), pair(pr.Object.Name, g.Args[pr.Argument], value.None)
	if pr.Declaration.Definition().Inverse {
		slices.Reverse(along.Args)
	}
	room, cut := w.room(2)
	sources := w.neighbours(along, room, g, pr.Argument)
	if sources.Seen == 0 {
		text := declaration.Label + " has nothing to inherit it from, for want of " + w.Print(along)
		w.say(explain.Reason{Kind: explain.Unmet, Text: text, Rule: declaration})
	}
	for _, source := range sources.Sorted() {
		given, claim := w.Print(along.With(slices.Index(along.Args, value.None), source)), g.With(pr.Argument, source)
		r := needing(declaration, given, w.citeGoal(claim))
		if w.Believes(w.Lookup(claim)) {
			r.Kind, r.Text = explain.Unmet, declaration.Label+" has "+given+", but does not pass on what is itself only inherited:"
		}
		w.subjects[r.From[0]].claim = true
		w.say(r)
	}
	w.sayMore(sources.Omitted(), "inheritable claim", cut)
}
