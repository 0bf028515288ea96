package tms_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/dbtest"
)

// A modelSource is a source as the manual describes it.
type modelSource struct {
	told      map[string]int  // by its last load, with their priorities
	retracted map[string]bool // likewise, patterns included
	live      map[string]int
	dir       string
	latest    uint64
}

type sourceModel map[string]*modelSource

// A modelForm tells a premise at a priority, or with none retracts a premise or a pattern.
type modelForm struct {
	text     string
	priority int
}

func (f modelForm) String() string {
	if f.priority == 0 {
		return "(retract " + f.text + ")"
	}
	return fmt.Sprintf("(set/priority %d %s)", f.priority, f.text)
}

func (f modelForm) drop(from map[string]int) {
	prefix, isPattern := strings.CutSuffix(f.text, "_)")
	maps.DeleteFunc(from, func(premise string, _ int) bool {
		return premise == f.text || isPattern && strings.HasPrefix(premise, prefix)
	})
}

func (m sourceModel) source(name string) *modelSource {
	if m[name] == nil {
		m[name] = &modelSource{live: map[string]int{}}
	}
	return m[name]
}

func (m sourceModel) edit(name string, forms []modelForm) {
	for _, f := range forms {
		if live := m.source(name).live; f.priority > 0 {
			live[f.text] = max(live[f.text], f.priority)
			continue
		}
		for _, s := range m {
			f.drop(s.live)
		}
	}
}

func (m sourceModel) load(name, dir string, forms []modelForm) {
	last, now := m.source(name), &modelSource{map[string]int{}, map[string]bool{}, map[string]int{}, dir, 0}
	// A premise that was retracted since stays so, unless the load differs in what it says of it.
	withheld := maps.Clone(last.told)
	maps.DeleteFunc(withheld, func(premise string, _ int) bool { return last.live[premise] > 0 })
	for _, f := range forms {
		if f.priority > 0 {
			now.told[f.text] = max(now.told[f.text], f.priority)
			continue
		}
		f.drop(now.told)
		if now.retracted[f.text] = true; !last.retracted[f.text] {
			m.edit(name, []modelForm{f})
			f.drop(withheld)
		}
	}
	for premise, priority := range now.told {
		if withheld[premise] != priority {
			now.live[premise] = priority
		}
	}
	m[name] = now
}

func (m sourceModel) check(t *testing.T, e *tms.Engine) {
	t.Helper()
	var text strings.Builder
	var want, got []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		for premise, priority := range m[name].live {
			fmt.Fprintln(&text, modelForm{premise, priority})
		}
		if s := m[name]; s.dir != "" || len(s.live) > 0 {
			want = append(want, fmt.Sprint(name, " ", len(s.live), " ", s.latest))
		}
	}
	same(t, dump(t, e.View), dump(t, loaded(t, tms.Options{}, text.String()).View))
	for _, s := range must(e.Sources(t.Context())) {
		got = append(got, fmt.Sprint(s.Name, " ", s.Premises, " ", s.Transaction))
	}
	same(t, got, want)
}

func randomForms(random *rand.Rand, retractions int) (forms []modelForm) {
	for range random.IntN(14) {
		n := random.IntN(4)
		f := modelForm{fmt.Sprintf("(p %d %d)", n, random.IntN(3)), 1 + random.IntN(7)/5}
		switch random.IntN(10) {
		case 0:
			f.text = fmt.Sprintf("(implies (p %d ?x) (q ?x))", n)
		case 1:
			f.text = fmt.Sprintf("(not (q %d))", n)
		case 2:
			f.text = fmt.Sprintf("(p %d %q)", n, strings.Repeat("long", 400))
		}
		if random.IntN(retractions) == 0 {
			if f.priority = 0; random.IntN(4) == 0 {
				f.text = fmt.Sprintf("(p %d _)", n)
			}
		}
		forms = append(forms, f)
	}
	return forms
}

// citations returns all that explain --all says of the told facts.
func citations(t *testing.T, e *tms.Engine) (texts []string) {
	for _, x := range must(e.ExplainMatches(t.Context(), "(p ?a ?b)", explain.Options{All: true})).Explanations {
		for _, r := range x.Reasons {
			if r.Kind == explain.Told {
				texts = append(texts, x.Sentence+strings.TrimPrefix(r.Text, "also "))
			}
		}
	}
	slices.Sort(texts)
	return texts
}

