package tms_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/naive"
)

func TestLints(t *testing.T) {
	const birds = "(bird Robin)\n"
	for _, c := range []struct {
		name, text string
		want       []string // line:column, kind and a piece of the finding
	}{
		{"a variable used once", birds + `(implies (and (bird ?bird) (unknown (bird ?brid))) (lone ?bird))`,
			[]string{"2:1 never-fires whole body", "2:43 singleton did you mean ?bird?"}},
		{"wildcards and what is counted", `(likes A B) (implies (and (likes ?a _) (likes ?_fan ?b) (likes ?a ?b)) (p ?a))
			(implies (and (likes _ ?b) (agg/count ?n (likes ?who ?b))) (fans ?b ?n))`, nil},
		{"a slip inside an aggregate", "(likes A B)\n(implies (and (likes _ ?idol) (agg/count ?n (likes _ ?idle))) (fans ?idol ?n))\n" +
			"(implies (and (likes _ ?idol) (agg/count ?n (likes _ ?idlo))) (fans2 ?idol ?n))", []string{"3:54 singleton ?idol"}},

		{"one misspelling is one finding", birds + "(implies (brid ?x) (flies ?x))\n(implies (flies ?x) (travels ?x))",
			[]string{"2:10 undefined did you mean bird?"}},
		{"a guard reads", birds + `(exceptWhen (hurt ?x) (implies (bird ?x) (flies ?x)))`, []string{"2:13 undefined the guard never"}},
		{"a denial is not an absence", birds + "(hurt Rex)\n(implies (and (bird ?x) (not (hurt ?x))) (flies ?x))",
			[]string{"3:25 undefined (unknown (hurt ?x))"}},
		{"genl concludes", `(genl penguin bird) (genl emu bird) (disjoint emu penguin) (penguin Opus) (implies (bird ?x) (animal ?x))`, nil},
		{"symmetry starts nothing", "(symmetric near)\n(implies (near ?a ?b) (close ?a ?b))",
			[]string{"1:1 undefined has no effect", "2:10 undefined near"}},
		{"inheritance reads", "(legs dog 4) (isa pug dog)\n(transitiveInArg legs 1 isA)", []string{"2:1 undefined did you mean isa?"}},
		{"a retracted fact is not told", birds + "(implies (bird ?x) (flies ?x))\n(settle) (retract (bird Robin))", []string{"2:10 undefined bird"}},

		{"two arities", "(age A 1) (age B 2)\n(age C)", []string{"2 arity 1 argument here and 2 at test.edn:1"}},
		{"the arity of a literal", "(age A 1)\n(implies (age ?x) (born ?x))", []string{"2:10 arity age"}},

		{"a cross product", "(a 1) (b 2)\n(implies (and (a ?x) (b ?y)) (c ?x ?y))", []string{"2:1 cross-product ?x to ?y"}},
		{"a parameter", `(limit 3) (size A 5) (implies (and (size ?x ?n) (limit ?most) (> ?n ?most)) (big ?x))`, nil},
		{"a comparison of all pairs", "(size A 5) (size B 6)\n(implies (and (size ?x ?m) (size ?y ?n) (< ?m ?n)) (smaller ?x ?y))",
			[]string{"2:1 cross-product every pair"}},
		{"fallbacks", `(functional v) (host H) (usual :port 1) (usual :ttl 2) (set/default (implies (and (host ?h) (usual ?k ?x)) (v ?h ?k ?x)))`, nil},
		{"at most one", `(boss A) (nogood (and (boss ?a) (boss ?b) (not= ?a ?b)))`, nil},

		{"a parameter within a document", `(config {:limit 3 :name "a"}) (size A 5)
			(implies (and (size ?x ?n) (config {:limit ?most :name _}) (> ?n ?most)) (big ?x))`, nil},
		{"a join through patterns and each", `(pod {:name A :images [I]}) (pod {:name B :images []}) (banned I) (banned J)
			(implies (and (pod {:name ?n :images ?all}) (evaluate ?i (each ?all)) (banned ?i)) (denied [?n ?i]))`, nil},
		{"fallbacks that are built", `(functional v) (host {:name H}) (usual 1) (usual 2) (set/default (implies (and (host {:name ?h}) (usual ?x)) (v ?h [?x])))`, nil},
		{"best values", `(set/least cost) (cost A 0) (cost B 9) (road A B 1) (not (cost B 2))
			(implies (and (cost ?a ?c) (road ?a ?b ?km) (evaluate ?d (+ ?c ?km))) (cost ?b ?d)) (implies (road ?a _ _) (cost ?a 7))`, nil},

		{"a call in a head", "(pair 1 2)\n(implies (or (pair ?a ?b) (pair ?b ?a)) (total {:sum (+ ?a ?b)}))", []string{"2:54 uncalled-function write [+ ?a ?b]"}},
		{"a call in a guard's literal", "(n 1)\n(implies (and (n ?x) (unknown (n (- ?x 1)))) (first ?x))", []string{"2:34 uncalled-function does not call -"}},
		{"a call that is aggregated", "(pair 1 2)\n(implies (agg/list ?l (* ?a ?b) (pair ?a ?b)) (all ?l))", []string{"2:23 uncalled-function aggregates (* ?a ?b)"}},
		{"a misspelt call", "(p [1])\n(implies (and (p ?x) (evaluate ?y {:n (cuont ?x)})) (q ?y))", []string{"2:39 uncalled-function did you mean count?"}},
		{"an each inside a list", "(p [1])\n(implies (and (p ?x) (evaluate ?y [(each ?x) (point ?x) [cuont ?x]])) (q ?y))", []string{"2:36 uncalled-function whole expression"}},
		{"lists that are meant", `(expr (+ 1 2)) (implies (and (expr [+ ?a ?b]) (< (+ ?a ?b) 4)) (and (flipped [+ ?b ?a]) (at (point ?a ?b))))`, nil},

		{"a rule that fired once", "(n 1) (n 5) (implies (and (n ?x) (> ?x 3)) (big ?x))\n(settle) (retract (n 5))", []string{"1:13 never-fires whole body"}},
		{"rules that wait for each other", "(implies (p ?x) (q ?x))\n(implies (q ?x) (p ?x))", []string{"1:1 never-fires matches (p ?x)"}},
		{"an empty class", "(genl emu bird)\n(implies (bird ?x) (flies ?x))", []string{"2:1 never-fires matches (bird ?x)"}},
		{"a rule that adds nothing fires", birds + `(flies Robin) (not (sings Robin))
			(implies (bird ?x) (flies ?x)) (set/default (implies (bird ?x) (sings ?x)))`, nil},

		{"priorities with no rival", birds + "(set/priority 2 (implies (bird ?x) (flies ?x)))\n(set/priority 3 (tame Robin))",
			[]string{"2:1 unused-priority opposes flies", "3 unused-priority opposes tame"}},
		{"a strict rule is contradicted", "(set/default (up Db)) (set/default (serves Api)) (not (serves Api))\n(implies (up Db) (serves Api))",
			[]string{"2:1 defeated-conclusion its conclusion (serves Api) is defeated, so (up Db) must be wrong;"}},
		{"it is contradicted twice", "(set/default (a 1)) (set/default (a 2)) (set/default (b 1)) (c 1) (c 2) (nogood (d _))\n" +
			"(implies (or (and (b ?x) (c ?x) (a ?x)) (and (c ?x) (a ?x) (unknown (b ?x)))) (d ?x))",
			[]string{"2:1 defeated-conclusion (d 1) is defeated, so (b 1) or (a 1) must be wrong; likewise for 1 more conclusion;"}},
		{"a default is contradicted", "(set/default (up Db)) (not (serves Api)) (set/priority 2 (implies (up Db) (serves Api)))", nil},
		{"a rival further on", `(genl cat pet) (set/priority 3 (purrs Tom)) (implies (purrs ?x) (cat ?x)) (not (pet Rex))`, nil},
		{"a rival that was retracted", "(set/priority 3 (p)) (not (p))\n(settle) (retract (not (p)))", []string{"1 unused-priority opposes p"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := must(loaded(t, tms.Options{}, c.text).Check(t.Context(), tms.CheckOptions{})).Lints
			if !slices.EqualFunc(got, c.want, func(f tms.Finding, want string) bool {
				parts := strings.SplitN(want, " ", 3)
				return f.Position.String() == "test.edn:"+parts[0] && string(f.Kind) == parts[1] && strings.Contains(f.String(), parts[2])
			}) {
				t.Errorf("got\n%s\nwant %q", strings.Join(printed(got), "\n"), c.want)
			}
		})
	}
}

