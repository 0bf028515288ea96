package jtms_test

import (
	"fmt"

	"github.com/tms/tms/jtms"
)

func ExampleTMS() {
	var t jtms.TMS
	sprinkler, rain, wet, dry := t.NewNode(), t.NewNode(), t.NewNode(), t.NewNode()
	clash := t.NewContradiction()
	names := map[jtms.Node]string{sprinkler: "the sprinkler ran", rain: "it rained", dry: "the lawn feels dry"}

	t.Justify(jtms.Justification{Name: "watering", Consequent: wet, Antecedents: []jtms.Node{sprinkler}})
	t.Justify(jtms.Justification{Name: "weather", Consequent: wet, Antecedents: []jtms.Node{rain}})
	t.Justify(jtms.Justification{Name: "wet is not dry", Consequent: clash, Antecedents: []jtms.Node{wet, dry}})
	t.Assume(sprinkler, jtms.Priority(2))
	t.Assume(rain, jtms.Default)
	t.Assume(dry, jtms.Monotonic)

	// Give up the weakest assumption under each contradiction, until none stands.
	for len(t.Contradictions()) > 0 {
		why, _ := t.Why(wet)
		fmt.Printf("wet by %s, at %v\n", why.Name, t.Class(wet))
		for _, culprit := range t.Assumptions(clash) {
			if t.Class(culprit) == t.Class(clash) {
				fmt.Println("  giving up:", names[culprit])
				t.Retract(culprit)
				break
			}
		}
	}
	fmt.Println("wet is", t.Class(wet))
	// Output:
	// wet by watering, at 2
	//   giving up: the sprinkler ran
	// wet by weather, at default
	//   giving up: it rained
	// wet is out
}
