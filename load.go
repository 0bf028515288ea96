package tms

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// LoadOptions adjust [Engine.LoadWith]. The zero value works.
type LoadOptions struct {
	// After is called when a transaction has committed, and before the next begins. The
	// engine is not locked, so it may ask it anything. An error ends the load.
	After func(Outcome) error

	// Changes fills in [Outcome.Changes] for After.
	Changes bool
}

// Loaded says what a load did.
type Loaded struct {
	Transactions int            // those that committed
	Inputs       []InputSummary // of those that were read to their end
	Sources      []SourceChange // as in [Outcome]

	// Warnings has those of the inputs, the first hundred of the transactions'
	// retractions, and one more if failed matches stand at the end.
	Warnings []Warning
}

// Load reads inputs, in order, as one stream of forms. Each (settle) ends a transaction,
// and so does the end of the last input, unless no form has come since a (settle).
//
// An error is one of those of [Engine.Transact]. The transaction that it ends leaves
// nothing behind, the earlier ones stay, and the result says how far the load came.
func (e *Engine) Load(ctx context.Context, inputs ...Input) (Loaded, error) {
	return e.LoadWith(ctx, LoadOptions{}, inputs...)
}

// LoadWith is [Engine.Load] with options.
func (e *Engine) LoadWith(ctx context.Context, o LoadOptions, inputs ...Input) (Loaded, error) {
	return e.base.load(ctx, plan{changes: o.Changes && o.After != nil}, o.After, inputs)
}

// load runs every transaction under the plan p.
func (k *base) load(ctx context.Context, p plan, after func(Outcome) error, inputs []Input) (Loaded, error) {
	l := &loader{base: k, ctx: ctx, plan: p, after: after, splits: true}
	defer l.end()
	claims := make([]premise.Input, len(inputs))
	for i := range inputs {
		claims[i] = k.claim(&inputs[i])
	}
	var err error
	if l.intake.last, err = k.lastLoads(ctx, claims); err != nil {
		return Loaded{}, err
	}
	if k.store != nil || !areNewFiles(claims, l.intake.last) {
		return k.recordLoad(l, inputs, claims)
	}
	if slices.ContainsFunc(claims, isWhole) {
		l.files = claims
	}
	l.intake.start(k, inputs)
	err = l.read(ctx, inputs, false)
	if err == nil && (l.txn != nil || len(l.faults) > 0 || l.result.Transactions == 0) {
		err = l.boundary()
	}
	return l.loaded(), err
}

func (l *loader) loaded() Loaded {
	if l.failing {
		l.result.Warnings = append(l.result.Warnings, failureWarning)
	}
	return l.result
}

// A loader is the sink that applies a stream to the engine. It locks the engine at the
// first form of a transaction, so an input that idles after a (settle) holds nobody up.
type loader struct {
	*base
	txn    *txn // nil between transactions
	faults faults
	intake intake
	staged bool // it has a span of the profiler open
	result Loaded

	splits  bool // a (settle) ends the transaction; the fields below are for that
	ctx     context.Context
	plan    plan
	after   func(Outcome) error
	warned  int // retractions
	failing bool

	files   []premise.Input // one for each input, if some are sources that may be loaded again
	entered int             // of those, into the ledger for good
}

func (l *loader) read(ctx context.Context, inputs []Input, retract bool) error {
	return l.streamInto(ctx, inputs, retract, true).drain(l, &l.faults)
}

func (l *loader) stage(s profile.Stage) {
	if !l.profiling.Load() {
		l.staged = false
		return
	}
	change := func() {
		if l.staged {
			l.engine.Profiler().Leave()
		}
		if l.staged = s != profile.Rest; l.staged {
			l.engine.Profiler().EnterStage(s)
		}
	}
	if l.txn != nil {
		change()
	} else {
		l.lock.Between(change)
	}
}

func (l *loader) take(source string, run settle.Run) error {
	if err := l.open(); err != nil {
		return err
	}
	return l.txn.applyRun(source, run)
}

func (l *loader) open() (err error) {
	if l.txn == nil {
		if l.txn, err = l.begin(l.ctx, l.plan); err == nil && l.files != nil {
			l.ledger.Role = ledger.Loading
		}
	}
	if err != nil || l.files == nil {
		return err
	}
	return l.enterFiles()
}

// enterFiles gives the ledger the files that have ended, and the one at hand.
func (l *loader) enterFiles() error {
	for i := l.entered; i < min(len(l.result.Inputs)+1, len(l.files)); i++ {
		f := &l.files[i]
		if i < len(l.result.Inputs) {
			l.result.Inputs[i].describe(&f.File)
			l.entered++
		}
		if !isWhole(*f) {
			continue
		}
		if err := l.ledger.Enter(f.Name, f.File); err != nil {
			return inputError(f.Name, err)
		}
	}
	return nil
}

func (l *loader) boundary() error {
	if !l.splits {
		return nil
	}
	if err := l.faults.err(); err != nil {
		return err
	}
	if err := l.open(); err != nil {
		return err
	}
	l.txn.audited = l.intake.take()
	out, err := l.txn.finish()
	if l.end(); err != nil {
		return err
	}
	l.count(out.Warnings)
	if l.after == nil {
		return nil
	}
	return l.after(out)
}

func (l *loader) count(warnings []Warning) {
	l.result.Transactions++
	l.failing = false
	for _, w := range warnings {
		switch {
		case w.Kind == WarnFailures:
			l.failing = true
			continue
		case l.warned < maxWarnings:
			l.result.Warnings = append(l.result.Warnings, w)
		case l.warned == maxWarnings:
			l.result.Warnings = append(l.result.Warnings, moreWarnings)
		}
		l.warned++
	}
}

func (l *loader) ended(s InputSummary, notes []Warning) {
	l.result.Inputs, l.result.Warnings = append(l.result.Inputs, s), append(l.result.Warnings, notes...)
}

// annotate adds what reading the inputs showed to the outcome of their one transaction.
func (l *loader) annotate(out Outcome, err error) (Outcome, error) {
	if err == nil && len(l.result.Inputs) > 0 {
		out.Inputs, out.Warnings = l.result.Inputs, append(l.result.Warnings, out.Warnings...)
	}
	return out, err
}

func (l *loader) end() {
	if t := l.txn; t != nil {
		l.txn = nil
		t.end()
	}
}
