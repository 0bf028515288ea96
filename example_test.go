package tms_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/tms/tms"
)

func Example() {
	ctx := context.Background()
	e, err := tms.New(tms.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = e.Load(ctx, tms.Text("birds.edn", `
		(genl penguin bird)
		(set/default (implies (bird ?x) (flies ?x)))
		(implies (penguin ?x) (not (flies ?x)))
		(bird Robin) (bird Opus)`))
	if err != nil {
		log.Fatal(err)
	}
	opus := tms.Symbol("Opus")
	fmt.Println(e.Holds(tms.Atom("flies", opus)))

	out, err := e.Transact(ctx, tms.Tell("(penguin $1)", opus))
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range out.Changes {
		fmt.Println(change)
	}

	answers, err := e.Find(ctx, "(flies ?who)")
	if err != nil {
		log.Fatal(err)
	}
	for answer := range answers.Firm() {
		fmt.Println(answer.Get("?who"), "flies")
	}
	// Output:
	// true
	// (flies Opus): believed → defeated
	// (not (flies Opus)): absent → believed
	// (penguin Opus): absent → believed
	// Robin flies
}

// A service checks its policy once, and gives each request an engine of its own.
func ExampleCompile() {
	ctx := context.Background()
	policy, err := tms.Compile(ctx, tms.Options{}, tms.Text("policy.edn", `
		(exceptWhen (suspended ?user)
		  (implies (and (member ?user ?team) (owns ?team ?doc)) (canRead ?user ?doc)))
		(owns "search" "index.md") (owns "billing" "rates.md")`))
	if err != nil {
		log.Fatal(err)
	}
	readable, err := policy.NewQuery("(canRead ?user ?doc)", "?user")
	if err != nil {
		log.Fatal(err)
	}

	e, err := policy.New(ctx, tms.Tell("(member $1 $2)", "ann", "search"))
	if err != nil {
		log.Fatal(err)
	}
	answers, err := e.Query(ctx, readable, "ann")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tms.Collect[string](answers))
	// Output: [index.md] <nil>
}

// Two sources disagree, so what follows from either is not firm.
func ExampleAnswers_Marked() {
	ctx := context.Background()
	e, _ := tms.New(tms.Options{DefaultFacts: true})
	_, err := e.Apply(ctx, tms.Tell(`
		(functional port) (port api 443) (port db 5432) (port db 6432)
		(implies (port _ ?n) (open ?n))`))
	if err != nil {
		log.Fatal(err)
	}
	answers, err := e.Find(ctx, "(open ?n)")
	if err != nil {
		log.Fatal(err)
	}
	if err := answers.Sort(ctx); err != nil {
		log.Fatal(err)
	}
	for status, answer := range answers.Marked() {
		fmt.Println(answer.At(0), status)
	}
	// Output:
	// 443 believed
	// 5432 doubtful
	// 6432 doubtful
}

func ExampleAtomOf() {
	type Server struct {
		Name  string `tms:",symbol"`
		Cores int
	}
	ctx := context.Background()
	e, _ := tms.New(tms.Options{})
	for _, s := range []Server{{"small", 2}, {"large", 64}} {
		fact, err := tms.AtomOf("server", s)
		if err != nil {
			log.Fatal(err)
		}
		if _, err := e.Apply(ctx, tms.TellFacts(fact)); err != nil {
			log.Fatal(err)
		}
	}
	answers, err := e.Find(ctx, "(and (server ?name ?cores) (> ?cores $1))", 8)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tms.Collect[Server](answers))
	// Output: [{large 64}] <nil>
}

func ExampleView_Subscribe() {
	ctx := context.Background()
	e, _ := tms.New(tms.Options{})
	alarms, err := e.Subscribe(ctx, 1000, "(alarm _)")
	if err != nil {
		log.Fatal(err)
	}
	_, err = e.Apply(ctx, tms.Tell("(implies (and (heat ?room ?c) (> ?c 40)) (alarm ?room)) (heat Lab 55) (heat Hall 20)"))
	if err != nil {
		log.Fatal(err)
	}
	update, err := alarms.Next(ctx)
	alarms.Close()
	fmt.Println(update.Version, update.Changes, err)
	// Output: 1 [(alarm Lab): absent → believed] <nil>
}

func ExampleFunc() {
	domain := func(args ...tms.Value) (tms.Value, error) {
		address, _ := args[0].Text()
		if _, host, ok := strings.Cut(address, "@"); ok {
			return tms.String(host), nil
		}
		return tms.Value{}, errors.New("there is no @")
	}
	ctx := context.Background()
	e, _ := tms.New(tms.Options{Funcs: map[string]tms.Func{"domain": domain}})
	_, err := e.Load(ctx, tms.Text("mail.edn",
		`(implies (and (mail ?who ?a) (evaluate ?d (domain ?a))) (at ?who ?d)) (mail Ann "ann@example.org") (mail Bo "bo")`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(e.Holds(tms.Atom("at", tms.Symbol("Ann"), tms.String("example.org"))))
	fmt.Println(e.Failures(ctx, 10))
	// Output:
	// true
	// [mail.edn:1:1: (evaluate ?d (domain ?a)) failed on (mail Bo "bo"): domain: there is no @] <nil>
}

func ExampleStopError() {
	e, _ := tms.New(tms.Options{Limits: tms.Limits{Steps: 100}})
	_, err := e.Load(context.Background(), tms.Text("count.edn",
		"(n 0)\n(set/name next (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y)))"))
	var stop *tms.StopError
	var limit *tms.LimitError
	if errors.As(err, &stop) && errors.As(err, &limit) {
		fmt.Println(stop.Position, stop.Rule, limit.Limit)
	}
	// Output: count.edn:2:1 next Steps
}

func ExampleView_Diagnose() {
	ctx := context.Background()
	e, _ := tms.New(tms.Options{})
	_, _ = e.Load(ctx, tms.Text("lamp.edn", `
		(implies (and (ok bulb) (ok fuse)) (lit))
		(set/default (ok bulb)) (set/priority 2 (ok fuse))
		(not (lit))`))
	found, _ := e.Diagnose(ctx, tms.DiagnoseOptions{})
	for _, d := range found.Diagnoses {
		fmt.Print(d.Edit)
	}
	fmt.Println(found.Complete)
	// Output:
	// (retract (ok bulb))
	// (retract (ok fuse))
	// true
}

func ExampleView_How() {
	ctx := context.Background()
	e, _ := tms.New(tms.Options{})
	_, _ = e.Load(ctx, tms.Text("access.edn", `
		(implies (and (member ?user ?group) (grant ?group ?doc)) (reads ?user ?doc))
		(grant staff wiki) (grant admins wiki) (grant admins payroll)`))
	wish := tms.Atom("reads", tms.Symbol("Ann"), tms.Symbol("wiki"))
	ways, _ := e.How(ctx, wish, tms.HowOptions{MayTell: []string{"(member _ _)"}})
	fmt.Print(ways)
	// Output:
	// 1. tell (member Ann admins)
	//    · also gains (reads Ann payroll)
	//
	// 2. tell (member Ann staff)
	//    · changes nothing else
	//
	// there is no other way
}
