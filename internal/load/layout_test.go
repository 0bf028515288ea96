package load_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/store/value"
)

// document returns the input that is the whole of a source, unless that is empty.
func document(source, name, text string) load.Input {
	in := load.Text(text)
	if in.Name, in.Source = name, source; !strings.HasSuffix(name, ".edn") {
		in.Options.Predicate = "p"
	}
	return in
}

func loadAll(t *testing.T, k *kb.Base, inputs ...load.Input) {
	must(load.Target{Base: k}.Load(t.Context(), kb.Plan{}, inputs, func(kb.Outcome) error { return nil }))
}

// linesOf returns the line of each path into the last argument of a fact. The integers of a path are indexes.
func linesOf(t *testing.T, k *kb.Base, fact, paths string) (lines []int) {
	r := must(kb.View{Base: k}.Borrow(t.Context()))
	defer r.Release()
	atom := must(edn.Parse(fact, edn.Limits{}))[0]
	for _, steps := range must(edn.Parse(paths, edn.Limits{})) {
		var path value.Path
		for _, step := range steps.Items {
			path = append(path, value.Step{Func: value.AtKey, Args: [2]value.ID{r.Beliefs.Interned.Lookup(&step)}})
			if step.Kind == edn.Int {
				path[len(path)-1].Func = value.AtIndex
			}
		}
		lines = append(lines, r.Beliefs.Premises.LineWithin(r.Beliefs.Find(false, &atom), len(atom.Items)-2, path))
	}
	return lines
}

func expectLines(t *testing.T, k *kb.Base, fact, paths string, want ...int) {
	t.Helper()
	if got := linesOf(t, k, fact, paths); !slices.Equal(got, want) {
		t.Errorf("%s has %s on the lines %v, want %v", fact, paths, got, want)
	}
}

func TestEachPartOfADocumentHasItsLine(t *testing.T) {
	const fact, paths = `(p {"b" [{"x" 1} {"x" 1}] "a" 2})`, `[] ["b"] ["b" 0 "x"] ["b" 1] ["b" 1 "x"] ["a"] ["x"] ["b" 2] ["a" 0]`
	for _, c := range []struct {
		name, text string
		want       []int
	}{
		{"a.json", "\n{\n\"b\":\n[{\"x\": 1},\r\n{\n\"x\": 1}],\n\"a\":\n2}", []int{2, 3, 4, 5, 6, 7}},
		{"a.jsonl", "1\n{}\n" + `{"a": 2, "b": [{"x": 1}, {"x": 1}]}`, []int{3, 3, 3, 3, 3, 3}},
		{"a.yaml", "x: 1\n---\na: 2\nb:\n  [{x: 1}, {x: 1}]\n", []int{3, 4, 5, 5, 5, 3}},
		{"a.yaml", "b:\n- &e\n  x: 1\n- *e\na: 2\n", []int{1, 1, 3, 4, 3, 5}},
		{"a.edn", "(q 1)\n(set/default\n(p {\"a\" 2\n\"b\" [{\"x\" 1}\n{\"x\" 1}]}))", []int{3, 4, 4, 5, 5, 3}},
	} {
		for _, source := range []string{"", "s"} {
			k := newBase()
			loadAll(t, k, document(source, c.name, c.text))
			expectLines(t, k, fact, paths, append(c.want, 0, 0, 0)...)
		}
	}
}

func TestKeysOfOneHashHaveNoLine(t *testing.T) {
	k := newBase()
	loadAll(t, k, document("", "a.edn", "(p 1 {a 1\n\"a\" 2\n[1] 3\n:b 4})"))
	expectLines(t, k, `(p 1 {a 1 "a" 2 [1] 3 :b 4})`, `[a] ["a"] [[1]] [:b]`, 0, 0, 3, 4)
}

// Each step lays one document out in a new way, mostly from the same line, and tells it by some route.
func TestLinesFollowTheLatestReading(t *testing.T) {
	const fact, paths = `(p {"a" 1 "b" 2})`, `["a"] ["b"]`
	random, k := rand.New(rand.NewPCG(1, 2)), newBase()
	to, want := load.Target{Base: k}, []int{1, 1}
	loadAll(t, k, document("s", "s.json", `{"a": 1, "b": 2}`))
	for step := range 200 {
		start, a, b := random.IntN(4)/3, random.IntN(2), random.IntN(2)
		in := document("s", "s", fmt.Sprintf(`%s{%s"a": 1,%s"b": 2}`, strings.Repeat("\n", start), strings.Repeat("\n", a), strings.Repeat("\n", b)))
		in.Options.Format = "json"
		lines := []int{1 + start + a, 1 + start + a + b}
		retract := load.Edit{Input: &in, Retract: true}
		switch random.IntN(5) {
		case 0:
			loadAll(t, k, in)
		case 1:
			must(to.Replace(t.Context(), kb.Plan{}, []load.Input{in}))
		case 2:
			must(to.Transact(t.Context(), kb.Plan{In: must(kb.View{Base: to.Base}.Layer(t.Context()))}, []load.Edit{retract, {Input: &in}}, nil))
			lines = want
		case 3:
			must(to.Replace(t.Context(), kb.Plan{In: must(kb.View{Base: to.Base}.Layer(t.Context()))}, []load.Input{in}))
			lines = want
		case 4:
			must(to.Replace(t.Context(), kb.Plan{}, nil))
			loadAll(t, k, document("s", "s.edn", fact))
			lines = []int{0, 0}
		}
		if want = lines; !slices.Equal(linesOf(t, k, fact, paths), want) {
			t.Fatalf("after step %d the lines are %v, want %v", step, linesOf(t, k, fact, paths), want)
		}
	}
}

func TestALayoutGoesWithItsTelling(t *testing.T) {
	const fact = "(p [1 2])"
	for _, next := range []string{
		fact,
		"(retract (p [1 2])) (p [1 2])",
		"(retract (p _)) (p [1 2])",
	} {
		k := newBase()
		loadAll(t, k, document("", "a.edn", "(p [1\n2])"))
		loadAll(t, k, document("", "b.edn", "(p [1\n\n2])"))
		expectLines(t, k, fact, "[1]", 2)
		loadAll(t, k, document("", "a.edn", next))
		expectLines(t, k, fact, "[1]", 0)
	}
}
