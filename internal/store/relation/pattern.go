package relation

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// A pattern has a value for each column, or value.None for any. These lookups are for callers
// that have no plan, and are on the readers' [Side]. No row may be added during one.

func boundColumns(columns []int, pattern []value.ID) []int {
	for column, v := range pattern {
		if v != value.None {
			columns = append(columns, column)
		}
	}
	return columns
}

// Estimate guesses how many rows [Table.Like] would yield.
func (t *Table) Estimate(pattern []value.ID) float64 {
	var buffer [8]int
	switch columns := boundColumns(buffer[:0], pattern); {
	case len(columns) == t.arity:
		return 0.5
	case len(columns) == 0 || t.Len() <= tuning.SmallTable:
		return float64(t.Len())
	default:
		return t.Indexes.FanOut(Reader, columns)
	}
}

// Like yields the rows that have the values of a pattern.
func (t *Table) Like(pattern []value.ID) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var buffer [8]int
		switch columns := boundColumns(buffer[:0], pattern); {
		case t.Len() == 0:
		case len(columns) == t.arity:
			if row, ok := t.Find(pattern); ok {
				yield(row)
			}
		case len(columns) == 0 || t.Len() <= tuning.SmallTable:
			t.scan(pattern, value.None, yield)
		default:
			var one [1]Row
			ix, key := t.Indexes.On(t.Indexes.Narrowest(Reader, columns)), make([]value.ID, 0, 8)
			for _, column := range ix.columns {
				key = append(key, pattern[column])
			}
			ix.Sync(Reader)
			t.filter(ix.Rows(ix.Bucket(key), &one), pattern, value.None, yield)
		}
	}
}

// Fitting is [Table.Like], where the failed value in a row stands for any value.
func (t *Table) Fitting(pattern []value.ID) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var ones [2][1]Row
		if same, failed, ok := t.fewest(pattern, &ones); !ok {
			t.scan(pattern, value.Failed, yield)
		} else if t.filter(same, pattern, value.Failed, yield) {
			t.filter(failed, pattern, value.Failed, yield)
		}
	}
}

// Candidates returns how many rows [Table.Fitting] would examine.
func (t *Table) Candidates(pattern []value.ID) int {
	var ones [2][1]Row
	if same, failed, ok := t.fewest(pattern, &ones); ok {
		return len(same) + len(failed)
	}
	return t.Len()
}

// fewest returns the rows that have the pattern's value in one column, and those that have the failed
// value there, for the column where they are fewest. It returns false if all the rows are as good.
func (t *Table) fewest(pattern []value.ID, ones *[2][1]Row) (same, failed []Row, ok bool) {
	var best *Index
	var buckets [2]Bucket
	least := t.Len()
	for column := 0; column < t.arity && least > tuning.SmallTable; column++ {
		if pattern[column] == value.None {
			continue
		}
		ix := t.Indexes.On([]int{column})
		ix.Sync(Reader)
		found := [2]Bucket{0, ix.BucketOf(value.Failed)}
		if pattern[column] != value.Failed {
			found[0] = ix.BucketOf(pattern[column])
		}
		if n := len(ix.Rows(found[0], &ones[0])) + len(ix.Rows(found[1], &ones[1])); n < least {
			best, buckets, least = ix, found, n
		}
	}
	if best == nil {
		return nil, nil, false
	}
	return best.Rows(buckets[0], &ones[0]), best.Rows(buckets[1], &ones[1]), true
}

func (t *Table) scan(pattern []value.ID, wild value.ID, yield func(Row) bool) {
	for row := range t.All() {
		if t.fits(row, pattern, wild) && !yield(row) {
			return
		}
	}
}

func (t *Table) filter(rows []Row, pattern []value.ID, wild value.ID, yield func(Row) bool) bool {
	for _, row := range rows {
		if t.fits(row, pattern, wild) && !yield(row) {
			return false
		}
	}
	return true
}

func (t *Table) fits(row Row, pattern []value.ID, wild value.ID) bool {
	return slices.EqualFunc(t.Args(row), pattern, func(v, want value.ID) bool { return v == want || want == value.None || v == wild })
}
