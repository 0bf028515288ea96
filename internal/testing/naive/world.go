package naive

import (
	"errors"
	"slices"
	"sync"
)

// maxRounds bounds the rounds at one class of one stratum.
const maxRounds = 1000

var errRunaway = errors.New("the rules are still concluding after too many rounds")

// A world is everything that follows from one program.
type world struct {
	*program
	believed *beliefs
	offered  set[string] // told or concluded from beliefs, whether believed or not

	nogoods   [][]literal // those whose members are all believed
	contested set[string]
	failures  [][]literal
	doubt     func() bounds // worked out when first read, since it is most of the cost
}

// A labelling builds a set of sentences class by class: the beliefs, the firm ones or the possible ones.
type labelling struct {
	*program
	held    *beliefs
	offered set[string]

	guards        bounds
	takesFailures bool
	excludes      func(s literal, c class) bool
	undercuts     func(t, s literal) bool
	bestValues    func(due func(literal) bool, held *beliefs) []literal
}

func settle(p *program) *world {
	w := believe(p)
	w.findNogoods()
	w.findFailures()
	w.doubt = sync.OnceValue(w.findDoubt)
	return w
}

// believe works through the classes and strata in the order that the language gives.
func believe(p *program) *world {
	w := &world{program: p, believed: new(beliefs), offered: set[string]{}, contested: set[string]{}}
	l := labelling{
		program: p, held: w.believed, offered: w.offered, guards: agreed(w.believed.all()),
		excludes:   func(s literal, c class) bool { return p.isDefeated(s, c, w.believed) },
		undercuts:  func(t, s literal) bool { return p.isUndercut(t, s, w.believed.all()) },
		bestValues: func(due func(literal) bool, _ *beliefs) []literal { return w.choose(due) },
	}
	isLate := func(s literal) bool { return slices.Contains(p.late, p.vertexOf(s)) }
	for _, c := range p.classes {
		l.saturate(c, func(s literal) bool { return c > byDefault && !isLate(s) })
	}
	for stratum := range p.top + 1 {
		for _, c := range p.classes {
			l.saturate(c, func(s literal) bool { return p.stratum[p.vertexOf(s)] == stratum && (c == byDefault || isLate(s)) })
		}
	}
	return w
}

func always(literal) bool { return true }

// saturate adds the sentences that are due, follow at class c and are not left out there.
func (l labelling) saturate(c class, due func(literal) bool) {
	for range maxRounds {
		changed := false
		for _, s := range l.conclusions(c, due) {
			l.offered.add(s.String())
			if l.held.all().has(s.literal) || !l.excludes(s.literal, c) {
				changed = l.held.add(s, c) || changed
			}
		}
		if !changed {
			return
		}
	}
	panic(refusal{errRunaway})
}

// conclusions returns what follows in one step from the premises and what is held at class c or above.
func (l labelling) conclusions(c class, due func(literal) bool) []conclusion {
	v := l.held.from(c)
	found := l.implied(v)
	for _, f := range l.facts {
		if f.strength >= c && !l.hasBest(*f.fact) {
			found = append(found, conclusion{literal: *f.fact})
		}
	}
	for _, r := range l.rules {
		if r.of.strength < c || !due(r.head) || l.hasBest(r.head) {
			continue
		}
		for _, m := range r.body.matches(nil, v, l.guards) {
			if !m.failed || l.takesFailures {
				found = append(found, conclusion{literal: m.substitute(r.head)})
			}
		}
	}
	if c == monotonic && len(l.best) > 0 {
		found = append(found, mapped(l.bestValues(due, l.held), func(s literal) conclusion { return conclusion{literal: s} })...)
	}
	if c == monotonic || c == byDefault {
		for _, s := range l.claims(v) {
			for _, t := range l.heirs(s.literal, v) {
				if c == monotonic || !l.undercuts(t, s.literal) {
					found = append(found, conclusion{t, byInheritance})
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(s conclusion) bool { return !due(s.literal) })
}

// implied returns what genl, symmetry and transitivity conclude from v in one step.
func (p *program) implied(v view) []conclusion {
	var found []conclusion
	for r := range v.byRelation {
		if r.denied {
			continue
		}
		supertypes := p.supertypes(r.node)
		symmetric := r.arity == 2 && p.declares("symmetric", r.predicate)
		transitive := r.arity == 2 && (r.predicate == "genl" || p.declares("transitive", r.predicate))
		rows := v.of(r)
		for _, s := range rows {
			for _, above := range supertypes {
				found = append(found, conclusion{literal: literal{above, s.args}})
			}
			if symmetric {
				found = append(found, conclusion{literal: atom(r.predicate, s.args[1], s.args[0])})
			}
			if !transitive || s.link < v.floor {
				continue
			}
			for _, t := range rows {
				if t.args[0].fits(s.args[1]) {
					found = append(found, conclusion{atom(r.predicate, s.args[0], t.args[1]), byTransitivity})
				}
			}
		}
	}
	return found
}
