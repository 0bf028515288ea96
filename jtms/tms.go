package jtms

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tms/tms/internal/seq"
)

// TMS keeps belief in its nodes right as assumptions come and go. A node's class is
// that of its strongest proof, and a proof is as strong as the weakest assumption or
// justification in it. An edit costs the region that it relabels.
//
// The zero value is empty and ready to use. It is not safe for concurrent use.
type TMS struct {
	net            Network
	nodes          []node          // by Node, from 1
	justifications []Justification // by Informant, from firstJustification
	believed       map[Node]bool   // the contradictions that are believed
	agenda         [Monotonic + 1][]Node
}

type node struct {
	assumed       Class
	contradictory bool
	justifiedBy   []Informant
	consequences  []Informant
}

// Justification says that Consequent holds when all of its Antecedents do.
type Justification struct {
	Name        string // for the caller's explanations
	Consequent  Node
	Antecedents []Node
	Strength    Class // the most that it can confer; zero means Monotonic
}

const (
	assumption Informant = iota + 1
	firstJustification
)

// NewNode returns a node that is not believed.
func (t *TMS) NewNode() Node {
	t.nodes = append(t.nodes, node{})
	return Node(len(t.nodes))
}

// NewContradiction returns a node that [TMS.Contradictions] lists while it is believed.
func (t *TMS) NewContradiction() Node {
	n := t.NewNode()
	t.node(n).contradictory = true
	return n
}

func (t *TMS) node(n Node) *node {
	if n == None || int(n) > len(t.nodes) {
		panic(fmt.Sprintf("jtms: node %d is not from this TMS", n))
	}
	return &t.nodes[n-1]
}

func (t *TMS) justification(i Informant) *Justification {
	return &t.justifications[i-firstJustification]
}

// Assume makes n an assumption of class c, in place of any that it was.
func (t *TMS) Assume(n Node, c Class) {
	t.node(n).assumed = min(c, Monotonic)
	if t.net.Informant(n) == assumption && c < t.net.Class(n) {
		t.net.Undermine(n)
		t.net.Withdraw((*classic)(t))
	}
	t.queue(n, t.node(n).assumed)
	t.propagate()
}

// Retract stops assuming n. It stays believed if something else supports it.
func (t *TMS) Retract(n Node) { t.Assume(n, Out) }

// Justify adds a justification. It panics if that has more than [MaxAntecedents]
// antecedents or a node from another TMS, or if there are about [MaxInformant] already.
func (t *TMS) Justify(j Justification) {
	if len(j.Antecedents) > MaxAntecedents || len(t.justifications) > MaxInformant-int(firstJustification) {
		panic("jtms: too many justifications, or too many antecedents in one")
	}
	j.Antecedents = slices.Clone(j.Antecedents)
	if j.Strength == Out || j.Strength > Monotonic {
		j.Strength = Monotonic
	}
	consequent, antecedents := t.node(j.Consequent), seq.Map(j.Antecedents, t.node)
	id := firstJustification + Informant(len(t.justifications))
	t.justifications, consequent.justifiedBy = append(t.justifications, j), append(consequent.justifiedBy, id)
	for _, a := range antecedents {
		a.consequences = append(a.consequences, id)
	}
	t.queue(j.Consequent, t.confers(&j))
	t.propagate()
}

// Class returns how strongly n is believed.
func (t *TMS) Class(n Node) Class { return t.net.Class(n) }

// Why returns the justification that supports n. There is none if n is out, or is
// believed as an assumption. Following antecedents from it never leads back to n.
func (t *TMS) Why(n Node) (Justification, bool) {
	i := t.net.Informant(n)
	if i < firstJustification {
		return Justification{}, false
	}
	j := *t.justification(i)
	j.Antecedents = slices.Clone(j.Antecedents)
	return j, true
}

// Assumptions returns the assumptions that the present proof of n rests on, in ascending order.
func (t *TMS) Assumptions(n Node) []Node {
	var found []Node
	seq.Reach(n, func(belief Node, to func(Node)) {
		s := t.net.Support(belief)
		if s.Informant == assumption {
			found = append(found, belief)
		}
		for _, a := range s.Antecedents {
			to(a)
		}
	})
	slices.Sort(found)
	return found
}

// Contradictions returns the contradictions that are believed, in ascending order.
func (t *TMS) Contradictions() []Node { return slices.Sorted(maps.Keys(t.believed)) }

func (t *TMS) confers(j *Justification) Class {
	c := j.Strength
	for _, a := range j.Antecedents {
		c = min(c, t.net.Class(a))
	}
	return c
}

// queue has n looked at when class c is reached, if that would strengthen it.
func (t *TMS) queue(n Node, c Class) {
	if c > t.net.Class(n) {
		t.agenda[c] = append(t.agenda[c], n)
	}
}

// propagate labels the queued nodes and their consequences, strongest class first.
func (t *TMS) propagate() {
	for c := Monotonic; c > Out; c-- {
		for ; len(t.agenda[c]) > 0; t.agenda[c] = t.agenda[c][1:] {
			if n := t.agenda[c][0]; t.net.Class(n) < c {
				t.label(n, c)
			}
		}
		t.agenda[c] = nil
	}
	t.net.Commit()
}

func (t *TMS) label(n Node, c Class) {
	s, best := t.strongest(n, c, RankBelow(Default))
	if best < c {
		t.queue(n, best)
		return
	}
	t.net.Tick()
	t.net.Believe(n, c, s)
	if t.node(n).contradictory {
		seq.Put(&t.believed, n, true)
	}
	for _, i := range t.node(n).consequences {
		t.queue(t.justification(i).Consequent, t.confers(t.justification(i)))
	}
}

// strongest returns the best support of n whose antecedents rank before limit, and stops at one of class enough.
func (t *TMS) strongest(n Node, enough Class, limit Rank) (Support, Class) {
	s, best := Support{Informant: assumption}, t.node(n).assumed
	for _, i := range t.node(n).justifiedBy {
		if best >= enough {
			break
		}
		j := t.justification(i)
		if c := t.confers(j); c > best && !slices.ContainsFunc(j.Antecedents, func(a Node) bool { return t.net.Rank(a) >= limit }) {
			s, best = Support{i, j.Antecedents}, c
		}
	}
	return s, best
}

// classic is a TMS as its network sees it.
type classic TMS

func (t *classic) Sole(_ []Node, sole []bool)                { clear(sole) }
func (t *classic) Dependents(_, found []Node) ([]Node, bool) { return found, false }
func (t *classic) Fallen([]Node) bool                        { return true }
func (t *classic) Expect([]Node)                             {}

func (t *classic) Alternative(n Node, limit Rank) (Support, bool) {
	s, best := (*TMS)(t).strongest(n, limit.Class(), limit)
	return s, best >= limit.Class()
}

func (t *classic) Withdrawn(n Node, c Class, _ bool) bool {
	delete(t.believed, n)
	(*TMS)(t).queue(n, c)
	return true
}
