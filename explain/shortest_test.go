package explain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/jtms"
)

var shortest = explain.Options{Shortest: true, Depth: -1, Limit: -1}

// proofOf returns the reason that tells or concludes a step.
func proofOf(s explain.Step) explain.Reason {
	return s.Reasons[slices.IndexFunc(s.Reasons, func(r explain.Reason) bool { return r.Kind == explain.Derived || r.Kind == explain.Told })]
}

// proofShape returns the depth of the proof in an explanation, and its steps without their places.
func proofShape(e explain.Explanation) (depth int, steps []string) {
	depths := map[int]int{}
	var visit func(at int) int
	visit = func(at int) int {
		if _, seen := depths[at]; !seen {
			r := proofOf(e.Steps[at])
			steps = append(steps, fmt.Sprint(e.Steps[at].Sentence, r.Kind, seq.Map(r.From, func(i int) string { return e.Steps[i].Sentence })))
			if depths[at] = 0; r.Kind == explain.Derived {
				depths[at] = 1 + slices.Max(append(seq.Map(r.From, visit), 0))
			}
		}
		return depths[at]
	}
	return visit(0), steps
}

func TestAShortestProofIsTrueAndIgnoresHistory(t *testing.T) {
	eachHistory(t, nil, func(e *tms.Engine, kb *naive.KB, asked []string) error {
		j, premises := newJudge(kb, map[explain.Kind]int{}), kb.Premises()
		slices.Reverse(premises)
		afresh, o := load(t, strings.Join(premises, "\n")), whole
		o.Shortest = true
		for _, text := range asked {
			x := explained(t, e, text, o)
			if err := j.explanation(x); err != nil {
				return fmt.Errorf("%w\n%s", err, x)
			}
			if x.Class == 0 && x.Verdict != explain.Defeated {
				continue
			}
			_, got := proofShape(explained(t, e, text, shortest))
			_, want := proofShape(explained(t, afresh, text, shortest))
			if diff := cmp.Diff(want, got); diff != "" {
				return fmt.Errorf("%s (-afresh +after the history):\n%s", text, diff)
			}
		}
		return nil
	})
}

// A groundRule is an instance of a rule, or with no body and told set, a fact. A sentence
// that has "link" or "claim" before it stands for its proofs by other means than that.
type groundRule struct {
	head     string
	body     []string
	unless   string
	strength explain.Class
	told     bool
	closes   string // "link" for transitivity and "claim" for inheritance
}

const (
	weakest   = explain.Class(jtms.Default)
	strongest = explain.Class(jtms.Monotonic)
)

