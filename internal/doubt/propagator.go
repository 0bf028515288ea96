package doubt

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// propagator carries a change to one sentence through the guards and nogoods that read it, to the
// sentences whose labels it may bear on. Its joins are in outline (see [join.Supposition]), and take
// rows that have just gone as well, so it finds too many and never too few. It only makes suspects.
type propagator struct {
	*pass
	events []event
	done   map[delivery]bool
}

// An event is a sentence that is firm, or possible, at another class.
type event struct {
	shadow         *shadow
	fact           join.Fact
	firm, possible bool
}

// A delivery is the key of some work that many events may call for.
type delivery struct {
	clause             *join.Clause
	key                string
	toFirm, toPossible bool
}

func (r *propagator) pending() bool { return len(r.events) > 0 }

func (r *propagator) deliver() {
	for _, e := range r.events {
		for _, pl := range e.shadow.places {
			if rule := pl.clause.Rule; r.runner.Spend(1) && !rule.Removed() && r.supposed.touches(rule) {
				r.deliverAt(pl, e, !e.fact.Supposed)
			}
		}
	}
	r.events, r.done = r.events[:0], nil
}

func (r *propagator) first(d delivery) bool {
	if r.done[d] {
		return false
	}
	if r.done == nil {
		r.done = map[delivery]bool{}
	}
	r.done[d] = true
	return true
}

// deliverAt carries an event through one place. The literals of rules hear of it only if toRules is set.
func (r *propagator) deliverAt(pl place, e event, toRules bool) {
	_, args := r.supposed.sentence(e.fact)
	switch {
	case pl.guard != nil:
		r.throughGuard(pl, e, args)
	case isNogood(pl.clause.Rule):
		r.throughNogood(pl, e, args)
	case toRules && e.possible && r.possibly(0, e.fact) != jtms.Out && r.possible.concludes(pl.clause):
		r.possible.joins = append(r.possible.joins, from(pl, e.fact, args))
	}
}

func (r *propagator) outline(c *join.Clause, visit func(*join.Supposition)) *join.Supposition {
	return c.Suppose(r.runner, join.Supposing{Tables: r.supposed.tableOf, Class: anyRow, Visit: func(m *join.Supposition) bool {
		visit(m)
		return true
	}})
}

// throughNogood suspects the rivals of a sentence. What is possible threatens the firm, and what is firm defeats the possible.
func (r *propagator) throughNogood(pl place, e event, args []value.ID) {
	toFirm, toPossible := e.possible && !r.frozen, e.firm
	if pl.clause.Rule.Kind == chain.Tie { // all the values of a key are rivals, so they are found once for them all
		if args = append(slices.Clip(args[:len(args)-1]), value.Failed); !r.first(delivery{pl.clause.Clause, relation.Key(args), toFirm, toPossible}) {
			return
		}
	}
	var members []join.Fact
	r.outline(pl.clause.Clause, func(m *join.Supposition) { members = append(members, m.Facts()...) }).RunFrom(pl.at, e.fact, args)
	for _, f := range members {
		switch {
		case f.Supposed && toPossible:
			r.possible.suspects = append(r.possible.suspects, f.Node)
		case !f.Supposed && toFirm:
			r.firm.suspect(f.Node)
		default:
			continue
		}
		r.suspectBelow(r.supposed.sentence(f))
	}
}

// suspectBelow suspects the specialisations of a sentence by genl, in both labellings.
func (r *propagator) suspectBelow(rel *chain.Relation, args []value.ID) {
	if !rel.MayHaveSubtypes() {
		return
	}
	seq.Reach(rel, func(general *chain.Relation, to func(*chain.Relation)) {
		edges := slices.Values(general.Concluders) // the index knows only of the program's rows
		if r.supposed.table(general) == nil {
			edges = general.ConcludersOf(args)
		}
		for edge := range edges {
			if r.runner.Spend(1) && edge.Kind == chain.Genl && r.suspect(edge.Reads[0], args) {
				to(edge.Reads[0])
			}
		}
	})
}

// suspect suspects a sentence in both labellings, and reports whether it has a row in either.
func (r *propagator) suspect(rel *chain.Relation, args []value.ID) bool {
	believed, supposed := nodeOf(rel, args), nodeOf(r.supposed.table(rel), args)
	if believed != jtms.None {
		r.firm.suspect(believed)
	}
	if supposed != jtms.None {
		r.possible.suspects = append(r.possible.suspects, supposed)
	}
	return believed != jtms.None || supposed != jtms.None
}

