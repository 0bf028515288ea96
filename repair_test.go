package tms_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/invariants"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

const (
	// gates compute their outputs, and an adder also either input.
	gates = `(functional value)
(implies (and (multiplier ?g ?x ?y ?z) (ok ?g) (value ?x ?a) (value ?y ?b) (evaluate ?c (* ?a ?b))) (value ?z ?c))
(implies (and (adder ?g ?x ?y ?z) (ok ?g) (value ?x ?a) (value ?y ?b) (evaluate ?c (+ ?a ?b))) (value ?z ?c))
(implies (and (adder ?g ?x ?y ?z) (ok ?g) (value ?z ?c) (value ?x ?a) (evaluate ?b (- ?c ?a))) (value ?y ?b))
(implies (and (adder ?g ?x ?y ?z) (ok ?g) (value ?z ?c) (value ?y ?b) (evaluate ?a (- ?c ?b))) (value ?x ?a))
`
	// polybox is the circuit of de Kleer and Williams, Diagnosing Multiple Faults, 1987.
	polybox = gates + `(multiplier M1 A C X) (multiplier M2 B D Y) (multiplier M3 C E Z) (adder A1 X Y F) (adder A2 Y Z G)
(set/default (ok M1)) (set/default (ok M2)) (set/default (ok M3)) (set/default (ok A1)) (set/default (ok A2))
(value A 3) (value B 2) (value C 2) (value D 3) (value E 3) (value F 10) (value G 12)`

	// In pickRules, A clashes with B through one consequence, and with C through another.
	pickRules = `(set/name a-p (implies (pick A) (p))) (implies (pick B) (not (p)))
(implies (pick A) (q)) (implies (pick C) (not (q)))
`
	threePicks = pickRules + `(set/default (pick A)) (set/default (pick B)) (set/default (pick C))`

	readers = `(implies (and (member ?u ?g) (grant ?g ?d) (unknown (suspended ?u))) (reads ?u ?d))
(grant staff wiki) (grant admins wiki) (grant admins payroll) (member Bob staff) (member Bob admins) (member Cy staff) (suspended Cy)`
)

func suspecting(suspects ...string) tms.DiagnoseOptions {
	return tms.DiagnoseOptions{Suspects: suspects}
}

func reads(user string) tms.Sentence { return tms.Atom("reads", tms.Symbol(user), tms.Symbol("wiki")) }

// waysOf returns each answer as its tellings after +, and its retractions after -.
func waysOf(found explain.Ways) []string {
	return seq.Map(found.Answers, func(w explain.Way) string {
		return strings.Join(slices.Concat(seq.Map(w.Tell, func(s string) string { return "+" + s }), seq.Map(w.Retract, func(s string) string { return "-" + s })), " ")
	})
}

