package relation

import (
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// An inner column is a part of the collections in a real one, such as a key's value in a map. It is
// not stored, but it can be indexed and sampled like any other. A row that lacks the part has None there.

// A field is a real column and a path into it, which is empty for the column itself.
type field struct {
	column int
	path   value.Path
}

// Inner returns the number of an inner column, which is above those of the real ones.
func (x *Indexes) Inner(column int, path value.Path) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	i := slices.IndexFunc(x.inner, func(f field) bool { return f.column == column && slices.Equal(f.path, path) })
	if i < 0 {
		i, x.inner = len(x.inner), append(x.inner, field{column, path})
	}
	return x.rows.arity + i
}

// KeepValues marks the keys on the paths of the inner columns, which outlast the queries that named them.
func (x *Indexes) KeepValues(m *value.Marks) {
	for _, f := range x.inner {
		for _, step := range f.path {
			m.Keep(step.Args[:]...)
		}
	}
}

// fields returns where some columns are, or nil if they are all real. The lock must be held.
func (x *Indexes) fields(columns []int) (fields []field) {
	if slices.Max(columns) < x.rows.arity {
		return nil
	}
	for _, column := range columns {
		f := field{column: column}
		if column >= x.rows.arity {
			f = x.inner[column-x.rows.arity]
		}
		fields = append(fields, f)
	}
	return fields
}

// project appends the values of some fields of a row.
func (p *rowStore) project(into []value.ID, r Row, fields []field) []value.ID {
	for _, f := range fields {
		into = append(into, p.store.Values.Follow(p.Args(r)[f.column], f.path))
	}
	return into
}
