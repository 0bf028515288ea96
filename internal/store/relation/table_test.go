package relation

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// model is a table's plain twin.
type model map[string]Row

func (m model) check(table *Table, indexes []*Index, by Side) error {
	if table.Len() != len(m) || table.store.Rows() != len(m) {
		return fmt.Errorf("%d rows, and %d in the store, want %d", table.Len(), table.store.Rows(), len(m))
	}
	for r := range table.All() {
		found, ok := table.Find(table.Args(r))
		if want, known := m[Key(table.Args(r))]; !known || want != r || !ok || found != r {
			return fmt.Errorf("row %d, %v, is found at %d and wanted at %d", r, table.Args(r), found, want)
		}
		if _, back := table.store.Locate(table.Node(r)); back != r {
			return fmt.Errorf("the node of row %d leads to row %d", r, back)
		}
	}
	for _, ix := range indexes {
		ix.Sync(by)
		want := map[string][]Row{}
		key := func(r Row) (key []value.ID) {
			for _, column := range ix.columns {
				key = append(key, table.Args(r)[column])
			}
			return key
		}
		for r := range table.All() {
			want[Key(key(r))] = append(want[Key(key(r))], r)
		}
		for k, rows := range want {
			got := slices.Sorted(slices.Values(ix.Rows(ix.Bucket(key(rows[0])), new([1]Row))))
			if got = slices.DeleteFunc(got, func(r Row) bool { return Key(key(r)) != k }); !slices.Equal(got, rows) {
				return fmt.Errorf("the index on %v has %v for %v, want %v", ix.columns, got, key(rows[0]), rows)
			}
		}
	}
	return nil
}

func TestTablesAgreeWithAMap(t *testing.T) {
	for seed := range uint64(36) {
		random := rand.New(rand.NewPCG(seed, 0))
		arity := int(seed % 4)
		var store Store
		var table Table
		table.Init(&store, 1, arity)
		var indexes []*Index
		for _, columns := range [][]int{{0}, {1}, {0, 2}} {
			if arity > max(1, columns[len(columns)-1]) {
				indexes = append(indexes, table.Indexes.On(columns))
			}
		}
		kept := model{}
		for round := range 10 {
			// Ranges of every density, so that key maps change form both ways.
			spread, count := []int{5, 300, 1 << 30}[random.IntN(3)], []int{3, 200, 9000}[random.IntN(3)]
			args, rows, added := make([]value.ID, count*arity), make([]Row, count), make([]bool, count)
			for i := range args {
				args[i] = value.ID(2 + random.IntN([]int{spread, 40}[i%max(arity, 1)%2]))
			}
			table.FindAll(args, rows, added)
			for i, found := range added {
				if want, had := kept[Key(args[i*arity:(i+1)*arity])]; found != had || had && rows[i] != want {
					t.Fatalf("seed %d: found is %t at row %d, want %t at %d", seed, found, rows[i], had, want)
				}
			}
			table.AddAll(args, rows, added)
			now := maps.Clone(kept)
			for i, r := range rows {
				key := Key(args[i*arity : (i+1)*arity])
				if _, had := now[key]; had == added[i] || added[i] && table.Told(r) != (Premise{}) {
					t.Fatalf("seed %d: added is %t for a row that was there: %t", seed, added[i], had)
				}
				now[key] = r
				table.Tell(r, NewPremise(jtms.Default, 1, 1))
			}
			if err := now.check(&table, indexes[:random.IntN(len(indexes)+1)], Side(len(now)%2)); err != nil {
				t.Fatalf("seed %d, round %d: %v", seed, round, err)
			}
			if random.IntN(3) == 0 {
				store.Rollback()
			} else {
				kept = now
				leaving := slices.DeleteFunc(slices.Collect(table.All()), func(Row) bool { return random.IntN(9) >= 1+round })
				for _, r := range leaving {
					table.Tell(r, Premise{})
				}
				for r := range table.Premises() {
					store.Net.Believe(table.Node(r), jtms.Default, jtms.Support{Informant: 1})
				}
				for _, r := range leaving {
					store.Net.Lapse(table.Node(r))
					delete(kept, Key(table.Args(r)))
				}
				if store.Commit(); round%3 == 2 {
					table.Purge()
				} else {
					table.Remove(append(leaving, leaving[:len(leaving)/8]...))
				}
			}
			if err := kept.check(&table, indexes[:random.IntN(len(indexes)+1)], Side(len(kept)%2)); err != nil {
				t.Fatalf("seed %d, after round %d: %v", seed, round, err)
			}
		}
	}
}

func TestFanOutSeesSkew(t *testing.T) {
	var store Store
	var table Table
	table.Init(&store, 1, 2)
	for i := range value.ID(10000) {
		table.Add([]value.ID{2 + i*(i%2), 2 + i}) // half of the rows share their first value
	}
	if crowded, unique := table.Indexes.FanOut(Reader, []int{0}), table.Indexes.FanOut(Reader, []int{1}); crowded < 1500 || crowded > 4000 || unique != 1 {
		t.Errorf("fan-outs are %v and %v, want about 2,500 and 1", crowded, unique)
	}
}
