package chain

import (
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A belief stores one support. Its other justifications are found again by running
// the rules that conclude its relation with their heads bound.

// Strongest returns the strongest support that the premises and beliefs give a row,
// and its class, up to enough. The antecedents are good until the runner's next search.
func (r *Runner) Strongest(rel *Relation, row relation.Row, enough jtms.Class) (jtms.Support, jtms.Class) {
	args := rel.Args(row)
	best, support := min(rel.Told(row).Strength(), enough), jtms.Support{Informant: Told}
	for _, rl := range r.Concluders(rel, args) {
		if best == enough {
			break
		}
		if rl.Strength <= best || !rl.mayConclude(args) {
			continue
		}
		x := r.open(rl, seeking)
		x.enough, x.best = min(enough, rl.Strength), best
		x.trust = max(x.enough, rl.Floor)
		if r.seek(x, args); x.best > best {
			best, support = x.best, jtms.Support{Informant: rl.ID, Antecedents: r.found}
		}
	}
	return support, best
}

// Alternative returns a support of class c for a row, whose antecedents rank before
// limit. It can be asked at any level: it passes over the rules whose guards the
// settle will not review, and takes a blocker that is out for the moment as standing.
//
// If it finds none, hopeful says whether it passed over anything. If it did not, the
// row can come back only through a change, which the rules will see for themselves.
func (r *Runner) Alternative(rel *Relation, row relation.Row, limit jtms.Rank) (s jtms.Support, hopeful bool) {
	c, told := limit.Class(), rel.Told(row).Strength()
	if told >= c {
		return jtms.Support{Informant: Told}, true
	}
	args := rel.Args(row)
	r.passedOver = told != jtms.Out
	for _, rl := range r.Concluders(rel, args) {
		if !rl.mayConclude(args) {
			continue
		}
		if rl.Strength < c || rl.fresh {
			r.passedOver = true
			continue
		}
		x := r.open(rl, seeking)
		x.purpose, x.before, x.blockers = repairing, limit, now|before
		x.enough, x.limit, x.trust = c, min(jtms.RankBelow(c), x.limit), max(c, rl.Floor)
		if r.seek(x, args); x.best == c {
			return jtms.Support{Informant: rl.ID, Antecedents: r.found}, true
		}
	}
	return jtms.Support{}, r.passedOver
}

// mayConclude is a quick test that spares most of a relation's many rules a search.
func (r *Rule) mayConclude(args []value.ID) bool {
	for column, reg := range r.body.head {
		if constant := r.regs[reg]; constant != value.None && constant != args[column] {
			return false
		}
	}
	return r.Literals() == 0 || r.Reads[0].Census().Believed > 0
}

// seek runs and closes x, and leaves its best match in r.found if it bettered x.best.
func (r *Runner) seek(x *Match, head []value.ID) {
	work, best := r.work, x.best
	x.lenient = x.rule.tolerant()
	if x.with(fromHead, head); x.best > best {
		r.found, x.bestNodes = x.bestNodes, r.found
	}
	if r.gate != nil {
		x.rule.Premise.Tried += int64(r.work - work)
	}
	r.close(x)
}

// Concluding visits the matches of a rule that give its head the values args.
func (r *Runner) Concluding(rl *Rule, args []value.ID, s Search) bool {
	x := r.search(rl, s)
	defer r.close(x)
	return x.with(fromHead, args)
}

// Opposition searches one nogood for what would defeat sentences at one class.
type Opposition struct{ x *Match }

// Oppose returns a search for the matches of a nogood that have a given sentence at
// one literal, and at the others that sentence again or beliefs stronger than c: those
// that admit accepts, unless it is nil. No row may be added until it is closed.
func (r *Runner) Oppose(t Trigger, c jtms.Class, admit func(at int, n jtms.Node) bool) Opposition {
	x := r.open(t.Rule, seeking)
	x.admit = admit
	x.enough, x.trust, x.limit, x.ghost.rel = c+1, c+1, jtms.RankBelow(c+1), t.Rule.Reads[t.At]
	x.prepare(entry(t.At), 1)
	return Opposition{x}
}

// Against returns the members of such a match, with None for the sentence args
// itself, or nil. They are good until the next call.
func (o Opposition) Against(args []value.ID) []jtms.Node {
	x := o.x
	if x.plan == nil {
		return nil
	}
	x.ghost.args, x.best = args, jtms.Out
	if x.given(x.plan.start, args); x.best == jtms.Out {
		return nil
	}
	return x.bestNodes
}

// Close ends the search.
func (o Opposition) Close() { o.x.runner.close(o.x) }
