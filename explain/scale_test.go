package explain_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

var unbounded = explain.Options{Depth: -1, Limit: -1}

// repeated returns rules, and then facts for each i below n, with i and i+1 for %[1]d and %[2]d.
func repeated(rules string, n int, facts string) string {
	text := []byte(rules)
	for i := range n {
		text = fmt.Appendf(text, facts+"%.0[3]s\n", i, i+1, "")
	}
	return string(text)
}

func chain(n int) string {
	return repeated("(set/default (at 0)) (implies (and (at ?a) (next ?a ?b)) (at ?b))", n, "(next %[1]d %[2]d)")
}

func diamonds(n int) string {
	return repeated(`(top 0)
		(implies (top ?i) (and (left ?i) (right ?i)))
		(implies (and (left ?i) (right ?i) (next ?i ?j)) (top ?j))`, n, "(next %[1]d %[2]d)")
}

func defeats(n int) string {
	return repeated(`(set/default (implies (bird ?x) (flies ?x))) (implies (penguin ?x) (not (flies ?x))) (genl penguin bird)`, n, "(penguin P%[1]d)")
}

func explained(t testing.TB, e *tms.Engine, text string, o explain.Options) explain.Explanation {
	t.Helper()
	answer, err := e.ExplainMatches(t.Context(), text, o)
	must(t, err)
	return answer.Explanations[0]
}

func lines(text fmt.Stringer) int { return strings.Count(text.String(), "\n") }

func TestASharedProofStandsOnce(t *testing.T) {
	e := load(t, diamonds(60))
	if n := lines(explained(t, e, "(top 60)", explain.Options{})); n > 70 {
		t.Errorf("by default, 60 diamonds take %d lines", n)
	}
	whole := explained(t, e, "(top 60)", unbounded)
	if len(whole.Steps) != 4*60+1 || lines(whole) > 6*60 {
		t.Errorf("60 diamonds take %d steps and %d lines", len(whole.Steps), lines(whole))
	}
}

func TestADeepProofNeedsNoDeepStack(t *testing.T) {
	const n = 5000
	e := load(t, chain(n))
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	if cut := explained(t, e, fmt.Sprintf("(at %d)", n), explain.Options{}).String(); !strings.Contains(cut, "it assumes (at 0)") {
		t.Errorf("the premise below the cut is not named:\n%s", cut)
	}
	whole := explained(t, e, fmt.Sprintf("(at %d)", n), unbounded)
	if text := whole.String(); len(whole.Steps) != 2*n+1 || len(text) > 200*n || !strings.Contains(text, "(at 0) → told") {
		t.Errorf("%d steps print as %d bytes", len(whole.Steps), len(text))
	}
	must(t, explain.DOT(t.Context(), io.Discard, []explain.Explanation{whole}))
	encoded, err := json.Marshal(whole)
	must(t, err)
	var decoded explain.Explanation
	if must(t, json.Unmarshal(encoded, &decoded)); decoded.String() != whole.String() {
		t.Error("it prints otherwise after a trip through JSON")
	}
}

func TestTheProofOfADistanceIsItsPath(t *testing.T) {
	const n = 100_000
	e := load(t, repeated("(set/least cost) (cost 0 0) (implies (and (cost ?a ?c) (road ?a ?b ?km) (evaluate ?d (+ ?c ?km))) (cost ?b ?d))", n, "(road %[1]d %[2]d 2)"))
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	whole := explained(t, e, fmt.Sprintf("(cost %d _)", n), unbounded)
	if text := whole.String(); len(whole.Steps) != 2*n+1 || len(text) > 250*n || strings.Count(text, "the least value") != 1 {
		t.Errorf("%d steps print as %d bytes", len(whole.Steps), len(text))
	}
}

// lockfile returns an engine with one JSON document of n packages, a line each.
func lockfile(t testing.TB, n int) *tms.Engine {
	e := load(t, `(implies (and (lock {"packages" ?all}) (evaluate {"name" ?p "version" ?v} (each ?all))) (uses ?p ?v))
		(implies (and (lock ?l) (evaluate ?n (get ?l :licence))) (licence ?n))
		(implies (and (lock {"packages" ?all}) (evaluate ?e (each ?all)) (evaluate ?p (subs (get ?e "name" "_") 1)) (= (get ?e "version" "") "2")) (second ?p))`)
	document := repeated(`{"packages": [`+"\n", n, `{"name": "p%[1]d", "version": "1.%[2]d", "integrity": "sha512-`+strings.Repeat("0", 88)+`%[1]d"},`) + "{}]}"
	_, err := e.Load(t.Context(), tms.Text("lock.json", document).With(tms.InputOptions{Predicate: "lock"}))
	must(t, err)
	return e
}

