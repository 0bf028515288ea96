package contexts

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/google/btree"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/layout"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// A Table is the set of an engine, and what the transaction in progress has done to it.
type Table struct {
	*Set // as the edits so far leave it

	// Context is the one whose premises the engine has been given in place of the root's, if any.
	Context string

	keptContext string
	kept        *Set // at the last commit; the same as Set until there is an edit
	edited      []slot
	shapes      map[shape]bool
	constraints bool // the map of them is the transaction's own
}

// NewTable returns a table that starts from a set which no longer changes, or from none if that is nil.
func NewTable(s *Set) Table {
	if s == nil {
		s = new(Set)
	}
	return Table{Set: s, kept: s}
}

// Follow makes t start from another table, as that would be once committed. The other must get no more edits before its transaction ends.
func (t *Table) Follow(other *Table) { t.restart(other.Set, other.Context) }

func (t *Table) restart(s *Set, context string) {
	*t = Table{Set: s, Context: context, kept: s, keptContext: context}
}

// Enter notes that the transaction gives the engine the premises of a context.
func (t *Table) Enter(context string) { t.Context = context }

// All yields the premises about contexts that are the engine's. One that has entered a context has none.
func (t *Table) All() iter.Seq[*Premise] {
	if t.Context != "" {
		return new(Set).All()
	}
	return t.Set.All()
}

// Edited reports whether the transaction has changed any premise.
func (t *Table) Edited() bool { return t.Set != t.kept }

// End keeps the transaction or takes it back.
func (t *Table) End(committed bool) {
	switch {
	case !t.Edited() && t.shapes == nil && t.Context == t.keptContext:
	case committed:
		t.restart(t.Set, t.Context)
	default:
		t.restart(t.kept, t.keptContext)
	}
}

// own makes the set the transaction's to change.
func (t *Table) own() {
	const degree = 16
	if t.Edited() {
		return
	}
	t.Set = &Set{tree: btree.NewG(degree, before), constraints: t.kept.constraints}
	if t.kept.tree != nil {
		header := *t.kept.tree // Clone writes to its receiver, and other tables may be cloning this tree too
		t.tree = header.Clone()
	}
}

// Edit tells or retracts the statement of a form from a source. It returns the premise that stood before, or nil.
// As in the root, the first of the strongest tellings counts.
func (t *Table) Edit(source relation.SourceID, name string, f *rule.Form) (was *Premise) {
	said := f.Statement()
	at := slotOf(said)
	was = t.get(at)
	if f.Retract && was == nil || !f.Retract && was != nil && was.Strength >= f.Strength {
		return was
	}
	t.own()
	if at.section != toldFacts {
		t.edited = append(t.edited, at)
	}
	mirror := &Premise{slot: slot{at.object, at.context, seenBy}}
	if f.Retract {
		if t.tree.Delete(was); at.section == sees {
			t.tree.Delete(mirror)
		}
		t.count(was, -1)
		return was
	}
	p := &Premise{slot: at, Strength: f.Strength, Source: source, SourceName: name, Pos: f.Pos}
	switch at.section {
	case toldRules, hiddenRules:
		p.form = new(said.Form)
		p.form.Retract = false
	case toldFacts:
		t.noteShape(at.context, &said.Form)
	case sees:
		t.tree.ReplaceOrInsert(mirror)
	case hiddenFacts, seenBy, sections:
	}
	if t.tree.ReplaceOrInsert(p); was == nil {
		t.count(p, +1)
	}
	return was
}

// LayOut gives a fact of a context a layout, or none, if the telling that counts is that of the form.
func (t *Table) LayOut(source relation.SourceID, f *rule.Form, l layout.Layout) {
	p := t.Find(f.Statement())
	if p == nil || p.Source != source || p.Pos.Line != f.Pos.Line || p.Strength != f.Strength || p.Layout == nil && l == nil {
		return
	}
	t.own()
	laid := *p
	laid.Layout = &l
	t.tree.ReplaceOrInsert(&laid)
}

// count notes that one more context, or one fewer, has a premise, if that is a constraint.
func (t *Table) count(p *Premise, change int) {
	predicate, constrains := p.constrains()
	if !constrains || p.section != toldRules {
		return
	}
	if !t.constraints {
		t.Set.constraints, t.constraints = maps.Clone(t.Set.constraints), true
	}
	list := slices.Clone(t.Set.constraints[predicate])
	if i := slices.IndexFunc(list, func(c constraint) bool { return c.rule.Key == p.object }); i < 0 {
		list = append(list, constraint{p.form.Rule, change})
	} else if list[i].contexts += change; list[i].contexts == 0 {
		list = slices.Delete(list, i, i+1)
	}
	if seq.Put(&t.Set.constraints, predicate, list); len(list) == 0 {
		delete(t.Set.constraints, predicate)
	}
}

// A Cycle is contexts that see each other.
type Cycle struct {
	Source relation.SourceID
	Pos    edn.Pos
	Names  []string // each sees the next, and the last is the first
}

func (e *Cycle) String() string {
	const most = 12
	names := e.Names
	if len(names) > most {
		names = slices.Concat(names[:most-2], []string{"…"}, names[len(names)-1:])
	}
	return "a cycle of contexts: " + strings.Join(names, " sees ") + "; a context cannot inherit from itself, so retract one set/sees"
}

// Cycle returns one that the transaction has closed, or nil. It searches in depth from each new edge, and visits no context twice.
func (t *Table) Cycle() *Cycle {
	var path []*Premise
	var onPath map[string]int // one more than the index of the edge that leaves it; -1 once it is done with
	var visit func(context string) *Cycle
	visit = func(context string) *Cycle {
		if at := onPath[context]; at > 0 {
			return t.cycleOf(path[at-1:])
		} else if at < 0 {
			return nil
		}
		seq.Put(&onPath, context, len(path)+1)
		for edge := range t.section(context, sees) {
			path = append(path, edge)
			if cycle := visit(edge.object); cycle != nil {
				return cycle
			}
			path = path[:len(path)-1]
		}
		onPath[context] = -1
		return nil
	}
	for _, at := range t.edited {
		if at.section != sees {
			continue
		}
		if cycle := visit(at.context); cycle != nil {
			return cycle
		}
	}
	return nil
}

// cycleOf cites the edge that was told last.
func (t *Table) cycleOf(edges []*Premise) *Cycle {
	when := map[slot]int{}
	for i, at := range t.edited {
		when[at] = i + 1
	}
	last := slices.MaxFunc(edges, func(a, b *Premise) int { return when[a.slot] - when[b.slot] })
	i := slices.Index(edges, last)
	return &Cycle{last.Source, last.Pos, seq.Map(slices.Concat(edges[i:], edges[:i+1]), (*Premise).Context)}
}
