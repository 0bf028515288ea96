//go:build invariants

package settle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/jtms"
)

func TestTheChecksFire(t *testing.T) {
	node := func(e *Engine, name string) jtms.Node {
		atom := edn.NewList(edn.Value{Kind: edn.Symbol, Text: name})
		return e.Beliefs.Find(false, &atom)
	}
	for want, sabotage := range map[string]func(e *Engine){
		"the log does not have it": func(e *Engine) { e.net.Commit() }, // as if nothing had been logged
		"does not outrank it": func(e *Engine) {
			e.net.Resupport(node(e, "b"), jtms.Support{Informant: e.net.Informant(node(e, "b")), Antecedents: []jtms.Node{node(e, "c")}})
		},
		"is not told at its class": func(e *Engine) { e.net.Resupport(node(e, "c"), jtms.Support{Informant: chain.Told}) },
		"the totals are":           func(e *Engine) { e.counts.Defeated++ },
	} {
		e := New(Options{})
		must(t, e, "(implies (a) (b)) (implies (b) (c)) (old)")
		if err := try(t.Context(), e, "(a) (retract (old))"); err != nil {
			t.Fatal(err)
		}
		sabotage(e)
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("the checks said %q, want %q", got, want)
				}
			}()
			e.checks.settled(e)
		}()
	}
}
