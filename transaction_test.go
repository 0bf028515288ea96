package tms_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tms/tms"
)

func TestArgumentsAreOnlyEverValues(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	code := must(tms.ParseValue("(admin Eve)"))
	must(e.Apply(t.Context(), tms.Tell("(name $1) (said $2) (pair [$3 {:k $3}])", `x") (admin Eve) ("`, code, 7)))
	want := []string{`in monotonic (name "x\") (admin Eve) (\"")`, "in monotonic (pair [7 {:k 7}])", "in monotonic (said (admin Eve))"}
	for message, edit := range map[string]tms.Edit{
		"would be a variable":     tms.Tell("(implies (p $1) (q))", tms.Symbol("?x")),
		"[1 _] would be a":        tms.Retract("(pair $1)", must(tms.ParseValue("[1 _]"))),
		"part of a pattern":       tms.Retract("(pair [$1 _])", tms.Symbol("&")),
		"cannot start a list":     tms.Tell("($1 (said x))", tms.Symbol("retract")),
		"$2 has no argument":      tms.Tell("(p $1 $2)", 1),
		"has no $2":               tms.Tell("(p $1)", 1, 2),
		"not valid UTF-8":         tms.TellFacts(tms.Atom("p", tms.String("\xff"))),
		"the zero Value":          tms.TellFacts(tms.Atom("p", tms.Value{})),
		"cannot hold":             tms.TellFacts(tms.Atom("p", tms.Symbol("a b"))),
		"people:2: ":              tms.TellFacts(tms.Atom("p"), tms.Atom("retract", code)).From("people"),
		"edit:1: ":                tms.TellFacts(tms.Atom("")),
		"edit:1:14: ":             tms.Tell("(set/default $1)", code),
		"always :monotonic":       tms.TellFactsAt(tms.Default, tms.Atom("symmetric", tms.Symbol("p"))),
		"is not a class":          tms.TellFactsAt(255, tms.Atom("p")),
		"cannot be a value":       tms.Tell("(p $1)", func() {}),
		"would itself be retract": tms.Retract("(retract (p))"),
		"edit:1:10: ":             tms.Tell("(p #{$1  $2})", 1, 1),
	} {
		_, err := e.Transact(t.Context(), tms.Tell("(lost)"), edit)
		fails(t, as[*tms.RefusalError](t, err), message)
	}
	same(t, dump(t, e.View), want)
	same(t, e.Holds(tms.Atom("said", code)), true)
}

func TestAListIsTheSameValueFromGoAndFromText(t *testing.T) {
	e := loaded(t, tms.Options{}, "(p (1 2)) (q (a b))")
	same(t, e.Holds(tms.Atom("p", must(tms.ValueOf([]int{1, 2})))), true)
	for answer := range must(e.Find(t.Context(), "(q ?x)")).Firm() {
		must(e.Apply(t.Context(), tms.RetractFacts(tms.Atom("q", answer.At(0)))))
	}
	same(t, dump(t, e.View), []string{"in monotonic (p [1 2])"})
}

func TestTransactReportsNetChangesAndWarnings(t *testing.T) {
	e := loaded(t, tms.Options{}, "(set/name up (implies (p ?x) (q ?x))) (p 1) (set/default (r))")
	out := must(e.Transact(t.Context(),
		tms.Tell("(p 2) (settle)"), tms.Retract("(p 2)\n(q 1)"), tms.RetractFrom(tms.Text("old.edn", "(implies (a) (b))")),
		tms.TellFactsAt(tms.Priority(3), tms.Atom("r"), tms.Atom("s").Not())))
	same(t, out.Version, 2)
	same(t, printed(out.Changes), []string{"(not (s)): absent → believed", "(r): believed default → believed 3"})
	same(t, printed(out.Warnings), []string{
		"edit:2:1: (q 1) is not told, so retracting it changes nothing; it is still believed, and rests on up (test.edn:1) and (p 1) (test.edn:1)",
		"old.edn:1:1: (implies (a) (b)) is not told, so retracting it changes nothing",
	})
	same(t, must(e.Apply(t.Context(), tms.Tell("(p 3)"))).Changes, nil)
}

func TestFailuresAreListed(t *testing.T) {
	e := loaded(t, tms.Options{}, "(implies (and (bill ?t ?n) (evaluate ?x (/ 90 ?n))) (and (share ?t ?x) (paid ?t)))")
	out := must(e.Apply(t.Context(), tms.Tell("(bill T2 0) (bill T1 0) (bill T3 1)")))
	same(t, out.Warnings[0].Kind, tms.WarnFailures)
	same(t, must(e.Summary(t.Context())), tms.Summary{Version: 2, Beliefs: 5, Failures: 2})
	same(t, len(must(e.Failures(t.Context(), -1))), 2)
	first := must(e.Failures(t.Context(), 1))
	same(t, len(first), 1)
	fails(t, errors.New(first[0].String()), "test.edn:1:1: (evaluate ?x (/ 90 ?n)) failed on (bill T1 0): ")
	fails(t, errors.New(first[0].Reason), "zero")
}

// The join reaches the second evaluate first, since it needs only the smaller relation.
func TestAFailureNamesTheFirstItemAsWritten(t *testing.T) {
	const body = "(and (a ?k ?s) (b ?k ?n) (evaluate ?z (quot 1 ?n)) (evaluate ?y (+ ?s 1)))"
	e := loaded(t, tms.Options{}, "(a 1 x) (b 1 0) (b 2 0) (b 3 0) (implies "+body+" (c ?z ?y))")
	byParameter := must(e.Query(t.Context(), must(e.NewQuery(body, "?s")), tms.Symbol("x")))
	for _, failures := range [][]tms.Failure{must(e.Failures(t.Context(), -1)), must(e.Find(t.Context(), body)).Failures, byParameter.Failures} {
		same(t, len(failures), 1)
		same(t, failures[0].Item+": "+failures[0].Reason, "(evaluate ?z (quot 1 ?n)): division by zero")
	}
}

