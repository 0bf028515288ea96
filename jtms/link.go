package jtms

import (
	"slices"
	"sync"

	"github.com/tms/tms/internal/tuning"
)

// build makes the lists afresh, by a counting sort of each half.
func (d *dependents) build(t *table, parallel bool) {
	records, slots := 0, 0
	for i := range t.blocks {
		records, slots = records+int(t.blocks[i].used), slots+t.blocks[i].slots()
	}
	middle := 0
	for below := 0; slots >= tuning.WorthHalving && 2*below < slots; middle++ {
		below += t.blocks[middle].slots()
	}
	*d = dependents{built: true, size: slots}
	if middle > 0 {
		d.middle = t.node(middle, 0)
	}
	sort := func(h *half, from, to Node) {
		edges := func(yield func([]uint32, []Node) bool) { t.edges(from, to, yield) }
		h.Build(&h.pool, edges, max(records, slots), true)
		h.pool.End()
	}
	var lower sync.WaitGroup
	if parallel && middle > 0 {
		lower.Go(func() { sort(&d.halves[0], 0, d.middle) })
	} else {
		sort(&d.halves[0], 0, d.middle)
	}
	sort(&d.halves[1], d.middle, t.end())
	lower.Wait()
}

func (b *block) slots() int { return int(b.used) * max(0, int(b.stride)-labelWords) }

// edges yields the antecedents of the nodes from one up to another with their dependents, and
// those that a rollback would bring back.
func (t *table) edges(from, to Node, yield func(antecedents []uint32, dependents []Node) bool) {
	var e edgeList
	for _, entries := range [...][]entry{t.log, t.layer.copied()} {
		for i := range entries {
			if n := entries[i].node; n >= from && n < to {
				e.add(t.antecedents(entries[i].words[:]), 1, n, 0)
			}
		}
	}
	first, last := t.blockOf(max(from, t.first)), t.blockOf(max(to, t.first))
	if first == last {
		yield(e.antecedents, e.dependents)
	}
	for at := last - 1; at >= first; at-- {
		b := &t.blocks[at]
		for end := 0; end < int(b.used) && b.stride > labelWords; {
			start := end
			r, n := b.record(start), t.node(at, start)
			width := t.width(r.label())
			end++
			if spilled(r.label(), width) {
				e.add(t.antecedents(r), 1, n, 0)
				continue
			}
			// Most records are in long runs of beliefs of one rule, which are read a slot at a time.
			for r.label().class() != Out && end < int(b.used) && b.words[end*int(b.stride)+1] == r[1] {
				end++
			}
			for slot := range width {
				e.add(b.words[start*int(b.stride)+labelWords+slot:end*int(b.stride)], int(b.stride), n, 1)
			}
		}
		if !yield(e.antecedents, e.dependents) {
			return
		}
		e.antecedents, e.dependents = e.antecedents[:0], e.dependents[:0]
	}
}

type edgeList struct {
	antecedents []uint32
	dependents  []Node
}

// add lists every stride'th of some antecedents, with dependents that ascend from d by step.
func (e *edgeList) add(antecedents []Node, stride int, d, step Node) {
	n, most := len(e.antecedents), len(antecedents)
	from, to := slices.Grow(e.antecedents, most)[:n+most], slices.Grow(e.dependents, most)[:n+most]
	for i := 0; i < len(antecedents); i, d = i+stride, d+step {
		if a := antecedents[i]; a != None {
			from[n], to[n] = uint32(a), d
			n++
		}
	}
	e.antecedents, e.dependents = from[:n], to[:n]
}
