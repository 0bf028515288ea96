package tms_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/profile"
)

func exported(t *testing.T, e *tms.Engine) string {
	t.Helper()
	var text strings.Builder
	if err := e.Export(t.Context(), &text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// Each file is some transactions of a history in any order, so forms are told twice,
// told at other strengths, and retracted both before and after they are told.
func TestReplaceIsAFreshLoad(t *testing.T) {
	for seed := range uint64(30) {
		e, random, steps := must(tms.New(tms.Options{})), rand.New(rand.NewPCG(seed, 0)), naive.History(seed)
		for range 8 {
			random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
			file := tms.Text("all.edn", strings.Join(steps[:1+random.IntN(len(steps))], "\n"))
			fresh, before := must(tms.New(tms.Options{})), exported(t, e)
			want, refused := fresh.Apply(t.Context(), tms.TellFrom(file))
			got, err := e.Replace(t.Context(), file)
			if same(t, err != nil, refused != nil); err != nil {
				same(t, exported(t, e), before)
				continue
			}
			same(t, exported(t, e), exported(t, fresh))
			same(t, dump(t, e.View), dump(t, fresh.View))
			same(t, len(got.Warnings), len(want.Warnings))
		}
		if t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}

func TestReplaceMovesPremisesWithoutSettlingThem(t *testing.T) {
	const text = "(transitive in)\n(in A B)\n(in B C)\n(genl cat pet)\n(cat A)\n(implies (and (pet ?x) (in ?x C)) (home ?x))\n"
	why := func(e *tms.Engine) string {
		return must(e.Explain(t.Context(), must(tms.ParseSentence("(home A)")), explain.Options{})).String()
	}
	loaded := func(in tms.Input) *tms.Engine {
		e := must(tms.New(tms.Options{}))
		must(e.Load(t.Context(), in))
		return e
	}
	first, moved := tms.Text("a.edn", text), tms.Text("b.edn", "\n\n"+text)
	e := loaded(first)

	_, err := e.Replace(t.Context(), moved, tms.Text("c.edn", "(oops"))
	fails(t, err, "c.edn")
	same(t, why(e), why(loaded(first)))

	e.StartProfile(profile.Options{})
	same(t, len(must(e.Replace(t.Context(), moved)).Changes), 0)
	same(t, e.StopProfile().Settles[0].Region, 0)
	same(t, why(e), why(loaded(moved)))

	renamed := tms.Text("b.edn", strings.Replace(text, "(implies", "(set/name homely (implies", 1)+")")
	must(e.Replace(t.Context(), renamed))
	same(t, why(e), why(loaded(renamed)))
}

func BenchmarkReplace(b *testing.B) {
	var text strings.Builder
	text.WriteString("(implies (and (member ?u ?g) (grant ?g ?r)) (reads ?u ?r))\n")
	for i := range 50_000 {
		fmt.Fprintf(&text, "(member u%d g%d) (grant g%d r%[1]d)\n", i, i%5000, i%5000)
	}
	versions := []tms.Input{tms.Text("a.edn", text.String()), tms.Text("a.edn", "(member new g1)\n"+text.String())}
	e := must(tms.New(tms.Options{}))
	must(e.Load(context.Background(), versions[0]))
	for i := 1; b.Loop(); i++ {
		must(e.Replace(context.Background(), versions[i%2]))
	}
}
