package chain

import (
	"slices"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// Instantiate adds the rules by which a declaration of genl, symmetry or
// transitivity governs one relation of its subject's atoms. Inheritance is
// [Program.Inherit]'s, and nogoods come through [Program.AddClash].
func (p *Program) Instantiate(pr *Premise, rel *Relation) {
	r := &Rule{Premise: pr, Strength: jtms.Monotonic}
	switch {
	case pr.Declaration == rule.Genl:
		like := p.copying(rel.Arity())
		r.Kind, r.Floor, r.Reads, r.Head = Genl, like.Floor, []*Relation{rel}, p.Relation(pr.Object, rel.Arity(), false)
		r.body, r.regs, r.plans = like.body, like.regs, like.plans
		p.addRule(r)
	case pr.Declaration == rule.Symmetric && rel.Arity() == 2:
		b := p.newBuilder(2, false)
		b.literal(rel, nil, []reg{0, 1})
		r.Kind = Symmetry
		b.conclude(r, rel, []reg{1, 0})
	case pr.Declaration == rule.Transitive && rel.Arity() == 2:
		b := p.newBuilder(3, false)
		b.literal(p.addFooting(pr, rel, Transitivity), nil, []reg{0, 1})
		b.literal(rel, nil, []reg{1, 2})
		r.Kind = Transitivity
		b.conclude(r, rel, []reg{0, 2})
	}
}

// copying returns the model of the rules that copy a row of some arity. A taxonomy
// has a rule for each edge, and they all share its body and its plans.
func (p *Program) copying(arity int) *Rule {
	if p.copies[arity] == nil {
		b := p.newBuilder(arity, false)
		b.head, b.projects = consecutive(0, arity), true
		b.literal(nil, nil, b.head)
		if p.copies == nil {
			p.copies = map[int]*Rule{}
		}
		p.copies[arity] = b.finish(&Rule{})
		p.copies[arity].plans.shared = true
	}
	return p.copies[arity]
}

// Member is a literal of a declared nogood: a relation, and a variable for each column.
type Member struct {
	Relation *Relation
	Vars     []int
}

// AddClash adds a nogood whose members have the variables 0 to variables-1.
func (p *Program) AddClash(pr *Premise, variables int, members ...Member) *Rule {
	b := p.newBuilder(variables, false)
	for _, m := range members {
		args := make([]reg, len(m.Vars))
		for i, v := range m.Vars {
			args[i] = reg(v)
		}
		b.literal(m.Relation, nil, args)
	}
	r := &Rule{Kind: Clash, Premise: pr, Strength: jtms.Default}
	return b.conclude(r, p.newRelation(Nogoods, variables, 0, lastPhase), consecutive(0, variables))
}

// AddTie adds the nogood of a functional relation. It concludes one row for each key
// that has several values, however many pairs those make.
func (p *Program) AddTie(pr *Premise, rel *Relation) *Rule {
	last := rel.Arity() - 1
	b, key := p.newBuilder(last+2, false), consecutive(0, last)
	b.literal(rel, nil, consecutive(0, last+1))
	b.literal(rel, nil, append(slices.Clone(key), reg(last+1)))
	b.distinct(reg(last), reg(last+1))
	r := &Rule{Kind: Tie, Premise: pr, Strength: jtms.Default}
	return b.conclude(r, p.newRelation(Nogoods, last, 0, lastPhase), key)
}
