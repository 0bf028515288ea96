package settle

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A belief is firm if some proof of it avoids everything contested or exposed. Most
// are firm by their stored supports alone, and have no mark. The marks of the others
// are labels of a second network over the same nodes, kept as belief itself is kept:
// first doubt all that rests on a change, then clear what has a firm support. A
// belief that is firm only by another support keeps that one there, as its witness.
//
// The marks are built when first asked for, and from then on each settle updates
// them at a cost that follows what it changed.
const (
	clean     = jtms.Out
	witnessed = jtms.Default + iota
	doubtful
	contested
)

type doubts struct {
	engine *Engine

	building sync.Mutex
	built    atomic.Bool
	unsaved  bool // built on top of a transaction that may yet be rolled back

	marks   jtms.Network
	shaken  chain.Shaken
	version uint64  // of the program, when shaken was worked out
	unfirm  []int32 // by relation: how many rows are doubtful or contested
	marked  int

	listed map[relation.TableID]map[relation.Row]bool // those rows, where a large aggregate reads them

	runner   *chain.Runner
	suspects []jtms.Node // to be doubted
	retries  []jtms.Node // doubted, and perhaps firm
	results  []jtms.Node // retries that are aggregates, which wait for their members
	witness  []jtms.Node
}

// subject reports whether the rows of a relation can be in doubt.
func subject(rel *chain.Relation) bool {
	switch rel.Role {
	case chain.Sentences, chain.Grounds, chain.Footings:
		return true
	case chain.Results:
		return rel.Guard.Item.Kind == rule.Aggregate
	}
	return false
}

func (d *doubts) among(rel *chain.Relation) bool {
	return int(rel.ID()) < len(d.unfirm) && d.unfirm[rel.ID()] > 0
}

// reconsider notes that n has a justification that it may not have had.
func (d *doubts) reconsider(n jtms.Node) {
	if d.marks.Class(n) == doubtful {
		d.retries = append(d.retries, n)
	}
}

// question notes that an informant may no longer justify n.
func (d *doubts) question(n jtms.Node, by jtms.Informant) {
	if d.marks.Informant(n) == by {
		d.suspects = append(d.suspects, n)
	}
}

// regrouped notes that the members of the aggregate n have changed.
func (d *doubts) regrouped(n jtms.Node) {
	if n != jtms.None && d.built.Load() {
		d.results = append(d.results, n)
	}
}

// ensure builds the marks, unless they are built. Readers may call it together.
func (d *doubts) ensure(r *chain.Runner) error {
	if d.built.Load() {
		return nil
	}
	d.building.Lock()
	defer d.building.Unlock()
	if d.built.Load() {
		return nil
	}
	d.runner = r
	d.shaken, d.version = d.shake(), d.engine.Program.Version()
	d.seed()
	if d.settle(); r.Err() != nil {
		d.discard()
		return r.Err()
	}
	d.marks.Commit()
	d.unsaved = d.engine.settled != nil
	d.built.Store(true)
	return nil
}

func (d *doubts) discard() {
	d.marks, d.unfirm, d.listed, d.marked, d.unsaved = jtms.Network{}, nil, nil, 0, false
	d.suspects, d.retries, d.results = nil, nil, nil
	d.built.Store(false)
}

func (d *doubts) commit() {
	d.marks.Commit()
	d.unsaved = false
}

func (d *doubts) rollback() {
	if d.unsaved {
		d.discard()
	}
	for change := range d.marks.Changes() {
		d.count(change.Node, d.marks.Class(change.Node), change.Class)
	}
	d.marks.Rollback()
	d.suspects, d.retries, d.results = nil, nil, nil
}

func (d *doubts) shake() chain.Shaken {
	var failing []*chain.Rule
	if d.engine.counts.Failures > 0 {
		for rel := range d.engine.Program.Relations() {
			if rel.Role == chain.Failures && rel.Census().Believed > 0 {
				failing = append(failing, rel.Origin.Twin)
			}
		}
	}
	return d.engine.Program.Shaken(failing)
}

// update brings the marks up to date with a settle.
func (d *doubts) update() {
	e := d.engine
	if !d.built.Load() || d.marked+e.counts.Nogoods+e.counts.Failures+e.keptCounts.Failures == 0 {
		d.results = d.results[:0]
		return
	}
	d.runner = e.writer
	if reshaken := d.reshake(); reshaken || e.restarted {
		d.clear()
		d.seed()
	} else {
		d.gather()
	}
	d.settle()
}

