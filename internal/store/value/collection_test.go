package value

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

// nested returns a value whose keys and members are chosen to print in another order than their texts have.
func nested(random *rand.Rand, depth int) edn.Value {
	scalars := mustParse(`["a" "a b" "a!" "a\"" "a\n" "aé" "a\u202e" "" a ab :a :a/b 1 10 2 -1 1.0 1.5M nil true \a #inst "2020-01-01"]`).Items
	if depth == 0 || random.IntN(3) == 0 {
		return scalars[random.IntN(len(scalars))]
	}
	v := edn.Value{Kind: [...]edn.Kind{edn.List, edn.Vector, edn.Map, edn.Set, edn.Tagged}[random.IntN(5)]}
	if v.Kind == edn.Tagged {
		v.Text, v.Items = "my/tag", []edn.Value{nested(random, depth-1)}
		return v
	}
	for range random.IntN(6) {
		longer := v
		if longer.Items = append(longer.Items, nested(random, depth-1)); v.Kind == edn.Map {
			longer.Items = append(longer.Items, nested(random, depth-1))
		}
		if longer.CheckMembers() == nil {
			v = longer
		}
	}
	return v
}

func TestACollectionHasOneIDAndPrintsAsTheReaderDoes(t *testing.T) {
	random, table, ids := rand.New(rand.NewPCG(1, 0)), NewTable(edn.Limits{}), map[string]ID{}
	for range 3000 {
		v := nested(random, 3)
		text, id := string(edn.AppendValue(nil, &v)), table.Intern(&v)
		if known, ok := ids[text]; ok && known != id || table.String(id) != text || !edn.Equal(new(table.Value(id)), &v) || read(table.Overlay(), text) != id {
			t.Fatalf("%s is interned as %d, which prints as %s", text, id, table.String(id))
		}
		ids[text] = id
	}
}

func TestEveryKeyOfALargeMapIsFound(t *testing.T) {
	table, m := NewTable(edn.Limits{}), edn.Value{Kind: edn.Map}
	for i := range 500 {
		m.Items = append(m.Items, mustParse(fmt.Sprintf([...]string{`"k %d"`, ":k%d", "%d", "[%d]"}[i%4], i)), edn.NewInt(int64(i)))
	}
	id := table.Intern(&m)
	for i := range 500 {
		if got := table.Get(id, table.Intern(&m.Items[2*i])); got != table.Int(int64(i)) {
			t.Errorf("%s has the value %s", m.Items[2*i], table.String(got))
		}
	}
	if got := table.Get(id, table.Int(3)); got != None {
		t.Errorf("a missing key has the value %s", table.String(got))
	}
}

func TestASweepKeepsThePartsOfWhatItKeeps(t *testing.T) {
	const text = `{:a (x {"a text that is long" #{y}})}`
	table := NewTable(edn.Limits{})
	read(table, `[gone {x "another text that is long"}]`)
	id, marks := read(table, text), table.NewMarks()
	marks.Keep(id)
	table.Sweep(marks)
	if table.Len() != 8 || table.String(id) != text || read(table, text) != id {
		t.Errorf("%d values are left, and the one that was kept is %s", table.Len(), table.String(id))
	}
}

func TestSharingCannotTakeAValuePastTheLimits(t *testing.T) {
	for copies, want := range map[int]error{1: ErrTooDeep, 2: ErrTooLarge} {
		table := NewTable(edn.Limits{})
		v, err := table.Int(1), error(nil)
		for steps := 0; err == nil && steps < 2000; steps++ {
			v, err = table.Apply(MakeList, []ID{v, v}[:copies])
		}
		if !errors.Is(err, want) {
			t.Errorf("nesting %d copies ends in %v", copies, err)
		}
	}
}

func TestALargeMapIsInTheOrderThatItPrintsIn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, others := range [][]edn.Value{nil, {edn.NewInt(7), {Kind: edn.Symbol, Text: "lib/a"}, edn.NewVector()}} {
		m, seen := edn.Value{Kind: edn.Map}, map[string]bool{}
		for len(seen) < 2000 {
			text := "lib/"
			for range random.IntN(14) {
				text += []string{"a", "a", "a", "a", "b", " ", "!", "\"", "\n", "é", "~"}[random.IntN(11)]
			}
			if !seen[text] {
				seen[text], m.Items = true, append(m.Items, edn.NewString(text), edn.NewInt(int64(len(seen))))
			}
		}
		for _, key := range others {
			m.Items = append(m.Items, key, edn.Value{})
		}
		table, keys, ids := NewTable(edn.Limits{}), new(Keys), make([]ID, 2)
		keys.Append([]edn.Value{new(edn.Packer).Pack(new(edn.Batch), &m), m})
		table.InternAll(ids, keys, 0)
		if ids[0] != ids[1] || table.String(ids[0]) != m.String() {
			t.Errorf("the ids are %v, and the first prints as %s", ids, table.Brief(ids[0]))
		}
	}
}
