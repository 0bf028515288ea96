package settle

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/profile"
)

var (
	worlds    = flag.Uint64("worlds", 84, "how many random histories to replay")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

// setting is a way to replay a history that must make no difference to belief.
type setting struct {
	name    string
	options Options
	set     func(*Engine)
	before  func(e *Engine, history []string, i int)         // runs before each transaction
	step    func(e *Engine, history []string, i int) *Engine // likewise, and returns the engine to go on with
}

var settings = []setting{
	{name: "plain"},
	{name: "profiled", set: func(e *Engine) { e.StartProfile(profile.Options{}) }},
	{name: "restarting", set: restartSoon},
	{name: "on three threads", options: Options{Threads: 3}},
	{name: "without optimisations", options: Options{Without: tuning.All}},
	{name: "swept", before: func(e *Engine, _ []string, _ int) { e.Sweep() }},
	{name: "prepared", before: func(e *Engine, _ []string, _ int) { _ = e.Prepare(context.Background()) }},
	{name: "doubting afresh", before: func(e *Engine, _ []string, _ int) { e.doubts.Discard() }},
	{name: "after what-ifs", before: func(e *Engine, history []string, i int) {
		for _, text := range []string{history[i], strings.Join(history[i:], "\n"), history[len(history)-1-i]} {
			before := slices.Concat(dumped(e), supports(e))
			if try(context.Background(), e, text) == nil {
				dumped(e)
			}
			if e.Rollback(); !slices.Equal(before, slices.Concat(dumped(e), supports(e))) {
				panic("a rollback left a trace")
			}
		}
	}},
	{name: "after interruptions", before: func(e *Engine, history []string, i int) {
		for tasks := 1; tasks < 40; tasks += 1 + tasks/2 {
			enter, left := e.enter, tasks
			e.enter = func(int) {
				if left--; left == 0 {
					e.writer.Stop(context.Canceled)
				}
			}
			_ = try(context.Background(), e, history[i])
			e.Rollback()
			e.enter = enter
		}
	}},
}

func supports(e *Engine) (lines []string) {
	for n := range e.Beliefs.Sentences() {
		lines = append(lines, fmt.Sprint(n, e.net.Rank(n), e.net.Support(n)))
	}
	return lines
}

// expected returns the dump after each transaction, or nil for one that is refused.
func expected(history []string) (dumps [][]string) {
	var kb naive.KB
	for _, text := range history {
		if kb.Apply(text) != nil {
			dumps = append(dumps, nil)
		} else {
			dumps = append(dumps, append([]string{}, kb.Dump()...))
		}
	}
	return dumps
}

// replay returns the first difference from the naive evaluator, or "".
func replay(s setting, history []string, want [][]string) (difference string) {
	defer func() {
		if cause := recover(); cause != nil {
			difference = fmt.Sprintf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	e, last := New(s.options), []string{}
	if s.set != nil {
		s.set(e)
	}
	for i, text := range history {
		if s.before != nil {
			s.before(e, history, i)
		}
		if s.step != nil {
			e = s.step(e, history, i)
		}
		if err := transact(context.Background(), e, text); (err != nil) != (want[i] == nil) {
			return fmt.Sprintf("transaction %d: error %v, want refusal %t", i+1, err, want[i] == nil)
		} else if err == nil {
			last = want[i]
		}
		if got := dumped(e); !slices.Equal(got, last) {
			return fmt.Sprintf("transaction %d:\nmissing %q\nextra %q", i+1, without(last, got), without(got, last))
		}
		counter := e.Beliefs.NewView()
		counter.Begin(context.Background())
		if got, want := counter.Summary(), summarise(last); got != want {
			return fmt.Sprintf("transaction %d: summary %+v, want %+v", i+1, got, want)
		}
	}
	return ""
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func summarise(lines []string) belief.Summary {
	counts := map[string]int{}
	for _, line := range lines {
		word, _, _ := strings.Cut(line, " ")
		counts[word]++
	}
	return belief.Summary{Beliefs: counts["in"], Defeated: counts["defeated"], Dilemmas: counts["dilemma"], Conflicts: counts["conflict"], Failures: counts["failed"]}
}

func TestHistoriesAgreeWithTheNaiveEvaluator(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		history := naive.History(seed)
		want := expected(history)
		one := tuning.Optimisation(1) << (seed % uint64(bits.OnesCount(uint(tuning.All))))
		for _, s := range append(slices.Concat(settings, layeredSettings(seed)), setting{name: fmt.Sprint("without optimisation ", one), options: Options{Without: one}}) {
			if replay(s, history, want) == "" {
				continue
			}
			history = naive.Shrink(history, func(h []string) bool { return replay(s, h, expected(h)) != "" })
			t.Fatalf("seed %d, %s:\n%s\n%s", seed, s.name, naive.Script(history), replay(s, history, expected(history)))
		}
	}
}

func TestOrderAndSplitMakeNoDifference(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		var kb naive.KB
		for _, text := range naive.History(seed) {
			_ = kb.Apply(text) // some are meant to be refused
		}
		premises, random := kb.Premises(), rand.New(rand.NewPCG(seed, 0))
		whole := New(Options{})
		must(t, whole, strings.Join(premises, "\n"))
		for range 3 {
			random.Shuffle(len(premises), func(i, j int) { premises[i], premises[j] = premises[j], premises[i] })
			e := New(Options{})
			var pending []string // a cycle of best values is refused while only some of its predicates are declared
			for part := range slices.Chunk(premises, 1+random.IntN(6)) {
				if pending = append(pending, part...); transact(t.Context(), e, strings.Join(pending, "\n")) == nil {
					pending = nil
				}
			}
			must(t, e, strings.Join(pending, "\n"))
			if got, want := dumped(e), dumped(whole); !slices.Equal(got, want) {
				t.Fatalf("seed %d:\n%s\nmissing %q\nextra %q", seed, strings.Join(premises, "\n"), without(want, got), without(got, want))
			}
		}
	}
}

func TestChangesAreTheDifferenceOfStatuses(t *testing.T) {
	type state struct {
		status belief.Status
		class  jtms.Class
	}
	for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
		e, followed := New(Options{}), map[string]state{}
		if err := e.TrackDoubt(t.Context()); err != nil {
			t.Fatal(err)
		}
		r := e.Beliefs.NewView()
		r.Begin(t.Context())
		for _, text := range naive.History(seed) {
			if try(t.Context(), e, text) != nil {
				e.Rollback()
				continue
			}
			for c := range e.Beliefs.Changes() {
				s, was, is := e.Beliefs.Text(c.Node), state{c.Was, c.WasClass}, state{c.Is, c.Class}
				if followed[s] != was || was == is {
					t.Fatalf("seed %d: %s went from %v to %v, and was %v", seed, s, was, is, followed[s])
				}
				if followed[s] = is; c.Is == belief.Absent {
					delete(followed, s)
				}
			}
			e.Commit()
			held := map[string]state{}
			for n := range e.Beliefs.Sentences() {
				held[e.Beliefs.Text(n)] = state{r.Status(n), e.net.Class(n)}
			}
			if !maps.Equal(followed, held) {
				t.Fatalf("seed %d: the changes give %v, want %v", seed, followed, held)
			}
		}
	}
}
