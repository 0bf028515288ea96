package relation

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/slab"
	"github.com/tms/tms/internal/value"
)

// review clusters by another column if a batch has much longer runs there. It looks
// again each time the table has quadrupled, so rebuilding costs a constant for each row.
func (t *Table) review(args []value.ID) {
	const telling = max(3, 256/invariants.Shrink) // rows
	s, k := &t.set, t.arity
	if len(args) < telling*k || t.end < s.reviewAt {
		return
	}
	runs := func(column int) (n int) {
		for i := column + k; i < len(args); i += k {
			if args[i] != args[i-k] {
				n++
			}
		}
		return n + 1
	}
	best, fewest := s.column, runs(s.column)/2
	for column := range k {
		if n := runs(column); n < fewest && fewest > telling/16 {
			best, fewest = column, n
		}
	}
	if best != s.column {
		t.recluster(best)
	}
	s.reviewAt = 4*t.end + 4096
}

// recluster builds the set afresh. It counts the rows of each cluster first, so that none has to grow.
func (t *Table) recluster(column int) {
	t.set = rowSet{column: column, rowMask: t.set.rowMask}
	s, pool := &t.set, &t.store.pool
	for r := range t.end {
		if args := t.Args(r); args[0] != value.None {
			*s.clusters.Slot(pool, uint32(args[column]))++
		}
	}
	s.clusters.Each(func(_ uint32, at *uint32) {
		count := int(*at)
		if *at = single; count > 1 {
			*at = s.arena.New(pool, clusterSize(count))
			s.arena.Block(*at).SetCount(count)
		}
	})
	var hashes [slab.Together]uint64
	for start := Row(0); start < t.end; start += slab.Together {
		count := int(min(t.end-start, slab.Together))
		args := t.pages[start/pageSize][int(start%pageSize)*t.arity:][:count*t.arity]
		t.prepare(args, hashes[:count])
		for i, h := range hashes[:count] {
			key := args[i*t.arity+column]
			if key == value.None {
				continue
			}
			if at := s.clusters.Slot(pool, uint32(key)); *at == single {
				*at |= uint32(start) + uint32(i)
			} else {
				s.place(s.arena.Block(*at).Slots(), start+Row(i), h)
			}
		}
	}
}
