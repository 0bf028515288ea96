// Package ledger keeps the sources of the premises of one engine, in memory.
//
// The engine has the telling of each premise that counts, and the ledger only the others, so a
// premise with one source costs it nothing. Together they are a [premise.Keeper]. A ledger
// changes only within a transaction of its engine, and is committed or rolled back with it.
// The engine's readers may call Directory, Marks, Others and Tellings; the rest is for its writer.
package ledger

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// A Ledger is the registrar of an engine.
type Ledger struct {
	engine *settle.Engine

	facts logged[slot, relation.Premise]
	rules logged[string, *[]belief.Told] // by key; a list is never changed

	loads logged[relation.SourceID, premise.Origin] // the origins that do more than add
	marks logged[premise.Mark, bool]

	latest  keymap.Layered[relation.SourceID, int64] // for each source, its last transaction
	touched []relation.SourceID
	pending []relation.SourceID // those touched by the transactions that a layer lies over, which have not committed

	// What the edits at hand are.
	Role Role

	expanding bool // they are the matches of a pattern
	text      []byte
}

// A Role says how the ledger takes the edits that it hears of. The end of a transaction makes it Editing.
type Role uint8

// The roles.
const (
	Editing   Role = iota
	Loading        // they are the first load of their sources
	Restoring      // they bring about what has been worked out, so they leave no marks and are no source's doing
)

// A slot is where one of the other tellings of a fact is. The ranks in use start at zero, with no gap.
type slot struct {
	node jtms.Node
	rank int32
}

// New returns the ledger of an empty engine.
func New(e *settle.Engine) *Ledger {
	l := &Ledger{engine: e}
	e.Register(l)
	return l
}

// Lay makes l a layer over another ledger, as its engine has just been made over the other's.
func (l *Ledger) Lay(under *Ledger) {
	l.facts.now.Over(&under.facts.now)
	l.rules.now.Over(&under.rules.now)
	l.loads.now.Over(&under.loads.now)
	l.marks.now.Over(&under.marks.now)
	l.latest.Over(&under.latest)
	l.pending = slices.Concat(under.pending, under.touched)
}

// Absorb follows [settle.Engine.Absorb] of another ledger's engine.
func (l *Ledger) Absorb(from *Ledger) {
	l.facts.now.Absorb(&from.facts.now)
	l.rules.now.Absorb(&from.rules.now)
	l.loads.now.Absorb(&from.loads.now)
	l.marks.now.Absorb(&from.marks.now)
	l.latest.Absorb(&from.latest)
}

// Take gives a new ledger the contents of another, whose engine's data its own has taken over.
func (l *Ledger) Take(from *Ledger) {
	l.facts, l.rules, l.loads, l.marks, l.latest = from.facts, from.rules, from.loads, from.marks, from.latest
}

// Renumber follows the engine's facts to their new nodes.
func (l *Ledger) Renumber(moved []jtms.Node) {
	l.facts.now.Rekey(func(s slot) slot { return slot{moved[s.node], s.rank} })
}

// Size counts the entries that the ledger holds itself.
func (l *Ledger) Size() int {
	return l.facts.now.Size() + l.rules.now.Size() + l.loads.now.Size() + l.marks.now.Size() + l.latest.Size()
}

// Touch notes that a source has a part in the transaction.
func (l *Ledger) Touch(source relation.SourceID) {
	if n := len(l.touched); l.Role != Restoring && (n == 0 || l.touched[n-1] != source) {
		l.touched = append(l.touched, source)
		if !l.loads.now.Empty() && l.loads.now.At(source).State == premise.Retired {
			l.loads.set(source, premise.Origin{})
		}
	}
}

// Commit keeps the transaction, which has a number.
func (l *Ledger) Commit(number int64) {
	for _, source := range l.touched {
		l.latest.Set(source, number)
	}
	l.end(false)
}

// Rollback leaves the ledger as it was at the last commit.
func (l *Ledger) Rollback() { l.end(true) }

func (l *Ledger) end(rollback bool) {
	l.facts.end(rollback)
	l.rules.end(rollback)
	l.loads.end(rollback)
	l.marks.end(rollback)
	l.touched, l.Role = l.touched[:0], Editing
}

