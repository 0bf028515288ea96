package relation

import (
	"iter"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/jtms"
)

// SourceID numbers a source of premises, such as a file.
type SourceID uint32

// MaxSources bounds a SourceID, which shares a word with the strength.
const MaxSources = 1 << 24

// Premise says that a row was told, how strongly and where. The zero value is "not told".
type Premise struct {
	sourceAndStrength uint32
	line              int32
}

// NewPremise returns a premise of the given strength, told at a line of a source.
func NewPremise(strength jtms.Class, source SourceID, line int32) Premise {
	return Premise{uint32(source)<<8 | uint32(strength), line}
}

// Strength returns the class that was told, or jtms.Out.
func (p Premise) Strength() jtms.Class { return jtms.Class(p.sourceAndStrength) }

// Source returns the source that told it.
func (p Premise) Source() SourceID { return SourceID(p.sourceAndStrength >> 8) }

// Line returns the line of that source.
func (p Premise) Line() int32 { return p.line }

type retoldEntry struct {
	table *Table
	row   Row
	old   Premise
}

// Told returns the premise of a row.
func (t *Table) Told(r Row) Premise {
	if t.layer != nil {
		return t.layer.told(r)
	}
	return t.toldHere(r)
}

// toldHere is [Table.Told] for a table that is no layer.
func (t *Table) toldHere(r Row) Premise {
	if p := int(r / pageSize); p < len(t.told) {
		if i := int(r % pageSize); i < len(t.told[p]) {
			return t.told[p][i]
		}
	}
	return Premise{}
}

// ToldAlike returns the strength at which a row is told, and the end of the run from there up to limit that shares it.
func (t *Table) ToldAlike(start, limit Row) (strength jtms.Class, end Row) {
	strength = t.Told(start).Strength()
	for end = start + 1; end < limit; end++ {
		p := t.toldHere(end)
		if t.layer != nil {
			p = t.layer.told(end)
		}
		if p.Strength() != strength {
			break
		}
	}
	return strength, end
}

// MayHavePremises reports false only if no row is told.
func (t *Table) MayHavePremises() bool {
	return len(t.told) > 0 || t.layer != nil && (len(t.layer.premises) > 0 || t.layer.under.MayHavePremises())
}

// Premises yields the rows that are told.
func (t *Table) Premises() iter.Seq[Row] {
	if t.layer != nil {
		return t.layer.toldRows
	}
	return func(yield func(Row) bool) {
		for p, page := range t.told {
			for i, premise := range page {
				if premise.Strength() != jtms.Out && !yield(Row(p*pageSize+i)) {
					return
				}
			}
		}
	}
}

// OwnPremises yields the rows that a layer has told or retracted. With no rows below, it is [Table.Premises].
func (t *Table) OwnPremises() iter.Seq[Row] {
	if t.layer == nil {
		return t.Premises()
	}
	return func(yield func(Row) bool) {
		for _, p := range t.layer.premises {
			if p.row < t.end && !yield(p.row) {
				return
			}
		}
	}
}

// Tell replaces the premise of a row.
func (t *Table) Tell(r Row, p Premise) {
	t.touch()
	slot := t.premise(r)
	if r < t.keptEnd || t.layer != nil {
		t.store.retold = append(t.store.retold, retoldEntry{t, r, *slot})
	}
	*slot = p
}

func (t *Table) premise(r Row) *Premise {
	if t.layer != nil {
		return t.layer.premise(&t.store.pool, r)
	}
	p, i := int(r/pageSize), int(r%pageSize)
	t.told = slab.Extended(t.told, p+1)
	if i >= len(t.told[p]) {
		t.told[p] = slab.Grow(&t.store.pool, t.told[p], min(pageSize, 4*int(r)+4))
	}
	return &t.told[p][i]
}
