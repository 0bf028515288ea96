package doubt

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// firm brings the marks up to date, given the possible sentences. It first doubts all that rests
// on a suspect, and then makes firm again what has a firm support and no threat.
type firm struct {
	*pass

	suspects []jtms.Node // perhaps less firm than they are marked
	doubted  []jtms.Node // their dependents are yet to be suspected
	retries  []jtms.Node // perhaps firmer than they are marked
	raised   []jtms.Node // made firmer, and not yet joined
	refused  []jtms.Node // results of guards that were retried in vain
	before   changes

	tracer  chain.Tracer
	located []relation.Row
}

// doubtable reports whether the rows of a relation can be in doubt.
func doubtable(rel *chain.Relation) bool {
	return rel.Role != chain.Demands && rel.Role != chain.Failures && rel.Role != chain.Nogoods && rel.Role != chain.Patterns
}

func (f *firm) pending() bool { return len(f.suspects)+len(f.doubted)+len(f.retries) > 0 }

// suspect notes that n may be more or less firm than it is marked.
func (f *firm) suspect(n jtms.Node) {
	if !f.frozen {
		f.suspects = append(f.suspects, n)
	}
}

// reconsider notes that n may have a firmer support.
func (f *firm) reconsider(n jtms.Node) {
	if m := f.marks.of(n); m != clean && m != contested && f.marks.class(n) < f.net.Class(n) {
		f.retries = append(f.retries, n)
	}
}

// contest marks a member of a standing nogood.
func (f *firm) contest(n jtms.Node) {
	if !f.marks.inDoubt(n) {
		f.doubted = append(f.doubted, n)
	}
	f.set(n, contested, jtms.Support{})
}

func (f *firm) set(n jtms.Node, m mark, witness jtms.Support) {
	f.marks.excluded.set(exclusion{node: n})
	if m == f.marks.of(n) {
		return
	}
	if rel, _ := f.program.Locate(n); f.supposed.isRelevant(rel) {
		f.before = append(f.before, entry{n, f.marks.class(n)})
	}
	f.marks.set(n, m, witness)
}

func (f *firm) settle() {
	f.blocked.forget()
	for len(f.suspects)+len(f.doubted) > 0 && f.runner.Err() == nil {
		f.each(f.suspects, f.doubt)
		f.suspects = f.suspects[:0]
		f.spread()
	}
	for f.restore() { // the members of an aggregate may have been doubted only for the moment
		f.retries, f.refused = f.refused, f.retries
	}
	f.refused = f.refused[:0]
	for _, e := range f.before.drain() {
		if is := f.marks.class(e.node); is != e.was {
			f.firmChanged(e.node, is < e.was)
		}
	}
}

// each visits some nodes until the work is stopped, and loads their labels a few at a time, so that the cache misses overlap.
func (f *firm) each(nodes []jtms.Node, visit func(jtms.Node)) {
	for some := range slices.Chunk(nodes, slab.Together) {
		f.net.Touch(some)
		if !f.runner.Spend(8 * len(some)) {
			return
		}
		for _, n := range some {
			visit(n)
		}
	}
}

// restore makes firmer what it can, and reports whether there was any.
func (f *firm) restore() (some bool) {
	for len(f.retries) > 0 && f.runner.Err() == nil {
		slices.Sort(f.retries)
		f.each(slices.Compact(f.retries), f.retry)
		f.retries, some = f.retries[:0], some || len(f.raised) > 0
		f.chain()
	}
	return some
}

func (f *firm) doubt(n jtms.Node) {
	rel, row := f.program.Locate(n)
	switch m := f.marks.of(n); {
	case f.net.Class(n) == jtms.Out || !doubtable(rel) || m == clean && f.isClean(rel, row):
		return
	case statusOf(m) == Firm:
		f.set(n, unfirm, jtms.Support{})
		f.doubted = append(f.doubted, n)
	}
	f.retries = append(f.retries, n)
}

// isClean reports whether a belief needs no mark.
func (f *firm) isClean(rel *chain.Relation, row relation.Row) bool {
	n := rel.Node(row)
	c := f.net.Class(n)
	return f.restsOnClean(n) && f.storedClass(rel, row) == c && !nogood.Contested(f.runner, rel, row) && !f.isOpen(rel, row) &&
		f.threats(rel, row, c, func(*clause, *join.Supposition) bool { return false })
}

