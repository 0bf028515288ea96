package tms_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/testing/naive"
)

// Each search is compared with the trial of every set of its edits, by View.With.

var (
	searches     = flag.Uint64("searches", 48, "how many random worlds each search is tried on")
	firstSearch  = flag.Uint64("first-search", 0, "the seed of the first")
	mostSearched = flag.Int("edits", 7, "the most suspects or candidate edits in each")
)

// A toldForm is a premise of a random world.
type toldForm struct {
	text, bare  string // with and without its strength and name
	name        string // of a rule
	class       int
	declaration bool
}

// unwrapped returns a form without its set/ wrappers, and notes what they say.
func (f *toldForm) unwrapped(v edn.Value) edn.Value {
	last := len(v.Items) - 1
	switch v.Items[0].Text {
	case "set/default", "set/defaultRule":
		f.class = 0
	case "set/priority":
		f.class = int(v.Items[1].Int)
	case "set/name":
		f.name = v.Items[1].Text
	case "set/monotonic":
	case "exceptWhen":
		return edn.NewList(v.Items[0], v.Items[1], f.unwrapped(v.Items[last]))
	default:
		return v
	}
	return f.unwrapped(v.Items[last])
}

// A randomWorld has the premises of a random history at its end, but for those of contexts.
type randomWorld struct {
	*tms.Engine
	rng          *rand.Rand
	text         string
	facts, rules []toldForm
	sentences    []string // that are believed or defeated at some time
}

func newRandomWorld(t *testing.T, seed uint64) *randomWorld {
	w, kb := &randomWorld{rng: rand.New(rand.NewPCG(seed, 1))}, new(naive.KB)
	history := naive.History(seed)
	for i, text := range history {
		if kb.Apply(text) != nil || i%7 > 0 && i < len(history)-1 {
			continue
		}
		for _, line := range kb.Dump() {
			if _, rest, _ := strings.Cut(line, "("); strings.HasPrefix(line, "in ") || strings.HasPrefix(line, "defeated ") {
				w.sentences = append(w.sentences, "("+rest)
			}
		}
	}
	slices.Sort(w.sentences)
	w.sentences = slices.Compact(w.sentences)
	for _, text := range kb.Premises() {
		f := toldForm{text: text, class: 255}
		bare := f.unwrapped(must(edn.Parse(text, edn.Limits{}))[0])
		head := bare.Items[0].Text
		if head == "set/in" || head == "set/sees" {
			continue
		}
		w.text += text + "\n"
		switch f.bare = string(edn.AppendAsWritten(nil, &bare)); {
		case head == "implies" || head == "exceptWhen" || head == "nogood":
			f.name = cmp.Or(f.name, fmt.Sprint("test.edn:", strings.Count(w.text, "\n")))
			w.rules = append(w.rules, f)
		case !strings.HasPrefix(head, "set/"):
			f.bare, f.declaration = bare.String(), isDeclaration(bare.String())
			w.facts = append(w.facts, f)
		}
	}
	w.Engine = loaded(t, tms.Options{Limits: tms.Limits{Steps: 200}}, w.text)
	return w
}

func isDeclaration(sentence string) bool {
	return slices.ContainsFunc([]string{"genl", "symmetric", "transitive", "disjoint", "functional", "irreflexive", "asymmetric", "antiTransitive"},
		func(name string) bool { return strings.HasPrefix(sentence, "("+name) })
}

func some[T any](rng *rand.Rand, things []T, most int) []T {
	return seq.Map(rng.Perm(len(things))[:max(0, min(most, len(things)))], func(i int) T { return things[i] })
}

// minimal returns the sets of n things that will do, and have no part that will. It returns false if a trial meets a limit.
func minimal(n int, willDo func(set uint) (bool, error)) (sets []uint, ok bool) {
	for set := range uint(1) << n {
		good, err := willDo(set)
		if _, stopped := errors.AsType[*tms.StopError](err); stopped {
			return nil, false
		} else if good && !slices.ContainsFunc(sets, func(part uint) bool { return part&^set == 0 }) {
			sets = append(sets, set)
		}
	}
	return sets, true
}

func members[T any](things []T, set uint) []T {
	return seq.Pick(seq.Times(len(things), func(i int) int { return i }), func(i int) (T, bool) { return things[i], set>>i&1 == 1 })
}

// after asks a question of the world with some forms told.
func (w *randomWorld) after(t *testing.T, forms []string, question func(tms.View) bool) (bool, error) {
	s, err := w.With(t.Context(), tms.TellFrom(tms.Text("trial", strings.Join(forms, "\n"))))
	if err != nil {
		return false, err
	}
	defer s.Close()
	return question(s.View), nil
}

