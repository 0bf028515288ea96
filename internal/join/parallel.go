package join

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
)

// A join that examines many rows for each new conclusion is shared between goroutines. While
// the writer changes nothing, each takes parts of the driving rows, joins them as a reader, and
// keeps the conclusions that have no row yet. Then the writer offers those, part by part.
//
// It is done only where a part's matches do not depend on what the parts before it conclude, so
// the sink sees the same new rows in the same batches at any number of threads. A part that
// needs the writer, to intern a value or postpone a match, is given up and joined in the usual way.

var errNeedsWriter = errors.New("a part of a join needs the writer")

// A workerPool is the workers of a writer, and what they have found in the parts of one round.
type workerPool struct {
	threads int
	workers []*worker
	parts   []share
	next    atomic.Int64 // the first part that nobody has taken
	kept    atomic.Int64
	rounds  int
}

// A share is what came of one part.
type share struct {
	by          *worker // nil if it was given up
	first, end  int     // of its batches
	work, fired int64
}

type worker struct {
	*Runner
	pool    *workerPool
	lengths []int // of the batches, which lie end to end in all
	all     Batch
	offered int            // the conclusions of all that the writer has taken
	again   []relation.Row // rows that were concluded again, and are not marked so
	rows    []relation.Row
	found   []bool
}

// SharedRounds returns how many times the writer has shared a join between goroutines.
func (r *Runner) SharedRounds() int { return r.pool.rounds }

// Rest gives back the memory of the writer's workers, at the end of a settle.
func (r *Runner) Rest() { r.pool.workers = nil }

// runParts is [bulk.start] for more rows than one frame holds.
func (x *bulk) runParts(s *plan.Step, rows []relation.Row) bool {
	r, head := x.runner, x.query.Into
	pays, sharable := false, r.pool.threads > 1 && !x.inParts
	defer func(was bool) { x.inParts = was }(x.inParts)
	x.inParts = true
	for x.flush(); len(rows) > 0 && r.err == nil; {
		work, before, taken := r.work, head.Len(), 0
		if pays && r.sink.Settled(x.query, x.batch.Class) {
			taken, sharable = x.share(s, rows)
		}
		if taken == 0 {
			taken = min(len(rows), tuning.BatchLen)
			x.start(s, rows[:taken])
			x.flush()
		}
		rows, work = rows[taken:], r.work-work
		pays = sharable && len(rows) > tuning.BatchLen && work >= uint64(tuning.SharedWorkPerRow*(head.Len()-before)) &&
			work*uint64(len(rows)) >= uint64(tuning.WorthSharing*taken) && !x.query.Tolerant && x.independent(s.Next)
	}
	return r.err == nil
}

// independent reports whether the steps from s on call nobody, and see no row that the join
// itself adds. An index does not, unless the sink brings it up to date.
func (x *bulk) independent(s *plan.Step) bool {
	switch head := x.query.Into; {
	case s == nil:
		return true
	case s.Cond != nil && !s.Bulk, s.At >= 0 && x.reads[s.At].table == head && (s.Access != plan.Probing || x.runner.sink.Reindexes(x.query)):
		return false
	}
	return x.independent(s.OrElse) && x.independent(s.Swapped) && x.independent(s.Next)
}

// share joins the first parts of some rows on several goroutines. It returns how many rows it
// has dealt with, and whether no part was given up.
func (x *bulk) share(s *plan.Step, rows []relation.Row) (taken int, whole bool) {
	c := &x.runner.pool
	parts := slab.Sized(&c.parts, (len(rows)+tuning.BatchLen-1)/tuning.BatchLen)
	for len(c.workers) < min(c.threads, tuning.MostThreads) {
		c.workers = append(c.workers, &worker{Runner: NewReader(x.runner.store, x.runner.limits, x.runner.hosts), pool: c})
	}
	c.rounds++
	c.next.Store(0)
	c.kept.Store(0)
	workers, forks := c.workers[:min(len(c.workers), len(parts))], make([]*Match, len(c.workers))
	var others sync.WaitGroup
	for i, h := range slices.Backward(workers) {
		if forks[i] = h.fork(x.Match); i > 0 {
			others.Go(func() { h.join(forks[i], s, rows) })
		} else {
			h.join(forks[i], s, rows)
		}
	}
	others.Wait()
	whole = true
	for _, part := range parts[:min(len(parts), int(c.next.Load()))] {
		if whole = part.by != nil; !whole || !x.take(part) {
			break
		}
		taken = min(len(rows), taken+tuning.BatchLen)
	}
	for i, h := range workers {
		for at := range x.reads {
			x.reads[at].probes += forks[i].reads[at].probes
		}
		for _, row := range h.again {
			x.query.Into.Alternatives.Mark(row)
		}
		h.close(forks[i])
	}
	return taken, whole
}

