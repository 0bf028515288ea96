package tms_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/naive"
)

// A replica is what a subscriber makes of its updates: the status and class of each sentence.
type replica struct {
	*tms.Subscription
	state   map[string]string
	version uint64
}

// stateOf returns a view as a replica would have it, by way of its difference from nothing.
func stateOf(t testing.TB, v tms.View) map[string]string {
	t.Helper()
	changes, _, err := must(tms.New(tms.Options{})).ChangesTo(t.Context(), v)
	same(t, err, nil)
	r := replica{state: map[string]string{}}
	r.apply(t, tms.Update{Version: 1, Changes: changes})
	return r.state
}

func follow(t testing.TB, v tms.View) *replica {
	sub := must(v.Subscribe(t.Context(), 1<<20))
	return &replica{sub, stateOf(t, v), sub.Since}
}

func (r *replica) apply(t testing.TB, u tms.Update) {
	t.Helper()
	absent := fmt.Sprint(tms.Absent, tms.Class(0))
	if u.Version <= r.version {
		t.Errorf("the update %d follows %d", u.Version, r.version)
	}
	r.version = u.Version
	for _, c := range u.Changes {
		text, was, is := c.Sentence.String(), fmt.Sprint(c.Was, c.WasClass), fmt.Sprint(c.Is, c.Class)
		if had, ok := r.state[text]; was == is || ok && had != was || !ok && was != absent {
			t.Errorf("transaction %d has %s, where the subscriber has %q", u.Version, c, had)
		}
		if r.state[text] = is; is == absent {
			delete(r.state, text)
		}
	}
}

// drain applies the updates that wait, and returns the end of the subscription if it has come.
func (r *replica) drain(t testing.TB) error {
	t.Helper()
	now, cancel := context.WithCancel(t.Context())
	cancel()
	for {
		u, err := r.Next(now)
		if errors.Is(err, context.Canceled) {
			return nil
		} else if err != nil {
			return err
		}
		r.apply(t, u)
	}
}

func TestASubscriberCanReplayItsContext(t *testing.T) {
	compared, ended := 0, 0
	for seed := range uint64(14) {
		ctx, e, model := t.Context(), must(tms.New(tms.Options{Shared: seed%2 == 0})), new(naive.Contexts)
		replicas, history := map[string]*replica{}, naive.HistoryOfContexts(seed)
		for i, text := range history {
			_ = model.Apply(text) // the engine refuses the same
			names := append(model.Names(), "")
			if slices.ContainsFunc(names, func(name string) bool { _, err := model.In(name); return err != nil }) {
				break // some context does not come to an end
			}
			_, _ = e.Apply(ctx, tms.Tell(text))
			for name, r := range replicas {
				if err := r.drain(t); slices.Contains(names, name) {
					compared++
					same(t, err, nil)
					same(t, r.state, stateOf(t, e.In(name)))
				} else {
					ended++
					same(t, errors.Is(err, tms.ErrNoSuchContext), true)
					delete(replicas, name)
				}
			}
			for _, name := range names {
				if replicas[name] == nil {
					replicas[name] = follow(t, e.In(name))
				}
			}
			if t.Failed() {
				t.Fatalf("seed %d, after %q", seed, history[:i+1])
			}
		}
	}
	if compared < 300 || ended == 0 {
		t.Errorf("only %d replicas were compared, and %d ended", compared, ended)
	}
}

func TestAContextsFeedHeedsItsPatternsAndItsEnd(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, environments)
	sub := must(e.In("canary").Subscribe(ctx, 10, "(needs _)", "(feature _)"))
	for _, text := range []string{
		"(feature dark)", "(retract (feature beta))", "(set/in prod (set/priority 20 (replicas 0)))", "(set/in other (feature x))", "(retract (set/sees canary prod))",
	} {
		must(e.Apply(ctx, tms.Tell(text)))
	}
	same(t, fmt.Sprint(must(sub.Next(ctx)), must(sub.Next(ctx))), "{2 [(feature dark): absent → believed]} {4 [(needs balancer): believed → absent]}")
	_, err := sub.Next(ctx)
	fails(t, as[*tms.RefusalError](t, err), "the context canary has ceased to exist")
	_, err = e.In("canary").Subscribe(ctx, 10)
	same(t, errors.Is(err, tms.ErrNoSuchContext), true)

	for _, v := range []tms.View{e.View, e.In("prod")} {
		edited := must(v.With(ctx, tms.Tell("(p)")))
		_, err = must(edited.Snapshot(ctx)).Subscribe(ctx, 10)
		fails(t, err, "edits of its own")
	}
}

