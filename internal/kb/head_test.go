package kb_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/tms/tms/internal/belief/dump"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/settle"
)

// A pair is a base, and a twin that takes the same writes and that nobody holds or shares.
type pair struct {
	*kb.Base
	t    *testing.T
	twin *kb.Base
}

func newPair(t *testing.T, shared bool, first string) pair {
	p := pair{newBase(), t, newBase()}
	p.Shared = shared
	p.tellAs(kb.Plan{}, first)
	return p
}

func (p pair) tell(format string, args ...any) {
	p.tellAs(kb.Plan{}, fmt.Sprintf(format, args...))
}

func (p pair) tellAs(plan kb.Plan, text string) {
	must(tell(p.t, p.Base, plan, text))
	must(tell(p.t, p.twin, kb.Plan{}, text))
}

func (p pair) view() kb.View { return kb.View{Base: p.Base} }

func (p pair) hold() *kb.Layer { return must(p.view().Layer(p.t.Context())) }

// agree compares a view with the twin.
func (p pair) agree(v kb.View) {
	p.t.Helper()
	if got, want := dumped(p.t, v), dumped(p.t, kb.View{Base: p.twin}); got != want {
		p.t.Errorf("the dump has %d bytes, and its twin's %d:\n%.600s\nand\n%.600s", len(got), len(want), got, want)
	}
}

func dumped(t *testing.T, v kb.View) string {
	return must(kb.Ask(t.Context(), v, func(r *kb.Reader) (string, error) {
		var out strings.Builder
		fmt.Fprintln(&out, "version", r.Version)
		err := dump.Write(r.Beliefs, &out)
		return out.String(), err
	}))
}

func sourcesOf(t *testing.T, v kb.View) []premise.Source {
	return must(kb.Ask(t.Context(), v, func(r *kb.Reader) ([]premise.Source, error) { return premise.Sources(t.Context(), r.Ledger) }))
}

// many returns a form for each of the numbers below n.
func many(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format+"\n", i)
	}
	return out.String()
}

const copying = "(implies (p ?x) (q ?x))"

func TestALayerIsFoldedInOnceNothingHoldsItsState(t *testing.T) {
	for _, edit := range []string{"(p 2) (retract (p 1))", "(implies (q ?x) (r ?x)) (retract " + copying + ") (q 3)"} {
		p := newPair(t, true, copying+"(p 1)")
		l, was := p.hold(), dumped(t, p.view())
		p.tell("%s", edit)
		p.agree(p.view())
		if got := dumped(t, l.View()); got != was || p.Tally().Folded != 0 {
			t.Errorf("a state that is held has become\n%s", got)
		}
		l.Release()
		p.tell("(p 4)")
		p.agree(p.view())
		if got := p.Tally(); got.Folded != 1 || got.InPlace != 2 || p.Usage().Depth != 0 {
			t.Errorf("after %s: %+v", edit, got)
		}
	}
}

func TestLayersThatAreAllHeldMergeAndThenFlatten(t *testing.T) {
	p := newPair(t, true, copying+many(100, "(p %d)"))
	held, deepest := map[*kb.Layer]string{}, 0
	for i := range 400 {
		held[p.hold()] = fmt.Sprint("version ", i+1, "\n")
		if i%50 == 0 {
			held[p.hold()] = dumped(t, p.view())
		}
		p.tell("(p N%d) (retract (p %d))", i, i)
		deepest = max(deepest, p.Usage().Depth)
		for p.Flattening() {
			runtime.Gosched()
		}
	}
	p.agree(p.view())
	for l, want := range held {
		if got := dumped(t, l.View()); !strings.HasPrefix(got, want) {
			t.Fatalf("a state that is held has gone from\n%s\nto\n%s", want, got)
		}
		l.Release()
	}
	if got := p.Tally(); got.Merged == 0 || got.Flattened == 0 || deepest > tuning.MostLayers {
		t.Errorf("%+v, and %d deep", got, deepest)
	}
	if got := p.Usage().Retained; got != 0 {
		t.Errorf("%d bytes are retained for nobody", got)
	}
}

