package doubt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A Path leads from a tie or a failure to a belief that it puts in doubt.
type Path struct {
	// Failure is the failed match that it starts from, of a rule or a nogood. If that is None,
	// its first link is a contested belief.
	Failure jtms.Node
	Links   []Link // the last is the belief itself
}

// A Link is a sentence that may go the other way: a belief that may fall, or another sentence that may hold.
type Link struct {
	Relation *chain.Relation
	Args     []string  // abridged, or empty for the failed value
	Belief   jtms.Node // None if it is one that may hold
	Because  Because   // of the link before, or of the failure
}

// Because is how a link follows from the one before it.
type Because uint8

// The ways that doubt spreads. The first two keep its direction, and the others reverse it.
const (
	Supports Because = iota // the one before is an antecedent, or the failed match would have concluded this
	General                 // the one before is a generalisation of this, so what defeats that defeats this
	Blocks                  // it matches an unknown of this, or undercuts its inheritance
	Defeats                 // it makes a nogood with this
	Counts                  // it is a member of an aggregate of this, which may then give another value
	Competes                // it is another value for the key of this, where only the best is believed
)

// A trace searches breadth first, from a belief towards the causes of its doubt, so it finds a shortest path.
type trace struct {
	bounds
	queue  []join.Fact
	effect map[join.Fact]effect
	at     join.Fact

	origin  jtms.Node // a failed match, once one is found,
	because Because   // and how the fact in hand follows from it
}

type effect struct {
	on      join.Fact
	because Because
}

// Trace returns a path to the doubtful belief n. It returns false only if r is stopped.
func (d *Doubts) Trace(r *join.Runner, n jtms.Node) (path Path, ok bool) {
	d.read(r, func(b bounds) { path, ok = b.pathTo(n) })
	return path, ok
}

func (b bounds) pathTo(n jtms.Node) (Path, bool) {
	start := join.Fact{Node: n}
	t := trace{bounds: b, queue: []join.Fact{start}, effect: map[join.Fact]effect{start: {}}}
	for i := 0; i < len(t.queue) && b.runner.Spend(16); i++ {
		if t.at = t.queue[i]; !t.at.Supposed && b.marks.of(t.at.Node) == contested {
			return t.path(Supports), true
		}
		known := len(t.queue)
		t.expand()
		if t.origin != jtms.None {
			return t.path(t.because), true
		}
		t.order(t.queue[known:])
	}
	return Path{}, false
}

// order sorts facts as they are printed, so that a path does not depend on the order of rows.
func (t *trace) order(facts []join.Fact) {
	keys := make(map[join.Fact]string, len(facts))
	for _, f := range facts {
		keys[f] = t.key(f)
	}
	slices.SortStableFunc(facts, func(a, b join.Fact) int { return strings.Compare(keys[a], keys[b]) })
}

func (t *trace) key(f join.Fact) string {
	rel, args := t.supposed.sentence(f)
	if rel.Predicate != nil {
		args = append([]value.ID{rel.Predicate.Name}, args...)
	}
	return strings.Join(seq.Map(args, func(v value.ID) string {
		if v == value.Failed {
			return ""
		}
		return string(abridge.AppendKey(nil, t.runner.Values, v))
	}), " ")
}

// path follows the effects from the fact in hand. A hidden row stands for the sentence that it is about, or for none.
func (t *trace) path(because Because) Path {
	path := Path{Failure: t.origin}
	for f := t.at; f.Node != jtms.None; f = t.effect[f].on {
		rel, args := t.supposed.sentence(f)
		if rel.Predicate != nil {
			link := Link{Relation: rel, Args: seq.Map(args, t.text), Because: because}
			if !f.Supposed {
				link.Belief = f.Node
			}
			if last := len(path.Links) - 1; last < 0 || !link.repeats(path.Links[last]) {
				path.Links = append(path.Links, link)
			}
			because = Supports
		}
		because = max(because, t.effect[f].because)
	}
	return path
}

func (l Link) repeats(before Link) bool {
	return l.Because == Supports && l.Relation.Predicate == before.Relation.Predicate && l.Relation.Denied == before.Relation.Denied && slices.Equal(l.Args, before.Args)
}

func (t *trace) text(v value.ID) string {
	if v == value.Failed {
		return ""
	}
	return abridge.String(t.runner.Values, v)
}

func (t *trace) cause(f join.Fact, because Because) {
	if _, seen := t.effect[f]; !seen {
		t.effect[f], t.queue = effect{t.at, because}, append(t.queue, f)
	}
}

