package tms_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
)

func whole(name, text string) tms.Input {
	return tms.Text(name, text).With(tms.InputOptions{Predicate: "p"})
}

func TestADocumentIsWhatItsJSONGives(t *testing.T) {
	type meta struct {
		Name string `json:"name"`
	}
	type pod struct {
		meta
		Hidden  string `json:"-"`
		Port    int    `json:"port,string"`
		Unset   *int   `json:"unset,omitempty"`
		Secret  []byte
		Created time.Time
		Ports   map[int]float32
	}
	for _, x := range []any{
		nil, "text", 7, uint64(math.MaxUint64), json.Number("1.0"), json.RawMessage(` {"a": [1, 1]}`),
		[]any{3.0, 2.5, math.Copysign(0, -1), 1e-7, float64(1 << 53), 1.2345678901234567e19, 1e21, int64(-1), true, "<\xff>"},
		map[string]any{"b": []any(nil), "a": map[string]any(nil), "": []any{}, "?x": map[string]any{}, "c": []string{"x"}},
		map[string]any{"\xff": 1},
		&pod{meta: meta{"web"}, Hidden: "x", Port: 80, Secret: []byte("hi"), Ports: map[int]float32{443: 0.1}},
	} {
		e, document := must(tms.New(tms.Options{})), must(tms.DocumentOf(x))
		must(e.Load(t.Context(), whole("a.json", string(must(json.Marshal(x))))))
		same(t, dump(t, e.View), []string{"in monotonic (p " + must(tms.ValueOf(document)).String() + ")"})
		must(e.Apply(t.Context(), tms.Retract("(p $1)", document), tms.Tell("(q $1)", document)))
		same(t, dump(t, e.View), []string{"in monotonic (q " + document.String() + ")"})
	}
}

func TestADocumentStandsWhereverAValueDoes(t *testing.T) {
	document := must(tms.DocumentOf(map[string]any{"ports": []any{80, 443}}))
	eachDatabase(t, func(t *testing.T, db testDB) {
		e := must(tms.Open(t.Context(), db.Database, tms.Options{}))
		must(e.Apply(t.Context(), tms.Tell(`(p $1) (set/default (q [$1])) (not (r $1))
			(implies (and (p $1) (evaluate [_ ?port] (get $1 "ports"))) (s ?port $1))`, document)))
		want := []string{
			`in default (q [{"ports" [80 443]}])`, `in monotonic (not (r {"ports" [80 443]}))`,
			`in monotonic (p {"ports" [80 443]})`, `in monotonic (s 443 {"ports" [80 443]})`,
		}
		same(t, dump(t, must(tms.Open(t.Context(), db.Database, tms.Options{})).View), want)
		same(t, must(tms.Collect[int](must(e.Find(t.Context(), "(s ?port $1)", document)))), []int{443})
		must(e.Apply(t.Context(), tms.Retract("(s _ $1) (p $1)", document)))
		same(t, dump(t, e.View), want[:2])
	})
}

func TestAQueryMayNameAKeyThatNoBeliefHas(t *testing.T) {
	var facts, list strings.Builder
	for i := range 100 {
		fmt.Fprintf(&facts, `(p {"id" %d})`, i)
		fmt.Fprintf(&list, "{:new %d}", i)
	}
	e := loaded(t, tms.Options{}, facts.String()+"(n 1 x) (n 2 x) (n 3 x)")
	same(t, len(marked(t, e.View, "(and (n ?i ?x) (evaluate {:new ?i} (each [?x "+list.String()+"])))")), 3)

	q := must(e.NewQuery(`(p {"privileged" true "name" ?name})`))
	for i := range 20 { // a reader that has planned the query is likely to run it again
		same(t, must(e.Count(t.Context(), q)).Count, i)
		must(e.Apply(t.Context(), tms.Tell(`(p {"privileged" true "name" $1})`, i)))
	}
}

func TestWhatIsNoDocument(t *testing.T) {
	cycle := map[string]any{}
	cycle["a"], cycle["b"] = cycle, cycle
	for want, x := range map[string]any{
		"holds itself":              cycle,
		"unsupported value: NaN":    []any{math.NaN()},
		"unsupported type":          make(chan int),
		`has the key "a" twice`:     json.RawMessage(`{"a": 1, "a": 2}`),
		"cannot be part of another": []any{tms.Document{}},
	} {
		_, err := tms.DocumentOf(x)
		fails(t, err, want)
	}
	e := must(tms.New(tms.Options{Limits: tms.Limits{Depth: 2, ValueBytes: 20}}))
	for limit, x := range map[tms.Limit]any{tms.LimitDepth: [][][]int{{{}}}, tms.LimitValueBytes: []any{strings.Repeat("x", 21)}} {
		_, err := e.Apply(t.Context(), tms.Tell("(p $1)", must(tms.DocumentOf(x))))
		same(t, as[*tms.LimitError](t, err).Limit, limit)
	}
}

