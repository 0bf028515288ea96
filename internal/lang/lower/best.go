package lower

import (
	"cmp"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/jtms"
)

// uncompile removes the rules of the predicates that are to gain or lose best values, which [Installer.rechoose] compiles again.
func (in *Installer) uncompile() {
	for _, edit := range in.edits {
		if pr := edit.told; pr != nil && pr.Form.Best != nil {
			pr.Subject = in.p.Predicate(in.p.Values.Intern(pr.Form.Best.Pred))
			in.rechosen = append(in.rechosen, pr.Subject)
		}
	}
	for _, pred := range in.rechosen {
		for _, rel := range pred.Relations {
			for _, r := range rel.Concluders {
				if r.Kind == chain.Written && !r.Removed() && !rel.Denied {
					in.p.RemoveRules(r.Premise)
					in.uncompiled = append(in.uncompiled, r.Premise)
				}
			}
		}
	}
}

// rechoose adds the premises of best values, ahead of any rule. A second for one predicate is left for the check to refuse.
func (in *Installer) rechoose() {
	for _, edit := range in.edits {
		if pr := edit.told; pr != nil && pr.Form.Best != nil {
			in.add(pr)
			in.p.SetBest(pr.Subject, cmp.Or(pr.Subject.Best, pr))
		}
	}
	for _, pr := range in.uncompiled {
		in.compiler.written(pr)
	}
}

// Rechosen reports whether the transaction has given best values to a predicate that has sentences,
// or taken them away. What is believed must then be worked out afresh.
func (in *Installer) Rechosen() bool {
	for _, pred := range in.rechosen {
		for _, rel := range pred.Relations {
			for row := range rel.All() {
				if in.p.Store.Net.Offered(rel.Node(row)) != jtms.Out {
					return true
				}
			}
		}
	}
	return false
}

// rank lets the supports of a rule that serves best values have antecedents of any class and age, which are
// final before it runs. Only the best values that an offer reads could come to rest on it.
func rank(r *chain.Rule) {
	r.Ranked = r.Ranks
}
