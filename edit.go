package tms

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise/ledger"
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
	source  string
	retract bool
	class   Class // for sentences; Out if unmarked

	text      string
	args      []any
	sentences []Sentence
	input     *Input

	forgotten []string
	final     bool // no more is to be told

	parts     []part
	undo      *ledger.Undo // that the parts belong to
	checkedBy *config      // of the parts
}

// A part is checked forms of one source.
type part struct {
	source string
	forms  []rule.Form
}

// kept returns a form that outlasts the batch that it was read in.
func kept(f rule.Form) rule.Form {
	if f.Rule == nil {
		f.Atom = new(f.Atom.Clone())
	}
	return f
}

// Tell tells the forms of text. The symbols $1, $2 and so on stand for args, each as by
// [ValueOf]. An argument is only ever a value: never a predicate, a variable or a form.
// For text that is not the program's own, use [TellFrom] and [Text].
func Tell(text string, args ...any) Edit { return Edit{text: text, args: args} }

// Retract retracts the forms of text, with args as in [Tell]. A literal with variables
// stands for the told facts that match it.
func Retract(text string, args ...any) Edit { return Edit{retract: true, text: text, args: args} }

// TellFacts tells sentences, as facts with no set/ wrapper.
func TellFacts(sentences ...Sentence) Edit { return Edit{sentences: sentences} }

// TellFactsAt tells sentences at a strength.
func TellFactsAt(strength Class, sentences ...Sentence) Edit {
	return Edit{class: strength, sentences: sentences}
}

// RetractFacts retracts sentences, at whatever strength they were told.
func RetractFacts(sentences ...Sentence) Edit { return Edit{retract: true, sentences: sentences} }

// TellFrom applies the forms of an input. Readers of the engine wait while it is read,
// so take a slow stream into memory first.
func TellFrom(in Input) Edit { return Edit{input: &in} }

// RetractFrom retracts each form of an input.
func RetractFrom(in Input) Edit { return Edit{retract: true, input: &in} }

// From returns the edit under the name of a source, which errors and explanations cite.
// Sentences count as one line each. An engine keeps every name, so use few.
func (e Edit) From(source string) Edit {
	if e.source = source; e.input != nil {
		e.input = new(*e.input)
		e.input.Name = source
	}
	return e
}

func (e *Edit) name() string {
	if e.source == "" {
		return "edit"
	}
	return e.source
}

// checkEdit returns the forms of an edit that has no input, and adds its faults to found.
func (c *config) checkEdit(ctx context.Context, e *Edit, found *faults) ([]part, error) {
	if e.checkedBy != nil && e.checkedBy != c {
		return nil, refusef("this edit undoes a transaction of another engine; apply it there")
	} else if e.checkedBy != nil {
		return e.parts, nil
	}
	values, err := c.parse(e.text, e.args)
	if err != nil {
		return nil, found.add(inputError(e.name(), err))
	}
	forms := make([]rule.Form, len(values)+len(e.sentences))
	for i := range forms {
		if ctx.Err() != nil {
			return nil, cancelled(ctx)
		}
		if i < len(values) {
			err = c.checkForm(&values[i], e.retract, &forms[i])
		} else {
			err = c.checkFact(e, i, &forms[i])
		}
		if err == nil {
			continue
		}
		if err = found.add(inputError(e.name(), err)); err != nil {
			return nil, err
		}
	}
	return []part{{e.name(), slices.DeleteFunc(forms, func(f rule.Form) bool { return f.Kind == rule.Settle })}}, nil
}

func (c *config) checkForm(v *edn.Value, retract bool, out *rule.Form) error {
	err := rule.Check(v, &c.check, out)
	if err != nil && retract && rule.CheckRetracted(v, &c.check, out) == nil { // a pattern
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

func (c *config) checkFact(e *Edit, i int, out *rule.Form) error {
	pos := edn.Pos{Line: int32(i + 1)}
	if err := c.checkSentence(e.sentences[i], pos, out); err != nil {
		return err
	}
	switch out.Retract, out.Pos = e.retract, pos; {
	case e.class == jtms.Out:
	case e.class > Monotonic:
		return edn.Errorf(pos, "%d is not a class; use Default, Priority or Monotonic", uint8(e.class))
	case out.Declaration != rule.NoDeclaration && e.class != Monotonic:
		return edn.Errorf(pos, "a declaration is always :monotonic; tell %s with TellFacts", out.Atom.Brief())
	default:
		out.Strength = e.class
	}
	return nil
}

// parse returns the forms of text, with args in place of $1, $2 and so on.
func (c *config) parse(text string, args []any) ([]edn.Value, error) {
	if text == "" && len(args) == 0 {
		return nil, nil
	}
	forms, err := edn.Parse(text, c.read)
	if err != nil {
		return nil, err
	}
	return forms, c.bind(forms, args)
}

// parseBound is parse for exactly one form.
func (c *config) parseBound(text string, args []any) (*edn.Value, error) {
	form, err := parseOne(text, c.read)
	if err != nil {
		return nil, err
	}
	return form, c.bind([]edn.Value{*form}, args)
}

func (c *config) bind(forms []edn.Value, args []any) error {
	b := binder{config: c, args: args, used: make([]bool, len(args))}
	for i := range forms {
		if err := b.within(&forms[i]); err != nil {
			return err
		}
	}
	if i := slices.Index(b.used, false); i >= 0 {
		return edn.Errorf(edn.Pos{}, "the text has no $%d for its argument; use every argument", i+1)
	}
	return nil
}

type binder struct {
	*config
	args []any
	used []bool
}

// within binds the parameters among v's items. It recurses no deeper than the reader let v nest.
func (b *binder) within(v *edn.Value) (err error) {
	for i := range v.Items {
		item := &v.Items[i]
		n, isParameter := parameter(item)
		switch pos := item.Pos; {
		case !isParameter:
			err = b.within(item)
		case i == 0 && v.Kind == edn.List:
			err = edn.Errorf(pos, "%s is a value, and cannot start a list; use Atom for a predicate that varies", item.Text)
		case n > len(b.args):
			err = edn.Errorf(pos, "%s has no argument; give one after the text", item.Text)
		default:
			*item, err = b.argument(b.args[n-1])
			item.Pos, b.used[n-1], err = pos, true, at(pos, err)
		}
		if err != nil {
			return err
		}
	}
	if len(b.args) == 0 {
		return nil
	}
	return v.CheckMembers()
}

func parameter(v *edn.Value) (n int, ok bool) {
	digits, ok := strings.CutPrefix(v.Text, "$")
	if !ok || v.Kind != edn.Symbol {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil && n > 0
}

func (c *config) argument(x any) (edn.Value, error) {
	v, err := ValueOf(x)
	if err != nil {
		return edn.Value{}, err
	}
	return c.admit(v)
}

// at gives the error of a Go value, if any, the position of its use.
func at(pos edn.Pos, err error) error {
	if err == nil {
		return nil
	}
	placed := edn.Error{Msg: err.Error()}
	if e, ok := errors.AsType[*edn.Error](err); ok {
		placed = *e
	}
	placed.Pos = pos
	return &placed
}
