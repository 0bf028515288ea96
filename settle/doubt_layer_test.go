package settle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/testing/naive"
)

func viewOf(ctx context.Context, e *Engine) *belief.View {
	v := e.Beliefs.NewView()
	v.Begin(ctx)
	return v
}

// askGuard returns the verdict on a query that is one guard, or "" if it has no answer. It extends the doubts.
func askGuard(ctx context.Context, e *Engine, guard string) (verdict naive.Verdict) {
	query, err := parseQuery(guard)
	if err != nil {
		panic(err)
	}
	v := viewOf(ctx, e)
	q := v.Compile(query.Branches[0], len(query.Vars))
	clause, doubts := q.Clause().Guards[0], v.Doubts()
	q.All(v.Runner, join.Search{Visit: func(m *join.Match) bool {
		_ = v.Poll() // so that a context which has ended stops the extension
		if verdict = naive.Believed; doubts != nil && !doubts.Sure(v.Runner, clause, m.Inputs(nil, clause)) {
			verdict = naive.Doubtful
		}
		return true
	}})
	return verdict
}

func parseQuery(text string) (*rule.Rule, error) {
	forms, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		return nil, err
	}
	return rule.CheckQuery(&forms[0], &rule.Options{}, nil)
}

// guardsAbout returns guards on some of the sentences that a history ever holds, and on their relations.
func guardsAbout(history []string, random *rand.Rand) []string {
	e, guards := New(Options{}), map[string]bool{}
	for _, text := range history {
		_ = transact(context.Background(), e, text) // some are meant to be refused
		for n := range e.Beliefs.Sentences() {
			l := e.Beliefs.Literal(n)
			pattern := "(" + e.Beliefs.Interned.String(l.Name) + strings.Repeat(" _", len(l.Args)) + ")"
			if l.Denied {
				pattern = "(not " + pattern + ")"
			}
			guards["(unknown "+e.Beliefs.Text(n)+")"], guards["(agg/count ?n "+pattern+")"] = true, true
		}
	}
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(guards)), func(guard string) bool {
		_, err := parseQuery(guard)
		return err != nil // it names a declaration
	})
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return append(all[:min(len(all), 12)], "(unknown (neverTold))")
}

// A truth is what must be said after some transactions.
type truth struct {
	refused  bool // the last of them
	dump     []string
	verdicts map[string]naive.Verdict // by guard
	changes  []string                 // of the last of them, made in place
}

func truths(history, guards []string) []truth {
	var kb naive.KB
	e := New(Options{})
	all := []truth{}
	for _, text := range slices.Concat([]string{""}, history) {
		now := truth{refused: kb.Apply(text) != nil, dump: kb.Dump(), verdicts: map[string]naive.Verdict{}}
		for _, guard := range guards {
			if answers, err := kb.Query(guard); err != nil {
				panic(err)
			} else if len(answers) > 0 {
				now.verdicts[guard] = answers[0].Verdict
			}
		}
		if e.TrackDoubt(context.Background()) == nil && try(context.Background(), e, text) == nil {
			now.changes = changed(e)
			e.Commit()
		} else {
			e.Rollback()
		}
		all = append(all, now)
	}
	return all
}

func changed(e *Engine) (lines []string) {
	for c := range e.Beliefs.Changes() {
		lines = append(lines, fmt.Sprint(e.Beliefs.Text(c.Node), c.Was, c.Is, c.WasClass, c.Class))
	}
	return sorted(lines)
}

// A doubter replays a history in layers, and asks them about doubt only now and then.
type doubter struct {
	stack
	guards []string
	truths []truth
	step   map[*Engine]int // which of the truths each of the stack has
	rarity int             // of questions
}

func (d *doubter) chance(oneIn int) bool { return d.random.IntN(oneIn) == 0 }

// peek may ask one question of an engine, which builds its doubts, extends them or is stopped at that.
func (d *doubter) peek(e *Engine, want truth) {
	ctx, guard := context.Background(), d.guards[d.random.IntN(len(d.guards))]
	switch d.random.IntN(5 * d.rarity) {
	case 0:
		if got := dumped(e); !slices.Equal(got, want.dump) {
			panic(fmt.Sprintf("missing %q\nextra %q", without(want.dump, got), without(got, want.dump)))
		}
	case 1, 2:
		if got := askGuard(ctx, e, guard); got != want.verdicts[guard] {
			panic(fmt.Sprintf("%s is %q, want %q", guard, got, want.verdicts[guard]))
		}
	case 3:
		v := viewOf(ctx, e)
		for n := range v.Sentences() {
			if v.Status(n) != belief.Doubtful {
				continue
			} else if _, ok := v.Trace(n); !ok {
				panic("no path leads to " + v.Text(n))
			}
		}
	case 4:
		stopped, cancel := context.WithCancel(ctx)
		cancel()
		askGuard(stopped, e, guard)
	}
}

