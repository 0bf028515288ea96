package join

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
	step
	fallback, other []draft
}

// planner is a plan in the making.
type planner struct {
	query *Query
	entry entry
	uses  []uint8 // by register: how many parts of the rule name it, up to 2
	bound []bool  // by register
	done  []bool  // by literal, absence and condition, in that order
	eager bool    // a condition may bind a variable ahead of the literals that match it

	steps      []draft
	rows, cost float64 // estimates, for each row that enters
}

func newPlanner(q *Query, e entry) *planner {
	b := q.body
	parts := len(q.Tables) + len(b.conditions)
	flags := make([]bool, len(b.regs)+parts)
	pn := &planner{
		query: q, entry: e, uses: b.uses(), bound: flags[:len(b.regs)], done: flags[len(b.regs):],
		eager: true, rows: 1, steps: make([]draft, 0, parts+1),
	}
	for i, v := range b.regs {
		pn.bound[i] = v != value.None
	}
	for _, param := range b.params {
		pn.bound[param] = true
	}
	first := step{access: entering, at: -1}
	switch at := int(e); {
	case e == fromHead:
		pn.unify(&first, b.head)
	case at >= len(b.literals):
		pn.unify(&first, b.absences[at-len(b.literals)].args)
	case at >= 0:
		first.at, pn.done[at] = at, true
		pn.unify(&first, b.literals[at].args)
	}
	pn.steps = append(pn.steps, draft{step: first})
	pn.filter()
	return pn
}