func TestADocumentIsNeverShownWhole(t *testing.T) {
	e := lockfile(t, 2000)
	for question, want := range map[string]string{
		`(uses "p1500" _)`:          `packages[1500].version is "1.1501" (lock.json:1502)`,
		`(uses "p1500" "2")`:        `in the nearest, packages[1500].version is "1.1501", not "2" (lock.json:1502)`,
		`(lock {"packages" [_ _]})`: "packages has 2,001 elements, not 2",
		`(lock {:packages _})`:      `it has no key :packages, only the string "packages"`,
		"(lock _)":                  "told (lock.json:1)",
		`(second "1500")`:           `packages[1500].version is "1.1501" (lock.json:1502)`,
		"(licence _)":               "has no key :licence",
	} {
		x := explained(t, e, question, whole)
		encoded, err := json.Marshal(x)
		if must(t, err); !strings.Contains(x.String(), want) || len(encoded) > 4000 {
			t.Errorf("%s takes %d bytes, and should say %s:\n%.2000s", question, len(encoded), want, x)
		}
	}
	failures, err := e.Failures(t.Context(), 1)
	if must(t, err); len(failures[0].String()) > 300 {
		t.Errorf("a failure prints as %.400s", failures[0])
	}
}

func BenchmarkExplainInADocument(b *testing.B) {
	e := lockfile(b, 320_000) // 50 MB
	for name, question := range map[string]string{"why": `(uses "p300000" _)`, "why-not": `(uses "p300000" "2")`, "computed": `(second "300000")`} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				explained(b, e, question, explain.Options{})
			}
		})
	}
}

func TestASummaryStaysShort(t *testing.T) {
	crowd := repeated("(functional colour)", 3000, "(set/default (colour Car %[1]d))")
	s, err := load(t, defeats(3000)+crowd).ExplainAll(t.Context(), explain.Options{})
	if must(t, err); s.Defeated != 3000 || len(s.Groups) != 2 || lines(s) > 40 {
		t.Errorf("got:\n%s", s)
	}
}

func TestACutSearchSaysSo(t *testing.T) {
	e := load(t, repeated("(implies (and (member ?u ?g) (grants ?g)) (admitted ?u))", 3000, "(member Ann G%[1]d)"))
	if text := explained(t, e, "(admitted Ann)", explain.Options{}).String(); !strings.Contains(text, "another may come nearer") || !strings.Contains(text, "(grants G0)") {
		t.Errorf("got:\n%s", text)
	}
}

func TestRankingEndsWhereGoalsDoNot(t *testing.T) {
	e := load(t, repeated(`(implies (and (next ?a ?b) (far ?b)) (far ?a)) (implies (and (skip ?a ?b) (far ?b)) (far ?a))
		(implies (and (x ?a) (y ?a) (z ?a)) (far ?a))`, 20_000, "(next %[1]d %[2]d) (skip %[1]d %[2]d)"))
	allocations := testing.AllocsPerRun(1, func() { explained(t, e, "(far 0)", explain.Options{}) })
	if allocations > 100_000 {
		t.Errorf("it took %v allocations, so it has followed the whole chain", allocations)
	}
}

func TestPrintersEscapeAndStop(t *testing.T) {
	const nasty = "a\x1b[2J\"\\N&lt;\n\u202e"
	e := load(t, "")
	_, err := e.Apply(t.Context(), tms.Tell("(said $1) (implies (said ?x) (heard ?x))", nasty).From(nasty))
	must(t, err)
	answer, err := e.ExplainMatches(t.Context(), "(heard _)", explain.Options{})
	must(t, err)

	var text, graph strings.Builder
	marked := explain.Printer{Style: func(_ explain.Part, s string) string { return "<" + s + ">" }}
	must(t, marked.Answer(t.Context(), &text, answer))
	must(t, explain.DOT(t.Context(), &graph, answer.Explanations))
	if got := text.String(); strings.ContainsAny(got, "\x1b\u202e") || strings.Count(got, "\n") != 3 || !strings.Contains(got, "<believed>") {
		t.Errorf("text: %q", got)
	}
	if got := graph.String(); strings.ContainsAny(got, "\x1b\u202e") || !strings.Contains(got, `[2J\"\\N&amp;lt;`) {
		t.Errorf("DOT: %q", got)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := marked.Answer(ctx, io.Discard, answer); !errors.Is(err, context.Canceled) {
		t.Errorf("printing under a cancelled context: %v", err)
	}
}

func BenchmarkMillionStepProof(b *testing.B) {
	const n = 1_000_000
	text, last := chain(n), fmt.Sprintf("(at %d)", n)
	var e *tms.Engine
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			e = load(b, text)
		}
	})
	if e == nil {
		e = load(b, text)
	}
	b.Run("cut", func(b *testing.B) {
		for b.Loop() {
			explained(b, e, last, explain.Options{})
		}
	})
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			explained(b, e, last, unbounded)
		}
	})
	b.Run("print", func(b *testing.B) {
		answer := explain.Answer{Explanations: []explain.Explanation{explained(b, e, last, unbounded)}}
		for b.Loop() {
			must(b, explain.Printer{}.Answer(b.Context(), io.Discard, answer))
		}
	})
}

func BenchmarkDiamonds(b *testing.B) {
	e := load(b, diamonds(60))
	for b.Loop() {
		b.ReportMetric(float64(lines(explained(b, e, "(top 60)", unbounded))), "lines")
	}
}

func BenchmarkSummaryOfDefeats(b *testing.B) {
	e := load(b, defeats(100_000))
	for b.Loop() {
		s, err := e.ExplainAll(b.Context(), explain.Options{})
		must(b, err)
		b.ReportMetric(float64(lines(s)), "lines")
	}
}
