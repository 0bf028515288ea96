package relation

import "slices"

// SortBy orders rows by the id of their value in one column, and otherwise keeps their order.
func (p *rowStore) SortBy(column int, rows []Row) {
	if slices.IsSortedFunc(rows, func(a, b Row) int { return int(p.Args(a)[column]) - int(p.Args(b)[column]) }) {
		return
	}
	// A radix sort of value and row together, least significant digit first.
	const digitBits = 11
	from, to := make([]uint64, len(rows)), make([]uint64, len(rows))
	var all uint64
	for i, r := range rows {
		from[i] = uint64(p.Args(r)[column])<<32 | uint64(r)
		all |= from[i] ^ from[0]
	}
	for shift := 32; all>>shift != 0; shift += digitBits {
		var starts [1<<digitBits + 1]uint32
		for _, x := range from {
			starts[x>>shift%(1<<digitBits)+1]++
		}
		for d := range 1 << digitBits {
			starts[d+1] += starts[d]
		}
		for _, x := range from {
			start := &starts[x>>shift%(1<<digitBits)]
			to[*start] = x
			*start++
		}
		from, to = to, from
	}
	for i, x := range from {
		rows[i] = Row(x)
	}
}
