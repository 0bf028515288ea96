// Package best believes, of the offers to a predicate that differ only in their last argument, the least or the greatest.
//
// The method is Dijkstra's: offers wait in a queue, and the best is believed and joined before the next is looked at.
// Only the best for each key is kept. Others are found again, by running the rules with the key bound, when
// a key has lost its value. So an edit costs the values that it changes, and their neighbours.
//
// A value can still improve once it is believed, through a negative weight or on a longest path. It is then
// withdrawn with all that rests on it, as in Tarjan's form of Bellman and Ford's method, and if the better offer
// falls too, it improves without end. Each key is given at most one value in a pass over the queue,
// which bounds the work by the keys times the offers, where best first alone could take exponential time.
//
// A [Chooser] is the writer's.
package best

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Engine is what a chooser needs of the settle.
type Engine interface {
	// Admit believes some rows, as monotonic. Their antecedents lie end to end in s.
	Admit(rel *chain.Relation, rows []relation.Row, s jtms.Support)

	// Displace withdraws a belief and all that rests on it, and tells [Chooser.Lose] of the best values among them.
	Displace(n jtms.Node)

	// Confirm says that a belief has one more justification.
	Confirm(rel *chain.Relation, row relation.Row)
}

// Chooser holds the offers of one settle.
type Chooser struct {
	p       *chain.Program
	net     *jtms.Network
	chainer *chain.Chainer
	engine  Engine

	store       *relation.Store // of the keys
	tables      []*table
	pass        uint32
	antecedents []jtms.Node // of the offers that have waited

	arcs  []arc            // of this pass
	order map[place]uint64 // from those of the last; nil until an offer has been deferred

	// Scratch.
	args   []value.ID
	chosen []relation.Row
	rows   []relation.Row
	added  []bool
	nodes  []jtms.Node
}

// NewChooser returns a chooser that has no offers.
func NewChooser(p *chain.Program, c *chain.Chainer, e Engine) *Chooser {
	return &Chooser{p: p, net: &p.Store.Net, chainer: c, engine: e}
}

// Reset forgets every offer, at the end of a settle or at a restart.
func (c *Chooser) Reset() {
	if c.store == nil {
		return
	}
	c.store, c.tables, c.pass, c.antecedents = nil, nil, 0, slab.Emptied(c.antecedents)
	c.arcs, c.order = nil, nil
}

// Offer takes in the conclusions of a rule.
func (c *Chooser) Offer(r *chain.Rule, b *join.Batch) {
	t, arity, width := c.table(r.Head), r.Head.Arity(), r.Literals()
	for i, k := range c.find(t, b.Args, true) {
		c.offer(t, k, b.Args[(i+1)*arity-1], jtms.Support{Informant: r.ID, Antecedents: b.Antecedents[i*width:][:width]}, b.Pruned)
	}
	c.chainer.Agenda.Choose(r.Head)
}

// Told takes in some rows that are premises.
func (c *Chooser) Told(rel *chain.Relation, rows []relation.Row) {
	t := c.table(rel)
	for _, row := range rows {
		c.offer(t, c.find(t, rel.Args(row), true)[0], last(rel, row), jtms.Support{Informant: chain.Told}, false)
	}
	c.chainer.Agenda.Choose(rel)
}

// Lose takes note of best values that have been withdrawn.
func (c *Chooser) Lose(rel *chain.Relation, rows []relation.Row) {
	t := c.table(rel)
	for _, row := range rows {
		k := c.find(t, rel.Args(row), false)[0]
		if s := &t.keys[k]; s.waits() {
			s.holder = jtms.None
		} else {
			s.holder, s.bound = jtms.None, better(c.p.Values, t, s.bound, last(rel, row))
			t.lose(k)
		}
	}
	c.chainer.Agenda.Choose(rel)
}

// offer puts a value for a key in the queue, if it is the best so far. If tied is set, it may have other justifications.
func (c *Chooser) offer(t *table, k relation.Row, v value.ID, by jtms.Support, tied bool) {
	if c.order != nil {
		c.note(place{t, k}, by.Antecedents)
	}
	s := &t.keys[k]
	switch {
	case v == s.bound && s.waits():
		s.tied = true
		if by.Informant == chain.Told { // the simplest support, and the last to break
			s.by = chain.Told
		}
		return
	case v == s.bound && !s.lost:
		c.engine.Confirm(c.p.Locate(s.holder))
		return
	case better(c.p.Values, t, s.bound, v) != v:
		return
	}
	s.bound, s.by, s.antecedents, s.tied, s.lost = v, by.Informant, uint32(len(c.antecedents)), tied, false
	c.antecedents = append(slab.Reserve(c.antecedents, len(by.Antecedents)), by.Antecedents...)
	if s.pass == c.pass+1 {
		t.deferred = append(t.deferred, k)
	} else {
		c.enqueue(t, k)
	}
}

