package repair

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/resolve/cover"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A Subject is what a search is about.
type Subject struct {
	Engine  *settle.Engine
	Setting explainer.Setting
}

// begin returns a search of the subject that lacks its problem and its supply.
func (sub Subject) begin(ctx context.Context, b Bounds) *search {
	base := sub.Engine.Beliefs.NewView()
	base.Begin(ctx)
	s := &search{space: newSpace(base), Bounds: b}
	s.words = &words{space: s.space, Setting: sub.Setting, explainer: explainer.New(base, explain.Options{}).In(sub.Setting)}
	return s
}

// A diagnosis is the problem whose edits retract suspects, from a base that has them all at :monotonic, and whose answers leave no conflict.
type diagnosis struct {
	*search
	suspects *suspects
	lab      *lab
	found    func(explain.Diagnosis) error

	result  explain.Diagnoses
	leading [][]int // the edits of the first few answers
}

// Diagnose lists the diagnoses, and passes each to found as it comes. The error of a suspect that there is none of is a [NoSuspectError].
func Diagnose(ctx context.Context, sub Subject, named Suspects, b Bounds, found func(explain.Diagnosis) error) (explain.Diagnoses, error) {
	s := sub.begin(ctx, b)
	d := &diagnosis{search: s, suspects: &suspects{space: s.space}, lab: newLab(settle.SandboxOver(sub.Engine, false)), found: found}
	s.problem, s.supply, s.hasty = d, d.suspects, true
	var err error
	if d.lab.setup, err = d.suspects.gather(named); err != nil {
		return d.result, err
	}
	d.result.Suspects = len(d.lab.setup)
	if d.result.Coverage, err = s.run(ctx); err != nil {
		return d.result, err
	}
	if i := slices.IndexFunc(s.lessons, func(l *lesson) bool { return l.With == nil && l.clash != nil }); i >= 0 && s.answers == 0 {
		d.cite(s.lessons[i])
	}
	d.result.Observation, err = d.observation(ctx)
	return d.result, err
}

func (d *diagnosis) try(ctx context.Context, edits []int) (lessons []*lesson, _ error) {
	conflicts, err := d.lab.try(ctx, d.edits, edits, every)
	if err != nil {
		return nil, err
	} else if conflicts == nil {
		d.lab.keep()
		return nil, nil
	}
	const workPerLesson = 64 // beyond which it is better to see first what the lessons so far leave
	r, x, work := d.read(d.lab.view, edits), explainer.New(d.lab.view, explain.Options{}).In(d.words.Setting), 0
	learn := func(n belief.Nogood, members ...jtms.Node) *lesson {
		c := r.Ending(n.Rule.Premise, members...)
		l := r.lesson(c)
		l.clash = &clash{rule: x.Rule(n.Rule.Premise), members: seq.Map(seq.Map(members, r.Finder.Literal), r.inBase)}
		work += c.Work
		return l
	}
	for _, n := range conflicts {
		if work > workPerLesson*(len(lessons)+workPerLesson) {
			break
		} else if !n.Tie || len(n.Members) == 2 {
			lessons = append(lessons, learn(n, n.Members...))
		} else if tie := allButOne(seq.Map(n.Members, func(member jtms.Node) *lesson { return learn(n, member) })); tie != nil {
			lessons = append(lessons, tie)
		} else {
			lessons = append(lessons, seq.Times(len(n.Members)-1, func(i int) *lesson { return learn(n, n.Members[i:i+2]...) })...)
		}
	}
	return lessons, d.lab.view.Err()
}

// allButOne returns the one lesson of a tie, if each of its members stands on a suspect of its own and on nothing else that may change.
func allButOne(members []*lesson) *lesson {
	tie := &lesson{Clause: cover.Clause{AllButOne: true}, clash: &clash{rule: members[0].clash.rule}}
	for _, l := range members {
		if len(l.With) != 1 || l.Without != nil {
			return nil
		}
		tie.With, tie.clash.members = append(tie.With, l.With[0]), append(tie.clash.members, l.clash.members[0])
	}
	if slices.Sort(tie.With); len(slices.Compact(tie.With)) < len(members) {
		return nil
	}
	return tie
}

func (d *diagnosis) answer(edits []int) error {
	const mostLeading = 10
	if len(d.leading) < mostLeading {
		d.leading = append(d.leading, edits)
	}
	answer := explain.Diagnosis{
		GiveUp: seq.Map(edits, d.words.premise), Edit: d.words.forms(edits),
		Ends: seq.Map(edits, func(i int) *explain.Clash { return d.cite(d.needing(i)) }),
	}
	d.result.Diagnoses = append(d.result.Diagnoses, answer)
	return d.found(answer)
}

// A clash is a conflict that a trial has met.
type clash struct {
	members []belief.Pattern
	rule    *explain.Premise
	cited   *explain.Clash
}

// cite puts the clash of a lesson into words.
func (d *diagnosis) cite(l *lesson) *explain.Clash {
	const few = 8
	c := l.clash
	if c.cited != nil {
		return c.cited
	}
	members := seq.Map(c.members, d.words.sentence)
	slices.SortFunc(members, func(a, b explain.Premise) int { return strings.Compare(a.Form, b.Form) })
	suspects := slices.SortedFunc(slices.Values(l.With), func(a, b int) int { return cmp.Compare(d.edits[a].key, d.edits[b].key) })
	c.cited = &explain.Clash{
		Number: len(d.result.Clashes) + 1, FirstEndedBy: d.answers + 1, Rule: c.rule,
		Members: members[:min(few, len(members))], Omitted: max(0, len(members)-few),
		Suspects: explain.List[explain.Premise]{Count: len(suspects), Items: seq.Map(suspects[:min(few, len(suspects))], d.words.premise)},
	}
	d.result.Clashes = append(d.result.Clashes, c.cited)
	return c.cited
}
