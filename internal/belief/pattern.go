package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Pattern is a literal over interned values. It need have no row, nor even a relation.
type Pattern struct {
	Name   value.ID
	Denied bool
	Args   []value.ID // value.None for one that is open: a variable, or a collection that holds one
	Vars   []string   // by argument, the names of the variables; one with no name is _

	shapes *shapes // nil unless some open argument is a collection
}

// shapes has the open arguments of a pattern as they were written.
type shapes struct {
	Bindings
	terms []rule.Term // by argument
}

// anything is the term of an argument that was not open, should it be opened.
var anything = rule.Term{Var: rule.NoVar}

// Parse returns the pattern of an atom that has been checked.
func (v *View) Parse(denied bool, atom *edn.Value) Pattern {
	p, _ := parse(v.Values.Intern, func() *value.Table { return v.Values }, denied, atom)
	return p
}

// Known is [View.Parse] for one who has no view. It returns false if some constant is in no
// sentence, so that nothing can match. The pattern is good until the base is given another value.
func (b *Base) Known(denied bool, atom *edn.Value) (Pattern, bool) {
	return parse(b.Interned.Lookup, b.Interned.Overlay, denied, atom)
}

func parse(intern func(*edn.Value) value.ID, overlay func() *value.Table, denied bool, atom *edn.Value) (p Pattern, known bool) {
	args, shaped := atom.Items[1:], false
	p, known = Pattern{Name: intern(&atom.Items[0]), Denied: denied, Args: make([]value.ID, len(args)), Vars: make([]string, len(args))}, true
	for i := range args {
		switch {
		case rule.IsGround(&args[i]):
			p.Args[i] = intern(&args[i])
			known = known && p.Args[i] != value.None
		case args[i].Kind == edn.Symbol:
			p.Vars[i] = args[i].Text
		default:
			shaped = true
		}
	}
	if shaped {
		terms, names, _ := rule.Terms(atom)
		p.keepShapes(Bindings{Names: names, Values: make([]value.ID, len(names)), table: overlay()}, terms)
	}
	return p, known
}

func (p *Pattern) keepShapes(b Bindings, terms []rule.Term) {
	p.shapes = &shapes{b, slices.Clone(terms)}
	for i, v := range p.Args {
		if v != value.None {
			p.shapes.terms[i] = anything
		}
	}
}

// Pattern returns a literal with its values in place.
func (b Bindings) Pattern(l *rule.Literal) Pattern {
	p := Pattern{Name: b.table.Intern(l.Pred), Denied: l.Denied, Args: make([]value.ID, len(l.Args)), Vars: make([]string, len(l.Args))}
	shaped := false
	for i, t := range l.Args {
		if p.Args[i] = b.onlyMatch(t, t.Parts()); p.Args[i] == value.None {
			p.Vars[i], shaped = b.Names[t.Var], shaped || t.Shape != nil
		}
	}
	if shaped {
		p.keepShapes(b.Clone(), l.Args)
	}
	return p
}

// onlyMatch returns the one value that can match a term, which some of parts take apart, or value.None.
// A map in a pattern has many, since it may have more keys.
func (b Bindings) onlyMatch(t rule.Term, parts []rule.Part) value.ID {
	if v := b.Value(t); v != value.None {
		return v
	}
	elements, build, complete := []value.ID(nil), value.MakeList, false
	for _, part := range parts {
		if part.From != t.Var {
			continue
		}
		if part.Func == value.After {
			build = value.Prepend
		}
		complete = part.Func == value.After || part.Func == value.AtIndex && part.Args[1].Const.Int > 0
		elements = append(elements, b.onlyMatch(part.To, parts))
	}
	if complete {
		if v, err := b.table.Apply(build, elements); err == nil {
			return v
		}
	}
	return value.None
}

// With returns p with another value for one argument, which value.None leaves open.
func (p Pattern) With(i int, v value.ID) Pattern {
	p.Args = slices.Clone(p.Args)
	p.Args[i] = v
	return p
}

