package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A table prints each heat as it ends, and at the finish the means of each peer.
type table map[string]*means

// means are those of a peer's figures over the figures of tms.
type means struct {
	load, memory, update mean
	atLeast              bool // the peer was stopped
}

func newTable() table {
	fmt.Println("| workload | program | answers | load, s | ratio | peak, MB | ratio | update, µs | ratio |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|--:|")
	return table{}
}

// add takes the result of tms first.
func (t table) add(workload string, results []result) {
	own := results[0]
	for i, r := range results {
		var load, memory, update float64
		if i > 0 {
			m := cmp.Or(t[r.program], new(means))
			load, memory, update = m.load.add(r.seconds, own.seconds), m.memory.add(r.peakMB, own.peakMB), m.update.add(r.update, own.update)
			t[r.program], m.atLeast = m, m.atLeast || r.stopped
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s | %s | %s | %s |\n", workload, r.program, r.count,
			cell(r.seconds, 3, r.stopped), cell(load, 2, r.stopped), cell(r.peakMB, 0, false), cell(memory, 2, false),
			cell(r.update*1e6, 1, false), cell(update, 2, false))
	}
}

func (t table) finish() {
	if len(t) == 0 {
		return
	}
	fmt.Print("\nA ratio is the peer's figure over that of tms, so above 1 favours tms. Geometric means (of how many):\n\n")
	fmt.Println("| peer | load | peak memory | update |\n|---|--:|--:|--:|")
	for _, peer := range slices.Sorted(maps.Keys(t)) {
		m := t[peer]
		fmt.Printf("| %s | %s | %s | %s |\n", peer, m.load.cell(m.atLeast), m.memory.cell(false), m.update.cell(false))
	}
}

// A mean is the geometric mean of the ratios that were measured.
type mean struct {
	logs float64
	n    int
}

// add counts the ratio of two figures and returns it, or returns zero if one was not measured.
func (m *mean) add(peer, own float64) float64 {
	if peer <= 0 || own <= 0 {
		return 0
	}
	m.logs, m.n = m.logs+math.Log(peer/own), m.n+1
	return peer / own
}

func (m *mean) cell(atLeast bool) string {
	if m.n == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%d)", cell(math.Exp(m.logs/float64(m.n)), 2, atLeast), m.n)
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
