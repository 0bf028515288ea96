package server

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/input"
)

// An update is what a transaction changed.
type update struct {
	Transaction uint64             `json:"transaction"`
	Changes     []render.Change    `json:"changes,omitzero"`
	Omitted     int                `json:"omitted,omitzero"` // changes beyond the engine's MaxChanges
	Sources     []tms.SourceChange `json:"sources,omitzero"`
	Warnings    []remark           `json:"warnings,omitzero"`
}

func (s *server) tell(x *exchange) error {
	edit, err := x.edit()
	if err != nil {
		return err
	}
	return s.transact(x, edit)
}

func (s *server) forget(x *exchange) error {
	if x.query.Get("source") == "" || x.body != "" {
		return badRequestf("give the name of the source as the parameter source, and no body")
	}
	return s.transact(x, tms.Forget(x.query.Get("source")))
}

func (s *server) transact(x *exchange, edit tms.Edit) error {
	listed, err := x.query.flag("changes", true)
	in, contextErr := x.query.context()
	if err := cmp.Or(err, contextErr); err != nil {
		return err
	}
	var out tms.Outcome
	switch inRoot := in == "" || in == tms.Root; {
	case inRoot && listed:
		out, err = s.engine.Transact(x.ctx, edit)
	case inRoot:
		out, err = s.engine.Apply(x.ctx, edit)
	case listed:
		out, _, err = request.Transact(x.ctx, s.engine, in, func() (tms.Outcome, error) { return s.engine.Apply(x.ctx, edit.In(in)) })
	default:
		out, err = s.engine.Apply(x.ctx, edit.In(in))
	}
	if err := inParameters(out.Warnings, err); err != nil {
		return s.blameOutage(err)
	}
	result := update{Transaction: out.Version, Sources: out.Sources, Warnings: remarksOf(out.Warnings)}
	if listed {
		result.Changes, result.Omitted = render.Changes(out.Changes), out.Omitted
	}
	x.setTransaction(out.Version)
	return x.json(result)
}

// defaultSource is what explanations cite for a premise from a client that names no source.
const defaultSource = "http"

// maxName bounds the name of a source, which is kept for good.
const maxName = 512

// edit returns the body as an edit of its source.
func (x *exchange) edit() (tms.Edit, error) {
	options, optionsErr := x.inputOptions()
	replace, replaceErr := x.query.flag("replace", false)
	force, forceErr := x.query.flag("force", false)
	name := x.query.Get("source")
	in := tms.Text(cmp.Or(name, defaultSource), x.body).With(options)
	switch err := cmp.Or(optionsErr, replaceErr, forceErr); {
	case err != nil:
		return tms.Edit{}, err
	case x.query.Has("source") && strings.TrimSpace(name) == "" || len(name) > maxName:
		return tms.Edit{}, badRequestf("source takes a name of 1 to %d bytes", maxName)
	case replace && name == "":
		return tms.Edit{}, badRequestf("replace needs the parameter source, to say what the body replaces")
	case force:
		in = in.Forced()
	}
	if replace {
		in = in.As(name)
	}
	return tms.TellFrom(in).WarningOfNearMisses(), nil
}

// inputParameters say how to read a body. They are the flags of [option.Input], but that
// a switch is turned off by false, and not by a flag of its own.
var inputParameters = append([]parameter{
	{"format", "the format of the body: " + input.ListFormats() + ", or F.gz (default edn)", text},
	{"predicate", "the predicate of a table's rows, or of whole documents", text},
}, slices.DeleteFunc(flagsOf(option.Input(new(tms.InputOptions))), func(p parameter) bool {
	return p.name == "input-format" || strings.HasPrefix(p.name, "no-")
})...)

// inputOptions returns how to read the body. Nobody sees what a server guesses, so a table must say whether it has a header.
func (x *exchange) inputOptions() (tms.InputOptions, error) {
	if !slices.ContainsFunc(inputParameters, func(p parameter) bool { return x.query.Has(p.name) }) { // as for most transactions, which are spared the flags
		return tms.InputOptions{}, nil
	}
	var o tms.InputOptions
	err := x.query.setFlags(option.Input(&o))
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