// playSources makes a random transaction in each round, and then calls after.
func playSources(t *testing.T, seed uint64, rounds int, engine func() *tms.Engine, after func(sourceModel)) {
	random, m, files := rand.New(rand.NewPCG(seed, 16)), sourceModel{}, map[string][]modelForm{}
	dirs := []string{t.TempDir(), t.TempDir()}
	for range rounds {
		e, name := engine(), fmt.Sprintf("%c.edn", 'a'+random.IntN(3))
		switch action := random.IntN(10); {
		case action < 3:
			forms, client := randomForms(random, 2), fmt.Sprint("client", random.IntN(2))
			out := must(e.Apply(t.Context(), tms.Tell(strings.Join(printed(forms), " ")).From(client)))
			if m.edit(client, forms); len(forms) > 0 {
				m[client].latest = out.Version
			}
		case action == 3 && len(m) > 0:
			name = slices.Sorted(maps.Keys(m))[random.IntN(len(m))]
			must(e.Apply(t.Context(), tms.Forget(name)))
			delete(m, name)
		default:
			// Most of a file is as it was, though in other places.
			forms := slices.DeleteFunc(slices.Clone(files[name]), func(modelForm) bool { return random.IntN(5) == 0 })
			forms = slices.Insert(forms, random.IntN(len(forms)+1), randomForms(random, 6)...)
			dir, last := dirs[0], m[name]
			if last != nil {
				dir = last.dir
			}
			moved := action == 4 && last != nil
			if moved {
				dir = dirs[1-slices.Index(dirs, dir)]
			}
			in := savedFile(t, dir, name, strings.Join(printed(forms), "\n")).Forced()
			if moved {
				_, err := e.Load(t.Context(), in)
				fails(t, as[*tms.RefusalError](t, err), "of the same name is elsewhere")
				in = in.As(name)
			}
			must(e.Load(t.Context(), in))
			files[name] = forms
			m.load(name, dir, forms)
			m[name].latest = must(e.Version(t.Context()))
		}
		m.check(t, e)
		if after(m); t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}

func TestSourcesInMemoryAgreeWithAModel(t *testing.T) {
	for seed := range uint64(10) {
		e := must(tms.New(tms.Options{ReloadFiles: true}))
		playSources(t, seed, 40, func() *tms.Engine { return e }, func(m sourceModel) {
			// An edit that is undone, or refused, leaves no trace for later rounds to meet.
			before := citations(t, e)
			edits := []tms.Edit{tms.Retract("(p 1 _)"), tms.TellFrom(tms.Text("x", "(p 2 0) (retract (p 0 0))").As("a.edn").Forced())}
			out, undo, err := e.TransactWithUndo(t.Context(), edits...)
			if same(t, err, nil); m["a.edn"] != nil {
				m["a.edn"].latest = out.Version
			}
			must(e.Apply(t.Context(), undo))
			_, err = e.Apply(t.Context(), append(edits, tms.Tell("(implies (and (a) (unknown (b))) (b))"))...)
			fails(t, err, "cycle")
			m.check(t, e)
			same(t, citations(t, e), before)
		})
	}
}

func exportedSources(t *testing.T, v tms.View) string {
	var text strings.Builder
	same(t, v.ExportSources(t.Context(), &text), nil)
	return text.String()
}

func TestStoredSourcesAndHistoryAgreeWithAModel(t *testing.T) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) {
			for seed := range uint64(3) {
				db := connect(t, dbtest.New(t, kind))
				engines, turn := []*tms.Engine{db.open(t), db.open(t)}, 0
				states := [][]string{nil}
				state := func(e *tms.Engine) []string { return append(dump(t, e.View), citations(t, e)...) }
				playSources(t, seed, 50, func() *tms.Engine { return engines[turn/3%2] }, func(sourceModel) {
					states = append(states, state(engines[turn/3%2]))
					same(t, state(db.open(t)), states[len(states)-1])
					turn++
				})
				for _, start := range []uint64{0, 20} {
					same(t, must(db.Prune(t.Context(), tms.Moment{Transaction: start})), start)
					for n := start; n < uint64(len(states)); n++ {
						same(t, state(must(tms.RestoreAt(t.Context(), db.Database, tms.Options{}, tms.Moment{Transaction: n}))), states[n])
					}
				}

				export, path := exportedSources(t, engines[0].View), filepath.Join(t.TempDir(), "export.edn")
				same(t, os.WriteFile(path, []byte(export), 0o600), nil)
				imported := connect(t, dbtest.New(t, "sqlite")).open(t)
				for range 2 {
					must(imported.Load(t.Context(), tms.File(path)))
					same(t, exportedSources(t, imported.View), export)
					same(t, state(imported), states[len(states)-1])
				}
			}
		})
	}
}

// The files of one command are one stream, however it is cut, and the same command again changes nothing.
func TestSeveralFilesAreOneStreamAndMayBeLoadedAgain(t *testing.T) {
	for seed := range uint64(30) {
		random, dir := rand.New(rand.NewPCG(seed, 17)), t.TempDir()
		var inputs []tms.Input
		var stream string
		for i := range 3 {
			text := strings.Join(printed(randomForms(random, 3)), " ") + " (settle) " + strings.Join(printed(randomForms(random, 3)), " ")
			inputs, stream = append(inputs, savedFile(t, dir, fmt.Sprint(i, ".edn"), text)), stream+text
		}
		want := dump(t, loaded(t, tms.Options{}, stream).View)
		for _, e := range []*tms.Engine{must(tms.New(tms.Options{ReloadFiles: true})), connect(t, dbtest.New(t, "sqlite")).open(t)} {
			for _, again := range [][]tms.Input{inputs, inputs, inputs[:1], inputs[2:], inputs[1:2], inputs} {
				must(e.Load(t.Context(), again...))
				if same(t, dump(t, e.View), want); t.Failed() {
					t.Fatal("seed", seed)
				}
			}
		}
	}
}
