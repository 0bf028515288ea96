package explain_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/testing/naive"
)

var (
	worlds    = flag.Uint64("worlds", 28, "how many random histories to try")
	questions = flag.Int("questions", 5, "how many beliefs, and how many guesses, to ask about after each transaction")
	firstSeed = flag.Uint64("seed", 0, "the first of them")
)

var whole = explain.Options{All: true, Depth: -1, Limit: 300}

// eachHistory replays random histories on the engine and the naive evaluator. It calls
// before with each transaction that is to come, and after once both have kept one.
func eachHistory(t *testing.T,
	before func(e *tms.Engine, kb *naive.KB, next string, asked []string) error,
	after func(e *tms.Engine, kb *naive.KB, asked []string) error,
) {
	eachHistoryOf(t, naive.History, before, after)
}

// eachHistoryOf is [eachHistory] for the histories that a function gives.
func eachHistoryOf(t *testing.T, historyOf func(seed uint64) []string,
	before func(e *tms.Engine, kb *naive.KB, next string, asked []string) error,
	after func(e *tms.Engine, kb *naive.KB, asked []string) error,
) {
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		replay := func(history []string) (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic: %v", cause)
				}
			}()
			e, kb := load(t, ""), new(naive.KB)
			guesses, random := guess(history, seed), rand.New(rand.NewPCG(seed, 1))
			asked := func() []string { return append(some(listedSentences(kb), random), some(guesses, random)...) }
			for _, text := range history {
				if before != nil {
					if err := before(e, kb, text, asked()); err != nil {
						return err
					}
				}
				if _, err := e.Apply(t.Context(), tms.Tell(text)); (err == nil) != (kb.Apply(text) == nil) {
					return fmt.Errorf("only one refuses %s: %w", text, err)
				}
				if after != nil {
					if err := after(e, kb, asked()); err != nil {
						return err
					}
				}
			}
			return nil
		}
		if history := historyOf(seed); replay(history) != nil {
			history = naive.Shrink(history, func(h []string) bool { return replay(h) != nil })
			t.Fatalf("seed %d: %v\n%s", seed, replay(history), naive.Script(history))
		}
	}
}

func some(sentences []string, random *rand.Rand) []string {
	random.Shuffle(len(sentences), func(i, j int) { sentences[i], sentences[j] = sentences[j], sentences[i] })
	return slices.Clone(sentences[:min(*questions, len(sentences))])
}

// listedSentences returns what is believed or defeated.
func listedSentences(kb *naive.KB) (sentences []string) {
	for _, line := range kb.Dump() {
		if word, rest, _ := strings.Cut(line, "("); strings.HasPrefix(word, "in ") || word == "defeated " {
			sentences = append(sentences, "("+rest)
		}
	}
	return sentences
}

