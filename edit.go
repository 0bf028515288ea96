package tms

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/jtms"
)

// A Class is the strength of a premise or a belief. A greater one is stronger.
type Class = jtms.Class

// The weakest and the strongest class. Those of [Priority] lie between them.
const (
	Default   = jtms.Default
	Monotonic = jtms.Monotonic
)

// Priority returns the class of (set/priority n …). It panics unless n is from 1 to 250.
func Priority(n int) Class { return jtms.Priority(n) }

// An Edit is part of a transaction: some forms to tell or to retract. Making one
// checks nothing, and the transaction reports its faults. A (settle) in an edit does
// nothing, since a transaction is one step. The zero Edit is empty.
type Edit struct {
	edit load.Edit // without the parts of its text and sentences

	source    string
	args      []any
	sentences []Sentence
	class     Class      // for sentences; Out if unmarked
	final     bool       // no more is to be told
	wary      bool       // near misses are to be warned of
	undoes    *kb.Config // of the engine whose transaction it undoes, or nil
}

// Tell tells the forms of text. The symbols $1, $2 and so on stand for args, each as by
// [ValueOf]. An argument is only ever a value: never a predicate, a variable or a form.
// For text that is not the program's own, use [TellFrom] and [Text].
func Tell(text string, args ...any) Edit { return Edit{edit: load.Edit{Text: text}, args: args} }

// Retract retracts the forms of text, with args as in [Tell]. A literal with variables
// stands for the told facts that match it.
func Retract(text string, args ...any) Edit {
	return Edit{edit: load.Edit{Retract: true, Text: text}, args: args}
}

// TellFacts tells sentences, as facts with no set/ wrapper.
func TellFacts(sentences ...Sentence) Edit { return Edit{sentences: sentences} }

// TellFactsAt tells sentences at a strength.
func TellFactsAt(strength Class, sentences ...Sentence) Edit {
	return Edit{class: strength, sentences: sentences}
}

// RetractFacts retracts sentences, at whatever strength they were told.
func RetractFacts(sentences ...Sentence) Edit {
	return Edit{edit: load.Edit{Retract: true}, sentences: sentences}
}

// TellFrom applies the forms of an input. Readers of the engine wait while it is read,
// so take a slow stream into memory first.
func TellFrom(in Input) Edit { return Edit{edit: load.Edit{Input: new(in.internal())}} }

// RetractFrom retracts each form of an input.
func RetractFrom(in Input) Edit {
	return Edit{edit: load.Edit{Retract: true, Input: new(in.internal())}}
}

// Forget withdraws all that some sources have told. What they retracted stays retracted. A
// file's source may also be given by its path, or by its last element if no other has that.
func Forget(sources ...string) Edit { return Edit{edit: load.Edit{Forgotten: sources}} }

// RefuseNearMisses returns an edit for [Engine.WhatIf] alone, which is then refused if there
// would be any [View.NearMisses] with its other edits.
func RefuseNearMisses() Edit { return Edit{final: true} }

// WarningOfNearMisses returns the edit, and has its transaction warn of any [View.NearMisses]
// in the rules that it adds. A transaction that adds only facts does no more work.
func (e Edit) WarningOfNearMisses() Edit {
	e.wary = true
	return e
}

// From returns the edit under the name of a source, which errors and explanations cite.
// Sentences count as one line each. An engine keeps every name, so use few.
func (e Edit) From(source string) Edit {
	e.source = source
	if e.edit.Input != nil {
		e.edit.Input = new(*e.edit.Input)
		e.edit.Input.Name = source
	}
	return e
}

// check returns the forms of an edit that has no input, and adds their faults to found.
func (e *Edit) check(ctx context.Context, c *kb.Config, found *fault.List) ([]kb.Part, error) {
	name := cmp.Or(e.source, "edit")
	switch {
	case e.undoes != nil && e.undoes != c:
		return nil, fault.Refusef("this edit undoes a transaction of another engine; apply it there")
	case e.edit.Context != "" && (e.undoes != nil || e.edit.Forgotten != nil):
		return nil, fault.Refusef("an edit that undoes a transaction or forgets a source has no context; give it without In")
	case e.undoes != nil:
		return e.edit.Parts, nil
	}
	checking, err := load.CheckingIn(c, e.edit.Context)
	if err != nil {
		return nil, fault.In("", err)
	}
	values, err := parse(c.Reading, e.edit.Text, e.args, !e.edit.Retract)
	if err != nil {
		return nil, found.Take(fault.In(name, err))
	}
	values = rule.Spread(values)
	forms := make([]rule.Form, len(values)+len(e.sentences))
	for i := range forms {
		if ctx.Err() != nil {
			return nil, fault.Cancelled(ctx)
		}
		if i < len(values) {
			err = load.CheckForm(&values[i], checking, e.edit.Retract, &forms[i])
		} else {
			err = e.checkFact(c, i, &forms[i])
		}
		if err == nil {
			continue
		}
		if err = found.Take(fault.In(name, err)); err != nil {
			return nil, err
		}
	}
	return []kb.Part{{Source: name, Forms: slices.DeleteFunc(forms, func(f rule.Form) bool { return f.Kind == rule.Settle })}}, nil
}

func (e *Edit) checkFact(c *kb.Config, i int, out *rule.Form) error {
	pos := edn.Pos{Line: int32(i + 1)}
	if err := e.sentences[i].check(c, pos, out); err != nil {
		return err
	}
	out.Retract, out.Pos = e.edit.Retract, pos
	switch {
	case e.class == jtms.Out:
	case e.class > Monotonic:
		return edn.Errorf(pos, "%d is not a class; use Default, Priority or Monotonic", uint8(e.class))
	case out.Declaration != rule.NoDeclaration && e.class != Monotonic:
		return edn.Errorf(pos, "a declaration is always :monotonic; tell %s with TellFacts", out.Atom.Brief())
	default:
		out.Strength = e.class
	}
	if e.edit.Context != "" {
		*out = out.In(e.edit.Context, rule.Tells)
	}
	return nil
}

