package settle

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/testing/naive"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// These tests check the promise itself, and know nothing of how doubt is defined: whatever
// becomes of the ties and the failures, what was firm is still believed.

func TestFirmBeliefsStayHoweverTiesAreBroken(t *testing.T) { checkPromise(t, brokenTies) }

func TestFirmBeliefsStayWhateverFailuresWouldHaveGiven(t *testing.T) {
	checkPromise(t, func(e *Engine, random *rand.Rand) []string {
		return append(mendedFailures(e, random), brokenTies(e, random)...)
	})
}

// checkPromise applies round after round of edits to each world of some random histories.
func checkPromise(t *testing.T, edits func(*Engine, *rand.Rand) []string) {
	const rounds = 6
	atStake, fallen := 0, 0
	for seed := *firstSeed; seed < *firstSeed+2**worlds; seed++ {
		e, random, history := New(Options{}), rand.New(rand.NewPCG(seed, 1)), naive.History(seed)
		for i, text := range history {
			if transact(t.Context(), e, text) != nil {
				continue
			}
			firm, doubtful := withStatus(t, e, belief.Firm), withStatus(t, e, belief.Doubtful)
			var applied []string
			for range rounds {
				more := edits(e, random)
				if e.Rollback(); len(more) == 0 {
					break
				}
				if applied = append(applied, more...); try(t.Context(), e, strings.Join(applied, "\n")) != nil {
					break
				}
				believed := withStatus(t, e, belief.Contested, belief.Doubtful, belief.Firm)
				if lost := without(firm, believed); len(lost) > 0 {
					t.Fatalf("seed %d:\n%s\nafter %q, these are no longer believed: %q", seed, naive.Script(history[:i+1]), applied, lost)
				}
				atStake, fallen = atStake+len(firm), fallen+len(without(doubtful, believed))
			}
			e.Rollback()
		}
	}
	if atStake == 0 || fallen == 0 {
		t.Errorf("the edits put %d firm beliefs to the test, and made %d doubtful ones fall", atStake, fallen)
	}
}

func withStatus(t *testing.T, e *Engine, statuses ...belief.Status) (sentences []string) {
	r := e.Beliefs.NewView()
	r.Begin(t.Context())
	for n := range e.Beliefs.Sentences() {
		if slices.Contains(statuses, r.Status(n)) {
			sentences = append(sentences, e.Beliefs.Text(n))
		}
	}
	return sentences
}

// brokenTies gives up a weakest member of some standing nogoods. Only retraction can end a conflict.
func brokenTies(e *Engine, random *rand.Rand) (edits []string) {
	for n := range nogood.Standing(e.Program) {
		weakest := n.Class(e.Program)
		members := slices.DeleteFunc(n.Members, func(m jtms.Node) bool { return e.net.Class(m) != weakest })
		switch member := e.Beliefs.Text(members[random.IntN(len(members))]); {
		case len(edits) > 0 && random.IntN(2) == 0:
		case weakest < jtms.Monotonic:
			edits = append(edits, "(nogood "+member+")")
		case !strings.HasPrefix(member, "(genl "): // which is a rule as well as a fact
			edits = append(edits, "(retract "+member+")")
		}
	}
	return edits
}

// mendedFailures tells the heads of some failed matches, with any small number for what could not be computed.
func mendedFailures(e *Engine, random *rand.Rand) (edits []string) {
	r := e.Beliefs.NewView()
	r.Begin(context.Background())
	var failed []jtms.Node
	for _, table := range nogood.Tables(e.Program, chain.Failures) {
		for row := range table.All() {
			if r.Believes(table.Node(row)) {
				failed = append(failed, table.Node(row))
			}
		}
	}
	for _, node := range failed {
		f := r.Stored(node)
		if f.Rule.Kind != chain.Written || random.IntN(2) == 0 {
			continue
		}
		rel, row := e.Program.Locate(node)
		head := f.Rule.Premise.Form.Heads[f.Rule.Concl]
		rel.Origin.Concluding(r.Runner, rel.Args(row), join.Search{Failed: true, Visit: func(m *join.Match) bool {
			atom := edn.NewList(*head.Pred)
			for _, arg := range head.Args {
				v := edn.NewInt(random.Int64N(4))
				if arg.Const != nil {
					v = *arg.Const
				} else if id := m.Value(arg.Var); id != value.Failed {
					v = r.Values.Value(id)
				}
				atom.Items = append(atom.Items, v)
			}
			wrapper := "set/" + e.net.Class(node).String()
			if n, ok := e.net.Class(node).Priority(); ok {
				wrapper = fmt.Sprint("set/priority ", n)
			}
			edits = append(edits, fmt.Sprintf("(%s %s)", wrapper, new(belief.Signed(head.Denied, atom))))
			return false
		}})
	}
	return edits
}
