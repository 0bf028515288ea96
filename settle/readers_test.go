package settle_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/check/lint"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/settle"
)

// Two engines take the same writes, some of them rolled back, and one is read at random in between.
// Every row must have the same number, rank and support in both. The naive evaluator's histories
// cover the language, and the graphs are large enough to be indexed at the real thresholds.
func TestReadersChangeNothing(t *testing.T) {
	for seed := range uint64(24) {
		for name, history := range map[string][]string{"small": naive.History(seed), "graph": graphHistory(seed)} {
			random := rand.New(rand.NewPCG(seed, 1))
			quiet, watched := settle.New(settle.Options{}), settle.New(settle.Options{})
			for i, text := range history {
				keep := i == 0 || random.IntN(5) > 0
				for _, e := range []*settle.Engine{quiet, watched} {
					err := settle.Try(t.Context(), e, text)
					if err != nil && name == "graph" {
						t.Fatal(err)
					}
					if err == nil && e == watched && random.IntN(3) == 0 {
						read(t, e, random)
					}
					if err == nil && keep {
						e.Commit()
					} else {
						e.Rollback()
					}
				}
				if !slices.Equal(settle.Supports(watched), settle.Supports(quiet)) {
					t.Errorf("%s history %d, transaction %d: the readers made a difference", name, seed, i)
					break
				}
				for range random.IntN(4) {
					read(t, watched, random)
				}
			}
		}
	}
}

// The upkeep of doubt interns the strings of the blocked rule, in another order than the later facts would.
func TestValuesThatOnlyDoubtComputesChangeNoProof(t *testing.T) {
	history := []string{
		`(set/default (a)) (set/default (not (a))) (z) (implies (and (z) (unknown (m _))) (w))
		(implies (and (n ?i) (unknown (a)) (evaluate ?s (str "v" ?i))) (m ?s))` +
			settle.Each(50, func(i int) string { return fmt.Sprintf("(n %d)", i*7%50) }),
		"(other)",
		"(implies (and (e ?a ?b) (f ?b ?c)) (q ?a ?c))" +
			settle.Each(2000, func(i int) string { return fmt.Sprintf(`(e "v%d" %d)`, i%50, i/50) }) +
			settle.Each(2400, func(i int) string { return fmt.Sprintf(`(f %d "v%d")`, i%40, i/40) }),
	}
	quiet, doubting := settle.New(settle.Options{}), settle.New(settle.Options{})
	if err := doubting.TrackDoubt(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, text := range history {
		for _, e := range []*settle.Engine{quiet, doubting} {
			if err := settle.Try(t.Context(), e, text); err != nil {
				t.Fatal(err)
			}
			e.Commit()
		}
	}
	if !slices.Equal(settle.Supports(doubting), settle.Supports(quiet)) {
		t.Error("doubt made a difference")
	}
}

// graphHistory edits a few relations, over which most conclusions have many proofs. Some rules come late.
func graphHistory(seed uint64) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	var told []string
	facts := func(count int) string {
		return settle.Each(count, func(int) string {
			fact := fmt.Sprintf("(%c %d %d)", "eeffg"[random.IntN(5)], random.IntN(40), random.IntN(40))
			if random.IntN(4) == 0 {
				fact = fmt.Sprintf("(age %d %d)", random.IntN(40), random.IntN(4000))
			}
			told = append(told, fact)
			return "(set/default " + fact + ")"
		})
	}
	rules := []string{
		"(implies (e ?a ?b) (p ?a ?b)) (implies (and (p ?a ?b) (g ?b ?c)) (p ?a ?c))",
		"(implies (and (e ?a ?b) (f ?b ?c)) (q ?a ?c))",
		"(implies (and (f ?a ?b) (g ?c ?b) (e ?c ?d)) (r ?a ?d))",
		"(implies (and (q ?a ?b) (f ?a ?c) (unknown (g ?b ?c))) (s ?b))",
		"(implies (and (limit ?l ?n) (age ?a ?m) (> ?m ?n)) (over ?l))",
		"(implies (and (s ?a) (agg/count ?n (q ?a _))) (degree ?n))",
		"(nogood (and (e ?a ?b) (f ?b ?a)))",
	}
	random.Shuffle(len(rules), func(i, j int) { rules[i], rules[j] = rules[j], rules[i] })
	history := []string{strings.Join(rules[:4], "\n") + facts(100<<random.IntN(5))}
	for i := range 18 {
		edit := facts(1<<random.IntN(7)) + fmt.Sprintf("(limit %d %d)", i, 3500+random.IntN(400))
		edit += settle.Each(random.IntN(12), func(int) string { return "(retract " + told[random.IntN(len(told))] + ")" })
		if i%5 == 4 {
			edit += rules[4+i/5]
		}
		history = append(history, edit)
	}
	return history
}

// read asks one question about some of the sentences.
func read(t *testing.T, e *settle.Engine, random *rand.Rand) {
	nodes := slices.Collect(e.Beliefs.Sentences())
	if len(nodes) == 0 {
		return
	}
	r := e.Beliefs.NewView()
	r.Begin(t.Context())
	// atom returns a sentence without its denial, in which some arguments are variables.
	atom := func(variables int) *edn.Value {
		forms, err := edn.Parse(r.Text(nodes[random.IntN(len(nodes))]), edn.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		atom := &forms[0]
		if atom.Items[0].Text == "not" {
			atom = &atom.Items[1]
		}
		for i := 1; i < len(atom.Items); i++ {
			if v := random.IntN(variables + 1); v < variables {
				atom.Items[i] = edn.Value{Kind: edn.Symbol, Text: fmt.Sprint("?v", v)}
			}
		}
		return atom
	}
	switch random.IntN(8) {
	case 0:
		lint.Run(r)
	case 1:
		r.Status(nodes[random.IntN(len(nodes))])
	case 2, 3:
		about := atom(random.IntN(2))
		if len(about.Items) > 1 && random.IntN(2) == 0 { // which is likely to ask why not
			about.Items[1] = edn.Value{Kind: edn.Int, Int: random.Int64N(40)}
		}
		if _, err := explainer.New(r, explain.Options{}).Explain(false, about); err != nil {
			t.Fatal(err)
		}
	default:
		text := fmt.Sprintf("(and %s %s)", atom(2), atom(3))
		if random.IntN(5) == 0 {
			text = "(and (limit _ ?n) (age _ ?m) (> ?m ?n))"
		}
		forms, _ := edn.Parse(text, edn.Limits{}) // printed from forms that were read
		query, err := rule.CheckQuery(&forms[0], &rule.Options{}, nil)
		if err != nil {
			return // it names a declaration
		}
		left := 1000
		r.Compile(query.Branches[0], len(query.Vars)).All(r.Runner, join.Search{Visit: func(*join.Match) bool {
			left--
			return left > 0
		}})
	}
}
