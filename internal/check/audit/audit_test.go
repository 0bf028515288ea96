package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/settle"
)

// load settles some files, each given as its name and its text, and returns what they showed.
func load(t *testing.T, e *settle.Engine, files ...string) (inputs []Input) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	e.Begin(t.Context())
	for file := range slices.Chunk(files, 2) {
		source, err := input.Open(file[0], strings.NewReader(file[1]), input.Options{})
		check(err)
		id, err := e.Source(file[0])
		check(err)
		var b edn.Batch
		for err = source.Fill(&b); !errors.Is(err, io.EOF); err = source.Fill(&b) {
			check(err)
			forms := make([]rule.Form, len(b.Forms))
			for i := range forms {
				check(rule.Check(&b.Forms[i], &rule.Options{}, &forms[i]))
			}
			check(e.Apply(id, forms))
		}
		inputs = append(inputs, Input{Name: file[0], IsFile: true, Summary: source.Summary()})
	}
	check(e.Settle())
	e.Commit()
	return inputs
}

func TestPartnersFollowRulesAndDeclarations(t *testing.T) {
	for rules, want := range map[string]string{
		"(implies (and (p ?x _) (unknown (q ?x))) (r ?x))":                      "q/1#0",
		"(implies (p ?x _) (r ?x)) (implies (s _ ?x) (q ?x)) (disjoint q r)":    "q/1#0 s/2#1",
		"(genl p g) (genl s q) (nogood (and (g ?x _) (q ?y) (= ?x ?y)))":        "q/1#0 s/1#0",
		"(symmetric p) (nogood (and (p _ ?x) (q ?x)))":                          "q/1#0",
		"(implies (and (p ?x _) (evaluate ?y (+ ?x 1))) (r ?y)) (disjoint r q)": "",
		"(transitive p)":                 "p/2#1",
		"(irreflexive p)":                "p/2#1",
		"(asymmetric p)":                 "p/2#1",
		"(antiTransitive p)":             "p/2#1",
		"(functional p)":                 "",
		"(transitiveInArg p 1 q)":        "q/2#1",
		"(transitiveInArgInverse p 1 q)": "q/2#0",
		"(transitiveInArg p 2 q)":        "",
	} {
		e := settle.New(settle.Options{})
		load(t, e, "rules.edn", rules)
		var got []string
		for _, with := range newGraph(e.Beliefs).partners(column{signature{name: "p", arity: 2}, 0}).columns {
			if !with.denied { // every column meets its denial
				got = append(got, fmt.Sprintf("%s/%d#%d", with.name, with.arity, with.index))
			}
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s joins the first column of p with %v; want %q", rules, got, want)
		}
	}
}

// Each table is checked against rules that come later, by the auditor that read it and by one that recalls it.
func TestARecalledTableIsCheckedAsAKeptOne(t *testing.T) {
	const sum = "(implies (agg/sum ?n ?x (p _ ?x)) (total ?n))"
	for _, c := range []struct{ table, rules, want string }{
		{"who,n\nann,1\nbo,5", sum, ""},
		{"who,n\nann,1\nann,1", sum, "p.csv:3 this row repeats p.csv:2"},
		{"who,n\nann,1\nbo,2\nall,3", sum, "p.csv:4 in column n this last row is the sum"},
		{"who,n\nann,1", "(implies (p ?x) (q ?x))", "p.csv:1 this table has 2 columns"},
		{"ann\nbo", `(q "ann") (nogood (and (p ?x) (q ?x)))`, "p.csv:1 this row was not read as data"},
		{"who\nann", "(q ann) (implies (and (q ?x) (unknown (p ?x))) (r ?x))", `p.csv:2 the rule at rules.edn:1 joins "ann" here with ann`},
	} {
		e := settle.New(settle.Options{})
		var kept, recalled Auditor
		inputs := load(t, e, "p.csv", c.table)
		recalled.Recall("p.csv", Describe(inputs)[0])
		kept.Keep(kept.Check(t.Context(), e.Beliefs, inputs, false))
		inputs = load(t, e, "rules.edn", c.rules)
		for _, a := range []*Auditor{&kept, &recalled} {
			got := ""
			for _, f := range a.Check(t.Context(), e.Beliefs, inputs, true).Faults {
				got += f.String() + " " + f.Message
			}
			if !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
				t.Errorf("%q under %s gives %q; want %s", c.table, c.rules, got, cmp.Or(c.want, "no fault"))
			}
		}
	}
}
