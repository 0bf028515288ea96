package tms_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/internal/testing/naive"
)

// sameDiff requires the changes from a to b to lead from one state of the naive evaluator to another.
func sameDiff(t *testing.T, a, b tms.View, from, to map[string]string) {
	t.Helper()
	changes, _, err := a.ChangesTo(t.Context(), b)
	same(t, err, nil)
	state := maps.Clone(from)
	replay(t, state, changes)
	same(t, state, to)
	diff := must(a.Diff(t.Context(), b, explain.Options{Limit: -1}))
	listed := slices.Concat(diff.Gained.Items, diff.Lost.Items, diff.Changed.Items)
	same(t, len(listed), len(changes))
	if slices.ContainsFunc(listed, func(c explain.Change) bool { return c.Cause == "" }) {
		t.Errorf("a change has no cause:\n%v", diff)
	}
}

func TestDiffLeadsFromOneViewToAnother(t *testing.T) {
	for seed := range uint64(20) {
		e, worlds := must(tms.New(tms.Options{})), loaded(t, tms.Options{}, "(set/in blank (set/without (named)))")
		var kb naive.KB
		var states []map[string]string
		var snapshots, engines, contexts, edited []tms.View
		history, accepted := naive.History(seed), []tms.Edit(nil)
		for step, text := range history {
			if kb.Apply(text) != nil {
				continue
			}
			accepted = append(accepted, tms.TellFrom(tms.Text("history.edn", text)))
			if must(e.Apply(t.Context(), accepted[len(accepted)-1])); step%3 > 0 {
				continue
			}
			name, premises := fmt.Sprint("c", step), strings.Join(exportOf(t, e.View), "\n")
			must(worlds.Apply(t.Context(), tms.TellFrom(tms.Text("export", premises).In(name)), tms.Tell("(set/without (named))").In(name)))
			held, with := must(e.Snapshot(t.Context())), must(worlds.In("blank").With(t.Context(), accepted...))
			t.Cleanup(held.Close)
			t.Cleanup(with.Close)
			states, snapshots, edited = append(states, standing(&kb)), append(snapshots, held.View), append(edited, with.View)
			engines, contexts = append(engines, loaded(t, tms.Options{}, premises).View), append(contexts, worlds.In(name))
		}
		for i := range states {
			j := (2*i + 1) % len(states)
			for _, pair := range [][2][]tms.View{{snapshots, snapshots}, {contexts, contexts}, {edited, contexts}, {engines, snapshots}} {
				sameDiff(t, pair[0][i], pair[1][j], states[i], states[j])
			}
			if sameDiff(t, contexts[i], worlds.View, states[i], nil); t.Failed() {
				t.Fatalf("seed %d, from state %d to %d:\n%s", seed, i, j, naive.Script(history))
			}
		}
	}
}

func TestDiffRefusesRulesThatCallOtherFunctions(t *testing.T) {
	twice := map[string]tms.Func{"twice": func(args ...tms.Value) (tms.Value, error) { return args[0], nil }}
	a, b := loaded(t, tms.Options{}, "(p 1)"), loaded(t, tms.Options{Funcs: twice}, "(p 1) (implies (and (p ?x) (evaluate ?y (twice ?x))) (q ?y))")
	_, err := a.Diff(t.Context(), b.View, explain.Options{})
	fails(t, err, "the same functions")
}

func TestAtIsWhatADatabaseHadThen(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		onTop := tms.Text("top.edn", "(kept 1)")
		e, behind := db.open(t, onTop), db.open(t, onTop)
		past, _ := e.Database()
		history := slices.Concat([]string{"(kept 1) (set/in c (own 1))"}, naive.History(7), []string{"(retract (kept 1)) (retract (set/in c (own 1)))"})
		for step, text := range history {
			if _, err := e.Apply(t.Context(), tms.TellFrom(tms.Text(fmt.Sprint("step", step), text))); err == nil && step < len(history)/2 {
				same(t, behind.Sync(t.Context()), nil)
			}
		}
		latest, now := must(e.Version(t.Context())), dump(t, e.View)
		engines := []*tms.Engine{
			e, behind, must(tms.Restore(t.Context(), past, tms.Options{})), must(tms.RestoreAt(t.Context(), past, tms.Options{}, tms.Moment{Transaction: 2})),
		}
		for n := range latest + 1 {
			want := must(tms.RestoreAt(t.Context(), past, tms.Options{}, tms.Moment{Transaction: n}))
			for _, from := range engines {
				got := must(from.At(t.Context(), tms.Moment{Transaction: n}))
				same(t, must(got.Version(t.Context())), n)
				same(t, dump(t, got.View), dump(t, want.View))
				same(t, exportOf(t, got.View), exportOf(t, want.View))
				same(t, must(got.Contexts(t.Context())), must(want.Contexts(t.Context())))
				got.Close()
			}
		}
		same(t, dump(t, e.View), now)
		_, err := e.At(t.Context(), tms.Moment{Transaction: latest + 1})
		same(t, errors.Is(err, tms.ErrNoSuchMoment), true)
	})
}

