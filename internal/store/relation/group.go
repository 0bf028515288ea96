package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
)

// GroupBy brings together the rows that agree in one column, by a stable counting sort. The groups
// come in order of first appearance, and not of ids, which depend on what doubt has computed for readers.
func (p *rowStore) GroupBy(column int, rows []Row) {
	var numbers keymap.Map
	var pool slab.Pool
	groups, starts := make([]uint32, len(rows)), []int{0, 0} // groups count from 1, and each is first counted at the next
	for i, r := range rows {
		number := numbers.Slot(&pool, uint32(p.Args(r)[column]))
		if *number == 0 {
			*number, starts = uint32(len(starts)-1), append(starts, 0)
		}
		groups[i] = *number
		starts[*number+1]++
	}
	for g := 1; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	for i, r := range slices.Clone(rows) {
		rows[starts[groups[i]]] = r
		starts[groups[i]]++
	}
}
