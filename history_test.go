package tms_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/testing/naive"
)

// bodies returns queries for a history: its rules' bodies, and guards over its predicates.
func bodies(history []string) []string {
	found := map[string]bool{}
	var walk func(v *edn.Value)
	walk = func(v *edn.Value) {
		if len(v.Items) == 3 && v.Items[0].Text == "implies" {
			found[v.Items[1].String()] = true
			if head := v.Items[2]; len(head.Items) > 1 && !slices.Contains([]string{"not", "and"}, head.Items[0].Text) {
				p, rest := head.Items[0].Text, strings.Repeat(" _", len(head.Items)-2)
				for _, shape := range []string{"(%s ?x%s)", "(agg/count ?n (%s _%s))", "(unknown (%s 99%s))", "(and (%s ?x%s) (agg/count ?n (%[1]s ?x%[2]s)))"} {
					found[fmt.Sprintf(shape, p, rest)] = true
				}
			}
		}
		for i := range v.Items {
			walk(&v.Items[i])
		}
	}
	for _, text := range history {
		forms, _ := edn.Parse(text, edn.Limits{}) // a text that does not parse has no body to offer
		walk(&edn.Value{Items: forms})
	}
	return slices.Sorted(maps.Keys(found))
}

func compareQuery(t *testing.T, v tms.View, kb *naive.KB, body string) {
	t.Helper()
	expected, wantErr := kb.Query(body)
	q, err := v.NewQuery(body)
	if err != nil || wantErr != nil {
		same(t, err != nil, wantErr != nil)
		return
	}
	var got, want []string
	firm := false
	for _, a := range expected {
		want, firm = append(want, fmt.Sprint(a.Bindings, " ", a.Verdict)), firm || a.Verdict == naive.Believed
	}
	answers := must(v.Query(t.Context(), q))
	for status, a := range answers.Marked() {
		bindings := map[string]string{}
		for i, name := range q.Vars() {
			if a.At(i).Kind() != tms.KindNone {
				bindings[name] = a.At(i).String()
			}
		}
		got = append(got, fmt.Sprint(bindings, status))
	}
	slices.Sort(got)
	slices.Sort(want)
	same(t, got, want)
	tally := must(v.Count(t.Context(), q))
	same(t, tally.Count, len(want))
	same(t, tally.InDoubt, len(slices.DeleteFunc(expected, func(a naive.Answer) bool { return a.Verdict == naive.Believed })))
	holds, err := v.Any(t.Context(), q)
	same(t, holds, firm)
	if same(t, err != nil, !firm && answers.Failed > 0); t.Failed() {
		t.Logf("the query is %s", body)
	}
}

// standing returns the status and class of every sentence that the naive evaluator lists.
func standing(kb *naive.KB) map[string]string {
	all := map[string]string{}
	for _, line := range kb.Dump() {
		switch word, rest, _ := strings.Cut(line, " "); word {
		case "defeated":
			all[rest] = "defeated out"
		case "in":
			class, sentence, _ := strings.Cut(rest, " ")
			all[sentence] = string(must(kb.Verdict(sentence))) + " " + class
		}
	}
	return all
}

func replay(t *testing.T, state map[string]string, changes []tms.Change) {
	t.Helper()
	for _, c := range changes {
		key, was, is := c.Sentence.String(), c.Was.String()+" "+c.WasClass.String(), c.Is.String()+" "+c.Class.String()
		if old, ok := state[key]; was == is || ok && old != was || !ok && c.Was != tms.Absent {
			t.Errorf("the change %v does not follow from %q", c, old)
		}
		if state[key] = is; c.Is == tms.Absent {
			delete(state, key)
		}
	}
}

