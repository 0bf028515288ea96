package tms_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"testing/synctest"

	"github.com/tms/tms"
	"github.com/tms/tms/profile"
)

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestLoadGivesTheDumpsOfTheCases(t *testing.T) {
	paths := must(filepath.Glob("testdata/cases/*.edn"))
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		e := must(tms.New(tms.Options{}))
		var got strings.Builder
		must(e.LoadWith(t.Context(), tms.LoadOptions{After: func(out tms.Outcome) error {
			fmt.Fprintln(&got, "settle", out.Version)
			return e.Dump(t.Context(), &got)
		}}, tms.File(path)))
		same(t, got.String(), string(must(os.ReadFile(strings.TrimSuffix(path, ".edn")+".out"))))
	}
}

func TestLoadCountsTransactions(t *testing.T) {
	for files, want := range map[string]int{
		"": 1, "(p)": 1, "(settle)": 1, "(p) (settle)": 1, "(settle) (settle)": 2, "(settle) (p)": 2,
		"(p)|(q)": 1, "(p) (settle)|": 1, "(p)|(settle)|(q)": 2, "(settle 1)": 1,
	} {
		var inputs []tms.Input
		for text := range strings.SplitSeq(files, "|") {
			inputs = append(inputs, tms.Text("a.edn", text))
		}
		if got := must(must(tms.New(tms.Options{})).Load(t.Context(), inputs...)); got.Transactions != want || len(got.Inputs) != len(inputs) {
			t.Errorf("%q gives %+v, and should have %d transactions", files, got, want)
		}
	}
}

func TestLoadReadsEveryKindOfInput(t *testing.T) {
	fsys := fstest.MapFS{"data/age.csv": {Data: []byte("name;years\nAnn;31\nBo;unknown\n")}}
	e := must(tms.New(tms.Options{DefaultFacts: true}))
	got := must(e.Load(t.Context(),
		tms.FSFile(fsys, "data/age.csv"),
		tms.Reader("-", iotest.OneByteReader(strings.NewReader("a\tb\n"))).With(tms.InputOptions{Format: "facts", Predicate: "edge"}),
		tms.Text("people.json", `{"db/id": "ann", "role": "dev"}`)))
	same(t, dump(t, e.View), []string{
		`in default (:role "ann" "dev")`, `in default (age "Ann" 31)`, `in default (age "Bo" "unknown")`, `in default (edge "a" "b")`,
	})
	same(t, got.Inputs[0].Header, []string{"name", "years"})
	same(t, []any{len(got.Warnings), got.Warnings[0].Kind, got.Warnings[0].Position.Source}, []any{1, tms.WarnInput, "data/age.csv"})
}

func TestLoadIsTheSameOnAnyThreads(t *testing.T) {
	text := "(implies (p ?x) (q ?x))\n" + repeat(5000, "(p %d)") + repeat(150, "(retract (p %[1]d)) (retract (q %[1]d)) (settle)") +
		repeat(3000, "(r %d)") + "(r ?x)\n" + repeat(3000, "(s %d)") + "(s ?x) (settle) (t ?x)"
	var results [2]string
	for i := range results {
		synctest.Test(t, func(t *testing.T) { // it fails if a goroutine is left
			e := must(tms.New(tms.Options{Threads: 1 + i}))
			got, err := e.Load(t.Context(), tms.Text("big.edn", text), tms.Text("next.edn", text))
			same(t, []int{got.Transactions, len(got.Warnings), len(as[*tms.RefusalError](t, err).Faults)}, []int{150, 101, 2})
			results[i] = fmt.Sprint(got, err, dump(t, e.View))
		})
	}
	same(t, results[0] == results[1], true)
}

