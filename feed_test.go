package tms_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/tms/tms"
)

func TestFeedHasNetChangesByPattern(t *testing.T) {
	e := loaded(t, tms.Options{}, "(implies (p ?x ?y) (q ?x ?y))")
	sub := must(e.Subscribe(t.Context(), 10, "(q ?x ?x)", "(not (q _ Far))"))
	must(e.Load(t.Context(), tms.Text("a.edn", `
		(p 1 1) (retract (p 1 1)) (p 1 2) (not (q 1 Near)) (settle)
		(p 2 2) (not (q 1 Far)) (settle)
		(not (q 2 2))`)))
	_, err := e.Apply(t.Context(), tms.Tell("(p 3 3) (implies (unknown (a)) (a))"))
	fails(t, err, "cycle")
	sub.Close()
	must(e.Apply(t.Context(), tms.Tell("(p 4 4)")))

	first, second := must(sub.Next(t.Context())), must(sub.Next(t.Context()))
	same(t, []uint64{sub.Since, first.Version, second.Version}, []uint64{1, 3, 4})
	same(t, printed(first.Changes), []string{"(not (q 1 Far)): absent → believed", "(q 2 2): absent → believed"})
	same(t, printed(second.Changes), []string{"(q 2 2): believed → contested"})
	_, err = sub.Next(t.Context())
	same(t, errors.Is(err, tms.ErrClosed), true)

	_, err = e.Subscribe(t.Context(), 10, "(and (p ?x) (q ?x))")
	fails(t, err, "one literal")
	_, err = e.Subscribe(t.Context(), 0)
	fails(t, err, "at least one")
}

func TestFeedSeesIntoCollections(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	sub := must(e.Subscribe(t.Context(), 10, `(pod ?n {:spec {:owner ?n :kind "new"}})`, "(row [_ 2 & ?rest])"))
	must(e.Apply(t.Context(), tms.Tell(`(pod A {:spec {:owner A :kind "new" :more 1}}) (pod B {:spec {:owner A :kind "new"}})
		(pod C {:spec {:owner C}}) (pod D 1) (row [1 2 3 4]) (row [2 1]) (row [2])`)))
	same(t, printed(must(sub.Next(t.Context())).Changes),
		[]string{`(pod A {:spec {:kind "new" :more 1 :owner A}}): absent → believed`, "(row [1 2 3 4]): absent → believed"})
}

func TestASlowSubscriberIsToldThatItLagged(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	slow, quick := must(e.Subscribe(t.Context(), 3)), must(e.Subscribe(t.Context(), 2))
	for i := range 3 {
		must(e.Apply(t.Context(), tms.Tell("(p $1) (q $1)", i)))
		same(t, len(must(quick.Next(t.Context())).Changes), 2)
	}
	same(t, must(slow.Next(t.Context())).Version, 1)
	_, err := slow.Next(t.Context())
	same(t, errors.Is(err, tms.ErrLagged), true)
}

func TestNextWaitsUntilTheSubscriptionEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := must(tms.New(tms.Options{}))
		ctx, cancel := context.WithCancel(t.Context())
		sub := must(e.Subscribe(ctx, 10))
		go func() {
			synctest.Wait()
			must(e.Apply(t.Context(), tms.Tell("(p)")))
			synctest.Wait()
			cancel()
		}()
		same(t, must(sub.Next(t.Context())).Version, 1)
		_, err := sub.Next(t.Context())
		same(t, errors.Is(err, context.Canceled), true)
	})
}
