package server

import (
	"cmp"
	"errors"
	"unicode/utf8"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/option"
)

// withInput returns a route's parameters, and those that say how to read its body.
func withInput(parameters ...string) []string {
	return append(parameters, "format", "predicate", "encoding", "delimiter", "decimal", "header", "skip", "ragged", "total", "distinct")
}

// inputOptions returns how to read the body. Nobody sees what a server guesses, so a table must say whether it has a header.
func (x *exchange) inputOptions() (tms.InputOptions, error) {
	o := tms.InputOptions{Format: x.query.Get("format"), Predicate: x.query.Get("predicate"), Encoding: x.query.Get("encoding")}
	var errs [7]error
	o.Header, o.NoHeader, errs[0] = x.choice("header")
	o.Total, o.NoTotal, errs[1] = x.choice("total")
	o.Ragged, errs[2] = x.flag("ragged", false)
	o.Distinct, errs[3] = x.flag("distinct", false)
	o.Skip, errs[4] = x.number("skip")
	o.Delimiter, errs[5] = x.character("delimiter")
	o.Decimal, errs[6] = x.character("decimal")
	if f := input.FormatNamed(o.Format); f.Shape == input.Table && !f.Exact && !x.query.Has("header") {
		return o, badRequestf("a table needs header=true if its first row names the columns, or header=false if that row is data")
	}
	return o, cmp.Or(errs[:]...)
}

// choice reads a parameter that is true, false or absent.
func (x *exchange) choice(name string) (yes, no bool, err error) {
	yes, err = x.flag(name, false)
	return yes, !yes && x.query.Has(name), err
}

// character reads a parameter that is one character or the word tab, or absent for zero.
func (x *exchange) character(name string) (rune, error) {
	switch text := x.query.Get(name); {
	case !x.query.Has(name):
		return 0, nil
	case text == "tab":
		return '\t', nil
	case utf8.RuneCountInString(text) == 1:
		return []rune(text)[0], nil
	default:
		return 0, badRequestf("%s takes one character, not %.40q", name, text)
	}
}

// inParameters rewords, in place, the options that a transaction's warnings or error name.
func inParameters(warnings []tms.Warning, err error) error {
	for i := range warnings {
		warnings[i].Message = option.AsParameters(warnings[i].Message)
	}
	if refusal, ok := errors.AsType[*tms.RefusalError](err); ok {
		for i := range refusal.Faults {
			refusal.Faults[i].Message = option.AsParameters(refusal.Faults[i].Message)
		}
	} else if limit, ok := errors.AsType[*tms.LimitError](err); ok {
		limit.Message = option.AsParameters(limit.Message)
	}
	return err
}