// peekBelow peeks at each of the stack but the engine that is being changed.
func (d *doubter) peekBelow(writer *Engine) {
	for _, e := range d.engines {
		if e != writer {
			d.peek(e, d.truths[d.step[e]])
		}
	}
}

// settle tries a transaction, with questions before, during and after it, and reports whether it has settled.
func (d *doubter) settle(e *Engine, text string, was, want truth) bool {
	ctx, tracked := context.Background(), d.chance(2*d.rarity)
	d.peek(e, was)
	if e.PutOffDoubt = !d.chance(d.rarity + 1); tracked && e.TrackDoubt(ctx) != nil {
		panic("the doubts cannot be built")
	}
	e.Begin(ctx)
	d.peekBelow(e)
	d.peek(e, was)
	err := apply(e, text)
	if err == nil {
		err = e.Settle()
	}
	if (err != nil) != want.refused {
		panic(fmt.Sprintf("error %v, want refusal %t", err, want.refused))
	} else if err != nil {
		return false
	}
	d.peekBelow(e)
	d.peek(e, want)
	if got := changed(e); (tracked || e.Beliefs.TracksDoubt()) && !slices.Equal(got, want.changes) {
		panic(fmt.Sprintf("changes: missing %q\nextra %q", without(want.changes, got), without(got, want.changes)))
	}
	return true
}

// tryBeside tries the next transaction a few times in one layer, and the one after that in a layer over it.
func (d *doubter) tryBeside(layer *Engine, history []string, i int) {
	for d.chance(2) {
		if d.settle(layer, history[i], d.truths[i], d.truths[i+1]) && i+1 < len(history) && d.chance(2) {
			d.settle(layerOver(layer), history[i+1], d.truths[i+1], d.truths[i+2])
			d.peek(layer, d.truths[i+1])
		}
		layer.Rollback()
	}
}

func replayDoubting(seed uint64, history []string) (difference string) {
	i := 0
	defer func() {
		if cause := recover(); cause != nil {
			difference = fmt.Sprintf("transaction %d: %v\n%s", i+1, cause, debug.Stack())
		}
	}()
	guards := guardsAbout(history, rand.New(rand.NewPCG(seed, 0)))
	truths := truths(history, guards)
	for _, rarity := range []int{1, 2, 6} {
		e := New(Options{})
		d := doubter{stack{[]*Engine{e}, nil, rand.New(rand.NewPCG(seed, uint64(rarity))), supports}, guards, truths, map[*Engine]int{}, rarity}
		if d.chance(4) {
			restartSoon(e)
		}
		pooled := e.Copy(nil)
		for i = range history {
			e = d.reshape()
			if d.step[e] = i; d.chance(6) {
				e.doubts.Discard()
			}
			if !pooled.Alike(e) {
				pooled = e.Copy(nil)
			}
			pooled.Lay(e)
			d.tryBeside(pooled, history, i)
			if d.settle(e, history[i], truths[i], truths[i+1]) {
				e.Commit()
			} else {
				e.Rollback()
			}
			d.step[e] = i + 1
			d.peekBelow(nil)
		}
		if got, want := dumped(e), truths[len(history)].dump; !slices.Equal(got, want) {
			return fmt.Sprintf("missing %q\nextra %q", without(want, got), without(got, want))
		}
	}
	return ""
}

// troubledHistory has many ties and failures under the same rules, and values that only doubt computes.
func troubledHistory(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	names := slices.Sorted(maps.Keys(troubledWorlds))
	world := troubledWorlds[names[random.IntN(len(names))]]
	history := []string{world.world(4)}
	if random.IntN(2) == 0 {
		history[0] += `(n 0) (implies (and (n ?i) (unknown (a u0)) (evaluate ?s (str "v" ?i))) (m ?s))` + tied("a", 0)
	}
	edits := append([]string{"(n 1)", `(m "v0")`, `(retract (m "v0"))`, "(retract (not (a u0)))", tied("a", 0), `(implies (and (o ?s) (unknown (m ?s))) (w ?s))`, `(o "v1")`}, world.edits...)
	for range 12 {
		history = append(history, edits[random.IntN(len(edits))])
	}
	return history
}

func TestDoubtsInLayersAgreeWithTheNaiveEvaluator(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		for _, history := range [][]string{naive.History(seed), troubledHistory(seed)} {
			if replayDoubting(seed, history) != "" {
				history = naive.Shrink(history, func(h []string) bool { return replayDoubting(seed, h) != "" })
				t.Fatalf("seed %d:\n%s\n%s", seed, naive.Script(history), replayDoubting(seed, history))
			}
		}
	}
}

