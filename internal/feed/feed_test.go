package feed_test

import (
	"errors"
	"fmt"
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
	return k, f.Subscribe(t.Context(), room, literals)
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
