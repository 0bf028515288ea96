package tms

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A View reads an engine and cannot change it. Each call sees the latest transaction
// that has committed, and waits for one that is in progress. Get one from [Engine.View].
type View struct {
	base *base
	pin  *rwlock.Pin // nil unless someone holds the lock on the view's behalf
	lent bool        // once the pin is released, the engine is someone else's
}

// ErrReadOpen says that a write gave up waiting for a call of [View.Read] to return.
var ErrReadOpen = errors.New("a call of Read has kept the engine from changing for longer than MaxReadWait; " +
	"its function must not write, and must ask only the view that it is given")

// lock is an engine's lock, with this package's errors and a spare reader for each stripe.
type lock struct {
	rwlock.Lock
	stripes []stripe
}

type stripe struct {
	spare atomic.Pointer[reader]
	_     [rwlock.Padding - 8]byte
}

func (l *lock) init() {
	l.Init()
	l.stripes = make([]stripe, l.Stripes())
}

func (l *lock) exclude(ctx context.Context, patience time.Duration) error {
	switch err := l.Exclude(ctx, patience); {
	case err == nil:
		return nil
	case errors.Is(err, rwlock.ErrPinned):
		return ErrReadOpen
	}
	return cancelled(ctx)
}

func (l *lock) admit() { l.Admit() }

// Read calls f with a view that no transaction changes until f returns, so that several
// questions get answers from one state. After that the view is an ordinary one.
//
// Writers wait meanwhile. So f must not write to the engine, nor ask any other view of
// it; a write that is kept waiting for [Options.MaxReadWait] fails with [ErrReadOpen].
func (v View) Read(ctx context.Context, f func(View) error) error {
	s, err := v.enter(ctx)
	if err != nil {
		return err
	}
	pin := v.base.lock.PinReader(s)
	defer pin.Release()
	return f(View{v.base, pin, v.lent})
}

// enter counts the caller as a reader. Under a pin it never waits.
func (v View) enter(ctx context.Context) (rwlock.Stripe, error) {
	if ctx.Err() != nil {
		return 0, cancelled(ctx)
	}
	if v.pin != nil {
		if s, ok := v.pin.Enter(); ok {
			return s, nil
		}
		if v.lent {
			return 0, ErrViewExpired
		}
	}
	s, err := v.base.lock.Enter(ctx)
	if err != nil {
		return 0, cancelled(ctx)
	}
	if v.base.lost != nil {
		defer v.base.lock.Leave(s)
		return 0, v.base.lost
	}
	return s, nil
}

// A reader is one goroutine's use of an engine, under the read lock:
//
//	r, err := v.borrow(ctx)
//	defer r.release()
//	… r.engine, r.runner, r.node(sentence), r.sentence(node) …
//	return r.err()   // what the runner found is incomplete unless this is nil
//
// No function of the caller's may run meanwhile, and no result may point into the engine.
type reader struct {
	*base
	runner   *chain.Runner
	stripe   rwlock.Stripe
	compiled map[*Query]*compiledQuery
}

func (v View) borrow(ctx context.Context) (*reader, error) {
	s, err := v.enter(ctx)
	if err != nil {
		return nil, err
	}
	r := v.base.lock.stripes[s].spare.Swap(nil)
	if r == nil {
		r = &reader{base: v.base, runner: v.base.engine.Program.NewReader(), stripe: s}
	}
	r.runner.Begin(ctx)
	return r, nil
}

func (r *reader) release() {
	k, s := r.base, r.stripe
	k.lock.stripes[s].spare.Store(r)
	k.lock.Leave(s)
}

// err returns what stopped the runner as a [*StopError], or nil.
func (r *reader) err() error {
	if err := r.runner.Err(); err != nil {
		return &StopError{Err: stopCause(err)}
	}
	return nil
}

func (r *reader) status(n jtms.Node) Status {
	if n == jtms.None {
		return Absent
	}
	return Status(r.engine.Status(r.runner, n))
}

// A Status is what the engine holds of a sentence, or of an answer. A greater one is surer.
type Status uint8

// The statuses. Contested and doubtful sentences are among the beliefs, but are not to be relied on.
const (
	Absent    = Status(settle.Absent)    // nothing tells or concludes it
	Defeated  = Status(settle.Defeated)  // something does, and stronger beliefs rule it out
	Contested = Status(settle.Contested) // it is a member of a conflict or a dilemma
	Doubtful  = Status(settle.Doubtful)  // every proof of it has something contested, or that a failure puts in doubt
	Believed  = Status(settle.Firm)
)

// String returns the status in lower case.
func (s Status) String() string {
	return [...]string{Absent: "absent", Defeated: "defeated", Contested: "contested", Doubtful: "doubtful", Believed: "believed"}[s]
}

// MarshalText returns the status in lower case.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Holds reports whether s is [Believed]. It allocates nothing for up to eight arguments.
// To bound the wait for a transaction in progress, use [View.Status].
func (v View) Holds(s Sentence) bool {
	status, _, err := v.Status(context.Background(), s)
	return err == nil && status == Believed
}

// Status returns the status of s, and its class if it is among the beliefs.
func (v View) Status(ctx context.Context, s Sentence) (Status, Class, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Absent, jtms.Out, err
	}
	defer r.release()
	n := r.node(s)
	status := r.status(n)
	if status < Contested {
		return status, jtms.Out, r.err()
	}
	return status, r.engine.Program.Store.Net.Class(n), nil
}

