package server

import (
	"errors"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/input"
)

// inputParameters say how to read a body. All but the first two are flags of [option.Input].
var inputParameters = []string{"format", "predicate", "encoding", "delimiter", "decimal", "header", "skip", "ragged", "total", "distinct"}

func withInput(parameters ...string) []string { return append(parameters, inputParameters...) }

// inputOptions returns how to read the body. Nobody sees what a server guesses, so a table must say whether it has a header.
func (x *exchange) inputOptions() (tms.InputOptions, error) {
	if !slices.ContainsFunc(inputParameters, x.query.Has) { // as for most transactions, which are spared the flags
		return tms.InputOptions{}, nil
	}
	var o tms.InputOptions
	err := x.setFlags(option.Input(&o))
	o.Format, o.Predicate = x.query.Get("format"), x.query.Get("predicate")
	o.NoHeader, o.NoTotal = x.query.Has("header") && !o.Header, x.query.Has("total") && !o.Total
	if f := input.FormatNamed(o.Format); f.Shape == input.Table && !f.Exact && !x.query.Has("header") {
		return o, badRequestf("a table needs header=true if its first row names the columns, or header=false if that row is data")
	}
	return o, err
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
