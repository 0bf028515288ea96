package naive

import (
	"slices"
	"strconv"
)

// constraints returns goals whose matches are nogoods: among them, every nogood that has a member in r.
func (p *program) constraints(r relation) []*conjunction {
	s := literal{r.node, variables(r.arity)}
	return append(p.forbidden(r), &conjunction{literals: []literal{s, s.negated()}})
}

func variables(n int) []term {
	args := make([]term, n)
	for i := range args {
		args[i] = variable(strconv.Itoa(i))
	}
	return args
}

// forbidden returns the constraints other than negation. The declarations are spelt out as goals.
func (p *program) forbidden(r relation) []*conjunction {
	goals := slices.Clone(p.patterns)
	if r.denied {
		return goals
	}
	forbid := func(literals ...literal) *conjunction {
		goals = append(goals, &conjunction{literals: literals})
		return goals[len(goals)-1]
	}
	name, args := r.predicate, variables(r.arity)
	for _, d := range p.declared["disjoint"] {
		if a, b := d.args[0].text, d.args[1].text; a == name || b == name {
			forbid(atom(a, args...), atom(b, args...))
		}
	}
	a, b, c := variable("a"), variable("b"), variable("c")
	if r.arity > 0 && p.declares("functional", name) {
		key := slices.Clip(args[:r.arity-1])
		goal := forbid(atom(name, append(key, a)...), atom(name, append(key, b)...))
		goal.steps = []*step{{op: "not=", operands: []term{a, b}}}
	}
	if p.declares("irreflexive", name) {
		forbid(atom(name, a, a))
	}
	if p.declares("asymmetric", name) {
		forbid(atom(name, a, b), atom(name, b, a))
	}
	if p.declares("antiTransitive", name) {
		forbid(atom(name, a, b), atom(name, b, c), atom(name, a, c))
	}
	return goals
}

// nogoodsWith returns the nogoods that have s as a member and their other members in v. With
// doubting, it adds the failed matches, and computes from nothing that those bounds do not believe.
func (p *program) nogoodsWith(s literal, v view, doubting *bounds) [][]literal {
	var found [][]literal
	v = v.supposing(s)
	final := agreed(v)
	if doubting != nil {
		final = *doubting
	}
	for _, goal := range p.constraints(s.relation()) {
		for _, l := range goal.literals {
			start, ok := (*bindings)(nil).unifyLiteral(l, s)
			if !ok {
				continue
			}
			for _, m := range goal.matches(start, v, final) {
				if m.supposing && (!m.failed || doubting != nil) {
					found = append(found, m.members)
				}
			}
		}
	}
	return found
}

// completes reports whether s, or a generalisation of it, has such a nogood.
func (p *program) completes(s literal, v view, doubting *bounds) bool {
	return slices.ContainsFunc(p.generalisations(s.node), func(n node) bool {
		return len(p.nogoodsWith(literal{n, s.args}, v, doubting)) > 0
	})
}

// isDefeated reports whether the stronger among some sentences keep s out at class c.
func (p *program) isDefeated(s literal, c class, by *beliefs) bool {
	return c < monotonic && p.completes(s, by.from(c+1), nil)
}

func (w *world) findNogoods() {
	for text, b := range w.believed.byText {
		found := w.nogoodsWith(b.literal, w.believed.all(), nil)
		w.nogoods = append(w.nogoods, found...)
		w.contested[text] = len(found) > 0
	}
}
