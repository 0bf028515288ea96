package load

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A sink takes the contents of a stream in order. What it keeps of a fact it must clone,
// texts included, since the stream uses their memory again.
type sink interface {
	take(source string, run settle.Run) error // run is not empty
	boundary() error                          // a (settle)
	direct(*premise.Directive)                // of an export
	ended(*audit.Input)
}

// A loader is the sink that applies a stream to the engine, and the other sinks build on it. It locks
// the engine at the first form of a transaction, so an input that idles after a (settle) holds nobody up.
type loader struct {
	Target
	ctx    context.Context
	txn    *kb.Txn // nil between transactions
	faults fault.List
	intake intake
	staged bool            // it has a span of the profiler open
	beside *profile.Branch // has that span, if it is not to wait for the turn
	total  kb.Outcome      // of the inputs that have ended, and the transactions that a (settle) has

	splits  bool // a (settle) ends the transaction; the fields below are for that
	plan    kb.Plan
	after   func(kb.Outcome) error
	warned  int // retractions
	failing bool
	gaveWay bool // the first transaction has, so the load is to start again

	files   []premise.Input // one for each input, if some are sources that may be loaded again
	entered int             // of those, into the ledger for good
}

// drain hands a stream to a sink. From the first fault it only looks for more, as far
// as the next boundary that the sink makes an error of.
func (l *loader) drain(s *stream, to sink) error {
	defer s.close()
	var exported string // the source that an export has come to
	for {
		c, start := s.next(l.stage), 0
		for _, b := range append(c.breaks, breakAt{index: len(c.forms)}) {
			var err error
			if b.index > start && len(l.faults) == 0 {
				err = to.take(cmp.Or(exported, c.source), c.packed.Run(start, b.index))
			}
			start = b.index + 1
			switch {
			case err != nil:
			case b.fault != nil:
				err = l.faults.Take(b.fault)
			case b.directive != nil:
				to.direct(b.directive)
				if b.directive.Source != nil {
					exported = b.directive.Source.Name
				}
			case b.index < len(c.forms) && l.splits:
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
			return cmp.Or(l.faults.Take(c.err), l.faults.Err())
		case c.summary != nil:
			exported = ""
			to.ended(c.summary)
			if !s.retract {
				l.intake.ended = append(l.intake.ended, *c.summary)
			}
		}
	}
}

// drainAlone is drain for inputs that are read with no regard to what the base holds. It returns their faults.
func (l *loader) drainAlone(inputs []Input, take func(source string, run settle.Run) error) error {
	l.intake.start(nil, inputs)
	err := l.drain(newStream(l.ctx, l.Config, inputs, &l.intake, false), diverted{l, take})
	return cmp.Or(err, l.faults.Err())
}

// A diverted loader is the sink that gives the forms to a function, and not to the engine.
type diverted struct {
	*loader
	to func(string, settle.Run) error
}

func (d diverted) take(source string, run settle.Run) error { return d.to(source, run) }

// transact makes one transaction of what edit applies, unless that finds faults.
func (l *loader) transact(p kb.Plan, edit func(*kb.Txn) error) (kb.Outcome, error) {
	found := l.faults
	return l.annotate(l.Base.Transact(l.ctx, p, func(t *kb.Txn) error {
		*l = loader{Target: l.Target, ctx: l.ctx, faults: slices.Clip(found), txn: t} // it may be the second attempt
		err := edit(t)
		t.Audited = l.intake.take()
		return cmp.Or(err, l.faults.Err())
	}))
}

// annotate adds what reading the inputs showed to the outcome of their one transaction.
func (l *loader) annotate(out kb.Outcome, err error) (kb.Outcome, error) {
	if err == nil && len(l.total.Inputs) > 0 {
		out.Inputs, out.Warnings = l.total.Inputs, append(l.total.Warnings, out.Warnings...)
	}
	return out, err
}

// load applies inputs as they are read. Any that is a whole source is a new one.
func (l *loader) load(inputs []Input, claims []premise.Input) error {
	if slices.ContainsFunc(claims, isWhole) {
		l.files = claims
	}
	err := l.drain(l.streamInto(inputs, false, true), l)
	if err == nil && (l.txn != nil || len(l.faults) > 0 || l.total.Number == 0) {
		return l.boundary()
	}
	return err
}

// stage charges the time from now on to a stage of the profile.
func (l *loader) stage(s profile.Stage) {
	if !l.Profiling() {
		l.staged, l.beside = false, nil
		return
	}
	change := func(p *profile.Profiler) {
		if l.staged {
			p.Leave()
		}
		if l.staged = s != profile.Rest; l.staged {
			p.EnterStage(s)
		}
	}
	if !l.staged && l.txn == nil {
		l.beside = l.Beside()
	}
	switch {
	case l.beside != nil:
		if change(&l.beside.Profiler); !l.staged {
			l.beside.Merge("")
			l.beside = nil
		}
	case l.txn != nil:
		change(l.txn.Engine.Profiler())
	default:
		l.Between(func(e *settle.Engine) { change(e.Profiler()) })
	}
}

func (l *loader) take(source string, run settle.Run) error {
	if err := l.open(len(run.Forms()) > tuning.SmallLayer); err != nil {
		return err
	}
	return l.txn.ApplyRun(source, run)
}

func (l *loader) direct(*premise.Directive) {}

func (l *loader) ended(in *audit.Input) {
	l.total.Inputs = append(l.total.Inputs, *in)
	for _, note := range in.Notes {
		l.total.Warnings = append(l.total.Warnings, fault.Warning{Kind: fault.Input, Position: fault.At(in.Name, note.Pos), Message: note.Msg})
	}
}

// open begins a transaction if there is none, and gives its ledger the files that have ended and the one at hand.
func (l *loader) open(large bool) (err error) {
	if l.txn == nil {
		p := l.plan
		if l.total.Number > 0 { // the inputs cannot be read again from here
			p.Once, p.Large = true, large
		}
		if l.txn, err = l.Begin(l.ctx, p); err != nil {
			return err
		}
		if l.files != nil {
			l.txn.Ledger.Role = ledger.Loading
		}
	}
	for i := l.entered; i < min(len(l.total.Inputs)+1, len(l.files)); i++ {
		f := &l.files[i]
		if i < len(l.total.Inputs) {
			describe(&l.total.Inputs[i].Summary, &f.File)
			l.entered++
		}
		if !isWhole(*f) {
			continue
		}
		if err := l.txn.Ledger.Enter(f.Name, f.File); err != nil {
			return fault.In(f.Name, err)
		}
	}
	return nil
}

func (l *loader) boundary() error {
	if err := l.faults.Err(); err != nil {
		return err
	}
	if err := l.open(false); err != nil {
		return err
	}
	l.txn.Audited = l.intake.take()
	out, err := l.txn.Finish()
	l.end()
	return l.count(out, err)
}

// count adds a transaction to the total, unless it has failed, and reports it.
func (l *loader) count(out kb.Outcome, err error) error {
	if err != nil {
		return err
	}
	l.total.Number++
	l.total.Sources, l.failing = append(l.total.Sources, out.Sources...), false
	for _, w := range out.Warnings {
		switch {
		case w.Kind == fault.Failures:
			l.failing = true
			continue
		case l.warned < fault.MaxWarnings:
			l.total.Warnings = append(l.total.Warnings, w)
		case l.warned == fault.MaxWarnings:
			l.total.Warnings = append(l.total.Warnings, fault.MoreWarnings)
		}
		l.warned++
	}
	return l.after(out)
}

func (l *loader) end() {
	if t := l.txn; t != nil {
		l.txn, l.gaveWay = nil, t.GaveWay()
		t.End()
	}
}