// Others returns the tellings of a fact, or else of a rule, beside the engine's. Those of a fact lack the fact.
func (l *Ledger) Others(n jtms.Node, r *rule.Rule) (others []belief.Told) {
	if r != nil {
		if list := l.rules.now.At(r.Key); list != nil {
			others = slices.Clone(*list)
		}
		return others
	}
	for s := (slot{n, 0}); !l.facts.now.Empty(); s.rank++ {
		p, ok := l.facts.now.Get(s)
		if !ok {
			break
		}
		others = append(others, belief.ToldAt(p))
	}
	return others
}

func (l *Ledger) setOthers(n jtms.Node, r *rule.Rule, others []belief.Told) {
	if r != nil {
		var list *[]belief.Told
		if len(others) > 0 {
			list = new(slices.Clone(others))
		}
		l.rules.set(r.Key, list)
		return
	}
	s := slot{n, 0}
	for ; int(s.rank) < len(others); s.rank++ {
		t := &others[s.rank]
		l.facts.set(s, relation.NewPremise(t.Form.Strength, t.Source, t.Form.Pos.Line))
	}
	for l.facts.set(s, relation.Premise{}) {
		s.rank++
	}
}

// Retold keeps whichever telling the engine does not.
func (l *Ledger) Retold(source relation.SourceID, f *rule.Form, n jtms.Node, was belief.Told) {
	others := l.Others(n, f.Rule)
	if i := slices.IndexFunc(others, func(t belief.Told) bool { return t.Source == source }); i >= 0 {
		if others[i].Form.Strength >= f.Strength {
			return
		}
		others = slices.Delete(others, i, i+1)
	}
	if f.Strength <= was.Form.Strength {
		was = belief.Told{Source: source, Form: *f}
	}
	l.setOthers(n, f.Rule, append(others, was))
}

// Retracted drops the other tellings, and leaves marks as a [premise.Update] would.
func (l *Ledger) Retracted(source relation.SourceID, f *rule.Form, n jtms.Node, was belief.Told) {
	tellings := l.Others(n, f.Rule)
	if len(tellings) > 0 {
		l.setOthers(n, f.Rule, nil)
	}
	if l.loads.now.Empty() || l.Role == Restoring {
		return
	}
	for _, t := range append(tellings, was) {
		if t.Form.Strength != jtms.Out && (l.Role != Loading || t.Source != source) {
			l.mark(t.Source, f, t.Form.Strength)
		}
	}
	if l.Role == Loading && !l.expanding {
		l.mark(source, f, jtms.Out)
	}
}

func (l *Ledger) mark(source relation.SourceID, f *rule.Form, strength jtms.Class) {
	if l.loads.now.At(source).State == premise.Loaded {
		l.marks.set(premise.Mark{Origin: originOf(source), Digest: premise.DigestOf(l.keyOf(f)), Strength: uint8(strength)}, true)
	}
}

func (l *Ledger) keyOf(f *rule.Form) []byte {
	if key := premise.KeyOf(f); key != "" {
		return []byte(key)
	}
	l.text = premise.AppendForm(l.text[:0], f)
	return []byte(premise.Key(l.text))
}

// A logged is a map that can be rolled back. A zero value is as none.
type logged[K, V comparable] struct {
	now keymap.Layered[K, V]
	log []entry[K, V] // as they were
}

type entry[K, V any] struct {
	key   K
	value V
}

// set reports whether it changed anything.
func (m *logged[K, V]) set(key K, value V) bool {
	old := m.now.At(key)
	if old != value {
		m.log = append(m.log, entry[K, V]{key, old})
		m.put(key, value)
	}
	return old != value
}

func (m *logged[K, V]) put(key K, value V) {
	if value == *new(V) {
		m.now.Delete(key)
	} else {
		m.now.Set(key, value)
	}
}

func (m *logged[K, V]) clear() {
	var zero V
	for key := range m.now.All() {
		m.set(key, zero)
	}
}

func (m *logged[K, V]) end(rollback bool) {
	for i := len(m.log) - 1; rollback && i >= 0; i-- {
		m.put(m.log[i].key, m.log[i].value)
	}
	m.log = nil
}

// revert sets the entries of an earlier log again.
func (m *logged[K, V]) revert(log []entry[K, V]) {
	for _, e := range slices.Backward(log) {
		m.set(e.key, e.value)
	}
}
