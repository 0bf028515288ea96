package rule

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

// The heads of the forms of contexts.
const (
	InHead      = "set/in"
	WithoutHead = "set/without"
	SeesHead    = "set/sees"
)

// Root is what users call the unnamed context, where a name is needed.
const Root = "root"

// A Verb is what a context does with the object of a [Statement].
type Verb uint8

// The verbs.
const (
	Tells Verb = iota // (set/in C X)
	Hides             // (set/in C (set/without X))
	Sees              // (set/sees C D)
)

// A Statement is a premise about a context.
type Statement struct {
	Context string
	Verb    Verb
	Object  string // the [Form.Key] of X, or the name D
	Form    Form   // X, which has the strength and the position of the form around it
}

// Key returns a text that two facts, or two rules, share exactly when they are the same premise.
func (f *Form) Key() string {
	if f.Rule != nil {
		return f.Rule.Key
	}
	return string(f.AppendLiteral(make([]byte, 0, 64)))
}

// AppendLiteral appends the canonical text of a Fact, or of a Pattern of the root.
func (f *Form) AppendLiteral(dst []byte) []byte {
	if f.Denied {
		return append(edn.AppendAtom(append(dst, "(not "...), f.Atom), ')')
	}
	return edn.AppendAtom(dst, f.Atom)
}

// Statement returns what the form says of a context, or nil if it is of the root.
func (f *Form) Statement() *Statement {
	if f.Rule == nil {
		return nil
	}
	return f.Rule.Statement
}

// In returns the form by which a context tells or hides f. It keeps no pointer into f's atom.
func (f Form) In(context string, verb Verb) Form {
	if f.Rule == nil {
		f.Atom = new(f.Atom.Clone())
	}
	if verb == Hides {
		f.Strength = jtms.Monotonic
	}
	return Statement{context, verb, f.Key(), f}.Told()
}

// Told returns the form that makes a statement.
func (s Statement) Told() Form {
	f := Form{Kind: Contextual, Retract: s.Form.Retract, Strength: s.Form.Strength, Pos: s.Form.Pos}
	if s.Form.Kind == Pattern {
		f.Kind = Pattern
	}
	before, after := s.Around()
	f.Rule = &Rule{Key: before + s.Object + after, Statement: &s}
	return f
}

// Around returns the text that stands before and after the object.
func (s *Statement) Around() (before, after string) {
	switch s.Verb {
	case Tells:
		return "(" + InHead + " " + s.Context + " ", ")"
	case Hides:
		return "(" + InHead + " " + s.Context + " (" + WithoutHead + " ", "))"
	case Sees:
	}
	return "(" + SeesHead + " " + s.Context + " ", ")"
}

// Value returns the statement as a form, without the wrappers of its object.
func (s *Statement) Value() edn.Value {
	symbol := func(text string) edn.Value { return edn.Value{Kind: edn.Symbol, Text: text} }
	var object edn.Value
	switch f := &s.Form; {
	case s.Verb == Sees:
		return edn.NewList(symbol(SeesHead), symbol(s.Context), symbol(s.Object))
	case f.Rule != nil:
		object = f.Rule.Source
	case f.Denied:
		object = edn.NewList(symbol("not"), *f.Atom)
	default:
		object = *f.Atom
	}
	if s.Verb == Hides {
		object = edn.NewList(symbol(WithoutHead), object)
	}
	return edn.NewList(symbol(InHead), symbol(s.Context), object)
}

// CheckContext refuses a text that cannot be the name of a context.
func CheckContext(name string) error {
	v, err := edn.NewSymbol(name)
	if strings.HasPrefix(name, ":") {
		v, err = edn.NewKeyword(name)
	}
	if err != nil {
		v = edn.Value{Kind: edn.String, Text: name}
	}
	return checkContext(&v)
}

