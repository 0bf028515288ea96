package nogood

import (
	"cmp"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// A challenge only expels. The beliefs that it takes out belong to later levels,
// where they are offered again and [Finder.Defeats] has the last word, so it may
// safely expel too many but never too few.

// MayDefeat reports whether a new belief of rel at class c could defeat a standing one.
func (f *Finder) MayDefeat(rel *chain.Relation, c jtms.Class) bool {
	return c > f.weakest && len(rel.Clashes) > 0
}

// Challenge expels the beliefs that rows of rel, which are newly of class c, help to defeat.
func (f *Finder) Challenge(rel *chain.Relation, c jtms.Class, rows []relation.Row) {
	for t, fit := range rel.ClashesOf(rel, rows...) {
		if slices.ContainsFunc(t.Rule.Reads, func(member *chain.Relation) bool { return mayLose(member, c) }) {
			f.challenge(t, fit.Rows)
		}
	}
}

func mayLose(rel *chain.Relation, c jtms.Class) bool {
	census := rel.Census()
	return census.Believed > 0 && census.Weakest < c || rel.MayHaveSubtypes()
}

func isEdge(r *chain.Rule) bool { return r.Kind == chain.Genl }

// challenge matches rows that are out as well: a member may be withdrawn for the
// moment while a belief below it stands. So it asks the host nothing.
func (f *Finder) challenge(t chain.Trigger, rows []relation.Row) {
	if t.Rule.Kind == chain.Tie && len(rows) > 1 {
		rel := t.Rule.Reads[0]
		rows = seq.DistinctBy(rows, func(row relation.Row) string { return relation.Key(rel.Args(row)[:rel.Arity()-1]) })
	}
	t.Rule.Through(f.runner, t.At, join.Search{Admit: anyRow, Visit: f.judge, NoHost: true}, rows...)
}

func anyRow(int, jtms.Node) bool { return true }

// judge expels, at and below each member of a match, what is weaker than all the others.
func (f *Finder) judge(m *join.Match) bool {
	for _, member := range m.Nodes() {
		others := jtms.Monotonic
		for _, other := range m.Nodes() {
			if other != member {
				others = min(others, f.p.Store.Net.Class(other))
			}
		}
		if others > f.weakest {
			f.expelBelow(member, others)
		}
	}
	return true
}

// expelBelow expels a sentence and its specialisations by genl, where they are weaker than c.
func (f *Finder) expelBelow(top jtms.Node, c jtms.Class) {
	net := &f.p.Store.Net
	var seen map[jtms.Node]bool
	for stack := append(make([]jtms.Node, 0, 8), top); len(stack) > 0; {
		n := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; net.Class(n) != jtms.Out && net.Class(n) < c {
			net.Expel(n)
		}
		rel, row := f.p.Locate(n)
		for edge := range rel.ConcludersOf(rel.Args(row)) {
			if !f.runner.Spend(1) || !isEdge(edge) {
				continue
			}
			sub := edge.Reads[0]
			if found, ok := sub.Find(rel.Args(row)); ok && !seen[sub.Node(found)] {
				seq.Put(&seen, sub.Node(found), true)
				stack = append(stack, sub.Node(found))
			}
		}
	}
}

// ChallengeFresh expels the beliefs that new nogoods and genl edges may defeat. It is
// for the start of a settle, before any belief has moved.
func (f *Finder) ChallengeFresh() {
	if f.weakest == jtms.Monotonic {
		return
	}
	for _, r := range f.p.Fresh() {
		switch {
		case r.Removed() || r.Twin != nil:
		case r.Kind == chain.Clash:
			r.All(f.runner, join.Search{Visit: f.judge})
		case r.Kind == chain.Tie:
			rel := r.Reads[0]
			class := func(row relation.Row) jtms.Class { return f.p.Store.Net.Class(rel.Node(row)) }
			strongestFirst := slices.SortedStableFunc(rel.All(), func(a, b relation.Row) int { return cmp.Compare(class(b), class(a)) })
			f.challenge(chain.Trigger{Rule: r}, strongestFirst)
		case isEdge(r) && r.Reads[0].Census().Believed > 0 && len(f.Threats(r.Head)) > 0:
			for row := range r.Reads[0].All() {
				f.expelBelow(r.Reads[0].Node(row), jtms.Monotonic)
			}
		}
	}
}
