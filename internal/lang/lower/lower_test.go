package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// auditor is a gate for a program that is never run.
type auditor struct{ chain.Gate }

func (auditor) Audit(jtms.Node) bool { return true }

func newInstaller(t *testing.T) *Installer {
	p := chain.NewProgram(value.NewTable(edn.Limits{}), limit.Limits{}, nil)
	c := chain.NewChainer(p, auditor{}, 1)
	c.Runner.Begin(t.Context())
	return NewInstaller(p, c)
}

func install(t *testing.T, in *Installer, text string) []Cycle {
	t.Helper()
	forms, err := edn.Parse(text, edn.Limits{})
	for i := 0; i < len(forms) && err == nil; i++ {
		var f rule.Form
		if err = rule.Check(&forms[i], &rule.Options{}, &f); err == nil {
			edit(in, &f)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	cycles, err := in.Install(func(relation.SourceID) string { return "test" })
	if err != nil {
		t.Fatal(err)
	}
	return cycles
}

func edit(in *Installer, f *rule.Form) {
	if f.Kind != rule.Fact {
		in.Edit(0, f)
		return
	}
	var ids []value.ID
	for i := range f.Atom.Items {
		ids = append(ids, in.p.Values.Intern(&f.Atom.Items[i]))
	}
	rel := in.p.Relation(in.p.Predicate(ids[0]), len(ids)-1, f.Denied)
	if row, _ := rel.Add(ids[1:]); f.Retract {
		in.p.Facts.Untell(rel, row)
	} else {
		in.p.Facts.Tell(rel, row, relation.NewPremise(f.Strength, 0, 1))
	}
	if row, _ := rel.Find(ids[1:]); f.Declaration != rule.NoDeclaration {
		in.Redeclare(f, rel.Node(row))
	}
}

// rules lists the compiled rules, but for those of the taxonomy itself, as head<-reads.
func rules(in *Installer) string {
	name := func(rel *chain.Relation) string {
		if rel.Role != chain.Sentences {
			return [...]string{chain.Grounds: "ground", chain.Links: "link", chain.Undercuts: "cut", chain.Demands: "demand", chain.Results: "result", chain.Failures: "failure", chain.Nogoods: "nogood"}[rel.Role]
		}
		return map[bool]string{true: "-"}[rel.Denied] + in.p.Values.String(rel.Predicate.Name)
	}
	var all []string
	for r := range in.p.Rules() {
		var reads []string
		for _, rel := range r.Reads {
			reads = append(reads, name(rel))
		}
		if r.Premise != in.taxonomy {
			all = append(all, name(r.Head)+"<-"+strings.Join(reads, ","))
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestWhatEachConstructBecomes(t *testing.T) {
	for text, want := range map[string]string{
		"(implies (or (a ?x) (b ?x)) (and (c ?x) (d ?x)))":          "c<-a c<-b d<-a d<-b",
		"(implies (and (a ?x) (unknown (b ?x))) (c ?x))":            "c<-a,b",
		"(implies (and (a ?x) (agg/count ?n (b ?x _))) (c ?x ?n))":  "c<-a,result demand<-a failure<-a,result result<-demand",
		"(nogood (and (a ?x) (< ?x 3)))":                            "failure<-a nogood<-a",
		"(a 1) (not (a 2))":                                         "nogood<-a,-a",
		"(genl a b) (a 1) (a 1 2)":                                  "b<-a b<-a",
		"(symmetric a) (a 1) (a 1 2)":                               "a<-a",
		"(transitive a) (implies (b ?x ?y) (a ?x ?y))":              "a<-b a<-link,a ground<-b link<-ground,a",
		"(disjoint a b) (a 1)":                                      "nogood<-a,b",
		"(functional a) (a) (a 1 2)":                                "nogood<-a,a",
		"(irreflexive a) (asymmetric a) (antiTransitive a) (a 1 2)": "nogood<-a nogood<-a,a nogood<-a,a,a",
		"(transitiveInArg a 1 r) (a 1)":                             "a<-link,r a<-link,r,cut cut<--a cut<--a cut<--a,r cut<--a,r cut<-cut,cut link<-ground,a nogood<-a,-a",
	} {
		in := newInstaller(t)
		install(t, in, text)
		if got := rules(in); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestEveryDeclarationLeavesNoRuleBehind(t *testing.T) {
	for d := rule.Genl; d <= rule.AntiTransitive; d++ {
		declaration := fmt.Sprintf("(%s %s)", d, []string{1: "a", 2: "a b", 3: "a 1 b"}[d.Arity()])
		for _, committed := range []bool{true, false} {
			in := newInstaller(t)
			install(t, in, "(a 1 2) (not (a 3 4)) (implies (c ?x ?y) (a ?x ?y))")
			in.p.Commit()
			in.End(true)
			before := rules(in)
			install(t, in, declaration)
			if rules(in) == before {
				t.Errorf("%s added no rule", declaration)
			}
			if committed {
				in.p.Commit()
				in.End(true)
				install(t, in, "(retract "+declaration+")")
			} else {
				in.p.Rollback()
				in.End(false)
			}
			if got := rules(in); got != before {
				t.Errorf("%s, committed %t: the rules are %s, want %s", declaration, committed, got, before)
			}
		}
	}
}

func TestDeclarationsGiveEdgesBeforeTheyHaveRules(t *testing.T) {
	const guarded = "(implies (and (c ?x) (unknown (a ?x))) (b ?x))"
	for text, cyclic := range map[string]bool{"(genl c b)": false, "(genl b a)": true, "(disjoint a b)": true, "(transitiveInArg a 1 b)": true, "(symmetric a)": false} {
		if got := len(install(t, newInstaller(t), guarded+text)) > 0; got != cyclic {
			t.Errorf("with %s: a cycle %t, want %t", text, got, cyclic)
		}
	}
}
