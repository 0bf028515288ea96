package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/relation"
)

// A load spends its time in the last one or two steps of joins whose every match is of
// the level's class. There the join only lists the rows that match, and the batch is
// then filled a column at a time, in loops that have no branches to mispredict.

// worthBulk is the fewest rows that repay a pass for each column.
const worthBulk = max(2, 4/invariants.Shrink)

// offerAll is [Match.rows] for a step that is marked bulk. It returns the rows that it
// leaves: from one whose partners would overflow a batch, or if what the gate has done
// with a batch means that labels must be read after all.
func (x *Match) offerAll(s *step, rows []relation.Row) []relation.Row {
	for len(rows) > 0 && !x.wary {
		var taken int
		if s.next == nil {
			taken = min(len(rows), batchLen-x.batch.Len)
			x.inner = x.fitting(s, rows[:taken], x.inner[:0])
			x.fill(s, x.inner, nil)
		} else if taken = x.pair(s, rows); taken > 0 {
			x.fill(s, x.outer, x.inner)
		} else {
			break
		}
		if x.batch.Len >= batchLen {
			x.flush()
		}
		if rows = rows[taken:]; !x.runner.Spend(taken) {
			break
		}
	}
	return rows
}

// fitting appends those of some rows that pass a step's checks.
func (x *Match) fitting(s *step, rows, into []relation.Row) []relation.Row {
	if len(s.checks) == 0 {
		return append(into, rows...)
	}
	rel := x.reads[s.at].rel
	for _, row := range rows {
		if s.unify(x.regs, rel.Args(row)) {
			into = append(into, row)
		}
	}
	return into
}

// pair lists the matches of s and the probe that follows it, until they fill the batch.
// It returns how many of the rows it took.
func (x *Match) pair(s *step, rows []relation.Row) (taken int) {
	rel, next, regs := x.reads[s.at].rel, s.next, x.regs
	outer, inner, room, examined := x.outer[:0], x.inner[:0], batchLen-x.batch.Len, 0
	for ; taken < len(rows) && len(inner) < room && taken+examined < pollEvery; taken++ {
		row := rows[taken]
		if !s.unify(regs, rel.Args(row)) {
			continue
		}
		partners := x.reads[next.at].trim(next.index.RowsOf(regs[next.key[0]]))
		if len(partners) > batchLen {
			break
		}
		if examined += len(partners); len(next.checks) > 0 {
			for inner = x.fitting(next, partners, inner); len(outer) < len(inner); {
				outer = append(outer, row)
			}
			continue
		}
		for _, partner := range partners {
			outer, inner = append(outer, row), append(inner, partner)
		}
	}
	x.outer, x.inner = outer, inner
	x.reads[next.at].probes += int64(taken)
	x.runner.Spend(examined)
	return taken
}

// fill adds to the batch the matches that have rows[i] at s, and partners[i] at the next step, if any.
func (x *Match) fill(s *step, rows, partners []relation.Row) {
	if len(rows) == 0 {
		return
	}
	args, antecedents := x.extend(len(rows))
	x.fired += int64(len(rows))
	rel := x.reads[s.at].rel
	for i, from := range s.bulk {
		switch {
		case from.step == s:
			rel.Column(args[i:], len(x.head), rows, from.column)
		case from.step != nil:
			x.reads[from.step.at].rel.Column(args[i:], len(x.head), partners, from.column)
		default:
			repeat(args[i:], len(x.head), x.regs[x.head[i]])
		}
	}
	for at, n := range x.nodes {
		switch {
		case at == s.at:
			rel.Nodes(antecedents[at:], len(x.nodes), rows)
		case s.next != nil && at == s.next.at:
			x.reads[at].rel.Nodes(antecedents[at:], len(x.nodes), partners)
		default:
			repeat(antecedents[at:], len(x.nodes), n)
		}
	}
}

func repeat[T any](dst []T, stride int, v T) {
	for i := 0; i < len(dst); i += stride {
		dst[i] = v
	}
}

// origin says which step binds a register, and from which column. A nil step is an earlier one.
type origin struct {
	step   *step
	column int
}

// markBulk marks the last steps of a plan that [Match.offerAll] can run, with the origin of each column of the head.
func markBulk(b *body, last ...*step) {
	origins := make([]origin, b.registers)
	for _, s := range slices.Backward(slices.Compact(last)) {
		if s.at < 0 || s.absent || s.once || s.next != nil && !s.next.simple {
			return
		}
		for _, bind := range s.binds {
			origins[bind.reg] = origin{s, bind.column}
		}
		s.bulk = make([]origin, len(b.head))
		for column, r := range b.head {
			s.bulk[column] = origins[r]
		}
	}
}
