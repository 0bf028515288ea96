package belief

// A proof of least depth is found in two directions. Breadth first from the sentence, each belief that is reached
// lists its adequate justifications. Then depths go up that graph from the told facts, the least first. A proof of
// depth d lies within d steps of its sentence, so the search ends as soon as it has one that is no deeper than it has
// gone. Depths are worked out afresh each time that the graph has grown by a quarter, so the whole costs a
// constant times the justifications within that distance.
//
// Every step of the proof then has its own least depth, and knows all of the justifications that give it that. It takes
// the first as printed. So a sentence has the same proof wherever it is cited, and whichever search finds it.

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/heap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Shortest finds proofs of least depth, and keeps them. Like a [Prober], it belongs to one view.
type Shortest struct {
	view   *View
	proofs map[jtms.Node]shallowest
}

// shallowest is the first step of a proof of least depth.
type shallowest struct {
	Justification
	depth int32
}

// NewShortest returns one that has found nothing yet.
func NewShortest(v *View) *Shortest { return &Shortest{v, map[jtms.Node]shallowest{}} }

// Justification is [View.Justification] for a proof of least depth. If the view is stopped, it may return that of a told fact.
func (x *Shortest) Justification(n jtms.Node) Justification {
	if x.leastDepth(n) == unproven && x.view.Err() == nil {
		(&depthSearch{Shortest: x, View: x.view, byNode: map[jtms.Node]int32{}}).prove(n)
	}
	return x.proofs[n].Justification
}

// Plainest is likewise [View.Plainest].
func (x *Shortest) Plainest(n jtms.Node) jtms.Node {
	if s := x.view.SentenceOf(n); s == n || x.Justification(s).Equal(x.Justification(n)) {
		return s
	}
	return n
}

const unproven = math.MaxInt32

// leastDepth returns that of a node if it takes no search, and otherwise unproven.
func (x *Shortest) leastDepth(n jtms.Node) int32 {
	if found, ok := x.proofs[n]; ok {
		return found.depth
	} else if x.view.toldAdequately(n) {
		return 0
	}
	return unproven
}

// depthSearch is the graph of justifications around one sentence. Its parts refer to each other by index.
type depthSearch struct {
	*Shortest
	*View
	byNode   map[jtms.Node]int32
	vertices []vertex // by distance
	arcs     []arc    // those of a vertex are together
	uses     []use    // and so are those of an arc
}

type vertex struct {
	node     jtms.Node
	distance int32
	depth    int32 // the least within the graph, as of the last measure
	known    bool  // its depth took no search, so it has no arcs
	arcs     span
	lastUse  int32 // or -1
}

// An arc is a justification, and a use is one of its antecedents.
type arc struct {
	rule       *Rule
	conclusion int32
	waiting    int32 // uses that the measure has not reached
	uses       span
}

type use struct{ vertex, arc, previous int32 }

type span struct{ from, to int32 }

// prove records the proof of n, unless the view is stopped.
func (s *depthSearch) prove(n jtms.Node) {
	s.reach(n, 0)
	measured := 0
	for at := 0; at < len(s.vertices) && s.Spend(16); at++ {
		if size := len(s.arcs) + len(s.uses); size > measured+measured/4 {
			measured = size
			s.measure()
		}
		if s.vertices[0].depth <= s.vertices[at].distance {
			break
		}
		if !s.vertices[at].known {
			s.expand(int32(at))
		}
	}
	if s.measure(); s.Err() == nil {
		s.record()
	}
}

func (s *depthSearch) reach(n jtms.Node, distance int32) int32 {
	at, met := s.byNode[n]
	if !met {
		at, s.byNode[n] = int32(len(s.vertices)), int32(len(s.vertices))
		depth := s.leastDepth(n)
		s.vertices = append(slab.Reserve(s.vertices, 1), vertex{node: n, distance: distance, depth: depth, known: depth != unproven, lastUse: -1})
	}
	return at
}

