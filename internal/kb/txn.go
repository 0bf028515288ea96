package kb

import (
	"context"
	"errors"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
)

// A Plan says what a transaction is to do beyond the usual. The zero value is the usual.
type Plan struct {
	Compare bool // its changes will be read, so doubt is tracked from before it
	Discard bool // roll back even if all goes well, and tell no observer
	Stored  bool // its premises are in a database already, so it is too late to suspect their spelling
	Final   bool // nothing is to be told after it, so any near miss refuses it
	Wary    bool // more may be told, so a near miss in the rules that it adds is a warning

	Audited []audit.Input // that it has read, to be checked against the rules
	Undo    *ledger.Undo  // unless nil, notes how each premise stood
	Group   *Group        // unless nil, has the lock already

	// These may be nil. Begun runs before the first form, and Settled is the last step that
	// can fail. An error from either rolls the transaction back.
	Begun, Settled func(*Txn) error
}

// An Outcome is what a transaction did.
type Outcome struct {
	Number   uint64
	Inputs   []audit.Input
	Sources  []premise.Difference
	Warnings []fault.Warning
}

// A Txn is a transaction in progress, which has the base to itself.
type Txn struct {
	*State
	Plan
	Outcome
	Ctx context.Context

	base      *Base
	depth     int // of the profiler's spans
	committed bool
}

// Transact makes one transaction of what edit applies.
func (k *Base) Transact(ctx context.Context, p Plan, edit func(*Txn) error) (Outcome, error) {
	t, err := k.Begin(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	defer t.End()
	if err := edit(t); err != nil {
		return Outcome{}, err
	}
	return t.Finish()
}

// Begin starts a transaction. The caller applies forms, may call [Txn.Finish], and must call [Txn.End] once.
func (k *Base) Begin(ctx context.Context, p Plan) (*Txn, error) {
	if p.Group == nil {
		if err := k.exclude(ctx); err != nil {
			return nil, err
		}
	} else if p.Undo = &p.Group.undo; ctx.Err() != nil {
		return nil, fault.Cancelled(ctx)
	}
	t, begun := &k.txn, false
	*t = Txn{State: &k.state, Plan: p, Ctx: ctx, base: k, depth: k.state.Engine.Profiler().Depth()}
	defer func() {
		if !begun {
			t.End()
		}
	}()
	if t.lost {
		return nil, errLost
	}
	if p.Compare || t.observed() {
		if err := t.Engine.TrackDoubt(ctx); err != nil {
			return nil, t.placed(err)
		}
	}
	t.Engine.Begin(ctx)
	if p.Begun != nil {
		if err := p.Begun(t); err != nil {
			return nil, err
		}
	}
	begun = true
	return t, nil
}

func (t *Txn) observed() bool { return t.base.Observer != nil && t.base.Observer.Active() }

// Finish settles the transaction, checks the result and, unless the plan says otherwise, commits it.
func (t *Txn) Finish() (Outcome, error) {
	if err := t.Engine.Settle(); err != nil {
		return Outcome{}, t.placed(err)
	}
	t.Number = t.Version + 1
	report, err := t.review()
	var publish func()
	if err == nil && !t.Discard && t.observed() {
		publish, err = t.base.Observer.Observe(t)
	}
	if err == nil && t.Settled != nil {
		err = t.Settled(t)
	}
	if err != nil {
		return Outcome{}, err
	}
	if !t.Discard {
		t.commit(report, publish)
	}
	return t.Outcome, nil
}

func (t *Txn) commit(report *audit.Report, publish func()) {
	t.Engine.Commit()
	t.Ledger.Commit(int64(t.Number))
	t.committed, t.Version = true, t.Number
	if report != nil {
		t.Auditor.Keep(report)
	}
	if now := t.Engine.Beliefs.Premises.Schemas.Snapshot(t.Engine.Beliefs.Premises.Sources()); now != t.base.Schemas.Load() {
		t.base.Schemas.Store(now)
	}
	if publish != nil && t.Group != nil {
		t.Group.due = append(t.Group.due, publish)
	} else if publish != nil {
		publish()
	}
}

// End rolls back what is not committed, and gives up the base.
func (t *Txn) End() {
	if t.Group == nil {
		defer t.base.lock.Admit()
	}
	if !t.committed {
		t.Engine.Rollback()
		t.Ledger.Rollback()
		t.Engine.Profiler().Unwind(t.depth)
	}
	*t = Txn{}
}

// A Group is transactions under one hold of the lock. Each is checked against those before it
// and is refused alone, but no reader or observer learns of any until the group is kept.
type Group struct {
	base    *Base
	version uint64 // to go back to
	undo    ledger.Undo
	due     []func() // to the observer
}

var errLost = &fault.StorageError{Err: errors.New("a write that the database did not keep could not be taken back; the next write or Sync rebuilds the engine")}

// Together calls f with a group for [Plan.Group], and keeps its transactions if f returns nil.
func (k *Base) Together(ctx context.Context, f func(*Group) error) error {
	if err := k.exclude(ctx); err != nil {
		return err
	}
	defer k.lock.Admit()
	g := &Group{base: k, version: k.state.Version}
	defer g.takeBack()
	if err := f(g); err != nil {
		return err
	}
	g.version = k.state.Version
	for _, publish := range g.due {
		publish()
	}
	return nil
}

// takeBack puts back every premise that the group has touched, in one more transaction. Belief is
// a function of the premises, so only a limit on memory can stop that, and then the base is lost.
func (g *Group) takeBack() {
	s, lost := &g.base.state, true
	if s.Version == g.version {
		return
	}
	defer func() { s.Version, s.lost = g.version, lost }()
	_, err := g.base.Transact(context.Background(), Plan{Stored: true, Group: new(Group)}, func(t *Txn) error {
		return t.ApplyParts(t.Undoing(&g.undo))
	})
	lost = err != nil
}

// Lost reports whether a group could not be taken back, so that the base answers nothing until
// [Base.Become]. It is for whoever makes the groups.
func (k *Base) Lost() bool { return k.state.lost }