func checkContext(name *edn.Value) error {
	switch {
	case strings.HasPrefix(name.Text, "@"):
		return refuse(name, "%s cannot name a context, since @ marks a transaction; choose another name", name.Brief())
	case name.Kind != edn.Symbol && name.Kind != edn.Keyword || isVariable(name):
		return refuse(name, "%s cannot name a context; write a symbol or a keyword", name.Brief())
	case name.Text == Root:
		return refuse(name, "root cannot name a context; a form that is in no context is the root's, and a context that sees no other sees the root")
	}
	return nil
}

// Spread returns forms with a (set/in C X) for each X of one that has several, retracted or not.
// If there is none, it returns the slice that it was given.
func Spread(forms []edn.Value) []edn.Value {
	first := 0
	for first < len(forms) && several(&forms[first]) == nil {
		first++
	}
	if first == len(forms) {
		return forms
	}
	spread := slices.Clone(forms[:first])
	for i := first; i < len(forms); i++ {
		v := &forms[i]
		in := several(v)
		if in == nil || checkContext(&in.Items[1]) != nil { // so that it is refused once
			spread = append(spread, *v)
			continue
		}
		for _, x := range in.Items[2:] {
			one := edn.Value{Kind: edn.List, Pos: x.Pos, Items: []edn.Value{in.Items[0], in.Items[1], x}}
			if in != v {
				one = edn.Value{Kind: edn.List, Pos: x.Pos, Items: []edn.Value{v.Items[0], one}}
			}
			spread = append(spread, one)
		}
	}
	return spread
}

// several returns the set/in with more than one premise that v is or retracts, or nil.
func several(v *edn.Value) *edn.Value {
	if len(v.Items) == 2 && headOf(v) == "retract" {
		v = &v.Items[1]
	}
	if len(v.Items) > 3 && headOf(v) == InHead {
		return v
	}
	return nil
}

// A checker is for a premise of the root, or for its retraction.
type checker func(*edn.Value, *Options, *Form) error

// checkPlaced checks a premise of any context, or of the root.
func checkPlaced(v *edn.Value, opts *Options, out *Form, check checker) error {
	context, head := opts.Context, headOf(v)
	switch {
	case head != InHead && head != SeesHead:
	case context != "":
		return refuse(v, "this input goes into the context %s, and contexts do not nest; give %s in an input of its own", context, head)
	case head == SeesHead:
		return checkSees(v, out)
	case len(v.Items) < 3:
		return refuse(v, "set/in takes a context and at least one premise; write (set/in CONTEXT FORM…)")
	default:
		if err := checkContext(&v.Items[1]); err != nil {
			return err
		}
		if err := needArguments(v, 2, "(set/in CONTEXT FORM), once for each form"); err != nil { // it has not been through Spread
			return err
		}
		context, v = strings.Clone(v.Items[1].Text), &v.Items[2]
	}
	if context == "" {
		return check(v, opts, out)
	}
	verb := Tells
	if headOf(v) == WithoutHead {
		if err := needArguments(v, 1, "(set/without FORM), once for each form"); err != nil {
			return err
		}
		verb, v = Hides, &v.Items[1]
	}
	if head := headOf(v); head == InHead || head == SeesHead {
		return refuse(v, "contexts do not nest; write %s at the top level, and (set/sees C D) for C to inherit from D", head)
	}
	if err := check(v, opts, out); err != nil {
		return err
	}
	*out = out.In(context, verb)
	return nil
}

func checkSees(v *edn.Value, out *Form) error {
	if err := needArguments(v, 2, "(set/sees CONTEXT OTHER), once for each context that it sees"); err != nil {
		return err
	}
	for i := 1; i <= 2; i++ {
		if err := checkContext(&v.Items[i]); err != nil {
			return err
		}
	}
	*out = Statement{strings.Clone(v.Items[1].Text), Sees, strings.Clone(v.Items[2].Text), Form{Strength: jtms.Monotonic}}.Told()
	return nil
}
