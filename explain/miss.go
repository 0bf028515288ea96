package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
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
	nearly  = 2 // defeated, or blocked
	wrong   = 3 // a test or a computed value
	lacking = 4
)

// attempt is a partial match of a branch.
type attempt struct {
	bindings
	items []progress
	price int
}

type progress struct {
	tried, unmet bool
	node         jtms.Node // that a literal matched
}

// miss is the nearest attempt on a rule.
type miss struct {
	attempt
	rule   *chain.Rule
	rivals []attempt // that came as near
	cut    bool
}

func (a attempt) matched() (nodes []jtms.Node) {
	for _, item := range a.items {
		if item.node != jtms.None && !item.unmet {
			nodes = append(nodes, item.node)
		}
	}
	return nodes
}

// after returns a with one more item tried.
func (a attempt) after(i int, b bindings, n jtms.Node, price int) attempt {
	a.bindings, a.items, a.price = b, slices.Clone(a.items), a.price+price
	a.items[i] = progress{true, price > 0, n}
	return a
}

// next picks the item to try: a condition that is ready, or the literal that is most
// tightly bound. Once something is unmet, a literal with nothing bound would only add
// an arbitrary guess. It returns -1 if there is none.
func (a attempt) next(items []rule.Item) int {
	best, most := -1, min(a.price, 1)-1
	for i := range items {
		item := &items[i]
		if a.items[i].tried {
			continue
		}
		if item.Kind != rule.Match {
			if a.has(item.Inputs) {
				return i
			}
			continue
		}
		bound, args := 0, item.Literal.Args
		for _, t := range args {
			if t.Var == rule.NoVar {
				bound++
			} else if a.values[t.Var] != value.None {
				bound += len(args)
			}
		}
		if !slices.ContainsFunc(args, func(t rule.Term) bool { return t.Var != rule.NoVar && a.values[t.Var] == value.None }) {
			return i
		}
		if bound > most {
			best, most = i, bound
		}
	}
	return best
}

// start returns the attempt on a written rule that has only bound its head, if that fits g.
func (x *Explainer) start(r *chain.Rule, g *goal) (attempt, bool) {
	b, fits := x.unify(r, g)
	return attempt{bindings: b, items: make([]progress, len(r.Items))}, fits
}

// nearest takes an attempt as near to a match as it can.
func (x *Explainer) nearest(r *chain.Rule, from attempt) miss {
	m, attempts := miss{rule: r}, []attempt{from}
	for range r.Items {
		var extended []attempt
		looked := 0
		for _, a := range attempts {
			if len(extended) > 0 && (looked >= breadth || !x.r.Spend(16)) {
				m.cut = true
				break
			}
			more, seen := x.extend(r.Items, a)
			extended, looked, m.cut = append(extended, more...), looked+seen, m.cut || seen > beam
		}
		x.looked += looked
		slices.SortStableFunc(extended, func(a, b attempt) int { return cmp.Compare(a.price, b.price) })
		attempts, m.cut = extended[:min(len(extended), beam)], m.cut || len(extended) > beam
	}
	m.attempt = attempts[0]
	m.rivals = slices.DeleteFunc(attempts[1:], func(a attempt) bool { return a.price > m.price })
	return m
}

// extend returns the ways, at least one, for an attempt to take its next item, and how many sentences that matched.
func (x *Explainer) extend(items []rule.Item, a attempt) (ways []attempt, seen int) {
	i := a.next(items)
	if i < 0 {
		return []attempt{a}, 0
	}
	if items[i].Kind != rule.Match {
		b, price := a.clone(), 0
		if !x.try(items, i, b).holds {
			if price = wrong; items[i].Kind == rule.Unknown {
				price = nearly
			}
		}
		return []attempt{a.after(i, b, jtms.None, price)}, 0
	}
	matches, believed := newLeast[jtms.Node](beam), false
	x.probe(items[i:i+1], a.bindings, join.Search{Admit: x.offered, Visit: func(m *join.Match) bool {
		n := m.Nodes()[0]
		believed = believed || x.net.Class(n) != jtms.Out
		matches.offer(x.key(n), func() jtms.Node { return n })
		return true
	}})
	for _, n := range matches.sorted() {
		price := 0
		if x.net.Class(n) == jtms.Out {
			price = nearly
		}
		ways = append(ways, a.after(i, x.bind(a.bindings, items[i:i+1], []jtms.Node{n}), n, price))
	}
	if !believed {
		ways = append(ways, a.after(i, a.bindings, jtms.None, lacking))
	}
	return ways, matches.seen
}

