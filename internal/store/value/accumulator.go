package value

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// picks returns Min or Max for a fold that gives one of its members, and otherwise NoFunc.
func (f Fold) picks() Func {
	switch f {
	case Least:
		return Min
	case Greatest:
		return Max
	}
	return NoFunc
}

// An Accumulator is the aggregate of one group, kept up as members come and go.
// Its result depends on the members alone, never on their history. A count, and
// a sum or average of 64-bit integers, allocate nothing.
//
// A copy shares memory with the original, so only one of them may be used.
type Accumulator struct {
	ints     int128 // Sum, Avg: the members that are 64-bit integers
	bag      *bag   // Least, Greatest: the numbers
	rare     *rare
	members  int32
	failures int32
	fold     Fold
	keeps    Fold // folds[fold].keeps
}

// rare is what most groups do not need.
type rare struct {
	distinct tally // CountDistinct, List
	wide     wideSum
	unfit    *bag // the members that would each make the result a failure

	texts, instants *bag // Least, Greatest
}

// NewAccumulator returns an accumulator with no members.
func NewAccumulator(f Fold) Accumulator { return Accumulator{fold: f, keeps: folds[f].keeps} }

// Len returns the number of members that are not Failed.
func (a *Accumulator) Len() int { return int(a.members) }

// Failures returns the number of members that are Failed.
func (a *Accumulator) Failures() int { return int(a.failures) }

// Add adds a match whose aggregated value is v, or a failed match if v is Failed.
func (a *Accumulator) Add(t *Table, v ID) { a.change(t, v, 1) }

// Remove undoes an earlier Add of v.
func (a *Accumulator) Remove(t *Table, v ID) { a.change(t, v, -1) }

func (a *Accumulator) change(t *Table, v ID, sign int32) {
	if v == Failed {
		a.failures += sign
		return
	}
	a.members += sign
	switch a.keeps {
	case Count:
	case CountDistinct, List:
		a.needRare().distinct.change(v, sign)
	default:
		if !a.take(t, v, sign) {
			r := a.needRare()
			r.unfit = r.unfit.change(ranking{}, v, sign)
		}
	}
	if a.members == 0 {
		a.rare = nil
	}
}

// tally says how often each value is a member.
type tally map[ID]int32

func (t *tally) change(v ID, sign int32) {
	if *t == nil {
		*t = tally{}
	}
	if (*t)[v] += sign; sign < 0 && (*t)[v] == 0 {
		delete(*t, v)
	}
}

// take reports false, and changes nothing, if the fold cannot take v.
func (a *Accumulator) take(t *Table, v ID, sign int32) bool {
	switch k := t.key(v); {
	case a.keeps.picks() != NoFunc && k.isOrdered():
		peers := a.bagFor(k)
		*peers = (*peers).change(ranking{t, a.keeps.picks()}, v, sign)
	case !k.isNumber():
		return false
	case k.kind == edn.Int:
		a.ints.add(k.int(), sign)
	default:
		return a.needRare().wide.add(k, sign)
	}
	return true
}

// bagFor returns the place of the members that k can be compared with.
func (a *Accumulator) bagFor(k key) **bag {
	switch k.kind {
	case edn.String:
		return &a.needRare().texts
	case edn.Inst:
		return &a.needRare().instants
	}
	return &a.bag
}

func (a *Accumulator) needRare() *rare {
	if a.rare == nil {
		a.rare = new(rare)
	}
	return a.rare
}

// Result returns the aggregate. It is None when min, max or avg has no member,
// and Failed, with the reason, when a member failed or is unfit, or on overflow.
func (a *Accumulator) Result(t *Table) (ID, error) {
	if a.failures > 0 {
		return Failed, errFailedMatch
	}
	id, err := folds[a.fold].result(*a, t)
	return id, t.worded(err)
}

func count(a Accumulator, t *Table) (ID, error) { return t.Int(int64(a.members)), nil }

func countDistinct(a Accumulator, t *Table) (ID, error) {
	return t.Int(int64(len(a.readRare().distinct))), nil
}

func list(a Accumulator, t *Table) (ID, error) {
	members, tally := make([]ID, 0, a.members), a.readRare().distinct
	for _, v := range slices.SortedFunc(maps.Keys(tally), t.compareValues) {
		for range tally[v] {
			members = append(members, v)
		}
	}
	return t.build(edn.Vector, members)
}

// extreme compares the first of each bag, which fails if there is more than one.
func extreme(a Accumulator, t *Table) (ID, error) {
	if a.members == 0 {
		return None, nil
	}
	r := a.readRare()
	firsts := make([]ID, 0, 4)
	for _, b := range [...]*bag{r.unfit, a.bag, r.texts, r.instants} {
		if b != nil {
			firsts = append(firsts, b.first())
		}
	}
	return t.extreme(a.keeps.picks(), firsts)
}

func sum(a Accumulator, t *Table) (ID, error) {
	r := a.readRare()
	if r.unfit == nil {
		return t.result(r.wide.sum(a.ints))
	}
	k := t.key(r.unfit.first())
	if !k.isNumber() {
		return Failed, notNumber(k)
	}
	return Failed, fail("%s overflows the sum", k)
}

func mean(a Accumulator, t *Table) (ID, error) {
	switch {
	case a.members == 0:
		return None, nil
	case a.readRare().unfit != nil:
		return sum(a, t) // which says why it fails
	}
	return t.result(a.readRare().wide.mean(a.ints, int64(a.members)))
}

// noRare stands in for a missing rare part, and is only read.
var noRare rare

func (a *Accumulator) readRare() *rare { return cmp.Or(a.rare, &noRare) }

// Keep marks the ids that the accumulator holds. They include values that its
// goal computed, which may be in no sentence.
func (a *Accumulator) Keep(m *Marks) {
	r := a.readRare()
	for _, b := range [...]*bag{r.unfit, a.bag, r.texts, r.instants} {
		b.keep(m)
	}
	for v := range r.distinct {
		m.Keep(v)
	}
}