// Named returns p with another predicate.
func (p Pattern) Named(name value.ID) Pattern {
	p.Name = name
	return p
}

// Open returns the pattern that every sentence of p's predicate and sign matches, at some arity.
func (p Pattern) Open(arity int) Pattern {
	return Pattern{Name: p.Name, Denied: p.Denied, Args: make([]value.ID, arity)}
}

// Picking returns p with the arguments at some columns, and _ for a negative one.
func (p Pattern) Picking(columns []int) Pattern {
	q, terms := p.Open(len(columns)), slices.Repeat([]rule.Term{anything}, len(columns))
	q.Vars = make([]string, len(columns))
	for i, column := range columns {
		if column >= 0 {
			q.Args[i], q.Vars[i], terms[i] = p.Args[column], p.Variable(column), p.term(column)
		}
	}
	if p.shapes != nil {
		q.keepShapes(p.shapes.Bindings, terms)
	}
	return q
}

// term returns an open argument of a pattern that has shapes, and otherwise [anything].
func (p Pattern) term(i int) rule.Term {
	if p.shapes == nil || p.Args[i] != value.None {
		return anything
	}
	return p.shapes.terms[i]
}

// Shaped reports whether an open argument of p is a collection.
func (p Pattern) Shaped() bool {
	for i := range p.Args {
		if p.term(i).Shape != nil {
			return true
		}
	}
	return false
}

// Built returns p with the least collection that each of its shapes matches. A variable that is not bound takes some
// value or, if that is value.None, leaves its collection open.
func (p Pattern) Built(filler value.ID) Pattern {
	for i := range p.Args {
		if shape := p.term(i).Shape; shape != nil {
			if v := p.shapes.least(*shape.Source, filler); rule.IsGround(&v) {
				p = p.With(i, p.shapes.table.Intern(&v))
			}
		}
	}
	return p
}

func (s *shapes) least(v edn.Value, filler value.ID) edn.Value {
	if v.Kind == edn.Symbol && !rule.IsGround(&v) {
		if i := slices.Index(s.Names, v.Text); v.Text != "_" && i >= 0 && s.Values[i] != value.None {
			return s.table.Value(s.Values[i])
		} else if filler != value.None {
			return s.table.Value(filler)
		}
		return v
	}
	source := v
	v.Items = seq.Map(v.Items, func(item edn.Value) edn.Value { return s.least(item, filler) })
	v = spliced(v, &source)
	if n := len(v.Items) - 2; v.IsSequence() && n >= 0 && v.Items[n].Kind == edn.Symbol && v.Items[n].Text == "&" {
		v.Items = v.Items[:n] // nothing is known of the rest
	}
	return v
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
	if p.shapes == nil {
		return true
	}
	b := p.shapes.Clone()
	for i, v := range args {
		if t := p.term(i); t != anything && v != value.Failed && !b.match(t, v) {
			return false
		}
	}
	return true
}

// A printer appends a value: whole, abridged, or as a key to order by.
type printer func(dst []byte, values *value.Table, id value.ID) []byte

func whole(dst []byte, values *value.Table, id value.ID) []byte { return values.Append(dst, id) }

func (appendValue printer) literal(dst []byte, values *value.Table, p *Pattern) []byte {
	if p.Denied {
		dst = append(dst, "(not "...)
	}
	dst = values.Append(append(dst, '('), p.Name)
	for i, arg := range p.Args {
		switch dst = append(dst, ' '); {
		case arg != value.None:
			dst = appendValue(dst, values, arg)
		case p.term(i).Shape != nil:
			dst = append(dst, p.shapes.PatternText(p.term(i))...)
		default:
			dst = append(dst, p.Variable(i)...)
		}
	}
	if p.Denied {
		dst = append(dst, ')')
	}
	return append(dst, ')')
}

// Print returns a pattern as printed, with its large values abridged.
func (v *View) Print(p Pattern) string {
	return string(printer(abridge.Append).literal(nil, v.Values, &p))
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
