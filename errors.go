package tms

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/settle"
)

// A Position is a place in an input. Line and Column start at 1, and are 0 if unknown.
type Position struct {
	Source       string
	Line, Column int
}

func position(source string, pos edn.Pos) Position {
	return Position{source, int(pos.Line), int(pos.Column)}
}

// String returns "source:line:column", without the parts that are unknown.
func (p Position) String() string {
	text := p.Source
	for _, n := range [...]int{p.Line, p.Column} {
		if n > 0 {
			text += ":" + strconv.Itoa(n)
		}
	}
	return edn.Printable(strings.TrimPrefix(text, ":"))
}

func (p Position) prefix(message string) string {
	if p == (Position{}) {
		return edn.Printable(message)
	}
	return p.String() + ": " + edn.Printable(message)
}

// maxFaults is the most that one refusal reports.
const maxFaults = 20

// A RefusalError says that a transaction, query or sentence is malformed, or that an
// input could not be read. Nothing of a refused transaction is kept.
type RefusalError struct {
	Faults []Fault // from 1 to 20, in the order of the input
}

// A Fault is one cause of a refusal.
type Fault struct {
	Position   Position
	Message    string // the cause, and what to do
	Incomplete bool   // the input ended inside a form, so more of it might mend it
	Err        error  // the error of the file or reader, if that is the cause
}

// String returns the position and the message.
func (f Fault) String() string { return f.Position.prefix(f.Message) }

// Error returns one line for each fault.
func (e *RefusalError) Error() string {
	lines := make([]string, len(e.Faults))
	for i, f := range e.Faults {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the errors of files and readers among the faults.
func (e *RefusalError) Unwrap() (errs []error) {
	for _, f := range e.Faults {
		if f.Err != nil {
			errs = append(errs, f.Err)
		}
	}
	return errs
}

// A StopError says that a limit or the context stopped some work. Nothing of a
// stopped transaction is kept.
type StopError struct {
	Err      error    // a [*LimitError], or the context's cause
	Position Position // of the form or rule at work, if there was one
	Rule     string   // its name, if it was a rule
	Latest   []string // a few of the rule's latest conclusions, as printed
}

func (e *StopError) Error() string {
	if e.Rule == "" || strings.HasPrefix(e.Position.String(), e.Rule+":") {
		return e.Position.prefix(e.Err.Error())
	}
	return e.Position.prefix(e.Rule + ": " + e.Err.Error())
}

func (e *StopError) Unwrap() error { return e.Err }

// A Limit names a field of [Limits].
type Limit string

// The limits.
const (
	LimitDepth      Limit = "Depth"
	LimitValueBytes Limit = "ValueBytes"
	LimitItems      Limit = "Items"
	LimitBranches   Limit = "Branches"
	LimitSteps      Limit = "Steps"
	LimitBeliefs    Limit = "Beliefs"
	LimitExpansion  Limit = "Expansion"
	LimitMemory     Limit = "Memory"
)

// A LimitError says which limit was passed. It comes inside a [StopError].
type LimitError struct {
	Limit   Limit  // empty for a bound that no option raises, such as on the cells of a row
	Message string // with the limit's value
}

func (e *LimitError) Error() string { return e.Message }

var readingLimits = [...]Limit{edn.DepthBound: LimitDepth, edn.ValueBytesBound: LimitValueBytes, edn.ExpansionBound: LimitExpansion}

var reasoningLimits = [...]Limit{
	limit.Beliefs: LimitBeliefs, limit.Steps: LimitSteps, limit.Branches: LimitBranches,
	limit.Memory: LimitMemory, limit.ValueBytes: LimitValueBytes, limit.Schema: "",
}

// stopCause returns what stopped a runner, in this package's terms.
func stopCause(err error) error {
	if passed, ok := errors.AsType[*limit.Error](err); ok {
		return &LimitError{reasoningLimits[passed.Kind], passed.Error()}
	}
	return err
}

func cancelled(ctx context.Context) error { return &StopError{Err: context.Cause(ctx)} }

// inputError returns an error from reading or checking a source as a [*RefusalError]
// with one fault, or as a [*StopError].
func inputError(source string, err error) error {
	if stop, ok := errors.AsType[*StopError](err); ok {
		return &StopError{Err: stop.Err, Position: Position{Source: source}}
	}
	fault := Fault{Position: Position{Source: source}, Message: err.Error(), Err: err}
	passed, limit := false, LimitBranches
	if e, ok := errors.AsType[*edn.Error](err); ok {
		fault, passed, limit = Fault{position(source, e.Pos), e.Msg, e.Incomplete, nil}, e.Limit, readingLimits[e.Passed]
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		fault.Message = "cannot " + e.Op + " it: " + e.Err.Error()
	} else if e, ok := errors.AsType[*rule.Error](err); ok {
		if fault, passed = (Fault{Position: position(source, e.Pos), Message: e.Msg}), e.Limit; e.Wide {
			limit = LimitItems
		}
	}
	if passed {
		return &StopError{Err: &LimitError{limit, fault.Message}, Position: fault.Position}
	}
	return &RefusalError{[]Fault{fault}}
}

// refusef returns the refusal of something that a Go caller gave.
func refusef(format string, args ...any) error {
	return &RefusalError{[]Fault{{Message: fmt.Sprintf(format, args...)}}}
}

// faults gathers the faults of one transaction.
type faults []Fault

// add takes the faults of a refusal. It returns the error that ends the transaction
// if there is no point in looking for more.
func (f *faults) add(err error) error {
	refusal, ok := errors.AsType[*RefusalError](err)
	if !ok && len(*f) == 0 {
		return err
	}
	if ok {
		*f = append(*f, refusal.Faults...)
	}
	if !ok || len(*f) >= maxFaults {
		return f.err()
	}
	return nil
}

func (f faults) err() error {
	if len(f) == 0 {
		return nil
	}
	return &RefusalError{f[:min(len(f), maxFaults)]}
}

func (k *base) position(p settle.Place) Position {
	if p.Line == 0 {
		return Position{}
	}
	return position(k.engine.SourceName(p.Source), p.Pos)
}

// engineError returns an error of a transaction in this package's terms.
func (k *base) engineError(err error) error {
	if refusal, ok := errors.AsType[*settle.CycleError](err); ok {
		var cycles faults
		for _, f := range refusal.Faults {
			cycles = append(cycles, Fault{Position: k.position(f.Place), Message: f.Message})
		}
		return cycles.err()
	}
	if refusal, ok := errors.AsType[*conform.Error](err); ok {
		var misfits faults
		for _, f := range refusal.Faults {
			misfits = append(misfits, Fault{Position: position(k.engine.SourceName(f.Source), f.Pos), Message: f.Message})
		}
		return misfits.err()
	}
	if s, ok := errors.AsType[*settle.StopError](err); ok {
		return &StopError{stopCause(s.Cause), k.position(s.Place), s.Rule, s.Latest}
	}
	return &StopError{Err: stopCause(err)}
}
