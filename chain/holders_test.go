package chain

import (
	"fmt"
	"slices"
	gotest "testing" // the package has a constant of that name

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

func TestARowThatKeepsComingBackIsListedTwiceAtTheMost(t *gotest.T) {
	p := NewProgram(value.NewTable(0), Limits{}, nil)
	h, args := p.currentHolders(), []value.ID{p.Values.Int(1)}
	types := make([]*Relation, 100)
	for i := range types {
		name := edn.Value{Kind: edn.Symbol, Text: fmt.Sprint("type", i)}
		types[i] = p.Relation(p.Predicate(p.Values.Intern(&name)), 1, false)
	}
	for range 20 {
		for _, rel := range types {
			row, _ := rel.Add(args)
			h.add(rel, row)
		}
	}
	listed := slices.Sorted(h.of(args))
	if entries, distinct := len(listed), len(slices.Compact(listed)); distinct != len(types) || entries > 2*distinct {
		t.Errorf("%d types have %d entries, for %d of them", len(types), entries, distinct)
	}
}
