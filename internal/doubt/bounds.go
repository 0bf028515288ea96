package doubt

import (
	"cmp"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// bounds reads guards and nogoods between the firm and the possible sentences. It changes neither.
type bounds struct {
	*Doubts
	supposed *supposed
	runner   *join.Runner

	blocked memo[bool] // by the guards that one probe decides, for as long as nothing possible changes
	inputs  []value.ID // scratch
}

func noTables(*relation.Table) *relation.Table { return nil }

func anyRow(int, join.Fact) jtms.Class { return jtms.Default }

func stop(*join.Supposition) bool { return false }

// noGuard is for a goal or a nogood, which has none.
func noGuard(*join.Clause, []value.ID) value.ID { return value.Failed }

// possibly returns the class at which a fact is possible. A belief that is possible at a
// greater class than its own is two facts.
func (b *bounds) possibly(_ int, f join.Fact) jtms.Class {
	if f.Supposed {
		return b.supposed.store.Net.Class(f.Node)
	}
	return b.net.Class(f.Node)
}

func (b *bounds) firmly(_ int, f join.Fact) jtms.Class { return b.marks.class(f.Node) }

// belief returns the belief that a fact is a sentence of, or None.
func (b *bounds) belief(f join.Fact) jtms.Node {
	n := f.Node
	if f.Supposed {
		n = nodeOf(b.supposed.sentence(f))
	}
	if b.net.Class(n) == jtms.Out {
		return jtms.None
	}
	return n
}

// open reports whether a fact is possible and not firm.
func (b *bounds) open(f join.Fact) bool {
	if n := b.belief(f); n != jtms.None {
		return b.marks.inDoubt(n)
	}
	return b.possibly(0, f) != jtms.Out
}

// openMatches visits the possible matches of a guard's goal that have an open fact, some more than once.
func (b *bounds) openMatches(guard *join.Clause, inputs []value.ID, visit func(*join.Supposition) bool) bool {
	for first, rel := range guard.Literals {
		if b.supposed.tableOf(rel) == nil {
			continue
		}
		class := func(at int, f join.Fact) jtms.Class {
			switch {
			case at != first:
				return b.possibly(at, f)
			case b.open(f):
				return jtms.Default
			}
			return jtms.Out
		}
		search := guard.Suppose(b.runner, join.Supposing{Tables: b.supposed.tableOf, Class: class, Guard: noGuard, Visit: visit})
		if !search.Given(inputs).OnlySupposed(first).Run() {
			return false
		}
	}
	return true
}

// unsure reports whether a guard's goal has more possible matches than firm ones.
func (b *bounds) unsure(guard *join.Clause, inputs []value.ID) bool {
	return !b.openMatches(guard, inputs, stop)
}

// guard returns the value of a guard in a possible match. There, an unknown that holds is as good as one that fails.
func (b *bounds) guard(guard *join.Clause, inputs []value.ID) value.ID {
	if !guard.Aggregate() {
		failed := (*join.Supposition).Failed
		if guard.Suppose(b.runner, join.Supposing{Tables: noTables, Class: b.firmly, Guard: noGuard, Visit: failed}).Given(inputs).Run() {
			return value.Failed
		}
		return value.None
	}
	if b.unsure(guard, inputs) {
		return value.Failed
	}
	v, _ := guard.Guard.Value(b.runner, inputs)
	return v
}

// openGuards yields those guards of a rule that one probe decides and that read supposed
// rows, each with the inputs that a support gives it.
func (b *bounds) openGuards(s jtms.Support, yield func(*join.Clause, []value.ID) bool) bool {
	r := b.program.Rule(s.Informant)
	if !slices.ContainsFunc(r.Reads[r.Literals():], func(rel *chain.Relation) bool { return b.supposed.table(rel) != nil }) {
		return true
	}
	c := b.supposed.clause(r)
	args := func(at int) []value.ID {
		rel, row := b.program.Locate(s.Antecedents[at])
		return rel.Args(row)
	}
	for _, guard := range c.Guards {
		if guard.Results != nil {
			continue
		}
		if b.inputs = c.InputsOf(b.runner, b.inputs[:0], guard, args); !yield(guard, b.inputs) {
			return false
		}
	}
	return true
}

// result returns the guard whose result is in a row, and its inputs. The guard is nil if it
// reads no supposed row, or has a failure for an input.
func (b *bounds) result(rel *chain.Relation, row relation.Row) (*join.Clause, []value.ID) {
	inputs := rel.Args(row)[:rel.Arity()-1]
	if b.supposed.store.Rows() == 0 || slices.Contains(inputs, value.Failed) {
		return nil, nil
	}
	for r := range rel.Readers() {
		if c := b.supposed.openClause(r); c != nil {
			return c.Guards[slices.IndexFunc(c.Guards, func(g *join.Clause) bool { return g.Results == rel.Table })], inputs
		}
	}
	return nil, nil
}

// hasMatches reports whether a nogood has matches among the beliefs, failed or not.
func hasMatches(r *chain.Rule) bool { return r.Head.Census().Believed > 0 || failing(r) }

// failing reports whether a rule, or the rule that it shadows, has failed matches.
func failing(r *chain.Rule) bool {
	failure := cmp.Or(r.Twin, r).Failure
	return failure != nil && failure.Head.Census().Believed > 0
}

// threats visits the nogoods, failed ones too, that a belief which is not contested, or a
// generalisation of it, makes with sentences that are possible at class c or above.
func (b *bounds) threats(rel *chain.Relation, row relation.Row, c jtms.Class, visit func(*clause, *join.Supposition) bool) bool {
	if len(rel.Clashes)+len(rel.Supers) == 0 {
		return true
	}
	for _, general := range b.nogoods.Threats(rel) {
		var places []place
		if v := b.supposed.shadow(general); v != nil {
			for _, pl := range v.places {
				if r := pl.clause.Rule; isNogood(r) && !r.Removed() && b.supposed.touches(r) {
					places = append(places, pl)
				}
			}
		}
		for t := range general.ClashesOf(rel, row) {
			if (failing(t.Rule) || general != rel && hasMatches(t.Rule)) && !b.supposed.touches(t.Rule) {
				places = append(places, place{clause: b.supposed.clause(t.Rule), at: t.At})
			}
		}
		if len(places) > 0 && !b.complete(places, join.Fact{Node: nodeOf(general, rel.Args(row))}, rel.Args(row), c, visit) {
			return false
		}
	}
	return true
}

// complete visits the matches of some nogoods that have a member at their places, and at the
// others that member again or sentences that are possible at class c or above.
func (b *bounds) complete(places []place, member join.Fact, args []value.ID, c jtms.Class, visit func(*clause, *join.Supposition) bool) bool {
	class := func(at int, f join.Fact) jtms.Class {
		if f == member {
			return jtms.Monotonic
		}
		if possible := b.possibly(at, f); possible >= c {
			return possible
		}
		return jtms.Out
	}
	return !slices.ContainsFunc(places, func(pl place) bool {
		matched := func(m *join.Supposition) bool { return visit(pl.clause, m) }
		search := pl.clause.Suppose(b.runner, join.Supposing{Tables: b.supposed.tableOf, Class: class, Guard: noGuard, Visit: matched})
		return !search.RunFrom(pl.at, member, args)
	})
}

func isNogood(r *chain.Rule) bool { return r.Head.Role == chain.Nogoods }

// supportClass returns the class at which a support of a belief is firm, or Out.
func (b *bounds) supportClass(s jtms.Support) jtms.Class {
	r := b.program.Rule(s.Informant)
	c := jtms.Monotonic
	for _, a := range s.Antecedents {
		c = min(c, b.marks.class(a))
	}
	if c < r.Floor || !b.openGuards(s, func(guard *join.Clause, inputs []value.ID) bool { return !b.blocked.get(guard, inputs, b.unsure) }) {
		return jtms.Out
	}
	return r.Confers(c)
}

// storedClass returns the class at which the stored support of a belief is firm, or Out.
func (b *bounds) storedClass(rel *chain.Relation, row relation.Row) jtms.Class {
	n := rel.Node(row)
	if rel.Role == chain.Results {
		if guard, inputs := b.result(rel, row); guard != nil && b.unsure(guard, inputs) {
			return jtms.Out
		}
	} else if s := b.net.Support(n); s.Informant != chain.Told {
		return b.supportClass(s)
	}
	return b.net.Class(n)
}

// strongest returns the support that makes a belief firm at the greatest class, threats apart.
func (b *bounds) strongest(rel *chain.Relation, row relation.Row) (best jtms.Class, support jtms.Support) {
	n := rel.Node(row)
	var sole [1]bool
	rel.Sole([]relation.Row{row}, sole[:])
	enough := b.net.Class(n)
	if best, support = b.storedClass(rel, row), b.net.Support(n); best == enough || sole[0] || rel.Role == chain.Results {
		return best, support
	}
	if told := rel.Told(row).Strength(); told > best {
		best, support = told, jtms.Support{Informant: chain.Told}
	}
	search := join.Search{
		Admit: func(_ int, a jtms.Node) bool { return b.marks.class(a) > best },
		Visit: func(m *join.Match) bool {
			s := jtms.Support{Informant: m.Informant(), Antecedents: m.Nodes()}
			if c := b.supportClass(s); c > best {
				best, support = c, jtms.Support{Informant: s.Informant, Antecedents: slices.Clone(s.Antecedents)}
			}
			return best < min(enough, b.program.Rule(s.Informant).Strength)
		},
	}
	for r := range rel.ConcludersOf(rel.Args(row)) {
		if best < min(enough, r.Strength) {
			r.Concluding(b.runner, rel.Args(row), search)
		}
	}
	return best, support
}