// groundWorld returns some random premises over a few values, and every instance of them.
func groundWorld(random *rand.Rand) (premises []string, rules []groundRule) {
	const values = 6
	instances := func(r groundRule) {
		for i := range values * values * values {
			a, b, c := i%values, i/values%values, i/values/values
			with := strings.NewReplacer("?a", fmt.Sprint(a), "?b", fmt.Sprint(b), "?c", fmt.Sprint(c)).Replace
			if r.closes != "claim" || a != b {
				rules = append(rules, groundRule{with(r.head), seq.Map(r.body, with), with(r.unless), r.strength, false, r.closes})
			}
		}
	}
	tell := func(form string) explain.Class {
		i := max(0, random.IntN(6)-3)
		premises = append(premises, fmt.Sprintf([]string{"(set/monotonic %s)", "(set/default %s)", "(set/priority 1 %s)"}[i], form))
		return []explain.Class{strongest, weakest, weakest + 1}[i]
	}
	for _, r := range []groundRule{
		{head: "(p ?a ?b)", body: []string{"(e ?a ?b)"}},
		{head: "(p ?a ?c)", body: []string{"(e ?a ?b)", "(p ?b ?c)"}},
		{head: "(p ?a ?c)", body: []string{"(p ?a ?b)", "(p ?b ?c)"}},
		{head: "(p ?a ?b)", body: []string{"(t ?a ?b)"}, unless: "(shut ?a)"},
		{head: "(t ?a ?b)", body: []string{"(p ?b ?a)", "(s ?a ?b)"}},
		{head: "(t ?a ?b)", body: []string{"(e ?a ?b)"}, unless: "(shut ?b)"},
		{head: "(s ?a ?c)", body: []string{"(s ?a ?b)", "(e ?b ?c)"}},
		{head: "(h ?a ?c)", body: []string{"(e ?a ?b)", "(e ?b ?c)"}},
		{head: "(shut ?a)", body: []string{"(jam ?a)"}, unless: "(oiled ?a)"},
	} {
		if body := strings.Join(r.body, " "); random.IntN(4) > 0 {
			if r.unless != "" {
				body += " (unknown " + r.unless + ")"
			}
			r.strength = tell("(implies (and " + body + ") " + r.head + ")")
			instances(r)
		}
	}
	premises = append(premises, "(transitive t)", "(symmetric s)", "(genl s p)", "(transitiveInArg h 1 e)")
	instances(groundRule{head: "(t ?a ?c)", body: []string{"link(t ?a ?b)", "(t ?b ?c)"}, strength: strongest, closes: "link"})
	instances(groundRule{head: "(s ?a ?b)", body: []string{"(s ?b ?a)"}, strength: strongest})
	instances(groundRule{head: "(p ?a ?b)", body: []string{"(s ?a ?b)"}, strength: strongest})
	instances(groundRule{head: "(h ?a ?c)", body: []string{"claim(h ?b ?c)", "(e ?a ?b)"}, strength: strongest, closes: "claim"})
	for fact := range strings.SplitSeq(strings.Repeat("(e _ _),", 7)+strings.Repeat("(t _ _),", 4)+
		"(s _ _),(s _ _),(h _ _),(h _ _),(p _ _),(not (p _ _)),(not (t _ _)),(jam _),(jam _),(oiled _),(oiled _),(not (oiled _)),(not (oiled _))", ",") {
		fact = blank.ReplaceAllStringFunc(fact, func(string) string { return fmt.Sprint(random.IntN(values)) })
		rules = append(rules, groundRule{head: fact, strength: tell(fact), told: true})
	}
	for _, r := range rules {
		for closes, pred := range map[string]string{"link": "(t ", "claim": "(h "} {
			if other := r; strings.HasPrefix(r.head, pred) && r.closes == "" {
				other.head = closes + r.head
				rules = append(rules, other)
			}
		}
	}
	random.Shuffle(len(premises), func(i, j int) { premises[i], premises[j] = premises[j], premises[i] })
	return premises, rules
}

var blank = regexp.MustCompile("_")

func sentenceOf(node string) string {
	_, rest, _ := strings.Cut(node, "(")
	return "(" + rest
}

func (r groundRule) confers(classes map[string]explain.Class) explain.Class {
	class := r.strength
	for _, a := range r.body {
		class = min(class, classes[a])
	}
	if r.closes == "claim" && class < strongest {
		return min(class, weakest)
	}
	return class
}

// leastDepths works forwards from the facts, a level at a time. It takes from the naive evaluator only what is believed, and how firmly.
func leastDepths(t *testing.T, j *judge, rules []groundRule) map[string]int {
	classesBy := func(rules []groundRule) map[string]explain.Class {
		classes := map[string]explain.Class{}
		for changed := true; changed; {
			changed = false
			for _, r := range rules {
				if c := min(r.confers(classes), j.classes[sentenceOf(r.head)]); c > classes[r.head] {
					classes[r.head], changed = c, true
				}
			}
		}
		return classes
	}
	sure := map[string]bool{"": true}
	rules = seq.Where(rules, func(r groundRule) bool { return j.believed(sentenceOf(r.head)) && !j.believed(r.unless) })
	isFirm := func(r groundRule) bool {
		if _, asked := sure[r.unless]; !asked {
			answers, err := j.kb.Query("(unknown " + r.unless + ")")
			must(t, err)
			sure[r.unless] = answers[0].Verdict == naive.Believed
		}
		return sure[r.unless] && j.verdict(sentenceOf(r.head)) == explain.Believed
	}
	classes, firm := classesBy(rules), classesBy(seq.Where(rules, isFirm))
	rules = seq.Where(rules, func(r groundRule) bool {
		if firm[r.head] != 0 {
			return isFirm(r) && r.confers(firm) >= firm[r.head]
		}
		return classes[r.head] != 0 && r.confers(classes) >= classes[r.head]
	})
	depths := map[string]int{}
	for level, before := 0, -1; len(depths) > before; level++ {
		before = len(depths)
		for _, r := range rules {
			_, proven := depths[r.head]
			late := slices.ContainsFunc(r.body, func(a string) bool { depth, ok := depths[a]; return !ok || depth == level })
			if !proven && !late && r.told == (level == 0) {
				depths[r.head] = level
			}
		}
	}
	return depths
}

