package cut

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// cone adds to a cut every edit that could make any difference to some sentences. It reads no belief,
// and binds only what the sentences and the rules give, so it meets finitely many patterns.
func (f *Finder) cone(cut *Cut, about []belief.Pattern) {
	var queue []belief.Pattern
	seen := set{}
	reach := func(p belief.Pattern) {
		if p = f.keyOf(p); !f.sortOf(p).declaration && f.add(seen, p) {
			queue = append(queue, p)
		}
	}
	var read func(belief.Clause)
	read = func(c belief.Clause) {
		for _, item := range c.Items {
			if read(c.Clause(item.Goal)); item.Kind == rule.Match {
				p := c.Pattern(&item.Literal).Plain()
				p.Args = seq.Map(item.Literal.Args, c.Value) // a list that is built could grow without end
				reach(p)
			}
		}
	}
	for _, p := range about {
		reach(p)
	}
	for cut.AnyRule = true; len(queue) > 0 && f.Spend(16); queue = queue[1:] {
		p := queue[0]
		if f.sortOf(p).editable {
			cut.Retract, cut.Tell = append(cut.Retract, p), append(cut.Tell, p)
		}
		for _, c := range slices.AppendSeq(slices.Collect(f.probe.Concluding(belief.Failed, p, jtms.Default)), f.probe.Opposing(p)) {
			read(c)
		}
		claims, steps := f.Heritage(p)
		for _, step := range steps {
			reach(claims)
			reach(step.Open(2))
		}
	}
}
