package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/ruleindex"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Trigger is a place where a rule names a relation: Rule.Reads[At], or its head. For a
// rule of kind Fold among the watches, it is a place in the goal of its guard.
type Trigger struct {
	Rule *Rule
	At   int
}

// list names one of a relation's lists of places.
type list uint8

const (
	concluding list = iota
	reading
	clashing
	watching
	lists
)

// query returns the query that a trigger of a list is a place of.
func (t Trigger) query(l list) *join.Query {
	if l == watching && t.Rule.Kind == Fold {
		return &t.Rule.Head.Guard.Goal
	}
	return &t.Rule.Query
}

// readings returns one of the lists other than the concluding.
func (rel *Relation) readings(l list) *[]Trigger {
	switch l {
	case reading:
		return &rel.Triggers
	case clashing:
		return &rel.Clashes
	}
	return &rel.Watches
}

// readings visits each place where r or its guard reads a relation, once for each list that it belongs in.
func (r *Rule) readings(visit func(*Relation, list, Trigger)) {
	if r.Kind == Failure {
		return
	}
	for at, rel := range r.Reads {
		t := Trigger{r, at}
		if at >= r.Literals() {
			visit(rel, watching, t)
			continue
		}
		visit(rel, reading, t)
		if (r.Kind == Clash || r.Kind == Tie && at == 0) && rel.Role == Sentences {
			visit(rel, clashing, t)
		}
	}
	if r.Kind == Fold {
		for at, rel := range r.Head.Guard.reads {
			visit(rel, watching, Trigger{r, at})
		}
	}
}

// unlist takes r from each list through which relations find it.
func (r *Rule) unlist(log *UndoLog, rules listEdit[*Rule], triggers listEdit[Trigger]) {
	rules(log, &r.Head.Concluders, r)
	if r.isEdge() {
		rules(log, &r.Reads[0].Supers, r)
	}
	r.readings(func(rel *Relation, l list, t Trigger) { triggers(log, rel.readings(l), t) })
}

func (rel *Relation) count(l list) int {
	if l == concluding {
		return len(rel.Concluders)
	}
	return len(*rel.readings(l))
}

// enlist adds a place to a list and to the list's index. The two go together, one place at a time: a place
// that was filed twice would have a guard count each change twice. It builds the index when the list first
// has several places and a constant, or enough for routes, and again when most of the places in it have gone.
func (p *Program) enlist(rel *Relation, l list, t Trigger) {
	const few = 2
	if l == concluding {
		rel.Concluders = append(rel.Concluders, t.Rule)
	} else {
		*rel.readings(l) = append(*rel.readings(l), t)
	}
	rel.constant = rel.constant || ruleindex.HasConstant(t.query(l), t.At)
	switch ix := rel.indexes[l]; {
	case ix != nil && ix.Len() < 2*rel.count(l):
		t.file(ix, l, &p.Store.Switches)
	case ix != nil || rel.constant && rel.count(l) > few || l == reading && rel.count(l) > tuning.WorthRouting:
		Assign(&p.Undo, &rel.indexes[l], rel.newIndex(l, &p.Store.Switches))
	}
}

func (rel *Relation) newIndex(l list, switches *tuning.Switches) *ruleindex.Index[Trigger] {
	ix := new(ruleindex.Index[Trigger])
	for i := range rel.count(l) {
		if l == concluding {
			Trigger{rel.Concluders[i], join.Head}.file(ix, l, switches)
		} else {
			(*rel.readings(l))[i].file(ix, l, switches)
		}
	}
	return ix
}

func (t Trigger) file(ix *ruleindex.Index[Trigger], l list, switches *tuning.Switches) {
	if l != reading {
		switches = nil // the others are looked up for rows that need no partners yet
	}
	ix.Add(t, t.query(l), t.At, switches)
}

// fitting yields the wanted places in a list of rel that some rows of from may match, oldest first.
func (rel *Relation) fitting(l list, from *Relation, rows []relation.Row, wanted func(Trigger) bool, yield func(Trigger, ruleindex.Fit) bool) {
	if ix := rel.indexes[l]; ix != nil {
		ix.Fitting(from.Table, rows, wanted, yield)
		return
	}
	for _, t := range *rel.readings(l) {
		if wanted(t) && !yield(t, ruleindex.Fit{Rows: rows}) {
			return
		}
	}
}

func (t Trigger) inService() bool { return !t.Rule.removed }

// ClashesOf yields those of rel.Clashes that the values of some rows of from may match, in their order.
func (rel *Relation) ClashesOf(from *Relation, rows ...relation.Row) iter.Seq2[Trigger, ruleindex.Fit] {
	return func(yield func(Trigger, ruleindex.Fit) bool) {
		rel.fitting(clashing, from, rows, Trigger.inService, yield)
	}
}

// TriggersOf yields those of rel.Triggers that some rows may match, in their order.
func (rel *Relation) TriggersOf(rows ...relation.Row) iter.Seq2[Trigger, ruleindex.Fit] {
	return func(yield func(Trigger, ruleindex.Fit) bool) {
		rel.fitting(reading, rel, rows, Trigger.inService, yield)
	}
}

// ConcludersOf yields those of rel.Concluders that may conclude args, in their order.
func (rel *Relation) ConcludersOf(args []value.ID) iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		if ix := rel.indexes[concluding]; ix != nil {
			ix.Matching(args, func(t Trigger) bool { return t.Rule.removed || yield(t.Rule) })
		} else {
			slices.Values(rel.Concluders)(yield)
		}
	}
}

// Readers yields the stated rules that read the relation, in a literal or a guard, some more than once.
func (rel *Relation) Readers() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, t := range slices.Concat(rel.Triggers, rel.Watches) {
			readers := []Trigger{t}
			if t.Rule.Kind == Fold {
				readers = t.Rule.Head.Triggers
			}
			for _, reader := range readers {
				if reader.Rule.Stated() && !yield(reader.Rule) {
					return
				}
			}
		}
	}
}
