package tms_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
)

// access is authorisation over nested groups and folders, with a suspension that overrides the grants.
var access = sync.OnceValue(func() string {
	const users, groups, folders, docs = 40_000, 4_000, 10_000, 60_000
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString(`
		(implies (memberOf ?u ?g) (within ?u ?g))
		(implies (and (within ?u ?g) (subgroup ?g ?h)) (within ?u ?h))
		(implies (grant ?g ?r) (opens ?g ?r))
		(implies (and (opens ?g ?f) (inside ?r ?f)) (opens ?g ?r))
		(implies (and (within ?u ?g) (opens ?g ?r) (unknown (suspended ?u))) (canRead ?u ?r))`)
	link := func(format string, from, to, among int) {
		for i := from; i < to; i++ {
			fmt.Fprintf(&text, format, i, random.IntN(among))
		}
	}
	link("(memberOf u%d g%d)\n", 0, users, groups)
	link("(memberOf u%d g%d)\n", 0, users, groups)
	link("(subgroup g%d g%d)\n", groups/4, groups, groups/4)
	link("(inside f%d f%d)\n", folders/4, folders, folders/4)
	link("(inside d%d f%d)\n", 0, docs, folders)
	link("(grant g%d f%d)\n", 0, groups, folders)
	link("(grant g%d f%d)\n", 0, groups, folders)
	for range users / 50 {
		fmt.Fprintf(&text, "(suspended u%d)\n", random.IntN(users))
	}
	return text.String()
})

// BenchmarkAccess asks of pairs of which half hold. Few pairs stay in cache, and many do not.
func BenchmarkAccess(b *testing.B) {
	e := loaded(b, tms.Options{}, access())
	q := must(e.NewQuery("(canRead ?u ?r)", "?u"))
	random := rand.New(rand.NewPCG(3, 4))
	var pairs [][2]string
	for len(pairs) < 1<<16 {
		user := fmt.Sprint("u", random.IntN(40_000))
		if docs := must(tms.Collect[string](must(e.Query(b.Context(), q, tms.Symbol(user))))); len(docs) > 0 {
			pairs = append(pairs, [2]string{user, strings.Clone(docs[random.IntN(len(docs))])},
				[2]string{fmt.Sprint("u", random.IntN(40_000)), fmt.Sprint("d", random.IntN(60_000))})
		}
	}
	b.Logf("%d beliefs", must(e.Summary(b.Context())).Beliefs)
	for _, n := range []int{1 << 8, 1 << 16} {
		b.Run(fmt.Sprint("Holds/pairs=", n), func(b *testing.B) {
			b.ReportAllocs()
			b.RunParallel(func(pb *testing.PB) {
				for i := rand.IntN(n); pb.Next(); i++ {
					pair := &pairs[i&(n-1)]
					if !e.Holds(tms.Atom("canRead", tms.Symbol(pair[0]), tms.Symbol(pair[1]))) && i%2 == 0 {
						b.Error(pair, "does not hold")
					}
				}
			})
		})
	}
	b.Run("Query", func(b *testing.B) {
		b.ReportAllocs()
		answers := 0
		for i := 0; b.Loop(); i++ {
			answers += must(e.Query(b.Context(), q, tms.Symbol(pairs[i%len(pairs)][0]))).Count
		}
		b.ReportMetric(float64(answers)/float64(b.N), "answers/op")
	})
	b.Run("SortedQueryOfAll", func(b *testing.B) {
		for b.Loop() {
			must(0, must(e.Find(b.Context(), "(canRead ?u ?r)")).Sort(b.Context()))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	const rule = "(implies (sparrow ?x) (bird ?x))\n"
	for _, c := range []struct{ name, text string }{
		{"facts=1M", repeat(1_000_000, "(sparrow b%d)")},
		{"transactions=200k", rule + repeat(200_000, "(sparrow b%d) (settle)")},
	} {
		for threads := 1; threads <= 2; threads++ {
			b.Run(fmt.Sprint(c.name, "/threads=", threads), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					loaded(b, tms.Options{Threads: threads}, c.text)
				}
			})
		}
	}
}

func BenchmarkSmallTransaction(b *testing.B) {
	e := loaded(b, tms.Options{}, sessionRules)
	fact := tms.Atom("session", tms.String("token"))
	edits := [...]tms.Edit{tms.TellFacts(fact), tms.RetractFacts(fact)}
	b.Run("Apply", func(b *testing.B) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			must(e.Apply(b.Context(), edits[i%2]))
		}
	})
	b.Run("Transact", func(b *testing.B) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			must(e.Transact(b.Context(), edits[i%2]))
		}
	})
}

// BenchmarkChurn tells and retracts one new value for each operation, and reports the heap that is left.
func BenchmarkChurn(b *testing.B) {
	e := loaded(b, tms.Options{}, sessionRules)
	churn(b, e, 0, b.N, 1)
	b.ReportMetric(float64(heapBytes()), "heap-bytes")
	must(0, e.Dump(b.Context(), io.Discard))
}

// BenchmarkEnginePerRequest makes an engine from 50 rules and 20 facts, and asks it one query.
func BenchmarkEnginePerRequest(b *testing.B) {
	rules := must(tms.Compile(b.Context(), tms.Options{}, tms.Text("policy.edn", repeat(10, `
		(implies (and (memberOf ?u ?g) (grants%[1]d ?g ?r)) (may%[1]d ?u ?r))
		(implies (and (may%[1]d ?u ?r) (inside ?d ?r)) (may%[1]d ?u ?d))
		(implies (and (owns ?u ?r) (level ?u ?n) (> ?n %[1]d)) (may%[1]d ?u ?r))
		(implies (and (may%[1]d ?u ?r) (unknown (suspended ?u))) (allowed ?u action%[1]d ?r))
		(implies (and (locked%[1]d ?r) (memberOf ?u _)) (not (allowed ?u action%[1]d ?r)))`))))
	q := must(rules.NewQuery("(allowed ?u ?action ?r)", "?u"))
	var facts []tms.Sentence
	for _, text := range lines(repeat(5, "(memberOf ann g%[1]d)\n(grants%[1]d g%[1]d f%[1]d)\n(inside d%[1]d f%[1]d)\n(owns bo d%[1]d)")) {
		facts = append(facts, must(tms.ParseSentence(text)))
	}
	ask := func(v tms.View) error {
		if got := must(v.Query(b.Context(), q, tms.Symbol("ann"))).Count; got != 10 {
			return fmt.Errorf("%d answers", got)
		}
		return nil
	}
	b.Run("New", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			must(0, ask(must(rules.New(b.Context(), tms.TellFacts(facts...))).View))
		}
	})
	b.Run("With", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			must(0, rules.With(b.Context(), ask, tms.TellFacts(facts...)))
		}
	})
}
