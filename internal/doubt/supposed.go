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

// supposed holds the possible sentences of the relevant relations: those that can reach a guard or a nogood. It has a row only for
//
//   - a sentence that is possible at a class above its own, or is not believed at all: it has that class as its label;
//   - one that would be, but is defeated by firm sentences: it is barred;
//   - a belief in doubt that a guard reads, so that the guard can start from the few that there are.
//
// A labelled row has one support. The antecedents that are rows here are in the store's own
// network, and those that are beliefs are in a second one, since the two are numbered apart.
type supposed struct {
	*storage
	program *chain.Program

	// An extension is a layer that a reader has made over the writer's rows. It never changes again.
	extension bool
	private   *value.Table // the values that only readers have computed, if any row has one

	shadows []*shadow // by relation, or nil
	ordered []*shadow // as they were made; a shadow's place is the number of its table
	opened  []*clause // by rule, or nil
	clauses []*clause // as they were opened

	idle []jtms.Node // rows that may have nothing left to keep them
	undo []func()
}

// storage is the part of the supposed rows that names no rule or relation, so that a copy of the program can take it over.
type storage struct {
	lineage[supposed]
	store     relation.Store
	onBeliefs jtms.Network
	stranded  []jtms.Node // rows that were idle at a commit that could free none
	rowsBelow int
}

func newSupposed(p *chain.Program) *supposed {
	return &supposed{program: p, storage: &storage{store: relation.Store{Values: p.Values.Layer()}}}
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
	return s != nil && !slices.ContainsFunc(relations, func(rel *chain.Relation) bool { return !s.isWatched(rel.ID()) })
}

func (s *supposed) isWatched(id relation.TableID) bool {
	v := element(s.shadows, int(id))
	return v != nil && v.watched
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
	push(s, &s.clauses, c)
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
		v.rows, s.undo = s.newRows(v), append(s.undo, func() { v.rows = nil })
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

func (s *supposed) newRows(v *shadow) *chain.Relation {
	return &chain.Relation{Table: s.store.NewTable(v.id, v.of.Arity())}
}

// holdsPrivate reports whether any row has a value that the program lacks.
func (s *supposed) holdsPrivate() bool {
	return slices.ContainsFunc(s.ordered, func(v *shadow) bool {
		return v.rows != nil && seq.Some(v.rows.All(), func(row relation.Row) bool { return slices.ContainsFunc(v.rows.Args(row), value.ID.Private) })
	})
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

// commit keeps the transaction, and frees the rows that it has left with no purpose. As in the program, a layer frees none.
func (s *supposed) commit(ms *marks) {
	s.store.Commit()
	s.onBeliefs.Commit()
	if s.strand(s.idle); len(s.stranded) > 0 && s.under == nil && !s.program.Store.Layered() {
		s.free(ms)
	}
	s.end()
}

func (s *supposed) strand(idle []jtms.Node) {
	if s.stranded = append(s.stranded, idle...); len(s.stranded) > 2*s.store.Rows() {
		slices.Sort(s.stranded)
		s.stranded = slices.Compact(s.stranded)
	}
}

func (s *supposed) free(ms *marks) {
	leaving := map[*shadow][]relation.Row{}
	for _, n := range s.stranded {
		if v, args := s.locate(n); s.store.Net.Offered(n) == jtms.Out && (!v.watched || !ms.inDoubt(nodeOf(v.of, args))) {
			_, row := s.store.Locate(n)
			leaving[v] = append(leaving[v], row)
		}
	}
	for v, rows := range leaving {
		v.rows.Remove(rows)
	}
	s.stranded = nil
}

func (s *supposed) rollback() {
	s.store.Rollback()
	s.onBeliefs.Rollback()
	for _, undo := range slices.Backward(s.undo) {
		undo()
	}
	s.end()
}

// end follows a commit or a rollback. Even the latter may change the numbers that new rows get.
func (s *supposed) end() {
	s.idle, s.undo = nil, nil
	s.changed()
}

// writers returns s without any extension.
func (s *supposed) writers() *supposed {
	if s != nil && s.extension {
		return s.under
	}
	return s
}

// lasting is [supposed.writers] for only an extension that a transaction could not use. It returns nil if that is true of the rest too.
func (s *supposed) lasting() *supposed {
	if s != nil && s.private != nil {
		s = s.writers()
	}
	if s == nil || s.private != nil {
		return nil
	}
	return s
}

// extended returns a new extension that equals s. It lies over the writer's rows, so that extensions do not pile up.
func (s *supposed) extended() *supposed {
	next := newSupposed(s.program)
	if next.Over(s.writers()); s.extension {
		next.Absorb(s)
	}
	next.extension = true
	return next
}

func (s *supposed) History() *lineage[supposed] { return &s.lineage }

func (s *supposed) Over(under *supposed) {
	s.layOver(under, under.now)
	s.onBeliefs.Over(&under.onBeliefs)
	s.private, s.stranded, s.rowsBelow = under.private, nil, under.store.Rows()
	s.store.Over(&under.store, func([]relation.TableID, bool) { s.follow(under, (*relation.Table).Over) })
}

func (s *supposed) Absorb(from *supposed) {
	s.store.Absorb(&from.store)
	s.onBeliefs.Absorb(&from.onBeliefs)
	s.follow(from, (*relation.Table).Absorb)
	s.store.Commit()
	s.onBeliefs.Commit()
	s.private = from.private
	s.strand(from.stranded)
}

// in returns the same rows, for a program that takes over the data of their own.
func (s *supposed) in(p *chain.Program) *supposed {
	taken := &supposed{program: p, storage: s.storage}
	taken.follow(s, func(_, _ *relation.Table) {})
	for i, v := range s.ordered {
		taken.ordered[i].rows = v.rows
	}
	return taken
}

// follow gives s the shadows and open rules of another, in terms of its own program, and has take fill each table.
// What it has already must be what the other started with.
func (s *supposed) follow(other *supposed, take func(own, other *relation.Table)) {
	for _, theirs := range other.ordered {
		v := s.enter(s.program.RelationOf(theirs.of.Table))
		if v.relevant, v.watched = theirs.relevant, theirs.watched; theirs.rows == nil {
			v.rows = nil
			continue
		} else if v.rows == nil {
			v.rows = s.newRows(v)
		}
		take(v.rows.Table, theirs.rows.Table)
	}
	for _, c := range other.clauses[len(s.clauses):] {
		s.open(s.program.Rule(c.Rule.ID))
	}
	s.undo = nil
}

// canFollow reports whether another has started with the shadows and open rules of s.
func (s *supposed) canFollow(other *supposed) bool {
	return startsWith(other.ordered, s.ordered, func(a, b *shadow) bool { return a.of.ID() == b.of.ID() }) &&
		startsWith(other.clauses, s.clauses, func(a, b *clause) bool { return a.Rule.ID == b.Rule.ID })
}

func startsWith[T any](list, prefix []T, same func(a, b T) bool) bool {
	return len(prefix) <= len(list) && slices.EqualFunc(list[:len(prefix)], prefix, same)
}

// size counts the rows and labels that s holds itself.
func (s *supposed) size() int { return max(s.store.Rows()-s.rowsBelow, s.store.Size()) }
