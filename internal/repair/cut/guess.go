package cut

import (
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A pattern of a cut may have more instances than could ever be tried. A guess is one that is likely to help: what
// a clause lacks when the rest of it is matched, or what a rule for that lacks, and so on, breadth first.

// guesser is a search for guesses.
type guesser struct {
	*Finder
	near, far []belief.Clause // for what alone is lacking, and for what is lacking with something else
	seen      set
	found     []belief.Pattern
	steps     int // that are left for the current literal
}

// Guesses returns about so many editable patterns, most of them ground, that would help to meet the cuts found so far.
func (f *Finder) Guesses(most int) []belief.Pattern {
	g := guesser{Finder: f, near: f.leads, seen: set{}}
	for left := tuning.StepsPerGuess * most; left > 0 && len(g.found) < most && len(g.near)+len(g.far) > 0; {
		queue := &g.near
		if len(g.near) == 0 {
			queue = &g.far
		}
		c, alone := (*queue)[0], len(g.near) > 0
		*queue = (*queue)[1:]
		for i, item := range c.Items {
			if item.Kind == rule.Match && !f.fixed(c.Pattern(&item.Literal)) {
				g.steps = most
				g.complete(&item.Literal, c.Without(i), alone)
				left -= most - g.steps
			}
		}
	}
	f.leads = nil
	return g.found
}

// complete matches the rest of a clause as far as it can, and notes what a literal is then. It passes over the guards.
func (g *guesser) complete(l *rule.Literal, rest belief.Clause, alone bool) {
	g.steps--
	i := g.next(rest, jtms.Default, false)
	if i < 0 {
		g.lacks(equated(rest).Pattern(l).Built(value.None), alone)
		return
	}
	item, b := rest.Items[i], rest.Bindings
	switch rest = rest.Without(i); {
	case item.Goal != nil:
		g.complete(l, rest, alone)
	case item.Kind != rule.Match:
		for rest.Bindings = range outcomes(b, item, b.Compute(item)) {
			if g.complete(l, rest, alone); g.steps < 0 {
				return
			}
		}
	default:
		p, matched := b.Pattern(&item.Literal), false
		for n := range seq.Filter(g.Matching(p), g.Believes) {
			rest.Bindings, matched = b.Clone(), true
			rest.Take(&item.Literal, g.Literal(n).Args)
			if g.complete(l, rest, alone); g.steps < 0 {
				return
			}
		}
		if !matched && !g.fixed(p) {
			g.complete(l, rest, false)
		}
	}
}

// equated returns the bindings of a clause, with each variable that a test of it says is equal to a value.
func equated(c belief.Clause) belief.Bindings {
	b := c.Clone()
	for _, item := range c.Items {
		if item.Kind != rule.Test || item.Test != value.Equal || item.Left.Args != nil || item.Right.Args != nil {
			continue
		}
		for _, sides := range [...][2]rule.Term{{item.Left.Term, item.Right.Term}, {item.Right.Term, item.Left.Term}} {
			if v := sides[0].Var; v != rule.NoVar && b.Values[v] == value.None {
				b.Values[v] = b.Value(sides[1])
			}
		}
	}
	return b
}

func (g *guesser) lacks(p belief.Pattern, alone bool) {
	if p = p.Plain(); g.Believes(g.Lookup(p)) || g.sortOf(p).declaration || !g.add(g.seen, p) {
		return
	} else if g.sortOf(p).editable {
		g.found = append(g.found, p)
	}
	for c := range g.probe.Concluding(belief.True, p, jtms.Default) {
		if alone {
			g.near = append(g.near, c)
		} else {
			g.far = append(g.far, c)
		}
	}
}