// Step does the next piece of work at the level of a relation, and asks for another turn unless there was none.
// The joins that it causes must be done before that turn.
func (c *Chooser) Step(rel *chain.Relation) {
	if t := c.first(); t != nil {
		c.admit(t)
	} else if !c.nextPass(c.table(rel)) {
		return
	}
	c.chainer.Agenda.Choose(rel)
}

// first returns the table with the best offer in its queue, or nil.
func (c *Chooser) first() (first *table) {
	for _, t := range c.tables {
		if len(t.queue) > 0 && (first == nil || t.queue[0].Key < first.queue[0].Key) {
			first = t
		}
	}
	return first
}

// nextPass queues the offers that have been deferred or, if there are none, searches for the values that a
// table has lost. Searching comes last, since most of what an improvement withdraws comes back better.
func (c *Chooser) nextPass(of *table) (more bool) {
	c.pass++
	if most := c.p.Limits.Steps; int(c.pass) > most+2*len(c.tables) {
		c.chainer.Runner.Stop(&limit.Error{Kind: limit.Steps, Max: int64(most), Premise: uint32(of.rel.Predicate.Best.ID)})
	}
	if slices.ContainsFunc(c.tables, func(t *table) bool { return len(t.deferred) > 0 }) {
		c.sort()
		for _, t := range c.tables {
			for _, k := range t.deferred {
				c.enqueue(t, k)
			}
			t.deferred = t.deferred[:0]
		}
		return true
	}
	for _, k := range of.lost {
		if of.keys[k].lost && c.chainer.Runner.Spend(16) {
			c.search(of, k)
		}
	}
	of.lost = of.lost[:0]
	return len(of.queue) > 0
}

// search makes every offer that the premises and the beliefs have for a key.
func (c *Chooser) search(t *table, k relation.Row) {
	s, rel, runner := &t.keys[k], t.rel, c.chainer.Runner
	s.lost, s.bound = false, c.held(s)
	if t.told {
		for row := range rel.Like(t.pattern(k)) {
			if rel.Told(row).Strength() != jtms.Out {
				c.offer(t, k, last(rel, row), jtms.Support{Informant: chain.Told}, false)
			}
		}
	}
	visit := join.Search{Visit: func(m *join.Match) bool {
		c.offer(t, k, m.Head()[rel.Arity()-1], jtms.Support{Informant: m.Informant(), Antecedents: m.Nodes()}, false)
		return true
	}}
	for _, r := range rel.Concluders {
		work := runner.Work()
		r.Offering(runner, t.Args(k), visit)
		r.Premise.Tried += int64(runner.Work() - work)
	}
}

// admit believes the first offer of a queue, and those that follow it and are as good and alike.
func (c *Chooser) admit(t *table) {
	by, priority := jtms.Unsupported, t.queue[0].Key
	c.chosen, c.args, c.nodes = c.chosen[:0], c.args[:0], c.nodes[:0]
	for len(t.queue) > 0 && t.queue[0].Key == priority && len(c.chosen) < tuning.BatchLen {
		next := t.queue[0].Item
		s := &t.keys[next.key]
		current := s.waits() && s.bound == next.value
		if current && len(c.chosen) > 0 && (s.by != by || s.holder != jtms.None) {
			break
		}
		t.queue.Pop()
		if current && c.stands(t, next.key) && (s.holder == jtms.None || c.displace(t, next.key)) {
			s = &t.keys[next.key]
			c.chosen, c.args = append(c.chosen, next.key), append(append(c.args, t.Args(next.key)...), s.bound)
			c.nodes, by = append(c.nodes, c.support(s)...), s.by
			s.by, s.pass = jtms.Unsupported, c.pass+1
		}
	}
	if len(c.chosen) == 0 {
		return
	}
	t.rel.AddAll(c.args, slab.Sized(&c.rows, len(c.chosen)), slab.Sized(&c.added, len(c.chosen)))
	for i, k := range c.chosen {
		if t.keys[k].holder = t.rel.Node(c.rows[i]); t.keys[k].tied {
			t.rel.Alternatives.Mark(c.rows[i])
		}
	}
	c.engine.Admit(t.rel, c.rows, jtms.Support{Informant: by, Antecedents: c.nodes})
}

// support returns the antecedents of the offer that waits for a key.
func (c *Chooser) support(s *key) []jtms.Node {
	if s.by == chain.Told {
		return nil
	}
	return c.antecedents[s.antecedents:][:c.p.Rule(s.by).Literals()]
}

// stands reports whether the offer that waits for a key still has its antecedents. If not, the key is lost.
func (c *Chooser) stands(t *table, k relation.Row) bool {
	if !slices.ContainsFunc(c.support(&t.keys[k]), func(n jtms.Node) bool { return c.net.Class(n) == jtms.Out }) {
		return true
	}
	t.lose(k)
	c.chainer.Agenda.Choose(t.rel)
	return false
}

// held returns the value that is believed for a key, or None.
func (c *Chooser) held(s *key) value.ID {
	if s.holder == jtms.None {
		return value.None
	}
	return last(c.p.Locate(s.holder))
}