func TestACopyThatIsMadeAsideCatchesUp(t *testing.T) {
	for _, edit := range []string{"(p New) (retract (p 1))", "(implies (q ?x) (r ?x))", many(3000, "(p N%d)")} {
		synctest.Test(t, func(t *testing.T) {
			p := newPair(t, true, copying+many(10, "(p %d)"))
			// The copy waits for the turn, and finds a write in the pile that it was not made from.
			p.tellAs(kb.Plan{Apart: true, Large: len(edit) > 1000, Begun: func(*kb.Txn) error {
				p.FlattenAside()
				synctest.Wait()
				return nil
			}}, edit)
			synctest.Wait()
			p.agree(p.view())
			if p.Flattening() || p.Usage() != (kb.Usage{}) {
				t.Errorf("after %.30s, a copy is still awaited or the layers take %+v", edit, p.Usage())
			}
			p.tell("(retract (p 2)) (p Last)")
			p.agree(p.view())
		})
	}
}

func TestABaseMayBecomeOneThatIsBeingFlattened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, k := newPair(t, true, copying+many(3000, "(p %d)")), newBase()
		must(0, p.InTurn(t.Context(), func(*kb.State) error { p.FlattenAside(); return nil }))
		must(0, k.Become(t.Context(), p.Base, func() {}))
		old := p.Base
		p.Base = k
		flattened := old.Tally().Flattened
		for i := range 20 {
			p.tell("(retract (p %d))", i)
		}
		synctest.Wait()
		p.agree(p.view())
		if old.Tally().Flattened != flattened {
			t.Error("the base that was given up has gone on working on the other's states")
		}
	})
}

func TestAWriteThatIsNotBriefGivesWayAndIsMadeOnce(t *testing.T) {
	grid := many(60, "(line %d)") + "(implies (and (on) (line ?x) (line ?y)) (grid ?x ?y))"
	for name, c := range map[string]struct{ first, edit string }{
		"a join":       {grid, "(on)"},
		"an index":     {grid + "(on) (implies (and (pick ?y) (grid ?x ?y)) (hit ?x))", many(40, "(pick %d)")},
		"a withdrawal": {grid + "(on)", "(retract (line 1))"},
		"a function":   {"(implies (and (p ?x) (evaluate ?y (same ?x))) (q ?y))", "(p 1)"},
	} {
		t.Run(name, func(t *testing.T) {
			p, seen := pair{newBase(), t, newBase()}, new(recorder)
			for _, k := range []**kb.Base{&p.Base, &p.twin} {
				config := *(*k).Config
				config.Settling.Hosts = map[string]join.HostFunc{"same": func(args []edn.Value) (edn.Value, error) { return args[0], nil }}
				config.Checking.Hosts = func(name string) bool { return name == "same" }
				*k = kb.New(&config)
			}
			p.tell("%s", c.first)
			p.Shared, p.Observer = true, seen
			was := dumped(t, p.view())
			p.tellAs(kb.Plan{Settled: func(*kb.Txn) error {
				if p.GivenWay() == 1 && dumped(t, p.view()) != was {
					t.Error("the attempt that gave way has left a trace")
				}
				return nil
			}}, c.edit)
			p.agree(p.view())
			if got := p.Tally().GaveWay; got != 1 || len(seen.published) != 1 {
				t.Errorf("it gave way %d times, and %v were published", got, seen.published)
			}
		})
	}
}

func TestALoadWhoseFirstTransactionGivesWayStartsAgain(t *testing.T) {
	p := newPair(t, true, many(60, "(line %d)")+"(implies (and (on) (line ?x) (line ?y)) (grid ?x ?y))")
	var numbers []uint64
	total := must(load.Target{Base: p.Base}.Load(t.Context(), kb.Plan{}, []load.Input{load.Text("(on) (settle) (retract (line 0))")}, func(out kb.Outcome) error {
		numbers = append(numbers, out.Number)
		return nil
	}))
	must(tell(t, p.twin, kb.Plan{}, "(on)"))
	must(tell(t, p.twin, kb.Plan{}, "(retract (line 0))"))
	p.agree(p.view())
	if fmt.Sprint(numbers, total.Number, len(total.Inputs), p.Tally().GaveWay) != "[2 3] 2 1 1" {
		t.Errorf("committed %v, with the total %+v and %+v", numbers, total, p.Tally())
	}
}