// sayMisses says the nearest miss of each written rule that could conclude g and has not been told of, nearest first.
func (x *Explainer) sayMisses(g *goal, told map[*chain.Premise]bool) {
	var misses []miss
	for _, r := range x.concluders(g) {
		if r.Kind != chain.Written || told[r.Premise] || x.r.Err() != nil {
			continue
		}
		if a, ok := x.start(r, g); ok {
			if m := x.nearest(r, a); m.price > 0 {
				misses = append(misses, m)
			}
		}
	}
	slices.SortStableFunc(misses, func(a, b miss) int {
		return cmp.Or(cmp.Compare(a.price, b.price), cmp.Compare(len(b.matched()), len(a.matched())))
	})
	if !x.options.All { // the nearest branch speaks for its rule
		seen := map[*chain.Premise]bool{}
		misses = slices.DeleteFunc(misses, func(m miss) bool {
			again := seen[m.rule.Premise]
			seen[m.rule.Premise] = true
			return again
		})
	}
	room, cut := x.room(3)
	if x.atRoot() {
		room, cut = x.room(10)
	}
	for _, m := range misses[:min(room, len(misses))] {
		if x.sayMiss(m); x.atRoot() && m.price == lacking {
			x.sayInstead(m, g)
		}
		if m.cut {
			text := "the search of its matches stopped at the " + prose.Number(beam) + " nearest so far; another may come nearer"
			x.say(Reason{Kind: Approximate, Text: text, Rule: x.premise(m.rule.Premise)})
		}
	}
	x.sayMore(len(misses)-room, "rule", cut)
}

func (x *Explainer) sayMiss(m miss) {
	pr, items, given := x.premise(m.rule.Premise), m.rule.Items, x.sentences(m.matched())
	opening := pr.Label + " "
	if len(given) > 0 {
		opening += "has " + listed(given, 0) + ", but "
	}
	say := func(r Reason) {
		r.Text, r.Rule, r.Given = opening+r.Text, pr, given
		x.say(r)
		opening = "and "
	}
	var missing []int
	for i := range items[:literals(items)] {
		if m.items[i].unmet {
			missing = append(missing, x.citeGoal(x.goalOf(&items[i].Literal, m.bindings)))
		}
	}
	if len(missing) > 0 {
		say(Reason{Kind: Missing, Text: "needs", From: distinct(missing), Detail: &Detail{}})
	}
	for i := literals(items); i < len(items); i++ {
		if m.items[i].unmet {
			x.sayUnmet(m, i, say)
		}
	}
}

// sayInstead lists the other sentences of which each alone would complete a match, for a miss that lacks one.
func (x *Explainer) sayInstead(m miss, g *goal) {
	items := m.rule.Items
	room, cut := x.room(3)
	others, seen := newLeast[string](room), map[string]bool{}
	offer := func(attempts []attempt) {
		for _, a := range attempts {
			i := slices.IndexFunc(a.items, func(p progress) bool { return p.unmet })
			untried := slices.ContainsFunc(a.items, func(p progress) bool { return !p.tried })
			if a.price != lacking || untried || items[i].Kind != rule.Match || a.items[i].node != jtms.None {
				continue
			}
			lacks := x.goalOf(&items[i].Literal, a.bindings)
			if text := x.goalText(lacks); !seen[text] && !x.occurs(lacks) {
				seen[text] = true
				others.offer([]byte(text), func() string { return text })
			}
		}
	}
	seen[x.goalText(g)] = true
	for i := range items[:literals(items)] {
		if m.items[i].unmet {
			seen[x.goalText(x.goalOf(&items[i].Literal, m.bindings))] = true
		}
	}
	offer(m.rivals)
	for i := range items[:literals(items)] {
		if a, _ := x.start(m.rule, g); !m.items[i].unmet && !x.goalOf(&items[i].Literal, a.bindings).ground() {
			without := x.nearest(m.rule, a.after(i, a.bindings, jtms.None, lacking))
			offer(append(without.rivals, without.attempt))
		}
	}
	if others.seen > 0 {
		r := Reason{Kind: Instead, Rule: x.premise(m.rule.Premise), Detail: omitting(others.omitted(), cut)}
		r.Instead = others.sorted()
		r.Text = "or instead it needs " + joined(r.Instead, r.Omitted, " or ")
		x.say(r)
	}
}

// sayUnmet says why a condition of a miss does not hold.
func (x *Explainer) sayUnmet(m miss, i int, say func(Reason)) {
	items := m.rule.Items
	item, o := &items[i], x.try(items, i, m.clone())
	text := x.itemText(item, m.bindings)
	r := Reason{Kind: Unmet, Detail: &Detail{Item: text}}
	switch {
	case o.failed:
		f := x.fault(items[i:i+1], m.clone())
		r.Text = "fails at " + f.item + ": " + f.cause
	case item.Kind == rule.Unknown:
		r = x.blocker(item, m.bindings)
	case !computes(item):
		r.Text = "needs " + item.Source.String() + x.where(item, m.bindings)
	case o.value == value.None:
		r.Text = text + " has no match, and so no value"
	default:
		r.Text = text + " is " + x.r.Values.String(o.value) + ", needs " + x.r.Values.String(x.valueOf(item.Out, m.bindings))
	}
	if item.Kind == rule.Aggregate && o.value != value.None {
		r = x.members(item, m.bindings, r.Text)
		r.Kind = Unmet
	}
	say(r)
	for j := range items[:i] {
		if source := &items[j]; source.Binds && m.items[j].tried && !m.items[j].unmet && slices.Contains(item.Inputs, source.Out.Var) {
			x.sayChecked(source, m.bindings, m.values[source.Out.Var])
		}
	}
}

// where returns ", and ?n is 2" for the inputs of an item.
func (x *Explainer) where(item *rule.Item, b bindings) string {
	var text strings.Builder
	for i, v := range item.Inputs {
		if i == 0 {
			text.WriteString(", where ")
		} else {
			text.WriteString(" and ")
		}
		text.WriteString(b.names[v] + " is " + x.r.Values.String(b.values[v]))
	}
	return text.String()
}