// fork returns a join that is where x is, and whose batches go to the worker.
func (h *worker) fork(x *Match) *Match {
	h.Begin(x.runner.ctx)
	h.lengths, h.offered, h.again = h.lengths[:0], 0, h.again[:0]
	h.all = Batch{Args: h.all.Args[:0], Antecedents: h.all.Antecedents[:0]}
	y := h.open(x.query, offering)
	y.worker, y.plan, y.head, y.readsLabels = h, x.plan, x.head, x.readsLabels
	y.trust, y.enough, y.lenient = x.trust, x.enough, x.lenient
	y.batch.Query, y.batch.Class = x.batch.Query, x.batch.Class
	copy(y.regs, x.regs)
	copy(y.nodes, x.nodes)
	for at, r := range x.reads {
		y.reads[at], y.reads[at].probes = r, 0
	}
	return y
}

// join takes parts until there are none, or enough has been kept, or one is given up.
func (h *worker) join(x *Match, s *plan.Step, rows []relation.Row) {
	c, values := h.pool, h.Values.Len()
	for c.kept.Load() < tuning.MostShared {
		i := int(c.next.Add(1)) - 1
		if i >= len(c.parts) {
			return
		}
		first, work, fired := len(h.lengths), h.work, x.fired
		x.bulk.start(s, rows[i*tuning.BatchLen:min(len(rows), (i+1)*tuning.BatchLen)])
		x.flush()
		if h.err != nil || h.Values.Len() > values {
			c.parts[i] = share{}
			c.kept.Add(tuning.MostShared)
			return
		}
		c.parts[i] = share{h, first, len(h.lengths), int64(h.work - work), x.fired - fired}
	}
}

// keep holds on to the conclusions of a batch that have no row.
func (h *worker) keep(b *Batch) {
	head, all, kept := b.Query.Into, &h.all, 0
	arity, width := head.Arity(), b.Query.Literals()
	head.FindAll(b.Args, slab.Sized(&h.rows, b.Len), slab.Sized(&h.found, b.Len))
	h.again = head.Alternatives.Unmarked(h.again, h.rows, h.found)
	all.Args, all.Antecedents = slab.Reserve(all.Args, len(b.Args)), slab.Reserve(all.Antecedents, len(b.Antecedents))
	for i, found := range h.found {
		if !found {
			all.Args = append(all.Args, b.Args[i*arity:(i+1)*arity]...)
			all.Antecedents = append(all.Antecedents, b.Antecedents[i*width:(i+1)*width]...)
			kept++
		}
	}
	if all.Len += kept; kept > 0 {
		h.lengths = append(h.lengths, kept)
		h.pool.kept.Add(int64(kept))
	}
	if all.Len+len(h.again) > 16*tuning.MostShared {
		h.Stop(errNeedsWriter)
	}
}

// take offers what a worker has kept of a part. It returns false if the work is to stop.
func (x *bulk) take(part share) bool {
	h, b := part.by, x.batch
	arity, width := len(x.head), len(x.nodes)
	for _, b.Len = range h.lengths[part.first:part.end] {
		start, end := h.offered, h.offered+b.Len
		b.Args, b.Antecedents, h.offered = h.all.Args[start*arity:end*arity], h.all.Antecedents[start*width:end*width], end
		if x.runner.err == nil {
			x.runner.sink.Offer(&b)
		}
	}
	x.fired += part.fired
	x.retrust()
	return x.runner.Spend(int(part.work))
}
