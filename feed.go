package tms

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/settle"
)

var (
	// ErrLagged ends a subscription whose changes no longer fitted its buffer. Every
	// update before it was whole. Subscribe again, and read the state afresh.
	ErrLagged = errors.New("the subscriber fell too far behind; subscribe again and read the state afresh")

	// ErrClosed says that a subscription was closed.
	ErrClosed = errors.New("the subscription is closed")
)

// An Update is the changes of one transaction that a subscription asked for. There is at least one.
type Update struct {
	Version uint64
	Changes []Change // sorted as printed
}

// A Subscription is a queue of updates. The writer never waits for it.
type Subscription struct {
	// Since is the version of the engine when the subscription began. It has the
	// changes of every later transaction.
	Since uint64

	patterns []*rule.Rule
	buffer   int
	wake     chan struct{}
	stop     func() bool

	mu      sync.Mutex
	queue   []Update
	pending int   // changes in the queue
	err     error // why nothing more will be queued
}

// Subscribe returns a feed of the net changes to sentences that match any of the
// patterns, or to every sentence if there are none. A pattern is a literal, such as
// (canRead ?user Handbook). The subscription holds up to buffer changes that
// [Subscription.Next] has not yet taken. It ends with ctx, or with [Subscription.Close].
func (v View) Subscribe(ctx context.Context, buffer int, patterns ...string) (*Subscription, error) {
	if buffer < 1 {
		return nil, refusef("a subscription needs room for at least one change, and its buffer is %d", buffer)
	}
	s := &Subscription{buffer: buffer, wake: make(chan struct{}, 1)}
	for _, text := range patterns {
		q, err := v.NewQuery(text)
		if err != nil {
			return nil, err
		}
		if q.literal() == nil {
			return nil, refusef("a pattern is one literal, and %s is not; conclude a sentence from it by a rule, and subscribe to that", q.form.Source.Brief())
		}
		s.patterns = append(s.patterns, q.form)
	}
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	s.Since, s.stop = r.version, context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })
	r.feed.add(s)
	return s, nil
}

// Next returns the oldest update, and waits for one if need be. Once the subscription has
// ended and its queue is empty, Next returns why: [ErrLagged], [ErrClosed], or the cause
// of the context of [View.Subscribe]. The end of ctx ends only this wait.
func (s *Subscription) Next(ctx context.Context) (Update, error) {
	for {
		if u, err := s.take(); err != nil || u.Changes != nil {
			s.signal() // another goroutine may be waiting too
			return u, err
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return Update{}, context.Cause(ctx)
		}
	}
}

// Close ends the subscription.
func (s *Subscription) Close() { s.end(ErrClosed) }

func (s *Subscription) take() (u Update, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return u, s.err
	}
	u, s.queue[0] = s.queue[0], u
	s.queue, s.pending = s.queue[1:], s.pending-len(u.Changes)
	return u, nil
}

func (s *Subscription) put(u Update) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.queue, s.pending = append(s.queue, u), s.pending+len(u.Changes)
		s.signal()
	}
}

func (s *Subscription) end(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = cause
		s.signal()
	}
}

func (s *Subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// room returns how many more changes fit, and whether the subscription is still open.
func (s *Subscription) room() (int, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buffer - s.pending, s.err == nil
}

// feed is an engine's subscriptions. Readers add to it under mu; the writer, who
// excludes them, needs no lock.
type feed struct {
	mu   sync.Mutex
	subs []*Subscription
}

func (f *feed) add(s *Subscription) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.subs) == cap(f.subs) {
		f.prune()
	}
	f.subs = append(f.subs, s)
}

func (f *feed) wanted() bool { return len(f.subs) > 0 }

func (f *feed) prune() {
	f.subs = slices.DeleteFunc(f.subs, func(s *Subscription) bool {
		_, open := s.room()
		if !open {
			s.stop()
		}
		return !open
	})
}

// A delivery is what a subscription is to get if the transaction commits.
type delivery struct {
	to      *Subscription
	room    int // negative if the changes do not fit
	matched []settle.Change
	changes []Change
}

// collectUpdates copies no more of a large transaction than the subscriptions have room for.
func (t *txn) collectUpdates() ([]delivery, error) {
	t.feed.prune()
	all := make([]delivery, len(t.feed.subs))
	for i, s := range t.feed.subs {
		all[i].to = s
		all[i].room, _ = s.room()
	}
	err := t.eachChange(func(c settle.Change) {
		for i := range all {
			if d := &all[i]; d.room >= 0 && t.concerns(d.to, c) {
				d.room, d.matched = d.room-1, append(d.matched, c)
			}
		}
	})
	for i := 0; i < len(all) && err == nil; i++ {
		if d := &all[i]; d.room >= 0 {
			d.changes, err = t.sortChanges(d.matched)
		}
	}
	return all, err
}

func (t *txn) concerns(s *Subscription, c settle.Change) bool {
	p := t.engine.Program
	rel, row := p.Locate(c.Node)
	return s.patterns == nil || slices.ContainsFunc(s.patterns, func(pattern *rule.Rule) bool {
		l := &pattern.Branches[0][0].Literal
		return l.Denied == rel.Denied && len(l.Args) == rel.Arity() && p.Values.Lookup(l.Pred) == rel.Predicate.Name &&
			fits(p.Values, l.Args, rel.Args(row))
	})
}

func fits(values *value.Table, terms []rule.Term, args []value.ID) bool {
	for i, term := range terms {
		if term.Var == rule.NoVar && values.Lookup(term.Const) != args[i] || args[slices.Index(terms, term)] != args[i] {
			return false
		}
	}
	return true
}

func (f *feed) deliver(version uint64, all []delivery) {
	for _, d := range all {
		if d.room < 0 {
			d.to.end(ErrLagged)
		} else if len(d.changes) > 0 {
			d.to.put(Update{version, d.changes})
		}
	}
}
