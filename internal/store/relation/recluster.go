package relation

import (
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// saving is what a transaction would have saved if the set had been clustered by another column.
type saving struct {
	batches int
	column  int
	runs    int // each is about one cache miss
}

// review clusters by another column once the batches of a transaction have had so many fewer
// runs there that rebuilding would have cost no more. It looks at a sample of the batches.
func (s *rowSet) review(args []value.ID) {
	const every = 4 // batches
	r, k := &s.saving, s.rows.arity
	if len(args) < tuning.WorthReviewing*k {
		return
	}
	r.batches++
	if r.batches%every != 1 {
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
	if r.runs > (s.rows.Len()-int(s.rows.own()))/2 && s.rows.store.Switches.Use(tuning.Reclustering) {
		s.rebuild(r.column)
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

// rebuild makes the set afresh. It counts the rows of each cluster first, so that none has to grow.
func (s *rowSet) rebuild(column int) {
	*s = rowSet{rows: s.rows, column: column, rowMask: s.rowMask}
	pool := &s.rows.store.pool
	if s.rows.arity <= 1 {
		for r := s.rows.own(); r < s.rows.end; r++ {
			if s.rows.Present(r) {
				*s.unary.Slot(pool, unaryKey(s.rows.Args(r))) = uint32(r) + 1
			}
		}
		return
	}
	for r := s.rows.own(); r < s.rows.end; r++ {
		if args := s.rows.Args(r); args[0] != value.None {
			*s.clusters.Slot(pool, uint32(args[column]))++
		}
	}
	s.clusters.Each(func(_ uint32, at *uint32) {
		count := int(*at)
		*at = single
		if count > 1 {
			*at = s.arena.New(pool, clusterSize(count))
			s.arena.Block(*at).SetCount(count)
		}
	})
	var hashes [slab.Together]uint64
	for start := s.rows.own(); start < s.rows.end; start += slab.Together - start%slab.Together {
		count := int(min(s.rows.end-start, slab.Together-start%slab.Together))
		args := s.rows.pages.At(uint32(start / pageSize))[int(start%pageSize)*s.rows.arity:][:count*s.rows.arity]
		s.prepare(args, hashes[:count])
		for i, h := range hashes[:count] {
			key := args[i*s.rows.arity+column]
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
