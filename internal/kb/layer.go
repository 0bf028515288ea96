package kb

import (
	"context"
	"sync/atomic"

	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A Layer holds a state still, and may take one transaction on top of it, which nobody else sees.
// Any goroutine may read it, once that transaction has ended. It must be released.
type Layer struct {
	// Then, unless nil, is what its view reads once it is released. Set it before the view is shared.
	Then *View

	base     *Base
	parent   *Layer // keeps the state still, unless held does
	held     *State
	root     *State // what a lens is given
	state    *State // what is read
	own      *State // that of its transaction, once there is one
	kept     *State // the root, if its transaction is [Plan.Unkept]
	txn      Txn
	refs     atomic.Int32 // its owner, its readers and the layers above it
	released atomic.Bool
	counted  bool
	nested   bool // its time is that of the transaction which it is over
}

// Layer returns a layer over what the view sees now. No write waits for it.
func (v View) Layer(ctx context.Context) (*Layer, error) {
	e, err := v.enter(ctx)
	if err != nil {
		return nil, err
	}
	return e.hold(v.Base), nil
}

// hold turns an entry into a layer.
func (e entry) hold(k *Base) *Layer {
	l := &Layer{base: k, parent: e.pin, root: e.root, state: e.state}
	if l.refs.Store(1); e.pin == nil {
		l.held = e.root
		l.held.holds.Add(1)
		e.leave()
	}
	return l
}

// Layer returns one over a transaction that has settled. It must be released before the transaction ends.
func (t *Txn) Layer() *Layer {
	l := &Layer{base: t.base, root: t.State, state: t.State, nested: true}
	l.refs.Store(1)
	return l
}

// View returns the view of the layer, and of its transaction once that has settled.
func (l *Layer) View() View { return View{Base: l.base, pin: l} }

// Count has the layer counted in [Usage] until it ends.
func (l *Layer) Count() {
	l.counted = true
	l.base.pool.counted.Add(1)
}

// open returns the state in which the layer's transaction is made. Its profile must be merged.
func (l *Layer) open() *State {
	if l.own == nil {
		l.own = l.base.pool.take(l.state, l.state)
	}
	run := l.base.run.Load()
	if l.nested {
		run = nil
	}
	l.own.Engine.ProfileIn(run)
	return l.own
}

// Use calls f with an engine that is a layer over the state, and that f must leave rolled back. Its error is one of the engine's.
func (l *Layer) Use(f func(*settle.Engine) error) error {
	s := l.open()
	defer s.Engine.MergeProfile(s.context())
	return s.placed(f(s.Engine))
}

// Study calls f with the engine of the state, which it may only read, and charges the time to resolution. Its error is one of an engine's.
func (l *Layer) Study(f func(*settle.Engine) error) error {
	return l.Use(func(own *settle.Engine) error {
		own.Profiler().Enter(profile.Resolution)
		defer own.Profiler().Leave()
		return f(l.state.Engine)
	})
}

// Keep releases a layer whose transaction has settled, and returns its state, for a [Lens].
// That holds nothing still, so it may be read only while [State.RestsOn] a state that is.
func (l *Layer) Keep() *State {
	s := l.own
	s.weigh()
	l.own = nil
	l.Release()
	return s
}

// Release ends the layer, as soon as the questions that have begun are answered. It may be called again.
func (l *Layer) Release() {
	if !l.released.Swap(true) {
		l.leave()
	}
}

// enter keeps the layer from ending until leave, unless it has been released.
func (l *Layer) enter() bool {
	for n := l.refs.Load(); n > 0 && !l.released.Load(); n = l.refs.Load() {
		if l.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (l *Layer) leave() {
	if l.refs.Add(-1) > 0 {
		return
	}
	if s := l.own; s != nil {
		s.Engine.Rollback()
		s.Ledger.Rollback()
		l.base.pool.put(s, false)
	}
	if l.counted {
		l.base.pool.counted.Add(-1)
	}
	if l.parent != nil {
		l.parent.leave()
	} else if l.held != nil {
		l.held.holds.Add(-1)
	}
	l.parent, l.held, l.root, l.state, l.own, l.kept = nil, nil, nil, nil, nil, nil // a view may outlast it
}