func TestDiagnose(t *testing.T) {
	for name, c := range map[string]struct {
		text     string
		suspects []string
		want     [][]string
	}{
		"the circuit":             {polybox, nil, [][]string{{"(ok A1)"}, {"(ok M1)"}, {"(ok A2)", "(ok M2)"}, {"(ok M2)", "(ok M3)"}}},
		"three picks":             {threePicks, nil, [][]string{{"(pick A)"}, {"(pick B)", "(pick C)"}}},
		"nothing is wrong":        {pickRules + "(set/default (pick A))", nil, [][]string{{}}},
		"no suspect is to blame":  {threePicks + "(r) (not (r))", nil, nil},
		"a default rule may lose": {"(set/default (implies (a) (b))) (set/default (a)) (not (b))", nil, [][]string{{}}},
		"a tie of one key": {
			"(functional size) (set/default (size K 1)) (set/default (size K 2)) (set/default (size K 3))", nil,
			[][]string{{"(size K 1)", "(size K 2)"}, {"(size K 1)", "(size K 3)"}, {"(size K 2)", "(size K 3)"}},
		},
		"a tie with a certain value": {
			"(functional size) (set/default (size K 1)) (size K 2) (set/default (size K 3))", nil, [][]string{{"(size K 1)", "(size K 3)"}},
		},
		"the strongest class is given up last": {
			pickRules + "(set/priority 2 (pick A)) (set/priority 1 (pick B)) (set/default (pick C))", nil, [][]string{{"(pick B)", "(pick C)"}, {"(pick A)"}},
		},
		"certain facts as suspects": {pickRules + "(pick A) (pick B) (pick C)", []string{"(pick B)", "(pick C)"}, [][]string{{"(pick B)", "(pick C)"}}},
		"rules as suspects":         {pickRules + "(pick A) (pick B)", []string{"a-p", "(pick B)"}, [][]string{{"(pick B)"}, {"a-p"}}},
		"rules by their line":       {pickRules + "(pick A) (pick C)", []string{"test.edn:2"}, [][]string{{"test.edn:2"}, {"test.edn:2"}}},
		"a retraction opens a guard": {
			"(set/default (a)) (set/default (b)) (not (a)) (implies (and (b) (unknown (a))) (c)) (not (c))", nil, [][]string{{"(a)", "(b)"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := loaded(t, tms.Options{}, c.text)
			before, found := dump(t, e.View), must(e.Diagnose(t.Context(), suspecting(c.suspects...)))
			same(t, givenUp(found), c.want)
			same(t, found.Complete, true)
			same(t, dump(t, e.View), before)
			for _, d := range found.Diagnoses {
				mended := must(e.With(t.Context(), tms.TellFrom(tms.Text("pasted", d.Edit))))
				s := must(mended.Summary(t.Context()))
				same(t, [2]int{s.Conflicts, s.Dilemmas}, [2]int{})
				mended.Close()
			}
		})
	}
}

func TestADiagnosisCitesItsConflictsAndAnObservation(t *testing.T) {
	found := must(loaded(t, tms.Options{}, polybox).Diagnose(t.Context(), tms.DiagnoseOptions{}))
	for _, d := range found.Diagnoses {
		for i, suspect := range formsOf(d.GiveUp) {
			if behind := formsOf(d.Ends[i].Suspects.Items); !slices.Contains(behind, suspect) || d.Ends[i].Rule.Form != "(functional value)" {
				t.Errorf("%s ends a conflict of %s under %s", suspect, behind, d.Ends[i].Rule.Form)
			}
		}
	}
	same(t, formsOf(found.Clashes[0].Suspects.Items), []string{"(ok A1)", "(ok M1)", "(ok M2)"})
	same(t, found.Observation, &explain.Observation{Sentence: "(value X ?value)", Predictions: []explain.Prediction{
		{Sentence: "(value X 6)", Diagnoses: []int{1, 3, 4}}, {Sentence: "(value X 4)", Diagnoses: []int{2}},
	}})
}

// Two adders of the same inputs that disagree compute new values for ever.
func TestATrialThatWouldNeverEndIsAConflict(t *testing.T) {
	e := loaded(t, tms.Options{Limits: tms.Limits{Beliefs: 1000}}, gates+`(adder A0 A B X) (adder A1 X Y F) (adder A2 X Y G)
(value A 1) (value B 2) (value F 10) (set/default (ok A0)) (set/default (ok A1)) (set/default (ok A2))`)
	symptom, before := tms.Tell("(value G 11)"), dump(t, e.View)
	found := must(e.Diagnose(t.Context(), tms.DiagnoseOptions{Symptoms: []tms.Edit{symptom}}))
	same(t, dump(t, e.View), before)
	_, err := e.With(t.Context(), symptom)
	same(t, as[*tms.LimitError](t, err).Limit, "Beliefs")
	same(t, givenUp(found), [][]string{{"(ok A0)"}, {"(ok A1)"}, {"(ok A2)"}})
	same(t, found.Complete, true)
}

func TestHow(t *testing.T) {
	members, suspensions := []string{"(member _ _)"}, []string{"(suspended _)"}
	for name, c := range map[string]struct {
		text string
		wish tms.Sentence
		tms.HowOptions
		want []string
	}{
		"it is so already":             {readers, reads("Bob"), tms.HowOptions{}, []string{""}},
		"by telling":                   {readers, reads("Ann"), tms.HowOptions{MayTell: members}, []string{"+(member Ann admins)", "+(member Ann staff)"}},
		"by retracting":                {readers, reads("Cy"), tms.HowOptions{MayTell: members, MayRetract: suspensions}, []string{"-(suspended Cy)"}},
		"no way":                       {readers, reads("Cy"), tms.HowOptions{MayTell: members}, nil},
		"not, fewest first":            {readers, reads("Bob"), tms.HowOptions{Not: true, MayTell: suspensions, MayRetract: members}, []string{"+(suspended Bob)", "-(member Bob admins) -(member Bob staff)"}},
		"no new conflict":              {readers + "(not (member Ann admins))", reads("Ann"), tms.HowOptions{MayTell: members}, []string{"+(member Ann staff)"}},
		"an old conflict":              {readers + "(r) (not (r))", reads("Cy"), tms.HowOptions{MayRetract: suspensions}, []string{"-(suspended Cy)"}},
		"a value that a rule asks for": {"(implies (mode fast) (go))", tms.Atom("go"), tms.HowOptions{}, []string{"+(mode fast)"}},
		"one that it tests for":        {"(implies (and (mode ?m) (or (= ?m fast) (= safe ?m))) (go))", tms.Atom("go"), tms.HowOptions{}, []string{"+(mode fast)", "+(mode safe)"}},
		"a map that it asks for":       {`(implies (and (svc ?n) (pod {:name ?n})) (go)) (svc "db")`, tms.Atom("go"), tms.HowOptions{MayTell: []string{"(pod _)"}}, []string{`+(pod {:name "db"})`}},
		"genl is no written rule":      {"(genl cat pet) (implies (pet Tom) (go))", tms.Atom("go"), tms.HowOptions{}, []string{"+(cat Tom)", "+(pet Tom)"}},
		"likely, retracted, unusual": {
			"(implies (tag ?x) (go)) (implies (and (on) (unknown (off))) (go)) (implies (key K) (go)) (on) (off) (other Z)", tms.Atom("go"),
			tms.HowOptions{MayTell: []string{"(tag _)", "(key _)"}, MayRetract: []string{"(off)"}}, []string{"+(key K)", "-(off)", "+(tag Z)"},
		},
		"a schema": {
			`(set/schema (badge [id :int])) (implies (badge ?id) (go)) (other 7) (other "7") (other Seven)`, tms.Atom("go"), tms.HowOptions{}, []string{"+(badge 7)"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := loaded(t, tms.Options{}, c.text)
			before, found := dump(t, e.View), must(e.How(t.Context(), c.wish, c.HowOptions))
			same(t, waysOf(found), c.want)
			same(t, found.Complete, true)
			same(t, dump(t, e.View), before)
			for _, way := range found.Answers {
				after := must(e.With(t.Context(), tms.TellFrom(tms.Text("pasted", way.Edit))))
				same(t, after.Holds(c.wish), !c.Not)
				after.Close()
			}
		})
	}
}

func TestHowBuildsCollectionsAndDoesNotClaimToHaveThemAll(t *testing.T) {
	for _, c := range []struct{ text, mayTell, want string }{
		{"(implies (and (n ?n) (pod {:name ?n :root true})) (go))", "(pod {:name ?n :root true})", "+(pod {:name Db :root true})"},
		{"(implies (and (n ?n) (unknown (pod {:name ?n}))) (idle)) (implies (unknown (idle)) (go))", "(pod {:name _})", "+(pod {:name Db})"},
		{"(implies (pod _) (go))", "(pod [?first & ?rest])", "+(pod (Db))"},
	} {
		found := must(loaded(t, tms.Options{}, c.text+" (n Db)").How(t.Context(), tms.Atom("go"), tms.HowOptions{MayTell: []string{c.mayTell}}))
		same(t, waysOf(found), []string{c.want})
		same(t, found.Untried, []string{"(pod _)"})
		same(t, found.Complete, false)
	}
}

func TestEditsThatComputeWithoutEndAreNoAnswer(t *testing.T) {
	for _, text := range []string{
		"(implies (and (a) (n ?x) (evaluate ?y (+ ?x 1))) (n ?y)) (n 0)",
		"(set/least d) (implies (and (a) (d K ?x) (evaluate ?y (+ ?x -1))) (d K ?y)) (d K 0)",
	} {
		e := loaded(t, tms.Options{Limits: tms.Limits{Steps: 50}}, text+" (implies (a) (go)) (implies (b) (go))")
		found := must(e.How(t.Context(), tms.Atom("go"), tms.HowOptions{}))
		same(t, waysOf(found), []string{"+(b)"})
		same(t, found.Unsettled, []string{"(a)"})
		same(t, found.Complete, false)
	}
}

func TestHowSaysWhatElseWouldChange(t *testing.T) {
	e := loaded(t, tms.Options{}, readers+`(implies (and (person ?u) (unknown (member ?u admins))) (cheap ?u)) (person Ann)
(set/default (calm)) (set/default (implies (member Ann admins) (not (calm))))`)
	same(t, must(e.How(t.Context(), reads("Ann"), tms.HowOptions{MayTell: []string{"(member Ann _)"}})).String(), `1. tell (member Ann admins)
   · also gains (reads Ann payroll)
   · also loses (cheap Ann)
   · also doubts (calm)
   · also doubts (not (calm))

2. tell (member Ann staff)
   · changes nothing else

there is no other way
`)
}

func TestALongWayIsPrintedWhole(t *testing.T) {
	needs := strings.Join(seq.Times(8, func(i int) string { return fmt.Sprintf("(step %d)", i) }), " ")
	text := must(loaded(t, tms.Options{}, "(implies (and "+needs+") (go))").How(t.Context(), tms.Atom("go"), tms.HowOptions{})).String()
	if !strings.Contains(text, "and 2 more") || !strings.Contains(text, "   (step 7)\n") {
		t.Error(text)
	}
}

func TestSets(t *testing.T) {
	const paths = "(transitive road) (road A B) (road B D) (road A D) (road A C) (road X Y) (implies (road A D) (go)) "
	for name, c := range map[string]struct {
		text string
		want [][]string
	}{
		"smallest first":          {paths, [][]string{{"(road A D)"}, {"(road A B)", "(road B D)"}}},
		"no belief":               {"(set/default (go)) (not (go))", nil},
		"no fact is needed":       {"(genl a b) (implies (genl a b) (go)) (a X)", [][]string{{}}},
		"a blocker is left out":   {"(implies (a) (go)) (implies (and (b) (unknown (c))) (go)) (a) (b) (c)", [][]string{{"(a)"}, {"(b)"}}},
		"a tie is not sufficient": {"(set/default (implies (a) (go))) (set/default (implies (a) (not (go)))) (implies (b) (go)) (a) (b)", [][]string{{"(b)"}}},
	} {
		t.Run(name, func(t *testing.T) {
			found := must(loaded(t, tms.Options{}, c.text).Sets(t.Context(), tms.Atom("go"), tms.SetsOptions{}))
			same(t, seq.Map(found.Sets, formsOf), c.want)
			same(t, found.Complete, true)
		})
	}
}

func TestTheOnlySetIsTheSmallest(t *testing.T) {
	if invariants.Shrink > 1 {
		t.Skip(conesProveNothing)
	}
	text := "(implies (and (reach ?a) (edge ?a ?b)) (reach ?b)) (reach 0)"
	for i := range 300 { // enough for the search to stall
		text += fmt.Sprintf(" (edge %d %d)", i, i+1)
	}
	end := must(tms.ParseSentence("(reach 300)"))
	found := must(loaded(t, tms.Options{}, text).Sets(t.Context(), end, tms.SetsOptions{Search: tms.Search{Budget: 2 * time.Minute}}))
	same(t, []int{len(found.Sets), found.Unordered}, []int{1, 0})
	same(t, found.Complete, true)
}

const conesProveNothing = "the tag makes nearly every cut a cone, which cannot show that a set is minimal"

// The sets for the far corner of a grid are its 70 paths, which cuts alone take many seconds to find.
func TestSetsThatAreReadOffProofs(t *testing.T) {
	if invariants.Shrink > 1 {
		t.Skip(conesProveNothing)
	}
	const rules = "(implies (start ?a) (reach ?a)) (implies (and (reach ?a) (edge ?a ?b)) (reach ?b)) "
	text := rules + "(start 0)"
	for i := range 25 {
		if i%5 < 4 {
			text += fmt.Sprintf(" (edge %d %d)", i, i+1)
		}
		if i < 20 {
			text += fmt.Sprintf(" (edge %d %d)", i, i+5)
		}
	}
	corner := must(tms.ParseSentence("(reach 24)"))
	found := must(loaded(t, tms.Options{}, text).Sets(t.Context(), corner, tms.SetsOptions{Search: tms.Search{Limit: 40, Budget: 2 * time.Minute}}))
	distinct := map[string]bool{}
	for _, set := range found.Sets {
		facts := strings.Join(formsOf(set), " ")
		if distinct[facts] = true; len(set) != 9 || !loaded(t, tms.Options{}, rules+facts).Holds(corner) {
			t.Errorf("%s is no path", facts)
		}
	}
	same(t, []int{len(distinct), found.Unordered}, []int{40, 40})
	same(t, strings.HasSuffix(found.String(), "from number 1 on, the sets are minimal but may not be the smallest\n"), true)
}

func TestEditsInAContextChangeOnlyThatContext(t *testing.T) {
	const text = pickRules + "(set/default (pick A)) (set/in shop (set/default (pick B))) " + readers + "(set/in shop (suspended Ann))"
	paste := func(edit string) tms.View {
		e := loaded(t, tms.Options{}, text)
		root := dump(t, e.View)
		must(e.Transact(t.Context(), tms.TellFrom(tms.Text("pasted", edit))))
		same(t, dump(t, e.View), root)
		return e.In("shop")
	}
	shop := paste("")
	found := must(shop.Diagnose(t.Context(), suspecting("(pick _)", "a-p")))
	same(t, givenUp(found), [][]string{{"(pick A)"}, {"(pick B)"}, {"a-p"}})
	same(t, found.Diagnoses[1].GiveUp[0].Place.Context, "shop")
	for _, d := range found.Diagnoses {
		same(t, must(paste(d.Edit).Summary(t.Context())).Dilemmas, 0)
	}
	ways := must(shop.How(t.Context(), reads("Ann"), tms.HowOptions{MayTell: []string{"(member _ staff)"}, MayRetract: []string{"(suspended _)"}}))
	same(t, waysOf(ways), []string{"+(member Ann staff) -(suspended Ann)"})
	same(t, paste(ways.Answers[0].Edit).Holds(reads("Ann")), true)
}

// eachSearch has the three questions, for an engine that has loaded [searched].
// Each passes its answers to found, and returns how many it has.
var eachSearch = map[string]func(context.Context, tms.View, tms.Search, func() error) (int, explain.Coverage, error){
	"diagnose": func(ctx context.Context, v tms.View, s tms.Search, found func() error) (int, explain.Coverage, error) {
		d, err := v.Diagnose(ctx, tms.DiagnoseOptions{Search: s, Found: func(explain.Diagnosis) error { return found() }})
		return len(d.Diagnoses), d.Coverage, err
	},
	"how": func(ctx context.Context, v tms.View, s tms.Search, found func() error) (int, explain.Coverage, error) {
		w, err := v.How(ctx, tms.Atom("far"), tms.HowOptions{Search: s, Found: func(explain.Way) error { return found() }})
		return len(w.Answers), w.Coverage, err
	},
	"sets": func(ctx context.Context, v tms.View, s tms.Search, found func() error) (int, explain.Coverage, error) {
		sets, err := v.Sets(ctx, tms.Atom("near"), tms.SetsOptions{Search: s, Found: func([]explain.Premise) error { return found() }})
		return len(sets.Sets), sets.Coverage, err
	},
}

// searched gives each of the searches two answers of one edit, and two of two.
const searched = polybox + `(implies (or (k 1) (k 2) (and (k 3) (k 4)) (and (k 5) (k 6))) (far))
(implies (or (n 1) (n 2) (and (n 3) (n 4)) (and (n 5) (n 6))) (near)) (n 1) (n 2) (n 3) (n 4) (n 5) (n 6)`

func TestTheBoundsOfASearch(t *testing.T) {
	e := loaded(t, tms.Options{}, searched)
	for name, search := range eachSearch {
		for _, c := range []struct {
			tms.Search
			answers int
			want    explain.Coverage
		}{
			{tms.Search{}, 4, explain.Coverage{Complete: true}},
			{tms.Search{Limit: -1}, 4, explain.Coverage{Complete: true}},
			{tms.Search{Limit: 4}, 4, explain.Coverage{Complete: true}},
			{tms.Search{Limit: 3}, 3, explain.Coverage{Limited: true}},
			{tms.Search{Least: true}, 2, explain.Coverage{Limited: true, AllLeast: true}},
			{tms.Search{Least: true, Limit: 1}, 1, explain.Coverage{Limited: true}},
			{tms.Search{Budget: -1}, 0, explain.Coverage{OutOfTime: true}},
		} {
			streamed := 0
			answers, got, err := search(t.Context(), e.View, c.Search, func() error { streamed++; return nil })
			if !got.Complete && got.AtLeast > 2 {
				t.Errorf("%s with %+v: an answer of two edits is left, and not only of %d", name, c.Search, got.AtLeast)
			}
			if got.Trials, got.AtLeast = 0, 0; err != nil || answers != c.answers || streamed != answers || fmt.Sprint(got) != fmt.Sprint(c.want) {
				t.Errorf("%s with %+v: %d answers, %d streamed, %+v, %v", name, c.Search, answers, streamed, got, err)
			}
		}
	}
}

func TestASearchIsEndedByItsCallerAndKeepsNothing(t *testing.T) {
	e, enough := loaded(t, tms.Options{}, searched), errors.New("enough")
	before := dump(t, e.View)
	for name, search := range eachSearch {
		calls := 0
		if _, _, err := search(t.Context(), e.View, tms.Search{}, func() error { calls++; return enough }); !errors.Is(err, enough) || calls != 1 {
			t.Errorf("%s: %d calls, and %v", name, calls, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		for _, when := range []string{"during", "before"} {
			if answers, _, err := search(ctx, e.View, tms.Search{}, func() error { cancel(); return nil }); !errors.Is(err, context.Canceled) || answers != 0 {
				t.Errorf("%s, cancelled %s: %d answers, and %v", name, when, answers, err)
			}
		}
		cancel()
		same(t, dump(t, e.View), before)
	}
}

func TestASearchDoesNotSeeOrHoldUpAWrite(t *testing.T) {
	for name, search := range eachSearch {
		e := loaded(t, tms.Options{Shared: true}, searched)
		answers, coverage, err := search(t.Context(), e.View, tms.Search{}, func() error {
			_, err := e.Apply(t.Context(), tms.Retract("(value F 10) (n 6)"), tms.Tell("(k 1)"))
			return err
		})
		if err != nil || answers != 4 || !coverage.Complete {
			t.Errorf("%s: %d answers, %+v, %v", name, answers, coverage, err)
		}
	}
}

func TestASearchIsChargedToResolution(t *testing.T) {
	for name, search := range eachSearch {
		e, now := loaded(t, tms.Options{}, searched), int64(0)
		e.StartProfile(profile.Options{Clock: func() int64 { now++; return now }})
		_, _, err := search(t.Context(), e.View, tms.Search{}, func() error { return nil })
		report := e.StopProfile()
		if run := report.Run; err != nil || run[profile.Resolution] == 0 || run[profile.Chaining] != 0 || run.Total() != report.Wall || report.Time.Count != 0 {
			t.Errorf("%s: the run is %v, with %d settles: %v", name, run, report.Time.Count, err)
		}
	}
}

func TestBadSuspectsAndPatternsAreRefused(t *testing.T) {
	e := loaded(t, tms.Options{}, threePicks)
	for suspect, want := range map[string]string{
		"(pik _)": "did you mean pick?", "(pick D)": "no told fact matches", "(p)": "only what is told", "a-q": "did you mean a-p?", "": "no rule is named",
	} {
		_, err := e.Diagnose(t.Context(), suspecting("(pick A)", suspect))
		fails(t, as[*tms.RefusalError](t, err), want)
		same(t, errors.Is(err, tms.ErrNoSuchSuspect), true)
	}
	for pattern, want := range map[string]string{
		"(pick _": "never closed", "(and (pick _))": "reserved word", "(pick A) (pick B)": "a second form", "(pick $1)": "has no argument",
	} {
		_, suspect := e.Diagnose(t.Context(), suspecting(pattern))
		_, tell := e.How(t.Context(), tms.Atom("p"), tms.HowOptions{MayTell: []string{pattern}})
		_, retract := e.How(t.Context(), tms.Atom("p"), tms.HowOptions{MayRetract: []string{pattern}})
		for source, err := range map[string]error{"suspect": suspect, "may-tell": tell, "may-retract": retract} {
			fails(t, err, want)
			same(t, as[*tms.RefusalError](t, err).Faults[0].Position.Source, source)
		}
	}
	_, err := e.How(t.Context(), tms.Atom("p"), tms.HowOptions{MayTell: []string{"(genl _ _)"}})
	fails(t, err, "cannot hold the variable")
}

func TestControlCharactersInAnAnswerStayText(t *testing.T) {
	e := must(tms.New(tms.Options{}))
	must(e.Load(t.Context(), tms.Text("a\x1b[2J\n.edn", `(set/default (say "\u001b[2J\u009b\n")) (set/default (loud))
(implies (and (say ?s) (loud)) (heard ?s)) (implies (say ?s) (said ?s)) (implies (heard _) (noise)) (not (noise)) (implies (said _) (go))`)))
	for _, text := range []string{
		must(e.Diagnose(t.Context(), tms.DiagnoseOptions{})).String(),
		must(e.How(t.Context(), tms.Atom("go"), tms.HowOptions{Not: true})).String(),
		must(e.Sets(t.Context(), tms.Atom("go"), tms.SetsOptions{})).String(),
	} {
		if strings.ContainsAny(text, "\x1b\u009b") || strings.Contains(text, "\n.edn") || !strings.Contains(text, `(say "\u001b[2J`) {
			t.Errorf("%q", text)
		}
	}
}
