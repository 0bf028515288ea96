package resolve

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/resolve/cover"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// dilemmas are the standing dilemmas as a problem for package cover. Its first items are
// the choices: the weakest members, in the order of their printed forms. The rest are
// what else could fall with a choice and matter: stronger members, and the defeasible
// beliefs that members rest on. So a dilemma that only follows from another costs nothing.
type dilemmas struct {
	cover.Problem
	Standing
	*belief.View

	items      map[jtms.Node]int
	nodes      []jtms.Node       // by item
	concluders []*belief.Premise // by item: the least rule with a match that concludes it, or nil

	// reachesDown says that a choice may follow by genl from a sentence that would be
	// defeated with it. Otherwise a firm belief cannot fall, and is not looked into.
	reachesDown bool

	generals map[*belief.Relation][]*belief.Relation
}

// mostSupports bounds the justifications that are followed from one belief. One with more
// is taken to stand until it is itself given up.
const mostSupports = 256

// newDilemmas states the problem, unless the view is stopped first.
func newDilemmas(v *belief.View) *dilemmas {
	d := &dilemmas{View: v, generals: map[*belief.Relation][]*belief.Relation{}}
	standing := make([]belief.Nogood, 0, v.Counts().Nogoods)
	var weakest []jtms.Node
	for n := range v.Nogoods() {
		if !v.Spend(len(n.Members)) {
			return d
		}
		c := v.Weakest(n.Members)
		if c == jtms.Monotonic {
			d.Conflicts += n.Count()
			continue
		}
		d.Dilemmas, standing = d.Dilemmas+n.Count(), append(standing, n)
		weakest = slices.AppendSeq(weakest, seq.Filter(slices.Values(n.Members), func(m jtms.Node) bool { return v.Class(m) == c }))
	}
	slices.Sort(weakest)
	weakest = slices.Compact(weakest)
	d.items, d.Items, d.Constraints = make(map[jtms.Node]int, len(weakest)), make([]cover.Item, 0, len(weakest)), make([]cover.Constraint, 0, len(standing))
	inTime := func(jtms.Node) bool { return v.Spend(16) }
	for _, n := range v.First(len(weakest), seq.Filter(slices.Values(weakest), inTime)).Sorted() {
		i := d.item(n)
		d.Items[i].Choice = true
	}
	for _, n := range standing {
		c := cover.Constraint{Tie: n.Tie, Members: make([]int, 0, len(n.Members))}
		for _, member := range n.Members {
			if v.Class(member) != jtms.Monotonic {
				c.Members = append(c.Members, d.item(member))
			}
		}
		slices.Sort(c.Members)
		d.Constraints = append(d.Constraints, c)
	}
	d.reachesDown = slices.ContainsFunc(d.nodes, func(n jtms.Node) bool { return v.RelationAt(n).MayHaveSubtypes() })
	for i := 0; i < len(d.nodes) && v.Spend(16); i++ {
		above, supports := d.above(d.nodes[i]), d.supports(i)
		d.Items[i].Above, d.Items[i].Supports = above, supports
	}
	return d
}

func (d *dilemmas) item(n jtms.Node) int {
	i, ok := d.items[n]
	if !ok {
		i = len(d.nodes)
		d.items[n] = i
		d.nodes, d.concluders, d.Items = append(d.nodes, n), append(d.concluders, nil), append(d.Items, cover.Item{})
	}
	return i
}

// above returns the choices that are generalisations of n: what defeats one of those defeats n.
func (d *dilemmas) above(n jtms.Node) []int {
	rel := d.RelationAt(n)
	if len(rel.Supers) == 0 {
		return nil
	}
	generals, ok := d.generals[rel]
	if !ok {
		generals = rel.Generalisations()[1:]
		d.generals[rel] = generals
	}
	d.Spend(len(generals))
	return seq.Pick(generals, func(general *belief.Relation) (int, bool) {
		i, ok := d.items[d.Lookup(d.Literal(n).Named(general.Predicate.Name))]
		return i, ok && d.Items[i].Choice
	})
}

// supports returns the antecedents that could fall, for each justification of an item. It
// returns nil if some justification has none. The results of guards are left out, since only a what-if can move them.
func (d *dilemmas) supports(i int) [][]int {
	var found [][]jtms.Node
	item := d.nodes[i]
	args, anchored := d.Literal(item).Args, d.Premises.IsTold(item)
	for r := range d.RelationAt(item).ConcludersOf(args) {
		for nodes := range d.Derivations(r, args) {
			if least := d.concluders[i]; least == nil || least != r.Premise && d.Premises.Label(r.Premise).Compare(d.Premises.Label(least).Place) < 0 {
				d.concluders[i] = r.Premise
			}
			if !anchored {
				fallible := slices.DeleteFunc(slices.Clone(nodes), func(n jtms.Node) bool { return d.Class(n) == jtms.Monotonic })
				found = append(found, fallible)
				anchored = len(fallible) == 0 || len(found) > mostSupports
			}
			if anchored {
				break
			}
		}
	}
	for j := 0; j < len(found) && !anchored && !d.reachesDown; j++ {
		found[j] = slices.DeleteFunc(found[j], func(n jtms.Node) bool { return d.Status(n) == belief.Firm })
		anchored = len(found[j]) == 0
	}
	if anchored || found == nil {
		return nil
	}
	return seq.Map(found, func(antecedents []jtms.Node) []int { return seq.Map(antecedents, d.item) })
}