func TestALargeInputOutlastsItsBuffers(t *testing.T) {
	const rule, fact = "(implies (p%[1]d ?x) (q%[1]d ?x))", `(p7 "a text that is too long to be packed: %d")`
	text := repeat(10, rule) + "(retract (r early))\n" + repeat(30_000, fact)
	e := must(tms.New(tms.Options{}))
	must(e.Apply(t.Context(), tms.Tell(text)))
	for threads := 1; threads <= 2; threads++ {
		loaded := must(tms.New(tms.Options{Threads: threads}))
		got := must(loaded.Load(t.Context(), tms.Text("edit", text)))
		same(t, got.Warnings[0].Message, "(r early) is not told, so retracting it changes nothing")
		compiled := must(must(tms.Compile(t.Context(), tms.Options{Threads: threads}, tms.Text("edit", text))).New(t.Context()))
		want := dump(t, e.View)
		same(t, []bool{slices.Equal(dump(t, loaded.View), want), slices.Equal(dump(t, compiled.View), want)}, []bool{true, true})
	}
}

func TestLoadIsCancelledWhileAReadBlocks(t *testing.T) {
	for _, before := range []int{0, 1, 5000} {
		synctest.Test(t, func(t *testing.T) {
			e := loaded(t, tms.Options{Threads: 2}, "(kept)")
			r, w := io.Pipe()
			defer w.Close()
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				must(io.WriteString(w, " "+repeat(before, "(p %d)")))
				synctest.Wait()
				cancel()
			}()
			_, err := e.Load(ctx, tms.Reader("-", r))
			same(t, errors.Is(as[*tms.StopError](t, err), context.Canceled), true)
			same(t, dump(t, e.View), []string{"in monotonic (kept)"})
		})
	}
}

func TestAnIdleInputHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := must(tms.New(tms.Options{}))
		r, w := io.Pipe()
		go func() {
			defer w.Close()
			must(io.WriteString(w, "(p) (settle)\n"))
			synctest.Wait()
			same(t, e.Holds(tms.Atom("p")), true)
		}()
		must(e.Load(t.Context(), tms.Reader("-", r)))
	})
}

type panicker struct{}

func (panicker) Read([]byte) (int, error) { panic("oops") }

func TestAPanicLeavesTheEngineUsable(t *testing.T) {
	e := loaded(t, tms.Options{Threads: 2}, "(kept)")
	afterFacts := func(n int) tms.Input {
		return tms.Reader("-", io.MultiReader(strings.NewReader(repeat(n, "(p %d)")), panicker{}))
	}
	for _, f := range []func(){
		func() { must(e.Load(t.Context(), afterFacts(1))) },
		func() { must(e.Load(t.Context(), afterFacts(5000))) },
		func() { must(e.Apply(t.Context(), tms.Tell("(p)"), tms.TellFrom(afterFacts(1)))) },
		func() {
			must(e.LoadWith(t.Context(), tms.LoadOptions{After: func(tms.Outcome) error { panic("oops") }}))
		},
		func() { must(0, e.Read(t.Context(), func(tms.View) error { panic("oops") })) },
	} {
		func() {
			defer func() { same(t, recover(), "oops") }()
			f()
		}()
		must(e.Apply(t.Context()))
		same(t, dump(t, e.View), []string{"in monotonic (kept)"})
	}
}

func TestLoadRefuses(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	got, err := e.Load(t.Context(), tms.Text("a.edn", "(kept) (settle)\n(lost) (p ?x)"), tms.Text("b.edn", repeat(30, "  (set/defualt (p %d))")))
	faults := as[*tms.RefusalError](t, err).Faults
	same(t, []int{got.Transactions, len(faults)}, []int{1, 20})
	same(t, []string{faults[0].Position.String(), faults[19].Position.String()}, []string{"a.edn:2:11", "b.edn:19:4"})

	_, err = e.Load(t.Context(), tms.Text("a.edn", "(lost)"), tms.File(filepath.Join(t.TempDir(), "missing.edn")))
	same(t, errors.Is(err, fs.ErrNotExist), true)
	_, err = e.Load(t.Context(), tms.Reader("-", io.MultiReader(strings.NewReader("(lost)"), iotest.ErrReader(io.ErrClosedPipe))))
	same(t, errors.Is(err, io.ErrClosedPipe), true)
	_, err = e.Load(t.Context(), tms.Text("a.edn", "(lost) (p"))
	same(t, as[*tms.RefusalError](t, err).Faults[0].Incomplete, true)
	_, err = e.Load(t.Context(), tms.Text("a.edn", "(lost)\n(implies (unknown (mode _)) (mode Auto))"))
	fails(t, as[*tms.RefusalError](t, err), "a.edn:2:1: a cycle through a guard")
	_, err = e.Load(t.Context(), tms.Input{Name: "a.edn"})
	fails(t, err, "make it with File")
	same(t, dump(t, e.View), []string{"in monotonic (kept)"})
}

