package chain

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/value"
)

// A rule has a plan for each way into it: from nothing, from its head, and from a
// row of each relation that it reads. A plan is made when it is first needed and
// again when a relation has doubled or quartered, from live sizes and fan-outs, so
// the written order of a body does not matter. After each choice of first literal
// the order is greedy, least fan-out first, and the cheapest of those orders wins.
// Conditions run as soon as their inputs are bound.

// entry is a way into a rule: one of these, or a Trigger.At.
type entry int

const (
	fromNothing entry = -2
	fromHead    entry = -1
)

type plans struct {
	byEntry []atomic.Pointer[plan] // readers may race to fill one; either plan will do
	shared  bool                   // between rules, so the plans depend on no relation
}

func newPlans(b *body) *plans {
	return &plans{byEntry: make([]atomic.Pointer[plan], 2+len(b.literals)+len(b.absences))}
}

type plan struct {
	start   *step // it takes the row that the join is entered with, if any
	cut     int   // after a match, the steps deeper than this can give no other head
	prunes  bool  // the cut, or a step that is taken once, may pass over matches
	sizes   []int // of the relations, when it was made
	indexes []*relation.Index
}

type access uint8

const (
	entering  access = iota
	scanning         // every row
	probing          // the rows of key in index
	lookingUp        // the one row that key spells
	computing        // cond
)

// step extends a partial match in every way that it can, and hands each to next.
type step struct {
	access access
	absent bool // it goes on only if there is no such row
	at     int  // in Rule.Reads, or -1
	depth  int
	next   *step

	columns       []int // those that are bound already
	key           []reg // and their registers
	index         *relation.Index
	binds, checks []slot
	simple        bool     // it is a literal, and probes one column
	bulk          []origin // not nil if each match from here on is a conclusion of its own
	once          bool     // nothing reads what it binds, so one row is as good as all

	rather *step // in place of this probe and the lookup after it, if it finds fewer rows

	cond    *condition
	assigns bool  // cond.out is not bound yet
	orElse  *step // in place of next, if cond fails to give a value that a literal was to check
}

type slot struct {
	column int
	reg    reg
}

// plan returns a current plan whose indexes are up to date.
func (r *Rule) plan(e entry) *plan {
	place := &r.plans.byEntry[e-fromNothing]
	pl := place.Load()
	if pl == nil || pl.outgrown(r) {
		pl = r.makePlan(e)
		place.Store(pl)
	}
	for _, ix := range pl.indexes {
		ix.Sync()
	}
	return pl
}

// small is the number of rows up to which scanning beats keeping an index.
const small = 8 / invariants.Shrink

func (pl *plan) outgrown(r *Rule) bool {
	for i, then := range pl.sizes {
		if now := r.Reads[i].Len(); now > 2*then+small || 4*now+small < then {
			return true
		}
	}
	return false
}

func (r *Rule) makePlan(e entry) *plan {
	start := newPlanner(r, e)
	best := start
	if choices := start.firstChoices(); len(choices) > 0 {
		best = nil
		for _, first := range choices {
			pn := start.clone()
			pn.match(first)
			if pn.complete(); best == nil || pn.cost < best.cost {
				best = pn
			}
		}
	}
	best.complete()
	pl := new(plan)
	pl.start = pl.link(r, best.steps, 0, nil)
	for i := range best.steps {
		if best.steps[i].decides(r.body) {
			pl.cut = i
		}
	}
	pl.prunes = slices.ContainsFunc(best.steps, func(d draft) bool {
		return (d.access == scanning || d.access == probing) && !d.absent && (d.once || d.depth > pl.cut)
	})
	if n := len(best.steps); r.body.projects && pl.cut == n-1 {
		markBulk(r.body.head, &best.steps[max(n-2, 0)].step, &best.steps[n-1].step)
	}
	if !r.plans.shared {
		pl.sizes = make([]int, len(r.Reads))
		for i, rel := range r.Reads {
			pl.sizes[i] = rel.Len()
		}
	}
	return pl
}