func TestHistoriesAgreeWithTheNaiveEvaluator(t *testing.T) {
	for seed := range uint64(30) {
		history, e := naive.History(seed), must(tms.New(tms.Options{}))
		queries, state := bodies(history), map[string]string{}
		var kb naive.KB
		for step, text := range history {
			out, err := e.Transact(t.Context(), tms.TellFrom(tms.Text("history.edn", text)))
			same(t, err != nil, kb.Apply(text) != nil)
			same(t, dump(t, e.View), kb.Dump())
			replay(t, state, out.Changes)
			same(t, state, standing(&kb))
			for sentence, want := range state {
				s := must(e.ParseSentence(sentence))
				status, class, _ := e.Status(t.Context(), s)
				same(t, status.String()+" "+class.String(), want)
				same(t, e.Holds(s), status == tms.Believed)
			}
			for i := step % 3; i < len(queries) && !t.Failed(); i += 3 {
				compareQuery(t, e.View, &kb, queries[i])
			}
			if t.Failed() {
				t.Fatalf("seed %d:\n%s", seed, naive.Script(history[:step+1]))
			}
		}
	}
}

// fuse is a context that ends when it has been asked a number of times whether it has.
type fuse struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func newFuse(parent context.Context, length int) *fuse {
	f := new(fuse)
	f.Context, f.cancel = context.WithCancel(parent)
	f.left.Store(int64(length))
	return f
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

func TestReadersSeeOnlySettledStates(t *testing.T) {
	var reads, cancelled atomic.Int64
	for seed := range uint64(20) {
		history, e := naive.History(seed), must(tms.New(tms.Options{}))
		var kb naive.KB
		dumps := [][]string{nil}
		history = slices.DeleteFunc(history, func(text string) bool {
			err := kb.Apply(text)
			if err == nil {
				dumps = append(dumps, kb.Dump())
			}
			return err != nil
		})
		queries, done := append(bodies(history), "(p ?x)"), make(chan struct{})
		looked := make(chan struct{})
		var readers sync.WaitGroup
		for id := range uint64(8) {
			readers.Go(func() {
				for random := rand.New(rand.NewPCG(seed, id)); ; reads.Add(1) {
					ctx := newFuse(t.Context(), random.IntN(8))
					_, _ = e.Find(ctx, queries[random.IntN(len(queries))]) // for what it builds, or leaves half built
					ctx.cancel()
					same(t, nil, e.Read(t.Context(), func(v tms.View) error {
						same(t, dump(t, v), dumps[must(v.Version(t.Context()))])
						return nil
					}))
					select {
					case <-done:
						return
					case looked <- struct{}{}:
					default:
						runtime.Gosched()
					}
				}
			})
		}
		random := rand.New(rand.NewPCG(seed, 8))
		for len(history) > 0 {
			ctx, transact := newFuse(t.Context(), random.IntN(40)<<random.IntN(8)), e.Apply
			if seed%2 == 0 {
				transact = e.Transact
			}
			_, err := transact(ctx, tms.Tell(history[0]))
			switch ctx.cancel(); {
			case err == nil:
				history = history[1:]
			case errors.Is(err, context.Canceled):
				cancelled.Add(1)
			default:
				t.Errorf("seed %d: %v", seed, err)
				history = nil
			}
			<-looked
		}
		close(done)
		readers.Wait()
		same(t, dump(t, e.View), kb.Dump())
	}
	if reads.Load() == 0 || cancelled.Load() == 0 {
		t.Errorf("%d reads and %d cancellations test nothing", reads.Load(), cancelled.Load())
	}
}

func TestUndoAndReplace(t *testing.T) {
	for seed := range uint64(12) {
		e, mirror := must(tms.New(tms.Options{})), must(tms.New(tms.Options{}))
		state := map[string]string{}
		var kb naive.KB
		var undos []tms.Edit
		var dumps [][]string
		for _, text := range naive.History(seed) {
			before := kb.Dump()
			if kb.Apply(text) != nil {
				continue
			}
			_, undo, err := e.TransactWithUndo(t.Context(), tms.Tell(text))
			undos, dumps = append(undos, must(undo, err)), append(dumps, before)
			replay(t, state, must(mirror.Replace(t.Context(), tms.Text("all.edn", strings.Join(kb.Premises(), "\n")))).Changes)
			same(t, state, standing(&kb))
		}
		_, err := mirror.Apply(t.Context(), undos[0])
		fails(t, err, "another engine")
		for i, undo := range slices.Backward(undos) {
			for _, w := range must(e.Apply(t.Context(), undo)).Warnings {
				same(t, w.Kind, tms.WarnFailures)
			}
			same(t, dump(t, e.View), dumps[i])
		}
		if t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}