func TestAContextThatRunsAwayEndsOnlyItsSubscription(t *testing.T) {
	ctx := t.Context()
	e := loaded(t, tms.Options{Limits: tms.Limits{Beliefs: 1000}}, "(set/in c (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y)))")
	inRoot, inContext := must(e.Subscribe(ctx, 10)), must(e.In("c").Subscribe(ctx, 10))
	must(e.Apply(ctx, tms.Tell("(n 0)")))
	same(t, printed(must(inRoot.Next(ctx)).Changes), []string{"(n 0): absent → believed"})
	_, err := inContext.Next(ctx)
	fails(t, as[*tms.StopError](t, err), "beliefs")
}

func TestASubscriptionCatchesUpFromItsSnapshot(t *testing.T) {
	for _, name := range []string{tms.Root, "canary"} {
		ctx, e := t.Context(), loaded(t, tms.Options{}, environments)
		var r *replica
		var cramped *tms.Subscription
		same(t, e.In(name).Read(ctx, func(v tms.View) error {
			must(e.Apply(ctx, tms.Tell("(a) (b) (retract (feature beta))")))
			must(e.Apply(ctx, tms.Tell("(retract (a)) (c) (set/in prod (d))")))
			r, cramped = follow(t, v), must(v.Subscribe(ctx, 1))
			return nil
		}), nil)
		third := stateOf(t, e.In(name))
		must(e.Apply(ctx, tms.Tell("(e)")))
		r.apply(t, must(r.Next(ctx)))
		same(t, []uint64{r.Since, r.version}, []uint64{1, 3})
		same(t, r.state, third)
		same(t, fmt.Sprint(must(r.Next(ctx))), "{4 [(e): absent → believed]}")
		_, err := cramped.Next(ctx)
		same(t, errors.Is(err, tms.ErrLagged), true)
	}
}

func TestSubscribeWaitsForNoLongWrite(t *testing.T) {
	begun, resume := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	stall := func(...tms.Value) (tms.Value, error) {
		begin()
		<-resume
		return tms.Bool(true), nil
	}
	ctx, e := t.Context(), loaded(t, tms.Options{Shared: true, Funcs: map[string]tms.Func{"stall": stall}}, "(implies (and (p ?x) (stall ?x)) (q ?x))")
	defer must(e.Snapshot(ctx)).Close() // so that the write is not made in place
	var writer sync.WaitGroup
	writer.Go(func() {
		must(e.Apply(ctx, tms.Tell("(p 1)")))
		must(e.Apply(ctx, tms.Retract("(p 1)")))
	})
	<-begun
	sub := must(e.Subscribe(ctx, 10, "(q _)"))
	close(resume)
	writer.Wait()
	same(t, fmt.Sprint(sub.Since, must(sub.Next(ctx)), must(sub.Next(ctx))), "1 {2 [(q 1): absent → believed]} {3 [(q 1): believed → absent]}")
}

func TestSubscribersJoinBesideAWriter(t *testing.T) {
	ctx, e := t.Context(), loaded(t, tms.Options{}, "(implies (and (p ?x) (unknown (off ?x))) (q ?x)) (set/in c (off 1) (set/without (p 2)))")
	var all sync.WaitGroup
	var replicas [2][]*replica
	names := [...]string{tms.Root, "c"}
	for i, name := range names {
		all.Go(func() {
			for range 10 {
				same(t, e.In(name).Read(ctx, func(v tms.View) error { replicas[i] = append(replicas[i], follow(t, v)); return nil }), nil)
			}
		})
	}
	for i := range 100 {
		must(e.Apply(ctx, tms.Tell("(p $1) (retract (p $2)) (set/in c (off $3))", i%7, (i+3)%7, i/20+3)))
	}
	all.Wait()
	last := must(e.Apply(ctx, tms.Tell("(done)"))).Version
	for i, name := range names {
		want := stateOf(t, e.In(name))
		for _, r := range replicas[i] {
			for r.version < last {
				r.apply(t, must(r.Next(ctx)))
			}
			same(t, maps.Equal(r.state, want), true)
		}
	}
}