// link chains drafts into steps from a depth on, ahead of next, and finds their indexes.
func (pl *plan) link(r *Rule, drafts []draft, depth int, next *step) *step {
	for i := range slices.Backward(drafts) {
		d := &drafts[i]
		d.depth, d.next, d.orElse = depth+i, next, pl.link(r, d.fallback, depth+i+1, nil)
		if d.swapped != nil {
			d.rather = pl.link(r, d.swapped, d.depth, next.next)
		}
		if d.access == probing {
			d.index, d.simple = r.Reads[d.at].Index(d.columns), !d.absent && len(d.columns) == 1 && d.rather == nil
			pl.indexes = append(pl.indexes, d.index)
		}
		next = &d.step
	}
	return next
}

// decides reports whether another way through the step could give another head, or a failed match.
func (s *step) decides(b *body) bool {
	if s.cond != nil {
		return s.cond.fallible || s.assigns
	}
	return slices.ContainsFunc(s.binds, func(bind slot) bool { return slices.Contains(b.head, bind.reg) })
}

type draft struct {
	step
	fallback, swapped []draft
}

// planner is a plan in the making.
type planner struct {
	rule  *Rule
	entry entry
	uses  []uint8 // by register: how many parts of the rule name it, up to 2
	bound []bool  // by register
	done  []bool  // by literal, absence and condition, in that order
	eager bool    // a condition may bind a variable ahead of the literals that match it

	steps      []draft
	rows, cost float64 // estimates, for each row that enters
}

