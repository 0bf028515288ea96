package feed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/query"
)

// ErrLagged ends a queue whose changes no longer fitted it.
var ErrLagged = errors.New("the subscriber fell too far behind; subscribe again and read the state afresh")

// An Update is the changes of one transaction that a subscriber asked for. There is at least one.
type Update[C any] struct {
	Version uint64
	Changes []C
}

// A Feed is the [kb.Observer] that serves subscribers. It is for whoever has the turn of its base.
type Feed[C any] struct {
	Copier[C]
	queues []*Queue[C]
}

// Subscribe returns a queue with room for some changes, to the sentences that match any of some queries
// of one literal, or to all if there are none. It ends with ctx.
func (f *Feed[C]) Subscribe(ctx context.Context, room int, patterns []*query.Query) *Queue[C] {
	q := &Queue[C]{patterns: patterns, room: room}
	q.changed.L = &q.mu
	q.stop = context.AfterFunc(ctx, func() { q.End(context.Cause(ctx)) })
	if len(f.queues) == cap(f.queues) {
		f.prune()
	}
	f.queues = append(f.queues, q)
	return q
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

// Observe copies no more of a large transaction than the queues have room for.
func (f *Feed[C]) Observe(t *kb.Txn) (publish func(), _ error) {
	type delivery struct {
		to      *Queue[C]
		room    int              // negative if the changes do not fit
		wanted  []belief.Pattern // those of its patterns that a sentence could match
		matched []belief.Change
		changes []C
	}
	f.prune()
	all, version := make([]delivery, len(f.queues)), t.Number
	for i, q := range f.queues {
		all[i].to = q
		all[i].room, _ = q.space()
		for _, pattern := range q.patterns {
			if p, known := t.Engine.Beliefs.Known(pattern.Literal().Denied, pattern.Atom()); known {
				all[i].wanted = append(all[i].wanted, p)
			}
		}
	}
	err := each(t, func(c belief.Change) {
		for i := range all {
			if d := &all[i]; d.room >= 0 && (d.to.patterns == nil || matchesAny(t.Engine.Beliefs.Literal(c.Node), d.wanted)) {
				d.room, d.matched = d.room-1, append(d.matched, c)
			}
		}
	})
	for i := 0; i < len(all) && err == nil; i++ {
		if d := &all[i]; d.room >= 0 {
			d.changes, err = f.sorted(t, d.matched)
		}
	}
	return func() {
		for _, d := range all {
			if d.room < 0 {
				d.to.End(ErrLagged)
			} else if len(d.changes) > 0 {
				d.to.put(Update[C]{version, d.changes})
			}
		}
	}, err
}

func matchesAny(l belief.Pattern, patterns []belief.Pattern) bool {
	return slices.ContainsFunc(patterns, func(p belief.Pattern) bool {
		return p.Name == l.Name && p.Denied == l.Denied && len(p.Args) == len(l.Args) && p.Fits(l.Args)
	})
}

// A Queue holds the updates that a subscriber has yet to take. The writer never waits for it.
type Queue[C any] struct {
	patterns []*query.Query
	stop     func() bool // detaches it from its context

	mu      sync.Mutex
	changed sync.Cond
	updates []Update[C]
	room    int   // for more changes
	err     error // why nothing more will be queued
}

// Next waits for the oldest update. Once the queue has ended and is empty, it returns why.
func (q *Queue[C]) Next(ctx context.Context) (u Update[C], _ error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.updates) == 0 {
		if err := cmp.Or(q.err, context.Cause(ctx)); err != nil {
			return u, err
		}
		stop := context.AfterFunc(ctx, func() { q.End(nil) })
		q.changed.Wait()
		stop()
	}
	u, q.updates[0] = q.updates[0], u
	q.updates, q.room = q.updates[1:], q.room+len(u.Changes)
	return u, nil
}

func (q *Queue[C]) put(u Update[C]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.room < len(u.Changes) { // earlier transactions of its group have used up the room
		q.err = cmp.Or(q.err, ErrLagged)
	} else if q.err == nil {
		q.updates, q.room = append(q.updates, u), q.room-len(u.Changes)
	}
	q.changed.Broadcast()
}

// End lets no more updates in, unless the queue has ended already. With a nil cause it only wakes those who wait.
func (q *Queue[C]) End(cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = cmp.Or(q.err, cause)
	q.changed.Broadcast()
}

// space returns how many more changes fit, and whether the queue is still open.
func (q *Queue[C]) space() (int, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.room, q.err == nil
}