// Each (hub N) rests on a tie, and its firm support can be found only by an index that a copy does not have.
func TestDoubtIsNotKeptFromATransactionThatGaveWay(t *testing.T) {
	p := newPair(t, false, "(set/default (tie)) (set/default (not (tie))) (implies (and (tie) (some ?y)) (hub ?y))"+
		"(implies (and (open) (edge ?x ?y)) (hub ?y))"+many(100, "(some %d)")+many(5000, "(edge N%[1]d %[1]d)"))
	p.tell("(set/default (open))")
	must(0, p.InTurn(t.Context(), func(*kb.State) error { p.FlattenAside(); return nil }))
	for p.Flattening() {
		runtime.Gosched()
	}
	p.Shared = true
	refuse := func(*kb.Txn) error { return errTest }
	if _, err := tell(t, p.Base, kb.Plan{Compare: true, Settled: refuse}, "(other)"); !errors.Is(err, errTest) || p.Tally().GaveWay != 1 {
		t.Fatalf("got %v, and %+v", err, p.Tally())
	}
	p.agree(p.view())
}

func TestALayerOverATransactionHasItsRulesAndSources(t *testing.T) {
	p := newPair(t, true, "(p 1)")
	top := p.view()
	for i, text := range []string{"(implies (and (late ?x) (later ?x)) (p ?x))", "(late 2)", "(later 2)"} {
		l, in := must(top.Layer(t.Context())), load.Text(text)
		defer l.Release()
		in.Name = fmt.Sprint("step", i)
		must(load.Target{Base: p.Base}.Transact(t.Context(), kb.Plan{In: l}, []load.Edit{{Input: &in}}, nil))
		top = l.View()
	}
	if got := dumped(t, top); !strings.Contains(got, "(p 2)") {
		t.Errorf("the rule has not been woken:\n%s", got)
	}
	if sources := sourcesOf(t, top); len(sources) != 4 {
		t.Errorf("the sources are %+v", sources)
	}
}

