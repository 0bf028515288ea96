package naive

import "slices"

// An inheritance is a transitiveInArg or transitiveInArgInverse declaration.
type inheritance struct {
	position int // from 0
	along    relation
	heir     int // the argument of an R belief that inherits from the other
}

func (p *program) inheritances(n node) []inheritance {
	if n.denied {
		return nil
	}
	var found []inheritance
	for heir, kind := range []string{"transitiveInArg", "transitiveInArgInverse"} {
		for _, d := range p.about(kind, n.predicate) {
			found = append(found, inheritance{int(d.args[1].value.Int) - 1, relation{atomNode(d.args[2].text), 2}, heir})
		}
	}
	return found
}

// claims returns the beliefs of v that inheritance starts from.
func (p *program) claims(v view) []*belief {
	var found []*belief
	for r := range v.byRelation {
		if len(p.inheritances(r.node)) > 0 {
			found = append(found, filtered(v.of(r), func(b *belief) bool { return b.claim >= v.floor })...)
		}
	}
	return found
}

// choices returns, for each argument of s, that value and every value that one R belief of v moves it to.
func (p *program) choices(s literal, v view) [][]term {
	choices := mapped(s.args, func(arg term) []term { return []term{arg} })
	for _, in := range p.inheritances(s.node) {
		if in.position >= len(s.args) {
			continue
		}
		for _, r := range v.of(in.along) {
			heir, source := r.args[in.heir], r.args[1-in.heir]
			if source.fits(s.args[in.position]) && !slices.ContainsFunc(choices[in.position], func(t term) bool { return t.text == heir.text }) {
				choices[in.position] = append(choices[in.position], heir)
			}
		}
	}
	return choices
}

// heirs returns every t ≤ s but s itself.
func (p *program) heirs(s literal, v view) []literal {
	moved := product(p.choices(s, v))[1:] // the first choice for each argument leaves it alone
	return mapped(moved, func(args []term) literal { return literal{s.node, args} })
}

// isAtOrBelow reports whether t ≤ s, for two sentences of one relation.
func (p *program) isAtOrBelow(t, s literal, v view) bool {
	for i, values := range p.choices(s, v) {
		if !slices.ContainsFunc(values, t.args[i].fits) {
			return false
		}
	}
	return true
}

// isUndercut reports whether v has the denial of some d with t ≤ d ≤ s.
func (p *program) isUndercut(t, s literal, v view) bool {
	return slices.ContainsFunc(v.of(s.negated().relation()), func(denial *belief) bool {
		d := denial.negated()
		return p.isAtOrBelow(t, d, v) && p.isAtOrBelow(d, s, v)
	})
}
