package tms_test

import (
	"context"
	"fmt"
	"log"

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
