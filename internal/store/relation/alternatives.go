package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// Alternatives marks the rows of a table that may have a justification besides their support. A row
// that has none can be withdrawn with its support, and no search for another. Marking too many
// is safe, so a mark lasts as long as its row, through any rollback.
type Alternatives struct {
	rows *rowStore
	bits []uint64
}

// Mark notes that a row may have another justification.
func (a *Alternatives) Mark(r Row) {
	if l := a.rows.layer; l == nil {
		a.all()[r/64] |= 1 << (r % 64)
	} else if !l.marked(r) {
		a.rows.Revise()
		*l.marks.Slot(&a.rows.store.pool, uint32(r/32)) |= 1 << (r % 32)
	}
}

// all returns a bit for every row.
func (a *Alternatives) all() []uint64 {
	a.bits = slab.Extended(a.bits, int(a.rows.end/64)+1)
	return a.bits
}

// MarkOthers marks the rows that are not chosen, or all of them. It returns the places of
// the chosen, reusing the memory of places. The choice would be mispredicted, so it does not branch.
func (a *Alternatives) MarkOthers(rows []Row, chosen []bool, all bool, places []int32) []int32 {
	places = slices.Grow(places[:0], len(rows))[:len(rows)]
	if !all && !slices.Contains(chosen, false) { // so a table whose rows have no alternatives has no marks to read
		for i := range places {
			places[i] = int32(i)
		}
		return places
	}
	if a.rows.layer != nil {
		places = places[:0]
		for i, r := range rows {
			if all || !chosen[i] {
				a.Mark(r)
			}
			if chosen[i] {
				places = append(places, int32(i))
			}
		}
		return places
	}
	marks, always, count := a.all(), bit(all), 0
	for i, r := range rows {
		is := bit(chosen[i])
		marks[r/64] |= (is ^ 1 | always) << (r % 64)
		places[count] = int32(i)
		count += int(is)
	}
	return places[:count]
}

// Unmarked appends the chosen rows that are not marked.
func (a *Alternatives) Unmarked(into, rows []Row, chosen []bool) []Row {
	n := len(into)
	into = slab.Reserve(into, len(rows))[:n+len(rows)]
	for i, r := range rows {
		into[n] = r
		n += int(bit(chosen[i]) &^ bit(a.marked(r)))
	}
	return into[:n]
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (a *Alternatives) marked(r Row) bool {
	if int(r/64) < len(a.bits) {
		return a.bits[r/64]>>(r%64)&1 != 0
	}
	return a.rows.layer != nil && a.rows.layer.marked(r)
}

func (a *Alternatives) unmark(r Row) {
	if int(r/64) < len(a.bits) {
		a.bits[r/64] &^= 1 << (r % 64)
	}
}

// Sole says of each of some rows whether its support is known to be its only justification.
func (t *Table) Sole(rows []Row, into []bool) {
	for i, r := range rows {
		into[i] = !t.Alternatives.marked(r)
	}
	for i, told := 0, t.MayHavePremises(); i < len(rows) && told; i++ {
		into[i] = into[i] && t.Told(rows[i]).Strength() == jtms.Out
	}
}
