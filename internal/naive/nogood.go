package naive

import (
	"slices"
	"strconv"
)

// constraints returns goals whose matches are nogoods: among them, every nogood
// that has a member in r. Negation and the declarations are spelt out as goals.
func (p *program) constraints(r relation) []*conjunction {
	goals := slices.Clone(p.patterns)
	forbid := func(literals ...literal) *conjunction {
		goals = append(goals, &conjunction{literals: literals})
		return goals[len(goals)-1]
	}
	args := make([]term, r.arity)
	for i := range args {
		args[i] = variable(strconv.Itoa(i))
	}
	name, s := r.predicate, literal{r.node, args}
	forbid(s, s.negated())
	if r.denied {
		return goals
	}

	for _, d := range p.each("disjoint") {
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

// nogoodsWith returns the nogoods that have s as a member and their other members in v.
func (p *program) nogoodsWith(s literal, v view) [][]literal {
	var found [][]literal
	v = v.supposing(s)
	for _, goal := range p.constraints(s.relation()) {
		for _, l := range goal.literals {
			start, ok := (*bindings)(nil).unifyLiteral(l, s)
			if !ok {
				continue
			}
			for _, m := range goal.matches(start, v, v) {
				if !m.failed {
					found = append(found, goal.members(m))
				}
			}
		}
	}
	return found
}

func (w *world) isDefeated(s literal, c class) bool {
	return c < monotonic && slices.ContainsFunc(w.generalisations(s.node), func(n node) bool {
		return len(w.nogoodsWith(literal{n, s.args}, w.believed.from(c+1))) > 0
	})
}

func (w *world) findNogoods() {
	w.contested = set[string]{}
	for text, b := range w.believed.byText {
		found := w.nogoodsWith(b.literal, w.believed.all())
		w.nogoods = append(w.nogoods, found...)
		w.contested[text] = len(found) > 0
	}
}
