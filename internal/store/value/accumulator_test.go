package value

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

// refold computes an aggregate from nothing. It returns nil where there is no value.
func refold(t *Table, fold Fold, members []ID) *big.Rat {
	switch {
	case fold == Count:
		return big.NewRat(int64(len(members)), 1)
	case fold == CountDistinct:
		return big.NewRat(int64(len(slices.Compact(slices.Sorted(slices.Values(members))))), 1)
	case len(members) == 0 && fold != Sum:
		return nil
	}
	want, rounds, allInts := new(big.Rat), fold == Avg, true
	for i, id := range members {
		v := t.Value(id)
		rounds, allInts = rounds || v.Kind == edn.Float, allInts && v.Kind == edn.Int
		switch x := exactly(v); {
		case fold == Sum || fold == Avg:
			want.Add(want, x)
		case i == 0, fold == Least && x.Cmp(want) < 0, fold == Greatest && x.Cmp(want) > 0:
			want = x
		}
	}
	if fold == Avg {
		want.Quo(want, big.NewRat(int64(len(members)), 1))
	}
	if rounds && fold.picks() == NoFunc {
		f, _ := want.Float64()
		return want.SetFloat64(f)
	}
	if allInts && !want.Num().IsInt64() {
		return nil
	}
	return want
}

func TestAccumulatorsAgreeWithRefolding(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(7, 8)), NewTable(edn.Limits{})
	for fold := Count; fold <= Avg; fold++ {
		for kinds := 1; kinds <= 5; kinds++ {
			acc := NewAccumulator(fold)
			var members []ID
			for step := 0; step < 200 || len(members) > 0; step++ { // and back to nothing
				if step < 200 && (len(members) == 0 || rng.IntN(4) > 0) {
					members = append(members, table.Intern(new(number(rng, kinds))))
					acc.Add(table, members[len(members)-1])
				} else {
					i := rng.IntN(len(members))
					acc.Remove(table, members[i])
					members = slices.Delete(members, i, i+1)
				}
				checkResult(t, table, &acc, members)
			}
		}
	}
}

// TestSumsOfEverydayNumbersAreExact stays mostly within machine words, and now and then spills.
func TestSumsOfEverydayNumbersAreExact(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(9, 10)), NewTable(edn.Limits{})
	for round := range 400 {
		acc := NewAccumulator([]Fold{Sum, Avg}[round%2])
		var members []ID
		for range 20 {
			v := shortDecimal(rng)
			if round%4 < 2 {
				v = edn.NewFloat([]float64{0.1, -0.3, 1e-9, 1e17, math.MaxFloat64 / 4}[rng.IntN(1+round/4%5)] * float64(rng.IntN(7)-3) / 1.01)
			}
			if members = append(members, table.Intern(&v)); rng.IntN(3) == 0 && len(members) > 1 {
				acc.Remove(table, members[0])
				members = members[1:]
			}
			acc.Add(table, members[len(members)-1])
			checkResult(t, table, &acc, members)
		}
	}
}

func TestAnExtremeIsAMemberAsTheGroupChanges(t *testing.T) {
	const early, late = `#inst "2020-01-01T00:00:00Z"`, `#inst "2020-01-01T00:00:00.5Z"`
	table, least, greatest := NewTable(edn.Limits{}), NewAccumulator(Least), NewAccumulator(Greatest)
	for _, step := range [][3]string{
		{"+4.0", "4.0", "4.0"}, {"+4", "4", "4"}, {"+2.5", "2.5", "4"}, {"-4", "2.5", "4.0"},
		{"+9007199254740993", "2.5", "9007199254740993"}, {"-2.5", "4.0", "9007199254740993"}, {"-9007199254740993", "4.0", "4.0"},
		{`+"b"`, `"b" is not a number`, `"b" is not a number`}, {"-4.0", `"b"`, `"b"`}, {`+"a"`, `"a"`, `"b"`},
		{"+x", "x is not a number", "x is not a number"}, {"-x", `"a"`, `"b"`}, {`-"b"`, `"a"`, `"a"`},
		{"+" + late, `"a" and #inst`, `"a" and #inst`}, {`-"a"`, late, late}, {"+" + early, early, late},
	} {
		for i, acc := range []*Accumulator{&least, &greatest} {
			if v := read(table, step[0][1:]); step[0][0] == '+' {
				acc.Add(table, v)
			} else {
				acc.Remove(table, v)
			}
			switch id, err := acc.Result(table); {
			case err == nil && table.String(id) == step[i+1]:
			case err == nil || !strings.Contains(step[i+1], " ") || !strings.HasPrefix(err.Error(), step[i+1]):
				t.Fatalf("after %s, %v is %s, %v; want %s", step[0], acc.fold, table.String(id), err, step[i+1])
			}
		}
	}
}

func TestABagKeepsOnlyItsMembers(t *testing.T) {
	table, acc := NewTable(edn.Limits{}), NewAccumulator(Least)
	acc.Add(table, table.Int(0))
	for i := range int64(1000) {
		acc.Add(table, table.Int(i+1))
		acc.Remove(table, table.Int(i+1))
	}
	if id, _ := acc.Result(table); id != table.Int(0) || len(acc.bag.held) > 3 {
		t.Errorf("the least is %s, of %d held", table.String(id), len(acc.bag.held))
	}
}

func checkResult(t *testing.T, table *Table, acc *Accumulator, members []ID) {
	t.Helper()
	want := refold(table, acc.fold, members)
	id, err := acc.Result(table)
	if acc.Len() != len(members) || (want == nil) != (id < firstID) || want != nil && exactly(table.Value(id)).Cmp(want) != 0 {
		t.Fatalf("%v of %d members is %s, %v; want %v", acc.fold, len(members), table.String(id), err, want)
	}
}

func TestAFailureLeavesWithItsMember(t *testing.T) {
	table := NewTable(edn.Limits{})
	for bad, want := range map[ID]string{
		Failed: errFailedMatch.Error(), read(table, `"9"`): `"9" is not a number`, read(table, "##Inf"): "##Inf overflows the sum",
	} {
		acc := NewAccumulator(Sum)
		acc.Add(table, table.Int(3))
		acc.Add(table, bad)
		marks := table.NewMarks()
		acc.Keep(marks)
		if id, err := acc.Result(table); id != Failed || err.Error() != want || !marks.has(bad) {
			t.Errorf("got %v, want %s", err, want)
		}
		acc.Remove(table, bad)
		if id, err := acc.Result(table); id != table.Int(3) {
			t.Errorf("after removal: %s, %v", table.String(id), err)
		}
	}
}

func TestIntegerSumsDoNotAllocate(t *testing.T) {
	table := NewTable(edn.Limits{})
	large := table.Int(1 << 40)
	n := testing.AllocsPerRun(10, func() {
		acc := NewAccumulator(Sum)
		acc.Add(table, large)
		if id, _ := acc.Result(table); id != large {
			t.Error("wrong sum")
		}
	})
	if n != 0 {
		t.Errorf("%v allocations", n)
	}
}