func TestALayerThatIsUsedAgainIsNeverStale(t *testing.T) {
	p := newPair(t, true, copying)
	try := func(text, want string) {
		t.Helper()
		l := p.hold()
		defer l.Release()
		must(tell(t, p.Base, kb.Plan{In: l}, text))
		_, got, _ := strings.Cut(dumped(t, l.View()), "\n")
		if got = strings.Join(strings.Fields(strings.ReplaceAll(got, "in monotonic", "")), " "); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	try("(p A)", "(p A) (q A)")
	try("(implies (p ?x) (r ?x)) (p B)", "(p B) (q B) (r B)")
	try("(p C)", "(p C) (q C)")
	p.tell("(p D)") // in place, so that D has the number that a layer gave to another
	try("(p A)", "(p A) (p D) (q A) (q D)")
	p.tellAs(kb.Plan{Apart: true}, "(retract (p D)) (p E)") // in the layer that has just been used
	try("(p B)", "(p B) (p E) (q B) (q E)")
}

func TestALayerThatIsUsedAgainForgetsTheRelationsThatItsFloorLacks(t *testing.T) {
	p := newPair(t, true, many(100, "(p %d)"))
	defer p.hold().Release()
	p.tell("(implies (and (p ?x) (new ?x) (agg/count ?n (new _))) (count ?x ?n))")
	for i := range 10 {
		l := p.hold()
		p.tell("(new %d) (retract (new %d))", i, i-2)
		l.Release()
		p.agree(p.view())
	}
}

func TestTooMuchOfThePastRefusesAnotherHold(t *testing.T) {
	p := newPair(t, true, many(200, "(p %d)"))
	p.Retained = 300 * tuning.RowBytes
	var held []*kb.Layer
	for p.MayRetain() == nil && len(held) < 10 {
		held = append(held, p.hold())
		must(0, p.Prepare(t.Context()))
		p.tell("(p N%d)", len(held))
	}
	if err := p.MayRetain(); !errors.Is(err, kb.ErrRetained) || len(held) < 2 || p.Usage().Retained <= p.Retained {
		t.Fatalf("after %d holds: %v, with %+v", len(held), err, p.Usage())
	}
	p.tell("(p Last)") // writes go on
	for _, l := range held {
		l.Release()
	}
	if err := p.MayRetain(); err != nil {
		t.Errorf("with nothing held: %v", err)
	}
}

func TestALayerThatIsDroppedAndNeverReleasedKeepsNothing(t *testing.T) {
	p := newPair(t, true, copying+many(100, "(p %d)"))
	first := must(kb.Ask(t.Context(), p.hold().View(), func(r *kb.Reader) (weak.Pointer[settle.Engine], error) { return weak.Make(r.Engine), nil }))
	for i := 0; p.Tally().Flattened == 0; i++ {
		if p.tell("(p N%d) (retract (p N%d))", i, i-1); i > 10*tuning.BriefRows {
			t.Fatal("the layers are never flattened")
		}
	}
	for range 3 { // a sync.Pool takes two
		runtime.GC()
	}
	before := p.Tally().InPlace
	p.tell("(p Last)")
	p.agree(p.view())
	if first.Value() != nil || p.Usage() != (kb.Usage{}) || p.Tally().InPlace == before {
		t.Errorf("its state is kept: %t, and the layers take %+v", first.Value() != nil, p.Usage())
	}
}

// As with a database, whose writes are all made apart and folded in.
func TestWhatIsFoldedInIsReclaimed(t *testing.T) {
	for _, fact := range []string{"(p V%d-%%d)", "(p %d%%02d)"} { // with new values, and with none
		p := newPair(t, true, copying+many(100, "(r %d)"))
		lasting := load.Text("(r 99) (symmetric s) (s A B)")
		lasting.Name = "another"
		for _, k := range []*kb.Base{p.Base, p.twin} {
			must(load.Target{Base: k}.Transact(t.Context(), kb.Plan{}, []load.Edit{{Input: &lasting}}, nil))
		}
		for i := range 3 * tuning.SweepSlack / 100 {
			p.tellAs(kb.Plan{Apart: true}, "(retract (p _)) (retract (r 0))"+many(100, fmt.Sprintf(fact, i+1)))
			for p.Flattening() {
				runtime.Gosched()
			}
		}
		p.tell("(retract (symmetric s))")
		p.agree(p.view())
		if got, want := sourcesOf(t, p.view()), sourcesOf(t, kb.View{Base: p.twin}); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the sources are %+v, want %+v", got, want)
		}
		r, numbers := must(p.view().Borrow(t.Context())), 0
		for rel := range r.Engine.Program.Relations() {
			numbers += int(rel.End())
		}
		if values := r.Engine.Program.Values.Len(); numbers > 2*tuning.SweepSlack || values > 2*tuning.SweepSlack {
			t.Errorf("300 beliefs take %d rows and %d values", numbers, values)
		}
		r.Release()
	}
}

func TestAPanicLeavesTheGateOpenAndTheTurnFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, boom := newPair(t, true, copying+"(p 1)"), func(*kb.Txn) error { panic(errTest) }
		for _, plan := range []kb.Plan{{Begun: boom}, {Settled: boom}, {Apart: true, Begun: boom}, {Apart: true, Settled: boom}, {Once: true, Large: true, Settled: boom}} {
			for _, write := range []func(){
				func() { must(tell(t, p.Base, plan, "(p 2)")) },
				func() { must(load.Target{Base: p.Base}.Load(t.Context(), plan, []load.Input{load.Text("(p 2)")}, nil)) },
				func() {
					must(0, p.Together(t.Context(), func(g *kb.Group) error {
						plan := plan
						plan.Group = g
						must(tell(t, p.Base, kb.Plan{Group: g}, "(p 3)"))
						_, err := tell(t, p.Base, plan, "(p 2)")
						return err
					}))
				},
			} {
				func() {
					defer func() {
						if cause := recover(); cause != errTest { //nolint:errorlint // it is that very value
							t.Errorf("recovered %v", cause)
						}
					}()
					write()
				}()
				p.tell("(p 4)")
				p.agree(p.view())
			}
		}
	})
}
