package tms

import (
	"errors"
	"strings"

	"github.com/tms/tms/internal/durable/journal"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/seq"
)

// A Position is a place in an input. Line and Column start at 1, and are 0 if unknown.
type Position struct {
	Source       string
	Line, Column int
}

// String returns "source:line:column", without the parts that are unknown.
func (p Position) String() string { return fault.Position(p).String() }

func (p Position) prefix(message string) string { return fault.Position(p).Prefix(message) }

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
func (e *RefusalError) Error() string { return strings.Join(convert(e.Faults, Fault.String), "\n") }

// Unwrap returns the errors of files and readers among the faults.
func (e *RefusalError) Unwrap() []error {
	return seq.Pick(e.Faults, func(f Fault) (error, bool) { return f.Err, f.Err != nil })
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

// Causes of a [StorageError].
var (
	ErrNoKnowledgeBase = journal.ErrEmpty
	ErrDamaged         = journal.ErrDamaged
)

// A StorageError says that the database failed. Unless the outcome is unknown, nothing
// of the transaction is kept.
type StorageError struct {
	Err error

	// Unknown says that the database was lost during the commit, and stayed away. The
	// transaction is there whole or not at all, and the next write or Sync finds out which.
	Unknown bool
}

func (e *StorageError) Error() string {
	if e.Unknown {
		return "the database was lost during the commit, so the transaction may or may not be stored; send it again: " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *StorageError) Unwrap() error { return e.Err }

// public returns an error of the packages below as the one that this package documents. Any other stays as it is.
func public(err error) error {
	switch e := err.(type) { //nolint:errorlint // these are never wrapped on the way, and a caller's own error is not ours to open
	case *fault.RefusalError:
		return &RefusalError{convert(e.Faults, func(f fault.Fault) Fault { return Fault{Position(f.Position), f.Message, f.Incomplete, f.Err} })}
	case *fault.StopError:
		return &StopError{stopCause(e.Err), Position(e.Position), e.Rule, e.Latest}
	case *fault.StorageError:
		return (*StorageError)(e)
	}
	return err
}

// refusef returns the refusal of something that a Go caller gave.
func refusef(format string, args ...any) error { return public(fault.Refusef(format, args...)) }

// refusal returns the public error for one from reading or checking a text that has no name.
func refusal(err error) error { return public(fault.In("", err)) }

var readingLimits = map[edn.Bound]Limit{
	edn.DepthBound: LimitDepth, edn.ValueBytesBound: LimitValueBytes, edn.ExpansionBound: LimitExpansion, edn.ItemsBound: LimitItems, edn.BranchesBound: LimitBranches,
}

var reasoningLimits = [...]Limit{
	limit.Beliefs: LimitBeliefs, limit.Steps: LimitSteps, limit.Branches: LimitBranches,
	limit.Memory: LimitMemory, limit.ValueBytes: LimitValueBytes, limit.Depth: LimitDepth, limit.Schema: "",
}

// stopCause returns a [*LimitError] for the passing of any limit, and a context's cause as it is.
func stopCause(err error) error {
	if e, ok := errors.AsType[*limit.Error](err); ok {
		return &LimitError{reasoningLimits[e.Kind], e.Error()}
	} else if e, ok := errors.AsType[*edn.Error](err); ok {
		return &LimitError{readingLimits[e.Passed], e.Msg}
	} else if errors.Is(err, fault.ErrTooLarge) {
		return &LimitError{LimitMemory, err.Error()}
	}
	return err
}