// Layers and readers start together on doubts that are not built, of an engine that may not have committed.
func TestLayersAndReadersShareTheDoubtsOfOneEngine(t *testing.T) {
	for seed := range uint64(16) {
		history := troubledHistory(seed)
		guards := guardsAbout(history, rand.New(rand.NewPCG(seed, 0)))
		e := New(Options{})
		if err := try(t.Context(), e, history[0]); err != nil {
			t.Fatal(err)
		} else if seed%2 == 0 {
			e.Commit()
		}
		var all []func()
		for i, edit := range history[1:5] {
			truths := truths([]string{history[0], edit}, guards)
			doubter := func(stream int) *doubter {
				return &doubter{stack: stack{random: rand.New(rand.NewPCG(seed, uint64(2*i+stream)))}, guards: guards, rarity: 1}
			}
			writer, reader, layer := doubter(0), doubter(1), e.Copy(nil)
			all = append(all, func() { reader.peek(e, truths[1]) }, func() {
				if layer.Size() == 0 || writer.chance(2) {
					layer.Lay(e)
				}
				writer.settle(layer, edit, truths[1], truths[2])
				layer.Rollback()
			})
		}
		var group sync.WaitGroup
		for _, f := range all {
			group.Go(func() {
				for range 12 {
					f()
				}
			})
		}
		group.Wait()
	}
}

// Nothing has asked about doubt when the first layer settles. The cost is that of the layer's writer and its reader.
func TestDoubtCostsALayerWhatItChanges(t *testing.T) {
	for name, c := range troubledWorlds {
		costs := func(n int) (costs []int) {
			e := New(Options{})
			must(t, e, c.world(n))
			for _, edit := range c.edits {
				layer := layerOver(e)
				if err := try(t.Context(), layer, edit); err != nil {
					t.Fatal(err)
				}
				v := viewOf(t.Context(), layer)
				v.Doubts()
				layer.Commit()
				costs = append(costs, int(layer.writer.Work()+v.Work()), layer.doubts.Size())
				if !e.Alike(layer) {
					e = layer.Copy(e)
				}
				built := e.Beliefs.TracksDoubt()
				if e.Absorb(layer); !built || !e.Beliefs.TracksDoubt() {
					t.Errorf("%s: the doubts below are not built once %s is folded in", name, edit)
				}
			}
			return costs
		}
		if small, large := costs(20), costs(2000); !slices.EqualFunc(small, large, func(a, b int) bool { return b <= 2*a+8 }) {
			t.Errorf("%s: a hundred times the doubts took the work and the size of each edit from %v to %v", name, small, large)
		}
	}
}

func TestAQueryInOneLayerExtendsTheDoubtsForTheNext(t *testing.T) {
	e := New(Options{})
	must(t, e, "(implies (p ?x) (q ?x))"+each(500, func(i int) string { return tied("p", i) }))
	pooled := layerOver(e)
	for i, layer := range []*Engine{pooled, pooled, layerOver(e)} {
		before := layer.writer.Work()
		if err := try(t.Context(), layer, "(retract (not (p u1)))"); err != nil {
			t.Fatal(err)
		}
		query, _ := parseQuery("(unknown (q u2))")
		v := viewOf(t.Context(), layer)
		guard := v.Compile(query.Branches[0], 0).Clause().Guards[0]
		if v.Doubts().Sure(v.Runner, guard, nil) {
			t.Error("a guard on a doubtful belief is sure")
		}
		if i > 0 && v.Work()+layer.writer.Work()-before > 400 || layer.doubts.Size() > 20 {
			t.Errorf("transaction %d: the reader's work is %d, the writer's %d, and the size %d", i, v.Work(), layer.writer.Work()-before, layer.doubts.Size())
		}
		layer.Rollback()
	}
}

func TestALayerBuildsNoDoubtsThatNobodyWants(t *testing.T) {
	for world, putOff := range map[string]bool{"(p u0)": false, tied("p", 0): true} {
		e := New(Options{})
		must(t, e, world)
		layer := layerOver(e)
		layer.PutOffDoubt = putOff
		must(t, layer, "(p u1)")
		if e.Absorb(layer); e.Beliefs.TracksDoubt() || layer.Beliefs.TracksDoubt() {
			t.Errorf("over %s, the doubts have been built", world)
		}
	}
}

// Work that has given way may have read an index that was left incomplete.
func TestDoubtsThatAreStoppedOrGiveWayAreNotKept(t *testing.T) {
	e := New(Options{})
	must(t, e, "(implies (p ?x) (q ?x))"+each(5000, func(i int) string { return tied("p", i) }))
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	layer := layerOver(e)
	if err := transact(stopped, layer, "(r)"); err == nil || e.Beliefs.TracksDoubt() {
		t.Errorf("a layer that is stopped gives %v, and the doubts below are built: %t", err, e.Beliefs.TracksDoubt())
	}
	if got := askGuard(t.Context(), layer, "(agg/count ?n (q _))"); got != naive.Doubtful {
		t.Errorf("a count of doubtful beliefs is then %s", got)
	}

	small := New(Options{})
	must(t, small, tied("p", 0))
	small.GiveWay(func() bool { return true })
	if err := small.TrackDoubt(t.Context()); !errors.Is(err, relation.ErrGaveWay) || small.Beliefs.TracksDoubt() {
		t.Errorf("giving way gives %v, and the doubts are built: %t", err, small.Beliefs.TracksDoubt())
	}
}
