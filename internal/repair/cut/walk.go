package cut

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A walk is a cut in the making.
type walk struct {
	*Finder
	cut Cut

	// A wary walk is about firm beliefs and possible sentences. It takes them for the beliefs, and is of no
	// use once it meets something that makes them differ.
	wary bool
	lost bool // it has met that, or has taken too many steps

	falls []jtms.Node
	rises []rise
	risen set
	steps int
}

// A rise is that of an instance of a pattern to a class that it does not have.
type rise struct {
	belief.Pattern
	class jtms.Class
}

// A partial is a match in the making.
type partial struct {
	belief.Clause            // that is left
	class         jtms.Class // the least of its beliefs
	matched       []jtms.Node
	counts        bool // it is of an aggregate, so that its loss makes a difference too
}

func (f *Finder) start() *walk { return &walk{Finder: f, risen: set{}} }

// finish returns the cut, which is about some sentences.
func (w *walk) finish(about ...belief.Pattern) Cut {
	for fallen, risen := 0, 0; fallen+risen < len(w.falls)+len(w.rises) && w.Spend(4); {
		if fallen < len(w.falls) {
			w.followFall(w.falls[fallen])
			fallen++
		} else {
			w.followRise(w.rises[risen])
			risen++
		}
	}
	for _, n := range w.falls {
		w.fallen[n/64] = 0
	}
	if w.cut.Work = len(w.falls) + w.steps; w.lost {
		w.cone(&w.cut, about)
	}
	return w.cut
}

// step reports whether to take another that is not part of a proof.
func (w *walk) step() bool {
	w.steps++
	w.lost = w.lost || w.steps > tuning.MostCutSteps
	return w.steps <= tuning.MostCutSteps && w.Spend(4)
}

func (w *walk) fall(nodes ...jtms.Node) {
	for _, n := range nodes {
		if w.fallen = slab.Extended(w.fallen, int(n/64)+1); w.fallen[n/64]>>(n%64)&1 == 0 {
			w.fallen[n/64] |= 1 << (n % 64)
			w.falls = append(w.falls, n)
		}
	}
}

func (w *walk) fallAll(p belief.Pattern) {
	for n := range seq.Filter(w.Matching(p), w.Believes) {
		if !w.step() {
			return
		}
		w.fall(n)
	}
}

func (w *walk) rise(p belief.Pattern, class jtms.Class) {
	if w.cut.AnyRule = true; !w.sortOf(p).declaration && w.add(w.risen, p, byte(class)) && w.step() {
		w.rises = append(w.rises, rise{p.Plain(), class})
	}
}

// premise adds the retraction of a rule, a nogood or a declaration.
func (w *walk) premise(pr *belief.Premise) {
	if pr.Form != nil && !slices.Contains(w.cut.Rules, pr) {
		w.cut.Rules = append(w.cut.Rules, pr)
	} else if pr.Form == nil && pr.Node != jtms.None {
		w.retract(w.Literal(pr.Node)) // which a trial may have stopped before believing
	}
}

func (w *walk) retract(fact belief.Pattern) {
	if w.sortOf(fact).editable {
		w.cut.Retract = append(w.cut.Retract, fact)
	}
}

func (w *walk) followFall(n jtms.Node) {
	p, class := w.Literal(n), w.Class(n)
	if j := w.Stored(n); j.Rule != nil {
		w.followSupport(p, j)
	} else {
		w.retract(p)
	}
	if w.RelationAt(n).HasBest() {
		w.rise(w.keyOf(p), jtms.Default)
	}
	if !w.wary && class == jtms.Monotonic || w.SentenceOf(n) != n {
		return
	}
	threat := class + 1
	if w.wary { // even weaker beliefs can contest it
		threat = jtms.Default
	}
	for c := range w.probe.Opposing(p) {
		w.leads = append(w.leads, c)
		w.match(partial{Clause: c, class: threat})
	}
	if w.wary && w.Status(n) != belief.Firm {
		w.lost = true
		for tie := range w.NogoodsOf(n, new(belief.Ties)) { // the cone may be too wide to find these in
			w.fall(tie.Members...)
			w.rise(p, jtms.Monotonic)
		}
	}
}

