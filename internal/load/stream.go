package load

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A stream reads and checks its inputs a chunk at a time. It starts on the caller's
// goroutine. Once the input has turned out to be large, a second goroutine takes over and
// keeps a few chunks ahead; when it falls behind, it leaves the checking to the caller.
// Faults travel in the chunks, in order, so the caller meets the same forms and faults either way.

// A chunk is a run of the forms of one input, or the end of that input.
type chunk struct {
	source  string
	check   *rule.Options // with the input's context
	batch   edn.Batch
	forms   []rule.Form  // one for each form of the batch, and of each set/in there
	packed  settle.Batch // of the forms
	breaks  []breakAt
	isData  bool // it is not from EDN
	checked bool // by the second goroutine

	summary *audit.Input // at the end of an input
	err     error        // nothing follows; io.EOF after the last input
	panic   any          // of the second goroutine, for the caller to go on with
}

// A breakAt is a form that is not to be applied: one with a fault, or a directive of an export, or else a settle.
type breakAt struct {
	directive *premise.Directive
	index     int
	fault     error
}

type stream struct {
	*kb.Config
	ctx     context.Context
	cancel  context.CancelFunc
	retract bool

	inputs []Input // the first is being read
	intake *intake
	file   *input.Interruptible
	source *input.Source
	forms  bool // it is EDN
	check  *rule.Options
	texts  edn.Recycler // a turn for each chunk

	current     *chunk
	full, spent chan *chunk // nil until the second goroutine starts, which closes full
	held        []*chunk    // that the second goroutine has taken from spent, oldest first
}

// newStream returns a stream that the caller must close.
func newStream(ctx context.Context, c *kb.Config, inputs []Input, in *intake, retract bool) *stream {
	s := &stream{Config: c, inputs: inputs, intake: in, retract: retract, texts: edn.Recycler{Lag: tuning.ChunksAhead}, current: new(chunk)}
	s.ctx, s.cancel = context.WithCancel(ctx)
	return s
}

// next returns a chunk that is valid until the next call. It tells stage what it is
// doing, and last of all profile.Rest.
func (s *stream) next(stage func(profile.Stage)) *chunk {
	stage(profile.Reading)
	defer stage(profile.Rest)
	if s.full == nil && s.Settling.Threads > 1 && s.isLarge() {
		s.full, s.spent = make(chan *chunk, tuning.ChunksAhead), make(chan *chunk, tuning.ChunksAhead)
		for range tuning.ChunksAhead - 1 {
			s.spent <- new(chunk)
		}
		go s.readAhead()
	}
	if s.full == nil {
		s.fill(s.current)
	} else {
		s.spent <- s.current
		s.current = <-s.full
	}
	if s.current.panic != nil {
		panic(s.current.panic)
	}
	if !s.current.checked {
		stage(profile.Checking)
		s.checkAll(s.current)
	}
	return s.current
}

// isLarge reports whether what has been read so far is worth a second goroutine.
func (s *stream) isLarge() bool {
	return s.current.batch.Full() || s.file != nil && s.file.Count() > tuning.WorthReadingAhead
}

func (s *stream) readAhead() {
	defer close(s.full)
	defer func() {
		if cause := recover(); cause != nil {
			s.full <- &chunk{panic: cause}
		}
	}()
	for len(s.held) > 0 || s.hold() {
		c := s.held[0]
		s.held = slices.Delete(s.held, 0, 1)
		s.fill(c)
		c.checked = len(s.full) > 0 // or else the caller has time for it
		if c.checked {
			s.checkAll(c)
		}
		last := c.err != nil
		s.full <- c
		if last {
			return
		}
	}
}

// hold waits for a spent chunk, and reports whether one came.
func (s *stream) hold() bool {
	c, ok := <-s.spent
	if ok {
		s.held = append(s.held, c)
	}
	return ok
}

