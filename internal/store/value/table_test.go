package value

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func read(t *Table, text string) ID { return t.Intern(new(mustParse(text))) }

func symbol(i int) *edn.Value { return &edn.Value{Kind: edn.Symbol, Text: fmt.Sprint("s", i)} }

func TestEqualValuesAloneShareAnID(t *testing.T) {
	groups := [][]string{
		{"nil"}, {"false"}, {"true"}, {"0"}, {"1", "1N"}, {"1.0"}, {"1M", "1.00M"}, {"1/2"}, {"0.0", "-0.0"}, {"##NaN"},
		{"1073741823"}, {"1073741824"}, {"-1073741824"}, {"-1073741825"}, {"99999999999999999999"},
		{"a"}, {":a"}, {`"a"`}, {`\a`}, {"97"}, {`""`}, {`"[1 2]"`}, {`#inst "2020-01-01T00:00:00Z"`}, {"#my/tag 1"},
		{"[1 2]", "(1 2)"}, {"(a 2)", "[a 2]"}, {"#{1 2}", "#{2 1}"}, {"{:a 1 :b 2}", "{:b 2 :a 1}"},
		{`"` + strings.Repeat("x", 2*maxChunk) + `"`},
	}
	table, seen := NewTable(edn.Limits{}), map[ID]bool{}
	for _, group := range groups {
		id := read(table, group[0])
		if seen[id] {
			t.Errorf("%.20s has the id of another value", group[0])
		}
		seen[id] = true
		for _, text := range group {
			v, back := mustParse(text), table.Value(id)
			if table.Lookup(&v) != id || !edn.Equal(&v, &back) || table.String(id) != v.String() || table.Kind(id) != back.Kind {
				t.Errorf("%.20s came back as %.20s", text, table.String(id))
			}
		}
		if want := group[0] != "nil" && group[0] != "false"; table.Truthy(id) != want {
			t.Errorf("Truthy(%.20s) is not %v", group[0], want)
		}
	}
}

func TestTextsOfEveryLengthStayApart(t *testing.T) {
	table, seen := NewTable(edn.Limits{}), map[ID]string{}
	for n := range 2 * longestShort {
		for at := -1; at < n; at++ {
			text := make([]byte, n) // zeros, which are also what pads a short key
			if at >= 0 {
				text[at] = 0xff
			}
			id := table.Intern(&edn.Value{Kind: edn.String, Text: string(text)})
			if other, ok := seen[id]; ok || table.Value(id).Text != string(text) {
				t.Fatalf("%q came back as %q, and has the id of %q", text, table.Value(id).Text, other)
			}
			seen[id] = string(text)
		}
	}
}

func TestCollidingHashesStayApart(t *testing.T) {
	table := NewTable(edn.Limits{})
	table.rehash(64) // a rehash would part them
	for round := range 2 {
		for i := range 100 {
			k := key{kind: edn.String, text: fmt.Sprintf("%*d", i%2*20, i)}
			p := k.pack()
			if p.long() {
				p.high &^= 1<<32 - 1
			}
			id := table.find(p, k.text, 63)
			if round == 0 && id == None {
				id = table.add(p, k.text, 63)
			}
			if id != firstID+ID(i) {
				t.Fatalf("string %d has id %d", i, id)
			}
		}
	}
}

func TestManyAtOnceAreAsOneAfterAnother(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	one, all := NewTable(edn.Limits{}), NewTable(edn.Limits{ValueBytes: 0})
	for round := range 6 {
		var vs []edn.Value
		for i := round * 10_000; i < round*10_000+20_000; i++ {
			n := i/2 + rng.IntN(20)
			vs = append(vs, [...]edn.Value{
				*symbol(n), *symbol(n % 7), edn.NewInt(rng.Int64N(1 << 31)), {}, edn.NewString(fmt.Sprint("a text that is long ", n)),
				edn.NewVector(*symbol(n % 50)),
			}[rng.IntN(6)])
		}
		var keys Keys
		keys.Append(vs)
		ids := make([]ID, len(vs)-round)
		all.LookupAll(ids, &keys, round)
		for i, id := range ids {
			if want := one.Lookup(&vs[round+i]); all.String(id) != one.String(want) {
				t.Fatalf("round %d: %v is found as %d, not %d", round, vs[round+i], id, want)
			}
		}
		all.InternAll(ids, &keys, round)
		for i, id := range ids {
			if want := one.Intern(&vs[round+i]); all.String(id) != one.String(want) || id != all.Lookup(&vs[round+i]) {
				t.Fatalf("round %d: %v is interned as %d, not %d", round, vs[round+i], id, want)
			}
		}
		for _, table := range []*Table{one, all} {
			if marks := table.NewMarks(); round%2 == 1 {
				for i := range vs[len(vs)-3:] {
					marks.Keep(table.Lookup(&vs[len(vs)-1-i]))
				}
				table.Sweep(marks)
			}
		}
	}
}

func TestAnOverlayLeavesTheBaseAlone(t *testing.T) {
	base := NewTable(edn.Limits{})
	a := read(base, "a")
	over := base.Overlay()
	b := read(over, "b")
	if read(over, "a") != a || b != 1<<30 || base.Len() != 1 {
		t.Fatal("an id is wrong, or the base changed")
	}
	kept := over.Value(b)
	_, failure := over.Test(Less, b, over.Int(1))
	next := symbol(1)
	if n := testing.AllocsPerRun(10, func() { over.Reset(); over.Intern(next); over.Lookup(next) }); n != 0 {
		t.Errorf("reusing an overlay allocates %v times", n)
	}
	if kept.Text != "b" || failure.Error() != "b is not a number" || over.Lookup(&kept) != None {
		t.Errorf("after Reset: %v, %v", kept, failure)
	}
}

func TestSweepKeepsIDsAndBoundsMemory(t *testing.T) {
	table, kept := NewTable(edn.Limits{}), map[ID]int{}
	for round := range 50 {
		for i := round * 1000; i < (round+1)*1000; i++ {
			if id := table.Intern(symbol(i)); i%300 == 0 {
				kept[id] = i
			}
		}
		marks := table.NewMarks()
		for id := range kept {
			marks.Keep(id, None, Failed, table.Int(-1))
		}
		table.Sweep(marks)
		for id, i := range kept {
			if table.Lookup(symbol(i)) != id || table.String(id) != symbol(i).Text {
				t.Fatalf("round %d lost symbol %d", round, i)
			}
		}
		if table.Len() != len(kept) || table.bound() > 1200 || table.Bytes() > 64<<10 || table.Lookup(symbol(1)) != None {
			t.Fatalf("round %d: %d values, cap %d, %d bytes", round, table.Len(), table.bound(), table.Bytes())
		}
	}
}

func BenchmarkInternAMillion(b *testing.B) {
	vs := make([]*edn.Value, 1_000_000)
	for i := range vs {
		vs[i] = symbol(i)
	}
	var keys Keys
	for _, v := range vs {
		keys.Append([]edn.Value{*v})
	}
	ids := make([]ID, len(vs))
	run := func(name string, load func(*Table)) {
		b.Run(name, func(b *testing.B) {
			var table *Table
			for b.Loop() {
				table = NewTable(edn.Limits{})
				load(table)
			}
			b.ReportMetric(float64(table.Bytes())/float64(len(vs)), "B/value")
		})
	}
	run("batch", func(t *Table) { t.InternAll(ids, &keys, 0) })
	run("single", func(t *Table) {
		for i, v := range vs {
			ids[i] = t.Intern(v)
		}
	})
}

func mustParse(text string) edn.Value {
	v, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		panic(err)
	}
	return v[0]
}
