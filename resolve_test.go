package tms_test

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/profile"
)

const nixonRules = `
(set/default (implies (quaker ?x) (pacifist ?x)))
(set/default (implies (republican ?x) (not (pacifist ?x))))
`

func choicesOf(r tms.Resolution) (texts []string) {
	for _, c := range r.Choices {
		text := fmt.Sprint(c.Round, " ", c.Edit)
		if c.Forced {
			text += " forced"
		}
		texts = append(texts, text)
	}
	return texts
}

func TestResolve(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"nothing to do", `(p) (not (p))`, nil},
		{"derived", nixonRules + `(quaker N) (republican N)`, []string{"1 (nogood (not (pacifist N)))"}},
		{"forced", `(set/default (a)) (set/default (b)) (set/default (c))
			(nogood (and (a) (b))) (nogood (and (b) (c)))`, []string{"1 (retract (b)) forced"}},
		{"a stronger member stays", `(set/priority 2 (a)) (set/default (b)) (set/default (c))
			(nogood (and (a) (b) (c)))`, []string{"1 (retract (b))"}},
		{"told and derived", `(set/default (a)) (set/default (b)) (set/default (c)) (implies (c) (a))
			(nogood (and (a) (b)))`, []string{"1 (nogood (a))"}},
		{"what follows falls too", nixonRules + `(quaker N) (republican N)
			(implies (pacifist ?x) (dove ?x)) (implies (not (pacifist ?x)) (not (dove ?x)))`,
			[]string{"1 (nogood (not (pacifist N)))"}},
		{"defeat reaches down genl", `(genl cat pet) (disjoint cat ant) (disjoint pet wild)
			(set/default (cat T)) (set/default (pet T)) (set/default (ant T)) (set/default (wild T))`, []string{"1 (nogood (pet T)) forced"}},
		{"a tie keeps its last value", `(functional v) (set/default (v K 3)) (set/default (v K 1)) (set/default (v K 2))`,
			[]string{"1 (retract (v K 1))", "1 (retract (v K 2))"}},
		{"a revival uncovers another", `(set/priority 1 (a)) (set/priority 1 (b)) (nogood (and (a) (b)))
			(set/default (c)) (set/default (not (c))) (nogood (and (a) (c)))`, []string{"1 (retract (a))", "2 (retract (c))"}},
		{"the next best value uncovers another", `(set/least cost) (implies (bid ?n) (cost ?n)) (bid 2) (set/default (bid 1)) (set/default (not (bid 1)))
			(set/default (implies (cost 2) (dear))) (set/default (not (dear)))`, []string{"1 (retract (bid 1))", "2 (nogood (dear))"}},
		{"one table keeps its strata", `(t A :owns) (implies (and (t ?x :owns) (unknown (t ?x :bans))) (t ?x :may))
			(set/default (implies (t ?x :may) (t ?x :sees))) (set/default (u A)) (nogood (and (t ?x :sees) (u ?x)))`, []string{"1 (nogood (t A :sees))"}},
		{"a guard gives a retracted sentence back", `(set/default (a)) (set/default (not (a))) (set/default (b)) (set/default (not (b)))
			(implies (unknown (a)) (b))`, []string{"1 (retract (a))", "1 (nogood (b))"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			same(t, choicesOf(must(loaded(t, tms.Options{}, c.text).Resolve(t.Context(), tms.ResolveOptions{}))), c.want)
		})
	}
}

// The reference evaluator, given the edits as text, must find every choice gone and no dilemma.
func TestResolveOnRandomWorlds(t *testing.T) {
	resolved := 0
	for seed := range uint64(150) {
		e, kb := must(tms.New(tms.Options{})), new(naive.KB)
		for _, text := range naive.History(seed) {
			if kb.Apply(text) == nil {
				must(e.Apply(t.Context(), tms.TellFrom(tms.Text("history", text))))
			}
		}
		if must(e.Summary(t.Context())).Dilemmas == 0 {
			continue
		}
		resolved++
		before, reasons := dump(t, e.View), must(e.ExplainAll(t.Context(), explain.Options{})).String()
		r := must(e.Resolve(t.Context(), tms.ResolveOptions{}))
		same(t, dump(t, e.View), before)
		same(t, must(e.ExplainAll(t.Context(), explain.Options{})).String(), reasons)
		fresh := loaded(t, tms.Options{}, strings.Join(kb.Premises(), "\n"))
		same(t, choicesOf(must(fresh.Resolve(t.Context(), tms.ResolveOptions{}))), choicesOf(r))

		var edits strings.Builder
		for _, c := range r.Choices {
			edits.WriteString(c.Edit + "\n")
		}
		if err := kb.Apply(edits.String()); err != nil {
			t.Fatal(seed, err)
		}
		must(e.Apply(t.Context(), r.Edit()))
		same(t, dump(t, e.View), kb.Dump())
		after := must(e.Summary(t.Context()))
		same(t, [2]int{after.Dilemmas, after.Conflicts}, [2]int{0, r.ConflictsAfter})
		for _, c := range r.Choices {
			if _, class, _ := e.Status(t.Context(), c.Sentence); c.Class == tms.Monotonic || class != 0 && class != tms.Monotonic {
				t.Errorf("%s was %s, and is now %s", c.Sentence, c.Class, class)
			}
		}
		if t.Failed() {
			t.Fatalf("seed %d, with the edits\n%s", seed, &edits)
		}
	}
	if resolved < 15 {
		t.Errorf("only %d worlds had a dilemma", resolved)
	}
}

