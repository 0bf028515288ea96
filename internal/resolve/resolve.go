// Package resolve finds the fewest sentences to give up so that no dilemma stands.
//
// It works in rounds. Each states the standing dilemmas as a problem for package cover, adds that
// answer to what is given up, and settles all of it as a what-if from the last commit. Giving a
// sentence up can revive a weaker one or open a guard, so the next round takes the dilemmas that
// stand in the what-if. Every round gives up more, and the cost is one settle for each, besides the search.
//
// It is for the writer of a layer.
package resolve

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/resolve/cover"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/settle"
)

// Choice is a sentence to give up.
type Choice struct {
	Denied bool
	Atom   edn.Value
	Text   string // the sentence, as printed
	Class  jtms.Class
	Round  int  // from 1
	Forced bool // it is in every smallest answer to its round

	// Retract says that retracting the sentence is enough. Otherwise it takes a nogood
	// of that one member, which defeats it at every class below monotonic.
	Retract bool

	belief.Place           // of its premise, or else of the least rule that concludes it
	By           string    // the name of that rule
	Premise      rule.Form // that premise or rule, as told

	parted []int // the columns by whose constants the strata tell its predicate's sentences apart
}

// Resolution is what to give up so that no dilemma stands.
type Resolution struct {
	Choices       []Choice // by round, and then as printed
	Before, After Standing
	AtLeast       int  // the sum over the rounds of the fewest choices that each could need
	Cut           bool // the budget ran out
}

// Standing counts the nogoods that stand, as a [belief.Summary] does.
type Standing struct{ Dilemmas, Conflicts int }

// Run returns the resolution, and leaves the engine as it was. The searches of all rounds share a budget.
func Run(ctx context.Context, e *settle.Engine, budget time.Duration) (Resolution, error) {
	defer e.Rollback()
	var res Resolution
	reader := e.Beliefs.NewView()
	for round := 1; ; round++ {
		reader.Begin(ctx)
		d := newDilemmas(reader)
		if reader.Err() != nil {
			return Resolution{}, reader.Err()
		}
		res.After = d.Standing
		if round == 1 {
			res.Before = res.After
		}
		if len(d.Constraints) == 0 {
			return res, nil
		}
		start := time.Now()
		answer, err := cover.Solve(ctx, d.Problem, start.Add(budget))
		if err != nil {
			return Resolution{}, err
		}
		budget -= time.Since(start)
		res.AtLeast, res.Cut = res.AtLeast+answer.AtLeast, res.Cut || answer.Cut
		res.Choices = slices.Grow(res.Choices, answer.AtLeast)
		for i, mark := range answer.Marks {
			if mark != cover.Kept {
				c := d.choice(i)
				c.Round, c.Forced = round, mark == cover.Forced
				res.Choices = append(res.Choices, c)
			}
		}
		if round == 1 && !couldUncover(e.Beliefs) {
			res.After.Dilemmas = 0
			return res, nil
		}
		if err := giveUp(ctx, e, res.Choices); err != nil {
			return Resolution{}, err
		}
	}
}

// couldUncover reports whether the loss of a belief could bring another. That takes a
// defeated sentence, a guard or best values; with none, a what-if would find nothing new.
func couldUncover(b *belief.Base) bool {
	guarded := func(pr *belief.Premise) bool {
		return pr.Inherits() || pr.Form != nil && (pr.Form.Guarded || pr.Form.Best != nil)
	}
	return b.Counts().Defeated > 0 || seq.Some(b.Premises.Rules(), guarded)
}

// giveUp leaves the engine in a settled what-if that believes none of the choices. Where
// the what-if finds a retracted sentence another support, the choice becomes a nogood.
func giveUp(ctx context.Context, e *settle.Engine, choices []Choice) error {
	for again := true; again; {
		e.Rollback()
		e.Begin(ctx)
		facts, patterns, err := editsFor(choices)
		if err == nil {
			err = cmp.Or(e.Apply(0, facts), e.Apply(0, patterns))
		}
		if err == nil {
			err = e.Settle()
		}
		if err != nil {
			return err
		}
		again = false
		for i := range choices {
			if c := &choices[i]; c.Retract && e.Beliefs.Believes(e.Beliefs.Find(c.Denied, &c.Atom)) {
				c.Retract, again = false, true
			}
		}
	}
	return nil
}

// editsFor returns forms that do what the choices' own edits do. In place of a nogood to
// compile for each sentence, there is one for each relation, against a list of its rows
// under a name that no input can spell. Each part of a relation has its own, since one
// nogood over several would join their strata.
func editsFor(choices []Choice) (facts, patterns []rule.Form, _ error) {
	facts, lists := make([]rule.Form, len(choices)), map[string]edn.Value{}
	for i := range choices {
		c := &choices[i]
		if c.Retract {
			facts[i] = rule.Form{Retract: true, Denied: c.Denied, Atom: &c.Atom}
			continue
		}
		vars := slices.Clone(c.Atom.Items[1:])
		for v := range vars {
			if !slices.Contains(c.parted, v) {
				vars[v] = symbol("?" + strconv.Itoa(v))
			}
		}
		part := belief.Signed(c.Denied, applied(c.Atom.Items[0], vars))
		key := part.String()
		list, ok := lists[key]
		if !ok {
			list = symbol("given up " + strconv.Itoa(len(lists)))
			goal := edn.NewList(symbol("and"), applied(list, vars), part)
			lists[key], patterns = list, append(patterns, rule.Form{})
			if err := rule.Check(new(edn.NewList(symbol("nogood"), goal)), &rule.Options{}, &patterns[len(patterns)-1]); err != nil {
				return nil, nil, err
			}
		}
		facts[i] = rule.Form{Strength: jtms.Monotonic, Atom: new(applied(list, c.Atom.Items[1:]))}
	}
	return facts, patterns, nil
}

func symbol(text string) edn.Value { return edn.Value{Kind: edn.Symbol, Text: text} }

func applied(predicate edn.Value, args []edn.Value) edn.Value {
	return edn.NewList(slices.Concat([]edn.Value{predicate}, args)...)
}

// choice describes the item i, which is a weakest member of a dilemma.
func (d *dilemmas) choice(i int) Choice {
	n, by := d.nodes[i], d.concluders[i]
	c := Choice{Denied: d.Literal(n).Denied, Atom: d.Atom(n), Text: d.Text(n), Class: d.Class(n)}
	if partition := d.RelationAt(n).Predicate.Partition; partition != nil {
		c.parted = partition.Columns
	}
	if d.Premises.IsTold(n) {
		c.Place, c.Retract, c.Premise = d.Premises.PlaceOf(n), by == nil, d.Premises.Fact(n).Form
	} else {
		label := d.Premises.Label(by)
		c.Place, c.By = label.Place, label.Name
		c.Premise, _ = d.Premises.Form(by)
	}
	return c
}
