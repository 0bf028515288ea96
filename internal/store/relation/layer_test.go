package relation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A level is a store with one table, and its plain twin. Column 0 has numbers, and column 1 maps.
type level struct {
	*Table
	rows   model
	told   map[Row]Premise
	marked map[Row]bool
	keys   int // of the maps, so far
}

func newLevel(arity int) *level {
	s := &Store{Values: value.NewTable(edn.Limits{})}
	return &level{Table: s.NewTable(1, arity), rows: model{}, told: map[Row]Premise{}, marked: map[Row]bool{}}
}

func (l *level) follow(other *level) {
	l.rows, l.told, l.marked, l.keys = maps.Clone(other.rows), maps.Clone(other.told), maps.Clone(other.marked), other.keys
}

func (l *level) lay(under *level) *level {
	l.store.Over(under.store, func([]TableID, bool) { l.Over(under.Table) })
	l.follow(under)
	return l
}

func (l *level) absorb(levels []*level) *level {
	for _, from := range levels {
		l.store.Absorb(from.store)
		l.Absorb(from.Table)
		l.store.Commit()
		l.follow(from)
	}
	return l
}

func (l *level) intern(format string, args ...any) value.ID {
	forms, err := edn.Parse(fmt.Sprintf(format, args...), edn.Limits{})
	if err != nil {
		panic(err)
	}
	return l.store.Values.Intern(&forms[0])
}

// grow adds rows and changes premises. It may stop on, or next to, the end of a page.
func (l *level) grow(random *rand.Rand) error {
	count := []int{0, 2, 40, 700, pageSize - int(l.end%pageSize) + random.IntN(3) - 1}[random.IntN(5)]
	if l.arity < 2 {
		count = min(count, 40)
	}
	l.keys += random.IntN(2)
	for goal, tries := l.Len()+count, 0; l.Len() < goal && tries < 3*count; tries++ {
		args := []value.ID{l.intern("%d", random.IntN(300)), l.intern("{:k%d V%d}", random.IntN(l.keys+1), random.IntN(30)), l.intern("W%d", random.IntN(9))}[:l.arity]
		want, had := l.rows[Key(args)]
		r, added := l.Add(args)
		if added == had || had && r != want {
			return fmt.Errorf("%v is added (%t) at %d, and was there (%t) at %d", args, added, r, had, want)
		}
		l.rows[Key(args)] = r
	}
	for r := range l.All() {
		switch random.IntN(12) {
		case 0:
			l.told[r] = NewPremise(jtms.Default, 1, random.Int32N(9))
			l.Tell(r, l.told[r])
		case 1:
			delete(l.told, r)
			l.Tell(r, Premise{})
		case 2:
			l.marked[r] = true
			l.Alternatives.Mark(r)
		}
	}
	return nil
}

// thin leaves gaps in a table that is no layer.
func (l *level) thin(random *rand.Rand) {
	leaving := slices.DeleteFunc(slices.Collect(l.All()), func(r Row) bool { return l.told[r] != Premise{} || random.IntN(4) > 0 })
	for _, r := range leaving {
		delete(l.rows, Key(l.Args(r)))
		delete(l.marked, r)
	}
	l.Remove(leaving)
}

func (l *level) where(keep func(args []value.ID) bool) []Row {
	return slices.DeleteFunc(slices.Collect(l.All()), func(r Row) bool { return !keep(l.Args(r)) })
}