// ParseSentence returns the sentence that text spells, under the engine's limits. Unlike
// the function of that name it takes $1 for a plain symbol, so it suits a user's text.
func (v View) ParseSentence(text string) (Sentence, error) {
	return v.base.sentenceFrom(parseOne(text, v.base.read))
}

// A Summary counts each kind of line that a dump would have.
type Summary struct {
	Version uint64 // transactions committed

	Beliefs   int // the contested and doubtful ones included
	Defeated  int
	Dilemmas  int
	Conflicts int
	Failures  int
}

// Summary takes time in proportion to the standing nogoods and failures.
func (v View) Summary(ctx context.Context) (Summary, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer r.release()
	s := r.engine.Summary()
	return Summary{r.version, s.Beliefs, s.Defeated, s.Dilemmas, s.Conflicts, s.Failures}, nil
}

// A Relation is a predicate at one arity, or its denial.
type Relation struct {
	Predicate string
	Arity     int
	Denied    bool
	Beliefs   int
}

// Relations returns those that have a belief, or that a rule concludes or reads, sorted by predicate.
func (v View) Relations(ctx context.Context) (all []Relation, err error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	p := r.engine.Program
	for _, rel := range r.sentenceRelations() {
		if believed := rel.Census().Believed; believed > 0 || rel.Used() {
			all = append(all, Relation{p.Values.String(rel.Predicate.Name), rel.Arity(), rel.Denied, believed})
		}
	}
	return all, nil
}

// Version returns the number of transactions that have committed.
func (v View) Version(ctx context.Context) (uint64, error) {
	s, err := v.enter(ctx)
	if err != nil {
		return 0, err
	}
	defer v.base.lock.Leave(s)
	return v.base.version, nil
}

// Dump writes a line for every belief, defeat, doubt, standing nogood and failure, sorted
// bytewise. The lines are made first, so a slow w holds up no transaction.
func (v View) Dump(ctx context.Context, w io.Writer) error {
	r, err := v.borrow(ctx)
	if err != nil {
		return err
	}
	out := &dumpWriter{ctx, w, r}
	defer out.release()
	if err = r.engine.Dump(r.runner, out); out.reader != nil && err != nil {
		return r.err()
	}
	return err
}

// A dumpWriter releases the reader at the first write, when the dump is done with the engine.
type dumpWriter struct {
	ctx    context.Context
	w      io.Writer
	reader *reader
}

func (d *dumpWriter) Write(p []byte) (int, error) {
	if d.release(); d.ctx.Err() != nil {
		return 0, cancelled(d.ctx)
	}
	return d.w.Write(p)
}

func (d *dumpWriter) release() {
	if d.reader != nil {
		d.reader.release()
		d.reader = nil
	}
}

// A Failure is a failed match of a rule, nogood or query: one that has no false item,
// and an item that could not be computed.
type Failure struct {
	Rule      string     // its name; empty for a query
	Position  Position   // of the rule, or of the item in the query
	Sentences []Sentence // that it matched, sorted as printed
	Item      string     // the item that failed, as written
	Reason    string
}

// String returns one line that says all of it.
func (f Failure) String() string {
	text := f.Item + " failed"
	if len(f.Sentences) > 0 {
		text += " on " + joinSentences(f.Sentences)
	}
	if f.Reason != "" {
		text += ": " + f.Reason
	}
	return (&StopError{Err: errors.New(text), Position: f.Position, Rule: f.Rule}).Error()
}

// Failures returns the failed matches of rules and nogoods that stand, sorted by their
// sentences as printed: the first most of them, or all if most is negative.
func (v View) Failures(ctx context.Context, most int) ([]Failure, error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	type keyed struct {
		key string
		settle.Failure
	}
	var found []keyed
	for f := range r.engine.Failures() {
		if !r.runner.Spend(64) {
			break
		}
		found = append(found, keyed{joinSentences(r.sentences(f.Members)) + " " + r.engine.PremiseText(f.Rule.Premise), f})
	}
	sortUntilDone(ctx, found, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	var failures []Failure
	for _, f := range slices.CompactFunc(found, func(a, b keyed) bool { return a.key == b.key }) {
		if len(failures) == most || r.runner.Poll() != nil {
			break
		}
		failures = append(failures, r.standingFailure(f.Failure))
	}
	if r.runner.Poll() != nil {
		return nil, r.err()
	}
	return failures, nil
}

func (r *reader) standingFailure(f settle.Failure) Failure {
	label := r.engine.Label(f.Rule.Premise)
	failure := Failure{Rule: label.Name, Position: Position{label.Source, label.Line, label.Column}, Sentences: r.sentences(f.Members)}
	rel, row := r.engine.Program.Locate(f.Node)
	r.runner.Concluding(f.Rule.Failure, rel.Args(row), chain.Search{Failed: true, Visit: func(m *chain.Match) bool {
		fault, failed := m.Failed()
		if failed {
			failure.describe(fault)
		}
		return !failed
	}})
	return failure
}

func (f *Failure) describe(fault chain.Fault) {
	if f.Item = fault.Item.Source.Brief(); fault.Err != nil {
		f.Reason = edn.Printable(fault.Err.Error())
	}
}
