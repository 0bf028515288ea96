package tms

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/rule"
	"github.com/tms/tms/profile"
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
	if k.store != nil {
		return k.store.load(ctx, p, after, inputs)
	}
	l := &loader{base: k, ctx: ctx, plan: p, after: after, splits: true}
	defer l.end()
	err := l.read(ctx, inputs, false)
	if err == nil && (l.txn != nil || len(l.faults) > 0 || l.result.Transactions == 0) {
		err = l.boundary()
	}
	if l.failing {
		l.result.Warnings = append(l.result.Warnings, failureWarning)
	}
	return l.result, err
}

// A loader is the sink that applies a stream to the engine. It locks the engine at the
// first form of a transaction, so an input that idles after a (settle) holds nobody up.
type loader struct {
	*base
	txn    *txn // nil between transactions
	faults faults
	scope  input.Scope
	staged bool // it has a span of the profiler open
	result Loaded

	splits  bool // a (settle) ends the transaction; the fields below are for that
	ctx     context.Context
	plan    plan
	after   func(Outcome) error
	warned  int // retractions
	failing bool
}

func (l *loader) read(ctx context.Context, inputs []Input, retract bool) error {
	return l.newStream(ctx, inputs, &l.scope, retract).drain(l, &l.faults)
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

func (l *loader) take(source string, forms []rule.Form) error {
	if err := l.open(); err != nil {
		return err
	}
	return l.txn.apply(source, forms)
}

func (l *loader) open() (err error) {
	if l.txn == nil {
		l.txn, err = l.begin(l.ctx, l.plan)
	}
	return err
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

// A stream reads and checks its inputs a chunk at a time. It starts on the caller's
// goroutine. Once a chunk comes back full, so that the input is large, a second goroutine
// takes over and keeps a few chunks ahead. Faults travel in the chunks, in order, so
// the caller meets the same forms and faults either way.

// A chunk is a run of the forms of one input, or the end of that input.
type chunk struct {
	source string
	batch  edn.Batch
	forms  []rule.Form // one for each form of the batch
	breaks []breakAt

	summary *input.Summary // at the end of an input
	err     error          // nothing follows; io.EOF after the last input
	panic   any            // of the second goroutine, for the caller to go on with
}

// A breakAt is a form that is not to be applied: one with a fault, or else a settle.
type breakAt struct {
	index int
	fault error
}

type stream struct {
	*config
	ctx     context.Context
	cancel  context.CancelFunc
	retract bool

	inputs []Input // the first is being read
	scope  *input.Scope
	file   *input.Interruptible
	source *input.Source

	current     *chunk
	full, spent chan *chunk // nil until the second goroutine starts, which closes full
}

// chunksAhead is enough to hide the jitter of either side, and few enough to stay in cache.
const chunksAhead = 4

// newStream returns a stream that the caller must close.
func (c *config) newStream(ctx context.Context, inputs []Input, scope *input.Scope, retract bool) *stream {
	s := &stream{config: c, inputs: inputs, scope: scope, retract: retract, current: new(chunk)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// next returns a chunk that is valid until the next call. It tells stage what it is
// doing, and last of all profile.Rest.
func (s *stream) next(stage func(profile.Stage)) *chunk {
	stage(profile.Reading)
	defer stage(profile.Rest)
	if s.full == nil && s.Threads > 1 && s.current.batch.Full() {
		s.full, s.spent = make(chan *chunk, chunksAhead), make(chan *chunk, chunksAhead)
		for range chunksAhead - 1 {
			s.spent <- new(chunk)
		}
		go s.readAhead()
	}
	if s.full == nil {
		s.fill(s.current)
		stage(profile.Checking)
		s.checkAll(s.current)
		return s.current
	}
	s.spent <- s.current
	if s.current = <-s.full; s.current.panic != nil {
		panic(s.current.panic)
	}
	return s.current
}

func (s *stream) readAhead() {
	defer close(s.full)
	defer func() {
		if cause := recover(); cause != nil {
			s.full <- &chunk{panic: cause}
		}
	}()
	for c := range s.spent {
		s.fill(c)
		s.checkAll(c)
		last := c.err != nil
		if s.full <- c; last {
			return
		}
	}
}

// close returns when the second goroutine, if any, has ended.
func (s *stream) close() {
	s.cancel()
	if s.full != nil {
		close(s.spent)
		for range s.full {
		}
	}
	s.closeFile()
}

func (s *stream) closeFile() {
	if s.file != nil {
		s.file.Release()
	}
	s.file, s.source = nil, nil
}

func (s *stream) fill(c *chunk) {
	if c.batch.Reset(); len(s.inputs) == 0 {
		c.summary, c.err = nil, io.EOF
		return
	}
	c.source, c.summary, c.err = s.inputs[0].Name, nil, nil
	err := s.open(&s.inputs[0])
	if err == nil {
		err = s.source.Fill(&c.batch)
	}
	switch {
	case s.ctx.Err() != nil:
		c.batch.Reset()
		c.err = inputError(c.source, cancelled(s.ctx))
	case errors.Is(err, io.EOF) && s.source != nil:
		c.summary, s.inputs = new(s.source.Summary()), s.inputs[1:]
		s.closeFile()
	case err != nil:
		c.err = inputError(c.source, err)
	}
}

func (s *stream) open(in *Input) (err error) {
	if s.source != nil {
		return nil
	}
	if in.open == nil {
		return errors.New("the input is empty; make it with File, FSFile, Text or Reader")
	}
	if s.file, err = input.OpenInterruptible(s.ctx, in.open); err != nil {
		return err
	}
	o := in.Options
	s.source, err = input.Open(in.Name, s.file, input.Options{
		Format: o.Format, Encoding: o.Encoding, Predicate: o.Predicate, Delimiter: o.Delimiter, Decimal: o.Decimal,
		Header: o.Header, NoHeader: o.NoHeader, Skip: o.Skip, Ragged: o.Ragged,
		Limits: s.read, Expansion: s.Limits.Expansion, Scope: s.scope,
	})
	return err
}

func (s *stream) checkAll(c *chunk) {
	values := c.batch.Forms
	c.forms, c.breaks = slices.Grow(c.forms[:0], len(values))[:len(values)], c.breaks[:0]
	for i := range values {
		if err := s.checkForm(&values[i], s.retract, &c.forms[i]); err != nil {
			c.breaks = append(c.breaks, breakAt{i, inputError(c.source, err)})
		} else if c.forms[i].Kind == rule.Settle {
			c.breaks = append(c.breaks, breakAt{index: i})
		}
		if c.forms[i].Rule != nil && s.ctx.Err() != nil { // a rule may take milliseconds
			c.forms, c.breaks, c.err = nil, nil, inputError(c.source, cancelled(s.ctx))
			return
		}
	}
}

// A sink takes the contents of a stream in order.
type sink interface {
	stage(profile.Stage)
	take(source string, forms []rule.Form) error // forms is not empty
	boundary() error                             // a (settle)
	ended(InputSummary, []Warning)
}

// drain hands the stream to a sink. From the first fault it only looks for more, as far
// as the next boundary that the sink makes an error of.
func (s *stream) drain(to sink, found *faults) error {
	defer s.close()
	for {
		c, start := s.next(to.stage), 0
		for _, b := range append(c.breaks, breakAt{index: len(c.forms)}) {
			var err error
			if b.index > start && len(*found) == 0 {
				err = to.take(c.source, c.forms[start:b.index])
			}
			switch start = b.index + 1; {
			case err != nil:
			case b.fault != nil:
				err = found.add(b.fault)
			case b.index < len(c.forms):
				err = to.boundary()
			}
			if err != nil {
				return err
			}
		}
		switch {
		case c.err == io.EOF: //nolint:errorlint // a refusal may wrap a reader's own
			return nil
		case c.err != nil:
			return cmp.Or(found.add(c.err), found.err())
		case c.summary != nil:
			to.ended(summarise(c.source, *c.summary))
		}
	}
}