func TestAShortestProofHasTheLeastDepth(t *testing.T) {
	shortened, verdicts := 0, map[explain.Verdict]int{}
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		premises, rules := groundWorld(rand.New(rand.NewPCG(seed, 2)))
		e, kb := load(t, strings.Join(premises, "\n(settle)\n")), new(naive.KB)
		must(t, kb.Apply(strings.Join(premises, "\n")))
		j := newJudge(kb, nil)
		depths := leastDepths(t, j, rules)
		for sentence := range j.classes {
			want, ok := depths[sentence]
			if !ok && j.facts[sentence] || sentence == "(transitive genl)" {
				continue // a declaration
			}
			x := explained(t, e, sentence, shortest)
			if got, _ := proofShape(x); got != want {
				t.Fatalf("seed %d: the depth is %d, want %d\n%s\n%s", seed, got, want, x, strings.Join(premises, "\n"))
			}
			if stored, _ := proofShape(explained(t, e, sentence, unbounded)); stored > want {
				shortened++
			}
			verdicts[x.Verdict]++
		}
	}
	if t.Log(shortened, verdicts); *worlds >= 28 && (shortened == 0 || len(verdicts) < 3) {
		t.Errorf("the worlds gave %d proofs to shorten, and the verdicts %v", shortened, verdicts)
	}
}

func TestADeepShortestProofNeedsNoDeepStack(t *testing.T) {
	const n = 50_000
	e := load(t, chain(n)+"(settle) (next 10 20)")
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	if x := explained(t, e, fmt.Sprintf("(at %d)", n), shortest); len(x.Steps) != 2*(n-9)+1 {
		t.Errorf("it has %d steps", len(x.Steps))
	}
}

// polled is a context that counts how often it is asked, which follows the work that is done. It ends after some polls.
type polled struct {
	context.Context
	cancel      func()
	polls, most int
}

func (c *polled) Err() error {
	if c.polls++; c.polls > c.most {
		c.cancel()
	}
	return c.Context.Err()
}

func TestTheSearchEndsAtAShallowProofOrWithItsContext(t *testing.T) {
	const n = 100_000
	e := load(t, strings.Replace(chain(n), "set/default", "set/monotonic", 1)+fmt.Sprintf("(settle) (next 2 %d)", n))
	polls := func(at, most int) (int, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		counter := &polled{Context: ctx, cancel: cancel, most: most}
		_, err := e.ExplainMatches(counter, fmt.Sprintf("(at %d)", at), explain.Options{Shortest: true})
		return counter.polls, err
	}
	deep, err := polls(n-1, math.MaxInt)
	must(t, err)
	if shallow, err := polls(n, math.MaxInt); err != nil || shallow > deep/20 {
		t.Errorf("a shallow proof took %d polls, and a deep one %d: %v", shallow, deep, err)
	}
	if stopped, err := polls(n-1, deep/10); !errors.Is(err, context.Canceled) || stopped > deep/5 {
		t.Errorf("a search that was cancelled at poll %d went on to %d: %v", deep/10, stopped, err)
	}
}
