package explainer

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// The nearest miss of a rule is the binding of its body that leaves the least unmet.
// Where a join stops depends on its plan, and is seldom that, so this is a beam search:
// from the bound head, each attempt takes its next item, the most tightly bound first,
// and goes on past one that is unmet, at a price. The cheapest attempts are kept, with
// ties broken by printed form. An item that is called unmet is false whatever the rest
// is bound to, so a search that is cut short may miss the nearest but never misleads.
const (
	beam    = 1 << 10  // attempts kept after each item
	breadth = 8 * beam // sentences looked at for each item, after which no further attempt is extended
)

// The prices of what is unmet.
const (
	nearly  = 2 // defeated, hidden or blocked
	wrong   = 3 // a test or a computed value
	lacking = 4
	astray  = 8 // what comes out of a document is not what is bound, so the document is about something else
)

// missSearch finds the near misses of one explanation.
type missSearch struct {
	*reader
	looked int // sentences that it has matched
}

// attempt is a partial match of a branch.
type attempt struct {
	belief.Bindings
	items []progress
	price int
}

type progress struct {
	tried bool
	price uint8
	node  jtms.Node // that a literal matched
}

func (p progress) unmet() bool { return p.price > 0 }

// miss is the nearest attempt on a rule.
type miss struct {
	attempt
	rule     *belief.Rule
	rivals   []attempt // that came as near
	cut      bool
	distance distance // once it is ranked
}

func (a attempt) matched() (nodes []jtms.Node) {
	for _, item := range a.items {
		if item.node != jtms.None && !item.unmet() {
			nodes = append(nodes, item.node)
		}
	}
	return nodes
}

// nodes returns, by item, the sentence that a literal has matched, or None.
func (a attempt) nodes() []jtms.Node {
	return seq.Map(a.items, func(item progress) jtms.Node { return item.node })
}

// lacks returns the literals that are unmet in an attempt on a rule.
func (a attempt) lacks(r *belief.Rule) (literals []belief.Pattern) {
	for i := range r.Items {
		if r.Items[i].Kind == rule.Match && a.items[i].unmet() {
			literals = append(literals, a.Pattern(&r.Items[i].Literal))
		}
	}
	return literals
}

// after returns a with one more item tried.
func (a attempt) after(i int, b belief.Bindings, n jtms.Node, price int) attempt {
	a.Bindings, a.items, a.price = b, slices.Clone(a.items), a.price+price
	a.items[i] = progress{true, uint8(price), n}
	return a
}

// next picks the item to try: a condition that is ready, or the literal that is most
// tightly bound. Once something is unmet, a literal with nothing bound would only add
// an arbitrary guess. It returns -1 if there is none.
func (a attempt) next(items []rule.Item) int {
	best, most := -1, min(a.price, 1)-1
	for i := range items {
		if a.items[i].tried || items[i].Kind != rule.Match && !a.Ready(&items[i]) {
			continue
		}
		bound, open, args := 0, false, items[i].Literal.Args
		for _, t := range args {
			for _, part := range t.Parts() {
				if part.To.Var != rule.NoVar && a.Values[part.To.Var] != value.None {
					bound += len(args)
				}
			}
			switch {
			case t.Var == rule.NoVar:
				bound++
			case a.Values[t.Var] != value.None:
				bound += len(args)
			default:
				open = true
			}
		}
		if !open {
			return i
		}
		if bound > most {
			best, most = i, bound
		}
	}
	return best
}

// start returns the attempt on a written rule that has only bound its head, if that fits g.
func (s *missSearch) start(r *belief.Rule, g belief.Pattern) (attempt, bool) {
	b, fits := s.probe.Unify(r, g)
	return attempt{Bindings: b, items: make([]progress, len(r.Items))}, fits
}

// all yields the nearest attempt on each written rule whose head fits g, but for the premises that are left out.
func (s *missSearch) all(g belief.Pattern, leftOut map[*belief.Premise]bool) iter.Seq[miss] {
	return func(yield func(miss) bool) {
		for _, r := range s.Concluders(g) {
			if !belief.IsWritten(r) || leftOut[r.Premise] || s.Err() != nil {
				continue
			}
			if a, ok := s.start(r, g); ok && !yield(s.nearest(r, a)) {
				return
			}
		}
	}
}

// nearest takes an attempt as near to a match as it can.
func (s *missSearch) nearest(r *belief.Rule, from attempt) miss {
	m, attempts := miss{rule: r}, []attempt{from}
	for range r.Items {
		var extended []attempt
		looked := 0
		for _, a := range attempts {
			if len(extended) > 0 && (looked >= breadth || !s.Spend(16)) {
				m.cut = true
				break
			}
			more, seen := s.extend(r.Items, a)
			extended, looked, m.cut = append(extended, more...), looked+seen, m.cut || seen > beam
		}
		s.looked += looked
		slices.SortStableFunc(extended, func(a, b attempt) int { return cmp.Compare(a.price, b.price) })
		attempts, m.cut = extended[:min(len(extended), beam)], m.cut || len(extended) > beam
	}
	m.attempt = attempts[0]
	m.rivals = slices.DeleteFunc(attempts[1:], func(a attempt) bool { return a.price > m.price })
	return m
}

