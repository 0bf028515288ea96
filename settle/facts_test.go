package settle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func premisesOf(e *Engine) (all []string) {
	for told := range e.Beliefs.Premises.All() {
		f := told.Form
		all = append(all, fmt.Sprint(f.Denied, f.Atom, f.Strength, f.Pos.Line))
	}
	slices.Sort(all)
	return all
}

func TestInterleavedFactsAreToldAsOneByOne(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, predicates := range []int{3, 3 * bins} {
		var lines []string
		for range 3 * together {
			fact := fmt.Sprintf("(p%d%s)", rng.IntN(predicates), strings.Repeat(fmt.Sprint(" x", rng.IntN(30)), rng.IntN(8)/3))
			wrappers := []string{"%s", "%s", "(not %s)", "(set/default %s)"}
			if len(lines) > 2*together {
				wrappers = append(wrappers, "(retract %s)")
			}
			lines = append(lines, fmt.Sprintf(wrappers[rng.IntN(len(wrappers))], fact))
		}
		one, all := New(Options{}), New(Options{})
		for i, line := range lines {
			must(t, one, strings.Repeat("\n", i)+line)
		}
		must(t, all, strings.Join(lines, "\n"))
		if got, want := premisesOf(all), premisesOf(one); !slices.Equal(got, want) {
			t.Errorf("with %d predicates the premises are\n%v\nand not\n%v", predicates, got, want)
		}
	}
}

func TestDeclarationsKeepTheirOrder(t *testing.T) {
	e := New(Options{})
	must(t, e, "(symmetric a) (p x) (transitive b) (symmetric c) (p y) (transitive d)")
	var got []string
	for pr := range e.Program.Premises() {
		if pr.Subject != nil && e.Rules.Declared(pr.Node) == pr {
			got = append(got, e.Program.Values.String(pr.Subject.Name))
		}
	}
	if want := []string{"a", "b", "c", "d"}; !slices.Equal(got, want) {
		t.Errorf("the declarations are in the order %v", got)
	}
}
