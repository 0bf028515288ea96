package tms_test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
)

func tiedValues(key string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "(owner %s v%d)", key, i)
	}
	return "(functional owner)" + text.String()
}

func TestThePairsOfTiesAreSortedAmongOtherLines(t *testing.T) {
	e := loaded(t, tms.Options{}, tiedValues("Car", 12)+tiedValues("Van", 3)+tiedValues("Bus", 2)+`
		(set/default (owner Cab 1)) (set/default (owner Cab 2)) (set/default (owner Cab 3))
		(not (owner Car v1)) (zebra) (nogood (and (owner Car v3) (zebra))) (nogood (and (owner Car v3) (owner Car v4) (zebra)))`)
	got := dump(t, e.View)
	summary := must(e.Summary(t.Context()))
	same(t, []int{summary.Conflicts, summary.Dilemmas}, []int{66 + 3 + 1 + 3, 3})
	same(t, len(got), summary.Beliefs+summary.Conflicts+summary.Dilemmas)
	same(t, got, slices.Compact(slices.Sorted(slices.Values(got))))
}

// A scale weighs the heap when it is first written to, and counts lines.
type scale struct{ heap, lines int }

func liveHeap() int {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func (s *scale) Write(p []byte) (int, error) {
	if s.heap == 0 {
		s.heap = liveHeap()
	}
	s.lines += bytes.Count(p, []byte{'\n'})
	return len(p), nil
}

func TestADumpDoesNotHoldThePairsOfATie(t *testing.T) {
	const n = 1000 // whose pairs are 21 MB
	e, out := loaded(t, tms.Options{}, tiedValues("Car", n)), new(scale)
	before := liveHeap()
	same(t, e.Dump(t.Context(), out), nil)
	same(t, out.lines, n*(n-1)/2+n+1)
	if grown := out.heap - before; grown > 4<<20 {
		t.Errorf("the dump holds %d bytes", grown)
	}
}
