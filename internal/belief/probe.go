package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// What was never concluded has no record, so a reader that wants to know why runs parts of the written
// rules again, with some variables bound. They go through the planner and the joins that whole rules do.

// Prober compiles the parts of rules that it is asked to run, each once.
type Prober struct {
	// Justification gives the proofs along which a value is traced to its document: by default, those of the view.
	Justification func(jtms.Node) Justification

	view        *View
	compiled    map[probeKey]*join.Query
	alone       map[*rule.Item][]rule.Item // a condition, with any result going to the spare variable
	expressions map[*rule.Expr]*rule.Item  // the evaluate of a part of a condition
	unguarded   map[*Rule][]rule.Item      // the items but for the unknowns
	lists       map[listKey]Outcome        // that an each has ranged over, which may take long to compute
	spelt       map[spelling]*rule.Rule    // declarations, as rules
	locators    map[jtms.Node]*Locator     // of the match that concludes a sentence
}

type probeKey struct {
	first *rule.Item
	count int
	given string // the bound variables
}

// Prober returns a prober that has compiled nothing yet.
func (v *View) Prober() *Prober {
	return &Prober{
		Justification: v.Justification, view: v, compiled: map[probeKey]*join.Query{}, alone: map[*rule.Item][]rule.Item{}, expressions: map[*rule.Expr]*rule.Item{},
		unguarded: map[*Rule][]rule.Item{}, lists: map[listKey]Outcome{}, locators: map[jtms.Node]*Locator{},
	}
}

// A Sort is a sort of match of a rule.
type Sort uint8

// The sorts.
const (
	True      Sort = iota
	Failed         // it might have concluded the goal, since what it could not compute fits anything
	Unblocked      // it would conclude the goal, if no unknown or nearer denial stood in the way
)

func headOf(r *Rule) *rule.Literal { return &r.Premise.Form.Heads[r.Concl] }

// Unify returns the bindings that make the head of a written rule fit a pattern, if any do.
func (p *Prober) Unify(r *Rule, goal Pattern) (Bindings, bool) {
	b, head := p.Start(r.Premise.Form), headOf(r)
	for i, t := range head.Args {
		if v := goal.Args[i]; v != value.None && !b.match(t, v) || goal.term(i).Shape != nil && !b.align(t, goal.shapes, goal.term(i)) {
			return b, false
		}
	}
	for i := range head.Builders { // a map that is built has no other keys
		if item := &head.Builders[i]; b.Value(item.Out) != value.None && !b.Try(item).Holds {
			return b, false
		}
	}
	return b, true
}

// align binds what a head builds to the values that a goal's pattern has in the same places, and reports whether they can agree.
func (b Bindings) align(built rule.Term, goal *shapes, pattern rule.Term) bool {
	if built.Const != nil {
		return goal.Clone().match(pattern, b.Value(built))
	}
	same := map[rule.Var]rule.Var{pattern.Var: built.Var}
	for _, wanted := range pattern.Parts() {
		from, reached := same[wanted.From]
		for _, part := range built.Parts() {
			if !reached || part.From != from || part.Func != wanted.Func || len(part.Args) == 0 || b.Value(part.Args[0]) != b.Value(wanted.Args[0]) {
				continue
			}
			if v := goal.Value(wanted.To); v == value.None {
				same[wanted.To.Var] = part.To.Var
			} else if !b.match(part.To, v) {
				return false
			}
		}
	}
	return true
}

// Search yields the antecedents of each match of some sort by which a rule would conclude a pattern. They are good until the next.
func (p *Prober) Search(sort Sort, r *Rule, goal Pattern) iter.Seq[[]jtms.Node] {
	return func(yield func([]jtms.Node) bool) {
		visit := func(m *join.Match) bool { return yield(m.Nodes()) }
		switch {
		case sort == Unblocked && r.Kind == chain.Inheritance && r.Strength == jtms.Default && goal.Ground():
			r.Unblocked(p.view.Runner, goal.Args, join.Search{Visit: visit})
		case !IsWritten(r):
		case sort == Failed && (r.Failure == nil || r.Failure.Head.Census().Believed == 0):
		case sort == Unblocked && len(p.items(sort, r)) == len(r.Items):
		default:
			p.concluding(sort, Justification{Rule: r}, goal, visit)
		}
	}
}

// items returns those of a rule that a sort of match must satisfy.
func (p *Prober) items(sort Sort, r *Rule) []rule.Item {
	if sort != Unblocked {
		return r.Items
	}
	if p.unguarded[r] == nil {
		p.unguarded[r] = slices.DeleteFunc(slices.Clone(r.Items), func(item rule.Item) bool { return item.Kind == rule.Unknown })
	}
	return p.unguarded[r]
}

// concluding visits the matches of some sort of a written rule whose head fits a pattern: those with the antecedents of j, if it has any.
func (p *Prober) concluding(sort Sort, j Justification, goal Pattern, visit func(*join.Match) bool) {
	items := p.items(sort, j.Rule)
	b, fits := p.Unify(j.Rule, required(sort, j.Rule, goal))
	if !fits {
		return
	}
	if len(j.Antecedents) > 0 {
		b, items = b.Matched(items, j.Antecedents...), conditions(items)
	}
	b.run(items, join.Search{Failed: sort == Failed, Visit: func(m *join.Match) bool {
		found := p.concluded(j.Rule, m)
		_, failed := m.Failed()
		return failed != (sort == Failed) || !goal.Fits(found.Args) || sort == Unblocked && p.view.Better(found) != jtms.None || visit(m)
	}})
}

// required returns a goal with those arguments open that a match of some sort need not give.
func required(sort Sort, r *Rule, goal Pattern) Pattern {
	if sort != Failed {
		return goal
	}
	goal.shapes = nil
	for i, t := range headOf(r).Args {
		if slices.ContainsFunc(r.Items, func(item rule.Item) bool { return slices.Contains(item.Computed(), t.Var) }) {
			goal = goal.With(i, value.None)
		}
	}
	return goal
}

// Bind returns the bindings that the literals and each each of a written rule make in a match of some sort, which has the
// antecedents of j and concludes a goal. If there is no longer such a match, the elements are those that fit the goal.
func (p *Prober) Bind(sort Sort, j Justification, goal Pattern) Bindings {
	items := j.Rule.Items
	b := p.Start(j.Rule.Premise.Form).Matched(items, j.Antecedents...)
	if !hasEach(items) {
		return b
	}
	found := false
	p.concluding(sort, j, goal, func(m *join.Match) bool {
		b.TakeElements(items, m)
		found = true
		return false
	})
	if head, fits := p.Unify(j.Rule, goal); fits && !found {
		for i := range items {
			for _, v := range items[i].Computed() {
				if items[i].Each {
					b.Values[v] = head.Values[v]
				}
			}
		}
	}
	return b
}

// Conclusion returns the first sentence that fits a goal, of those that a true match of a written rule concludes.
func (p *Prober) Conclusion(j Justification, goal Pattern) Pattern {
	found := goal
	p.concluding(True, j, goal, func(m *join.Match) bool {
		found = p.concluded(j.Rule, m)
		return false
	})
	return found
}

// concluded returns the head of a match of a written rule.
func (p *Prober) concluded(r *Rule, m *join.Match) Pattern {
	return Pattern{Name: r.Head.Predicate.Name, Denied: r.Head.Denied, Args: seq.Map(headOf(r).Args, func(t rule.Term) value.ID {
		if t.Var == rule.NoVar {
			return p.view.Values.Intern(t.Const)
		}
		return m.Value(t.Var)
	})}
}
