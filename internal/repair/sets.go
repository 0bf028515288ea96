package repair

import (
	"context"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/settle"
)

// sufficiency is the problem whose edits tell facts of the base to an engine that has only its rules and declarations.
type sufficiency struct {
	goal
	found  func([]explain.Premise) error
	result explain.Sets
	sets   [][]int
}

// Sets lists the sets of facts that suffice for a belief, and passes each to found as it comes.
func Sets(ctx context.Context, sub Subject, sentence Literal, b Bounds, found func([]explain.Premise) error) (explain.Sets, error) {
	s := sub.begin(ctx, b)
	p := &sufficiency{goal: goal{search: s, lab: newLab(settle.SandboxLike(sub.Engine)), sentence: sentence, matters: none}, found: found}
	s.problem, s.supply = p, p
	if !b.Least {
		s.detour = func(ctx context.Context) error {
			return p.fromProofs(ctx, newLab(settle.SandboxOver(sub.Engine, false)))
		}
	}
	p.result.Sentence = s.Print(s.Parse(sentence.Denied, sentence.Atom))
	verdict, err := s.words.explainer.Verdict(sentence.Denied, sentence.Atom)
	if p.result.Verdict = verdict; err != nil || !s.Believes(s.Find(sentence.Denied, sentence.Atom)) {
		p.result.Complete = true
		return p.result, err
	}
	p.lab.setup = slices.Collect(s.Premises.Written())
	for pr := range s.Premises.Rules() {
		if pr.Form == nil && s.Premises.IsTold(pr.Node) {
			p.lab.setup = append(p.lab.setup, s.Premises.Fact(pr.Node))
		}
	}
	if _, err = p.lab.try(ctx, nil, nil, none); err == nil {
		p.lab.keep()
		p.result.Coverage, err = s.run(ctx)
	}
	if p.result.Complete && slices.IsSortedFunc(p.sets, func(a, b []int) int { return len(a) - len(b) }) {
		p.result.Unordered = 0
	}
	return p.result, err
}

func (p *sufficiency) covers(pattern belief.Pattern) bool {
	rel := p.Relation(pattern)
	return rel != nil && !p.isDeclaration(pattern) && belief.Any(rel.Premises())
}

func (p *sufficiency) offer(pattern belief.Pattern, tells bool) bool {
	if !tells {
		return true
	}
	for n := range p.ToldLike(pattern) {
		if !p.has(p.Literal(n), true) && p.Spend(16) {
			e := p.told(n, true)
			e.key = e.text
			p.add(e)
		}
	}
	return true
}

func (p *sufficiency) answer(edits []int) error {
	set := seq.Map(edits, p.words.premise)
	p.sets = append(p.sets, edits)
	if p.result.Sets = append(p.result.Sets, set); p.detour == nil && !p.Least {
		p.result.Unordered++
	}
	return p.found(set)
}
