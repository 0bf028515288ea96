// Package fault says what went wrong with an input or a transaction, and where. The packages
// behind the API return these errors, and the API hands each out as its public counterpart.
// They are plain data, which any goroutine may read.
package fault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A Position is a place in an input. Line and Column start at 1, and are 0 if unknown.
type Position struct {
	Source       string
	Line, Column int
}

// At returns the place of pos in a source.
func At(source string, pos edn.Pos) Position { return Position{source, int(pos.Line), int(pos.Column)} }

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

// Prefix returns a message after the position, safe for a terminal.
func (p Position) Prefix(message string) string {
	if p == (Position{}) {
		return edn.Printable(message)
	}
	return p.String() + ": " + edn.Printable(message)
}

// A Fault is one cause of a refusal.
type Fault struct {
	Position   Position
	Message    string
	Incomplete bool  // the input ended inside a form
	Err        error // the error of the file or reader, if that is the cause
}

// A RefusalError says that some input is malformed. It has at least one fault.
type RefusalError struct{ Faults List }

func (e *RefusalError) Error() string { return e.Faults[0].Position.Prefix(e.Faults[0].Message) }

// Refusef returns a refusal that has no position.
func Refusef(format string, args ...any) error {
	return List{{Message: fmt.Sprintf(format, args...)}}.Err()
}

// A StopError says that a limit or the context stopped some work.
type StopError struct {
	Err      error // the context's cause, or the error of the package that keeps the limit
	Position Position
	Rule     string
	Latest   []string // conclusions of the rule
}

func (e *StopError) Error() string { return e.Position.Prefix(e.Err.Error()) }

// ErrTooLarge is the cause of the stop of a transaction whose text alone passes the limit on memory.
var ErrTooLarge = errors.New("the transaction is larger than the limit on memory; split it with (settle), or raise the limit")

// Cancelled returns the stop for a context that has ended.
func Cancelled(ctx context.Context) error { return &StopError{Err: context.Cause(ctx)} }

// A StorageError says that a database failed.
type StorageError struct {
	Err     error
	Unknown bool // whether the commit took effect
}

func (e *StorageError) Error() string { return e.Err.Error() }

func (e *StorageError) Unwrap() error { return e.Err }

// In returns an error from reading or checking a source as a [*RefusalError] with one fault, or as a [*StopError].
func In(source string, err error) error {
	f, passedLimit := Fault{Position: Position{Source: source}, Message: err.Error(), Err: err}, false
	if stop, ok := errors.AsType[*StopError](err); ok {
		return &StopError{Err: stop.Err, Position: f.Position}
	} else if e, ok := errors.AsType[*edn.Error](err); ok {
		f, passedLimit = Fault{At(source, e.Pos), e.Msg, e.Incomplete, nil}, e.Passed != 0
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		f.Message = "cannot " + e.Op + " it: " + e.Err.Error()
	}
	if passedLimit {
		return &StopError{Err: err, Position: f.Position}
	}
	return List{f}.Err()
}

// maxFaults is the most that one refusal reports.
const maxFaults = 20

// A List gathers the faults of one transaction.
type List []Fault

// Add appends a fault.
func (l *List) Add(p Position, message string) { *l = append(*l, Fault{Position: p, Message: message}) }

// Take takes the faults of a refusal. It returns the error that ends the transaction
// if there is no point in looking for more.
func (l *List) Take(err error) error {
	refusal, ok := errors.AsType[*RefusalError](err)
	if !ok {
		return cmp.Or(l.Err(), err)
	}
	*l = append(*l, refusal.Faults...)
	if len(*l) >= maxFaults {
		return l.Err()
	}
	return nil
}

// Err returns the refusal for the first faults, or nil if there are none.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return &RefusalError{l[:min(len(l), maxFaults)]}
}

// A Warning is something that did not stop a transaction, but may not be as meant.
type Warning struct {
	Kind     uint8
	Position Position
	Message  string
}

// The kinds of warning, which the API documents.
const (
	NotTold = iota + 1
	Input
	Failures
	More
	NearMiss
)

// MaxWarnings bounds the retractions that one transaction, or one load, warns of.
const MaxWarnings = 100

// Warnings that have no position.
var (
	MoreWarnings   = Warning{Kind: More, Message: "more retractions changed nothing, and are not listed"}
	FailureWarning = Warning{Kind: Failures, Message: "failed matches stand, so conclusions may be missing or in doubt"}
)
