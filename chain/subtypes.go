package chain

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/relation"
	"github.com/tms/tms/internal/value"
)

// A type may have a hundred thousand subtypes, of which a few hold any one row. Trying
// each edge costs them all, so once that has cost as much as an index would, the edges
// are indexed by the rows that their subtypes hold. The index may list too much, so it
// survives a rollback, and it is dropped when it has doubled.

// manyConcluders is the number of rules from which a relation's edges may be indexed.
const manyConcluders = max(2, 256/invariants.Shrink)

type subtypes struct {
	edges  map[string][]*Rule // by the values of a row
	others []*Rule            // the concluders that are no edge
	room   int                // entries that it may yet take
}

func (r *Rule) isEdge() bool { return r.Kind == Genl && r.Twin == nil }

// Concluders returns those of rel.Concluders that may conclude args, in their order. They
// are good until the next call. One goroutine at a time may call it, beside any readers.
func (r *Runner) Concluders(rel *Relation, args []value.ID) []*Rule {
	if len(rel.Concluders) < manyConcluders {
		return rel.Concluders
	}
	if rel.subtypes == nil {
		const rowCost = 8 / invariants.Shrink // of indexing, in edges tried
		if rel.tried += len(rel.Concluders); rel.tried < rowCost*(rel.Len()+len(rel.Concluders)) {
			r.Spend(len(rel.Concluders))
			return rel.Concluders
		}
		r.p.indexSubtypes(rel)
	}
	s, key := rel.subtypes, relation.Key(args)
	edges := slices.DeleteFunc(s.edges[key], func(edge *Rule) bool {
		_, held := edge.Reads[0].Find(args)
		return !held
	})
	if slices.SortFunc(edges, byAge); len(edges) == 0 {
		delete(s.edges, key)
		return r.inService(s.others, nil)
	}
	s.edges[key] = slices.Compact(edges)
	return r.inService(s.others, s.edges[key])
}

func byAge(a, b *Rule) int { return cmp.Compare(a.version, b.version) }

// inService merges two lists of rules, without those that are removed.
func (r *Runner) inService(a, b []*Rule) []*Rule {
	r.rules = slices.DeleteFunc(append(append(r.rules[:0], a...), b...), (*Rule).Removed)
	slices.SortFunc(r.rules, byAge)
	r.Spend(len(r.rules))
	return r.rules
}

func (p *Program) indexSubtypes(rel *Relation) {
	s := &subtypes{edges: map[string][]*Rule{}}
	for _, r := range rel.Concluders {
		s.addRule(r)
	}
	s.room = manyConcluders - s.room
	rel.subtypes = s
	if len(p.undo) > 0 {
		p.OnRollback(rel.dropSubtypes) // it lacks any edge that this transaction removed
	}
}

func (rel *Relation) dropSubtypes() { rel.subtypes, rel.tried = nil, 0 }

func (s *subtypes) addRule(r *Rule) {
	if s.room--; !r.isEdge() {
		s.others = append(s.others, r)
		return
	}
	for row := range r.Reads[0].All() {
		s.addRow(r, row)
	}
}

func (s *subtypes) addRow(edge *Rule, row relation.Row) {
	key := relation.Key(edge.Reads[0].Args(row))
	s.edges[key], s.room = append(s.edges[key], edge), s.room-1
}

// noteConcluder keeps up the index of a new rule's head, if it has one.
func (r *Rule) noteConcluder() {
	if s := r.Head.subtypes; s != nil {
		if s.addRule(r); s.room < 0 {
			r.Head.dropSubtypes()
		}
	}
}

// noteRows does the same for rows that an edge's subtype has come to believe.
func (r *Rule) noteRows(rows []relation.Row) {
	s := r.Head.subtypes
	if s == nil {
		return
	}
	if len(rows) > s.room {
		r.Head.dropSubtypes()
		return
	}
	for _, row := range rows {
		s.addRow(r, row)
	}
}
