package value

import "github.com/tms/tms/internal/lang/edn"

// A Table gives each distinct value an [ID]. Ids depend only on the order of
// calls, never on the seed of the hash.
type Table struct {
	dictionary
	limits  edn.Limits // on a computed value
	scratch []byte     // where str builds its result
}

const maxScratch = 4 << 10

// NewTable returns an empty table whose [Table.Apply] makes no value that passes some limits.
func NewTable(limits edn.Limits) *Table {
	return &Table{dictionary: dictionary{first: firstID}, limits: limits.OrDefault()}
}

// Blank returns an empty table with the limits of t.
func (t *Table) Blank() *Table { return NewTable(t.limits) }

// Overlay returns a private table that finds t's values under t's ids and keeps
// new values to itself. Once t changes, the overlay needs a [Table.Reset].
func (t *Table) Overlay() *Table {
	o := &Table{dictionary: dictionary{base: &t.dictionary}, limits: t.limits}
	o.Reset()
	return o
}

// Intern returns the id of v, adding a copy of v if it is new.
func (t *Table) Intern(v *edn.Value) ID { return t.idOf(v, true) }

// Int returns the id of the integer n.
func (t *Table) Int(n int64) ID {
	if fitsInline(n) {
		return inline(n)
	}
	return t.intern(intKey(n))
}

// Lookup returns the id of v, or None if the table does not hold it.
func (t *Table) Lookup(v *edn.Value) ID { return t.idOf(v, false) }
