package rule

import (
	"iter"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// A join takes the steps of a pattern as conditions. Whatever has a single value in hand takes the same steps here.
// They may add to the table of values, so a reader needs an overlay.

// Terms reads the arguments of an atom that is no part of a rule, and returns the names of their variables too.
func Terms(atom *edn.Value) (terms []Term, names []string, err error) {
	c := newCompiler(edn.Value{}, nil)
	terms = make([]Term, len(atom.Items)-1)
	for i := 0; i < len(terms) && err == nil; i++ {
		terms[i], err = c.term(&atom.Items[i+1])
	}
	return terms, c.rule.Vars, err
}

// Value returns that of a constant, or of a variable among some bindings. It returns value.None if there is none.
func (t Term) Value(values *value.Table, bound []value.ID) value.ID {
	switch {
	case t.Var != NoVar:
		return bound[t.Var]
	case t.Const == nil:
		return value.None
	}
	return values.Intern(t.Const)
}

// Match reports whether a value matches a term, and binds the variables that it can.
func (t Term) Match(values *value.Table, bound []value.ID, v value.ID) bool {
	for range t.Mismatches(values, bound, v) {
		return false
	}
	return true
}

// Mismatches is [Term.Match], but yields each step that gives nothing or another value, and goes on
// with those that do not depend on it. It yields nil if the term as a whole has another value.
func (t Term) Mismatches(values *value.Table, bound []value.ID, v value.ID) iter.Seq[*Part] {
	return func(yield func(*Part) bool) {
		if !t.bind(values, bound, v) {
			yield(nil)
			return
		}
		parts := t.Parts()
		for i := range parts {
			if p := &parts[i]; bound[p.From] != value.None && !p.To.bind(values, bound, p.Take(values, bound[p.From])) && !yield(p) {
				return
			}
		}
	}
}

func (t Term) bind(values *value.Table, bound []value.ID, v value.ID) bool {
	if t.Var != NoVar && bound[t.Var] == value.None {
		bound[t.Var] = v
	}
	return v != value.None && t.Value(values, bound) == v
}

// Take returns what the step gives of a value, or value.None.
func (p *Part) Take(values *value.Table, from value.ID) value.ID {
	args := append(make([]value.ID, 0, 3), from)
	for _, arg := range p.Args {
		args = append(args, values.Intern(arg.Const))
	}
	if v, err := values.Apply(p.Func, args); err == nil {
		return v
	}
	return value.None
}