// expand adds the arcs of a vertex. If some read only told facts, no other can be as shallow.
func (s *depthSearch) expand(at int32) {
	var found []Justification
	direct := false
	for j := range s.adequate(s.vertices[at].node) {
		told := !slices.ContainsFunc(j.Antecedents, func(a jtms.Node) bool { return !s.toldAdequately(a) })
		if told && !direct {
			found, direct = found[:0], true
		}
		if told == direct {
			found = append(found, Justification{Rule: j.Rule, Antecedents: slices.Clone(j.Antecedents)})
		}
	}
	s.vertices[at].arcs = span{int32(len(s.arcs)), int32(len(s.arcs) + len(found))}
	for _, j := range found {
		uses := span{int32(len(s.uses)), int32(len(s.uses) + len(j.Antecedents))}
		for _, a := range j.Antecedents {
			v := s.reach(a, s.vertices[at].distance+1)
			s.uses = append(slab.Reserve(s.uses, 1), use{v, int32(len(s.arcs)), s.vertices[v].lastUse})
			s.vertices[v].lastUse = int32(len(s.uses) - 1)
		}
		s.arcs = append(slab.Reserve(s.arcs, 1), arc{rule: j.Rule, conclusion: at, uses: uses})
		s.Hold()
	}
}

// measure gives each vertex its least depth within the graph.
func (s *depthSearch) measure() {
	var next heap.Heap[int32]
	give := func(at, depth int32) {
		if v := &s.vertices[at]; v.depth == unproven {
			v.depth = depth
			next.Push(uint64(depth), at)
		}
	}
	for at := range s.vertices {
		if v := &s.vertices[at]; v.known {
			next.Push(uint64(v.depth), int32(at))
		} else {
			v.depth = unproven
		}
	}
	for i := range s.arcs {
		a := &s.arcs[i]
		if a.waiting = a.uses.to - a.uses.from; a.waiting == 0 {
			give(a.conclusion, 1)
		}
	}
	for len(next) > 0 && s.Spend(4) {
		v := s.vertices[next.Pop().Item]
		for u := v.lastUse; u >= 0; u = s.uses[u].previous {
			a := &s.arcs[s.uses[u].arc]
			if a.waiting--; a.waiting == 0 {
				give(a.conclusion, v.depth+1)
			}
		}
	}
}

// record keeps each step of the proof of the first vertex.
func (s *depthSearch) record() {
	for pending := []int32{0}; len(pending) > 0 && s.Spend(16); {
		v := &s.vertices[pending[len(pending)-1]]
		if pending = pending[:len(pending)-1]; v.known {
			continue
		}
		var first *arc
		for i := v.arcs.from; i < v.arcs.to; i++ {
			a := &s.arcs[i]
			tooDeep := slices.ContainsFunc(s.usesOf(a), func(u use) bool { return s.vertices[u.vertex].depth >= v.depth })
			if !tooDeep && (first == nil || s.compare(s.justification(a), s.justification(first)) < 0) {
				first = a
			}
		}
		s.proofs[v.node], v.known = shallowest{s.justification(first), v.depth}, true
		for _, u := range s.usesOf(first) {
			pending = append(pending, u.vertex)
		}
	}
}

func (s *depthSearch) usesOf(a *arc) []use { return s.uses[a.uses.from:a.uses.to] }

func (s *depthSearch) justification(a *arc) Justification {
	return Justification{Rule: a.rule, Antecedents: seq.Map(s.usesOf(a), func(u use) jtms.Node { return s.vertices[u.vertex].node })}
}

// compare orders justifications by their printed antecedents, and then by their rules.
func (s *depthSearch) compare(j, k Justification) int {
	if order := bytes.Compare(bytes.Clone(s.Key(j.Antecedents...)), s.Key(k.Antecedents...)); order != 0 {
		return order
	}
	return s.Premises.CompareRules(j.Rule, k.Rule)
}

// CompareRules orders rules by the printed forms of their premises, and those of one premise as it is written.
func (ps *Premises) CompareRules(a, b *Rule) int {
	return cmp.Or(strings.Compare(ps.Text(a.Premise), ps.Text(b.Premise)), cmp.Compare(b.Strength, a.Strength), a.Branch-b.Branch, a.Concl-b.Concl)
}
