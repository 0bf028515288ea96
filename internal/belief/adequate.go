package belief

import (
	"cmp"
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
)

// A justification is adequate if it accounts for all that the engine holds of its sentence: for a firm belief it
// is firm, at the greatest class that any is; for another belief it gives its class; and for a defeated sentence
// it is a strongest offer. Those of a link are its grounds. What [View.Justification] returns is always adequate.

// ProvenClass returns the class that an adequate justification gives a sentence or a link.
func (v *View) ProvenClass(n jtms.Node) jtms.Class {
	if v.counts.Troubled() && v.Status(n) == Firm {
		return v.doubts.FirmClass(n)
	}
	return v.net.Offered(n)
}

// grounded returns the node that is told or concluded in the stead of a link, and any other as it is.
func (v *View) grounded(n jtms.Node) jtms.Node {
	if v.RelationAt(n).Role == chain.Links {
		return v.net.Support(n).Antecedents[0]
	}
	return n
}

// toldAdequately reports whether being told is an adequate justification of a sentence or a link.
func (v *View) toldAdequately(n jtms.Node) bool {
	told := v.Premises.Telling(v.grounded(n)).Strength()
	return told != jtms.Out && (told >= v.ProvenClass(n) || v.RelationAt(n).HasBest())
}

// adequate yields the adequate justifications of a sentence or a link by rules, in no set order. Each is good until the next.
func (v *View) adequate(n jtms.Node) iter.Seq[Justification] {
	return func(yield func(Justification) bool) {
		needed, mustBeFirm := v.ProvenClass(n), v.counts.Troubled() && v.Status(n) == Firm
		rel, row := v.program.Locate(v.grounded(n))
		for r := range rel.ConcludersOf(rel.Args(row)) {
			visit := func(m *join.Match) bool {
				class := v.Weakest(m.Nodes())
				if class < r.Floor || r.Confers(class) < needed ||
					mustBeFirm && v.doubts.SupportClass(v.Runner, jtms.Support{Informant: r.ID, Antecedents: m.Nodes()}) < needed {
					return true
				}
				return yield(Justification{cmp.Or(r.Twin, r), withoutGuards(r, m.Nodes())})
			}
			if r.Confers(jtms.Monotonic) >= needed && r.MayConclude(rel.Args(row)) && !r.Concluding(v.Runner, rel.Args(row), join.Search{Visit: visit}) {
				return
			}
		}
	}
}
