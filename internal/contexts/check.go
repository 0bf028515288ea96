package contexts

// A transaction is refused if it leaves any context with premises that would be refused. The engine
// makes those checks, in a layer; this file works out which contexts need one, and of which premises.
//
// Only rules and declarations can close a cycle, and a plain fact can only fail a constraint: a schema
// or a choice of best values for its predicate. So a transaction keeps the kinds of the arguments of
// the facts that it tells, and tries each such shape against the distinct constraints of its
// predicate. Facts that fit them all cost no check, however many contexts there are.

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
)

// A constraint is a schema or a choice of best values.
type constraint struct {
	rule     *rule.Rule
	contexts int // that tell it
}

// Constrained returns the predicate to whose facts a premise sets a condition, if it does.
func Constrained(r *rule.Rule) (predicate string, _ bool) {
	switch {
	case r == nil:
	case r.Schema != nil:
		return r.Schema.Predicate, r.Schema.Predicate != ""
	case r.Best != nil:
		return r.Best.Pred.Text, true
	}
	return "", false
}

func (p *Premise) constrains() (predicate string, _ bool) {
	if p.form == nil {
		return "", false
	}
	return Constrained(p.form.Rule)
}

// A shape is all that a constraint can tell of some facts.
type shape struct {
	context, predicate string // the root has no name
	denied             bool
	kinds              string // an edn.Kind for each argument
	numeric            bool   // the last argument is a number
}

func (s shape) fits(r *rule.Rule) bool {
	if r.Schema != nil {
		return slices.EqualFunc(r.Schema.Columns, []byte(s.kinds), func(c schema.Column, k byte) bool { return c.Admits().Has(edn.Kind(k)) })
	}
	return s.denied || s.numeric
}

func (t *Table) noteShape(context string, f *rule.Form) {
	kinds, numeric := make([]byte, 0, 16), false
	for i := 1; i < len(f.Atom.Items); i++ {
		arg := &f.Atom.Items[i]
		if arg.Kind == edn.Packed {
			walker := arg.Walk()
			walker.Next()
			arg = &walker.Value
		}
		kinds, numeric = append(kinds, byte(arg.Kind)), arg.Kind >= edn.Int && arg.Kind <= edn.Float && !math.IsNaN(arg.Float)
	}
	if predicate := &f.Atom.Items[0]; !t.shapes[shape{context, predicate.Text, f.Denied, string(kinds), numeric}] {
		seq.Put(&t.shapes, shape{context, predicate.Clone().Text, f.Denied, string(kinds), numeric}, true)
	}
}

// NoteFacts is to be given the facts that the transaction tells the root.
func (t *Table) NoteFacts(facts []rule.Form) {
	for i := 0; i < len(facts) && len(t.Set.constraints) > 0 && t.Context == ""; i++ {
		if t.Set.constraints[facts[i].Atom.Items[0].Text] != nil {
			t.noteShape("", &facts[i])
		}
	}
}

// Root is what a check needs to know of the root, as the transaction leaves it.
type Root struct {
	Changed bool         // it has gained or lost a premise that is no plain fact
	Added   []*rule.Rule // the written ones that it has gained

	// Constraints returns the schema and the choice of best values of a predicate.
	Constraints func(predicate string) []*rule.Rule
}

// A Check is a context that the transaction may have left with refused premises. Edits is the
// part of its [Set.Difference] that could show that.
type Check struct {
	Context string
	Edits   []*Premise
}

// Quiet reports whether no context needs a check, unless the root has [Root.Changed].
func (t *Table) Quiet() bool { return len(t.edited)+len(t.shapes) == 0 }

// Checks yields the checks that the transaction calls for, in order of name, until ctx ends. The contexts must have no cycle.
func (t *Table) Checks(ctx context.Context, root Root) iter.Seq[Check] {
	return func(yield func(Check) bool) {
		due := t.due(root)
		for _, name := range slices.Sorted(maps.Keys(due)) {
			if ctx.Err() != nil {
				return
			}
			withFacts := due[name]
			edits := t.difference(name, func(c string, of section) iter.Seq[*Premise] {
				if of == toldFacts && !withFacts {
					return slices.Values([]*Premise(nil))
				}
				return seq.Filter(t.section(c, of), func(p *Premise) bool { return p.form != nil || len(t.constraintsOf(p.predicate(), root)) > 0 })
			})
			risky := func(p *Premise) bool { return p.section != hiddenFacts }
			if slices.ContainsFunc(edits, risky) && !yield(Check{name, edits}) {
				return
			}
		}
	}
}

// IsNew reports whether the transaction has told a rule to the context of a check, or to one that it inherits from.
func (t *Table) IsNew(c Check, r *rule.Rule) bool {
	return slices.ContainsFunc(t.Descent(c.Context, Key{text: r.Key}).Told, func(p *Premise) bool { return t.kept.get(p.slot) == nil })
}

func (t *Table) constraintsOf(predicate string, root Root) []*rule.Rule {
	return append(root.Constraints(predicate), seq.Map(t.Set.constraints[predicate], func(c constraint) *rule.Rule { return c.rule })...)
}

// due returns the contexts to check, and for each whether its own and inherited facts are in question.
func (t *Table) due(root Root) map[string]bool {
	due := map[string]bool{}
	var mark func(context string, withFacts bool)
	mark = func(context string, withFacts bool) {
		if had, marked := due[context]; !marked || withFacts && !had {
			due[context] = withFacts
			for p := range t.section(context, seenBy) {
				mark(p.object, withFacts)
			}
		}
	}
	if root.Changed {
		withFacts := slices.ContainsFunc(root.Added, func(r *rule.Rule) bool { _, constrains := Constrained(r); return constrains })
		for context := range t.Names() {
			due[context] = withFacts
		}
	}
	for _, at := range t.edited {
		was, is := t.kept.get(at), t.get(at)
		if was == is || at.section == hiddenFacts && is != nil {
			continue
		}
		// A constraint that is told again is checked even so: the root's facts went unnoted while it was away.
		_, constrains := cmp.Or(is, was).constrains()
		if constrains || was == nil || is == nil || was.Strength != is.Strength {
			mark(at.context, constrains || at.section == sees || at.section == hiddenFacts)
		}
	}
	for s := range t.shapes {
		for _, context := range t.suspects(s, root) {
			mark(context, true)
		}
	}
	return due
}

// suspects returns the contexts that may have a fact of some shape, and have a constraint that it does not fit.
func (t *Table) suspects(s shape, root Root) []string {
	failed := slices.DeleteFunc(t.constraintsOf(s.predicate, root), s.fits)
	if len(failed) == 0 {
		return nil
	}
	heirs := t.reach(s.context, seenBy)
	if s.context == "" {
		heirs = slices.Collect(t.Names())
	}
	return seq.Where(heirs, func(context string) bool {
		return slices.ContainsFunc(failed, func(r *rule.Rule) bool {
			d := t.Descent(context, Key{text: r.Key})
			return len(d.Told) > 0 || d.FromRoot && slices.Contains(root.Constraints(s.predicate), r)
		})
	})
}
