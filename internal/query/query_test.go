package query_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/load"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/settle"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func newBase() *kb.Base {
	return kb.New(&kb.Config{Reading: edn.Limits{}.OrDefault(), Settling: settle.Options{Threads: 2}})
}

func tell(t *testing.T, k *kb.Base, p kb.Plan, text string) (kb.Outcome, error) {
	return load.Target{Base: k}.Transact(t.Context(), p, []load.Edit{{Input: new(load.Text(text))}}, nil)
}

func reader(t *testing.T, text string) (*kb.Reader, func(string) *query.Query) {
	k := newBase()
	must(tell(t, k, kb.Plan{}, text))
	r := must(kb.View{Base: k}.Borrow(t.Context()))
	t.Cleanup(r.Release)
	return r, func(body string) *query.Query {
		return must(query.New(&must(edn.Parse(body, k.Reading))[0], &k.Checking, nil))
	}
}

func TestEachGoalCountsDistinctAnswers(t *testing.T) {
	r, body := reader(t, "(p 1 a) (p 1 b) (p 2 a) (p nil a) (set/default (q 2)) (set/default (q 3)) (set/default (not (q 3)))")
	for text, want := range map[string][3]int{ // answers, those in doubt, and failures
		"(p ?x ?y)":               {4, 0, 0},
		"(p ?x _)":                {3, 0, 0},
		"(q ?x)":                  {2, 1, 0},
		"(or (p ?x a) (q ?x))":    {4, 1, 0},
		"(and (p ?x _) (> ?x 1))": {1, 0, 1},
	} {
		q := body(text)
		for _, goal := range []query.Goal{query.Count, query.All} {
			found := must(r.Search(q, nil, goal))
			if got := [3]int{found.Count, found.InDoubt, found.Failed}; got != want || goal == query.All && len(found.Cells) != want[0]*len(q.Names) {
				t.Errorf("%s for goal %d: got %v in %d cells, want %v", text, goal, got, len(found.Cells), want)
			}
		}
	}
	for text, want := range map[string]int{"(p ?x ?y)": 1, "(q 3)": 0} {
		if got := must(r.Search(body(text), nil, query.First)).Count; got != want {
			t.Errorf("%s has %d first firm answers", text, got)
		}
	}
}

func TestASurveyShowsTheRareFirst(t *testing.T) {
	r, _ := reader(t, "(p 1) (p 2) (p 3) (q 1) (set/default (not (q 1)))")
	counts, sample := r.Survey(3)
	if got := fmt.Sprint(counts[belief.Defeated], counts[belief.Firm], r.Beliefs.Briefs(sample)); got != "1 4 [(not (q 1)) (p 1) (q 1)]" {
		t.Errorf("got %s", got)
	}
}

type word string

func (w word) String() string { return string(w) }

func TestRowsAreOrderedColumnByColumn(t *testing.T) {
	number := func(w word) (value.Number, bool) {
		if n, err := strconv.ParseUint(string(w), 10, 63); err == nil {
			return value.NumberOf(edn.Int, n, "")
		}
		return value.Number{}, false
	}
	values, cells := []word{"b", "10", "a", "9"}, []value.ID{0, 0, 1, 0, 2, 1, 3, 2, 2, 3}
	if got := query.Order(t.Context(), 5, cells, values, number); !slices.Equal(got, []uint32{3, 1, 4, 2, 0}) {
		t.Errorf("got %v", got)
	}
}