// failed notes a failed match as the origin, if the beliefs have it and it is the least so far.
func (t *trace) failed(r *chain.Rule, m *join.Supposition, because Because) {
	failure := cmp.Or(r.Twin, r).Failure
	if !m.Failed() || failure == nil {
		return
	}
	n := nodeOf(failure.Head, m.Head(nil, &failure.Query))
	if t.net.Class(n) != jtms.Out && (t.origin == jtms.None || t.key(join.Fact{Node: n}) < t.key(join.Fact{Node: t.origin})) {
		t.origin, t.because = n, because
	}
}

func (t *trace) weakened(n jtms.Node) bool { return t.marks.class(n) < t.net.Class(n) }

func (t *trace) expand() {
	if t.at.Supposed {
		t.expandPossible(t.supposed.locate(t.at.Node))
		return
	}
	rel, row := t.program.Locate(t.at.Node)
	if rel.Role == chain.Results {
		t.expandGuard(t.result(rel, row))
		return
	}
	if t.marks.excluded.all.At(t.at.Node) {
		c, _ := t.strongest(rel, row)
		t.threats(rel, row, c, t.expandThreat)
		for open := range t.openers(rel, row) { // the first may be open only because this is in doubt
			t.cause(open, Competes)
		}
	}
	s := t.net.Support(t.at.Node)
	for _, a := range s.Antecedents {
		if t.weakened(a) {
			t.cause(join.Fact{Node: a}, Supports)
		}
	}
	if s.Informant != chain.Told {
		t.openGuards(s, t.expandGuard)
	}
}

// expandThreat looks behind a nogood that the belief in hand, or a generalisation, may complete.
func (t *trace) expandThreat(c *clause, m *join.Supposition) bool {
	supposed := false
	for _, f := range m.Facts() {
		if f.Supposed {
			supposed = true
			t.cause(f, Defeats)
		}
	}
	t.failed(c.Rule, m, Defeats)
	if supposed || m.Failed() {
		return true
	}
	rel, args := t.supposed.sentence(t.at)
	for _, general := range t.nogoods.Threats(rel) {
		if f := (join.Fact{Node: nodeOf(general, args)}); slices.Contains(m.Facts(), f) {
			t.cause(f, General)
		}
	}
	return true
}

// expandGuard looks behind the open matches of a guard's goal. A match of beliefs may go, with any
// that is in doubt; another may come, with its sentences that are not believed. An unknown makes a
// belief fall only by a match that comes, and another sentence hold only by one that goes.
func (t *trace) expandGuard(guard *join.Clause, inputs []value.ID) bool {
	because := Blocks
	if guard.Aggregate() {
		because = Counts
	}
	unbelieved := func(f join.Fact) bool { return t.belief(f) == jtms.None }
	return t.openMatches(guard, inputs, func(m *join.Supposition) bool {
		comes := slices.ContainsFunc(m.Facts(), unbelieved)
		if !guard.Aggregate() && comes == t.at.Supposed {
			return true
		}
		for _, f := range m.Facts() {
			if unbelieved(f) {
				t.cause(f, because)
			} else if !comes && t.open(f) {
				t.cause(join.Fact{Node: t.belief(f)}, because)
			}
		}
		return true
	})
}

// expandPossible looks behind each match that makes a sentence possible, and behind its defeat.
func (t *trace) expandPossible(v *shadow, args []value.ID) {
	class := t.possibly(0, t.at)
	if n := nodeOf(v.of, args); t.net.Barred(n) != jtms.Out {
		for _, winner := range nogood.Recorded(t.program, n).Winners() {
			if t.marks.class(winner) <= class && t.weakened(winner) {
				t.cause(join.Fact{Node: winner}, Defeats)
			}
		}
	}
	if v.of.HasBest() && t.doubtedValue(v.of, args) != jtms.None {
		t.cause(join.Fact{Node: t.doubtedValue(v.of, args)}, Competes)
	}
	for _, c := range v.concluders {
		visit := func(m *join.Supposition) bool {
			if head, ok := conclusion(nil, c.Rule, m); ok && c.Rule.Confers(m.Strength()) >= class && slices.Equal(head, args) {
				t.expandMatch(c, m)
			}
			return true
		}
		if !c.Rule.Removed() {
			concluding(c.Suppose(t.runner, join.Supposing{Tables: t.supposed.tableOf, Class: t.possibly, Guard: t.guardOf(c.Rule), Visit: visit}), c.Rule, args).Run()
		}
	}
}

func (t *trace) expandMatch(c *clause, m *join.Supposition) {
	t.failed(c.Rule, m, Supports)
	for _, f := range m.Facts() {
		if f.Supposed {
			t.cause(f, Supports)
		}
	}
	for _, guard := range c.Guards {
		if inputs := m.Inputs(nil, guard); !slices.Contains(inputs, value.Failed) {
			t.expandGuard(guard, inputs)
		}
	}
}
