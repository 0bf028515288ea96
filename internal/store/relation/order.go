package relation

import (
	"math"

	"github.com/google/btree"

	"github.com/tms/tms/internal/store/value"
)

// order keeps rows in a B-tree, by the position of their value in one column.
type order = btree.BTreeG[positioned]

type positioned struct {
	value.Position
	row Row
}

func newOrder() *order {
	const degree = 16
	return btree.NewG(degree, func(a, b positioned) bool {
		switch {
		case a.Scale != b.Scale:
			return a.Scale < b.Scale
		case a.High != b.High:
			return a.High < b.High
		case a.Low != b.Low:
			return a.Low < b.Low
		}
		return a.row < b.row
	})
}

func (ix *Index) positioned(r Row) positioned {
	return positioned{ix.rows.store.Values.Position(ix.rows.Args(r)[ix.columns[0]]), r}
}

// Advance is [Index.Sync], for an ordered index as far as so many rows. It reports whether that was all.
func (ix *Index) Advance(by Side, rows int) bool {
	if ix.seen[by].Load() != ix.rows.adds {
		ix.catchUp(by, Row(rows))
	}
	return ix.seen[by].Load() == ix.rows.adds
}

// Within appends to rows all but those whose value is certainly below one position or above
// another. Either may be on no scale, to leave that side open. A value on another scale than the
// bounds' is neither. It gives up, and returns false, if there are no bounds or more than most rows.
func (ix *Index) Within(rows []Row, from, to value.Position, most int) ([]Row, bool) {
	if ix.under != nil {
		var within bool
		if rows, within = ix.under.Within(rows, from, to, most); !within {
			return rows, false
		}
	}
	switch {
	case from.Scale == value.NoScale && to.Scale == value.NoScale:
		return rows, false
	case from.Scale == value.NoScale:
		from = value.Position{Scale: to.Scale}
	case to.Scale != from.Scale:
		to = value.Position{High: math.MaxUint64, Low: math.MaxUint64, Scale: from.Scale}
	}
	take := func(p positioned) bool {
		rows = append(rows, p.row)
		return len(rows) <= most
	}
	tree := ix.order
	tree.AscendRange(positioned{Position: from}, positioned{to, math.MaxUint32}, take)
	if least, _ := tree.Min(); least.Scale < from.Scale {
		tree.AscendLessThan(positioned{Position: value.Position{Scale: from.Scale}}, take)
	}
	if greatest, _ := tree.Max(); greatest.Scale > from.Scale {
		tree.AscendGreaterOrEqual(positioned{Position: value.Position{Scale: from.Scale + 1}}, take)
	}
	return rows, len(rows) <= most
}