// suspectAll suspects every sentence of a relation, and its specialisations.
func (r *propagator) suspectAll(rel *chain.Relation) {
	for _, table := range []*chain.Relation{rel, r.supposed.table(rel)} {
		for row := relation.Row(0); table != nil && row < table.End() && r.runner.Spend(4); row++ {
			if table.Present(row) {
				r.suspect(rel, table.Args(row))
				r.suspectBelow(rel, table.Args(row))
			}
		}
	}
}

// throughGuard finds the inputs for which a sentence is in a match of a guard's goal, and suspects what their matches conclude.
func (r *propagator) throughGuard(pl place, e event, args []value.ID) {
	guard := pl.guard
	// What a belief does to a guard that one probe decides, the settle itself has followed.
	toFirm := !r.frozen && (guard.Aggregate() || e.possible && (e.fact.Supposed || guard.Results != nil))
	toPossible := (guard.Aggregate() || e.firm || pl.clause.Rule.Head.HasBest()) && r.possible.concludes(pl.clause)
	if !toFirm && !toPossible {
		return
	}
	var found [][]value.ID
	r.outline(guard, func(m *join.Supposition) {
		if inputs := unknowns(m.Inputs(nil, guard)); r.first(delivery{guard, relation.Key(inputs), toFirm, toPossible}) {
			found = append(found, inputs)
		}
	}).RunFrom(pl.at, e.fact, args)
	for _, inputs := range found {
		if toFirm {
			r.suspectGuarded(pl, inputs)
		}
		if toPossible {
			r.rejoin(rerun{pl.clause, func(m *join.Supposition) bool { return m.Feeding(guard, inputs).Run() }})
		}
	}
}

// suspectGuarded suspects the beliefs that may rest on a guard for some inputs.
func (r *propagator) suspectGuarded(pl place, inputs []value.ID) {
	like := func(rel *relation.Table, pattern []value.ID) {
		for row := range rel.Like(pattern) {
			r.firm.suspect(rel.Node(row))
		}
	}
	if results := pl.guard.Results; results != nil {
		like(results, append(slices.Clip(inputs), value.None))
		return
	}
	var head []value.ID
	rule := pl.clause.Rule
	pl.clause.Suppose(r.runner, join.Supposing{Tables: noTables, Class: r.possibly, Visit: func(m *join.Supposition) bool {
		head = m.Head(head[:0], &rule.Query)
		like(rule.Into, head)
		return true
	}}).Feeding(pl.guard, inputs).Run()
}

// rejoin suspects the supposed rows that some matches may have supported, and has the matches joined again.
func (r *propagator) rejoin(j rerun) {
	rule := j.clause.Rule
	if rows := r.supposed.table(rule.Head); rows != nil {
		var head []value.ID
		j.run(r.outline(j.clause.Clause, func(m *join.Supposition) {
			head, _ = conclusion(head[:0], rule, m)
			for row := range rows.Like(unknowns(head)) {
				if n := rows.Node(row); r.supposed.store.Net.Informant(n) == rule.ID {
					r.possible.suspects = append(r.possible.suspects, n)
				}
			}
		}))
	}
	r.possible.joins = append(r.possible.joins, j)
}

// unknowns makes the failed value stand for any.
func unknowns(args []value.ID) []value.ID {
	for i, v := range args {
		if v == value.Failed {
			args[i] = value.None
		}
	}
	return args
}

// failureChanged follows a failed match of a rule that has come, gone or changed.
func (r *propagator) failureChanged(failure *chain.Rule, match []value.ID) {
	for _, rule := range failure.Premise.Rules {
		if rule == failure.Twin || rule.Twin == failure.Twin && rule.Stated() {
			r.rejoinFailure(rule, failure, match)
		}
	}
}

func (r *propagator) rejoinFailure(rule, failure *chain.Rule, match []value.ID) {
	if !rule.Removed() && r.supposed.isRelevant(rule.Head) {
		r.rejoin(rerun{r.supposed.open(rule), func(m *join.Supposition) bool { return m.Concluding(&failure.Query, match).Run() }})
	}
}
