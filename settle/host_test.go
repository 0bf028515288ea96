package settle

import (
	"slices"
	"testing"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
)

func TestAHostIsCalledOnlyWhereTheOtherConditionsHold(t *testing.T) {
	for _, body := range []string{
		"(evaluate ?y (host ?x)) (unknown (skip ?x))",
		"(evaluate ?y (host ?x)) (agg/count 1 (q ?y)) (unknown (skip ?x))",
		"(evaluate ?y (host ?x)) (agg/count 1 (q ?y)) (agg/count 0 (skip ?x))",
		"(evaluate ?y (host ?x)) (agg/count 1 (q ?y)) (evaluate 1 (mod ?x 2))",
		"(agg/count 1 (and (q ?y) (evaluate ?y (host ?x)))) (unknown (skip ?x))",
	} {
		var calls []int64
		e := New(Options{Hosts: map[string]chain.HostFunc{"host": func(args []edn.Value) (edn.Value, error) {
			calls = append(calls, args[0].Int)
			return args[0], nil
		}}})
		must(t, e, "(p 1) (p 2) (q 1) (q 2) (skip 2) (implies (and (p ?x) "+body+") (r ?x))")
		if !slices.Equal(calls, []int64{1}) || !slices.Contains(dumped(e), "in default (r 1)") {
			t.Errorf("%s: called with %v, and gave %q", body, calls, dumped(e))
		}
	}
}