func TestLimitsAreNamed(t *testing.T) {
	var bomb bytes.Buffer
	z := gzip.NewWriter(&bomb)
	must(z.Write(bytes.Repeat([]byte(" "), 33<<20)))
	must(0, z.Close())
	const counter = "(n 0) (set/name counter (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y)))"
	for _, c := range []struct {
		limits     tms.Limits
		name, text string
		limit      tms.Limit
		rule       string
	}{
		{tms.Limits{Depth: 2}, "a.edn", "(p [[1]])", tms.LimitDepth, ""},
		{tms.Limits{ValueBytes: 8}, "a.edn", `(p "long enough")`, tms.LimitValueBytes, ""},
		{tms.Limits{ValueBytes: 99}, "a.edn", `(s "a") (implies (and (s ?x) (evaluate ?y (str ?x ?x))) (s ?y))`, tms.LimitValueBytes, "a.edn:1"},
		{tms.Limits{Items: 1}, "a.edn", "(implies (and (p) (q)) (r))", tms.LimitItems, ""},
		{tms.Limits{Branches: 1}, "a.edn", "(implies (or (p) (q)) (r))", tms.LimitBranches, ""},
		{tms.Limits{Steps: 10}, "a.edn", counter, tms.LimitSteps, "counter"},
		{tms.Limits{Beliefs: 1000}, "a.edn", counter, tms.LimitBeliefs, "counter"},
		{tms.Limits{Memory: 1}, "a.edn", counter, tms.LimitMemory, "counter"},
		{tms.Limits{}, "a.edn.gz", bomb.String(), tms.LimitExpansion, ""},
	} {
		e := must(tms.New(tms.Options{Limits: c.limits}))
		_, err := e.Load(t.Context(), tms.Text(c.name, c.text))
		stop := as[*tms.StopError](t, err)
		same(t, []any{as[*tms.LimitError](t, err).Limit, stop.Position.Source, stop.Position.Line, stop.Rule, len(stop.Latest) > 0},
			[]any{c.limit, c.name, 1, c.rule, c.rule != ""})
		same(t, dump(t, e.View), nil)
	}
}

func TestProfileChargesTheStages(t *testing.T) {
	var now int64
	e := loaded(t, tms.Options{Profile: &profile.Options{Clock: func() int64 { now++; return now }}}, "(p 1) (settle) (p 2)")
	_, err := e.Load(t.Context(), tms.Text("bad.edn", "(p 3) (p ?x)"))
	fails(t, err, "variable")
	must(0, e.Printing(func() error { now += 1000; return nil }))
	now += 1e6
	report := e.StopProfile()
	same(t, len(report.Settles), 2)
	for _, stage := range []profile.Stage{profile.Reading, profile.Checking, profile.Interning} {
		if ticks := report.Stages[stage]; ticks == 0 || ticks > 100 {
			t.Errorf("%v has %d ticks", stage, ticks)
		}
	}
	same(t, report.Stages[profile.Printing], 1001)
	same(t, e.Profile(), nil)
}

func TestErrorsAreSafeOnATerminal(t *testing.T) {
	_, err := must(tms.New(tms.Options{})).Load(t.Context(), tms.FSFile(fstest.MapFS{}, "\x1b[2J.edn"))
	same(t, err.Error(), `\u001b[2J.edn: cannot open it: file does not exist`)
}
