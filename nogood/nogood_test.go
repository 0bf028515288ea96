package nogood_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
	"github.com/tms/tms/settle"
)

type world struct {
	*chain.Program
	reader *join.Runner
}

func load(t *testing.T, text string) world {
	t.Helper()
	values, err := edn.Parse(text, edn.Limits{})
	forms := make([]rule.Form, len(values))
	for i := 0; i < len(values) && err == nil; i++ {
		err = rule.Check(&values[i], &rule.Options{}, &forms[i])
	}
	e := settle.New(settle.Options{})
	e.Begin(t.Context())
	if err := cmp.Or(err, e.Apply(0, forms), e.Settle()); err != nil {
		t.Fatal(err)
	}
	e.Commit()
	w := world{e.Program, e.Program.NewReader()}
	w.reader.Begin(t.Context())
	return w
}

// names returns the predicate and first argument of each sentence, sorted.
func (w world) names(nodes ...jtms.Node) string {
	var names []string
	for _, n := range nodes {
		rel, row := w.Locate(n)
		names = append(names, map[bool]string{true: "-"}[rel.Denied]+w.Values.String(rel.Predicate.Name)+w.Values.String(rel.Args(row)[0]))
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (w world) node(predicate string) jtms.Node {
	return w.FindRelation(w.Values.Lookup(&edn.Value{Kind: edn.Symbol, Text: predicate}), 1, false).Node(0)
}

func TestStandingNogoodsComeOnceEach(t *testing.T) {
	for text, c := range map[string]struct {
		members             string
		inherited           bool
		dilemmas, conflicts int
	}{
		"(a 1) (not (a 1))": {"-a1 a1", false, 0, 1},
		"(set/default (a 1)) (set/default (b 1)) (disjoint a b) (nogood (and (b ?x) (a ?x)))": {"a1 b1", false, 1, 0},
		"(functional a) (a 1) (a 2) (a 3) (nogood (and (a 1) (a 2)))":                         {"a1 a2 a3", false, 0, 3},
		"(transitiveInArg a 1 r) (r 2 1) (a 1) (not (a 2))":                                   {"-a2 a2", true, 0, 1},
	} {
		w := load(t, text)
		standing := slices.Collect(nogood.Standing(w.Program))
		if len(standing) != 1 || w.names(standing[0].Members...) != c.members || standing[0].OpposesInheritance(w.Program) != c.inherited {
			t.Errorf("%s: got %v, want %s (against inheritance: %v)", text, standing, c.members, c.inherited)
			continue
		}
		if dilemmas, conflicts := nogood.Count(w.Program, w.reader); dilemmas != c.dilemmas || conflicts != c.conflicts {
			t.Errorf("%s: %d dilemmas and %d conflicts, want %d and %d", text, dilemmas, conflicts, c.dilemmas, c.conflicts)
		}
		if rel, row := w.Locate(standing[0].Members[0]); !nogood.Contested(w.reader, rel, row) {
			t.Errorf("%s: a member is not contested", text)
		}
	}
}

func TestADefeatRecordsItsWinnersAndReachesSubtypes(t *testing.T) {
	w := load(t, "(genl sub a) (set/default (sub 1)) (b 1) (set/priority 2 (c 1)) (nogood (and (a ?x) (b ?x) (c ?x))) (set/default (sub 2))")
	defeat := nogood.Recorded(w.Program, w.node("sub"))
	if got := w.names(defeat.Winners()...); got != "b1 c1" || defeat.Genl() == jtms.None {
		t.Errorf("the winners are %q, and the genl belief %d", got, defeat.Genl())
	}
	if got := w.names(slices.Collect(nogood.Losers(w.Program, w.reader, w.node("b")))...); got != "sub1" {
		t.Errorf("the losers are %q, want sub1", got)
	}
	if standing := slices.Collect(nogood.Standing(w.Program)); len(standing) > 0 {
		t.Errorf("%v stands, though it has a loser", standing)
	}
}
