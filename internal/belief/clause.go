package belief

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// To say what other premises could give, a reader needs the rules that would apply to sentences that have no row, and
// no relation either. So a declaration is spelt out as the rule or nogood that it stands for, and is read like a written one.

// A Clause is items of a rule, a nogood or a guard, with some of their variables bound.
type Clause struct {
	Bindings
	Items []*rule.Item
}

// Clause returns some items under b.
func (b Bindings) Clause(items []rule.Item) Clause {
	return Clause{b, seq.Times(len(items), func(i int) *rule.Item { return &items[i] })}
}

// Without returns c but for one item.
func (c Clause) Without(i int) Clause {
	return Clause{c.Bindings, slices.Concat(c.Items[:i], c.Items[i+1:])}
}

// fit binds the variables of a literal to the values of a pattern, and reports whether they can agree.
func (b Bindings) fit(l *rule.Literal, g Pattern) bool {
	for column, v := range g.Args {
		if v != value.None && !b.match(l.Args[column], v) {
			return false
		}
	}
	return l.Denied == g.Denied && b.table.Intern(l.Pred) == g.Name
}

// Concluding yields the body of each rule and declaration whose matches of some sort could
// conclude a pattern at some class or above, but for inheritance.
func (p *Prober) Concluding(sort Sort, g Pattern, class jtms.Class) iter.Seq[Clause] {
	return func(yield func(Clause) bool) {
		for _, r := range p.view.Concluders(g) {
			if !IsWritten(r) || r.Strength < class && !r.Head.HasBest() {
				continue
			}
			if b, fits := p.Unify(r, required(sort, r, g)); fits && !yield(b.Clause(r.Items)) {
				return
			}
		}
		for _, form := range p.declaredOf(g) {
			if b := p.Start(form); form.Heads != nil && b.fit(&form.Heads[0], g) && !yield(b.Clause(form.Branches[0])) {
				return
			}
		}
	}
}

// Opposing yields the rest of each nogood that has a member which fits a pattern, or a generalisation of it.
func (p *Prober) Opposing(g Pattern) iter.Seq[Clause] {
	return func(yield func(Clause) bool) {
		rest := func(form *rule.Rule, items []rule.Item, at int, member Pattern) bool {
			b := p.Start(form)
			return !b.fit(&items[at].Literal, member) || yield(b.Clause(items).Without(at))
		}
		for _, member := range p.generalisations(g) {
			for _, form := range append(p.declaredOf(member), p.negationOf(member)) {
				for at := 0; at < len(form.Branches[0]) && form.Heads == nil; at++ {
					if !rest(form, form.Branches[0], at, member) {
						return
					}
				}
			}
			for i, rel := 0, p.view.Relation(member); rel != nil && i < len(rel.Clashes); i++ {
				if t := rel.Clashes[i]; IsWritten(t.Rule) && !rest(t.Rule.Premise.Form, t.Rule.Items, t.At, member) {
					return
				}
			}
		}
	}
}

// generalisations returns a pattern, and what genl makes of it.
func (p *Prober) generalisations(g Pattern) []Pattern {
	all, above := []Pattern{g}, Pattern{Name: p.nameOf(rule.Genl), Args: []value.ID{g.Name, value.None}}
	for n := range seq.Filter(p.view.Matching(above), p.view.Believes) {
		if !g.Denied {
			all = append(all, g.Named(p.view.Literal(n).Args[1]))
		}
	}
	return all
}

func (p *Prober) nameOf(d rule.Declaration) value.ID {
	return p.view.Values.Intern(&edn.Value{Kind: edn.Symbol, Text: d.String()})
}

// A spelling is a declaration at one arity, or else the negation of a predicate.
type spelling struct {
	premise *Premise
	name    value.ID
	arity   int
}

// declaredOf returns the rules and nogoods of the declarations that name the predicate of an atom.
func (p *Prober) declaredOf(g Pattern) (forms []*rule.Rule) {
	pred := p.view.Predicate(g.Name)
	if pred == nil || g.Denied {
		return nil
	}
	naming := slices.Clone(pred.Declarations)
	for d := range rule.Declarations {
		if d.Arity() == 2 && pred.Mentioned() {
			for n := range p.view.ToldLike(Pattern{Name: p.nameOf(d), Args: []value.ID{value.None, g.Name}}) {
				naming = append(naming, p.view.Premises.Declared(n))
			}
		}
	}
	for _, pr := range naming {
		if def := pr.Declaration.Definition(); def.Governs(len(g.Args)) {
			key, object := spelling{premise: pr, arity: len(g.Args)}, pr.Subject
			if pr.Object != nil {
				object = pr.Object
			}
			if p.spelt[key] == nil {
				seq.Put(&p.spelt, key, def.Spell(new(p.view.Values.Value(pr.Subject.Name)), new(p.view.Values.Value(object.Name)), key.arity))
			}
			forms = append(forms, p.spelt[key])
		}
	}
	return forms
}

// negationOf returns the nogood of a pattern's atoms and their denials.
func (p *Prober) negationOf(g Pattern) *rule.Rule {
	key := spelling{name: g.Name, arity: len(g.Args)}
	if p.spelt[key] == nil {
		name := new(p.view.Values.Value(g.Name))
		form := rule.Disjoint.Definition().Spell(name, name, key.arity)
		form.Branches[0][1].Literal.Denied = true
		seq.Put(&p.spelt, key, form)
	}
	return p.spelt[key]
}

// Heritage returns the pattern of the claims that a pattern could be inherited from, and of each step from it towards them.
// There are no steps if it is not inherited.
func (b *Base) Heritage(g Pattern) (claims Pattern, steps []Pattern) {
	claims = g
	for i, pred := 0, b.Predicate(g.Name); pred != nil && !g.Denied && i < len(pred.Declarations); i++ {
		if pr := pred.Declarations[i]; pr.Inherits() && pr.Argument < len(g.Args) {
			step := Pattern{Name: pr.Object.Name, Args: []value.ID{g.Args[pr.Argument], value.None}}
			if pr.Declaration.Definition().Inverse {
				slices.Reverse(step.Args)
			}
			claims, steps = claims.With(pr.Argument, value.None), append(steps, step)
		}
	}
	return claims, steps
}

// Plain returns a pattern with its open arguments made independent and shapeless, so that it may match more.
func (p Pattern) Plain() Pattern { return Pattern{Name: p.Name, Denied: p.Denied, Args: p.Args} }

// AppendKey appends bytes that only the plain patterns that are equal to p have.
func (p Pattern) AppendKey(dst []byte) []byte {
	if dst = binary.LittleEndian.AppendUint32(dst, uint32(p.Name)); p.Denied {
		dst = append(dst, '-')
	}
	for _, v := range p.Args {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
	}
	return dst
}
