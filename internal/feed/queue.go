package feed

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tms/tms/internal/query"
)

// A Queue holds the updates that a subscriber has yet to take. The writer never waits for it.
type Queue[C any] struct {
	patterns []*query.Query
	context  string      // of the base; none for the root
	stop     func() bool // detaches it from the ctx that it ends with
	abandon  func()      // stops the work on its first update
	follower[C]

	mu      sync.Mutex
	changed sync.Cond
	updates []Update[C]
	behind  bool  // it is yet to be known whether an update comes before those
	room    int   // for more changes
	err     error // why nothing more will be queued
}

// Next waits for the oldest update. Once the queue has ended and is empty, it returns why.
func (q *Queue[C]) Next(ctx context.Context) (u Update[C], _ error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.behind || len(q.updates) == 0 {
		if !q.behind && q.err != nil {
			return u, q.err
		} else if ctx.Err() != nil {
			return u, context.Cause(ctx)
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

// caughtUp puts first an update that may be empty. If that has failed, no later one may be taken.
func (q *Queue[C]) caughtUp(u Update[C], err error) {
	q.abandon()
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil && q.room < len(u.Changes) {
		err = ErrLagged
	}
	switch {
	case !q.behind:
	case err != nil:
		q.updates, q.err = nil, err
	case len(u.Changes) > 0:
		q.updates, q.room = slices.Insert(q.updates, 0, u), q.room-len(u.Changes)
	}
	q.behind = false
	q.changed.Broadcast()
}

// Close is [Queue.End] for the subscriber, who then waits for no first update.
func (q *Queue[C]) Close(cause error) {
	q.End(cause)
	q.caughtUp(Update[C]{}, cause)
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
