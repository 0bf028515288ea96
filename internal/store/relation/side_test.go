package relation

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// Two tables take the same writes, and one is read at random in between. The writer must be told the same by both.
func TestTheWriterSeesNothingOfReaders(t *testing.T) {
	history := func(seed uint64, readers bool) (seen []string) {
		writes, reads := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, 1))
		store, table, first := Store{Values: value.NewTable(edn.Limits{})}, new(Table), []int{0}
		table.Init(&store, 1, 2)
		ask := func(by Side, random *rand.Rand) string {
			switch ix := table.Indexes.On(first); random.IntN(4) {
			case 0:
				return fmt.Sprint(table.Indexes.Unindexed(by, first), table.Indexes.FanOut(by, first))
			case 1:
				return fmt.Sprint(table.Indexes.Ordered(1).Advance(by, random.IntN(60)))
			default:
				ix.Sync(by)
				return fmt.Sprint(ix.Rows(ix.BucketOf(store.Values.Int(0)), new([1]Row)))
			}
		}
		end := func(keep bool) {
			if keep {
				store.Commit()
			} else {
				store.Rollback()
			}
		}
		for range 80 {
			switch writes.IntN(8) {
			case 0:
				store.Quiesce()
			case 1:
				end(writes.IntN(2) == 0)
			case 2:
				end(true)
				var leaving []Row
				for r := range table.All() {
					if writes.IntN(6) == 0 {
						leaving = append(leaving, r)
					}
				}
				table.Remove(leaving)
			case 3, 4:
				seen = append(seen, ask(Writer, writes))
			default:
				for range 1 << writes.IntN(7) {
					table.Add([]value.ID{store.Values.Int(writes.Int64N(3)), store.Values.Int(writes.Int64N(1000))})
				}
			}
			if readers && reads.IntN(2) == 0 {
				ask(Reader, reads)
			}
		}
		return seen
	}
	for seed := range uint64(600) {
		want := history(seed, false)
		for i, got := range history(seed, true) {
			if got != want[i] {
				t.Fatalf("seed %d, question %d: the writer was told %s, and without readers %s", seed, i, got, want[i])
			}
		}
	}
}
