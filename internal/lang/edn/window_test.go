package edn

import (
	"strings"
	"testing"
	"unsafe"
)

func TestARecyclerKeepsTextForItsLagInFewChunks(t *testing.T) {
	recycler := &Recycler{Lag: 3}
	w := NewWindow(strings.NewReader(facts(100_000)), recycler)
	var cut, copies []string
	chunks := map[*byte]bool{}
	for ; w.Slide(len(w.Text)) == nil; recycler.Turn() {
		cut, copies = append(cut, w.Text), append(copies, strings.Clone(w.Text))
		chunks[unsafe.StringData(w.Text)] = true
		// A text can be cut until the turn in which the window leaves its chunk.
		for i := max(0, len(cut)-1-recycler.Lag); i < len(cut); i++ {
			if cut[i] != copies[i] {
				t.Fatalf("the text of turn %d is gone in turn %d", i, len(cut)-1)
			}
		}
	}
	if len(cut) < 20 || len(chunks) > 7 {
		t.Errorf("%d turns took %d chunks", len(cut), len(chunks))
	}
}
