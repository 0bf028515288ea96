package tms_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/tms/tms"
)

func TestRulesKeepTheirWarnings(t *testing.T) {
	compile := func(text string) []tms.Warning {
		return must(tms.Compile(t.Context(), tms.Options{}, tms.Text("policy.edn", text))).Warnings()
	}
	if got := compile("(open)"); got != nil {
		t.Errorf("sound rules warn of %v", got)
	}
	got := compile("(open)\n(retract (shut))")
	if len(got) != 1 || got[0].Kind != tms.WarnNotTold || got[0].Position.Source != "policy.edn" || got[0].Position.Line != 2 {
		t.Errorf("got %v, and want one warning of the retraction on line 2", got)
	}
}

func TestWithKeepsRequestsApart(t *testing.T) {
	rules := must(tms.Compile(t.Context(), tms.Options{}, tms.Text("policy.edn", `
		(role admin 9)
		(implies (and (user ?u ?r) (role ?r _)) (known ?u))
		(implies (agg/count ?n (known _)) (users ?n))`)))
	var group sync.WaitGroup
	for g := range 4 {
		group.Go(func() {
			for i := range 200 {
				name := fmt.Sprintf("u%d-%d", g, i)
				err := rules.With(t.Context(), func(v tms.View) error {
					known, err := tms.Collect[string](must(v.Find(t.Context(), "(and (users 1) (known ?u))")))
					if err == nil && (len(known) != 1 || known[0] != name) {
						err = fmt.Errorf("the request of %s sees %q", name, known)
					}
					return err
				}, tms.Tell("(user $1 admin)", name))
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}

func TestALentViewExpires(t *testing.T) {
	rules := must(tms.Compile(t.Context(), tms.Options{}, tms.Text("policy.edn", "(open)")))
	var kept []tms.View
	must(0, rules.With(t.Context(), func(v tms.View) error {
		return v.Read(t.Context(), func(inner tms.View) error {
			kept = append(kept, v, inner)
			return nil
		})
	}))
	for _, v := range kept {
		if _, err := v.Find(t.Context(), "(open)"); !errors.Is(err, tms.ErrViewExpired) {
			t.Errorf("a kept view answered with error %v", err)
		}
	}
}
