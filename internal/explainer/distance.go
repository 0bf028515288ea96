package explainer

// The misses of a goal are ranked by the edits that each would take, all the way down. That is an estimate. What
// can be told takes one edit, and what only rules give takes as many as its own nearest miss. The goals below the
// misses are gathered breadth first, in the order of their printed forms, until a budget is spent. Their distances
// are then the least fixpoint, so a miss gains nothing by needing the goal itself.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// The bounds of an estimate. Effort is counted in sentences that are looked at.
const (
	mostBindings = 32           // equally near attempts on one rule that are weighed
	goalEffort   = 32           // for taking up a goal, and for each of its rules
	rankEffort   = 2 * breadth  // for ranking the misses of one goal
	wholeEffort  = 16 * breadth // for one explanation
)

// distance is how far something is from holding. An edit outweighs any number of odd values.
type distance int64

const (
	oddValue   distance = 1 // one that a fact to tell would be the first to have in its column
	oneEdit    distance = 1 << 20
	unexplored          = 2 * oneEdit // a goal that the budget does not reach
	hopeless            = oneEdit << 20
)

// An estimator ranks the misses of one explanation.
type estimator struct {
	missSearch
	asked []value.ID // the values of the question, which are not odd

	needs    map[string]*need
	tellable map[*belief.Relation]bool
	usual    map[columnValue]bool
}

type columnValue struct {
	in     *belief.Relation
	column int
	value  value.ID
}

// A need is a goal that only rules can give.
type need struct {
	goal     belief.Pattern
	key      string
	ways     []way
	explored bool
	effort   int // that exploring it took
}

// A way is what an attempt leaves to do: some edits, and some needs.
type way struct {
	edits distance
	needs []*need
}

func (w way) distance(of map[*need]distance) distance {
	sum := w.edits
	for _, n := range w.needs {
		sum += of[n]
	}
	return min(sum, hopeless)
}

// rank gives each miss of g its distance, and makes it the attempt that has the least.
func (e *estimator) rank(g belief.Pattern, misses []miss) {
	if len(misses) == 0 || len(misses) == 1 && len(misses[0].rivals) == 0 {
		return
	}
	ways := seq.Map(misses, func(m miss) []way { return e.ways(m, g) })
	distances := e.distances(e.need(g), slices.Concat(ways...))
	for i := range misses {
		m, each := &misses[i], seq.Map(ways[i], func(w way) distance { return w.distance(distances) })
		m.distance = slices.Min(each)
		if rival := slices.Index(each, m.distance) - 1; rival >= 0 {
			m.attempt, m.rivals[rival] = m.rivals[rival], m.attempt
		}
	}
}

// distances returns those of the needs below some ways to a goal, which may not lead back to it.
func (e *estimator) distances(goal *need, ways []way) map[*need]distance {
	of, effort := map[*need]distance{goal: hopeless}, 0
	var explored []*need
	for len(ways) > 0 {
		var level []*need
		for _, w := range ways {
			for _, n := range w.needs {
				if _, met := of[n]; !met {
					of[n], level = unexplored, append(level, n)
				}
			}
		}
		slices.SortFunc(level, func(a, b *need) int { return strings.Compare(a.key, b.key) })
		ways = nil
		for _, n := range level {
			if effort < rankEffort && e.explore(n) {
				of[n], effort = hopeless, effort+n.effort
				explored, ways = append(explored, n), append(ways, n.ways...)
			}
		}
	}
	for changed := true; changed && e.Spend(len(of)); {
		changed = false
		for _, n := range slices.Backward(explored) {
			for _, w := range n.ways {
				if d := w.distance(of); d < of[n] {
					of[n], changed = d, true
				}
			}
		}
	}
	return of
}

// explore finds the ways to a need, once, and reports false if there is no effort left for that.
func (e *estimator) explore(n *need) bool {
	if n.explored || e.looked >= wholeEffort {
		return n.explored
	}
	before := e.looked
	for m := range e.all(n.goal, nil) {
		n.ways, e.looked = append(n.ways, e.ways(m, n.goal)...), e.looked+goalEffort
	}
	if slices.ContainsFunc(n.ways, func(w way) bool { return w.edits == oneEdit && w.needs == nil }) {
		n.ways = []way{{edits: oneEdit}} // nothing is nearer
	}
	e.looked += goalEffort
	n.explored, n.effort = true, e.looked-before
	return true
}

