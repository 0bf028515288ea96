//go:build invariants

package settle

import (
	"context"
	"fmt"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// checks holds each settle against a full walk, and panics at a difference. The
// update path reads only logs, counts and bounds; this is what they must add up to.
type checks struct {
	labels map[jtms.Node]snapshot // of every supported node, at the last commit
}

type snapshot struct {
	rank    jtms.Rank
	barred  jtms.Class
	support string
}

// mostChecked rows keep a test that edits a large knowledge base from taking quadratic time.
const mostChecked = 20000

func violated(format string, args ...any) {
	panic("invariant violated: " + fmt.Sprintf(format, args...))
}

func takeSnapshot(e *Engine) map[jtms.Node]snapshot {
	labels := map[jtms.Node]snapshot{}
	for rel := range e.Program.Relations() {
		for row := range rel.All() {
			n := rel.Node(row)
			if s := e.net.Support(n); e.net.Offered(n) != jtms.Out || s.Informant != jtms.Unsupported {
				labels[n] = snapshot{e.net.Rank(n), e.net.Barred(n), fmt.Sprint(s.Informant, relation.Key(s.Antecedents))}
			}
		}
	}
	return labels
}

func (c *checks) ascending(e *Engine) {
	if e.task.Level < e.level {
		violated("level %x was reopened after %x", e.task.Level, e.level)
	}
}

func (c *checks) kept(e *Engine) {
	if c.labels = nil; e.Program.Store.Rows() > mostChecked {
		return
	}
	c.labels = takeSnapshot(e)
	tombstones := map[jtms.Node]bool{}
	for _, n := range e.Program.Garbage.Tombstones() {
		tombstones[n] = true
	}
	for rel := range e.Program.Relations() {
		for row := range rel.All() {
			if rel.Idle(row) && !e.Program.Store.Layered() && !tombstones[rel.Node(row)] {
				violated("a row of role %d has outlived its support", rel.Role)
			}
			if found, ok := rel.Find(rel.Args(row)); !ok || found != row {
				violated("a row of role %d cannot be found", rel.Role)
			}
		}
	}
	checkCounts(e)
}

func (c *checks) settled(e *Engine) {
	if e.Program.Store.Rows() > mostChecked {
		return
	}
	// An index that gave way would lack rows, and the walk would go on to miss their matches.
	store := e.Program.Store
	defer func(giveWay func() bool) { store.GiveWay = giveWay }(store.GiveWay)
	store.GiveWay = nil

	c.checkLog(e)
	checkCounts(e)
	r := e.Program.NewReader()
	r.Begin(context.Background())
	for rel := range e.Program.Relations() {
		for row := range rel.All() {
			checkSupport(e, r, rel, row)
		}
	}
	for rule := range e.Program.Rules() {
		if !e.chainer.Agenda.Unfinished || !rule.Computes() {
			checkClosed(e, r, rule)
		}
	}
}

// checkLog requires every label that differs from the last commit's to be in the log.
func (c *checks) checkLog(e *Engine) {
	if c.labels == nil {
		return
	}
	logged, labels := map[jtms.Node]bool{}, takeSnapshot(e)
	for change := range e.net.Changes() {
		logged[change.Node] = true
	}
	for _, nodes := range []map[jtms.Node]snapshot{labels, c.labels} {
		for n := range nodes {
			if labels[n] != c.labels[n] && !logged[n] {
				violated("node %d changed and the log does not have it", n)
			}
		}
	}
}

func checkCounts(e *Engine) {
	var counts belief.Counts
	for rel := range e.Program.Relations() {
		census, believed := rel.Census(), 0
		for row := range rel.All() {
			if c := e.net.Class(rel.Node(row)); c != jtms.Out {
				believed++
				if c < census.Weakest || c > census.Strongest {
					violated("class %v is outside its relation's bounds %+v", c, census)
				}
			} else if e.net.Barred(rel.Node(row)) != jtms.Out {
				counts.Defeated++
			}
		}
		tally(&counts, rel.Role, believed)
		if believed != census.Believed {
			violated("a relation has %d beliefs and counts %d", believed, census.Believed)
		}
	}
	if counts != e.counts {
		violated("the totals are %+v and should be %+v", e.counts, counts)
	}
}

// checkSupport requires a row's support to be a match of its rule that gives its class, and to be well-founded.
func checkSupport(e *Engine, r *join.Runner, rel *chain.Relation, row relation.Row) {
	n := rel.Node(row)
	s, c := e.net.Support(n), e.net.Offered(n)
	if told := rel.Told(row).Strength(); told != jtms.Out && rel.HasBest() {
		checkBest(e, r, rel, rel.Args(row), nil)
	} else if c < told {
		violated("node %d is weaker than it was told", n)
	}
	if c == jtms.Out {
		return
	}
	if e.net.Class(n) == jtms.Out {
		defeat := nogood.Recorded(e.Program, n)
		s.Antecedents = s.Antecedents[:len(s.Antecedents)-len(defeat)]
		if slices.ContainsFunc(defeat.Winners(), func(w jtms.Node) bool { return e.net.Class(w) <= c }) {
			violated("%s is defeated by what is no stronger", e.Beliefs.Text(n))
		}
	}
	if s.Informant == chain.Told {
		if told := rel.Told(row).Strength(); told != c && (told == jtms.Out || !rel.HasBest()) {
			violated("node %d is not told at its class", n)
		}
		return
	}
	rule := e.Program.Rule(s.Informant)
	for at, a := range s.Antecedents {
		if ranked := rule.Ranked == nil || rule.Ranked(at); e.net.Class(a) == jtms.Out || ranked && (e.net.Class(a) < c || e.net.Rank(a) >= e.net.Rank(n)) {
			violated("an antecedent of node %d, of role %d, does not outrank it", n, rel.Role)
		}
	}
	other := func(m *join.Match) bool { return !slices.Equal(m.Nodes(), s.Antecedents) }
	if rule == nil || rule.Removed() || rule.Head != rel || rule.Confers(jtms.Monotonic) < c || rule.Concluding(r, rel.Args(row), join.Search{Visit: other, Failed: true}) {
		violated("the support of node %d, of role %d, is no match of its rule", n, rel.Role)
	}
}

// checkBest requires the key of an offer, which is told or comes of a match, to have one value, and that no worse.
func checkBest(e *Engine, r *join.Runner, rel *chain.Relation, offer []value.ID, m *join.Match) {
	last, count := len(offer)-1, 0
	for row := range rel.Like(append(slices.Clone(offer[:last]), value.None)) {
		n, held := rel.Node(row), rel.Args(row)[last]
		if e.net.Class(n) == jtms.Out {
			continue
		}
		count++
		better := map[value.Func]value.Test{value.Min: value.Less, value.Max: value.Greater}[rel.Predicate.Best.Form.Best.By]
		if beaten, _ := r.Values.Test(better, offer[last], held); beaten {
			violated("%s is not the best of its offers", e.Beliefs.Text(n))
		}
		if s := e.net.Support(n); m != nil && held == offer[last] && e.withdrawer.sole(n) && (s.Informant != m.Informant() || !slices.Equal(s.Antecedents, m.Nodes())) {
			violated("%s has two justifications and is not marked", e.Beliefs.Text(n))
		}
	}
	if count != 1 {
		violated("a key with an offer has %d values", count)
	}
}

// checkClosed requires every match of a rule to have been offered at its class.
func checkClosed(e *Engine, r *join.Runner, rule *chain.Rule) {
	if rule.Kind == chain.Failure {
		return
	}
	failed := rule.Lenient()
	rule.All(r, join.Search{Failed: failed, Visit: func(m *join.Match) bool {
		if _, fails := m.Failed(); !fails && rule.Head.HasBest() {
			checkBest(e, r, rule.Head, slices.Clone(m.Head()), m)
			return true
		}
		c := rule.Strength
		for _, a := range m.Nodes() {
			c = min(c, e.net.Class(a))
		}
		n, by := m.Conclusion()
		if e.net.Offered(n) < c {
			violated("a match of a rule of kind %d was not offered at class %v", rule.Kind, c)
		}
		s := e.net.Support(n)
		if e.net.Class(n) != jtms.Out && e.withdrawer.sole(n) && (s.Informant != by || !slices.Equal(s.Antecedents, m.Nodes())) {
			violated("node %d has two justifications and is not marked", n)
		}
		return true
	}})
}
