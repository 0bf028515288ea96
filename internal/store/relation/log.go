package relation

import "slices"

// touch notes that the table is about to change, and what a rollback restores.
func (t *Table) touch() {
	if !t.touched {
		t.touched, t.keptEnd, t.keptCensus = true, t.end, t.census
		t.set.saving = saving{}
		t.Revise()
		t.store.touched = append(t.store.touched, t)
	}
}

// Changed reports whether the table has changed since the last commit.
func (t *Table) Changed() bool { return t.touched }

func (t *Table) commit() {
	t.Indexes.endTransaction()
	t.touched, t.reused = false, t.reused[:0]
}

func (t *Table) rollback() {
	// A layer may have been laid over the transaction.
	t.Revise()
	most := t.end/2 >= t.keptEnd // so it is quicker to find the older rows afresh
	if most {
		t.store.rows -= int(t.end - t.keptEnd)
	} else {
		t.Indexes.beforeRemoval()
	}
	t.Indexes.endTransaction()
	for r := t.end; r > t.keptEnd && !most; r-- {
		t.forget(r - 1)
	}
	for _, r := range slices.Backward(t.reused) {
		t.forget(r)
	}
	t.free = append(t.free, t.reused...)
	t.cut(t.keptEnd)
	if most {
		t.rebuild()
	}
	for _, ix := range t.Indexes.list {
		ix.end = [sides]Row{min(ix.end[Reader], t.end), min(ix.end[Writer], t.end)}
	}
	t.census, t.touched, t.reused = t.keptCensus, false, t.reused[:0]
}