// reshake works out afresh what failures put in doubt, if that may have changed, and reports whether it has.
func (d *doubts) reshake() bool {
	e, p := d.engine, d.engine.Program
	if e.counts.Failures+e.keptCounts.Failures == 0 || d.version == p.Version() && !e.restarted && !d.failingChanged() {
		return false
	}
	old := d.shaken
	d.shaken, d.version = d.shake(), p.Version()
	p.OnRollback(func() { d.shaken = old })
	return !old.Equal(d.shaken)
}

func (d *doubts) failingChanged() bool {
	for change := range d.engine.net.Changes() {
		rel, _ := d.engine.Program.Locate(change.Node)
		if rel.Role == chain.Failures && rel.WasEmpty() != (rel.Census().Believed == 0) {
			return true
		}
	}
	return false
}

func (d *doubts) clear() {
	d.suspects, d.retries, d.results = nil, nil, nil
	for rel := range d.engine.Program.Relations() {
		for row := range rel.All() {
			if d.marked == 0 || !d.runner.Spend(1) {
				return
			}
			d.mark(rel.Node(row), clean, jtms.Support{})
		}
	}
}

// seed suspects every belief that is in doubt on its own account.
func (d *doubts) seed() {
	p := d.engine.Program
	for rel := range p.Relations() {
		shaken := subject(rel) && (d.shaken.Exposed(rel.Vertex()) || slices.ContainsFunc(rel.Concluders, d.unsure))
		if rel.Role != chain.Nogoods && !shaken {
			continue
		}
		for row := range rel.All() {
			switch n := rel.Node(row); {
			case d.engine.net.Class(n) == jtms.Out || !d.runner.Spend(4):
			case rel.Role == chain.Nogoods:
				d.suspects = append(d.suspects, nogood.At(p, rel, row).Members...)
			case d.exposed(rel, n) || !d.sound(d.engine.net.Support(n), clean):
				d.suspects = append(d.suspects, n)
			}
		}
	}
}

// gather suspects the beliefs that the settle's changes may have put in doubt.
func (d *doubts) gather() {
	p, net := d.engine.Program, d.engine.net
	for change := range net.Changes() {
		n := change.Node
		rel, row := p.Locate(n)
		believed := net.Class(n) != jtms.Out
		if rel.Role == chain.Nogoods && believed != (change.Class != jtms.Out) {
			d.suspects = append(d.suspects, nogood.At(p, rel, row).Members...)
		}
		if d.marked > 0 {
			d.suspects = slices.AppendSeq(d.suspects, d.marks.Dependents(n))
		}
		switch {
		case !subject(rel) || !d.runner.Spend(4):
		case !believed:
			d.mark(n, clean, jtms.Support{})
		case d.marks.Class(n) != clean || d.judge(rel, row, n) != clean:
			d.suspects = append(d.suspects, n)
		}
	}
	for _, n := range p.Idle() {
		d.question(n, chain.Told)
	}
	for _, n := range d.results {
		if rel, row := p.Locate(n); subject(rel) && !d.membersFirm(rel, row) {
			d.suspects = append(d.suspects, n)
		}
	}
}

// settle doubts the suspects and all that rests on them, and then clears what it can.
func (d *doubts) settle() {
	for len(d.suspects) > 0 && d.runner.Spend(8) {
		last := len(d.suspects) - 1
		n := d.suspects[last]
		d.suspects = d.suspects[:last]
		d.doubt(n)
	}
	for len(d.retries)+len(d.results) > 0 && d.runner.Err() == nil {
		if len(d.retries) == 0 {
			slices.Sort(d.results)
			d.retries, d.results = slices.Compact(d.results), d.retries
		}
		for i := 0; i < len(d.retries) && d.runner.Spend(8); i++ {
			d.retry(d.retries[i])
		}
		d.retries = d.retries[:0]
	}
}

func (d *doubts) doubt(n jtms.Node) {
	net := d.engine.net
	rel, row := d.engine.Program.Locate(n)
	if net.Class(n) == jtms.Out || !subject(rel) {
		return
	}
	was := d.marks.Class(n)
	if d.retries = append(d.retries, n); was >= doubtful {
		return
	}
	d.mark(n, doubtful, jtms.Support{})
	for dependent := range net.Dependents(n) {
		if d.marks.Class(dependent) == clean {
			d.suspects = append(d.suspects, dependent)
		}
	}
	d.suspects = slices.AppendSeq(d.suspects, d.marks.Dependents(n))
	d.runner.Aggregates(rel, row, func(result jtms.Node) { d.suspects = append(d.suspects, result) })
}

