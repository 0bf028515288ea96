package belief

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Premises reads what a base has been told. Rules, nogoods and schemas are as of the last settle.
type Premises struct {
	Negation *Premise // owns the nogoods of an atom and its denial, which nobody tells
	Schemas  *conform.Catalog
	Layouts  Layouts
	Contexts contexts.Table // as the edits so far leave it

	// Others returns the tellings of a fact, or else of a rule, beside the one that counts.
	Others func(n jtms.Node, r *rule.Rule) []Told

	base      *Base
	installer *lower.Installer
	sources   *slab.Shelf[string]
}

func noOthers(jtms.Node, *rule.Rule) []Told { return nil }

// Told is a premise, as the form that would tell it again. It shares nothing mutable with the engine.
type Told struct {
	Source relation.SourceID
	Form   rule.Form
}

// ToldAt returns the source, strength and line of a fact, without the fact.
func ToldAt(p relation.Premise) Told {
	return Told{p.Source(), rule.Form{Strength: p.Strength(), Pos: edn.Pos{Line: p.Line()}}}
}

// ToldRule returns a written rule, nogood or schema as it was told.
func ToldRule(pr *Premise) Told {
	f := rule.Form{Kind: rule.Implies, Strength: pr.Strength, Pos: edn.Pos{Line: pr.Line, Column: pr.Column}, Rule: pr.Form}
	switch {
	case pr.IsNogood():
		f.Kind = rule.Nogood
	case pr.IsSchema():
		f.Kind = rule.Schema
	case pr.Form.Best != nil:
		f.Kind = rule.BestValues
	}
	return Told{pr.Source, f}
}

// ToldIn returns a premise of a context as it was told.
func ToldIn(p *contexts.Premise) Told { return Told{p.Source, p.Form()} }

// Sources yields the name of each source.
func (ps *Premises) Sources(yield func(string) bool) {
	for id := 0; id < ps.sources.Len() && yield(ps.sources.At(uint32(id))); id++ {
	}
}

// SourceName returns the name of a source.
func (ps *Premises) SourceName(id relation.SourceID) string { return ps.sources.At(uint32(id)) }

// Rules yields the rules, nogoods, schemas and declarations.
func (ps *Premises) Rules() iter.Seq[*Premise] { return ps.base.program.Premises() }

// Declared returns the declaration that a sentence makes, or nil.
func (ps *Premises) Declared(n jtms.Node) *Premise { return ps.installer.Declared(n) }

// Telling returns where and how strongly a sentence is told. If it is not, the strength is Out.
func (ps *Premises) Telling(n jtms.Node) relation.Premise {
	rel, row := ps.base.program.Locate(n)
	return rel.Told(row)
}

// IsTold reports whether a node is that of a told sentence.
func (ps *Premises) IsTold(n jtms.Node) bool {
	return n != jtms.None && ps.Telling(n).Strength() != jtms.Out
}

// Fact returns the premise of a told sentence.
func (ps *Premises) Fact(n jtms.Node) Told {
	told, atom := ToldAt(ps.Telling(n)), new(ps.base.Atom(n))
	f := &told.Form
	f.Kind, f.Denied, f.Atom, f.Declaration = rule.Fact, ps.base.Literal(n).Denied, atom, rule.DeclarationOf(atom.Items[0].Text)
	return told
}

// Written yields the rules, nogoods and schemas that have been told.
func (ps *Premises) Written() iter.Seq[Told] {
	return func(yield func(Told) bool) {
		for pr := range ps.Rules() {
			if pr.Form != nil && ps.installer.Written(pr.Form.Key) == pr && !yield(ToldRule(pr)) {
				return
			}
		}
	}
}

// Own yields the facts that a layer has itself told or retracted, and of any other base, all that are told.
func (ps *Premises) Own() iter.Seq[rule.Form] {
	return func(yield func(rule.Form) bool) {
		for rel := range ps.base.Relations() {
			for row := range rel.OwnPremises() {
				if !yield(ps.Fact(rel.Node(row)).Form) {
					return
				}
			}
		}
	}
}

// All yields every premise: the rules, then those of contexts, then the facts.
func (ps *Premises) All() iter.Seq[Told] {
	return func(yield func(Told) bool) {
		for told := range ps.Written() {
			if !yield(told) {
				return
			}
		}
		for p := range ps.Contexts.All() {
			if !yield(ToldIn(p)) {
				return
			}
		}
		for rel := range ps.base.Relations() {
			for row := range rel.Premises() {
				if !yield(ps.Fact(rel.Node(row))) {
					return
				}
			}
		}
	}
}