func newPlanner(r *Rule, e entry) *planner {
	b := r.body
	parts := len(r.Reads) + len(b.conditions)
	flags := make([]bool, b.registers+parts)
	pn := &planner{
		rule: r, entry: e, uses: b.uses(), bound: flags[:b.registers], done: flags[b.registers:],
		eager: true, rows: 1, steps: make([]draft, 0, parts+1),
	}
	for i, v := range r.regs {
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
	uses := make([]uint8, b.registers)
	count := func(regs ...reg) {
		for _, r := range regs {
			if r != noReg {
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

func (pn *planner) clone() *planner {
	c := *pn
	c.bound, c.done = slices.Clone(pn.bound), slices.Clone(pn.done)
	c.steps = append(make([]draft, 0, cap(pn.steps)), pn.steps...)
	return &c
}

// firstChoices returns the literals that are worth trying first, if greed alone may not do.
func (pn *planner) firstChoices() []int {
	const most = 8
	var choices []int
	large := false
	for at := range pn.rule.body.literals {
		if !pn.done[at] {
			choices, large = append(choices, at), large || pn.rule.Reads[at].Len() > small
		}
	}
	if !large || len(choices) < 2 || len(choices) > most {
		return nil
	}
	return choices
}

// complete adds the remaining literals, least fan-out first, and then the host's calls.
func (pn *planner) complete() {
	b := pn.rule.body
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
	args := pn.rule.body.literals[at].args
	for other, rel := range pn.rule.Reads[:len(pn.rule.body.literals)] {
		if !pn.done[other] && rel.Role != Results {
			return false
		}
	}
	return !pn.allBound(args[:len(args)-1])
}

func (pn *planner) callHost() bool {
	for i, c := range pn.rule.body.conditions {
		if done := &pn.done[len(pn.rule.Reads)+i]; !*done && pn.allBound(c.inputs) {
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
	rel, args := pn.rule.Reads[at], pn.rule.body.literals[at].args
	var buffer [8]int
	columns := pn.boundColumns(buffer[:0], args)
	switch {
	case len(columns) == len(args):
		return 0.5
	case pn.idle(args):
		return 0.9
	case rel.Role == Results && len(columns) == len(args)-1 && !pn.bound[args[len(args)-1]]:
		return 1
	case len(columns) == 0:
		return float64(rel.Len()) + 1
	case rel.Len() <= small:
		return 1
	}
	return rel.FanOut(columns)
}

func (pn *planner) boundColumns(columns []int, args []reg) []int {
	for column, r := range args {
		if r != noReg && pn.bound[r] {
			columns = append(columns, column)
		}
	}
	return columns
}

// idle reports whether nothing else names the variables that a literal would bind.
func (pn *planner) idle(args []reg) bool {
	return pn.rule.body.projects && !slices.ContainsFunc(args, func(r reg) bool { return !pn.bound[r] && pn.uses[r] > 1 })
}

func (pn *planner) allBound(regs []reg) bool {
	return !slices.ContainsFunc(regs, func(r reg) bool { return r != noReg && !pn.bound[r] })
}

func (pn *planner) match(at int) {
	args := pn.rule.body.literals[at].args
	fanOut, once := pn.fanOut(at), pn.idle(args)
	var before *planner
	if fanOut >= crowded && !once {
		before = pn.clone()
	}
	s := pn.read(at, args)
	s.once = once
	if s.access == probing && pn.entry == fromNothing && len(pn.rule.body.params) == 0 {
		rel := pn.rule.Reads[at] // the rules that read it share the cost of an index
		pn.cost += 2 * float64(rel.Unindexed(s.columns)) / float64(max(1, rel.readers/2))
	}
	pn.cost += pn.rows * (1 + fanOut)
	pn.rows *= fanOut
	pn.steps = append(pn.steps, draft{step: s})
	if before != nil && s.access == probing {
		pn.intersect(before, fanOut)
	}
	pn.filter()
}

// crowded is the fan-out from which a second way to the same rows is worth an index.
const crowded = max(1, 16/invariants.Shrink)

// intersect looks for a literal that the last step has left nothing to bind, and that
// could have bound as much itself, as when two edges close a triangle. It adds that
// literal, and the other order of the two: the join then takes whichever has fewer
// rows each time, so that a crowded key on one side costs nothing.
func (pn *planner) intersect(before *planner, fanOut float64) {
	literals, first := pn.rule.body.literals, len(pn.steps)-1
	at := pn.steps[first].at
	for other, l := range literals {
		if pn.done[other] || !pn.allBound(l.args) || before.allBound(l.args) || before.fanOut(other) > crowded*fanOut {
			continue
		}
		swapped := before.clone()
		if probe := swapped.read(other, l.args); probe.access == probing && swapped.allBound(literals[at].args) {
			pn.steps[first].swapped = []draft{{step: probe}, {step: swapped.read(at, literals[at].args)}}
			pn.match(other)
			return
		}
	}
}

// read returns the step that finds the rows of a literal or an absence.
func (pn *planner) read(at int, args []reg) step {
	pn.done[at] = true
	s := step{access: probing, at: at, columns: pn.boundColumns(nil, args)}
	switch rel := pn.rule.Reads[at]; {
	case len(s.columns) == len(args):
		s.access, s.key = lookingUp, args
		return s
	case len(s.columns) == 0 || rel.Len() <= small:
		s.access = scanning
	case len(s.columns) > 1:
		s.columns = narrowest(rel, s.columns)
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

// narrowest returns one of the columns if that picks out rows nearly as well as all
// do. An index on one column is quicker to probe, and more plans can share it.
func narrowest(rel *Relation, columns []int) []int {
	best, least := columns, rel.FanOut(columns)+2
	for i := range columns {
		if fanOut := rel.FanOut(columns[i : i+1]); fanOut < least {
			best, least = columns[i:i+1], fanOut
		}
	}
	return best
}

func (pn *planner) unify(s *step, args []reg) {
	for column, r := range args {
		switch {
		case r == noReg:
		case pn.bound[r]:
			s.checks = append(s.checks, slot{column, r})
		default:
			s.binds, pn.bound[r] = append(s.binds, slot{column, r}), true
		}
	}
}

// filter adds the absences and conditions that can run now.
func (pn *planner) filter() {
	b := pn.rule.body
	for progress := true; progress; {
		progress = false
		for i, c := range b.conditions {
			done := &pn.done[len(pn.rule.Reads)+i]
			if *done || c.costly {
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
		if c.out == noReg || c.binds || pn.bound[c.out] || pn.eager {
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
	return &condition{op: evaluating, item: c.item, expr: expr{reg: known}, out: other}
}

func (pn *planner) compute(c *condition) {
	d := draft{step: step{access: computing, at: -1, cond: c, assigns: c.out != noReg && !pn.bound[c.out]}}
	if d.assigns && !c.binds && c.fallible {
		rest := pn.clone()
		rest.steps, rest.eager = nil, false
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
