package tms_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
)

var tablePremises = []string{
	"(implies (and (p ?a ?b) (unknown (q ?a))) (r ?b))", "(implies (and (q ?a) (p _ ?a)) (not (r ?a)))", "(implies (and (p ?a ?b ?c) (= ?a ?c)) (r ?b))",
	"(implies (agg/sum ?n ?b (p _ ?b)) (s ?n))", "(implies (agg/count ?n (q _)) (c ?n))", "(implies (p a [1]) (r 1))", "(implies (q) (r a))",
	"(nogood (and (q ?a) (p ?a _)))", "(genl q p)", "(transitive p)", "(disjoint q r)", "(transitiveInArg q 1 p)", "(transitiveInArg q 3 p)",
	"(q a)", `(q "c")`, "(q false)", "(p c 1.0)", "(set/schema (q [q :any]))", "(set/schema (p [x :symbol] [q :number]))",
}

// randomTable returns a small table whose cells are easily taken for one another.
func randomTable(random *rand.Rand) string {
	cells := []string{"a", "b", "1", "2", "3", "01", "1.0", "1.10", "1.1", "FALSE", ""}
	header := []string{"x", "q", "z"}[:1+random.IntN(3)]
	random.Shuffle(len(header), func(i, j int) { header[i], header[j] = header[j], header[i] })
	rows := []string{strings.Join(header, ",")}
	for range random.IntN(5) {
		row := make([]string, len(header)+random.IntN(20)/19)
		for i := range row {
			row[i] = cells[random.IntN(len(cells))]
		}
		rows = append(rows, strings.Join(row, ","))
	}
	return strings.Join(rows[random.IntN(5)/4:], "\n")
}

func TestNoTableIsReadByThePlaceOfItsRules(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 1500
	for range rounds {
		var rules string
		for range 1 + random.IntN(3) {
			rules += tablePremises[random.IntN(len(tablePremises))]
		}
		inputs, story := []tms.Input{tms.Text("rules.edn", rules)}, rules
		for i := range 1 + random.IntN(2) {
			name, text := fmt.Sprint(i, "/", []string{"p", "q"}[random.IntN(2)], ".csv"), randomTable(random)
			o := tms.InputOptions{Ragged: random.IntN(3) == 0, NoHeader: random.IntN(8) == 0}
			inputs, story = append(inputs, tms.Text(name, text).With(o)), fmt.Sprintf("%s\n%s %q %+v", story, name, text, o)
		}
		first, last := must(tms.New(tms.Options{})), must(tms.New(tms.Options{}))
		_, firstErr := first.Load(t.Context(), inputs...)
		_, lastErr := last.Load(t.Context(), slices.Concat(inputs[1:], inputs[:1])...)
		if (firstErr == nil) != (lastErr == nil) || !slices.Equal(dump(t, first.View), dump(t, last.View)) {
			t.Fatalf("%s\nwith the rules first: %v\nwith them last: %v", story, firstErr, lastErr)
		}
		if firstErr == nil {
			accepted++
		}
	}
	if accepted < rounds/5 || accepted > rounds*4/5 {
		t.Errorf("%d of %d loads were accepted, so the test says little", accepted, rounds)
	}
}
