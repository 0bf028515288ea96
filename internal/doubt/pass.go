package doubt

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A pass brings both labellings up to date, by turns.
//
// The order of work that makes belief unique would make them unique too, but for one thing: a
// default may be threatened by a rival that is possible only because that default is in doubt.
// Doubt must not hold itself up so. A pass is therefore lenient at first, and lifts every threat
// that could be circular. What that leaves has no needless doubt, and from there doubt only grows.
type pass struct {
	bounds
	firm       firm
	possible   possible
	propagator propagator
	relevance  relevance

	frozen  bool // the marks are right, and others may be reading them
	lenient bool
	spared  []jtms.Node // beliefs whose threats have been lifted

	looping *strata.Loops
	version uint64 // of the program, when looping was worked out
}

// reset drops the work in hand.
func (w *pass) reset(d *Doubts) {
	*w = pass{bounds: bounds{Doubts: d}, firm: firm{pass: w}, possible: possible{pass: w}, propagator: propagator{pass: w}, relevance: relevance{pass: w}}
}

func (w *pass) loops() *strata.Loops {
	if w.looping == nil || w.version != w.program.Version() {
		w.looping, w.version = strata.FindLoops(lower.Graph{Program: w.program}), w.program.Version()
	}
	return w.looping
}

// build works the doubts out from nothing. It starts with no relation relevant, so that the doubt which
// plainly follows from ties is marked without passing each change on to the possible sentences.
func (w *pass) build(watched []*chain.Relation) {
	for rel := range w.program.Relations() {
		if isClash(rel) && rel.Census().Believed > 0 {
			for _, row := range rel.Beliefs() {
				w.clashChanged(rel, row)
			}
		}
	}
	w.firm.settle()
	w.widen(slices.Collect(w.program.Rules()), watched)
}

// widen makes relevant what some rules need, and what guards on some relations would.
func (w *pass) widen(rules []*chain.Rule, watched []*chain.Relation) {
	w.relevance.take(rules, watched)
	w.settle()
}

// update follows the changes of a settle.
func (w *pass) update() {
	w.blocked.forget()
	for change := range w.net.Changes() {
		if w.runner.Spend(4) {
			w.beliefChanged(change)
		}
	}
	for _, n := range w.program.Garbage.Idle() {
		w.Question(n, chain.Told)
	}
	w.rulesChanged()
	if !w.pending() {
		return
	}
	w.lenient, w.firm.retries = true, append(w.firm.retries, sorted(&w.marks.excluded.circular)...)
	w.settle()
	w.lenient, w.firm.suspects, w.spared = false, append(w.firm.suspects, w.spared...), nil
	w.settle()
}

func (w *pass) pending() bool {
	return w.propagator.pending() || w.firm.pending() || w.possible.pending()
}

// settle takes turns until neither labelling moves. The possible sentences wait until the firm ones are at rest.
func (w *pass) settle() {
	for w.pending() && w.runner.Err() == nil {
		w.propagator.deliver()
		if w.firm.pending() {
			w.firm.settle()
		} else {
			w.possible.settle()
		}
	}
}

// isClash reports whether the rows of a relation are matches of a nogood, failed or not.
func isClash(rel *chain.Relation) bool {
	return rel.Role == chain.Nogoods || rel.Role == chain.Failures && isNogood(rel.Origin.Twin)
}

func (w *pass) beliefChanged(old jtms.Change) {
	n := old.Node
	rel, row := w.program.Locate(n)
	class := w.net.Class(n)
	if w.supposed.store.Rows() > 0 && class < old.Class {
		w.possible.suspects = slices.AppendSeq(w.possible.suspects, w.supposed.onBeliefs.Dependents(n))
	}
	switch {
	case isClash(rel) && class != old.Class:
		w.clashChanged(rel, row)
	case rel.Role == chain.Failures && !isClash(rel):
		w.propagator.failureChanged(rel.Origin, rel.Args(row))
	}
	if !doubtable(rel) {
		return
	}
	w.firm.suspectWitnessed(n)
	if class == jtms.Out {
		w.firm.set(n, clean, jtms.Support{})
	} else if w.marks.of(n) != clean || !w.firm.isClean(rel, row) {
		w.firm.suspect(n)
	}
	if class != old.Class && class != jtms.Out && old.Class != jtms.Out {
		w.memberChanged(rel, row)
	}
	if v := w.supposed.shadow(rel); v != nil {
		w.sentenceChanged(v, row, old)
	}
}

// sentenceChanged follows a change to a sentence of a relation that has a shadow.
func (w *pass) sentenceChanged(v *shadow, row relation.Row, old jtms.Change) {
	n := old.Node
	class, barred := w.net.Class(n), w.net.Barred(n)
	if v.relevant && (barred != jtms.Out || len(v.concluders) > 0 && (class < old.Class || old.Barred != jtms.Out)) {
		w.possible.retries = append(w.possible.retries, n)
	}
	if class == old.Class && barred == old.Barred {
		return
	}
	if v.relevant && v.of.HasBest() {
		w.valueChanged(v, row)
	}
	if supposed := v.find(v.of.Args(row)); supposed != jtms.None {
		w.possible.suspects, w.supposed.idle = append(w.possible.suspects, supposed), append(w.supposed.idle, supposed)
	}
	if class != old.Class {
		w.alert(v, event{fact: join.Fact{Node: n}, firm: true, possible: true})
	}
}

