package settle

import (
	"slices"
	"testing"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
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
		e := New(Options{Hosts: map[string]join.HostFunc{"host": func(args []edn.Value) (edn.Value, error) {
			calls = append(calls, args[0].Int)
			return args[0], nil
		}}})
		must(t, e, "(p 1) (p 2) (q 1) (q 2) (skip 2) (implies (and (p ?x) "+body+") (r ?x))")
		if !slices.Equal(calls, []int64{1}) || !slices.Contains(dumped(e), "in monotonic (r 1)") {
			t.Errorf("%s: called with %v, and gave %q", body, calls, dumped(e))
		}
	}
}

func TestAHostInANogoodSeesNoDefeatedSentence(t *testing.T) {
	var calls []int64
	e := New(Options{Hosts: map[string]join.HostFunc{"host": func(args []edn.Value) (edn.Value, error) {
		calls = append(calls, args[0].Int)
		return edn.NewBool(args[0].Int == 1), nil
	}}})
	must(t, e, "(nogood (and (p ?x) (q ?x) (host ?x))) (set/default (q 1)) (set/default (q 2)) (set/default (q 3)) (not (q 2))")
	must(t, e, "(p 1) (p 2) (p 3)")
	slices.Sort(calls)
	if lines := dumped(e); !slices.Equal(calls, []int64{1, 3}) || !slices.Contains(lines, "defeated (q 1)") || !slices.Contains(lines, "in default (q 3)") {
		t.Errorf("called with %v, and gave %q", calls, lines)
	}
}