// tally counts how searches have ended.
type tally struct{ searches, complete, several, trials, sets int }

func (c *tally) add(coverage explain.Coverage, answers, edits int) {
	c.searches, c.trials, c.sets = c.searches+1, c.trials+coverage.Trials, c.sets+1<<edits
	if coverage.Complete {
		c.complete++
	}
	if answers > 1 {
		c.several++
	}
}

func (c *tally) check(t *testing.T) {
	t.Logf("%d searches, %d complete, %d with several answers; %d trials for %d sets", c.searches, c.complete, c.several, c.trials, c.sets)
	if c.complete < c.searches || c.several < c.searches/25 || c.searches < int(*searches)/2 {
		t.Error("too few")
	}
}

func TestDiagnosesOfRandomWorlds(t *testing.T) {
	var count tally
	for seed := *firstSearch; seed < *firstSearch+*searches && !t.Failed(); seed++ {
		w := newRandomWorld(t, seed)
		suspects := some(w.rng, seq.Where(w.facts, func(f toldForm) bool { return f.class < 255 || w.rng.IntN(2) == 0 }), *mostSearched-int(seed%3))
		for _, rule := range some(w.rng, w.rules, int(seed%3)) {
			if rule.name != "named" && !strings.Contains(rule.bare, "unknown") { // the class of the others may not be the one written
				suspects = append(suspects, rule)
			}
		}
		slices.SortFunc(suspects, func(a, b toldForm) int { return cmp.Compare(cmp.Or(a.name, a.bare), cmp.Or(b.name, b.bare)) })
		names, refused := seq.Map(suspects, func(f toldForm) string { return cmp.Or(f.name, f.bare) }), false
		sets, ok := minimal(len(suspects), func(set uint) (bool, error) {
			forms := seq.Map(members(suspects, set), func(f toldForm) string { return "(retract " + f.bare + ")" })
			for _, f := range seq.Where(members(suspects, ^set), func(f toldForm) bool { return f.class < 255 }) {
				forms = append(forms, "(set/monotonic "+f.bare+")")
			}
			good, err := w.after(t, forms, func(v tms.View) bool { return must(v.Summary(t.Context())).Conflicts == 0 })
			refused = refused || err != nil
			return good, err
		})
		if !ok || refused || len(suspects) == 0 {
			continue
		}
		classes := func(set uint) []int {
			return slices.SortedFunc(slices.Values(seq.Map(members(suspects, set), func(f toldForm) int { return f.class })), func(a, b int) int { return b - a })
		}
		slices.SortFunc(sets, func(a, b uint) int {
			return cmp.Or(slices.Compare(classes(a), classes(b)), slices.Compare(members(names, a), members(names, b)))
		})
		found := must(w.Diagnose(t.Context(), tms.DiagnoseOptions{Suspects: names, Search: tms.Search{Limit: -1}}))
		same(t, givenUp(found), seq.Map(sets, func(set uint) []string { return members(names, set) }))
		whole := tms.DiagnoseOptions{Suspects: names, Symptoms: []tms.Edit{tms.TellFrom(tms.Text("test.edn", w.text))}, Search: tms.Search{Limit: -1}}
		same(t, givenUp(must(must(tms.New(tms.Options{})).Diagnose(t.Context(), whole))), givenUp(found))
		if count.add(found.Coverage, len(sets), len(suspects)); t.Failed() {
			t.Logf("seed %d, suspects %q:\n%s", seed, names, w.text)
		}
	}
	count.check(t)
}

