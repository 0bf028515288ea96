package doubt

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// supposed holds the possible sentences of the relevant relations: those that can reach a guard or a nogood. It has a row only for
//
//   - a sentence that is possible at a class above its own, or is not believed at all: it has that class as its label;
//   - one that would be, but is defeated by firm sentences: it is barred;
//   - a belief in doubt that a guard reads, so that the guard can start from the few that there are.
//
// A labelled row has one support. The antecedents that are rows here are in the store's own
// network, and those that are beliefs are in a second one, since the two are numbered apart.
type supposed struct {
	program   *chain.Program
	store     relation.Store
	onBeliefs jtms.Network
	private   *value.Table // the values that only readers have computed, if there are any

	shadows []*shadow // by relation, or nil
	ordered []*shadow // as they were made; a shadow's place is the number of its table
	opened  []*clause // by rule, or nil

	idle []jtms.Node // rows that may have nothing left to keep them
	undo []func()
}

// A shadow is the supposed rows of one relation, and the rules that read them.
type shadow struct {
	of   *chain.Relation
	rows *chain.Relation // nil until it has had one
	id   relation.TableID

	relevant bool // a guard or a nogood reads it, or something that it leads to
	watched  bool // a guard reads it

	// Only the open rules: those that read some supposed rows, or have failed matches.
	places     []place
	concluders []*clause
}

// A clause is a stated rule, as a supposing join sees it.
type clause struct {
	*join.Clause
	Rule *chain.Rule
}

func newClause(r *chain.Rule) *clause {
	c := &clause{r.Clause(), r}
	c.Exact = r.Kind == chain.Link // a link needs the very sentence of its ground
	return c
}

// A place is a literal of a clause, or of one of its guards.
type place struct {
	clause *clause
	guard  *join.Clause
	at     int
}

func placesOf(c *clause, yield func(*relation.Table, place)) {
	for at, rel := range c.Literals {
		yield(rel, place{c, nil, at})
	}
	for _, guard := range c.Guards {
		for at, rel := range guard.Literals {
			yield(rel, place{c, guard, at})
		}
	}
}

// shadow returns the shadow of a relation, or nil.
func (s *supposed) shadow(rel *chain.Relation) *shadow { return element(s.shadows, int(rel.ID())) }

// openClause returns the clause of a rule that is open, or nil.
func (s *supposed) openClause(r *chain.Rule) *clause { return element(s.opened, int(r.ID)) }

// enter returns the shadow of a relation, and makes it if need be.
func (s *supposed) enter(rel *chain.Relation) *shadow {
	v := s.shadow(rel)
	if v == nil {
		v = &shadow{of: rel, id: relation.TableID(len(s.ordered))}
		*grown(&s.shadows, int(rel.ID())), s.ordered = v, append(s.ordered, v)
		s.undo = append(s.undo, func() {
			s.shadows[rel.ID()], s.ordered = nil, s.ordered[:v.id]
		})
	}
	return v
}

// raise sets a flag until rollback, and reports whether it was clear.
func (s *supposed) raise(flag *bool) bool {
	if *flag {
		return false
	}
	*flag, s.undo = true, append(s.undo, func() { *flag = false })
	return true
}

func (s *supposed) isRelevant(rel *chain.Relation) bool {
	v := s.shadow(rel)
	return v != nil && v.relevant
}

// watches reports whether s is not nil, and has all that guards on some relations would read.
func (s *supposed) watches(relations []*chain.Relation) bool {
	return s != nil && !slices.ContainsFunc(relations, func(rel *chain.Relation) bool { return s.shadow(rel) == nil || !s.shadow(rel).watched })
}

func (s *supposed) watched() (relations []*chain.Relation) {
	for i := 0; s != nil && i < len(s.ordered); i++ {
		if v := s.ordered[i]; v.watched {
			relations = append(relations, v.of)
		}
	}
	return relations
}

