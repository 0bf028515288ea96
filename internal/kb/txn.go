package kb

import (
	"cmp"
	"context"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/tuning"
)

// A Plan says what a transaction is to do beyond the usual. The zero value is the usual.
type Plan struct {
	Compare   bool // its changes will be read, so doubt is tracked from before it
	Apart     bool // it waits for something else before it commits, so it is never made in place
	Large     bool // it is likely not to be brief
	Once      bool // its edits cannot be made again, as those from a stream cannot
	unsettled bool // it is only looked over, and never settled
	Stored    bool // its premises are in a database already, so it is too late to suspect their spelling
	Final     bool // nothing is to be told after it, so any near miss refuses it
	Unkept    bool // explanations say that what it tells in its layer is not kept
	Wary      bool // more may be told, so a near miss in the rules that it adds is a warning

	Audited []audit.Input // that it has read, to be checked against the rules
	Undo    *ledger.Undo  // unless nil, notes how each premise stood
	Group   *Group        // unless nil, has the turn already
	In      *Layer        // unless nil, where it stays, settled and not committed; no observer is told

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

// A Txn is a transaction in progress, which has its state to itself.
type Txn struct {
	attemptState
	base     *Base
	replayer premise.Reader
}

// attemptState is what a transaction forgets when it ends, or is made again.
type attemptState struct {
	*State
	Plan
	Outcome
	Ctx context.Context

	depth     int  // of the profiler's spans
	asked     Plan // as it was at the start
	committed bool
	editsRoot bool
	inPlace   bool // it has closed the gate of the head
}

// Transact makes one transaction of what edit applies. If that starts in place and turns out
// not to be brief while there are readers, it is rolled back and made again, apart.
func (k *Base) Transact(ctx context.Context, p Plan, edit func(*Txn) error) (Outcome, error) {
	t, err := k.start(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	defer t.End()
	for {
		out, err := t.attempt(edit)
		if !t.GaveWay() {
			return out, err
		}
		t.again()
	}
}

func (t *Txn) attempt(edit func(*Txn) error) (Outcome, error) {
	if err := t.begin(); err != nil {
		return Outcome{}, err
	} else if err := edit(t); err != nil {
		return Outcome{}, err
	}
	return t.Finish()
}

// Begin starts a transaction. The caller applies forms, may call [Txn.Finish], and must call [Txn.End] once.
// Before that it must ask [Txn.GaveWay], unless the plan says once.
func (k *Base) Begin(ctx context.Context, p Plan) (*Txn, error) {
	t, err := k.start(ctx, p)
	if err != nil {
		return nil, err
	}
	begun := false
	defer func() {
		if !begun {
			t.End()
		}
	}()
	if err := t.begin(); err != nil && !t.GaveWay() {
		return nil, err
	} else if err != nil {
		t.again()
		if err := t.begin(); err != nil {
			return nil, err
		}
	}
	begun = true
	return t, nil
}

// start takes the turn, if the plan needs it, and a state.
func (k *Base) start(ctx context.Context, p Plan) (*Txn, error) {
	t, entered := &k.txn, false
	switch {
	case ctx.Err() != nil:
		return nil, fault.Cancelled(ctx)
	case p.In != nil:
		t = &p.In.txn
	case p.Group == nil:
		if err := k.takeTurn(ctx); err != nil {
			return nil, err
		}
		defer func() {
			if !entered { // by a panic
				k.turn.End()
			}
		}()
	}
	t.base = k
	t.enter(ctx, p)
	entered = true
	return t, nil
}

// enter chooses the state that the transaction is made in.
func (t *Txn) enter(ctx context.Context, p Plan) {
	k := t.base
	t.Plan, t.asked, t.Ctx = p, p, ctx
	switch {
	case p.In != nil:
		t.State = p.In.open()
	case p.Group != nil:
		t.State = p.Group.state
	default:
		if t.State, t.inPlace = k.headFor(&p); !t.inPlace {
			t.State = k.successor(p.Large)
		}
	}
	t.changed()
	t.depth = t.Engine.Profiler().Depth()
}

// headFor returns the head with its gate closed, if a transaction can be made in place.
func (k *Base) headFor(p *Plan) (*State, bool) {
	if k.head.Load().under != nil {
		k.tidy()
	}
	head := k.head.Load()
	if p.Apart || k.isShared() && (p.Once || p.Large || k.Observer != nil && k.Observer.Settles()) || p.Large && head.Version == 0 || head.held() {
		return nil, false
	} else if !head.close() {
		k.met.Store(true)
		return nil, false
	}
	k.tally.InPlace++
	return head, true
}

func (t *Txn) begin() error {
	k, e := t.base, t.Engine
	if t.inPlace && !t.Once {
		e.GiveWay(k.giveWay)
	}
	e.PutOffSweeps = t.inPlace && k.isShared() && e.Program.Store.Rows() > tuning.BriefRows
	e.PutOffDoubt = t.In == nil || t.unsettled
	if t.Compare || t.observed() {
		if err := e.TrackDoubt(t.Ctx); err != nil {
			return t.placed(err)
		}
	}
	if t.observed() && k.Observer.Settles() {
		err := k.Observer.Prepare(t)
		if t.changed(); err != nil { // a layer may have been laid over it
			return err
		}
	}
	if e.Begin(t.Ctx); t.Begun != nil {
		return t.Begun(t)
	}
	return nil
}

// again rolls back a transaction that has given way, and gives it a successor.
func (t *Txn) again() {
	ctx, p := t.Ctx, t.asked
	t.leave()
	if p.Apart, p.Large = true, true; p.Undo != nil {
		*p.Undo = ledger.Undo{}
	}
	t.enter(ctx, p)
}

// GaveWay reports whether the transaction has been stopped for the sake of readers, whatever its error. It is to be made again, apart.
func (t *Txn) GaveWay() bool { return t.inPlace && t.base.gaveWay.Load() }

func (t *Txn) observed() bool {
	return t.In == nil && t.base.Observer != nil && t.base.Observer.Active()
}

// Finish settles the transaction, checks the result and, unless the plan says otherwise, commits it.
func (t *Txn) Finish() (Outcome, error) {
	if err := t.Engine.Settle(); err != nil || t.GaveWay() {
		return Outcome{}, t.placed(cmp.Or(err, relation.ErrGaveWay))
	}
	t.Number = t.Version + 1
	report, err := t.review()
	var publish func()
	if err == nil && t.observed() {
		publish, err = t.base.Observer.Observe(t)
	}
	if err == nil && t.Settled != nil {
		err = t.Settled(t)
	}
	if err != nil || t.GaveWay() {
		return Outcome{}, cmp.Or(err, relation.ErrGaveWay)
	}
	if t.Unkept {
		t.In.kept = t.In.root
	}
	if l := t.In; l == nil {
		t.commit(report, publish)
	} else if t.committed = true; l.root == l.state {
		l.root, l.state = t.State, t.State
	} else {
		l.state = t.State
	}
	return t.Outcome, nil
}

func (t *Txn) commit(report *audit.Report, publish func()) {
	t.Engine.Commit()
	t.Ledger.Commit(int64(t.Number))
	t.committed, t.Version = true, t.Number
	t.changed()
	if report != nil {
		t.auditor().Keep(report)
	}
	if t.Group == nil {
		t.base.keep(t.State, publish)
	} else if publish != nil {
		t.Group.due = append(t.Group.due, publish)
	}
}

// keep shows readers a state that has committed, and then tells the observer. A function may be nil.
func (k *Base) keep(s *State, publish ...func()) {
	if now := s.Engine.Beliefs.Premises.Schemas.Snapshot(s.Engine.SourceName); now != k.Schemas.Load() {
		k.Schemas.Store(now)
	}
	if s != k.head.Load() {
		k.setHead(s)
	}
	for _, f := range publish {
		if f != nil {
			f()
		}
	}
}

// End rolls back what is not committed, and gives up the turn.
func (t *Txn) End() {
	k, hasTurn := t.base, t.In == nil && t.Group == nil
	if hasTurn {
		defer k.turn.End()
	}
	if t.leave(); hasTurn {
		k.tidy()
	}
}

// leave rolls back what is not committed, and gives up the state.
func (t *Txn) leave() {
	if t.inPlace {
		defer t.gate.Open()
		if t.base.gaveWay.Load() {
			t.base.gaveWay.Store(false)
			t.base.tally.GaveWay++
		}
	}
	if t.In != nil {
		defer t.Engine.MergeProfile(t.context())
	}
	if !t.committed {
		t.changed() // a layer may have been laid over the transaction
		t.Engine.Rollback()
		t.Ledger.Rollback()
		t.Engine.Profiler().Unwind(t.depth)
		if !t.inPlace && t.In == nil && t.Group == nil {
			t.base.abandon(t.State)
		}
	}
	t.attemptState = attemptState{}
}

// A Group is transactions in one turn and one successor. Each is checked against those before it
// and is refused alone, but no reader or observer learns of any until the group is kept.
type Group struct {
	state *State
	due   []func() // to the observer
}

// Together calls f with a group for [Plan.Group], and keeps its transactions if f returns nil.
func (k *Base) Together(ctx context.Context, f func(*Group) error) error {
	return k.InTurn(ctx, func(*State) error {
		k.tidy()
		g := &Group{state: k.successor(false)}
		defer func() {
			if g.state != k.head.Load() {
				k.abandon(g.state)
			}
			k.tidy()
		}()
		err := f(g)
		if err == nil {
			k.keep(g.state, g.due...)
		}
		return err
	})
}