func TestWaysOfRandomWorlds(t *testing.T) {
	var count tally
	for seed := *firstSearch; seed < *firstSearch+*searches && !t.Failed(); seed++ {
		w := newRandomWorld(t, seed)
		o := tms.HowOptions{Search: tms.Search{Limit: -1}}
		o.MayRetract = seq.Map(some(w.rng, w.facts, *mostSearched/2), func(f toldForm) string { return f.bare })
		o.MayTell = some(w.rng, seq.Where(w.sentences, func(s string) bool {
			return (seed%4 == 0 || !isDeclaration(s)) && !slices.ContainsFunc(w.facts, func(f toldForm) bool { return f.bare == s && f.class == 255 })
		}), *mostSearched-len(o.MayRetract))
		edits := append(seq.Map(o.MayRetract, func(s string) string { return "(retract " + s + ")" }), o.MayTell...)
		goals := seq.Map(some(w.rng, w.sentences, 60), func(s string) tms.Sentence { return must(tms.ParseSentence(s)) })
		if len(edits) == 0 {
			continue
		}
		holds, opens, before := make([][]bool, 1<<len(edits)), make([]bool, 1<<len(edits)), conflicts(t, w.View)
		_, ok := minimal(len(edits), func(set uint) (bool, error) {
			return w.after(t, members(edits, set), func(v tms.View) bool {
				holds[set] = seq.Map(goals, v.Holds)
				opens[set] = slices.ContainsFunc(conflicts(t, v), func(line string) bool { return !slices.Contains(before, line) })
				return false
			})
		})
		for g := 0; ok && g < len(goals) && !t.Failed(); g++ {
			o.Not = holds[0][g]
			sets, _ := minimal(len(edits), func(set uint) (bool, error) { return holds[set] != nil && holds[set][g] != o.Not && !opens[set], nil })
			if len(sets) == 0 && g > 3 { // as most have
				continue
			}
			found := must(w.How(t.Context(), goals[g], o))
			sameSets(t, seq.Map(found.Answers, func(way explain.Way) []string { return lines(way.Edit) }), edits, sets)
			if count.add(found.Coverage, len(sets), len(edits)); t.Failed() {
				t.Logf("seed %d, %s, %+v:\n%s", seed, goals[g], o, w.text)
			}
		}
	}
	count.check(t)
}

func conflicts(t *testing.T, v tms.View) []string {
	if must(v.Summary(t.Context())).Conflicts == 0 {
		return nil
	}
	return seq.Where(dump(t, v), func(line string) bool { return strings.HasPrefix(line, "conflict") })
}

// sameSets checks that answers are some sets of things, the smallest first.
func sameSets(t *testing.T, answers [][]string, things []string, sets []uint) {
	t.Helper()
	slices.SortFunc(sets, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	same(t, seq.Map(answers, func(a []string) int { return len(a) }), seq.Map(sets, bits.OnesCount))
	canonical := func(all [][]string) []string {
		return slices.Sorted(slices.Values(seq.Map(all, func(set []string) string { return fmt.Sprint(slices.Sorted(slices.Values(set))) })))
	}
	same(t, canonical(answers), canonical(seq.Map(sets, func(set uint) []string { return members(things, set) })))
}

func TestSetsOfRandomWorlds(t *testing.T) {
	var count tally
	for seed := *firstSearch; seed < *firstSearch+*searches && !t.Failed(); seed++ {
		w := newRandomWorld(t, seed)
		facts := some(w.rng, seq.Where(w.facts, func(f toldForm) bool { return !f.declaration }), len(w.facts))
		for _, f := range facts[min(len(facts), *mostSearched):] {
			must(w.Apply(t.Context(), tms.TellFrom(tms.Text("fewer", "(retract "+f.bare+")"))))
		}
		facts = facts[:min(len(facts), *mostSearched)]
		goals := seq.Map(some(w.rng, w.sentences, len(w.sentences)), func(s string) tms.Sentence { return must(tms.ParseSentence(s)) })
		goals = some(w.rng, seq.Where(goals, func(s tms.Sentence) bool { status, _, _ := w.Status(t.Context(), s); return status >= tms.Contested }), 12)
		holds := make([][]bool, 1<<len(facts))
		_, ok := minimal(len(facts), func(set uint) (bool, error) {
			return w.after(t, seq.Map(members(facts, ^set), func(f toldForm) string { return "(retract " + f.bare + ")" }), func(v tms.View) bool {
				holds[set] = seq.Map(goals, v.Holds)
				return false
			})
		})
		for g := 0; ok && g < len(goals) && !t.Failed(); g++ {
			sets, _ := minimal(len(facts), func(set uint) (bool, error) { return holds[set][g], nil })
			found := must(w.Sets(t.Context(), goals[g], tms.SetsOptions{Search: tms.Search{Limit: -1}}))
			sameSets(t, seq.Map(found.Sets, formsOf), seq.Map(facts, func(f toldForm) string { return f.bare }), sets)
			if count.add(found.Coverage, len(sets), len(facts)); t.Failed() {
				t.Logf("seed %d, %s, of %v:\n%s", seed, goals[g], facts, w.text)
			}
		}
	}
	count.check(t)
}

func formsOf(premises []explain.Premise) []string {
	return seq.Map(premises, func(p explain.Premise) string { return cmp.Or(p.Name, p.Form) })
}

func givenUp(found explain.Diagnoses) [][]string {
	return seq.Map(found.Diagnoses, func(d explain.Diagnosis) []string { return formsOf(d.GiveUp) })
}
