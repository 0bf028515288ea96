package settle

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
)

func layerOver(e *Engine) *Engine {
	layer := e.Copy(nil)
	layer.Lay(e)
	return layer
}

// A stack is engines that each lie over the one before, with what each but the last has to go on saying.
type stack struct {
	engines []*Engine
	frozen  [][]string
	random  *rand.Rand
	look    func(*Engine) []string
}

func everything(e *Engine) []string { return slices.Concat(dumped(e), supports(e)) }

// reshape gives the same state another shape, and returns its top.
func (s *stack) reshape() *Engine {
	last := len(s.engines) - 1
	top, was, from := s.engines[last], s.look(s.engines[last]), s.random.IntN(last+1)
	for i, want := range s.frozen {
		if !slices.Equal(s.look(s.engines[i]), want) {
			panic("a layer has changed what is below it")
		}
	}
	var next *Engine
	above := s.engines[from+1:]
	switch s.random.IntN(6) {
	case 0:
		return top
	case 1: // a copy that shares nothing
		next, above, from = top.Copy(nil), s.engines, 0
	case 2: // folded in
		if next = s.engines[from]; !next.Alike(top) {
			next = top.Copy(next)
		}
	case 3: // several layers as one
		next = top.Copy(nil)
		next.Lay(s.engines[from])
		from++
	default:
		next, above, from = layerOver(top), nil, last+1
	}
	for _, layer := range above {
		next.Absorb(layer)
	}
	next.withdrawer.large = top.withdrawer.large
	s.engines, s.frozen = append(s.engines[:from:from], next), append(s.frozen, was)[:from]
	if !slices.Equal(sorted(s.look(next)), sorted(was)) {
		panic("another shape has another state")
	}
	return next
}

func sorted(lines []string) []string { return slices.Sorted(slices.Values(lines)) }

// inLayers returns a step that reshapes the engine before each transaction.
func inLayers(seed uint64) func(e *Engine, _ []string, i int) *Engine {
	var s stack
	return func(e *Engine, _ []string, i int) *Engine {
		if i == 0 {
			s = stack{engines: []*Engine{e}, random: rand.New(rand.NewPCG(seed, 0)), look: everything}
		}
		return s.reshape()
	}
}

// besideOneLayer returns a step that tries transactions in one layer, which it uses for as long as it can.
func besideOneLayer() func(*Engine, []string, int) *Engine {
	var layer *Engine
	return func(e *Engine, history []string, i int) *Engine {
		if i == 0 || !layer.Alike(e) {
			layer = e.Copy(nil)
		}
		layer.Lay(e)
		for _, text := range []string{history[len(history)-1-i], history[i], history[min(i+1, len(history)-1)], history[i]} {
			inPlace := e.Copy(nil)
			inPlace.Absorb(e)
			want, got := try(context.Background(), inPlace, text), try(context.Background(), layer, text)
			if (got == nil) != (want == nil) || got == nil && !slices.Equal(dumped(layer), dumped(inPlace)) {
				panic("a layer differs from a copy")
			}
			if got == nil {
				above := layerOver(layer)
				inPlace.Commit()
				_, _ = transact(context.Background(), inPlace, history[i/2]), transact(context.Background(), above, history[i/2])
				if !slices.Equal(dumped(above), dumped(inPlace)) {
					panic("a layer over a transaction differs from a copy")
				}
			}
			layer.Rollback()
		}
		return e
	}
}

func restartSoon(e *Engine) {
	e.withdrawer.large = func(falls, _ int) bool { return falls > tuning.SearchCost }
}

func layeredSettings(seed uint64) []setting {
	return []setting{
		{name: "in layers", step: inLayers(seed)},
		{name: "restarting in layers", step: inLayers(^seed), set: restartSoon},
		{name: "compacted", before: func(e *Engine, _ []string, _ int) {
			was := sorted(dumped(e))
			e.Sweep()
			if renumber(e, e.Program.Garbage.Compact()); !slices.Equal(sorted(dumped(e)), was) {
				panic("new numbers have changed the state")
			}
		}},
		{name: "beside a layer", step: besideOneLayer()},
	}
}

func TestLayingAgainVisitsOnlyWhatHasChanged(t *testing.T) {
	e := New(Options{})
	for i := range 100 {
		must(t, e, fmt.Sprintf("(implies (p%d ?x) (q%d ?x)) (p%d a)", i, i, i))
	}
	layer := layerOver(e)
	must(t, e, "(p1 b)")
	must(t, layer, "(p2 c)")
	if revised, known := layer.Program.Store.Revised(); !known || len(revised) != 2 {
		t.Errorf("a fact and its conclusion have revised %v", revised)
	}
	layer.Program.Store.Over(e.Program.Store, func(tables []relation.TableID, known bool) {
		if !known || len(tables) != 4 {
			t.Errorf("two facts and their conclusions have %v laid again", tables)
		}
	})
}

func TestASmallWithdrawalInALayerBuildsNoListsOfDependents(t *testing.T) {
	const rules = "(implies (and (p ?x) (r ?x ?y) (unknown (held ?x))) (q ?y)) (implies (and (q ?y) (up)) (s ?y)) (up)"
	world := rules + each(4000, func(i int) string { return fmt.Sprintf("(p %d) (r %[1]d %d)", i, i/2) })
	for edit, lists := range map[string]bool{
		"(retract (p 2))": false,
		"(retract (p 2)) (retract (r 2 1)) (retract (p 3)) (held 2)":                false,
		each(700, func(i int) string { return fmt.Sprintf("(retract (p %d))", i) }): true,
	} {
		e, twin := New(Options{}), New(Options{})
		must(t, e, world)
		must(t, twin, world)
		layer := layerOver(e)
		must(t, layer, edit)
		must(t, twin, edit)
		if e.net.Linked() != lists || !slices.Equal(dumped(layer), dumped(twin)) {
			t.Errorf("after %.60s, the lists are built: %v; or the beliefs differ", edit, e.net.Linked())
		}
	}
}
