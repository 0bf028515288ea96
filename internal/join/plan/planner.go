package plan

import (
	"math"
	"slices"

	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// The planner orders a body from live sizes and fan-outs, so its written order does not
// matter. After each choice of first literal the order is greedy, least fan-out first, and
// the cheapest of those orders wins. Conditions run as soon as their inputs are bound,
// and the host's functions last.

type draft struct {
	Step
	fallback, other []draft
}

// planner is a plan in the making.
type planner struct {
	query
	entry Entry
	uses  []uint8 // by register: how many parts of the rule name it, up to 2
	bound []bool  // by register
	done  []bool  // by literal, absence and condition, in that order
	eager bool    // a condition may bind a variable ahead of the literals that match it

	steps      []draft
	rows, cost float64 // estimates, for each row that enters
}

func newPlanner(q query, e Entry) *planner {
	b := q.Body
	parts := len(q.tables) + len(b.Conditions)
	flags := make([]bool, len(b.Regs)+parts)
	pn := &planner{
		query: q, entry: e, uses: b.uses(), bound: flags[:len(b.Regs)], done: flags[len(b.Regs):],
		eager: true, rows: 1, steps: make([]draft, 0, parts+1),
	}
	for i, v := range b.Regs {
		pn.bound[i] = v != value.None
	}
	for _, param := range b.Params {
		pn.bound[param] = true
	}
	first := Step{Access: Entering, At: -1}
	switch at := int(e); {
	case e == FromHead:
		pn.unify(&first, b.Head)
	case e == FromKey:
		pn.unify(&first, b.Head[:len(b.Head)-1])
	case at >= len(b.Literals):
		pn.unify(&first, b.Absences[at-len(b.Literals)].Args)
	case at >= 0:
		first.At, pn.done[at] = at, true
		pn.unify(&first, b.Literals[at].Args)
	}
	pn.steps = append(pn.steps, draft{Step: first})
	for _, c := range b.HeadParts {
		if pn.allBound(c.Inputs) {
			pn.compute(c)
		}
	}
	pn.filter()
	return pn
}

func (b *Body) uses() []uint8 {
	uses := make([]uint8, len(b.Regs))
	count := func(regs ...Reg) {
		for _, r := range regs {
			if r != NoReg {
				uses[r] = min(2, uses[r]+1)
			}
		}
	}
	count(b.Head...)
	for _, a := range b.Literals {
		count(a.Args...)
	}
	for _, a := range b.Absences {
		count(a.Args...)
	}
	for _, c := range b.Conditions {
		count(c.Out)
		count(c.Inputs...)
	}
	return uses
}

// fork returns a planner that goes on from where pn is, with none of its steps.
func (pn *planner) fork() *planner {
	c := *pn
	c.bound, c.done, c.steps = slices.Clone(pn.bound), slices.Clone(pn.done), nil
	return &c
}

func (pn *planner) clone() *planner {
	c := pn.fork()
	c.steps = append(make([]draft, 0, cap(pn.steps)), pn.steps...)
	return c
}

// firstChoices returns the literals that are worth trying first, if greed alone may not do.
func (pn *planner) firstChoices() []int {
	const most = 8
	var choices []int
	large := false
	for at := range pn.Literals {
		if !pn.done[at] {
			choices, large = append(choices, at), large || pn.tables[at].Len() > tuning.SmallTable
		}
	}
	if !large || len(choices) < 2 || len(choices) > most {
		return nil
	}
	return choices
}

// complete adds the remaining literals, least fan-out first, and then the host's calls.
// An each waits for the literals that only narrow the search.
func (pn *planner) complete() {
	b := pn.Body
	for {
		best, least := -1, math.Inf(1)
		for at := range b.Literals {
			if !pn.done[at] {
				if fanOut := pn.fanOut(at); fanOut < least {
					best, least = at, fanOut
				}
			}
		}
		switch each := pn.ranging(); {
		case each >= 0 && least > 1:
			pn.run(each)
		case (best < 0 || pn.awaitsHost(best)) && pn.callHost():
		case best < 0:
			return
		default:
			pn.match(best)
		}
	}
}

// awaitsHost reports whether a literal is the result of a guard whose inputs only the host can now give.
func (pn *planner) awaitsHost(at int) bool {
	args := pn.Literals[at].Args
	for other, l := range pn.Literals {
		if !pn.done[other] && !l.Result {
			return false
		}
	}
	return !pn.allBound(args[:len(args)-1])
}

func (pn *planner) callHost() bool {
	for i, c := range pn.Conditions {
		if !pn.done[len(pn.tables)+i] && pn.allBound(c.Inputs) {
			pn.run(i)
			return true
		}
	}
	return false
}

// ranging returns an each that can run now and calls no host, or -1.
func (pn *planner) ranging() int {
	for i, c := range pn.Conditions {
		if c.Op == Ranging && !c.CallsHost && !pn.done[len(pn.tables)+i] && pn.runnable(c) != nil {
			return i
		}
	}
	return -1
}

// run adds the i'th condition, and what can follow it at once.
func (pn *planner) run(i int) {
	pn.done[len(pn.tables)+i] = true
	pn.compute(pn.Conditions[i])
	pn.filter()
}

// fanOut estimates how many ways a literal will extend each partial match.
func (pn *planner) fanOut(at int) float64 {
	t, args := pn.tables[at], pn.Literals[at].Args
	columns, _ := pn.key(make([]int, 0, 8), make([]Reg, 0, 8), at)
	switch {
	case pn.spells(args):
		return 0.5
	case pn.existential(args):
		return 0.9
	case pn.Literals[at].Result && len(columns) == len(args)-1 && !pn.bound[args[len(args)-1]]:
		return 1
	case len(columns) == 0:
		if b := pn.bounds(at); b != nil {
			return b.fanOut(t.Len())
		}
		return float64(t.Len()) + 1
	case t.Len() <= tuning.SmallTable:
		return 1
	}
	return t.Indexes.FanOut(pn.side, columns)
}

// spells reports whether every column is bound, so that there is at most one row.
func (pn *planner) spells(args []Reg) bool { return !slices.Contains(args, NoReg) && pn.allBound(args) }

// existential reports whether nothing else names the variables that a literal would bind.
func (pn *planner) existential(args []Reg) bool {
	return pn.Projects && !slices.ContainsFunc(args, func(r Reg) bool { return !pn.bound[r] && pn.uses[r] > 1 })
}

func (pn *planner) allBound(regs []Reg) bool {
	return !slices.ContainsFunc(regs, func(r Reg) bool { return r != NoReg && !pn.bound[r] })
}

func (pn *planner) match(at int) {
	args := pn.Literals[at].Args
	fanOut, once := pn.fanOut(at), pn.existential(args)
	var before *planner
	if fanOut >= tuning.CrowdedKey && !once {
		before = pn.fork()
	}
	s := pn.read(at, args)
	s.Once = once
	if s.Access == Probing && pn.entry == FromNothing && len(pn.Params) == 0 {
		t := pn.tables[at] // the queries that read it share the cost of an index
		pn.cost += 2 * float64(t.Indexes.Unindexed(pn.side, s.Columns)) / float64(max(1, t.Queries/2))
	}
	pn.cost += pn.rows * (1 + fanOut)
	if pn.rows *= fanOut; pn.entry == FromNothing { // after a restart, most rows are out
		pn.rows *= float64(pn.tables[at].Census().Believed+1) / float64(pn.tables[at].Len()+1)
	}
	pn.steps = append(pn.steps, draft{Step: s})
	if before != nil && s.Access == Probing {
		pn.intersect(before, fanOut)
	}
	pn.filter()
}

// intersect looks for a literal that the last step has left nothing to bind, and that
// could have bound as much itself, as when two edges close a triangle. It adds that
// literal, and the other order of the two: the join then takes whichever has fewer
// rows each time, so that a crowded key on one side costs nothing.
func (pn *planner) intersect(before *planner, fanOut float64) {
	const alike = 16 // beyond this ratio the other side is seldom the smaller
	literals, first := pn.Literals, len(pn.steps)-1
	at := pn.steps[first].At
	for other, l := range literals {
		if pn.done[other] || !pn.allBound(l.Args) || before.allBound(l.Args) || before.fanOut(other) > alike*fanOut {
			continue
		}
		swapped := before.fork()
		if probe := swapped.read(other, l.Args); probe.Access == Probing && swapped.allBound(literals[at].Args) {
			pn.steps[first].other = []draft{{Step: probe}, {Step: swapped.read(at, literals[at].Args)}}
			pn.match(other)
			return
		}
	}
}

// read returns the step that finds the rows of a literal or an absence.
func (pn *planner) read(at int, args []Reg) Step {
	columns, regs := pn.key(nil, nil, at)
	s := Step{Access: Probing, At: at, Columns: columns}
	if len(s.Columns) == 0 {
		s.Bounds = pn.bounds(at)
	}
	pn.done[at] = true
	switch t := pn.tables[at]; {
	case pn.spells(args):
		s.Access, s.Key = LookingUp, args
		return s
	case len(s.Columns) == 0 || t.Len() <= tuning.SmallTable:
		s.Access = Scanning
	default:
		s.Columns = t.Indexes.Narrowest(pn.side, s.Columns)
	}
	for _, column := range s.Columns {
		s.Key = append(s.Key, regs[slices.Index(columns, column)])
	}
	pn.unify(&s, args)
	if s.Access == Probing && len(s.Columns) == 1 { // such an index is exact
		s.Checks = slices.DeleteFunc(s.Checks, func(check Slot) bool { return check.Column == s.Columns[0] })
	}
	return s
}

func (pn *planner) unify(s *Step, args []Reg) {
	for column, r := range args {
		switch {
		case r == NoReg:
		case pn.bound[r]:
			s.Checks = append(s.Checks, Slot{column, r})
		default:
			s.Binds, pn.bound[r] = append(s.Binds, Slot{column, r}), true
		}
	}
}

// filter adds the absences and conditions that can run now.
func (pn *planner) filter() {
	b := pn.Body
	for progress := true; progress; {
		progress = false
		for i, c := range b.Conditions {
			done := &pn.done[len(pn.tables)+i]
			if *done || c.CallsHost || c.Op == Ranging {
				continue
			}
			if c = pn.runnable(c); c != nil {
				*done, progress = true, true
				pn.compute(c)
			}
		}
	}
	for i, a := range b.Absences {
		if at := len(b.Literals) + i; !pn.done[at] && pn.allBound(a.Args) {
			s := pn.read(at, a.Args)
			s.Absent = true
			pn.cost += pn.rows
			pn.steps = append(pn.steps, draft{Step: s})
		}
	}
}

// runnable returns c, or what does its work, if that can run now.
func (pn *planner) runnable(c *Condition) *Condition {
	if c.Op == Recalling && !pn.done[0] {
		return nil // it reads the row of its demand, and not only the values
	}
	if pn.allBound(c.Inputs) {
		if c.Out == NoReg || c.Binds || pn.bound[c.Out] || pn.eager || !c.Fallible {
			return c
		}
		return nil
	}
	if c.Op != Testing || c.Test != value.Equal || c.Fallible || pn.bound[c.Left] == pn.bound[c.Right] {
		return nil
	}
	known, other := c.Left, c.Right
	if pn.bound[other] {
		known, other = other, known
	}
	return &Condition{Op: Evaluating, Item: c.Item, Inputs: []Reg{known}, Expr: Expr{Reg: known}, Out: other}
}

func (pn *planner) compute(c *Condition) {
	d := draft{Step: Step{Access: Computing, At: -1, Cond: c, Assigns: c.Out != NoReg && !pn.bound[c.Out]}}
	if d.Assigns && !c.Binds && c.Fallible {
		rest := pn.fork()
		rest.eager = false
		rest.filter()
		rest.complete()
		d.fallback = rest.steps
	}
	if c.Op == Ranging {
		const elements = 4 // a guess
		if d.Inner = pn.inner(nil, c.Parts, c.Out, nil); len(d.Inner) == 0 {
			pn.rows *= elements
		}
	}
	if pn.cost += pn.rows; d.Assigns {
		pn.bound[c.Out] = true
	} else {
		pn.rows *= 0.7
	}
	pn.steps = append(pn.steps, d)
}

// grouping returns a column of the relation that a full join starts by scanning, if that
// column goes to the head and each row gives several conclusions. Taking the rows in its
// order brings the conclusions that share a value together, in time and in memory.
func (pn *planner) grouping() int {
	const several = 4
	if pn.entry != FromNothing || len(pn.steps) < 3 || pn.steps[1].Access != Scanning || pn.steps[1].Absent || len(pn.Head) < 2 {
		return -1
	}
	first := &pn.steps[1]
	size, partners := pn.tables[first.At].Len(), 0
	for at, t := range pn.tables {
		if at != first.At {
			partners += t.Len()
		}
	}
	// Where the partners are far fewer, most rows are likely to have none, whatever the estimate.
	if size > tuning.LargeRound && size <= several*partners && pn.rows >= several*float64(size) {
		for _, r := range pn.Head {
			if i := slices.IndexFunc(first.Binds, func(b Slot) bool { return b.Reg == r }); i >= 0 {
				return first.Binds[i].Column
			}
		}
	}
	return -1
}
