package plan

import (
	"slices"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// chain returns the body (0 a b) (1 b c), and its tables, which are empty.
func chain() (*Body, []*relation.Table, func(at, rows, keys int)) {
	store := &relation.Store{Values: value.NewTable(edn.Limits{})}
	tables := []*relation.Table{new(relation.Table), new(relation.Table)}
	for i, t := range tables {
		t.Init(store, relation.TableID(i), 2)
	}
	b := &Body{Regs: make([]value.ID, 3), Literals: []Atom{{Args: []Reg{0, 1}}, {Args: []Reg{1, 2}}}, Head: []Reg{0, 2}, Projects: true}
	b.Seal()
	return b, tables, func(at, rows, keys int) {
		for i := range rows {
			tables[at].Add([]value.ID{store.Values.Int(int64(i % keys)), store.Values.Int(int64(i))})
		}
		tables[at].Gain(tables[at].Len()-tables[at].Census().Believed, jtms.Monotonic)
	}
}

func accesses(p *Plan) (ways []Access) {
	for s := p.Start.Next; s != nil; s = s.Next {
		ways = append(ways, s.Access)
	}
	return ways
}

func TestAPlanProbesWhatIsBound(t *testing.T) {
	b, tables, fill := chain()
	fill(0, 1000, 1000)
	fill(1, 1000, 1000)
	for e, want := range map[Entry][]Access{FromNothing: {Scanning, Probing}, 0: {Probing}, FromHead: {Probing, LookingUp}} {
		if got := accesses(b.Plan(tables, e, relation.Writer)); !slices.Equal(got, want) {
			t.Errorf("entry %d: the steps are %v, want %v", e, got, want)
		}
	}
}

func TestAPlanIsMadeAgainOnceATableHasDoubled(t *testing.T) {
	b, tables, fill := chain()
	fill(0, 1000, 1000)
	fill(1, 1000, 100)
	first := b.Plan(tables, FromHead, relation.Writer)
	if fill(1, 1500, 100); b.Plan(tables, FromHead, relation.Writer) != first {
		t.Error("half as many rows again made a new plan")
	}
	if fill(1, 3000, 100); b.Plan(tables, FromHead, relation.Writer) == first {
		t.Error("three times the rows made no new plan")
	}
}