func TestAQuestionAboutThePastLeavesTheVersionAlone(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		ctx, e := t.Context(), db.open(t)
		for n := range 3 {
			must(e.Apply(ctx, tms.Tell("(p $1)", n)))
		}
		must(e.At(ctx, tms.Moment{Transaction: 1})).Close()
		edited := must(e.With(ctx, tms.Tell("(p 3)")))
		same(t, must(edited.Version(ctx)), 3)
		edited.Close()

		must(e.At(ctx, tms.Moment{Transaction: 1})).Close()
		held := must(e.Snapshot(ctx)) // so that the write is made in a layer
		defer held.Close()
		same(t, must(e.Apply(ctx, tms.Tell("(p 3)"))).Version, 4)
		same(t, must(e.Version(ctx)), 4)
	})
}

func TestAtCitesTheLinesOfThen(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := db.open(t)
		must(e.Load(t.Context(), tms.Text("a", "(p 1)\n(implies (p ?x) (q ?x))").As("a")))
		must(e.Load(t.Context(), tms.Text("a", "\n\n(p 1)\n(implies (p ?x) (q ?x))").As("a")))
		then := must(e.At(t.Context(), tms.Moment{Transaction: 1}))
		defer then.Close()
		edited := must(then.With(t.Context(), tms.Tell("(r)")))
		defer edited.Close()
		q := must(e.ParseSentence("(q 1)"))
		same(t, must(edited.RestsOn(t.Context(), q)), "the rule at a:2 and (p 1) (a:1)")
		same(t, must(then.RestsOn(t.Context(), q)), "the rule at a:2 and (p 1) (a:1)")
		same(t, must(e.RestsOn(t.Context(), q)), "the rule at a:4 and (p 1) (a:3)")
	})
}

func TestAtNeedsAnEngineThatTheHistoryReaches(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		e, behind := db.open(t), db.open(t)
		stale, edited := must(tms.Restore(t.Context(), db.Database, tms.Options{})), must(tms.Restore(t.Context(), db.Database, tms.Options{}))
		must(edited.Apply(t.Context(), tms.Tell("(mine)")))
		for i := range 3 {
			must(e.Apply(t.Context(), tms.Tell("(p $1)", i)))
		}
		must(db.Prune(t.Context(), tms.Moment{Transaction: 2}))
		then := must(behind.At(t.Context(), tms.Moment{Transaction: 2}))
		defer then.Close()
		same(t, dump(t, then.View), []string{"in monotonic (p 0)", "in monotonic (p 1)"})
		for _, lost := range []*tms.Engine{stale, edited, loaded(t, tms.Options{}, "")} {
			_, err := lost.At(t.Context(), tms.Moment{Transaction: 2})
			same(t, errors.Is(err, tms.ErrNoHistory), true)
		}
	})
}

// A pass over the premises would allocate for each of them.
func TestTwoMomentsCostWhatDiffers(t *testing.T) {
	const facts = 20_000
	db := connect(t, dbtest.New(t, dbtest.Kinds[0]))
	e, text := db.open(t), []byte("(implies (p ?x) (q ?x))")
	for i := range facts {
		text = fmt.Appendf(text, "(p %d)", i)
	}
	must(e.Load(t.Context(), tms.Text("base", string(text))))
	must(e.Apply(t.Context(), tms.Retract("(p 1)")))
	must(e.Apply(t.Context(), tms.Tell("(p -1)")))
	same(t, e.Prepare(t.Context()), nil)
	allocations := testing.AllocsPerRun(2, func() {
		a, b := must(e.At(t.Context(), tms.Moment{Transaction: 1})), must(e.At(t.Context(), tms.Moment{Transaction: 2}))
		defer a.Close()
		defer b.Close()
		same(t, must(a.Diff(t.Context(), b.View, explain.Options{})).Lost.Count, 2)
	})
	if allocations > facts/5 {
		t.Errorf("%v allocations for a difference of one fact", allocations)
	}
}