// pods returns so many Kubernetes objects, as JSON with a separator between them.
func pods(count int, separator string) string {
	var all []string
	for i := range count {
		all = append(all, fmt.Sprintf(`{"kind":"Pod","metadata":{"name":"web-%d","namespace":"team-%d","uid":"%032x"},"spec":{"containers":[`+
			`{"name":"app","image":"registry.example/app:1.%d","ports":[{"containerPort":%d}],"resources":{"limits":{"cpu":0.5,"memory":"64Mi"}}},`+
			`{"name":"proxy","securityContext":{"privileged":%t}}]}}`, i, i%50, uint64(i)*0x9e3779b97f4a7c15, i%977, i%60_000, i%10 == 0))
	}
	return strings.Join(all, separator)
}

func TestADocumentPastTheLimitOnAValueIsStoredWhole(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		o, text := tms.Options{Limits: tms.Limits{ValueBytes: 1 << 10}}, "["+pods(500, ",\n")+"]"
		want := []string{"in monotonic (p " + must(tms.DocumentOf(json.RawMessage(text))).String() + ")"}
		e := must(tms.Open(t.Context(), db.Database, o))
		for _, text := range []string{"[" + pods(499, ",") + "]", text, text} {
			must(e.Load(t.Context(), whole("a.json", text).As("pods").Forced()))
		}
		same(t, dump(t, e.View), want)
		same(t, dump(t, must(tms.Open(t.Context(), db.Database, o)).View), want)
	})
}

func TestMemoryBoundsADocument(t *testing.T) {
	for _, name := range []string{"a.json", "a.yaml"} {
		e := must(tms.New(tms.Options{Limits: tms.Limits{Memory: 1}}))
		_, err := e.Load(t.Context(), whole(name, "["+pods(1000, ",\n")))
		same(t, as[*tms.LimitError](t, err).Limit, tms.LimitMemory)
	}
}

func TestDocumentsAreCheckedAgainstTheRules(t *testing.T) {
	const count, repeats = `(implies (agg/count ?n (p _)) (total ?n))`, "{\"a\": 1, \"b\": [2, 3]}\n{\"a\": 1, \"b\": [3, 2]}\n{\"b\": [2, 3], \"a\": 1}"
	_, err := loaded(t, tms.Options{}, count).Load(t.Context(), whole("a.jsonl", repeats))
	fails(t, err, "a.jsonl:3: this document repeats a.jsonl:1")
	_, err = loaded(t, tms.Options{}, `(implies (p ?a ?b) (q ?a))`).Load(t.Context(), whole("a.jsonl", repeats))
	fails(t, err, "each document here is the one argument of p")

	e := loaded(t, tms.Options{}, count+"(set/schema (p [document :any]))")
	got := must(e.Load(t.Context(), tms.Text("a.jsonl", repeats).With(tms.InputOptions{Predicate: "p", Distinct: true})))
	same(t, got.Inputs[0].Description, "3 documents of p")
	same(t, marked(t, e.View, "(total ?n)"), []string{"believed {?n 2}"})
}

// BenchmarkDocuments reads 50 MB, and a tenth of that, beside encoding/json.
func BenchmarkDocuments(b *testing.B) {
	const count = 150_000
	for _, c := range []struct{ name, text string }{
		{"tenth.json", "[" + pods(count/10, ",\n") + "]"}, {"one.json", "[" + pods(count, ",\n") + "]"}, {"many.jsonl", pods(count, "\n")},
	} {
		b.Run(c.name+"/Load", func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				must(must(tms.New(tms.Options{})).Load(b.Context(), whole(c.name, c.text)))
			}
		})
		b.Run(c.name+"/Decode", func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				var all []any
				for d := json.NewDecoder(strings.NewReader(c.text)); d.More(); {
					if all = append(all, nil); d.Decode(&all[len(all)-1]) != nil {
						b.Fatal("it is not JSON")
					}
				}
			}
		})
	}
}

// BenchmarkDocumentOf converts a map whose JSON is 3 KB, tells it and retracts it.
func BenchmarkDocumentOf(b *testing.B) {
	var object any
	if err := json.Unmarshal([]byte(`{"items":[`+pods(9, ",")+"]}"), &object); err != nil {
		b.Fatal(err)
	}
	e := must(tms.New(tms.Options{}))
	for b.Loop() {
		document := must(tms.DocumentOf(object))
		must(e.Apply(b.Context(), tms.Tell("(p $1)", document)))
		must(e.Apply(b.Context(), tms.Retract("(p $1)", document)))
	}
}
