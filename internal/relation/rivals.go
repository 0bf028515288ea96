package relation

// A row is marked when it may have more than one justification. One that is not can
// be withdrawn with its support, and no search for another. Marking too many is safe,
// so a mark lasts as long as its row, through any rollback.

// MarkRivalled notes that a row may have a justification besides its support.
func (t *Table) MarkRivalled(r Row) {
	if int(r/64) >= len(t.rivalled) {
		t.rivalled = resized(t.rivalled, int(t.end/32)+1)
	}
	t.rivalled[r/64] |= 1 << (r % 64)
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
