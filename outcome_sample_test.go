package tms_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tms/tms"
)

func TestTooManyChangesLeaveTheFirstOfEachKind(t *testing.T) {
	for seed := range uint64(5) {
		var text strings.Builder
		for _, n := range rand.New(rand.NewPCG(seed, 0)).Perm(90) {
			fmt.Fprintf(&text, "(p %d)", n+10)
		}
		e := must(tms.New(tms.Options{MaxChanges: 6}))
		few := must(e.Transact(t.Context(), tms.Tell("(p 0)"), tms.Tell("(implies (p ?x) (q ?x))")))
		if len(few.Changes) != 2 || few.Omitted != 0 {
			t.Errorf("a small transaction lists %v, and omits %d", few.Changes, few.Omitted)
		}
		out := must(e.Transact(t.Context(), tms.TellFrom(tms.Text("many", text.String()+"(z)"))))
		var got []string
		for _, c := range out.Changes {
			got = append(got, c.Sentence.String())
		}
		if strings.Join(got, " ") != "(p 10) (p 11) (q 10) (q 11) (z)" || out.Omitted != 176 {
			t.Errorf("seed %d: got %v, and %d omitted", seed, got, out.Omitted)
		}
	}
}