// An Input is a file or stream of premises: EDN forms, entity maps and datoms, a table,
// JSON or YAML, any of them gzipped. It is opened when its turn comes to be read.
type Input struct {
	// Name is what errors and explanations cite. Its extension gives the format, and
	// the rest of its last element the predicate of a table.
	Name    string
	Options InputOptions

	rest load.Input // all but those two
}

// InputOptions say how to read an input. The zero value works it out from the name
// and the first rows. Predicate aside, a format ignores the options of the others.
type InputOptions struct {
	Format   string // edn, csv, tsv, facts, json, jsonl or yaml, with or without .gz
	Encoding string // a WHATWG label; a byte-order mark overrides it, and "" is UTF-8

	Predicate string // of a table's rows; for JSON or YAML, each document D is then the one fact (Predicate D)
	Delimiter rune   // one ASCII character
	Decimal   rune   // '.' or ','
	Header    bool   // the first row is the header, whatever it looks like
	NoHeader  bool   // the first row is data
	Skip      int    // lines to pass over at the top of a table
	Ragged    bool   // pad short rows with nil, and keep long rows whole
	Total     bool   // the last row is a total, and is passed over
	NoTotal   bool   // the last row is data, even if it is the sum of the others
	Distinct  bool   // rows, and elements of an attribute, that repeat are meant to count once
}

func (in Input) internal() load.Input {
	o := &in.Options
	in.rest.Name, in.rest.Options = in.Name, input.Options{
		Format: o.Format, Encoding: o.Encoding, Predicate: o.Predicate, Delimiter: o.Delimiter, Decimal: o.Decimal,
		Header: o.Header, NoHeader: o.NoHeader, Skip: o.Skip, Ragged: o.Ragged, Total: o.Total, NoTotal: o.NoTotal, Distinct: o.Distinct,
	}
	return in.rest
}

// File returns the input that reads the file at path.
func File(path string) Input {
	stat := func() (fs.FileInfo, error) { return os.Stat(path) }
	return Input{Name: path, rest: load.Input{Path: path, Stat: stat, Open: func() (io.Reader, io.Closer, error) {
		f, err := os.Open(path)
		return f, f, err
	}}}
}

// FSFile returns the input that reads the named file of fsys.
func FSFile(fsys fs.FS, name string) Input {
	stat := func() (fs.FileInfo, error) { return fs.Stat(fsys, name) }
	return Input{Name: name, rest: load.Input{Stat: stat, Open: func() (io.Reader, io.Closer, error) {
		f, err := fsys.Open(name)
		return f, f, err
	}}}
}

// Text returns the input that reads text.
func Text(name, text string) Input { return Input{Name: name, rest: load.Text(text)} }

// Reader returns the input that reads r, such as standard input, and does not close it.
// A load that ends early does not wait for a call of Read that is blocked: that call
// lingers until r gives it something, which is dropped.
func Reader(name string, r io.Reader) Input {
	return Input{Name: name, rest: load.Input{Open: func() (io.Reader, io.Closer, error) { return r, nil, nil }}}
}

// With returns the input with other options.
func (in Input) With(o InputOptions) Input {
	in.Options = o
	return in
}

// As returns the input as the whole of the source with a name. Loading it applies what differs
// from that source's last load: a premise that it no longer tells goes, unless another source
// tells it too, and a form that it had before is not applied again. Several inputs of one
// transaction may share a source. Explanations cite the source.
//
// In an engine from [Open], or with [Options.ReloadFiles], a regular [File] is a source in this
// way already, and is known by its path. Other inputs only add.
func (in Input) As(source string) Input {
	in.rest.Source, in.rest.Cited = source, false
	return in
}

// Replacing is [Input.As] for an input that is no file, and that explanations cite by its own name.
func (in Input) Replacing(source string) Input {
	in.rest.Path, in.rest.Source, in.rest.Cited = "", source, true
	return in
}

// OfFile returns the input as the source that a [File] at path is, for a caller that opens the file its own way.
func (in Input) OfFile(path string) Input {
	in.rest.Path, in.rest.Source = path, ""
	return in
}

// Forced returns an input that may replace its source even though it is empty, would remove
// most of it, or is a table with another header. Otherwise each of those is refused.
func (in Input) Forced() Input {
	in.rest.Force = true
	return in
}

// An InputSummary says what was made of an input, so that nothing is dropped or retyped silently.
type InputSummary struct {
	Name     string
	Format   string // edn, csv, tsv, facts, json, jsonl or yaml
	Rows     int    // rows of a table, whole documents, or top-level entities and datoms
	Entities int    // entity maps, nested ones included

	Predicate string // of a table, or of whole documents

	// For tables.
	Header       []string // nil when no row was taken as the header
	HeaderLine   int
	Delimiter    rune
	DecimalComma bool
	Skipped      int // lines passed over at the top
	Blank        int // blank rows passed over

	// Description says all that in one line. It is empty for a file of plain forms.
	Description string
}

func summaryOf(s audit.Input) InputSummary {
	return InputSummary{
		s.Name, s.Format, s.Rows, s.Entities,
		s.Predicate, s.Header, s.HeaderLine, s.Delimiter, s.DecimalComma, s.Skipped, s.Blank, s.String(),
	}
}
