package profile_test

import (
	"fmt"

	"github.com/tms/tms/profile"
)

func Example() {
	var now int64 // leave Clock out to measure real time
	p := profile.Start(profile.Options{
		Clock:    func() int64 { return now },
		Describe: func(r *profile.Rule) { r.Name = "birds-fly" },
	})

	p.BeginSettle()
	p.EnterRule(profile.Chaining, 1, 0)
	now += 700
	p.Enter(profile.Discovery) // pauses the rule
	now += 200
	p.Leave()
	p.Leave()
	now += 100
	p.EndSettle(2, 1, profile.Cause{Form: "(bird Robin)", Edits: 1})

	r := p.Stop()
	for c, nanos := range r.Run {
		if nanos > 0 {
			fmt.Println(profile.Centre(c), nanos)
		}
	}
	fmt.Println(r.Rules[0].Name, r.Rules[0].Nanos)
	fmt.Println(r.Slowest[0].Cause.Form, r.Slowest[0].Total)
	// Output:
	// discovery 200
	// chaining 700
	// glue 100
	// birds-fly 700
	// (bird Robin) 1000
}