func (e *estimator) need(g belief.Pattern) *need {
	key := e.Print(g)
	identity := key + relation.Key(g.Args) // large values may print alike
	if e.needs[identity] == nil {
		seq.Put(&e.needs, identity, &need{goal: g, key: key})
	}
	return e.needs[identity]
}

// ways returns that of a miss of g, and then those of its first few rivals.
func (e *estimator) ways(m miss, g belief.Pattern) []way {
	head, _ := e.start(m.rule, g)
	attempts := append([]attempt{m.attempt}, m.rivals[:min(len(m.rivals), mostBindings-1)]...)
	return seq.Map(attempts, func(a attempt) (w way) {
		for i := range m.rule.Items {
			switch item, price := &m.rule.Items[i], a.items[i].price; {
			case price == 0:
			case price == lacking:
				e.lack(&w, a.Pattern(&item.Literal))
			case price == astray:
				w.edits += oneEdit + oddValue
			case item.Kind != rule.Match && item.Goal == nil && head.Ready(item) && !dependsOnResult(item, a, head):
				w.edits = hopeless // it is false of the goal itself, whatever is told
			default:
				w.edits += oneEdit
			}
		}
		if w.needs == nil {
			w.edits = max(w.edits, oneEdit) // an offer that lacks nothing has a better one to beat
		}
		return w
	})
}

// dependsOnResult reports whether the body has bound what a condition must give.
func dependsOnResult(item *rule.Item, a, head attempt) bool {
	bound := func(v rule.Var) bool { return v != rule.NoVar && a.Values[v] != head.Values[v] }
	return belief.Computes(item) && (bound(item.Out.Var) || slices.ContainsFunc(item.Out.Parts(), func(p rule.Part) bool { return bound(p.To.Var) }))
}

// lack adds a goal to what a way leaves to do.
func (e *estimator) lack(w *way, g belief.Pattern) {
	if !e.mayTell(g) {
		if n := e.need(g); !slices.Contains(w.needs, n) {
			w.needs = append(w.needs, n)
		}
		return
	}
	w.edits += oneEdit
	for column, v := range g.Args {
		// The fact that a relation of one column lacks always has a new value.
		if v != value.None && len(g.Args) > 1 && !slices.Contains(e.asked, v) && !e.isUsual(g, column) {
			w.edits += oddValue
		}
	}
}

// mayTell reports whether one fact would give a goal: its relation has told facts, or a subtype, or no written rule.
func (e *estimator) mayTell(g belief.Pattern) bool {
	rel := e.Relation(g)
	may, known := e.tellable[rel]
	if !known && rel != nil {
		may = !slices.ContainsFunc(rel.Concluders, belief.IsWritten) || belief.Any(rel.Premises()) || belief.Any(e.edgesTo(g))
		seq.Put(&e.tellable, rel, may)
	}
	return may || rel == nil
}

// isUsual reports whether some sentence of a goal's relation has the same value in a column.
func (e *estimator) isUsual(g belief.Pattern, column int) bool {
	key := columnValue{e.Relation(g), column, g.Args[column]}
	usual, known := e.usual[key]
	if !known {
		usual = e.Occurs(g.Open(len(g.Args)).With(column, key.value))
		seq.Put(&e.usual, key, usual)
	}
	return usual
}

// compareMisses orders them by distance, then by what each leaves unmet in its own rule, and then as the rules are written.
func (x *reader) compareMisses(a, b miss) int {
	at, bt := x.rule(a.rule).Place, x.rule(b.rule).Place
	order := cmp.Or(
		cmp.Compare(a.distance, b.distance), cmp.Compare(a.price, b.price), cmp.Compare(len(b.matched()), len(a.matched())),
		strings.Compare(at.Source, bt.Source), cmp.Compare(at.Line, bt.Line))
	if order != 0 {
		return order
	}
	return x.Premises.CompareRules(a.rule, b.rule)
}
