package rule

import (
	"bytes"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// A pattern is compiled to a nameless variable for the whole collection, and the steps that take it apart.
// Where a pattern builds a value instead, it is compiled to the calls that put one together.

// Shape is a pattern: an argument that holds a variable and is none.
type Shape struct {
	Source *edn.Value
	Parts  []Part // each after the one that gives its From
}

// Part says that (Func From Args…) gives To. Where it gives nothing, the pattern does not match.
type Part struct {
	Func value.Func // value.AtKey, AtIndex, After or AsMap
	From Var
	Args []Term // constants: a key; an index and a length, negated if that is only the least; or a count
	To   Term   // a nameless variable if there is more of the pattern inside

	Source *edn.Value // the part of the pattern that To stands for
}

// Parts returns the steps that take a term apart, or none if it is no pattern.
func (t Term) Parts() []Part {
	if t.Shape == nil {
		return nil
	}
	return t.Shape.Parts
}

// shaped marks the place of a collection that holds a variable.
const shaped Var = -2

// term reads a variable, a constant or a pattern.
func (c *compiler) term(v *edn.Value) (Term, error) {
	if t, ok := c.simple(v); ok {
		return t, nil
	}
	t := Term{Var: c.nameless(), Shape: &Shape{Source: v}}
	return t, c.takeApart(t.Shape, t.Var, v)
}

// simple reads a variable or a constant.
func (c *compiler) simple(v *edn.Value) (Term, bool) {
	switch {
	case isVariable(v):
		return Term{Var: c.variable(v)}, true
	case IsGround(v):
		c.places[v] = NoVar
		return Term{Var: NoVar, Const: v}, true
	}
	c.places[v] = shaped
	return noTerm, false
}

func (c *compiler) nameless() Var {
	c.rule.Vars = append(c.rule.Vars, "_")
	return Var(len(c.rule.Vars) - 1)
}

func integer(n int) Term { return Term{Var: NoVar, Const: &edn.Value{Kind: edn.Int, Int: int64(n)}} }

// takeApart adds the steps that match the collection in a variable against v.
func (c *compiler) takeApart(s *Shape, from Var, v *edn.Value) error {
	elements, rest, err := split(v)
	step := func(f value.Func, to *edn.Value, args ...Term) {
		t, ok := c.simple(to)
		inner := !ok || holdsMap(to) // at every depth, a map may have more keys
		if inner {
			t = Term{Var: c.nameless()}
		}
		s.Parts = append(s.Parts, Part{f, from, args, t, to})
		if inner && err == nil {
			err = c.takeApart(s, t.Var, to)
		}
	}
	switch {
	case err != nil:
	case v.Kind == edn.Map && len(elements) == 0:
		s.Parts = append(s.Parts, Part{value.AsMap, from, nil, Term{Var: c.nameless()}, v})
	case v.Kind == edn.Map:
		for entry := range slices.Chunk(elements, 2) {
			key, _ := c.simple(entry[0])
			step(value.AtKey, entry[1], key)
		}
	default:
		length := len(elements)
		if rest != nil {
			length = -length
		}
		for i, element := range elements {
			step(value.AtIndex, element, integer(i), integer(length))
		}
		if rest != nil && (rest.Text != "_" || length == 0) {
			step(value.After, rest, integer(-length))
		}
	}
	return err
}

func holdsMap(v *edn.Value) bool {
	return v.Kind == edn.Map || v.IsSequence() && slices.ContainsFunc(v.Items, func(item edn.Value) bool { return holdsMap(&item) })
}

// split returns the elements of a list and the variable for its rest, or the keys and values of a map in
// the order of its printed keys. It refuses what cannot be a pattern.
func split(v *edn.Value) (elements []*edn.Value, rest *edn.Value, err error) {
	for i := range v.Items {
		elements = append(elements, &v.Items[i])
	}
	switch n := len(elements); {
	case v.Kind == edn.Map:
		entries := slices.SortedFunc(slices.Chunk(elements, 2), func(a, b []*edn.Value) int {
			return bytes.Compare(edn.AppendValue(nil, a[0]), edn.AppendValue(nil, b[0]))
		})
		for _, entry := range entries {
			if found := firstVariable(entry[0]); found != nil {
				return nil, nil, refuse(found, "a key cannot hold the variable %s; use (get MAP KEY), or (evaluate [?key ?value] (each (entries MAP)))", found.Brief())
			}
		}
		return slices.Concat(entries...), nil, nil
	case v.Kind == edn.Set:
		return nil, nil, refuse(firstVariable(v), "a set cannot hold the variable %s; bind the whole set, and use (evaluate ?member (each ?set))", firstVariable(v).Brief())
	case v.Kind == edn.Tagged:
		return nil, nil, refuse(firstVariable(v), "a tagged value cannot hold the variable %s; use a list, such as (tag ?x)", firstVariable(v).Brief())
	case n >= 2 && isAmpersand(elements[n-2]) && isVariable(elements[n-1]):
		elements, rest = elements[:n-2], elements[n-1]
	}
	if i := slices.IndexFunc(elements, isAmpersand); i >= 0 && !IsGround(v) {
		return nil, nil, refuse(elements[i], "& must be followed by one variable, which ends the list, as in [?first & ?rest]")
	}
	return elements, rest, nil
}

func isAmpersand(v *edn.Value) bool { return v.Kind == edn.Symbol && v.Text == "&" }

// build reads v as the value to be built from its variables. Within an expression, a list that starts with a function calls it.
func (c *compiler) build(v *edn.Value, inExpression bool) (Expr, error) {
	if t, ok := c.simple(v); ok {
		return Expr{Term: t}, nil
	}
	if inExpression && c.isCall(v) {
		delete(c.places, v)
		return c.expr(v)
	}
	elements, rest, err := split(v)
	e := Expr{Func: value.MakeList, Term: noTerm, Source: v}
	if v.Kind == edn.Map {
		e.Func = value.MakeMap
	} else if rest != nil {
		e.Func, elements = value.Prepend, append(elements, rest)
	}
	e.Args = make([]Expr, len(elements))
	for i := 0; i < len(elements) && err == nil; i++ {
		e.Args[i], err = c.build(elements[i], inExpression)
	}
	return e, err
}

// builder returns the item that builds the value of a pattern.
func (c *compiler) builder(t Term) (item Item, err error) {
	item = newItem(Evaluate, t.Shape.Source)
	item.Implicit, item.Out.Var, item.Binds = true, t.Var, true
	item.Expr, err = c.build(t.Shape.Source, false)
	item.Inputs = item.Expr.Vars()
	return item, err
}

// appendShapeKey is [compiler.appendKey] for a collection that holds a variable, whose brackets and order of keys do not count.
func (c *compiler) appendShapeKey(dst []byte, v *edn.Value) []byte {
	brackets := "[]"
	if v.Kind == edn.Map {
		brackets = "{}"
	}
	elements, rest, _ := split(v)
	dst = append(dst, brackets[0])
	for _, element := range elements {
		dst = append(c.appendKey(dst, element), ' ')
	}
	if rest != nil {
		dst = c.appendKey(append(dst, '&'), rest)
	}
	return append(dst, brackets[1])
}

// checkShapes refuses an atom whose arguments hold variables where no pattern can.
func checkShapes(atom *edn.Value, opts *Options) error {
	_, _, err := newCompiler(edn.Value{}, opts).literal(atom)
	return err
}