func (w *walk) followSupport(p belief.Pattern, j belief.Justification) {
	w.fall(j.Antecedents...)
	w.premise(j.Rule.Premise)
	for _, pr := range j.Rule.Marks {
		w.premise(pr)
	}
	if j.Rule.Marks != nil && j.Rule.Strength == jtms.Default {
		claims, steps := w.Heritage(p)
		w.rise(denial(claims), jtms.Default)
		for i := 0; i < len(steps) && w.Occurs(denial(claims)); i++ {
			w.rise(steps[i].Open(2), jtms.Default)
		}
	}
	if !belief.IsWritten(j.Rule) || !j.Rule.Premise.Form.Guarded {
		return
	}
	b := w.probe.Bind(belief.True, j, p)
	for item := range b.Conditions(j.Rule.Items) {
		if item.Goal != nil {
			goal := b.Clone().Clause(item.Goal)
			w.leads = append(w.leads, goal)
			w.match(partial{Clause: goal, class: jtms.Default, counts: item.Kind == rule.Aggregate})
		}
	}
}

func (w *walk) followRise(r rise) {
	p, class := r.Pattern, r.class
	if w.Best(p) != nil {
		class = jtms.Default // of what its rules read
		w.rise(w.keyOf(p), class)
		w.fallAll(w.keyOf(p))
	}
	if w.followDefeats(p, class) && p.Ground() {
		return // one more offer as weak would change nothing
	}
	if w.sortOf(p).editable {
		w.cut.Tell = append(w.cut.Tell, p)
	}
	sort := belief.True
	if w.wary {
		sort = belief.Failed
	}
	for c := range w.probe.Concluding(sort, p, class) {
		w.match(partial{Clause: c, class: class})
	}
	claims, steps := w.Heritage(p)
	for _, step := range steps {
		w.rise(claims, class)
		if w.rise(step, class); w.Occurs(denial(claims)) {
			w.fallAll(denial(claims))
			w.fallAll(step.Open(2))
		}
	}
}

// followDefeats adds what the instances of a pattern that are defeated at some class or above would need, and reports whether there are any.
func (w *walk) followDefeats(p belief.Pattern, class jtms.Class) (some bool) {
	if w.Counts().Defeated == 0 {
		return false
	}
	for n := range w.Matching(p) {
		if w.Barred(n) >= class && w.step() {
			winners := w.Defeat(n).Winners
			w.fall(winners...)
			w.rise(w.Literal(n), w.Weakest(winners))
			some = true
		}
	}
	return some
}

// match adds what it would take for a partial match to be completed in a new way, true or failed.
func (w *walk) match(m partial) {
	i := w.next(m.Clause, m.class, w.wary)
	if i < 0 && m.counts || i >= 0 && w.wary && computes(m.Items[i]) {
		w.fall(m.matched...) // a computation fails on sentences that are only possible
	}
	if i < 0 || !w.step() {
		return
	}
	item, rest := m.Items[i], m
	if rest.Clause = m.Without(i); item.Kind != rule.Match {
		w.condition(item, rest)
		return
	}
	p := m.Pattern(&item.Literal)
	if w.Class(w.Lookup(p)) < m.class {
		w.rise(p, m.class)
	}
	if len(rest.Items) == 0 && !m.counts {
		return
	}
	for n := range seq.Filter(w.Matching(p), func(n jtms.Node) bool { return w.Class(n) >= m.class }) {
		rest.Bindings, rest.matched = m.Clone(), append(rest.matched[:len(m.matched)], n)
		rest.Take(&item.Literal, w.Literal(n).Args)
		if w.match(rest); w.steps > tuning.MostCutSteps {
			return
		}
	}
}

// condition is [walk.match] for an item that is no literal, and the rest.
func (w *walk) condition(item *rule.Item, rest partial) {
	b, o := rest.Bindings, rest.Compute(item)
	switch {
	case item.Kind == rule.Aggregate, item.Kind == rule.Unknown && o.Failed:
		w.match(partial{Clause: b.Clause(item.Goal), class: jtms.Default, counts: true})
	case item.Kind == rule.Unknown && !o.Holds:
		w.fall(w.blocker(b, item)...)
	}
	w.lost = w.lost || w.wary && o.Failed
	for rest.Bindings = range outcomes(b, item, o) {
		w.match(rest)
	}
}

// blocker returns a match of the goal of an unknown: for a wary walk a firm one, if there is one.
func (w *walk) blocker(b belief.Bindings, unknown *rule.Item) (nodes []jtms.Node) {
	for match := range b.Matches(unknown.Goal, nil) {
		nodes = slices.Clone(match)
		if !w.wary || !w.step() || !slices.ContainsFunc(nodes, func(n jtms.Node) bool { return w.Status(n) != belief.Firm }) {
			break
		}
	}
	return nodes
}
