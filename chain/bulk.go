package chain

import (
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Where a step of a forward join finds several rows, the join goes on with them in bulk:
// one step at a time for a whole frame of partial matches, in short loops whose cache
// misses overlap and whose branches are predictable. Labels are read last, when
// fewest rows are left. A match that is out of the ordinary, because it is weaker than
// the level or has a failure, is handed back to the nested loops, and so is each that comes
// to a step that cannot be taken in bulk. These functions return false if the work is to stop.

// worthBulk is the fewest rows that repay a pass for each step.
const worthBulk = max(2, 8/invariants.Shrink)

// markBulk marks the steps from s on that can be taken in bulk, given the literals ahead of them.
func (pl *plan) markBulk(s *step, ahead []int) {
	for ; s != nil; s = s.next {
		switch s.ahead = ahead; {
		case s.cond != nil:
			s.bulk = s.cond.plain()
		case s.absent:
			s.bulk = s.access == lookingUp
		case s.at >= 0:
			s.bulk = s.access == lookingUp || !s.once && s.depth <= pl.cut
			ahead = append(slices.Clip(ahead), s.at)
		}
		if other := s.rather; other != nil {
			other.bulk, other.next.bulk, other.ahead = s.bulk, true, s.ahead
		}
	}
}

// ordinary reports whether the partial match that has come to s can give conclusions of the level's class.
func (x *Match) ordinary(s *step) bool {
	for _, at := range s.ahead {
		if x.reads[at].class < x.enough {
			return false
		}
	}
	return x.failed == 0
}

// inBulk is [Match.rows] for a step that is marked bulk.
func (x *Match) inBulk(s *step, rows []relation.Row) bool {
	if len(rows) > batchLen {
		return x.inParts(s, rows)
	}
	f := x.frame(s, nil)
	f.rows = append(f.rows, rows...)
	return x.filled(f)
}

// filled goes on from a frame that has the candidates of its step.
func (x *Match) filled(f *frame) bool {
	s, r := f.step, &x.reads[f.step.at]
	f.trusted, f.vetted = r.trusted, r.trusted && (f.parent == nil || f.parent.vetted)
	if !x.runner.Spend(len(f.rows)) {
		return false
	}
	for i := 0; i < len(s.checks) && len(f.rows) > 0; i++ {
		want, got, keep := x.tuples(f, []reg{s.checks[i].reg}), slab.Sized(&x.more, len(f.rows)), slab.Sized(&x.keep, len(f.rows))
		r.rel.Column(got, 1, f.rows, s.checks[i].column)
		for i := range keep {
			keep[i] = got[i] == want[i]
		}
		f.retain(keep)
	}
	// Where many rows are out, it is cheaper to drop them than to extend them.
	if !r.trusted && 8*r.rel.Census().Believed < 7*r.rel.Len() && !x.vet(f, s.next) {
		return false
	}
	return x.advance(f, s.next)
}

// advance takes the partial matches of a frame through the steps from s on.
func (x *Match) advance(f *frame, s *step) bool {
	for ; s != nil && s.bulk && len(f.rows) > 0; s = s.next {
		switch {
		case s.access == probing:
			return x.expand(f, s)
		case s.access == scanning:
			return x.singly(f, s)
		case s.access == lookingUp:
			f = x.lookUp(f, s)
		case !x.vet(f, s):
			return false
		default:
			if f = x.computeAll(f, s); f == nil {
				return false
			}
		}
	}
	if s != nil {
		return x.singly(f, s)
	}
	return x.vet(f, nil) && x.conclude(f)
}

// singly takes each partial match through the steps from s on in the nested loops.
func (x *Match) singly(f *frame, s *step) bool {
	for i := range f.rows {
		if !x.resume(f, i, s) {
			return false
		}
	}
	return true
}

func (x *Match) resume(f *frame, i int, s *step) bool { return !x.load(f, i) || x.run(s) != halt }

// expand extends each partial match by the rows that a probe finds for it.
func (x *Match) expand(f *frame, s *step) bool {
	g := x.frame(s, f)
	buckets := slab.Sized(&g.buckets, len(f.rows))
	s.index.Buckets(x.tuples(f, s.key), buckets)
	if x.reads[s.at].probes += int64(len(buckets)); s.rather == nil {
		return x.pour(g, buckets)
	}
	g.buckets = slices.Grow(buckets, len(buckets))
	buckets, others := g.buckets, g.buckets[len(buckets):2*len(buckets)]
	s.rather.index.Buckets(x.tuples(f, s.rather.key), others)
	var one [1]relation.Row
	for i := range buckets {
		if len(s.index.Rows(buckets[i], &one)) > len(s.rather.index.Rows(others[i], &one)) {
			buckets[i] = 0
		} else {
			others[i] = 0
		}
	}
	return x.pour(g, buckets) && x.pour(x.frame(s.rather, f), others)
}

// pour fills g, again and again, from the bucket of each partial match of its parent.
func (x *Match) pour(g *frame, buckets []relation.Bucket) bool {
	s, r := g.step, &x.reads[g.step.at]
	g.sifting.keys, g.sifting.end = g.sifting.keys[:0], 0
	var one [1]relation.Row
	into, from, n := slab.Sized(&g.rows, batchLen), slab.Sized(&g.from, batchLen), 0
	for i, b := range buckets {
		rows := s.index.Rows(b, &one)
		if s.sieve != nil && len(rows) >= crowded {
			rows = x.siftRun(g, i, rows)
		}
		for _, row := range r.trim(rows) {
			into[n], from[n] = row, int32(i)
			if n++; n == batchLen {
				if g.rows, g.from, n = into, from, 0; !x.filled(g) {
					return false
				}
			}
		}
	}
	g.rows, g.from = into[:n], from[:n]
	return n == 0 || x.filled(g)
}

// lookUp takes a step whose every column is bound, and returns the frame to go on with.
func (x *Match) lookUp(f *frame, s *step) *frame {
	r, g := &x.reads[s.at], x.frame(s, f)
	keys := x.tuples(f, s.key)
	found := slab.Sized(&x.keep, len(f.rows))
	r.rel.FindAll(keys, slab.Sized(&g.rows, len(found)), found)
	r.probes += int64(len(found))
	if s.absent {
		believed := r.rel.AllAtLeast(jtms.Default)
		for i, is := range found {
			found[i] = !is || !believed && x.net.Class(r.rel.Node(g.rows[i])) == jtms.Out
		}
		f.retain(found)
		return f
	}
	g.follow(r.trusted, found)
	x.runner.Spend(len(g.rows))
	return g
}

// follow completes a frame that has one row for each partial match of its parent, and keeps some.
func (f *frame) follow(trusted bool, keep []bool) {
	for i := range slab.Sized(&f.from, len(keep)) {
		f.from[i] = int32(i)
	}
	f.trusted, f.vetted = trusted, trusted && f.parent.vetted
	f.retain(keep)
}

// computeAll runs a condition, and returns the frame to go on with, or nil to stop.
func (x *Match) computeAll(f *frame, s *step) *frame {
	c, g := s.cond, x.frame(s, f)
	inputs, results := x.tuples(f, c.inputs), slab.Sized(&g.rows, len(f.rows))
	for i := range results {
		for j, input := range c.inputs {
			x.regs[input] = inputs[i*len(c.inputs)+j]
		}
		v, _ := x.compute(c) // the nested loops will meet the error again
		if results[i] = relation.Row(v); x.runner.err != nil {
			return nil
		}
		if v == value.Failed {
			if !x.resume(f, i, s) {
				return nil
			}
			inputs = x.tuples(f, c.inputs)
		}
	}
	var want []value.ID
	if c.out != noReg && !s.assigns {
		want = x.tuples(f, []reg{c.out})
	}
	keep := slab.Sized(&x.keep, len(results))
	for i, v := range results {
		keep[i] = value.ID(v) > value.Failed && (want == nil || want[i] == value.ID(v))
	}
	if !s.assigns {
		f.retain(keep)
		return f
	}
	g.follow(true, keep)
	return g
}

// vet reads the labels that have not been read, and keeps the partial matches that are of the level's
// class. Those that are weaker go on from the step next in the nested loops.
func (x *Match) vet(f *frame, next *step) bool {
	if f.vetted || len(f.rows) == 0 {
		return true
	}
	classes := slab.Sized(&f.classes, len(f.rows))
	repeat(classes, 1, x.trust)
	for g := f; g != nil && !g.vetted; g = g.parent {
		if !g.trusted {
			nodes := slab.Sized(&x.columns.nodes, len(classes))
			x.reads[g.step.at].rel.Nodes(nodes, 1, x.rowsAt(f, g))
			x.net.Weaken(classes, nodes)
		}
	}
	for i, c := range classes {
		if c < x.trust && c != jtms.Out && !x.resume(f, i, next) {
			return false
		}
	}
	keep := slab.Sized(&x.keep, len(classes))
	for i, c := range classes {
		keep[i] = c == x.trust
	}
	f.retain(keep)
	f.vetted = true
	return true
}

// conclude adds the matches of a frame to the batch.
func (x *Match) conclude(f *frame) bool {
	if len(f.rows) == 0 {
		return true
	}
	args, antecedents := x.extend(len(f.rows))
	x.fired += int64(len(f.rows))
	for i, r := range x.head {
		x.column(args[i:], len(x.head), f, r)
	}
	for g := f; g != nil; g = g.parent {
		if at := g.step.at; at >= 0 {
			x.reads[at].rel.Nodes(antecedents[at:], len(x.nodes), x.rowsAt(f, g))
		}
		if g.parent == nil {
			for _, at := range g.step.ahead {
				repeat(antecedents[at:], len(x.nodes), x.nodes[at])
			}
		}
	}
	if x.batch.Len >= batchLen/2 {
		x.flush()
	}
	return x.runner.err == nil
}
