package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// A table prints each heat as it ends, and the geometric means at the finish.
type table struct {
	out    io.Writer
	ratios map[string][]ratios // by peer
}

// ratios are a peer's figures over those of tms. Zero means that one was not measured.
type ratios struct {
	load, memory, update float64
	atLeast              bool // the peer was stopped
}

func newTable(out io.Writer) *table {
	t := &table{out, map[string][]ratios{}}
	t.printf("| workload | program | answers | load, s | ratio | peak, MB | ratio | update, µs | ratio |\n")
	t.printf("|---|---|--:|--:|--:|--:|--:|--:|--:|\n")
	return t
}

func (t *table) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

// add takes the result of tms first.
func (t *table) add(workload string, results []result) {
	own := results[0]
	for i, r := range results {
		var q ratios
		if i > 0 {
			q = ratios{ratio(r.seconds, own.seconds), ratio(r.peakMB, own.peakMB), ratio(r.update, own.update), r.stopped}
			t.ratios[r.program] = append(t.ratios[r.program], q)
		}
		t.printf("| %s | %s | %s | %s | %s | %s | %s | %s | %s |\n", workload, r.program, r.count,
			cell(r.seconds, 3, r.stopped), cell(q.load, 2, r.stopped), cell(r.peakMB, 0, false), cell(q.memory, 2, false),
			cell(r.update*1e6, 1, false), cell(q.update, 2, false))
	}
}

func (t *table) finish() {
	if len(t.ratios) == 0 {
		return
	}
	t.printf("\nA ratio is the peer's figure over that of tms, so above 1 favours tms. Geometric means (of how many):\n\n")
	t.printf("| peer | load | peak memory | update |\n|---|--:|--:|--:|\n")
	for _, peer := range slices.Sorted(maps.Keys(t.ratios)) {
		var load, memory, update mean
		atLeast := false
		for _, q := range t.ratios[peer] {
			load.add(q.load)
			memory.add(q.memory)
			update.add(q.update)
			atLeast = atLeast || q.atLeast
		}
		t.printf("| %s | %s | %s | %s |\n", peer, load.cell(atLeast), memory.cell(false), update.cell(false))
	}
}

// A mean is the geometric mean of the ratios that were measured.
type mean struct {
	logs float64
	n    int
}

func (m *mean) add(ratio float64) {
	if ratio > 0 {
		m.logs, m.n = m.logs+math.Log(ratio), m.n+1
	}
}

func (m *mean) cell(atLeast bool) string {
	if m.n == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%d)", cell(math.Exp(m.logs/float64(m.n)), 2, atLeast), m.n)
}

func ratio(peer, own float64) float64 {
	if own == 0 {
		return 0
	}
	return peer / own
}

func cell(x float64, decimals int, atLeast bool) string {
	switch {
	case x == 0:
		return ""
	case atLeast:
		return fmt.Sprintf("over %.*f", decimals, x)
	}
	return fmt.Sprintf("%.*f", decimals, x)
}
