package settle

import (
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/cover"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// dilemmas are the standing dilemmas as a problem for package cover. Its first items are
// the choices: the weakest members, in the order of their printed forms. The rest are
// what else could fall with a choice and matter: stronger members, and the defeasible
// beliefs that members rest on. So a dilemma that only follows from another costs nothing.
type dilemmas struct {
	cover.Problem
	Standing
	engine *Engine
	reader *join.Runner

	items      map[jtms.Node]int
	nodes      []jtms.Node      // by item
	concluders []*chain.Premise // by item: the least rule with a match that concludes it, or nil
	texts      []string         // by choice

	// reachesDown says that a choice may follow by genl from a sentence that would be
	// defeated with it. Otherwise a firm belief cannot fall, and is not looked into.
	reachesDown bool

	generals map[*chain.Relation][]*chain.Relation
	labels   map[*chain.Premise]Label
}

// mostSupports bounds the justifications that are followed from one belief. One with more
// is taken to stand until it is itself given up.
const mostSupports = 256

// dilemmas states the problem, unless the reader is stopped first.
func (e *Engine) dilemmas(reader *join.Runner) *dilemmas {
	d := &dilemmas{
		engine: e, reader: reader,
		generals: map[*chain.Relation][]*chain.Relation{}, labels: map[*chain.Premise]Label{},
	}
	if e.counts.Nogoods == 0 {
		return d
	}
	standing := make([]nogood.Nogood, 0, e.counts.Nogoods)
	var weakest []jtms.Node
	for n := range nogood.Standing(e.Program) {
		if !reader.Spend(len(n.Members)) {
			return d
		}
		c := n.Class(e.Program)
		if c == jtms.Monotonic {
			d.Conflicts += n.Count()
			continue
		}
		d.Dilemmas, standing = d.Dilemmas+n.Count(), append(standing, n)
		for _, member := range n.Members {
			if e.net.Class(member) == c {
				weakest = append(weakest, member)
			}
		}
	}
	d.Constraints = make([]cover.Constraint, 0, len(standing))
	d.addChoices(weakest)
	for _, n := range standing {
		c := cover.Constraint{Tie: n.Tie, Members: make([]int, 0, len(n.Members))}
		for _, member := range n.Members {
			if e.net.Class(member) != jtms.Monotonic {
				c.Members = append(c.Members, d.item(member))
			}
		}
		slices.Sort(c.Members)
		d.Constraints = append(d.Constraints, c)
	}
	d.reachesDown = d.anySpecialised()
	for i := 0; i < len(d.nodes) && reader.Spend(16); i++ {
		above, supports := d.above(d.nodes[i]), d.supports(i)
		d.Items[i].Above, d.Items[i].Supports = above, supports
	}
	return d
}

func (d *dilemmas) addChoices(nodes []jtms.Node) {
	type printed struct {
		text string
		node jtms.Node
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	all := make([]printed, len(nodes))
	var text []byte
	for i := 0; i < len(all) && d.reader.Spend(16); i++ {
		text = d.engine.AppendText(text[:0], nodes[i])
		all[i] = printed{string(text), nodes[i]}
	}
	slices.SortFunc(all, func(a, b printed) int { return strings.Compare(a.text, b.text) })
	d.items = make(map[jtms.Node]int, len(all))
	d.Items, d.texts = make([]cover.Item, 0, len(all)), make([]string, len(all))
	d.nodes, d.concluders = make([]jtms.Node, 0, len(all)), make([]*chain.Premise, 0, len(all))
	for i, p := range all {
		item := d.item(p.node)
		d.Items[item].Choice, d.texts[i] = true, p.text
	}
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

// anySpecialised reports whether a genl edge leads to the relation of some item.
func (d *dilemmas) anySpecialised() bool {
	seen := map[*chain.Relation]bool{}
	for _, n := range d.nodes {
		if rel, _ := d.engine.Program.Locate(n); !seen[rel] {
			if seen[rel] = true; slices.ContainsFunc(rel.Concluders, func(r *chain.Rule) bool { return r.Kind == chain.Genl }) {
				return true
			}
		}
	}
	return false
}

// above returns the choices that are generalisations of n: what defeats one of those defeats n.
func (d *dilemmas) above(n jtms.Node) (choices []int) {
	rel, row := d.engine.Program.Locate(n)
	if len(rel.Supers) == 0 {
		return nil
	}
	generals, ok := d.generals[rel]
	if !ok {
		generals = nogood.Generalisations(rel)[1:]
		d.generals[rel] = generals
	}
	d.reader.Spend(len(generals))
	for _, general := range generals {
		if found, ok := general.Find(rel.Args(row)); ok {
			if i, ok := d.items[general.Node(found)]; ok && d.Items[i].Choice {
				choices = append(choices, i)
			}
		}
	}
	return choices
}

// supports returns the antecedents that could fall, for each justification of an item. It
// returns nil if some justification has none.
func (d *dilemmas) supports(i int) [][]int {
	e := d.engine
	rel, row := e.Program.Locate(d.nodes[i])
	if len(rel.Concluders) == 0 {
		return nil
	}
	var found [][]jtms.Node
	anchored, matched := rel.Told(row).Strength() != jtms.Out, false
	search := join.Search{Visit: func(m *join.Match) bool {
		if matched = true; !anchored {
			fallible := d.fallible(m.Nodes())
			found = append(found, fallible)
			anchored = len(fallible) == 0 || len(found) > mostSupports
		}
		return !anchored
	}}
	for r := range rel.ConcludersOf(rel.Args(row)) {
		matched = false
		r.Concluding(d.reader, rel.Args(row), search)
		if least := &d.concluders[i]; matched && (*least == nil || e.precedes(r.Premise, *least)) {
			*least = r.Premise
		}
	}
	for j := 0; j < len(found) && !anchored && !d.reachesDown; j++ {
		found[j] = slices.DeleteFunc(found[j], func(n jtms.Node) bool { return e.Status(d.reader, n) == Firm })
		anchored = len(found[j]) == 0
	}
	if anchored {
		return nil
	}
	supports := make([][]int, len(found))
	for j, antecedents := range found {
		for _, n := range antecedents {
			supports[j] = append(supports[j], d.item(n))
		}
	}
	return supports
}

// fallible leaves out what is monotonic, and the results of guards, which only a what-if can move.
func (d *dilemmas) fallible(antecedents []jtms.Node) (nodes []jtms.Node) {
	for _, n := range antecedents {
		if rel, _ := d.engine.Program.Locate(n); rel.Predicate != nil && d.engine.net.Class(n) != jtms.Monotonic {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
