package chain

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
)

// A join that examines many rows for each new conclusion is shared between goroutines. While
// the writer changes nothing, each takes parts of the driving rows, joins them as a reader, and
// keeps the conclusions that have no row yet. Then the writer offers those, part by part.
//
// It is done only where a part's matches do not depend on what the parts before it conclude, so
// the gate sees the same new rows in the same batches at any number of threads. A part that
// needs the writer, to intern a value or postpone a match, is given up and joined in the usual way.

const (
	worthSharing = 1 << 15 / invariants.Shrink / invariants.Shrink // rows to examine
	workPerRow   = 4 / invariants.Shrink                           // for each new conclusion, at the least
	mostKept     = 1 << 15 / invariants.Shrink                     // conclusions, after which no part is begun
	mostThreads  = 16
)

var errNeedsWriter = errors.New("chain: a part of a join needs the writer")

// A crew is the helpers of a writer, and what they have found in the parts of one round.
type crew struct {
	threads int
	helpers []*helper
	parts   []share
	next    atomic.Int64 // the first part that nobody has taken
	kept    atomic.Int64
	rounds  int
}

// A share is what came of one part.
type share struct {
	by          *helper // nil if it was given up
	first, end  int     // of its batches
	work, fired int64
}

type helper struct {
	*Runner
	crew    *crew
	lengths []int // of the batches, which lie end to end in all
	all     Batch
	offered int            // the conclusions of all that the writer has taken
	rivals  []relation.Row // rows that were concluded again, and are not marked so
	rows    []relation.Row
	found   []bool
}

// SharedRounds returns how many times the writer has shared a join between goroutines.
func (r *Runner) SharedRounds() int { return r.crew.rounds }

// Rest gives back the memory of the writer's helpers, at the end of a settle.
func (r *Runner) Rest() { r.crew.helpers = nil }

// inParts is [Match.inBulk] for more rows than one frame holds.
func (x *Match) inParts(s *step, rows []relation.Row) bool {
	r, head := x.runner, x.rule.Head
	pays, sharable := false, r.crew.threads > 1 && !x.parted
	defer func(was bool) { x.parted = was }(x.parted)
	x.parted = true
	for x.flush(); len(rows) > 0 && r.err == nil; {
		work, before, taken := r.work, head.Len(), 0
		if pays && r.gate.Settled(head, x.batch.Class) {
			taken, sharable = x.share(s, rows)
		}
		if taken == 0 {
			taken = min(len(rows), batchLen)
			x.inBulk(s, rows[:taken])
			x.flush()
		}
		rows, work = rows[taken:], r.work-work
		pays = sharable && len(rows) > batchLen && work >= uint64(workPerRow*(head.Len()-before)) &&
			work*uint64(len(rows)) >= uint64(worthSharing*taken) && !x.rule.tolerant() && x.independent(s.next)
	}
	return r.err == nil
}

// independent reports whether the steps from s on call nobody, and see no row that the join
// itself adds. An index does not, unless waking the head's readers brings it up to date.
func (x *Match) independent(s *step) bool {
	switch head := x.rule.Head; {
	case s == nil:
		return true
	case s.cond != nil && !s.bulk, s.at >= 0 && x.reads[s.at].rel == head && (s.access != probing || head.mayBeOwnSibling()):
		return false
	}
	return x.independent(s.orElse) && x.independent(s.rather) && x.independent(s.next)
}

