package feed_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/feed"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/settle"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func newBase() *kb.Base {
	return kb.New(&kb.Config{Reading: edn.Limits{}.OrDefault(), Settling: settle.Options{Threads: 2}})
}

func tell(t *testing.T, k *kb.Base, p kb.Plan, text string) (kb.Outcome, error) {
	return load.Target{Base: k}.Transact(t.Context(), p, []load.Edit{{Input: new(load.Text(text))}}, nil)
}

var printed = feed.Copier[string](func(r *kb.Reader, c belief.Change) string { return r.Beliefs.Text(c.Node) })

func TestAListIsSortedAndSharesItsBound(t *testing.T) {
	for most, want := range map[int]string{0: "[(p 1) (p 2) (p 3) (p 4) (q 1)] 0", 4: "[(p 1) (p 2) (q 1)] 2", 1: "[(p 1) (q 1)] 3"} {
		must(tell(t, newBase(), kb.Plan{Compare: true, Settled: func(txn *kb.Txn) error {
			listed, omitted, err := printed.List(txn, most)
			if got := fmt.Sprint(listed, omitted); got != want {
				t.Errorf("at most %d gives %s, want %s", most, got, want)
			}
			return err
		}}, "(q 1) (p 4) (p 2) (p 3) (p 1)"))
	}
}

func subscribed(t *testing.T, room int, patterns ...string) (*kb.Base, *feed.Queue[string]) {
	k, f := newBase(), &feed.Feed[string]{Copier: printed}
	k.Observer = f
	var literals []*query.Query
	for _, text := range patterns {
		literals = append(literals, must(query.New(&must(edn.Parse(text, k.Reading))[0], &k.Checking, nil)))
	}
	q, _, err := f.Subscribe(t.Context(), kb.View{Base: k}, room, literals)
	return k, must(q, err)
}

func TestAQueueGetsWhatMatchesItsPatterns(t *testing.T) {
	k, q := subscribed(t, 2, "(p ?x ?x)", "(not (q a))")
	must(tell(t, k, kb.Plan{}, "(p 1 2) (p 1) (q a) (not (q b))"))
	must(tell(t, k, kb.Plan{}, "(p 2 2) (retract (q a)) (not (q a))"))
	if got := fmt.Sprint(must(q.Next(t.Context()))); got != "{2 [(not (q a)) (p 2 2)]}" {
		t.Errorf("got %s", got)
	}
}

func TestAQueueLagsWhenAGroupOverfillsIt(t *testing.T) {
	k, q := subscribed(t, 3)
	must(0, k.Together(t.Context(), func(g *kb.Group) error {
		for _, text := range []string{"(a) (b)", "(c) (d)", "(e)"} {
			must(tell(t, k, kb.Plan{Group: g}, text))
		}
		return nil
	}))
	if got := fmt.Sprint(must(q.Next(t.Context()))); got != "{1 [(a) (b)]}" {
		t.Errorf("got %s", got)
	}
	if u, err := q.Next(t.Context()); !errors.Is(err, feed.ErrLagged) {
		t.Errorf("after the gap come %v and %v", u, err)
	}
}

// followed returns a base with the contexts a and b, and a queue of a. It counts the changes that are copied.
func followed(t *testing.T, copies *int) (*kb.Base, *feed.Queue[string]) {
	k := newBase()
	f := &feed.Feed[string]{
		Copier:  func(r *kb.Reader, c belief.Change) string { *copies++; return printed(r, c) },
		Restate: func(text string, c belief.Change) string { return fmt.Sprint(text, " ", c.Is != belief.Absent) },
	}
	k.Observer = f
	must(tell(t, k, kb.Plan{}, "(set/in a (p 1)) (set/in b (p 2) (p 3))"))
	q, _, err := f.Subscribe(t.Context(), kb.View{Base: k}.In("a"), 10, nil)
	return k, must(q, err)
}

func TestAWriteSettlesOnlyTheFollowedContextsThatItChanges(t *testing.T) {
	var copies int
	k, q := followed(t, &copies)
	cost := func(text string) int {
		copies = 0
		must(tell(t, k, kb.Plan{}, text))
		return copies
	}
	got := []int{cost("(r 0)"), cost("(r 1)"), cost("(set/in b (r 2))"), cost("(set/in a (r 3))")}
	q.Close(errors.New("done"))
	if got = append(got, cost("(r 4)")); fmt.Sprint(got) != "[3 2 0 2 0]" {
		t.Errorf("the writes copy %v changes", got)
	}
}

func TestAContextsQueueHasEachTransactionOfTheGroupsThatAreKept(t *testing.T) {
	k, q := followed(t, new(int))
	group := func(result error, texts ...string) {
		_ = k.Together(t.Context(), func(g *kb.Group) error {
			for _, text := range texts {
				_, _ = tell(t, k, kb.Plan{Group: g}, text) // one is refused
			}
			return result
		})
	}
	group(errors.New("lost"), "(set/in a (q))", "(retract (set/in a (p 1) (q)))", "(s)")
	group(nil, "(set/in a (q))", "(set/sees a a)", "(set/in a (set/without (r))) (r) (s)", "(retract (set/in a (p 1) (q) (set/without (r))))", "(t)")
	for _, want := range []string{"{2 [(q) true]}", "{3 [(s) true]}"} {
		if got := fmt.Sprint(must(q.Next(t.Context()))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if u, err := q.Next(t.Context()); !strings.Contains(fmt.Sprint(err), "a has ceased to exist") {
		t.Errorf("after the end come %v and %v", u, err)
	}
}
