package feed

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contrast"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/seq"
)

// ErrLagged ends a queue whose changes no longer fitted it.
var ErrLagged = errors.New("the subscriber fell too far behind; subscribe again and read the state afresh")

// An Update is the changes of one transaction that a subscriber asked for. There is at least one.
type Update[C any] struct {
	Version uint64
	Changes []C
}

// A Feed is the [kb.Observer] that serves subscribers. But for [Feed.Subscribe], it is for whoever has the turn of its base.
type Feed[C any] struct {
	Copier[C]
	// Restate returns a copy with the statuses and classes of another change.
	Restate func(C, belief.Change) C

	queues []*Queue[C]
}

// Subscribe returns a queue with room for some changes, to the sentences that match any of some queries of one literal, or
// to all if there are none. It has every change since the version that the view sees, and ends with ctx. It waits for no
// long write: if the base has moved on by the time that the queue joins the feed, a goroutine works out a first update.
func (f *Feed[C]) Subscribe(ctx context.Context, v kb.View, room int, patterns []*query.Query) (_ *Queue[C], since uint64, _ error) {
	q := &Queue[C]{patterns: patterns, room: room, behind: true}
	q.changed.L = &q.mu
	_, err := kb.Ask(ctx, v, func(r *kb.Reader) (none struct{}, _ error) {
		if q.context = r.Beliefs.Premises.Contexts.Context; r.Edited() {
			return none, fault.Refusef("the view has edits of its own, or is of the past, so no later transaction follows from it; subscribe to the engine or to a context")
		}
		return none, nil
	})
	if err != nil {
		return nil, 0, err
	}
	catching, cancel := context.WithCancel(ctx)
	q.abandon = cancel
	since, err = v.Meet(ctx, q.context, func(from, head *kb.Layer, version uint64) {
		q.stop = context.AfterFunc(ctx, func() { q.End(context.Cause(ctx)) })
		if len(f.queues) == cap(f.queues) {
			f.prune()
		}
		if f.queues = append(f.queues, q); head == nil {
			q.caughtUp(Update[C]{}, nil)
			return
		}
		go func() {
			changes, err := f.catchUp(catching, q, room, from, head)
			q.caughtUp(Update[C]{version, changes}, cmp.Or(context.Cause(ctx), err))
		}()
	})
	if err != nil {
		cancel()
		return nil, 0, err
	}
	return q, since, nil
}

// catchUp returns the net changes for a queue between two layers over the root, and releases them.
func (f *Feed[C]) catchUp(ctx context.Context, q *Queue[C], room int, from, to *kb.Layer) (changes []C, _ error) {
	defer from.Release()
	defer to.Release()
	err := contrast.Become(ctx, from.View().In(q.context), to.View().In(q.context), func(t *kb.Txn, _, _ kb.View) (err error) {
		changes, err = f.fitting(t, q, room)
		return err
	})
	return changes, err
}

func (f *Feed[C]) prune() {
	f.queues = slices.DeleteFunc(f.queues, func(q *Queue[C]) bool {
		_, open := q.space()
		if !open {
			q.stop()
		}
		return !open
	})
}

// Active reports whether anyone has subscribed.
func (f *Feed[C]) Active() bool { return len(f.queues) > 0 }

// Interrupt ends every queue with [ErrLagged].
func (f *Feed[C]) Interrupt() {
	for _, q := range f.queues {
		q.End(ErrLagged)
	}
}

// A delivery is what a transaction has for a queue: changes, or its end.
type delivery[C any] struct {
	to      *Queue[C]
	changes []C
	end     error
}

// Observe copies no more of a large transaction than the queues have room for.
func (f *Feed[C]) Observe(t *kb.Txn) (publish func(), _ error) {
	all, err := f.observeContexts(t)
	for i := 0; i < len(f.queues) && err == nil; i++ {
		if q := f.queues[i]; q.context == "" {
			room, _ := q.space()
			d := delivery[C]{to: q}
			if d.changes, err = f.fitting(t, q, room); errors.Is(err, ErrLagged) {
				d.end, err = err, nil
			}
			all = append(all, d)
		}
	}
	version := t.Number
	return func() {
		for _, d := range all {
			if d.end != nil {
				d.to.End(d.end)
			} else if len(d.changes) > 0 {
				d.to.put(Update[C]{version, d.changes})
			}
		}
	}, err
}

// fitting returns the changes of a transaction that a queue asks for, or [ErrLagged] if they need more room.
func (f *Feed[C]) fitting(t *kb.Txn, q *Queue[C], room int) ([]C, error) {
	changes, fit, err := matching(t, q.patterns, room)
	if err != nil || !fit {
		return nil, cmp.Or(err, ErrLagged)
	}
	return f.sorted(t, changes)
}

const noLimit = math.MaxInt

// matching returns the changes to the sentences that match any of some patterns, if there are any, unless they are more than most.
func matching(t *kb.Txn, patterns []*query.Query, most int) (changes []belief.Change, fit bool, _ error) {
	b := t.Engine.Beliefs
	wanted := seq.Pick(patterns, func(q *query.Query) (belief.Pattern, bool) { return b.Known(q.Literal().Denied, q.Atom()) })
	if len(patterns) > 0 && len(wanted) == 0 {
		return nil, true, nil
	}
	for c := range b.Changes() {
		switch {
		case t.Ctx.Err() != nil:
			return nil, false, fault.Cancelled(t.Ctx)
		case len(patterns) > 0 && !matchesAny(b.Literal(c.Node), wanted):
		case len(changes) == most:
			return nil, false, nil
		default:
			changes = append(changes, c)
		}
	}
	return changes, true, nil
}

func matchesAny(l belief.Pattern, patterns []belief.Pattern) bool {
	return slices.ContainsFunc(patterns, func(p belief.Pattern) bool {
		return p.Name == l.Name && p.Denied == l.Denied && len(p.Args) == len(l.Args) && p.Fits(l.Args)
	})
}
