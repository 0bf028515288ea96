package settle

// Facts are told a few hundred at a time, so that the cache misses of their values
// overlap, and sorted by relation, so that each relation takes its rows in one go.

import (
	"runtime"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A bin collects the facts of one relation. It is empty between calls of tell and prefetch.
type bin struct {
	args  []value.ID
	facts []int32 // their places among the forms
}

const bins = 32

// recentRelations spares most facts the search for their relation. Each has the bin of its index.
type recentRelations [bins]*chain.Relation

// sorting is the memory that telling facts uses again and again.
type sorting struct {
	recent recentRelations
	bins   [bins]bin
	filled []uint8 // the bins that hold facts, in the order of their first
	ids    []value.ID
	adding adder
}

func binOf(name value.ID, denied bool) uint8 {
	if denied {
		name += bins / 2
	}
	return uint8(name % bins)
}

func (r *recentRelations) get(name value.ID, arity int, denied bool) *chain.Relation {
	if rel := r[binOf(name, denied)]; rel != nil && rel.Predicate.Name == name && rel.Arity() == arity && rel.Denied == denied {
		return rel
	}
	return nil
}

// room returns a place for the ids of the forms from start up to end. It is good until the next call.
func (s *sorting) room(b *Batch, start, end int) []value.ID {
	return slab.Sized(&s.ids, b.width(start, end))
}

func (s *sorting) put(at uint8, fact int, args []value.ID) {
	t := &s.bins[at]
	if len(t.facts) == 0 {
		s.filled = append(s.filled, at)
	}
	t.facts = append(t.facts, int32(fact))
	for _, id := range args { //nolint:staticcheck // for a few words, a call to copy them costs more than the loop
		t.args = append(t.args, id)
	}
}

// filledBins yields the bins that hold facts, and empties them. The loop must run to its end.
func (s *sorting) filledBins(yield func(*chain.Relation, *bin) bool) {
	for _, at := range s.filled {
		t := &s.bins[at]
		yield(s.recent[at], t)
		t.args, t.facts = t.args[:0], t.facts[:0]
	}
	s.filled = s.filled[:0]
}

// tell tells the facts from start up to end.
func (e *editor) tell(source relation.SourceID, b *Batch, start, end int) {
	all := e.room(b, start, end)
	e.Program.Values.InternAll(all, &b.keys, int(b.starts[start]))
	facts, ids := b.forms[start:end], all
	var last *chain.Relation
	for i := range facts {
		f, width := &facts[i], b.width(start+i, start+i+1)
		name, args := ids[0], ids[1:width]
		at, rel := binOf(name, f.Denied), e.recent.get(name, len(args), f.Denied)
		// Declarations take effect in the order in which they were told.
		if rel == nil && len(e.bins[at].facts) > 0 || f.Declaration != rule.NoDeclaration && rel != last {
			e.tellBins(source, facts)
		}
		if rel == nil {
			rel = e.Program.Relation(e.Program.Predicate(name), len(args), f.Denied)
			e.recent[at] = rel
		}
		e.put(at, i, args)
		ids, last = ids[width:], rel
	}
	e.tellBins(source, facts)
	if len(b.layouts) > 0 {
		e.layOutTold(source, b, start, end, all)
	}
}

func (e *editor) tellBins(source relation.SourceID, facts []rule.Form) {
	for rel, t := range e.filledBins {
		rows, _ := e.adding.addAll(rel, t.args, len(t.facts))
		for j, i := range t.facts {
			f := &facts[i]
			telling := relation.NewPremise(f.Strength, source, f.Pos.Line)
			if was := rel.Told(rows[j]); was.Strength() != jtms.Out {
				e.register(source, f, rel.Node(rows[j]), belief.ToldAt(was))
				if was == telling { // its source may have been rewritten since
					e.layouts.Drop(rel.Node(rows[j]))
				}
			}
			e.Program.Facts.Tell(rel, rows[j], telling)
			if i == 0 || f.Declaration != rule.NoDeclaration {
				e.note(f, rel.Node(rows[j]), int(i))
			}
		}
	}
}

// note records what the rest of the engine needs to know of the i'th fact of a run.
func (e *editor) note(f *rule.Form, n jtms.Node, i int) {
	if f.Declaration != rule.NoDeclaration {
		e.Rules.Redeclare(f, n)
	}
	if e.count+i == 0 {
		e.first.node = n
	}
}

// retract retracts the i'th form of a batch, which is a fact.
func (e *editor) retract(source relation.SourceID, b *Batch, i int) {
	f, ids := &b.forms[i], e.room(b, i, i+1)
	e.Program.Values.LookupAll(ids, &b.keys, int(b.starts[i]))
	if rel := e.relationOf(ids, f.Denied); rel != nil {
		if row, ok := rel.Find(ids[1:]); ok && rel.Told(row).Strength() != jtms.Out {
			e.register(source, f, rel.Node(row), belief.ToldAt(rel.Told(row)))
			e.Program.Facts.Untell(rel, row)
			e.layouts.Drop(rel.Node(row))
			e.note(f, rel.Node(row), 0)
			return
		}
	}
	e.register(source, f, jtms.None, belief.Told{})
	e.untold = append(e.untold, Untold{Place: Place{source, f.Pos}, Form: belief.Signed(f.Denied, f.Atom.Clone()), Fact: true})
}

// relationOf returns the relation that may hold a fact, given the ids that its keys were looked up to, or nil.
func (e *editor) relationOf(ids []value.ID, denied bool) *chain.Relation {
	if slices.Contains(ids, value.None) {
		return nil
	}
	rel := e.recent.get(ids[0], len(ids)-1, denied)
	if rel == nil {
		rel = e.Program.FindRelation(ids[0], len(ids)-1, denied)
	}
	return rel
}

// paysToPrefetch reports whether it pays to look ahead before the forms from start up to end are applied.
func (e *editor) paysToPrefetch(b *Batch, start, end int) bool {
	const few = 8 // edits that have too few cache misses of their own to overlap
	return start >= b.prefetched && end-start < few && len(b.forms)-start > few && e.Program.Store.Rows() > tuning.CachedRows
}

// prefetch reads the values, rows and labels that the forms from start on will edit, and changes
// none. Small transactions would each wait for these one after another, and here their
// cache misses overlap. It passes over a fact whose bin another relation has taken.
func (e *editor) prefetch(b *Batch, start int) {
	const ahead = 64
	b.prefetched = min(start+ahead, len(b.forms))
	ids := e.room(b, start, b.prefetched)
	e.Program.Values.LookupAll(ids, &b.keys, int(b.starts[start]))
	for i := start; i < b.prefetched; i++ {
		fact, denied := ids[:b.width(i, i+1)], b.forms[i].Denied
		if ids = ids[len(fact):]; len(fact) == 0 {
			continue
		}
		at := binOf(fact[0], denied)
		if rel := e.relationOf(fact, denied); rel != nil && (rel == e.recent[at] || len(e.bins[at].facts) == 0) {
			e.recent[at] = rel
			e.put(at, i, fact[1:])
		}
	}
	var nodes [ahead]jtms.Node
	count, sum := 0, 0
	for rel, t := range e.filledBins {
		rows, found := slab.Sized(&e.adding.rows, len(t.facts)), slab.Sized(&e.adding.added, len(t.facts))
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
