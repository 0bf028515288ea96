package tms

import (
	"context"
	"errors"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contrast"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/feed"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// An Outcome is what a transaction did.
type Outcome struct {
	Version  uint64         // the number of the transaction, from 1
	Changes  []Change       // sorted as printed; nil unless they were asked for
	Omitted  int            // changes left out for [Options.MaxChanges]
	Inputs   []InputSummary // of the edits that read one; a load has them in [Loaded]
	Sources  []SourceChange // those that it loaded again or forgot, or that retracted by pattern from a database
	Warnings []Warning
}

// listing returns the plan of a transaction that lists its changes in o, while it has the engine.
func (e *Engine) listing(o *Outcome) kb.Plan {
	return kb.Plan{Compare: true, Settled: func(t *kb.Txn) (err error) {
		o.Changes, o.Omitted, err = e.feed.List(t, e.base.MaxChanges)
		return err
	}}
}

// complete returns the outcome of a transaction, with any changes that it has listed in o.
func (o *Outcome) complete(out kb.Outcome, err error) (Outcome, error) {
	if err != nil {
		return Outcome{}, public(err)
	}
	sources := seq.Pick(out.Sources, func(d premise.Difference) (SourceChange, bool) { return sourceChangeOf(d), d.Swept })
	return Outcome{out.Number, o.Changes, o.Omitted, convert(out.Inputs, summaryOf), sources, convert(out.Warnings, warningOf)}, nil
}

// A Change is a sentence whose status or class differs from before a transaction.
// What came and went within the transaction is no change.
type Change struct {
	Sentence        Sentence
	Was, Is         Status
	WasClass, Class Class // zero where it is not believed
}

func copyChange(r *kb.Reader, c belief.Change) Change {
	return restate(Change{Sentence: sentenceAt(r, c.Node)}, c)
}

func restate(of Change, c belief.Change) Change {
	return Change{of.Sentence, Status(c.Was), Status(c.Is), c.WasClass, c.Class}
}

// String returns a line such as "(flies Opus): believed → defeated".
func (c Change) String() string {
	was, is := c.Was.String(), c.Is.String()
	if c.WasClass != c.Class && min(c.WasClass, c.Class) != jtms.Out {
		was, is = was+" "+c.WasClass.String(), is+" "+c.Class.String()
	}
	return c.Sentence.String() + ": " + was + " → " + is
}

// Diff says what another view believes differently, and why. It is [View.WhatIf] of the edits that would
// give v the premises of to. The two may be contexts, moments or snapshots, of one engine or of two that have the same [Options.Funcs].
func (v View) Diff(ctx context.Context, to View, o explain.Options) (diff explain.Diff, _ error) {
	err := contrast.Become(ctx, v.base, to.base, func(t *kb.Txn, from, to kb.View) error {
		former, err := originsOf(ctx, from)
		if err != nil {
			return err
		}
		origins, err := originsOf(ctx, to)
		if err != nil {
			return err
		}
		diff, err = kb.Ask(ctx, t.View(), func(r *kb.Reader) (explain.Diff, error) {
			return explainer.New(r.Beliefs, o).In(explainer.Setting{Origins: origins, Former: former}).Diff()
		})
		return err
	})
	return diff, public(err)
}

// originsOf is for a view that is held still.
func originsOf(ctx context.Context, v kb.View) (belief.Origins, error) {
	return kb.Ask(ctx, v, func(r *kb.Reader) (belief.Origins, error) { return r.Origins(), nil })
}

// ChangesTo is [View.Diff] without the causes. It lists the changes as [Outcome] does.
func (v View) ChangesTo(ctx context.Context, to View) (changes []Change, omitted int, _ error) {
	err := contrast.Become(ctx, v.base, to.base, func(t *kb.Txn, _, _ kb.View) (err error) {
		changes, omitted, err = feed.Copier[Change](copyChange).List(t, v.base.MaxChanges)
		return err
	})
	return changes, omitted, public(err)
}

// A SourceChange is what a transaction did through one source.
type SourceChange struct {
	Name      string `json:"name"`
	Forgotten bool   `json:"forgotten,omitempty"`

	Added     int `json:"added"`
	Removed   int `json:"removed"`            // premises that it no longer tells, or no longer at that strength
	Retracted int `json:"retracted"`          // premises that it took from every source
	Withheld  int `json:"withheld,omitempty"` // premises that it tells as its last load did, and that stay retracted

	// In an [Outcome], the first ten premises that came and that went, without their strengths.
	Came []string `json:"came,omitempty"`
	Went []string `json:"went,omitempty"`
}

func sourceChangeOf(d premise.Difference) SourceChange {
	return SourceChange{d.Name, d.Forgotten, d.Added, d.Removed, d.Retracted, d.Withheld, d.Came, d.Went}
}

// A Warning is something that did not stop a transaction, but may not be as meant.
type Warning struct {
	Kind     WarningKind
	Position Position
	Message  string
}

func warningOf(w fault.Warning) Warning {
	return Warning{WarningKind(w.Kind), Position(w.Position), w.Message}
}

// A WarningKind says what a [Warning] is about.
type WarningKind uint8

// The kinds of warning.
const (
	WarnNotTold  WarningKind = fault.NotTold  // a retraction changed nothing
	WarnInput    WarningKind = fault.Input    // an input was read by the rules, but perhaps not as meant
	WarnFailures WarningKind = fault.Failures // failed matches stand; [View.Failures] lists them
	WarnMore     WarningKind = fault.More     // there were more warnings than are listed
	WarnNearMiss WarningKind = fault.NearMiss // see [Edit.WarningOfNearMisses]
)

// String returns the position and the message.
func (w Warning) String() string { return w.Position.prefix(w.Message) }

var (
	// ErrLagged ends a subscription whose changes no longer fitted its buffer. Every
	// update before it was whole. Subscribe again, and read the state afresh.
	ErrLagged = feed.ErrLagged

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
	// Since is the version that the view saw when the subscription began. It has the
	// changes of every later transaction.
	Since uint64

	queue *feed.Queue[Change]
}

// Subscribe returns a feed of the net changes to sentences that match any of the
// patterns, or to every sentence if there are none. A pattern is a literal, such as
// (canRead ?user Handbook). The subscription holds up to buffer changes that
// [Subscription.Next] has not yet taken. It ends with ctx, or with [Subscription.Close].
//
// It starts from what the view sees: in a context, and at the version of a [Snapshot] or a [View.Read]. If the
// engine has moved on since, or is in a write, the first update is the net change up to the latest transaction.
// A view that has edits of its own, or is from [Engine.At], is refused.
//
// While a context has subscribers, each write that changes its premises settles it before it commits.
func (v View) Subscribe(ctx context.Context, buffer int, patterns ...string) (*Subscription, error) {
	if buffer < 1 {
		return nil, refusef("a subscription needs room for at least one change, and its buffer is %d", buffer)
	}
	var literals []*query.Query
	for _, text := range patterns {
		q, err := v.NewQuery(text)
		if err != nil {
			return nil, err
		}
		if q.body.Literal() == nil {
			return nil, refusef("a pattern is one literal, and %s is not; conclude a sentence from it by a rule, and subscribe to that", q.body.Form.Source.Brief())
		}
		literals = append(literals, q.body)
	}
	queue, since, err := v.feed.Subscribe(ctx, v.base, buffer, literals)
	if err != nil {
		return nil, public(err)
	}
	return &Subscription{since, queue}, nil
}

// Next returns the oldest update, and waits for one if need be. Once the subscription has
// ended and its queue is empty, Next returns why: [ErrLagged], [ErrClosed], or the cause
// of the context of [View.Subscribe]. For a context, it may also be [ErrNoSuchContext] once no
// premise names it, or the [*StopError] of its settle. The end of ctx ends only this wait.
func (s *Subscription) Next(ctx context.Context) (Update, error) {
	u, err := s.queue.Next(ctx)
	return Update(u), public(err)
}

// Close ends the subscription.
func (s *Subscription) Close() { s.queue.Close(ErrClosed) }