// Defeasible yields the facts that are told below :monotonic.
func (ps *Premises) Defeasible() iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		for rel := range ps.base.Relations() {
			for row := range rel.Premises() {
				if rel.Told(row).Strength() < jtms.Monotonic && !yield(rel.Node(row)) {
					return
				}
			}
		}
	}
}

// Find returns the premise that a form would tell or retract, if it is among [Premises.All].
func (ps *Premises) Find(f *rule.Form) (Told, bool) {
	if f.Kind == rule.Contextual {
		if p := ps.Contexts.Find(f.Statement()); p != nil {
			return ToldIn(p), true
		}
	} else if f.Kind != rule.Fact {
		if pr := ps.installer.Written(f.Rule.Key); pr != nil {
			return ToldRule(pr), true
		}
	} else if n := ps.base.Find(f.Denied, f.Atom); ps.IsTold(n) {
		return ps.Fact(n), true
	}
	return Told{}, false
}

// Matching returns the told facts that match an atom with variables, or its denial.
func (ps *Premises) Matching(denied bool, atom *edn.Value) (matches []jtms.Node) {
	if p, known := ps.base.Known(denied, atom); known {
		matches = slices.Collect(ps.base.ToldLike(p))
	}
	slices.Sort(matches) // a write may follow this order, and that of an index depends on the readers
	return matches
}

// Attributes returns the keywords that are the predicate of some atom with two arguments.
func (ps *Premises) Attributes() (names []string) {
	for rel := range ps.base.Relations() {
		if rel.Arity() == 2 && !rel.Denied && rel.Len() > 0 && ps.base.Interned.Kind(rel.Predicate.Name) == edn.Keyword {
			names = append(names, ps.base.Name(rel.Predicate))
		}
	}
	return names
}

// A Datom is a told fact (attribute entity value).
type Datom struct {
	Entity, Value edn.Value
	Source        string
	Settled       bool // a settle has seen it
}

// Datoms yields the told facts of some attributes that have an entity and a value, where nil matches anything.
func (ps *Premises) Datoms(attributes []string, entity, v *edn.Value) iter.Seq[Datom] {
	return func(yield func(Datom) bool) {
		values, pattern := ps.base.Interned, make([]value.ID, 2)
		for i, arg := range [...]*edn.Value{entity, v} {
			if arg == nil {
				continue
			}
			if pattern[i] = values.Lookup(arg); pattern[i] == value.None {
				return
			}
		}
		for _, name := range attributes {
			for _, n := range slices.Sorted(ps.base.like(Pattern{Name: values.LookupFlat(edn.Keyword, 0, name), Args: pattern})) { // a write may follow this order
				told, args := ps.Telling(n), ps.base.Literal(n).Args
				if told.Strength() != jtms.Out && !yield(Datom{values.Value(args[0]), values.Value(args[1]), ps.SourceName(told.Source()), ps.base.isHeld(n)}) {
					return
				}
			}
		}
	}
}

// Place is where something was told. Column is 0 for a fact.
type Place struct {
	Source       string
	Line, Column int
}

// Compare orders places by source, line and column.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Source, q.Source), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// PlaceOf returns the place of a told sentence.
func (ps *Premises) PlaceOf(n jtms.Node) Place {
	told := ps.Telling(n)
	return Place{Source: ps.SourceName(told.Source()), Line: int(told.Line())}
}

// Label is how reports refer to a rule, nogood or declaration.
type Label struct {
	Name  string // from set/name; or else "file:line" for a written form, and the text of a declaration
	Named bool
	Place // zero for what nobody told: negation, and the transitivity of genl
}

// Label returns the name and place of a premise.
func (ps *Premises) Label(pr *Premise) Label {
	switch {
	case pr == ps.Negation:
		return Label{Name: "negation"}
	case pr.Form == nil && pr.Node == jtms.None:
		return Label{Name: "the transitivity of genl"}
	}
	l := Label{Place: Place{ps.SourceName(pr.Source), int(pr.Line), int(pr.Column)}}
	switch {
	case pr.Form == nil:
		l.Name = ps.Text(pr)
	case pr.Form.Name != "":
		l.Name, l.Named = pr.Form.Name, true
	default:
		l.Name = l.Source + ":" + strconv.Itoa(l.Line)
	}
	return l
}

// Text returns a premise as it was told, without its set/ wrappers.
func (ps *Premises) Text(pr *Premise) string {
	switch {
	case pr.Form != nil:
		return printed(pr.Form.Source)
	case pr.Subject == nil:
		return "(nogood (and ATOM (not ATOM)))"
	}
	text := "(" + pr.Declaration.String() + " " + ps.base.Name(pr.Subject)
	if pr.Inherits() {
		text += " " + strconv.Itoa(pr.Argument+1)
	}
	if pr.Object != nil {
		text += " " + ps.base.Name(pr.Object)
	}
	return text + ")"
}
