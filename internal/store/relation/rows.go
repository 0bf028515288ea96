package relation

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// rowStore numbers the rows of one table, and holds their values in pages. It can reach a row only by its number.
type rowStore struct {
	store *Store
	id    TableID
	arity int

	layer     *layer                 // nil unless it lies over another table
	pages     slab.Shelf[[]value.ID] // row-major; a free row starts with value.None
	bases     slab.Shelf[jtms.Node]  // the node of each page's first row
	end       Row                    // no row is numbered this high
	allocated Row                    // if above end: the rows from there up to here have memory in one page, and none is free
	free      []Row                  // these are all used again before end moves, but not in a layer
	reused    []Row                  // rows taken from free since the last commit
	adds      uint64                 // rows ever added: an index is current when it has seen as many

	quietEnd Row    // what end was at a call of [Store.Quiesce]
	quietAt  uint64 // the number of that call
}

// ID returns the number that the table was given.
func (p *rowStore) ID() TableID { return p.id }

// Arity returns the number of columns.
func (p *rowStore) Arity() int { return p.arity }

// Len returns how many rows are present.
func (p *rowStore) Len() int { return int(p.end) - len(p.free) }

// End returns a number above every row's.
func (p *rowStore) End() Row { return p.end }

// Args returns the values of a row. They are the table's own memory.
func (p *rowStore) Args(r Row) []value.ID {
	i := int(r%pageSize) * p.arity
	return p.pages.At(uint32(r / pageSize))[i : i+p.arity]
}

// Node returns the node of a row.
func (p *rowStore) Node(r Row) jtms.Node {
	return p.bases.At(uint32(r/pageSize)) + jtms.Node(r%pageSize)
}

// Column writes one value of each of some rows to every stride'th place of dst.
func (p *rowStore) Column(dst []value.ID, stride int, rows []Row, column int) {
	if pages, whole := p.pages.Whole(); whole {
		arity := p.arity
		for i, r := range rows {
			dst[i*stride] = pages[r/pageSize][int(r%pageSize)*arity+column]
		}
		return
	}
	for i, r := range rows {
		dst[i*stride] = p.Args(r)[column]
	}
}

// Nodes writes the node of each of some rows to every stride'th place of dst.
func (p *rowStore) Nodes(dst []jtms.Node, stride int, rows []Row) {
	if bases, whole := p.bases.Whole(); whole {
		for i, r := range rows {
			dst[i*stride] = bases[r/pageSize] + jtms.Node(r%pageSize)
		}
		return
	}
	for i, r := range rows {
		dst[i*stride] = p.Node(r)
	}
}

// Present reports whether r, which is below [rowStore.End], is a row and not a gap.
func (p *rowStore) Present(r Row) bool {
	return len(p.free) == 0 || !p.isFree(r)
}

func (p *rowStore) isFree(r Row) bool {
	if p.arity == 0 {
		return slices.Contains(p.free, r)
	}
	return p.Args(r)[0] == value.None
}

// All yields the rows that are present.
func (p *rowStore) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for r := range p.end {
			if p.Present(r) && !yield(r) {
				return
			}
		}
	}
}

// Listed appends the rows from start up to end that are present.
func (p *rowStore) Listed(into []Row, start, end Row) []Row {
	end = min(end, p.end)
	if start >= end {
		return into
	}
	n := len(into)
	into = slices.Grow(into, int(end-start))[:n+int(end-start)]
	for i := range into[n:] {
		into[n+i] = start + Row(i)
	}
	if len(p.free) > 0 {
		return into[:n+len(slices.DeleteFunc(into[n:], func(r Row) bool { return !p.Present(r) }))]
	}
	return into
}

// KeepValues marks every value that a row holds.
func (p *rowStore) KeepValues(m *value.Marks) {
	for i := range p.pages.Len() {
		m.Keep(p.pages.At(uint32(i))...)
	}
}

// append stores a row. The caller must count it in adds.
func (p *rowStore) append(args []value.ID) Row {
	r := p.end
	switch last := len(p.free) - 1; {
	case r < p.allocated:
		p.end++
	case last >= 0 && p.layer == nil:
		r, p.free = p.free[last], p.free[:last]
		p.reused = append(p.reused, r)
	default:
		p.makeRoom()
		p.end++
	}
	row := p.Args(r)
	for i, v := range args { //nolint:staticcheck // for a few words, calling copy costs more than the loop
		row[i] = v
	}
	return r
}

// makeRoom gives row p.end its memory. Only the first page starts small, and the first that a layer writes to.
func (p *rowStore) makeRoom() {
	last := int(p.end / pageSize)
	if last == p.pages.Len() {
		p.pages.Append(nil)
	}
	if last == p.bases.Len() {
		p.bases.Append(p.store.newPage(page{p.id, p.end}))
	}
	values := p.pages.At(uint32(last))
	borrowed := p.layer != nil && !p.layer.copied
	switch {
	case !borrowed && int(p.end%pageSize)*p.arity < len(values) || p.arity == 0:
	case last == 0 || borrowed:
		values = slab.Grow(&p.store.pool, values, min(pageSize, p.roomFor())*p.arity)
	case values != nil:
		values = slab.Grow(&p.store.pool, values, pageSize*p.arity)
	default:
		p.store.Net.Reserve(p.bases.At(uint32(last)))
		values = slab.Take[value.ID](&p.store.pool, pageSize*p.arity)
	}
	if p.layer != nil {
		p.layer.copied = true
	}
	p.pages.Set(last, values)
	p.allocated = Row(last*pageSize + len(values)/max(p.arity, 1))
}

// roomFor returns how many rows a page that starts small is to have memory for.
func (p *rowStore) roomFor() int { return int(p.end%pageSize+3*(p.end-p.own())) + 4 }

// truncate drops the rows from end on.
func (p *rowStore) truncate(end Row) {
	keep := (int(end) + pageSize - 1) / pageSize
	if end%pageSize != 0 {
		clear(p.pages.At(uint32(keep - 1))[int(end%pageSize)*p.arity : min(pageSize, int(p.end)-(keep-1)*pageSize)*p.arity])
	}
	for i := keep; i < p.bases.Len(); i++ {
		p.store.freePages = append(p.store.freePages, p.bases.At(uint32(i)))
	}
	p.pages.Truncate(keep)
	p.bases.Truncate(keep)
	p.end, p.allocated = end, 0
}

// endWhenQuiet returns what end was at the last [Store.Quiesce].
func (p *rowStore) endWhenQuiet() Row {
	if p.quietAt == p.store.quiescences {
		return min(p.quietEnd, p.end)
	}
	return p.end
}
