package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// A row is marked when it may have more than one justification. One that is not can
// be withdrawn with its support, and no search for another. Marking too many is safe,
// so a mark lasts as long as its row, through any rollback.

// MarkRivalled notes that a row may have a justification besides its support.
func (t *Table) MarkRivalled(r Row) {
	t.marks()[r/64] |= 1 << (r % 64)
}

func (t *Table) marks() []uint64 {
	if int(t.end/64) >= len(t.rivalled) {
		t.rivalled = resized(t.rivalled, int(t.end/32)+1)
	}
	return t.rivalled
}

// MarkOthers marks the rows that are not chosen, or all of them. It returns the places of
// the chosen, reusing the memory of places. The choice is a coin toss, so it does not branch.
func (t *Table) MarkOthers(rows []Row, chosen []bool, all bool, places []int32) []int32 {
	places = slices.Grow(places[:0], len(rows))[:len(rows)]
	if !all && !slices.Contains(chosen, false) { // so a table whose rows have no rivals has no marks to read
		for i := range places {
			places[i] = int32(i)
		}
		return places
	}
	marks, always, count := t.marks(), bit(all), 0
	for i, r := range rows {
		is := bit(chosen[i])
		marks[r/64] |= (is ^ 1 | always) << (r % 64)
		places[count] = int32(i)
		count += int(is)
	}
	return places[:count]
}

// Unmarked appends the chosen rows that are not marked.
func (t *Table) Unmarked(into, rows []Row, chosen []bool) []Row {
	n := len(into)
	into = slab.Roomy(into, len(rows))[:n+len(rows)]
	for i, r := range rows {
		into[n] = r
		n += int(bit(chosen[i]) &^ bit(t.Rivalled(r)))
	}
	return into[:n]
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Unrivalled says of each of some rows whether it is neither marked nor told.
func (t *Table) Unrivalled(rows []Row, into []bool) {
	for i, r := range rows {
		var word uint64
		if int(r/64) < len(t.rivalled) {
			word = t.rivalled[r/64]
		}
		into[i] = word>>(r%64)&1 == 0
	}
	for i := 0; i < len(rows) && len(t.told) > 0; i++ {
		into[i] = into[i] && t.Told(rows[i]).Strength() == jtms.Out
	}
}

// Rivalled reports whether a row is marked.
func (t *Table) Rivalled(r Row) bool {
	return int(r/64) < len(t.rivalled) && t.rivalled[r/64]&(1<<(r%64)) != 0
}

func (t *Table) unmark(r Row) {
	if t.Rivalled(r) {
		t.rivalled[r/64] &^= 1 << (r % 64)
	}
}
