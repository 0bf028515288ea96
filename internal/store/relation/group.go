package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
)

// GroupBy brings together the rows that agree in one column, by a stable counting sort. The groups
// come in order of first appearance, and not of ids, which depend on what doubt has computed for readers.
func (p *rowStore) GroupBy(column int, rows []Row) {
	var numbers keymap.Map
	var pool slab.Pool
	groups, starts := make([]uint32, len(rows)), []int{0, 0} // groups count from 1, and each is first counted at the next
	last, group, scattered := value.None, uint32(0), false
	for i, r := range rows {
		if v := p.Args(r)[column]; v != last {
			number := numbers.Slot(&pool, uint32(v))
			scattered = scattered || *number != 0
			if *number == 0 {
				*number, starts = uint32(len(starts)-1), append(starts, 0)
			}
			last, group = v, *number
		}
		groups[i] = group
		starts[group+1]++
	}
	if !scattered {
		return
	}
	for g := 1; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	for i, r := range slices.Clone(rows) {
		rows[starts[groups[i]]] = r
		starts[groups[i]]++
	}
}
