package ledger

import (
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/jtms"
)

// An Undo remembers how the premises that some edits name stood before. The zero value is empty.
type Undo struct {
	seen    map[string]bool
	touched []former

	loads []entry[relation.SourceID, premise.Origin]
	marks []entry[premise.Mark, bool]
}

type former struct {
	form     rule.Form
	tellings []belief.Told
}

// Note is to be given forms before they are applied.
func (l *Ledger) Note(u *Undo, forms []rule.Form) {
	if u.seen == nil {
		u.seen = map[string]bool{}
	}
	for _, f := range forms {
		key := string(l.keyOf(&f))
		if u.seen[key] {
			continue
		}
		if f.Rule == nil {
			f.Atom = new(f.Atom.Clone()) // it is valid only during the call
		}
		u.seen[key], u.touched = true, append(u.touched, former{f, l.tellingsOf(&f)})
	}
}

func (l *Ledger) tellingsOf(f *rule.Form) []belief.Told {
	first, told := l.engine.Beliefs.Premises.Find(f)
	if !told {
		return nil
	}
	if f.Rule != nil {
		return append([]belief.Told{first}, l.Others(jtms.None, f.Rule)...)
	}
	all := []belief.Told{first}
	for _, other := range l.Others(l.engine.Beliefs.Find(f.Denied, f.Atom), nil) {
		t := first
		t.Source, t.Form.Strength, t.Form.Pos = other.Source, other.Form.Strength, other.Form.Pos
		all = append(all, t)
	}
	return all
}

// Close returns the edits that take the premises, as of the last settle, back to what was noted.
// It also makes u remember what the transaction at hand has changed of sources, for [Ledger.Revert].
func (l *Ledger) Close(u *Undo) (edits []belief.Told) {
	for _, t := range u.touched {
		if is, told := l.engine.Beliefs.Premises.Find(&t.form); told {
			is.Form.Retract = true
			edits = append(edits, is)
		}
		edits = append(edits, t.tellings...)
	}
	*u = Undo{loads: slices.Clone(l.loads.log), marks: slices.Clone(l.marks.log)}
	for i := range u.loads {
		if e := &u.loads[i]; l.latest.At(e.key) == 0 { // it was no source at all
			e.value = premise.Origin{ID: originOf(e.key), State: premise.Retired}
		}
	}
	return edits
}

// Revert puts back the sources of an undo, and calls apply to apply its edits.
func (l *Ledger) Revert(u *Undo, apply func() error) error {
	l.loads.revert(u.loads)
	l.marks.revert(u.marks)
	defer func(role Role) { l.Role = role }(l.Role)
	l.Role = Restoring
	return apply()
}