// awaitSink returns when the sink has taken every chunk but the one being filled. It then does
// nothing until it is given that one, so whoever is filling may read what the sink writes.
func (s *stream) awaitSink() error {
	for s.full != nil && len(s.held) < tuning.ChunksAhead-1 {
		if !s.hold() {
			return fault.Cancelled(s.ctx)
		}
	}
	return nil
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
	s.texts.Turn()
	c.batch.Reset()
	if len(s.inputs) == 0 {
		c.summary, c.err = nil, io.EOF
		return
	}
	c.source, c.summary, c.err = s.inputs[0].Name, nil, nil
	err := s.open(&s.inputs[0])
	if c.check = s.check; err == nil {
		err = s.source.Fill(&c.batch)
		if c.isData = !s.forms; s.forms {
			s.intake.note(c.batch.Forms, s.check, s.retract)
		}
	}
	switch {
	case s.ctx.Err() != nil:
		c.batch.Reset()
		c.err = fault.In(c.source, fault.Cancelled(s.ctx))
	case s.intake.facts != nil && s.intake.facts.err != nil:
		c.batch.Reset()
		c.err = s.intake.facts.err
	case errors.Is(err, io.EOF) && s.source != nil:
		c.summary = &audit.Input{Name: c.source, IsFile: s.inputs[0].Stat != nil, Context: s.inputs[0].Context, Summary: s.source.Summary()}
		s.inputs = s.inputs[1:]
		s.closeFile()
	case err != nil:
		c.err = fault.In(c.source, err)
	}
}

func (s *stream) open(in *Input) (err error) {
	if s.source != nil {
		return nil
	}
	if in.Open == nil {
		return errors.New("the input is empty; make it with File, FSFile, Text or Reader")
	}
	if s.check, err = CheckingIn(s.Config, in.Context); err != nil {
		return err
	}
	if s.file, err = input.OpenInterruptible(s.ctx, in.Open); err != nil {
		return err
	}
	s.intake.opened(in.Name)
	o := in.options(s.Config)
	o.Scope, o.Whole, o.Retract = s.intake.scopeOf(in.Context), in.Source, s.retract
	o.Recycler, o.Schema = &s.texts, s.schemaOf
	s.forms = in.isForms()
	s.source, err = input.Open(in.Name, s.file, o)
	return err
}

func (s *stream) checkAll(c *chunk) {
	values := c.batch.Forms
	if !c.isData {
		values = rule.Spread(values)
	}
	c.forms, c.breaks = slices.Grow(c.forms[:0], len(values))[:len(values)], c.breaks[:0]
	clear(c.forms) // takes the memory back from the other core in one go, and not store by store
	for i := range values {
		if err := CheckForm(&values[i], c.check, s.retract, &c.forms[i]); err != nil {
			s.checkExported(c, i, &values[i], err)
		} else if c.forms[i].Kind == rule.Settle {
			c.breaks = append(c.breaks, breakAt{index: i})
		}
		if c.forms[i].Rule != nil && s.ctx.Err() != nil { // a rule may take milliseconds
			c.forms, c.breaks, c.err = nil, nil, fault.In(c.source, fault.Cancelled(s.ctx))
			break
		}
	}
	c.packed.Pack(c.forms)
	c.packed.LayOut(c.isData)
}

// CheckForm checks a form that is told, or with retract, one that is retracted.
func CheckForm(v *edn.Value, check *rule.Options, retract bool, out *rule.Form) error {
	err := rule.Check(v, check, out)
	if err != nil && retract && rule.CheckRetracted(v, check, out) == nil { // a pattern
		return nil
	} else if err != nil || !retract {
		return err
	}
	if out.Retract {
		return edn.Errorf(v.Pos, "this retraction would itself be retracted; give the form without (retract …)")
	}
	out.Retract = true
	return nil
}

// checkExported makes a break of a form that has been refused, unless it is a premise of an export.
func (s *stream) checkExported(c *chunk, i int, v *edn.Value, err error) {
	b := breakAt{index: i}
	if !s.retract && c.check.Context == "" { // an export has its own contexts
		b.directive, err = premise.CheckExported(v, &s.Checking, &c.forms[i], err)
	}
	if err != nil {
		b.fault = fault.In(c.source, err)
	} else if b.directive == nil {
		return
	}
	c.forms[i], c.breaks = rule.Form{Kind: rule.Settle}, append(c.breaks, b) // it has nothing to pack
}
