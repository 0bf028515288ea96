package repair

import (
	"context"
	"errors"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/repair/cut"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A goal is the part of a problem whose answers make a sentence firm, or make it anything else.
type goal struct {
	*search
	lab      *lab
	sentence Literal
	not      bool

	matters func(belief.Nogood) bool // of a conflict that no answer may have
	guesses int                      // how many to make where a cut has patterns
}

func (g *goal) try(ctx context.Context, edits []int) ([]*lesson, error) {
	conflicts, err := g.lab.try(ctx, g.edits, edits, g.matters)
	v := g.lab.view
	r := g.read(v, edits)
	var c cut.Cut
	n := v.Find(g.sentence.Denied, g.sentence.Atom)
	status := v.Status(n)
	switch {
	case isRefusal(err):
		return []*lesson{r.refusal()}, nil
	case err != nil:
		return nil, err
	case conflicts != nil:
		c = r.Ending(conflicts[0].Rule.Premise, somePair(conflicts[0], g.isNew)...)
	case (status == belief.Firm) != g.not:
		return nil, v.Err()
	case status < belief.Contested:
		c = r.Giving(v.Parse(g.sentence.Denied, g.sentence.Atom))
	case status > belief.Contested:
		c = r.Swaying(n)
	default:
		for tie := range v.NogoodsOf(n, new(belief.Ties)) {
			others := seq.Where(somePair(tie, func(member jtms.Node) bool { return member == n }), func(member jtms.Node) bool { return member != n })
			c = r.Ending(tie.Rule.Premise, others...)
			break
		}
	}
	if g.guesses > 0 && slices.ContainsFunc(c.Tell, func(p belief.Pattern) bool { return !p.Ground() }) {
		for _, p := range r.Guesses(g.guesses) {
			g.supply.offer(r.inBase(p), true)
		}
	}
	l := r.lesson(c)
	l.harm = conflicts != nil || !g.not && status >= belief.Contested
	return []*lesson{l}, v.Err()
}

// somePair returns the members of a nogood. Of a tie it returns two, of which the first is wanted if any is.
func somePair(n belief.Nogood, wanted func(jtms.Node) bool) []jtms.Node {
	if !n.Tie {
		return n.Members
	}
	first := max(0, slices.IndexFunc(n.Members, wanted))
	return []jtms.Node{n.Members[first], n.Members[(first+1)%len(n.Members)]}
}

// isNew reports whether a node of a trial in a layer is not a monotonic belief of the base.
func (g *goal) isNew(n jtms.Node) bool {
	p := g.lab.view.Literal(n)
	return g.Class(g.Node(p.Name, p.Denied, p.Args)) != jtms.Monotonic
}

// opens reports whether a conflict of a trial in a layer does not stand in the base.
func (g *goal) opens(n belief.Nogood) bool {
	return slices.ContainsFunc(n.Members, g.isNew) || !seq.Some(g.NogoodsOf(n.Members[0], new(belief.Ties)), func(old belief.Nogood) bool {
		return slices.Equal(old.Members, n.Members) || old.Tie && !slices.ContainsFunc(n.Members, func(m jtms.Node) bool { return !slices.Contains(old.Members, m) })
	})
}

func isRefusal(err error) bool {
	_, cycle := errors.AsType[*settle.CycleError](err)
	_, misfit := errors.AsType[*conform.Error](err)
	return cycle || misfit
}

// refusal returns the lesson of a trial that is refused: for what it tells, or for its rules and declarations.
func (r *reading) refusal() *lesson {
	l := r.lesson(cut.Cut{AnyRule: true})
	l.harm = true
	l.Without = append(l.Without, seq.Where(r.made, func(i int) bool { return r.edits[i].tells && !slices.Contains(l.Without, i) })...)
	return l
}