// extend returns the ways, at least one, for an attempt to take its next item, and how many sentences that matched.
func (s *missSearch) extend(items []rule.Item, a attempt) (ways []attempt, seen int) {
	i := a.next(items)
	if i < 0 {
		return []attempt{a}, 0
	}
	if items[i].Kind != rule.Match {
		return s.try(items, i, a)
	}
	matches, believed := least.New[jtms.Node](beam), false
	pattern := a.Pattern(&items[i].Literal)
	crowded := s.Relation(pattern) != nil && s.Relation(pattern).Len() > beam
	for n := range s.Matching(pattern) {
		believed = believed || s.Believes(n)
		favoured := crowded && s.HasCollection(n) && !a.willStray(items, a.Matched(items[i:], n))
		matches.Offer(s.rankedKey(favoured, n), n)
	}
	for _, n := range matches.Sorted() {
		price := nearly
		if s.Believes(n) {
			price = 0
		}
		ways = append(ways, a.after(i, a.Matched(items[i:], n), n, price))
	}
	hidden := s.hiddenMatches(pattern)
	for _, f := range hidden[:min(len(hidden), beam)] {
		if b := a.Clone(); s.Lookup(s.Parse(f.form.Denied, f.form.Atom)) == jtms.None {
			b.Take(&items[i].Literal, f.args)
			ways = append(ways, a.after(i, b, jtms.None, nearly))
		}
	}
	if !believed {
		ways = append(ways, a.after(i, a.Bindings, jtms.None, lacking))
	}
	return ways, matches.Seen + len(hidden)
}

// try is [missSearch.extend] for a condition, and counts the elements that an each matched.
func (s *missSearch) try(items []rule.Item, i int, a attempt) (ways []attempt, seen int) {
	item, price := &items[i], wrong
	switch o := a.Compute(item); {
	case item.Kind == rule.Unknown && !o.Holds:
		price = nearly
	case !o.Holds:
	case !belief.Computes(item):
		price = 0
	default:
		if ways, seen = s.results(items, i, a, o); seen > 0 && item.Each {
			return ways, seen
		} else if seen > 0 {
			return ways, 0
		}
		if s.inDocuments(a.Bindings) && strays(item, a.Bindings, o) {
			price = astray
		}
	}
	return []attempt{a.after(i, a.Bindings, jtms.None, price)}, 0
}

// results returns an attempt for each result of a condition that matches, as far as the beam has room, and how many it saw.
func (s *missSearch) results(items []rule.Item, i int, a attempt, o belief.Outcome) (ways []attempt, seen int) {
	var others []attempt
	crowded := items[i].Each && s.Values.Parts(o.Value).Len() > beam
	for b := range a.Ways(&items[i], o) {
		list := &ways
		if crowded && a.willStray(items, b) {
			list = &others
		}
		if seen++; len(*list) < beam {
			*list = append(*list, a.after(i, b.Clone(), jtms.None, 0))
		} else if list == &ways {
			break
		}
	}
	return append(ways, others[:min(len(others), beam-len(ways))]...), seen
}

// inDocuments reports whether some variable is bound to a collection.
func (s *missSearch) inDocuments(b belief.Bindings) bool {
	return slices.ContainsFunc(b.Values, func(v value.ID) bool { return s.Values.Parts(v).Len() > 0 })
}

// strays reports whether all that an evaluate gives disagrees with a variable that is bound.
func strays(item *rule.Item, b belief.Bindings, o belief.Outcome) bool {
	_, astray := b.Nearest(item, o)
	return astray && item.Kind == rule.Evaluate
}

// willStray looks ahead from an attempt that has gone on to b, through the evaluates that are then ready. So
// among more documents or elements than the beam has room for, it keeps the one that the question is about.
func (a attempt) willStray(items []rule.Item, b belief.Bindings) bool {
	b = b.Clone()
	for i := range items {
		if item := &items[i]; !a.items[i].tried && item.Kind == rule.Evaluate && !item.Each && belief.Computes(item) && b.Ready(item) {
			if o := b.Try(item); !o.Holds && strays(item, b, o) {
				return true
			}
		}
	}
	return false
}

// alternatives returns the first k other sentences of which each alone would complete a match, for a miss of g that lacks one.
func (s *missSearch) alternatives(m miss, g belief.Pattern, k int) *least.List[string] {
	attempts := m.rivals
	for i, item := range m.rule.Items {
		if a, _ := s.start(m.rule, g); item.Kind == rule.Match && !m.items[i].unmet() && !a.Pattern(&item.Literal).Ground() {
			without := s.nearest(m.rule, a.after(i, a.Bindings, jtms.None, lacking))
			attempts = append(append(attempts, without.rivals...), without.attempt)
		}
	}
	others, seen := least.New[string](k), map[string]bool{s.Print(g): true}
	for _, lacks := range m.lacks(m.rule) {
		seen[s.Print(lacks)] = true
	}
	for _, a := range attempts {
		lacks := a.lacks(m.rule)
		if a.price != lacking || len(lacks) != 1 || slices.ContainsFunc(a.items, func(p progress) bool { return !p.tried }) {
			continue
		}
		if text := s.Print(lacks[0]); !seen[text] && !s.Occurs(lacks[0]) {
			seen[text] = true
			others.Offer([]byte(text), text)
		}
	}
	return others
}
