package settle

// Facts are told a few hundred at a time, so that the cache misses of their values
// overlap, and sorted by relation, so that each relation takes its rows in one go.

import (
	"runtime"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A tray collects the facts of one relation. It is empty between calls of tell and warm.
type tray struct {
	args  []value.ID
	facts []int32 // their places among the forms
}

const trays = 32

// recentRelations spares most facts the search for their relation. Each has the tray of its index.
type recentRelations [trays]*chain.Relation

// sorting is the memory that telling facts uses again and again.
type sorting struct {
	recent recentRelations
	trays  [trays]tray
	filled []uint8 // the trays that hold facts, in the order of their first
	ids    []value.ID
}

func trayOf(name value.ID, denied bool) uint8 {
	if denied {
		name += trays / 2
	}
	return uint8(name % trays)
}

func (r *recentRelations) get(name value.ID, arity int, denied bool) *chain.Relation {
	if rel := r[trayOf(name, denied)]; rel != nil && rel.Predicate.Name == name && rel.Arity() == arity && rel.Denied == denied {
		return rel
	}
	return nil
}

// room returns a place for the ids of the forms from start up to end. It is good until the next call.
func (s *sorting) room(b *Batch, start, end int) []value.ID {
	return slab.Sized(&s.ids, b.width(start, end))
}

func (s *sorting) put(at uint8, fact int, args []value.ID) {
	t := &s.trays[at]
	if len(t.facts) == 0 {
		s.filled = append(s.filled, at)
	}
	t.facts = append(t.facts, int32(fact))
	for _, id := range args { //nolint:staticcheck // for a few words, a call to copy them costs more than the loop
		t.args = append(t.args, id)
	}
}

// filledTrays yields the trays that hold facts, and empties them. The loop must run to its end.
func (s *sorting) filledTrays(yield func(*chain.Relation, *tray) bool) {
	for _, at := range s.filled {
		t := &s.trays[at]
		yield(s.recent[at], t)
		t.args, t.facts = t.args[:0], t.facts[:0]
	}
	s.filled = s.filled[:0]
}

// tell tells the facts from start up to end.
func (e *Engine) tell(source relation.SourceID, b *Batch, start, end int) {
	ids := e.room(b, start, end)
	e.Program.Values.InternAll(ids, &b.keys, int(b.starts[start]))
	facts := b.forms[start:end]
	var last *chain.Relation
	for i := range facts {
		f, width := &facts[i], b.width(start+i, start+i+1)
		name, args := ids[0], ids[1:width]
		at, rel := trayOf(name, f.Denied), e.recent.get(name, len(args), f.Denied)
		// Declarations take effect in the order in which they were told.
		if rel == nil && len(e.trays[at].facts) > 0 || f.Declaration != rule.NoDeclaration && rel != last {
			e.tellTrays(source, facts)
		}
		if rel == nil {
			rel = e.Program.Relation(e.Program.Predicate(name), len(args), f.Denied)
			e.recent[at] = rel
		}
		e.put(at, i, args)
		ids, last = ids[width:], rel
	}
	e.tellTrays(source, facts)
}

func (e *Engine) tellTrays(source relation.SourceID, facts []rule.Form) {
	for rel, t := range e.filledTrays {
		rows, _ := e.addAll(rel, t.args, len(t.facts))
		for j, i := range t.facts {
			f := &facts[i]
			if was := rel.Told(rows[j]); was.Strength() != jtms.Out {
				e.register(source, f, rel.Node(rows[j]), ToldAt(was))
			}
			e.Program.Tell(rel, rows[j], relation.NewPremise(f.Strength, source, f.Pos.Line))
			if i == 0 || f.Declaration != rule.NoDeclaration {
				e.note(f, rel.Node(rows[j]), int(i))
			}
		}
	}
}

// addAll adds count rows to a relation. Its results are good until the next call.
func (e *Engine) addAll(rel *chain.Relation, args []value.ID, count int) (rows []relation.Row, added []bool) {
	e.offered, e.wasAdded = slices.Grow(e.offered[:0], count)[:count], slices.Grow(e.wasAdded[:0], count)[:count]
	rel.AddAll(args, e.offered, e.wasAdded)
	return e.offered, e.wasAdded
}

// note records what the rest of the engine needs to know of the i'th fact of a run.
func (e *Engine) note(f *rule.Form, n jtms.Node, i int) {
	if f.Declaration != rule.NoDeclaration {
		e.redeclared = append(e.redeclared, declarationEdit{n, f.Declaration, f.Pos.Column})
	}
	if e.count+i == 0 {
		e.first.node = n
	}
}

// retract retracts the i'th form of a batch, which is a fact.
func (e *Engine) retract(source relation.SourceID, b *Batch, i int) {
	f, ids := &b.forms[i], e.room(b, i, i+1)
	e.Program.Values.LookupAll(ids, &b.keys, int(b.starts[i]))
	if rel := e.relationOf(ids, f.Denied); rel != nil {
		if row, ok := rel.Find(ids[1:]); ok && rel.Told(row).Strength() != jtms.Out {
			e.register(source, f, rel.Node(row), ToldAt(rel.Told(row)))
			e.Program.Untell(rel, row)
			e.note(f, rel.Node(row), 0)
			return
		}
	}
	e.register(source, f, jtms.None, Told{})
	e.untold = append(e.untold, Untold{Place{source, f.Pos}, sentence(f.Denied, f.Atom.Clone()), true})
}

// relationOf returns the relation that may hold a fact, given the ids that its keys were looked up to, or nil.
func (e *Engine) relationOf(ids []value.ID, denied bool) *chain.Relation {
	if slices.Contains(ids, value.None) {
		return nil
	}
	rel := e.recent.get(ids[0], len(ids)-1, denied)
	if rel == nil {
		rel = e.Program.FindRelation(ids[0], len(ids)-1, denied)
	}
	return rel
}

// isCold reports whether it pays to look ahead before the forms from start up to end are applied.
func (e *Engine) isCold(b *Batch, start, end int) bool {
	const few = 8 // edits that have too few cache misses of their own to overlap
	const cachedRows = 1 << 15 / invariants.Shrink / invariants.Shrink
	return start >= b.warmed && end-start < few && len(b.forms)-start > few && e.Program.Store.Rows() > cachedRows
}

// warm reads the values, rows and labels that the forms from start on will edit, and changes
// none. Small transactions would each wait for these one after another, and here their
// cache misses overlap. It passes over a fact whose tray another relation has taken.
func (e *Engine) warm(b *Batch, start int) {
	const ahead = 64
	b.warmed = min(start+ahead, len(b.forms))
	ids := e.room(b, start, b.warmed)
	e.Program.Values.LookupAll(ids, &b.keys, int(b.starts[start]))
	for i := start; i < b.warmed; i++ {
		fact, denied := ids[:b.width(i, i+1)], b.forms[i].Denied
		if ids = ids[len(fact):]; len(fact) == 0 {
			continue
		}
		at := trayOf(fact[0], denied)
		if rel := e.relationOf(fact, denied); rel != nil && (rel == e.recent[at] || len(e.trays[at].facts) == 0) {
			e.recent[at] = rel
			e.put(at, i, fact[1:])
		}
	}
	var nodes [ahead]jtms.Node
	count, sum := 0, 0
	for rel, t := range e.filledTrays {
		rows, found := slab.Sized(&e.offered, len(t.facts)), slab.Sized(&e.wasAdded, len(t.facts))
		rel.FindAll(t.args, rows, found)
		for i, row := range rows {
			if found[i] {
				nodes[count], count, sum = rel.Node(row), count+1, sum+int(rel.Told(row).Line())
			}
		}
	}
	e.net.Touch(nodes[:count])
	runtime.KeepAlive(sum)
}
