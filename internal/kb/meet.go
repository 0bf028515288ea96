package kb

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/settle"
)

// meetings are calls that whoever next takes the turn makes first.
type meetings struct {
	any atomic.Bool
	mu  sync.Mutex
	due []func(head *State)
}

// Meet returns the version that the view sees, which must have some context unless that is none, and waits for no long write.
// It has met called once, in turn, before any transaction that has yet to begin. If the head is by then another state than the
// root of the view, met is given a layer over each, to release, and the head's version; otherwise both are nil.
func (v View) Meet(ctx context.Context, context string, met func(from, head *Layer, version uint64)) (since uint64, _ error) {
	since, err := v.appoint(ctx, context, met)
	if k := v.Base; err == nil && k.turn.TryTake() {
		defer k.turn.End()
		k.keepMeetings()
	} else if err == nil {
		go k.Between(func(*settle.Engine) {})
	}
	return since, err
}

// appoint holds the root and asks for the meeting as one step, so that no more than one turn ends between the two.
func (v View) appoint(ctx context.Context, context string, met func(from, head *Layer, version uint64)) (since uint64, _ error) {
	k, m := v.Base, &v.meetings
	m.mu.Lock()
	defer m.mu.Unlock()
	m.any.Store(true)
	from, err := v.In("").Layer(ctx)
	if err != nil {
		return 0, err
	}
	if set := from.root.Engine.Beliefs.Premises.Contexts.Set; context != "" && !set.Has(context) {
		defer from.Release()
		return 0, noSuchContext(set, context)
	}
	m.due = append(m.due, func(head *State) {
		if head == from.root {
			from.Release()
			met(nil, nil, head.Version)
			return
		}
		to := &Layer{base: k, held: head, root: head, state: head}
		to.refs.Store(1)
		head.holds.Add(1)
		met(from, to, head.Version)
	})
	return from.root.Version, nil
}

// keepMeetings is for whoever has just taken the turn.
func (k *Base) keepMeetings() {
	m := &k.meetings
	if !m.any.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, meet := range m.due {
		meet(k.head.Load())
	}
	m.due = nil
	m.any.Store(false)
}