// guess returns sentences that a history may come near to concluding: its literals, with its values for their arguments.
func guess(history []string, seed uint64) (sentences []string) {
	var literals []rule.Literal
	values := []edn.Value{edn.NewInt(0), edn.NewInt(1)}
	forms, _ := edn.Parse(strings.Join(history, "\n"), edn.Limits{})
	for i := range forms {
		var f rule.Form
		switch {
		case rule.Check(&forms[i], &rule.Options{}, &f) != nil:
		case f.Rule != nil:
			literals = append(literals, f.Rule.Heads...)
		case f.Kind == rule.Fact && f.Declaration == rule.NoDeclaration:
			values = append(values, f.Atom.Items[1:]...)
			literals = append(literals, rule.Literal{Denied: f.Denied, Pred: &f.Atom.Items[0], Args: make([]rule.Term, len(f.Atom.Items)-1)})
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, l := range slices.Repeat(literals, 3) {
		items := []edn.Value{*l.Pred}
		for range l.Args {
			items = append(items, values[random.IntN(len(values))])
		}
		sentences = append(sentences, literalText(l.Denied, items))
	}
	slices.Sort(sentences)
	return slices.Compact(sentences)
}

func literalText(denied bool, items []edn.Value) string {
	if denied {
		return "(not " + edn.NewList(items...).String() + ")"
	}
	return edn.NewList(items...).String()
}

func TestEveryReasonIsTrue(t *testing.T) {
	kinds, verdicts := map[explain.Kind]int{}, map[explain.Verdict]int{}
	eachHistory(t, nil, func(e *tms.Engine, kb *naive.KB, asked []string) error {
		j := newJudge(kb, kinds)
		for _, text := range asked {
			s, err := e.ParseSentence(text)
			if err != nil {
				return err
			}
			x, err := e.Explain(t.Context(), s, whole)
			if err != nil {
				return err
			}
			if verdict, err := e.Verdict(t.Context(), s); verdict != x.Verdict {
				return fmt.Errorf("%s: the verdict alone is %q (%w)\n%s", text, verdict, err, x)
			}
			if verdicts[x.Verdict]++; j.explanation(x) != nil {
				return fmt.Errorf("%w\n%s", j.explanation(x), x)
			}
			if err := winnersSaySo(t, e, x); err != nil {
				return err
			}
		}
		return nil
	})
	t.Log(verdicts, kinds)
	if len(verdicts) < 7 && *worlds >= 28 {
		t.Errorf("the worlds gave only the verdicts %v", verdicts)
	}
}

// winnersSaySo checks that each belief which defeats the sentence of x says that it overrides it.
func winnersSaySo(t *testing.T, e *tms.Engine, x explain.Explanation) error {
	cited := func(x explain.Explanation, kind explain.Kind) (sentences []string) {
		for _, r := range x.Reasons {
			for i := 0; i < len(r.From) && r.Kind == kind; i++ {
				sentences = append(sentences, x.Steps[r.From[i]].Sentence)
			}
		}
		return sentences
	}
	for _, winner := range cited(x, explain.Defeat) {
		answer, err := e.ExplainMatches(t.Context(), winner, whole)
		if err != nil {
			return err
		}
		if !slices.Contains(cited(answer.Explanations[0], explain.Overrides), x.Sentence) {
			return fmt.Errorf("%s is not mentioned in\n%s", x.Sentence, answer)
		}
	}
	return nil
}

func TestSummaryCountsEveryCase(t *testing.T) {
	eachHistory(t, nil, func(e *tms.Engine, kb *naive.KB, _ []string) error {
		s, err := e.ExplainAll(t.Context(), explain.Options{All: true, Limit: -1})
		if err != nil {
			return err
		}
		lines, got := map[string]int{}, map[explain.Kind]int{}
		for _, line := range kb.Dump() {
			word, _, _ := strings.Cut(line, " ")
			lines[word]++
		}
		for _, g := range s.Groups {
			got[g.Kind] += g.Count
		}
		want := []int{lines["conflict"], lines["dilemma"], lines["defeated"], lines["failed"], s.FailedMatches}
		if have := []int{got[explain.Conflict], got[explain.Dilemma], got[explain.Defeat], s.Failures, got[explain.Failure]}; !slices.Equal(want, have) {
			return fmt.Errorf("the groups count %v, want %v\n%s", have, want, s)
		}
		return nil
	})
}

// everything returns all that an engine will say.
func everything(t *testing.T, e *tms.Engine, asked []string) string {
	var out strings.Builder
	must(t, e.Dump(t.Context(), &out))
	summary, err := e.ExplainAll(t.Context(), explain.Options{})
	must(t, err)
	out.WriteString(summary.String())
	for _, text := range asked {
		answer, err := e.ExplainMatches(t.Context(), text, explain.Options{All: true})
		must(t, err)
		out.WriteString(answer.String())
	}
	return out.String()
}

func TestWhatIfTellsTheChangesAndLeavesNoTrace(t *testing.T) {
	eachHistory(t, func(e *tms.Engine, kb *naive.KB, next string, asked []string) error {
		before := everything(t, e, asked)
		diff, _, err := e.WhatIf(t.Context(), explain.Options{Limit: -1}, tms.Tell(next))
		if changed := cmp.Diff(before, everything(t, e, asked)); changed != "" {
			return fmt.Errorf("after what if %s:\n%s", next, changed)
		}
		var then naive.KB
		if err := then.Apply(strings.Join(kb.Premises(), "\n")); err != nil {
			return err
		}
		if refusal := then.Apply(next); refusal != nil || err != nil {
			if refusal == nil || err == nil {
				return fmt.Errorf("only one refuses %s: %w", next, err)
			}
			return nil
		}
		if err := checkDiff(diff, newJudge(kb, nil), newJudge(&then, nil)); err != nil {
			return fmt.Errorf("what if %s: %w\n%s", next, err, diff)
		}
		return nil
	}, nil)
}

func checkDiff(diff explain.Diff, was, is *judge) error {
	want, got := map[string]string{}, map[string]string{}
	for _, s := range append(listedSentences(was.kb), listedSentences(is.kb)...) {
		before, after := was.verdict(s), is.verdict(s)
		switch _, believed := is.classes[s]; {
		case before == after && was.classes[s] == is.classes[s]:
		case believed && was.classes[s] == 0:
			want[s] = "gained " + string(after)
		case !believed && was.classes[s] != 0:
			want[s] = "lost " + string(after)
		default:
			want[s] = "changed " + string(after)
		}
	}
	for word, list := range map[string][]explain.Change{"gained ": diff.Gained.Items, "lost ": diff.Lost.Items, "changed ": diff.Changed.Items} {
		for _, c := range list {
			if got[c.Sentence] = word + string(c.Verdict); c.Cause == "" || strings.HasSuffix(c.Cause, " ") {
				return fmt.Errorf("%s has the cause %q", c.Sentence, c.Cause)
			}
		}
	}
	if d := cmp.Diff(want, got); d != "" {
		return fmt.Errorf("-want +got:\n%s", d)
	}
	if err := checkTroubles(diff.Opened.Items, is, was); err != nil {
		return fmt.Errorf("opened: %w", err)
	}
	return checkTroubles(diff.Closed.Items, was, is)
}

// checkTroubles checks that each stands in one world, and that all which stand only there are listed.
func checkTroubles(troubles []explain.Trouble, in, notIn *judge) error {
	for _, trouble := range troubles {
		if !in.stands(trouble.Kind, trouble.Members) {
			return fmt.Errorf("%v does not stand", trouble)
		}
	}
	for line := range in.lines {
		word, members, _ := strings.Cut(line, " ")
		elsewhere := notIn.lines[line] || word != "failed" && (notIn.lines["conflict "+members] || notIn.lines["dilemma "+members])
		if elsewhere || word != "conflict" && word != "dilemma" && word != "failed" {
			continue
		}
		if !slices.ContainsFunc(troubles, func(t explain.Trouble) bool {
			return !slices.ContainsFunc(parse(members), func(v edn.Value) bool { return t.Omitted == 0 && !slices.Contains(t.Members, v.String()) })
		}) {
			return fmt.Errorf("%s is not listed", line)
		}
	}
	return nil
}