func (l *level) check(random *rand.Rand, by Side) error {
	var indexes []*Index
	for _, columns := range [][]int{{0}, {1}, {0, 2}} {
		if l.arity > max(1, columns[len(columns)-1]) && random.IntN(2) == 0 {
			indexes = append(indexes, l.Indexes.On(columns))
		}
	}
	if err := l.rows.check(l.Table, indexes, by); err != nil {
		return err
	}
	if got := slices.Sorted(l.Premises()); !slices.Equal(got, slices.Sorted(maps.Keys(l.told))) || len(got) > 0 && !l.MayHavePremises() {
		return fmt.Errorf("%d rows are told, want %d", len(got), len(l.told))
	}
	for r := range l.All() {
		if l.Told(r) != l.told[r] || l.marked[r] && !l.Alternatives.marked(r) {
			return fmt.Errorf("row %d has lost its premise or its mark", r)
		}
	}
	if l.arity > 0 && random.IntN(2) == 0 {
		if err := l.checkRange(random, by); err != nil {
			return err
		}
	}
	if l.arity > 1 && random.IntN(2) == 0 {
		return l.checkInner(random, by)
	}
	return nil
}

func (l *level) checkRange(random *rand.Rand, by Side) error {
	values, ix, from := l.store.Values, l.Indexes.Ordered(0), random.IntN(300)
	for !ix.Advance(by, 500) {
	}
	got, _ := ix.Within(nil, values.Position(l.intern("%d", from)), values.Position(l.intern("%d", from+20)), l.Len())
	want := l.where(func(args []value.ID) bool { n := int(values.Value(args[0]).Int); return from <= n && n <= from+20 })
	if slices.Sort(got); !slices.Equal(got, want) {
		return fmt.Errorf("from %d the ordered index has %v, want %v", from, got, want)
	}
	return nil
}

// checkInner probes by the key of some row's map, which the levels below may never have seen.
func (l *level) checkInner(random *rand.Rand, by Side) error {
	rows, values := slices.Collect(l.All()), l.store.Values
	if len(rows) == 0 {
		return nil
	}
	whole := l.Args(rows[len(rows)-1-random.IntN(min(len(rows), 20))])[1]
	path := value.Path{{Func: value.AtKey, Args: [2]value.ID{values.Parts(whole).At(0)}}}
	part, columns := values.Follow(whole, path), []int{l.Indexes.Inner(1, path)}
	ix := l.Indexes.On(columns)
	ix.Sync(by)
	got := slices.Sorted(slices.Values(ix.Rows(ix.BucketOf(part), new([1]Row))))
	if want := l.where(func(args []value.ID) bool { return values.Follow(args[1], path) == part }); part == value.None || !slices.Equal(got, want) || l.Indexes.FanOut(Reader, columns) < 1 {
		return fmt.Errorf("the index on an inner column has %v, want %v", got, want)
	}
	return nil
}

func TestLayersAgreeWithAMap(t *testing.T) {
	for seed := range uint64(40) {
		random, arity := rand.New(rand.NewPCG(seed, 0)), int(seed%4)
		pile, spare := []*level{newLevel(arity)}, newLevel(arity)
		for round := range 12 {
			check := func(err error) {
				if t.Helper(); err != nil {
					t.Fatalf("seed %d, round %d, %d deep: %v", seed, round, len(pile), err)
				}
			}
			from := random.IntN(len(pile))
			switch above := slices.Clone(pile[from+1:]); random.IntN(8) {
			case 0, 1, 2: // in a layer that has been used before
				pile, spare = append(pile, spare.lay(pile[len(pile)-1])), newLevel(arity)
			case 3:
				if pile = append(pile[:from], pile[from].absorb(above)); len(above) > 0 {
					spare = above[0]
				}
			case 4:
				pile = append(pile[:from+1], newLevel(arity).lay(pile[from]).absorb(above))
			case 5:
				pile = []*level{newLevel(arity).absorb(pile)}
			}
			top, kept := pile[len(pile)-1], new(level)
			kept.follow(top)
			check(top.grow(random))
			check(top.check(random, Side(random.IntN(2))))
			if random.IntN(4) == 0 { // over a transaction
				check(spare.lay(top).grow(random))
				check(spare.check(random, Writer))
				spare.store.Rollback()
			}
			if random.IntN(3) == 0 {
				top.store.Rollback()
				top.follow(kept)
			} else if top.store.Commit(); len(pile) == 1 {
				top.thin(random)
			}
			for _, l := range pile {
				check(l.check(random, Reader))
			}
		}
	}
}
