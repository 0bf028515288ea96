package chain

import (
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// footing keeps the links of a transitive relation, or the claims of an inherited
// one. Every premise of the relation is told again as a ground, and every rule that
// concludes it, but for the one kind, has a twin that concludes a ground. A ground
// whose sentence is believed is a link, or a claim, with the ground's class.
type footing struct {
	except  Kind
	grounds *Relation
	held    *Relation
}

func footingIndex(except Kind) int {
	if except == Inheritance {
		return 1
	}
	return 0
}

// Claims returns the claims of a relation that is inherited, or nil.
func (rel *Relation) Claims() *Relation {
	if f := rel.footings[footingIndex(Inheritance)]; f != nil {
		return f.held
	}
	return nil
}

// addFooting returns the relation of rel's beliefs that rest on more than rules of one kind.
func (p *Program) addFooting(pr *Premise, rel *Relation, except Kind) *Relation {
	f := &footing{
		except:  except,
		grounds: p.newRelation(Grounds, rel.Arity(), rel.vertex, mainPhase),
		held:    p.newRelation(Footings, rel.Arity(), rel.vertex, mainPhase),
	}
	f.grounds.Predicate, f.held.Predicate = rel.Predicate, rel.Predicate
	assign(p, &rel.footings[footingIndex(except)], f)
	for row := range rel.All() {
		if told := rel.Told(row); told != (relation.Premise{}) {
			ground, _ := f.grounds.Add(rel.Args(row))
			p.Tell(f.grounds, ground, told)
		}
	}
	for _, r := range rel.Concluders {
		p.shadow(r, f)
	}
	b, args := p.newBuilder(rel.Arity(), false), consecutive(0, rel.Arity())
	b.literal(f.grounds, nil, args)
	b.literal(rel, nil, args)
	b.conclude(&Rule{Kind: Footing, Premise: pr, Strength: jtms.Monotonic}, f.held, args)
	return f.held
}

// shadow gives r a twin that concludes the grounds of f, if there is an f and it takes r.
func (p *Program) shadow(r *Rule, f *footing) {
	if f == nil || r.Kind == f.except {
		return
	}
	twin := *r
	twin.Head, twin.Twin, twin.Failure, twin.tasks = f.grounds, r, nil, nil
	p.addRule(&twin)
}

// dropFootings removes the footings that only the declaration pr needed.
func (p *Program) dropFootings(pr *Premise) {
	if pr.Declaration == rule.Transitive {
		if rel := pr.Subject.Relation(2, false); rel != nil {
			p.dropFooting(rel, Transitivity)
		}
	}
}

func (p *Program) dropFooting(rel *Relation, except Kind) {
	slot := &rel.footings[footingIndex(except)]
	f := *slot
	if f == nil {
		return
	}
	assign(p, slot, nil)
	for _, twin := range f.grounds.Concluders {
		if !twin.removed {
			p.removeRule(twin)
			delist(p, &twin.Premise.Rules, twin)
		}
	}
	for row := range f.grounds.All() {
		if f.grounds.Told(row) != (relation.Premise{}) {
			p.Untell(f.grounds, row)
		}
	}
}