// clashChanged follows a match of a nogood that has come or gone.
func (w *pass) clashChanged(rel *chain.Relation, row relation.Row) {
	if !w.runner.Spend(16) {
		return
	}
	stands := rel.Role == chain.Nogoods && w.net.Class(rel.Node(row)) != jtms.Out
	members := w.net.Support(rel.Node(row)).Antecedents
	if !stands || rel.Origin.Kind == chain.Tie {
		members = nogood.At(w.program, rel, row).Members
	}
	for _, member := range members {
		if stands {
			w.firm.contest(member)
		} else {
			w.firm.suspect(member)
		}
		w.propagator.suspectBelow(w.supposed.sentence(join.Fact{Node: member}))
	}
}

// memberChanged follows a belief that has another class into its nogoods, whose other members it may now threaten or not.
func (w *pass) memberChanged(rel *chain.Relation, row relation.Row) {
	var members []jtms.Node
	search := join.Search{Failed: true, Visit: func(m *join.Match) bool {
		members = append(members, m.Nodes()...)
		return true
	}}
	for t := range rel.ClashesOf(rel, row) {
		if failing(t.Rule) || hasMatches(t.Rule) && slices.ContainsFunc(t.Rule.Reads, (*chain.Relation).MayHaveSubtypes) {
			t.Rule.Through(w.runner, t.At, search, row)
		}
	}
	for _, member := range members {
		w.firm.suspect(member)
		w.propagator.suspectBelow(w.supposed.sentence(join.Fact{Node: member}))
	}
}

// firmChanged follows a belief of a relevant relation that is firm at another class.
func (w *pass) firmChanged(n jtms.Node, fell bool) {
	rel, row := w.program.Locate(n)
	v := w.supposed.shadow(rel)
	if v.watched && w.marks.inDoubt(n) {
		w.supposed.add(v, rel.Args(row))
	} else if supposed := v.find(rel.Args(row)); supposed != jtms.None {
		w.supposed.idle = append(w.supposed.idle, supposed)
	}
	if rel.HasBest() {
		w.valueChanged(v, row)
	}
	w.alert(v, event{fact: join.Fact{Node: n}, firm: true})
	if !fell || len(rel.Clashes) == 0 {
		return
	}
	for loser := range w.supposed.onBeliefs.Dependents(n) {
		if w.supposed.store.Net.Barred(loser) != jtms.Out {
			w.possible.suspects = append(w.possible.suspects, loser)
		}
	}
	if !w.state().Defeats {
		return
	}
	for loser := range w.net.Dependents(n) {
		if of, _ := w.program.Locate(loser); w.net.Barred(loser) != jtms.Out && w.supposed.isRelevant(of) {
			w.possible.retries = append(w.possible.retries, loser)
		}
	}
}

func (w *pass) alert(v *shadow, e event) {
	if e.shadow = v; len(v.places) > 0 {
		w.propagator.events = append(w.propagator.events, e)
	}
}

// rulesChanged follows the rules that the transaction has added and removed.
func (w *pass) rulesChanged() {
	fresh, retired := w.program.Fresh(), w.program.Retired()
	if len(fresh)+len(retired) == 0 {
		return
	}
	w.firm.retries = append(w.firm.retries, sorted(&w.marks.excluded.all)...)
	audited := map[*chain.Relation]bool{}
	for _, r := range retired {
		if rows := w.supposed.table(r.Head); rows != nil && !audited[rows] {
			audited[rows] = true
			w.audit(rows)
		}
	}
	for _, r := range fresh {
		if !r.Removed() && r.Kind == chain.Genl && r.Twin == nil && len(w.nogoods.Threats(r.Head)) > 0 {
			w.propagator.suspectAll(r.Reads[0])
		}
	}
	w.relevance.take(fresh, nil)
}

// audit suspects the supposed rows that rest on a removed rule.
func (w *pass) audit(rows *chain.Relation) {
	for row := range rows.All() {
		n := rows.Node(row)
		if by := w.supposed.store.Net.Informant(n); by > chain.Told && w.program.Rule(by).Removed() {
			w.possible.suspects = append(w.possible.suspects, n)
		}
	}
	w.runner.Spend(rows.Len())
}

// changes logs the classes that nodes had as they changed during a turn.
type changes []entry

// drain returns the first entry for each node, in order, and forgets them all.
func (c *changes) drain() []entry {
	firsts := seq.DistinctBy(*c, func(e entry) jtms.Node { return e.node })
	*c = slab.Emptied(*c)
	return firsts
}