// table returns the supposed rows of a relation, or nil if there are none.
func (s *supposed) table(rel *chain.Relation) *chain.Relation {
	if v := s.shadow(rel); v != nil && v.rows != nil && v.rows.Len() > 0 {
		return v.rows
	}
	return nil
}

// tableOf is [supposed.table] for the table of a relation.
func (s *supposed) tableOf(t *relation.Table) *relation.Table {
	if rows := s.table(s.program.RelationOf(t)); rows != nil {
		return rows.Table
	}
	return nil
}

// touches reports whether a rule reads a relation that has supposed rows.
func (s *supposed) touches(r *chain.Rule) bool {
	for read := range r.Readings() {
		if s.table(read.Relation) != nil {
			return true
		}
	}
	return false
}

// open lists a rule in the shadows of what it reads and concludes, and returns its clause.
func (s *supposed) open(r *chain.Rule) *clause {
	c := s.openClause(r)
	if c != nil {
		return c
	}
	c = newClause(r)
	*grown(&s.opened, int(r.ID)), s.undo = c, append(s.undo, func() { s.opened[r.ID] = nil })
	placesOf(c, func(t *relation.Table, pl place) { push(s, &s.enter(s.program.RelationOf(t)).places, pl) })
	push(s, &s.enter(r.Head).concluders, c)
	return c
}

// clause returns the clause of a rule, whether or not it is open.
func (s *supposed) clause(r *chain.Rule) *clause {
	if c := s.openClause(r); c != nil {
		return c
	}
	return newClause(r)
}

func push[T any](s *supposed, list *[]T, x T) {
	*list, s.undo = append(*list, x), append(s.undo, func() { *list = (*list)[:len(*list)-1] })
}

// add returns the node of a sentence's row, and adds the row if need be.
func (s *supposed) add(v *shadow, args []value.ID) jtms.Node {
	if v.rows == nil {
		v.rows, s.undo = &chain.Relation{Table: s.store.NewTable(v.id, len(args))}, append(s.undo, func() { v.rows = nil })
		for r := range v.of.Readers() {
			s.open(r)
		}
	}
	row, added := v.rows.Add(args)
	if added {
		s.idle = append(s.idle, v.rows.Node(row))
	}
	return v.rows.Node(row)
}

// find returns the node of a sentence's row, or None.
func (v *shadow) find(args []value.ID) jtms.Node { return nodeOf(v.rows, args) }

func nodeOf(rel *chain.Relation, args []value.ID) jtms.Node {
	if rel != nil && rel.Len() > 0 {
		if row, ok := rel.Find(args); ok {
			return rel.Node(row)
		}
	}
	return jtms.None
}

// locate returns the shadow and the values of a supposed node.
func (s *supposed) locate(n jtms.Node) (*shadow, []value.ID) {
	id, row := s.store.Locate(n)
	return s.ordered[id], s.ordered[id].rows.Args(row)
}

// sentence returns the relation and the values of a fact.
func (s *supposed) sentence(f join.Fact) (*chain.Relation, []value.ID) {
	if f.Supposed {
		v, args := s.locate(f.Node)
		return v.of, args
	}
	rel, row := s.program.Locate(f.Node)
	return rel, rel.Args(row)
}

// commit keeps the transaction, and frees the rows that it has left with no purpose.
func (s *supposed) commit(ms *marks) {
	s.store.Commit()
	s.onBeliefs.Commit()
	leaving := map[*shadow][]relation.Row{}
	for _, n := range s.idle {
		if v, args := s.locate(n); s.store.Net.Offered(n) == jtms.Out && (!v.watched || !ms.inDoubt(nodeOf(v.of, args))) {
			_, row := s.store.Locate(n)
			leaving[v] = append(leaving[v], row)
		}
	}
	for v, rows := range leaving {
		v.rows.Remove(rows)
	}
	s.idle, s.undo = nil, nil
}

func (s *supposed) rollback() {
	s.store.Rollback()
	s.onBeliefs.Rollback()
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	s.idle, s.undo = nil, nil
}
