package chain

import (
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// The rows that a transaction leaves with no support are freed one commit later: an edit is
// often a retraction and then a correction, which brings most of them back, and finds their
// index entries and links still in place.

// Lapsed returns the nodes that the last commit may have left with no support. The next frees those that then have none.
func (p *Program) Lapsed() []jtms.Node { return p.lapsed }

func (p *Program) freeLapsed() {
	leaving := p.leaving
	for _, n := range p.lapsed {
		if p.Store.Net.Offered(n) != jtms.Out {
			continue
		}
		rel, row := p.Locate(n)
		if rel.Role == Demands {
			rel.Guard.groups.forget(row)
		}
		if len(rel.leaving) == 0 {
			leaving = append(leaving, rel)
		}
		rel.leaving = append(slab.Roomy(rel.leaving, 1), row)
	}
	for _, rel := range leaving {
		rel.Remove(rel.leaving)
		rel.leaving = slab.Emptied(rel.leaving)
	}
	p.lapsed, p.leaving = slab.Emptied(p.lapsed), slab.Emptied(leaving)
}

// freeUnsupported frees at once every row that has no support, for which a restart keeps no
// list. The groups of guards are new since then, and have none of those rows.
func (p *Program) freeUnsupported() {
	p.lapsed = nil
	for rel := range p.relations.all() {
		if rel.Census().Believed < rel.Len() {
			rel.Purge()
		}
	}
}