func (f *firm) restsOnClean(n jtms.Node) bool {
	return !slices.ContainsFunc(f.net.Support(n).Antecedents, func(a jtms.Node) bool { return f.marks.of(a) != clean })
}

// spread suspects what rests on the beliefs that have just been put in doubt.
func (f *firm) spread() {
	f.doubted = slices.DeleteFunc(f.doubted, func(n jtms.Node) bool {
		rel, _ := f.program.Locate(n)
		f.suspectWitnessed(n)
		return len(rel.Triggers) == len(rel.Clashes)
	})
	slices.Sort(f.doubted)
	if f.net.Linked() || !f.tracer.Trace(f.program, f.runner, f.doubted, func(r *chain.Rule) bool { return doubtable(r.Head) }, f.suspectClean) {
		f.each(f.doubted, func(n jtms.Node) {
			for dependent := range f.net.Dependents(n) {
				f.suspectClean(dependent)
			}
		})
	}
	f.doubted = f.doubted[:0]
}

func (f *firm) suspectClean(n jtms.Node) {
	if f.marks.of(n) == clean {
		f.suspects = append(f.suspects, n)
	}
}

// suspectWitnessed suspects the beliefs whose witnesses name n.
func (f *firm) suspectWitnessed(n jtms.Node) {
	if f.marks.witnessed > 0 {
		f.suspects = slices.AppendSeq(f.suspects, f.marks.witnesses.Dependents(n))
	}
}

func (f *firm) retry(n jtms.Node) {
	rel, row := f.program.Locate(n)
	was := f.marks.class(n)
	if was == f.net.Class(n) {
		return
	}
	if was == jtms.Out && nogood.Contested(f.runner, rel, row) {
		f.set(n, contested, jtms.Support{})
		return
	}
	c, witness := f.strongest(rel, row)
	if c <= was {
		if was == jtms.Out {
			f.set(n, unfirm, jtms.Support{})
		}
		if rel.Role == chain.Results {
			f.refused = append(f.refused, n)
		}
		return
	}
	switch threat := f.threat(rel, row, c); {
	case threat.excluded:
		f.set(n, unfirm, jtms.Support{})
		f.marks.excluded.set(threat)
		return
	case c == f.net.Class(n) && f.restsOnClean(n) && f.storedClass(rel, row) == c:
		f.set(n, clean, jtms.Support{})
	default:
		f.set(n, unfirm+c, witness)
	}
	f.raised = append(f.raised, n)
}

// threat says whether a belief that has a firm support at class c is to be left out all
// the same, and whether every threat to it could be circular.
func (f *firm) threat(rel *chain.Relation, row relation.Row, c jtms.Class) exclusion {
	open := f.isOpen(rel, row)
	e := exclusion{node: rel.Node(row), excluded: open, circular: open}
	f.threats(rel, row, c, func(_ *clause, m *join.Supposition) bool {
		supposed := slices.ContainsFunc(m.Facts(), func(f join.Fact) bool { return f.Supposed })
		// No edge leads from a rival to a best value, so the loops do not show that its open key may be what makes the rival possible.
		e.excluded, e.circular = true, supposed && (rel.HasBest() || m.Strength() == jtms.Default && f.loops().Through(rel.VertexOf(rel.Args(row))))
		return e.circular
	})
	if e.circular && f.lenient {
		f.spared, e = append(f.spared, e.node), exclusion{node: e.node}
	}
	return e
}

// chain retries the beliefs that may be supported by those just made firmer.
func (f *firm) chain() {
	for rel, rows := range f.program.Runs(f.raised, &f.located) {
		for t, fit := range rel.TriggersOf(rows...) {
			if !f.Among(t.Rule.Head) {
				continue
			}
			t.Rule.Through(f.runner, t.At, join.Search{
				Admit: func(_ int, n jtms.Node) bool { return f.marks.class(n) >= t.Rule.Floor },
				Visit: func(m *join.Match) bool {
					n, _ := m.Conclusion()
					f.reconsider(n)
					return true
				},
			}, fit.Rows...)
		}
	}
	f.raised = f.raised[:0]
}