func TestLintsDoNotDependOnHistory(t *testing.T) {
	seen := map[tms.FindingKind]bool{}
	for seed := range uint64(100) {
		e, kb := must(tms.New(tms.Options{})), new(naive.KB)
		for _, text := range naive.History(seed) {
			if kb.Apply(text) == nil {
				must(e.Apply(t.Context(), tms.TellFrom(tms.Text("history", text))))
			}
		}
		// Both engines come to be told the same premises, at the same places.
		premises := strings.Join(kb.Premises(), "\n")
		must(e.Apply(t.Context(), tms.RetractFrom(tms.Text("history", premises))))
		must(e.Apply(t.Context(), tms.TellFrom(tms.Text("test.edn", premises))))
		want := must(loaded(t, tms.Options{}, premises).Check(t.Context(), tms.CheckOptions{})).Lints
		if same(t, must(e.Check(t.Context(), tms.CheckOptions{})).Lints, want); t.Failed() {
			t.Fatal("seed", seed)
		}
		for _, f := range want {
			seen[f.Kind] = true
		}
	}
	if !seen[tms.LintNeverFires] || !seen[tms.LintUndefined] || !seen[tms.LintUnusedPriority] || !seen[tms.LintDefeatedConclusion] {
		t.Errorf("the worlds had only %v", seen)
	}
}

func TestCheckCountsProblemsBeyondThoseItLists(t *testing.T) {
	text := "(set/default (d)) (not (d))\n"
	for i := range 12 {
		text += fmt.Sprintf("(p%d) (not (p%[1]d))\n", i)
	}
	c := must(loaded(t, tms.Options{}, text).Check(t.Context(), tms.CheckOptions{}))
	if c.Sound() || c.Conflicts != 12 || len(c.Problems) != 11 || c.Problems[0].Position.Line != 2 || c.Problems[10].Explanation != nil {
		t.Errorf("%d conflicts give\n%s", c.Conflicts, strings.Join(printed(c.Problems), "\n"))
	}
}

func TestTheExampleIsFreeOfLint(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), tms.File("testdata/facts.edn")))
	same(t, printed(must(e.Check(t.Context(), tms.CheckOptions{})).Lints), nil)
}