func (d *doubts) retry(n jtms.Node) {
	if d.marks.Class(n) < doubtful {
		return
	}
	rel, row := d.engine.Program.Locate(n)
	m, witness := d.judge(rel, row, n), jtms.Support{}
	if m == doubtful && !d.exposed(rel, n) && rel.Role != chain.Results {
		if witness = d.findWitness(rel, row); witness.Informant != jtms.Unsupported {
			m = witnessed
		}
	}
	if d.mark(n, m, witness); m >= doubtful {
		return
	}
	for t := range d.runner.Triggers(rel, row) {
		if d.among(t.Rule.Head) {
			d.runner.Through(t, chain.Search{Admit: d.firmFor(t.Rule), Visit: func(m *chain.Match) bool {
				head, _ := m.Conclusion()
				d.reconsider(head)
				return true
			}}, row)
		}
	}
	d.runner.Aggregates(rel, row, func(result jtms.Node) { d.results = append(d.results, result) })
}

// judge returns the mark that a belief would have with no witness.
func (d *doubts) judge(rel *chain.Relation, row relation.Row, n jtms.Node) jtms.Class {
	switch {
	case nogood.Contested(d.runner, rel, row):
		return contested
	case d.exposed(rel, n) || !d.sound(d.engine.net.Support(n), clean) || !d.membersFirm(rel, row):
		return doubtful
	}
	return clean
}

func (d *doubts) exposed(rel *chain.Relation, n jtms.Node) bool {
	return rel.Role == chain.Sentences && d.shaken.Exposed(rel.Vertex()) && d.engine.net.Class(n) < jtms.Monotonic
}

// unsure reports whether a guard of r reads what a failure may have left incomplete.
func (d *doubts) unsure(r *chain.Rule) bool {
	return slices.ContainsFunc(r.Guarded, d.shaken.Incomplete)
}

// sound reports whether a support's guards are sure, and its antecedents are marked no worse than worst.
func (d *doubts) sound(s jtms.Support, worst jtms.Class) bool {
	if s.Informant != chain.Told && d.unsure(d.engine.Program.Rule(s.Informant)) {
		return false
	}
	return !slices.ContainsFunc(s.Antecedents, func(a jtms.Node) bool { return d.marks.Class(a) > worst })
}

func (d *doubts) firmFor(r *chain.Rule) func(int, jtms.Node) bool {
	return func(_ int, n jtms.Node) bool { return d.engine.net.Class(n) >= r.Floor && d.marks.Class(n) < doubtful }
}

func (d *doubts) findWitness(rel *chain.Relation, row relation.Row) (witness jtms.Support) {
	if rel.Told(row).Strength() != jtms.Out {
		return jtms.Support{Informant: chain.Told}
	}
	for _, r := range d.runner.Concluders(rel, rel.Args(row)) {
		if witness.Informant == jtms.Unsupported && !d.unsure(r) {
			d.runner.Concluding(r, rel.Args(row), chain.Search{Admit: d.firmFor(r), Visit: func(m *chain.Match) bool {
				d.witness = append(d.witness[:0], m.Nodes()...)
				witness = jtms.Support{Informant: r.ID, Antecedents: d.witness}
				return false
			}})
		}
	}
	return witness
}

func (d *doubts) mark(n jtms.Node, m jtms.Class, witness jtms.Support) {
	was := d.marks.Class(n)
	if was == m {
		return
	}
	d.count(n, was, m)
	if d.marks.Clear(n); m != clean {
		d.marks.Believe(n, m, witness)
	}
}

func (d *doubts) count(n jtms.Node, from, to jtms.Class) {
	if from == to {
		return
	}
	id, row := d.engine.Program.Store.Locate(n)
	if rows := d.listed[id]; rows != nil && to >= doubtful {
		rows[row] = true
	} else {
		delete(rows, row)
	}
	if int(id) >= len(d.unfirm) {
		d.unfirm = append(d.unfirm, make([]int32, int(id)+1-len(d.unfirm))...)
	}
	for by, m := range [...]jtms.Class{from, to} {
		if by = 2*by - 1; m != clean {
			d.marked += by
		}
		if m >= doubtful {
			d.unfirm[id] += int32(by)
		}
	}
}
