package join

import (
	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A frame holds many partial matches that have come as far as one step. Each is the row that
// it took there, and its place in the frame before. What was bound ahead of the first
// frame is the same for them all, and is in the join's registers.
type frame struct {
	step     *plan.Step
	parent   *frame
	rows     []relation.Row // or the values that the step computed
	from     []int32        // with a parent
	trusted  bool           // all of rows are believed at the level's class
	verified bool           // and so are all the rows that they extend

	// Scratch that lasts while deeper steps run.
	buckets     []relation.Bucket
	classes     []jtms.Class
	listed      []relation.Row
	semiJoinRun semiJoinRun
}

// bulk runs the plan of a join on frames. Its own fields are scratch memory.
type bulk struct {
	*Match

	frames       []*frame // by depth
	keep         []bool
	places       []int32
	rowsScratch  []relation.Row
	values, more []value.ID
	nodesScratch []jtms.Node
}

// frame returns the empty frame of a step.
func (x *bulk) frame(s *plan.Step, parent *frame) *frame {
	for len(x.frames) <= s.Depth {
		x.frames = append(x.frames, new(frame))
	}
	f := x.frames[s.Depth]
	f.step, f.parent, f.rows, f.from = s, parent, f.rows[:0], f.from[:0]
	return f
}

// retain drops the partial matches that are not to be kept. The choice is often a coin toss, so it does not branch.
func (f *frame) retain(keep []bool) {
	if f.rows = retained(f.rows, keep); f.parent != nil {
		f.from = retained(f.from, keep)
	}
}

func retained[T any](s []T, keep []bool) []T {
	n := 0
	for i, kept := range keep {
		s[n] = s[i]
		if kept {
			n++
		}
	}
	return s[:n]
}

// rowsAt returns the row that each partial match of f took at g, which is f or a frame before it.
func (x *bulk) rowsAt(f, g *frame) []relation.Row {
	if f == g {
		return f.rows
	}
	places := f.from
	for f = f.parent; f != g; f = f.parent {
		from, next := f.from, slab.Sized(&x.places, len(places))
		for i, place := range places {
			next[i] = from[place]
		}
		places = next
	}
	from, rows := g.rows, slab.Sized(&x.rowsScratch, len(places))
	for i, place := range places {
		rows[i] = from[place]
	}
	return rows
}

// column writes the value of a register in each partial match to every stride'th place of dst.
func (x *bulk) column(dst []value.ID, stride int, f *frame, r Reg) {
	for g := f; g != nil; g = g.parent {
		if s := g.step; s.Assigns && s.Cond.Out == r {
			for i, v := range x.rowsAt(f, g) {
				dst[i*stride] = value.ID(v)
			}
			return
		}
		for _, b := range g.step.Binds {
			if b.Reg == r {
				x.source(g.step).Column(dst, stride, x.rowsAt(f, g), b.Column)
				return
			}
		}
	}
	repeat(dst, stride, x.regs[r])
}

// source returns the relation whose rows a step takes.
func (x *bulk) source(s *plan.Step) *relation.Table {
	if s.At < 0 {
		return x.query.Into
	}
	return x.reads[s.At].table
}

// tuples returns the values of some registers in each partial match, end to end.
func (x *bulk) tuples(f *frame, regs []Reg) []value.ID {
	values := slab.Sized(&x.values, len(f.rows)*len(regs))
	for i := 0; i < len(regs) && len(values) > 0; i++ {
		x.column(values[i:], len(regs), f, regs[i])
	}
	return values
}

func repeat[T any](dst []T, stride int, v T) {
	for i := 0; i < len(dst); i += stride {
		dst[i] = v
	}
}

// load makes the i'th partial match of f the join's current one, and reports whether its rows all count.
func (x *bulk) load(f *frame, i int) bool {
	for ; f != nil; f = f.parent {
		if s, row := f.step, f.rows[i]; s.Assigns {
			x.regs[s.Cond.Out] = value.ID(row)
		} else {
			r := &x.reads[s.At]
			for _, b := range s.Binds {
				x.regs[b.Reg] = r.table.Args(row)[b.Column]
			}
			if x.nodes[s.At], r.class = r.table.Node(row), x.trust; !f.trusted && !x.admits(s.At, x.nodes[s.At]) {
				return false
			}
		}
		if f.parent != nil {
			i = int(f.from[i])
		}
	}
	return true
}
