package value

import (
	"errors"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// These mark a result past the table's limits. A limit stops a transaction, where any other
// error of this package is a failure.
var (
	ErrTooLarge = errors.New("the value is too large")
	ErrTooDeep  = errors.New("the value is nested too deeply")
)

var (
	errFailedInput   = errors.New("an input failed")
	errFailedMatch   = errors.New("a match of its goal failed")
	errDivideByZero  = errors.New("division by zero")
	errOverflow      = errors.New("the result overflows a 64-bit integer")
	errNotFinite     = errors.New("the result is not a finite float")
	errTooManyDigits = errors.New("exact arithmetic overflows at 10,000 digits")
	errInexact       = errors.New("no float equals the exact result; keep to M decimals, or to floats")
)

// A failure is an error about one or two values, put into words only when read.
type failure struct {
	format   string // each %s stands for the next of the subjects
	subjects [2]key
}

// fail returns a failure. It must pass through [Table.worded] before it leaves the package.
func fail(format string, subjects ...key) error {
	f := &failure{format: format}
	copy(f.subjects[:], subjects)
	return f
}

// worded returns err, and sees to it that a failure needs no table, and shares no memory with one.
func (t *Table) worded(err error) error {
	if f, ok := err.(*failure); ok { //nolint:errorlint // what wraps a failure has worded it
		for i, k := range f.subjects {
			if isCollection(k.kind) || len(k.text) > maxScratch {
				f.subjects[i] = key{kind: edn.Symbol, text: strings.Clone(t.brief(k))} // which prints as it is
			} else {
				f.subjects[i] = k.detach()
			}
		}
	}
	return err
}

func (f *failure) Error() string {
	var b strings.Builder
	for i, part := range strings.Split(f.format, "%s") {
		if i > 0 {
			b.WriteString(edn.Excerpt(string(f.subjects[i-1].append(nil))))
		}
		b.WriteString(part)
	}
	return b.String()
}