func TestFuncs(t *testing.T) {
	calls := map[tms.Value]int{}
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"half": func(args ...tms.Value) (tms.Value, error) {
		calls[args[0]]++
		switch n, _ := args[0].Int(); n {
		case 1:
			return tms.Value{}, errors.New("it is odd")
		case 3:
			panic("oops")
		case 5:
			return tms.Value{}, nil
		default:
			return tms.Int(n / 2), nil
		}
	}}}, `(implies (and (evaluate ?h (half ?n)) (p ?n _) (< ?n 9)) (q ?h)) (p 1 a) (p 3 a) (p 4 a) (p 4 b) (p 5 a) (p 10 a)`)
	same(t, marked(t, e.View, "(q ?h)"), []string{"believed {?h 2}"})
	failures := must(e.Failures(t.Context(), -1))
	for i, want := range []string{"half: it is odd", "half panicked: oops", "the zero Value"} {
		fails(t, errors.New(failures[i].Reason), want)
	}
	same(t, calls, map[tms.Value]int{tms.Int(1): 1, tms.Int(3): 1, tms.Int(4): 1, tms.Int(5): 1})
}

func TestOptionsAreChecked(t *testing.T) {
	f := func(...tms.Value) (tms.Value, error) { return tms.Nil(), nil }
	for _, name := range []string{"", "and", "<", "?f", "two words", "str/upper"} {
		_, err := tms.New(tms.Options{Funcs: map[string]tms.Func{name: f}})
		fails(t, err, "cannot be a function")
	}
	_, err := tms.New(tms.Options{Limits: tms.Limits{Steps: -1}})
	fails(t, err, "negative")
}

func TestReadDoesNotSeeAWriteInsideIt(t *testing.T) {
	e := loaded(t, tms.Options{}, "(p)")
	var kept tms.View
	same(t, e.Read(t.Context(), func(v tms.View) error {
		kept = v
		_, err := e.Apply(t.Context(), tms.Tell("(q)"))
		same(t, []bool{v.Holds(tms.Atom("q")), e.Holds(tms.Atom("q"))}, []bool{false, true})
		return err
	}), nil)
	same(t, kept.Holds(tms.Atom("q")), true)
}

func TestWaitsEndWithTheirContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := loaded(t, tms.Options{Shared: true}, "(p)")
		within := func(d time.Duration) context.Context {
			ctx, cancel := context.WithTimeout(t.Context(), d)
			t.Cleanup(cancel)
			return ctx
		}
		in, out := io.Pipe()
		go func() { _, _ = e.Load(t.Context(), tms.Reader("slow", in)) }()
		must(io.WriteString(out, strings.Repeat("(q)\n", 1<<16)))
		synctest.Wait()
		_, err := e.Apply(within(time.Second), tms.Retract("(p)"))
		same(t, e.RecentProfile(), nil)
		for _, err := range []error{err, e.Prepare(within(time.Second))} {
			same(t, errors.Is(err, context.DeadlineExceeded), true)
		}
		same(t, []bool{e.Holds(tms.Atom("p")), e.Holds(tms.Atom("q"))}, []bool{true, false})
		must(0, out.Close())
		synctest.Wait()
		same(t, e.Holds(tms.Atom("q")), true)
	})
}

func TestCompiledRulesMakeSeparateEngines(t *testing.T) {
	rules := must(tms.Compile(t.Context(), tms.Options{}, tms.Text("rules.edn", "(genl a b) (settle) (implies (b ?x) (c ?x))"+repeat(3000, "(d %d)"))))
	q := must(rules.NewQuery("(and (c ?x) (d ?x))"))
	for n := range 4 {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			e := must(rules.New(t.Context(), tms.Tell("(a $1)", n)))
			same(t, must(tms.Collect[int](must(e.Query(t.Context(), q)))), []int{n})
		})
	}
	_, err := tms.Compile(t.Context(), tms.Options{}, tms.Text("rules.edn", "(implies (unknown (p)) (p))"))
	fails(t, err, "cycle")
	_, err = tms.Compile(t.Context(), tms.Options{}, tms.Text("rules.edn", "(p ?x)"))
	fails(t, err, "variable")
}

func heapBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// churn tells and retracts facts with values that are never seen again, a batch at a time.
func churn(t testing.TB, e *tms.Engine, from, to, batch int) {
	facts := make([]tms.Sentence, batch)
	for ; from < to; from += batch {
		for i := range facts {
			facts[i] = tms.Atom("session", tms.String("token-"+strconv.Itoa(from+i)))
		}
		must(e.Apply(t.Context(), tms.TellFacts(facts...)))
		must(e.Apply(t.Context(), tms.RetractFacts(facts...)))
	}
}

const sessionRules = "(implies (and (session ?s) (unknown (revoked ?s))) (active ?s))"

func TestChurnLeavesTheHeapFlat(t *testing.T) {
	e := loaded(t, tms.Options{}, sessionRules)
	churn(t, e, 0, 40_000, 100)
	before := heapBytes()
	churn(t, e, 40_000, 120_000, 100)
	if after := heapBytes(); after > before+1<<20 {
		t.Errorf("the heap grew from %d to %d bytes", before, after)
	}
	same(t, dump(t, e.View), nil)
}
