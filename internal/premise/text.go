package premise

// A premise is stored as its text, and an engine with a database is only ever told what
// that text reads back as. So the process that writes, those that follow it and those that
// open the database later cannot disagree. The texts and keys here are part of the format.

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// AppendForm appends a fact in its canonical text, or a rule as it was written, with
// its name. Neither has its strength.
func AppendForm(dst []byte, f *rule.Form) []byte {
	switch {
	case f.Rule == nil:
		return f.AppendLiteral(dst)
	case isOwnKey(f):
		return append(dst, f.Rule.Key...)
	case f.Rule.Statement != nil:
		before, after := f.Rule.Statement.Around()
		return append(AppendForm(append(dst, before...), &f.Rule.Statement.Form), after...)
	case f.Rule.Name == "":
		return edn.AppendAsWritten(dst, &f.Rule.Source)
	}
	name, err := edn.NewSymbol(f.Rule.Name)
	if err != nil || name.Text == "_" || name.Text[0] == '?' {
		name = edn.Value{Kind: edn.String, Text: f.Rule.Name}
	}
	dst = edn.Append(append(dst, "(set/name "...), &name)
	return append(edn.AppendAsWritten(append(dst, ' '), &f.Rule.Source), ')')
}

// isOwnKey reports whether a form is a fact, or a statement of a context that holds no rule.
func isOwnKey(f *rule.Form) bool {
	return f.Rule == nil || f.Rule.Statement != nil && f.Rule.Statement.Form.Rule == nil
}

// KeyOf returns the key of a rule, in a context or not, or "" for a form whose text is its key. It ends with
// the host functions that the rule calls, since without them it would read as another rule.
func KeyOf(f *rule.Form) string {
	if isOwnKey(f) {
		return ""
	}
	var hosts []string
	branches := f.Rule.Branches
	if said := f.Statement(); said != nil {
		branches = said.Form.Rule.Branches
	}
	for _, branch := range branches {
		hosts = hostsOf(hosts, branch)
	}
	slices.Sort(hosts)
	return Key(strings.Join(append([]string{f.Rule.Key}, slices.Compact(hosts)...), " "))
}

func hostsOf(hosts []string, items []rule.Item) []string {
	var visit func(e *rule.Expr)
	visit = func(e *rule.Expr) {
		if e.Host != "" {
			hosts = append(hosts, e.Host)
		}
		for i := range e.Args {
			visit(&e.Args[i])
		}
	}
	for i := range items {
		visit(&items[i].Expr)
		hosts = hostsOf(hosts, items[i].Goal)
	}
	return hosts
}

// AppendAtStrength appends the text of a premise in the wrapper that gives it a strength, inside any set/in.
func AppendAtStrength(dst, text []byte, strength jtms.Class) []byte {
	if rest, placed := bytes.CutPrefix(text, []byte("("+rule.InHead+" ")); placed {
		inner := len(text) - len(rest) + bytes.IndexByte(rest, ' ') + 1
		return append(AppendAtStrength(append(dst, text[:inner]...), text[inner:len(text)-1], strength), ')')
	}
	if n, isPriority := strength.Priority(); isPriority {
		dst = strconv.AppendInt(append(dst, "(set/priority "...), int64(n), 10)
	} else {
		dst = append(append(dst, "(set/"...), strength.String()...)
	}
	return append(append(append(dst, ' '), text...), ')')
}

// AddForm appends the edit that a checked form makes. It uses scratch, and returns it.
func (c *Change) AddForm(input int, f *rule.Form, scratch []byte) []byte {
	e := Edit{Key: KeyOf(f), Input: int32(input), Line: f.Pos.Line, Column: f.Pos.Column, Strength: uint8(f.Strength)}
	if f.Kind == rule.Pattern {
		e.Op = RetractMatching
	} else if f.Retract {
		e.Op = Retract
	}
	scratch = AppendForm(scratch[:0], f)
	c.Add(e, scratch)
	return scratch
}

// unlimited suits a text that has passed the limits on input once.
var unlimited = edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt32}

// ErrUnreadable says that the text of an edit is not one form.
var ErrUnreadable = errors.New("it does not read as one form")

// An EditError says that an edit does not read back as the form that made it.
type EditError struct {
	Input string
	Pos   edn.Pos
	Err   error
}

func (e *EditError) Error() string { return e.Err.Error() }

// A Reader turns edits back into forms, in memory that it uses again and again.
type Reader struct {
	batch edn.Batch
	forms []rule.Form
}

// Read gives visit the forms of a change in order, in runs that have one input and are all
// resets or none. They are valid only during the call. Its own error is an [*EditError].
func (r *Reader) Read(c *Change, check rule.Options, visit func(input string, reset bool, forms []rule.Form) error) error {
	if len(c.Edits) == 0 {
		return nil
	}
	check.MaxItems, check.MaxBranches = math.MaxInt32, math.MaxInt32
	reader := edn.NewReader(bytes.NewReader(c.Text), unlimited)
	fail := func(e *Edit, err error) error {
		return &EditError{c.Inputs[e.Input].Name, edn.Pos{Line: e.Line, Column: e.Column}, err}
	}
	for edits := c.Edits; len(edits) > 0; {
		err := reader.Fill(&r.batch)
		values := r.batch.Forms
		if err != nil || len(values) > len(edits) {
			return fail(&edits[0], ErrUnreadable)
		}
		r.forms = slices.Grow(r.forms[:0], len(values))[:len(values)]
		start := 0
		for i := range values {
			e := &edits[i]
			if err := e.restore(&values[i], &check, &r.forms[i]); err != nil {
				return fail(e, err)
			}
			if i+1 == len(values) || edits[i+1].Input != e.Input || (edits[i+1].Op == Reset) != (e.Op == Reset) {
				if err := visit(c.Inputs[e.Input].Name, e.Op == Reset, r.forms[start:i+1]); err != nil {
					return err
				}
				start = i + 1
			}
		}
		edits = edits[len(values):]
	}
	return nil
}

func (e *Edit) restore(v *edn.Value, check *rule.Options, f *rule.Form) error {
	if v.Pos = (edn.Pos{Line: e.Line, Column: e.Column}); e.Op == RetractMatching {
		return rule.CheckRetracted(v, check, f)
	}
	if e.Key != "" {
		placeItems(v)
	}
	if err := rule.Check(v, check, f); err != nil {
		return err
	}
	if f.Kind == rule.Settle || !isOwnKey(f) && KeyOf(f) != e.Key {
		return fmt.Errorf("it is %s", v.Brief())
	}
	f.Strength, f.Retract = jtms.Class(e.Strength), e.Op == Retract
	return nil
}

// placeItems gives every part of a form the position of the whole, which is all that is stored.
func placeItems(v *edn.Value) {
	for i := range v.Items {
		v.Items[i].Pos = v.Pos
		placeItems(&v.Items[i])
	}
}
