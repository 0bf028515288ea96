package ruleindex

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// crowd indexes the first literal of a hundred bodies, over the tables has and person. Row i of each is about i.
func crowd(t *testing.T, body string, routes *tuning.Switches) (*Index[int], *relation.Table) {
	t.Helper()
	store := &relation.Store{Values: value.NewTable(edn.Limits{})}
	tables := map[string]*relation.Table{"has": new(relation.Table), "person": new(relation.Table)}
	tables["has"].Init(store, 0, 2)
	tables["person"].Init(store, 1, 1)
	ix, first := new(Index[int]), (*relation.Table)(nil)
	for i := range 100 {
		n := store.Values.Int(int64(i))
		tables["has"].Add([]value.ID{n, n})
		tables["person"].Add([]value.ID{n})
		forms, err := edn.Parse(fmt.Sprintf("(implies "+body+" (ok ?x))", i), edn.Limits{})
		var f rule.Form
		if err != nil || rule.Check(&forms[0], &rule.Options{}, &f) != nil {
			t.Fatalf("%s is no body", body)
		}
		b := join.NewBuilder(len(f.Rule.Vars), join.Scope{Values: store.Values, Intern: true, Table: func(l *rule.Literal) *relation.Table { return tables[l.Pred.Text] }})
		b.Items(f.Rule.Branches[0])
		q := b.Finish()
		ix.Add(i, &q, 0, routes)
		first = q.Tables[0]
	}
	return ix, first
}

func TestARowFindsThePlacesThatItFits(t *testing.T) {
	const shared = "(and (person ?x) (has ?x %d))"
	for name, c := range map[string]struct {
		body   string
		routes *tuning.Switches
		others int // places that are found for every row
	}{
		"by its own constant":     {"(has ?x %d)", nil, 0},
		"by a sibling's constant": {shared, new(tuning.Switches), tuning.WorthRouting},
		"with no routes":          {shared, &tuning.Switches{Off: tuning.SiblingRoutes}, 100},
	} {
		ix, table := crowd(t, c.body, c.routes)
		rows, found := []relation.Row{90, 40, 70}, []int(nil)
		ix.Fitting(table, rows, func(place int) bool { return place != 70 }, func(place int, fit Fit) bool {
			if found = append(found, place); place >= c.others && (len(fit.Rows) != 1 || int(fit.Rows[0]) != place || rows[fit.Index(0)] != fit.Rows[0]) {
				t.Errorf("%s: place %d fits the rows %v", name, place, fit.Rows)
			}
			return true
		})
		var want []int
		for place := range 100 {
			if place != 70 && (place < c.others || place == 40 || place == 90) {
				want = append(want, place)
			}
		}
		if !slices.Equal(found, want) {
			t.Errorf("%s: found %v, want %v", name, found, want)
		}
	}
}
