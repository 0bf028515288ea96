package relation

import (
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// regret is what clustering by one column has cost a transaction, against another.
type regret struct {
	batches int
	column  int
	runs    int // each is about one cache miss
}

// review clusters by another column once the batches of a transaction have had so many fewer
// runs there that rebuilding would have cost no more. It looks at a sample of the batches.
func (t *Table) review(args []value.ID) {
	const telling, every = max(3, 128/invariants.Shrink), 4 // rows, and batches
	s, r, k := &t.set, &t.set.regret, t.arity
	if len(args) < telling*k {
		return
	}
	if r.batches++; r.batches%every != 1 {
		return
	}
	present := runs(args, s.column, k)
	for column := 0; column < k && r.runs == 0; column++ {
		if column != s.column && 2*runs(args, column, k) < present {
			r.column, r.runs = column, 1
		}
	}
	if r.runs > 0 {
		r.runs = max(0, r.runs+every*(present-runs(args, r.column, k)))
	}
	if r.runs > t.Len()/2 && t.store.Switches.Use(tuning.Reclustering) {
		t.recluster(r.column)
	}
}

// runs counts the runs of one value in a column of some rows.
func runs(args []value.ID, column, arity int) int {
	n := 1
	for i := column + arity; i < len(args); i += arity {
		n += int(bit(args[i] != args[i-arity]))
	}
	return n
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
