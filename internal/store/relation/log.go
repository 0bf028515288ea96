package relation

import "slices"

// touch notes that the table is about to change, and what a rollback restores.
func (t *Table) touch() {
	if !t.touched {
		t.touched, t.keptEnd, t.keptCensus = true, t.end, t.census
		t.set.regret = regret{}
		t.store.touched = append(t.store.touched, t)
	}
}

// Changed reports whether the table has changed since the last commit.
func (t *Table) Changed() bool { return t.touched }

func (t *Table) commit() {
	for _, ix := range t.indexes {
		ix.addMissed()
	}
	t.touched, t.reused = false, t.reused[:0]
}

func (t *Table) rollback() {
	for _, ix := range t.indexes {
		ix.addMissed()
	}
	for _, r := range slices.Backward(t.reused) {
		t.forget(r)
	}
	if t.end/2 >= t.keptEnd { // it is quicker to find the older rows afresh
		t.store.rows -= int(t.end - t.keptEnd)
		t.cut(t.keptEnd)
		t.refind()
	}
	for ; t.end > t.keptEnd; t.end-- {
		t.forget(t.end - 1)
	}
	t.free = append(t.free, t.reused...)
	for _, ix := range t.indexes {
		ix.end = min(ix.end, t.end)
	}
	if p := int(t.end / pageSize); p < len(t.told) {
		clear(t.told[p][min(len(t.told[p]), int(t.end%pageSize)):])
	}
	t.dropPages((int(t.end) + pageSize - 1) / pageSize)
	t.census, t.touched, t.reused = t.keptCensus, false, t.reused[:0]
}
