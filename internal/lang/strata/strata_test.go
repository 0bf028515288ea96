package strata

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
)

// A premise is one edge here. It is strict if it is a guarded rule above the default class.
type premise struct {
	from, to Vertex
	kind     EdgeKind
	strict   bool
}

type graph struct {
	predicates uint32
	premises   []premise
}

func (g *graph) Premises() iter.Seq[premise] { return slices.Values(g.premises) }
func (g *graph) Len() int                    { return 100 * len(g.premises) } // so that lifting is tried
func (g *graph) Predicates() uint32          { return g.predicates }
func (g *graph) Defeasible(Vertex) bool      { return true }
func (g *graph) Negation() premise           { return premise{kind: Defeats} }

func (g *graph) Edges(p premise, add func(from, to Vertex, kind EdgeKind)) { add(p.from, p.to, p.kind) }

func (g *graph) LateHeads(p premise, add func(Vertex)) {
	if p.strict {
		add(p.to)
	}
}

func (g *graph) Leaving(Vertex, bool) (iter.Seq[premise], bool) { return g.Premises(), true }

func (g *graph) Isolated(predicate uint32) bool {
	return !slices.ContainsFunc(g.premises, func(p premise) bool { return p.kind == Generalises && p.to.Predicate() == predicate })
}

func atom(predicate uint32) Vertex { return VertexOf(predicate, false) }

func sorted(g *graph) (*Order, []Cycle[premise]) {
	o := new(Order)
	return o, Sort(o, g, func(func()) {})
}

func TestACycleNamesItsSteps(t *testing.T) {
	guard := premise{atom(0), atom(1), Guards, false}
	for name, c := range map[string]struct {
		premises    []premise
		steps, late int
	}{
		"recursion":                        {premises: []premise{{atom(0), atom(1), Feeds, false}, {atom(1), atom(0), Feeds, false}}},
		"through a guard":                  {[]premise{guard, {atom(1), atom(2), Feeds, false}, {atom(2), atom(0), Feeds, false}}, 3, 0},
		"a default that could defeat":      {premises: []premise{guard, {atom(1), atom(0), Defeats, false}}},
		"a strict rule that could":         {[]premise{{atom(0), atom(1), Guards, true}, {atom(1), atom(0), Defeats, false}}, 2, 1},
		"and could through a general type": {[]premise{{atom(0), atom(1), Guards, true}, {atom(1), atom(2), Defeats, false}, {atom(0), atom(2), Generalises, false}}, 3, 1},
	} {
		var cycle Cycle[premise]
		if _, cycles := sorted(&graph{3, c.premises}); len(cycles) > 0 {
			cycle = cycles[0]
		}
		if len(cycle.Steps) != c.steps || len(cycle.Late) != c.late {
			t.Errorf("%s: got %+v, want %d steps and %d late rules", name, cycle, c.steps, c.late)
		}
	}
}

// Premises that come one at a time are lifted into place. That must refuse just what sorting
// them all does, leave an order that respects every edge, and roll back.
func TestLiftingAgreesWithSorting(t *testing.T) {
	refused := 0
	for seed := range uint64(300) {
		random, g, o := rand.New(rand.NewPCG(seed, 0)), &graph{predicates: 8}, new(Order)
		for range 12 {
			p := premise{from: atom(random.Uint32N(8)), to: atom(random.Uint32N(8)), kind: EdgeKind(random.IntN(4))}
			p.strict = p.kind == Guards && random.IntN(2) == 0
			g.premises = append(g.premises, p)
			var undo []func()
			before := slices.Clone(o.positions)
			var cycles []Cycle[premise]
			if onRollback := func(f func()) { undo = append(undo, f) }; !Lift(o, g, []premise{p}, onRollback) {
				cycles = Sort(o, g, onRollback)
			}
			exact, want := sorted(g)
			if len(cycles) != len(want) {
				t.Fatalf("seed %d: %d cycles in %v, want %d", seed, len(cycles), g.premises, len(want))
			}
			if len(cycles) == 0 {
				checkOrder(t, seed, g, o, exact)
				continue
			}
			for _, f := range slices.Backward(undo) {
				f()
			}
			g.premises, refused = g.premises[:len(g.premises)-1], refused+1
			for v := range Vertex(16) {
				if o.Of(v) != (&Order{before}).Of(v) {
					t.Fatalf("seed %d: a rollback left vertex %d at %+v", seed, v, o.Of(v))
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no graph had a cycle")
	}
}

func checkOrder(t *testing.T, seed uint64, g *graph, o, exact *Order) {
	t.Helper()
	for _, p := range g.premises {
		from, to := o.Of(p.from), o.Of(p.to)
		tooLow := to.Stratum < from.Stratum || p.kind == Guards && to.Stratum == from.Stratum
		if tooLow && (p.kind != Defeats || exact.Of(p.from).Late) || exact.Of(p.to).Late && !to.Late {
			t.Fatalf("seed %d: %+v leads from %+v to %+v", seed, p, from, to)
		}
	}
}

func TestLoopsCountEveryDefeat(t *testing.T) {
	loops := FindLoops(&graph{3, []premise{{atom(0), atom(1), Guards, false}, {atom(1), atom(0), Defeats, false}, {atom(1), atom(2), Feeds, false}}})
	if !loops.Through(atom(0)) || !loops.Through(atom(1)) || loops.Through(atom(2)) {
		t.Errorf("got %+v, want a loop through the first two predicates only", loops)
	}
}
