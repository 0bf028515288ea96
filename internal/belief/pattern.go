package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Pattern is a literal over interned values. It need have no row, nor even a relation.
type Pattern struct {
	Name   value.ID
	Denied bool
	Args   []value.ID // value.None for a variable
	Vars   []string   // by argument, the names of those; one with no name is _
}

// Parse returns the pattern of an atom, with values from intern. An argument with a variable anywhere
// in it is left open. It returns false if intern does not know some constant, so that nothing can match.
func Parse(intern func(*edn.Value) value.ID, denied bool, atom *edn.Value) (p Pattern, known bool) {
	args := atom.Items[1:]
	p, known = Pattern{intern(&atom.Items[0]), denied, make([]value.ID, len(args)), make([]string, len(args))}, true
	for i := range args {
		if rule.IsGround(&args[i]) {
			p.Args[i] = intern(&args[i])
			known = known && p.Args[i] != value.None
		} else if args[i].Kind == edn.Symbol {
			p.Vars[i] = args[i].Text
		}
	}
	return p, known
}

// With returns p with another value for one argument, which value.None leaves open.
func (p Pattern) With(i int, v value.ID) Pattern {
	p.Args = slices.Clone(p.Args)
	p.Args[i] = v
	return p
}

// Named returns p with another predicate.
func (p Pattern) Named(name value.ID) Pattern { return Pattern{name, p.Denied, p.Args, p.Vars} }

// Open returns the pattern that every sentence of p's predicate and sign matches, at some arity.
func (p Pattern) Open(arity int) Pattern {
	return Pattern{p.Name, p.Denied, make([]value.ID, arity), nil}
}

// Ground reports whether p has no variable.
func (p Pattern) Ground() bool { return !slices.Contains(p.Args, value.None) }

// Variable returns the name of an open argument.
func (p Pattern) Variable(i int) string {
	if i >= len(p.Vars) || p.Vars[i] == "" {
		return "_"
	}
	return p.Vars[i]
}

// Fits reports whether args are an instance of p. What failed to compute fits anything.
func (p Pattern) Fits(args []value.ID) bool {
	for i, v := range args {
		want := p.Args[i]
		if want == value.None && p.Variable(i) != "_" {
			want = args[slices.Index(p.Vars, p.Vars[i])]
		}
		if v != want && v != value.Failed && want != value.None && want != value.Failed {
			return false
		}
	}
	return true
}

func appendLiteral(dst []byte, values *value.Table, p *Pattern) []byte {
	if p.Denied {
		dst = append(dst, "(not "...)
	}
	dst = values.Append(append(dst, '('), p.Name)
	for i, arg := range p.Args {
		if arg == value.None {
			dst = append(append(dst, ' '), p.Variable(i)...)
		} else {
			dst = values.Append(append(dst, ' '), arg)
		}
	}
	if p.Denied {
		dst = append(dst, ')')
	}
	return append(dst, ')')
}

// like yields the node of each row that fits a pattern, whatever its label.
func (b *Base) like(p Pattern) iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		rel := b.Relation(p)
		if rel == nil {
			return
		}
		for row := range rel.Like(p.Args) {
			if p.Fits(rel.Args(row)) && !yield(rel.Node(row)) {
				return
			}
		}
	}
}
