package join

import (
	"slices"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Where a step of a forward join finds several rows, the join goes on with them in bulk:
// one step at a time for a whole frame of partial matches, in short loops whose cache
// misses overlap and whose branches are predictable. Labels are read last, when
// fewest rows are left. A match that is out of the ordinary, because it is weaker than
// the level or has a failure, is handed back to the nested loops, and so is each that comes
// to a step that cannot be taken in bulk. These functions return false if the work is to stop.

// ordinary reports whether the partial match that has come to s can give conclusions of the level's class.
func (x *bulk) ordinary(s *plan.Step) bool {
	for _, at := range s.Ahead {
		if x.reads[at].class < x.enough {
			return false
		}
	}
	return x.failed == 0
}

// start is [Match.rows] for a step that is marked bulk.
func (x *bulk) start(s *plan.Step, rows []relation.Row) bool {
	if len(rows) > tuning.BatchLen {
		return x.runParts(s, rows)
	}
	f := x.frame(s, nil)
	f.rows = append(f.rows, rows...)
	return x.filled(f)
}

// filled goes on from a frame that has the candidates of its step.
func (x *bulk) filled(f *frame) bool {
	s, r := f.step, &x.reads[f.step.At]
	f.trusted, f.verified = r.trusted, r.trusted && (f.parent == nil || f.parent.verified)
	if x.purpose == prefetching {
		return x.advance(f, s.Next)
	}
	if !x.runner.Spend(len(f.rows)) {
		return false
	}
	for i := 0; i < len(s.Checks) && len(f.rows) > 0; i++ {
		want, got, keep := x.tuples(f, []Reg{s.Checks[i].Reg}), slab.Sized(&x.more, len(f.rows)), slab.Sized(&x.keep, len(f.rows))
		r.table.Column(got, 1, f.rows, s.Checks[i].Column)
		for i := range keep {
			keep[i] = got[i] == want[i]
		}
		f.retain(keep)
	}
	// Where many rows are out, it is cheaper to drop them than to extend them.
	if !r.trusted && 8*r.table.Census().Believed < 7*r.table.Len() && !x.verify(f, s.Next) {
		return false
	}
	return x.advance(f, s.Next)
}

// advance takes the partial matches of a frame through the steps from s on.
func (x *bulk) advance(f *frame, s *plan.Step) bool {
	for ; s != nil && x.takes(s) && len(f.rows) > 0; s = s.Next {
		switch {
		case s.Access == plan.Probing:
			return x.expand(f, s)
		case s.Access == plan.Scanning:
			return x.singly(f, s)
		case s.Access == plan.LookingUp:
			f = x.lookUp(f, s)
		case !x.verify(f, s):
			return false
		default:
			if f = x.computeAll(f, s); f == nil {
				return false
			}
		}
	}
	switch {
	case x.purpose == prefetching && s == nil:
		x.touchSupports(f)
		return true
	case x.purpose == prefetching:
		return true
	case s != nil:
		return x.singly(f, s)
	}
	return x.verify(f, nil) && x.conclude(f)
}

// takes reports whether a step is taken in bulk. Prefetching goes as far as there are rows to find by a key.
func (x *bulk) takes(s *plan.Step) bool {
	if x.purpose == prefetching {
		return s.Access == plan.LookingUp || s.Access == plan.Probing && !s.Absent
	}
	return s.Bulk
}

// touchSupports loads the labels that a repair would compare, for each row of a frame's matches.
func (x *bulk) touchSupports(f *frame) {
	for g := f; g.parent != nil && len(f.rows) > 0; g = g.parent {
		if t := x.source(g.step); t.Len() >= tuning.CachedRows {
			nodes := slab.Sized(&x.nodesScratch, len(f.rows))
			t.Nodes(nodes, 1, x.rowsAt(f, g))
			x.net.TouchSupports(nodes)
		}
	}
}

// singly takes each partial match through the steps from s on in the nested loops.
func (x *bulk) singly(f *frame, s *plan.Step) bool {
	for i := range f.rows {
		if !x.resume(f, i, s) {
			return false
		}
	}
	return true
}

func (x *bulk) resume(f *frame, i int, s *plan.Step) bool { return !x.load(f, i) || x.run(s) != halt }

// expand extends each partial match by the rows that a probe finds for it.
func (x *bulk) expand(f *frame, s *plan.Step) bool {
	g := x.frame(s, f)
	buckets := slab.Sized(&g.buckets, len(f.rows))
	s.Index.Buckets(x.tuples(f, s.Key), buckets)
	x.reads[s.At].probes += int64(len(buckets))
	if s.Swapped == nil || x.purpose == prefetching {
		return x.fill(g, buckets)
	}
	g.buckets = slices.Grow(buckets, len(buckets))
	buckets, others := g.buckets, g.buckets[len(buckets):2*len(buckets)]
	s.Swapped.Index.Buckets(x.tuples(f, s.Swapped.Key), others)
	var one [1]relation.Row
	for i := range buckets {
		if len(s.Index.Rows(buckets[i], &one)) > len(s.Swapped.Index.Rows(others[i], &one)) {
			buckets[i] = 0
		} else {
			others[i] = 0
		}
	}
	return x.fill(g, buckets) && x.fill(x.frame(s.Swapped, f), others)
}

// fill fills g, again and again, from the bucket of each partial match of its parent.
func (x *bulk) fill(g *frame, buckets []relation.Bucket) bool {
	s, r := g.step, &x.reads[g.step.At]
	g.semiJoinRun.keys, g.semiJoinRun.end = g.semiJoinRun.keys[:0], 0
	var one [1]relation.Row
	into, from, n := slab.Sized(&g.rows, tuning.BatchLen), slab.Sized(&g.from, tuning.BatchLen), 0
	for i, b := range buckets {
		rows := s.Index.Rows(b, &one)
		if x.purpose == prefetching {
			rows = rows[:min(len(rows), tuning.PrefetchedRows)]
		} else if s.SemiJoin != nil && len(rows) >= tuning.CrowdedKey {
			rows = x.filterRun(g, i, rows)
		}
		for _, row := range r.trim(rows) {
			into[n], from[n] = row, int32(i)
			n++
			if n == tuning.BatchLen {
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
func (x *bulk) lookUp(f *frame, s *plan.Step) *frame {
	r, g := &x.reads[s.At], x.frame(s, f)
	keys := x.tuples(f, s.Key)
	found := slab.Sized(&x.keep, len(f.rows))
	r.table.FindAll(keys, slab.Sized(&g.rows, len(found)), found)
	r.probes += int64(len(found))
	if s.Absent {
		believed := r.table.AllAtLeast(jtms.Default)
		for i, is := range found {
			found[i] = !is || !believed && x.net.Class(r.table.Node(g.rows[i])) == jtms.Out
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
	f.trusted, f.verified = trusted, trusted && f.parent.verified
	f.retain(keep)
}

// computeAll runs a condition, and returns the frame to go on with, or nil to stop.
func (x *bulk) computeAll(f *frame, s *plan.Step) *frame {
	c, g := s.Cond, x.frame(s, f)
	inputs, results := x.tuples(f, c.Inputs), slab.Sized(&g.rows, len(f.rows))
	for i := range results {
		for j, input := range c.Inputs {
			x.regs[input] = inputs[i*len(c.Inputs)+j]
		}
		v, _ := x.compute(c) // the nested loops will meet the error again
		if results[i] = relation.Row(v); x.runner.err != nil {
			return nil
		}
		if v == value.Failed {
			if !x.resume(f, i, s) {
				return nil
			}
			inputs = x.tuples(f, c.Inputs)
		}
	}
	var want []value.ID
	if c.Out != NoReg && !s.Assigns {
		want = x.tuples(f, []Reg{c.Out})
	}
	keep := slab.Sized(&x.keep, len(results))
	for i, v := range results {
		keep[i] = value.ID(v) > value.Failed && (want == nil || want[i] == value.ID(v))
	}
	if !s.Assigns {
		f.retain(keep)
		return f
	}
	g.follow(true, keep)
	return g
}

// verify reads the labels that have not been read, and keeps the partial matches that are of the level's
// class. Those that are weaker go on from the step next in the nested loops.
func (x *bulk) verify(f *frame, next *plan.Step) bool {
	if f.verified || len(f.rows) == 0 {
		return true
	}
	classes := slab.Sized(&f.classes, len(f.rows))
	repeat(classes, 1, x.trust)
	for g := f; g != nil && !g.verified; g = g.parent {
		if !g.trusted {
			nodes := slab.Sized(&x.nodesScratch, len(classes))
			x.reads[g.step.At].table.Nodes(nodes, 1, x.rowsAt(f, g))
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
	f.verified = true
	return true
}

// conclude adds the matches of a frame to the batch.
func (x *bulk) conclude(f *frame) bool {
	if len(f.rows) == 0 {
		return true
	}
	args, antecedents := x.extend(len(f.rows))
	x.fired += int64(len(f.rows))
	for i, r := range x.head {
		x.column(args[i:], len(x.head), f, r)
	}
	for g := f; g != nil; g = g.parent {
		if at := g.step.At; at >= 0 {
			x.reads[at].table.Nodes(antecedents[at:], len(x.nodes), x.rowsAt(f, g))
		}
		if g.parent == nil {
			for _, at := range g.step.Ahead {
				repeat(antecedents[at:], len(x.nodes), x.nodes[at])
			}
		}
	}
	if x.batch.Len >= tuning.BatchLen/2 {
		x.flush()
	}
	return x.runner.err == nil
}