// Every subset of the contested sentences is tried on the engine itself.
func TestResolveIsSmallest(t *testing.T) {
	for seed := range uint64(60) {
		r, world := rand.New(rand.NewPCG(seed, 0)), "(genl q p) (functional v)\n"
		sentences := []string{"(p 1)", "(p 2)", "(q 1)", "(not (p 1))", "(v 1)", "(v 2)", "(v 3)", "(r)"}
		for _, s := range sentences {
			if world += "(set/default " + s + ")\n"; r.IntN(3) == 0 {
				world += "(retract " + s + ") (implies " + sentences[r.IntN(len(sentences))] + " " + s + ")\n"
			}
		}
		for range r.IntN(6) {
			world += "(nogood (and"
			for _, i := range r.Perm(len(sentences))[:2+r.IntN(2)] {
				world += " " + sentences[i]
			}
			world += "))\n"
		}
		e := loaded(t, tms.Options{}, world)
		sentences = slices.DeleteFunc(sentences, func(s string) bool {
			return must(e.Verdict(t.Context(), must(tms.ParseSentence(s)))) != explain.Contested
		})
		least := len(sentences)
		for set := range uint(1) << len(sentences) {
			if bits.OnesCount(set) >= least {
				continue
			}
			text := world
			for i, s := range sentences {
				if set>>i&1 == 1 {
					text += "(nogood " + s + ")"
				}
			}
			if must(loaded(t, tms.Options{}, text).Summary(t.Context())).Dilemmas == 0 {
				least = bits.OnesCount(set)
			}
		}
		if got := must(e.Resolve(t.Context(), tms.ResolveOptions{})); len(got.Choices) != least || got.AtLeast != least {
			t.Fatalf("seed %d: %d would do, and it chose %q for\n%s", seed, least, choicesOf(got), world)
		}
	}
}

// Enough edits that the engine indexes them, on sentences that are awkward to print.
func TestResolveManyAtOnce(t *testing.T) {
	text := nixonRules + "(genl friend pacifist) (set/default (implies (quaker ?x) (friend ?x)))"
	values := []string{"$1", `"a\n\"b\u001b"`, `\space`, "1.0", "1", "1/3", "2.50M", "nil", "(not A)", "{:a #{1}}", `#inst "2020-01-01"`, "##Inf"}
	for _, v := range values {
		text += "(quaker " + v + ") (republican " + v + ") (set/default (war " + v + "))\n"
	}
	e := loaded(t, tms.Options{}, text+"(quaker Fox) (disjoint pacifist war)")
	must(e.Apply(t.Context(), must(e.Resolve(t.Context(), tms.ResolveOptions{})).Edit()))
	same(t, must(e.Summary(t.Context())).Defeated, len(values)*2)
	same(t, marked(t, e.View, "(friend ?x)"), []string{"believed {?x Fox}"})
}

const ring = `(set/default (on 1)) (set/default (on 2)) (set/default (on 3)) (next 1 2) (next 2 3) (next 3 1)
(nogood (and (next ?a ?b) (on ?a) (on ?b)))`

func TestResolveWithNoTime(t *testing.T) {
	e := loaded(t, tms.Options{}, ring)
	r := must(e.Resolve(t.Context(), tms.ResolveOptions{Budget: -1}))
	must(e.Apply(t.Context(), r.Edit()))
	if left := must(e.Summary(t.Context())).Dilemmas; !r.OutOfTime || left != 0 {
		t.Errorf("%d dilemmas are left after %+v", left, r)
	}
}

func TestResolveStopsInItsWhatIf(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := func(...tms.Value) (tms.Value, error) { cancel(); return tms.Bool(true), nil }
	e := loaded(t, tms.Options{Funcs: map[string]tms.Func{"stop": stop}}, ring+`
		(implies (unknown (on 1)) (n 0))
		(implies (and (n ?i) (stop ?i) (evaluate ?j (+ ?i 1))) (n ?j))`)
	before := dump(t, e.View)
	if _, err := e.Resolve(ctx, tms.ResolveOptions{}); !errors.Is(as[*tms.StopError](t, err), context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	same(t, dump(t, e.View), before)
}

func TestResolveIsChargedToResolution(t *testing.T) {
	e, now := loaded(t, tms.Options{}, ring), int64(0)
	e.StartProfile(profile.Options{Clock: func() int64 { now++; return now }})
	must(e.Resolve(t.Context(), tms.ResolveOptions{}))
	report := e.StopProfile()
	if run := report.Run; run[profile.Resolution] == 0 || run.Total() != report.Wall || run[profile.Chaining] != 0 || report.Time.Count != 0 {
		t.Errorf("the run is %v, with %d settles", run, report.Time.Count)
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, w := range []struct{ name, rules, each string }{
		{"told", "", "(set/default (p N%[1]d)) (set/default (not (p N%[1]d)))\n"},
		{"derived", nixonRules, "(quaker N%[1]d) (republican N%[1]d)\n"},
		{"with a what-if", nixonRules + "(set/default (p)) (not (p))", "(quaker N%[1]d) (republican N%[1]d)\n"},
		{"tied", "(functional v)", "(set/default (v K %d))\n"},
	} {
		text := []byte(w.rules)
		for i := range 10000 {
			text = fmt.Appendf(text, w.each, i)
		}
		e := loaded(b, tms.Options{}, string(text))
		b.Run(w.name+"/load", func(b *testing.B) {
			for b.Loop() {
				loaded(b, tms.Options{}, string(text))
			}
		})
		b.Run(w.name+"/resolve", func(b *testing.B) {
			for b.Loop() {
				must(e.Resolve(b.Context(), tms.ResolveOptions{}))
			}
		})
		b.Run(w.name+"/edits", func(b *testing.B) {
			edit := must(e.Resolve(b.Context(), tms.ResolveOptions{})).Edit()
			for b.Loop() {
				must(loaded(b, tms.Options{}, string(text)).Apply(b.Context(), edit))
			}
		})
	}
}
