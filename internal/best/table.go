package best

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/store/heap"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A table has the keys of one relation that a settle has come across. A key is a row but for its last column.
type table struct {
	relation.Table
	rel *chain.Relation
	by  value.Func

	keys     []key // by row
	complete bool  // a key that is not here has no value believed
	told     bool  // the relation may have premises

	queue          heap.Heap[queued]
	deferred, lost []relation.Row // either may have a key twice, or one that has since moved on

	// Scratch.
	args  []value.ID
	found []relation.Row
	added []bool
}

// A key is in one of three states. An offer waits, whose value is bound. Or it is lost: its best offer
// has gone, whose value was bound, and lesser ones have not been kept. Or else bound is the holder's value.
type key struct {
	holder jtms.Node // the belief, or None
	bound  value.ID  // no known offer is better

	by          jtms.Informant // of the offer that waits, or Unsupported
	antecedents uint32         // where that offer's start
	tied        bool           // it has another justification
	lost        bool

	pass uint32 // one more than the last in which it was given a value
}

type queued struct {
	key   relation.Row
	value value.ID
}

func (s *key) waits() bool { return s.by != jtms.Unsupported }

func last(rel *chain.Relation, row relation.Row) value.ID { return rel.Args(row)[rel.Arity()-1] }

// better returns the better of two values, of which the first may be None.
func better(values *value.Table, t *table, a, b value.ID) value.ID {
	if a != value.None && values.Prefers(t.by, a, b) {
		return a
	}
	return b
}

func (t *table) lose(k relation.Row) {
	t.keys[k].by, t.keys[k].lost, t.lost = jtms.Unsupported, true, append(t.lost, k)
}

// pattern returns that of the rows of a key.
func (t *table) pattern(k relation.Row) []value.ID { return append(slices.Clip(t.Args(k)), value.None) }

// table returns that of a relation, and makes it if need be.
func (c *Chooser) table(rel *chain.Relation) *table {
	for _, t := range c.tables {
		if t.rel == rel {
			return t
		}
	}
	if c.store == nil {
		c.store = new(relation.Store)
	}
	t := &table{rel: rel, by: rel.Predicate.Best.Form.Best.By, complete: rel.Census().Believed == 0, told: rel.MayHavePremises()}
	t.Init(c.store, relation.TableID(len(c.tables)), rel.Arity()-1)
	c.tables = append(c.tables, t)
	return t
}

// find returns the key of each of some rows of values, which lie end to end. If asked, it looks
// for the holders of those that are new. The result is good until the next call.
func (c *Chooser) find(t *table, args []value.ID, holders bool) []relation.Row {
	t.args = t.args[:0]
	for row := range slices.Chunk(args, t.rel.Arity()) {
		t.args = append(t.args, row[:t.Arity()]...)
	}
	found := slab.Sized(&t.found, len(args)/t.rel.Arity())
	t.AddAll(t.args, found, slab.Sized(&t.added, len(found)))
	known := len(t.keys)
	t.keys = slab.Extended(slab.Reserve(t.keys, int(t.End())-known), int(t.End()))
	for k := known; k < len(t.keys) && holders && !t.complete; k++ {
		for row := range t.rel.Like(t.pattern(relation.Row(k))) {
			if n := t.rel.Node(row); c.net.Class(n) != jtms.Out {
				t.keys[k] = key{holder: n, bound: last(t.rel, row)}
				break
			}
		}
	}
	return found
}