func (b *body) uses() []uint8 {
	uses := make([]uint8, len(b.regs))
	count := func(regs ...Reg) {
		for _, r := range regs {
			if r != NoReg {
				uses[r] = min(2, uses[r]+1)
			}
		}
	}
	count(b.head...)
	for _, a := range b.literals {
		count(a.args...)
	}
	for _, a := range b.absences {
		count(a.args...)
	}
	for _, c := range b.conditions {
		count(c.out)
		count(c.inputs...)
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
	for at := range pn.query.body.literals {
		if !pn.done[at] {
			choices, large = append(choices, at), large || pn.query.Tables[at].Len() > tuning.SmallTable
		}
	}
	if !large || len(choices) < 2 || len(choices) > most {
		return nil
	}
	return choices
}

// complete adds the remaining literals, least fan-out first, and then the host's calls.
func (pn *planner) complete() {
	b := pn.query.body
	for {
		best, least := -1, math.Inf(1)
		for at := range b.literals {
			if !pn.done[at] {
				if fanOut := pn.fanOut(at); fanOut < least {
					best, least = at, fanOut
				}
			}
		}
		switch {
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
	args := pn.query.body.literals[at].args
	for other, l := range pn.query.body.literals {
		if !pn.done[other] && l.result == nil {
			return false
		}
	}
	return !pn.allBound(args[:len(args)-1])
}

func (pn *planner) callHost() bool {
	for i, c := range pn.query.body.conditions {
		if done := &pn.done[len(pn.query.Tables)+i]; !*done && pn.allBound(c.inputs) {
			*done = true
			pn.compute(c)
			pn.filter()
			return true
		}
	}
	return false
}

// fanOut estimates how many ways a literal will extend each partial match.
func (pn *planner) fanOut(at int) float64 {
	t, args := pn.query.Tables[at], pn.query.body.literals[at].args
	var buffer [8]int
	columns := pn.boundColumns(buffer[:0], args)
	switch {
	case len(columns) == len(args):
		return 0.5
	case pn.existential(args):
		return 0.9
	case pn.query.body.literals[at].result != nil && len(columns) == len(args)-1 && !pn.bound[args[len(args)-1]]:
		return 1
	case len(columns) == 0:
		if b := pn.bounds(at); b != nil {
			return b.fanOut(t.Len())
		}
		return float64(t.Len()) + 1
	case t.Len() <= tuning.SmallTable:
		return 1
	}
	return t.FanOut(columns)
}

func (pn *planner) boundColumns(columns []int, args []Reg) []int {
	for column, r := range args {
		if r != NoReg && pn.bound[r] {
			columns = append(columns, column)
		}
	}
	return columns
}

// existential reports whether nothing else names the variables that a literal would bind.
func (pn *planner) existential(args []Reg) bool {
	return pn.query.body.projects && !slices.ContainsFunc(args, func(r Reg) bool { return !pn.bound[r] && pn.uses[r] > 1 })
}

func (pn *planner) allBound(regs []Reg) bool {
	return !slices.ContainsFunc(regs, func(r Reg) bool { return r != NoReg && !pn.bound[r] })
}

func (pn *planner) match(at int) {
	args := pn.query.body.literals[at].args
	fanOut, once := pn.fanOut(at), pn.existential(args)
	var before *planner
	if fanOut >= tuning.CrowdedKey && !once {
		before = pn.fork()
	}
	s := pn.read(at, args)
	s.once = once
	if s.access == probing && pn.entry == fromNothing && len(pn.query.body.params) == 0 {
		t := pn.query.Tables[at] // the queries that read it share the cost of an index
		pn.cost += 2 * float64(t.Unindexed(s.columns)) / float64(max(1, t.Queries/2))
	}
	pn.cost += pn.rows * (1 + fanOut)
	if pn.rows *= fanOut; pn.entry == fromNothing { // after a restart, most rows are out
		pn.rows *= float64(pn.query.Tables[at].Census().Believed+1) / float64(pn.query.Tables[at].Len()+1)
	}
	pn.steps = append(pn.steps, draft{step: s})
	if before != nil && s.access == probing {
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
	literals, first := pn.query.body.literals, len(pn.steps)-1
	at := pn.steps[first].at
	for other, l := range literals {
		if pn.done[other] || !pn.allBound(l.args) || before.allBound(l.args) || before.fanOut(other) > alike*fanOut {
			continue
		}
		swapped := before.fork()
		if probe := swapped.read(other, l.args); probe.access == probing && swapped.allBound(literals[at].args) {
			pn.steps[first].other = []draft{{step: probe}, {step: swapped.read(at, literals[at].args)}}
			pn.match(other)
			return
		}
	}
}

// read returns the step that finds the rows of a literal or an absence.
func (pn *planner) read(at int, args []Reg) step {
	s := step{access: probing, at: at, columns: pn.boundColumns(nil, args)}
	if len(s.columns) == 0 {
		s.bounds = pn.bounds(at)
	}
	pn.done[at] = true
	switch t := pn.query.Tables[at]; {
	case len(s.columns) == len(args):
		s.access, s.key = lookingUp, args
		return s
	case len(s.columns) == 0 || t.Len() <= tuning.SmallTable:
		s.access = scanning
	default:
		s.columns = t.Narrowest(s.columns)
	}
	for _, column := range s.columns {
		s.key = append(s.key, args[column])
	}
	pn.unify(&s, args)
	if s.access == probing && len(s.columns) == 1 { // such an index is exact
		s.checks = slices.DeleteFunc(s.checks, func(check slot) bool { return check.column == s.columns[0] })
	}
	return s
}

func (pn *planner) unify(s *step, args []Reg) {
	for column, r := range args {
		switch {
		case r == NoReg:
		case pn.bound[r]:
			s.checks = append(s.checks, slot{column, r})
		default:
			s.binds, pn.bound[r] = append(s.binds, slot{column, r}), true
		}
	}
}

// filter adds the absences and conditions that can run now.
func (pn *planner) filter() {
	b := pn.query.body
	for progress := true; progress; {
		progress = false
		for i, c := range b.conditions {
			done := &pn.done[len(pn.query.Tables)+i]
			if *done || c.callsHost {
				continue
			}
			if c = pn.runnable(c); c != nil {
				*done, progress = true, true
				pn.compute(c)
			}
		}
	}
	for i, a := range b.absences {
		if at := len(b.literals) + i; !pn.done[at] && pn.allBound(a.args) {
			s := pn.read(at, a.args)
			s.absent = true
			pn.cost += pn.rows
			pn.steps = append(pn.steps, draft{step: s})
		}
	}
}

// runnable returns c, or what does its work, if that can run now.
func (pn *planner) runnable(c *condition) *condition {
	if c.op == recalling && !pn.done[0] {
		return nil // it reads the row of its demand, and not only the values
	}
	if pn.allBound(c.inputs) {
		if c.out == NoReg || c.binds || pn.bound[c.out] || pn.eager {
			return c
		}
		return nil
	}
	if c.op != testing || c.test != value.Equal || c.fallible || pn.bound[c.left] == pn.bound[c.right] {
		return nil
	}
	known, other := c.left, c.right
	if pn.bound[other] {
		known, other = other, known
	}
	return &condition{op: evaluating, item: c.item, inputs: []Reg{known}, expr: expr{reg: known}, out: other}
}

func (pn *planner) compute(c *condition) {
	d := draft{step: step{access: computing, at: -1, cond: c, assigns: c.out != NoReg && !pn.bound[c.out]}}
	if d.assigns && !c.binds && c.fallible {
		rest := pn.fork()
		rest.eager = false
		rest.filter()
		rest.complete()
		d.fallback = rest.steps
	}
	if pn.cost += pn.rows; d.assigns {
		pn.bound[c.out] = true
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
	if pn.entry != fromNothing || len(pn.steps) < 3 || pn.steps[1].access != scanning || pn.steps[1].absent || len(pn.query.body.head) < 2 {
		return -1
	}
	first := &pn.steps[1]
	size, partners := pn.query.Tables[first.at].Len(), 0
	for at, t := range pn.query.Tables {
		if at != first.at {
			partners += t.Len()
		}
	}
	// Where the partners are far fewer, most rows are likely to have none, whatever the estimate.
	if size > tuning.LargeRound && size <= several*partners && pn.rows >= several*float64(size) {
		for _, r := range pn.query.body.head {
			if i := slices.IndexFunc(first.binds, func(b slot) bool { return b.reg == r }); i >= 0 {
				return first.binds[i].column
			}
		}
	}
	return -1
}