// share joins the first parts of some rows on several goroutines. It returns how many rows it
// has dealt with, and whether no part was given up.
func (x *Match) share(s *step, rows []relation.Row) (taken int, whole bool) {
	c := &x.runner.crew
	parts := slab.Sized(&c.parts, (len(rows)+batchLen-1)/batchLen)
	for len(c.helpers) < min(c.threads, mostThreads) {
		c.helpers = append(c.helpers, &helper{Runner: x.runner.p.NewReader(), crew: c})
	}
	c.rounds++
	c.next.Store(0)
	c.kept.Store(0)
	helpers, twins := c.helpers[:min(len(c.helpers), len(parts))], make([]*Match, len(c.helpers))
	var others sync.WaitGroup
	for i, h := range slices.Backward(helpers) {
		if twins[i] = h.twin(x); i > 0 {
			others.Go(func() { h.join(twins[i], s, rows) })
		} else {
			h.join(twins[i], s, rows)
		}
	}
	others.Wait()
	whole = true
	for _, part := range parts[:min(len(parts), int(c.next.Load()))] {
		if whole = part.by != nil; !whole || !x.take(part) {
			break
		}
		taken = min(len(rows), taken+batchLen)
	}
	for i, h := range helpers {
		for at := range x.reads {
			x.reads[at].probes += twins[i].reads[at].probes
		}
		for _, row := range h.rivals {
			x.rule.Head.MarkRivalled(row)
		}
		h.close(twins[i])
	}
	return taken, whole
}

// twin returns a join that is where x is, and whose batches go to the helper.
func (h *helper) twin(x *Match) *Match {
	h.Begin(x.runner.ctx)
	h.lengths, h.offered, h.rivals = h.lengths[:0], 0, h.rivals[:0]
	h.all = Batch{Args: h.all.Args[:0], Antecedents: h.all.Antecedents[:0]}
	y := h.open(x.rule, offering)
	y.helper, y.plan, y.head, y.wary = h, x.plan, x.head, x.wary
	y.trust, y.enough, y.lenient = x.trust, x.enough, x.lenient
	y.batch.Rule, y.batch.Class = x.batch.Rule, x.batch.Class
	copy(y.regs, x.regs)
	copy(y.nodes, x.nodes)
	for at, r := range x.reads {
		y.reads[at], y.reads[at].probes = r, 0
	}
	return y
}

// join takes parts until there are none, or enough has been kept, or one is given up.
func (h *helper) join(x *Match, s *step, rows []relation.Row) {
	c, values := h.crew, h.Values.Len()
	for c.kept.Load() < mostKept {
		i := int(c.next.Add(1)) - 1
		if i >= len(c.parts) {
			return
		}
		first, work, fired := len(h.lengths), h.work, x.fired
		x.inBulk(s, rows[i*batchLen:min(len(rows), (i+1)*batchLen)])
		if x.flush(); h.err != nil || h.Values.Len() > values {
			c.parts[i] = share{}
			c.kept.Add(mostKept)
			return
		}
		c.parts[i] = share{h, first, len(h.lengths), int64(h.work - work), x.fired - fired}
	}
}

// keep holds on to the conclusions of a batch that have no row.
func (h *helper) keep(b *Batch) {
	head, all, kept := b.Rule.Head, &h.all, 0
	arity, width := head.Arity(), b.Rule.Literals()
	head.FindAll(b.Args, slab.Sized(&h.rows, b.Len), slab.Sized(&h.found, b.Len))
	h.rivals = head.Unmarked(h.rivals, h.rows, h.found)
	all.Args, all.Antecedents = slab.Roomy(all.Args, len(b.Args)), slab.Roomy(all.Antecedents, len(b.Antecedents))
	for i, found := range h.found {
		if !found {
			all.Args = append(all.Args, b.Args[i*arity:(i+1)*arity]...)
			all.Antecedents = append(all.Antecedents, b.Antecedents[i*width:(i+1)*width]...)
			kept++
		}
	}
	if all.Len += kept; kept > 0 {
		h.lengths = append(h.lengths, kept)
		h.crew.kept.Add(int64(kept))
	}
	if all.Len+len(h.rivals) > 16*mostKept {
		h.Stop(errNeedsWriter)
	}
}

// take offers what a helper has kept of a part. It returns false if the work is to stop.
func (x *Match) take(part share) bool {
	h, b := part.by, x.batch
	arity, width := len(x.head), len(x.nodes)
	for _, b.Len = range h.lengths[part.first:part.end] {
		start, end := h.offered, h.offered+b.Len
		b.Args, b.Antecedents, h.offered = h.all.Args[start*arity:end*arity], h.all.Antecedents[start*width:end*width], end
		if x.runner.err == nil {
			x.runner.gate.Offer(&b)
		}
	}
	x.fired += part.fired
	x.retrust()
	return x.runner.Spend(int(part.work))
}
