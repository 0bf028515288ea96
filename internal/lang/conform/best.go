package conform

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// checkBest refuses what cannot be offered to the predicates that have best values.
func (k *checker) checkBest() {
	for _, rel := range k.Program.Facts.Pending() {
		if rel.HasBest() && !slices.Contains(k.Added, rel.Predicate.Best) {
			k.checkOffers(rel, rel.NewlyTold)
		}
	}
	if !slices.ContainsFunc(k.Added, concernsBest) {
		return
	}
	var chosen []*chain.Predicate
	for pr := range k.Program.Premises() {
		switch pred := receiver(pr); {
		case pred != nil && pred.Best != nil:
			k.refuse(latest(pr, pred.Best), nil, "%s has best values, by %s, so it cannot be given values by %s; write a rule that offers them",
				k.name(pred), pred.Best.Form.Source, pr.Declaration)
		case pr.Form == nil || pr.Form.Best == nil:
		case pr.Subject.Best != pr:
			k.refuse(pr, nil, "%s has %s at %s; keep one", k.name(pr.Subject), pr.Subject.Best.Form.Source, k.place(pr.Subject.Best))
		default:
			chosen = append(chosen, pr.Subject)
		}
	}
	for _, pred := range chosen {
		k.checkPredicate(pred)
	}
}

func latest(a, b *chain.Premise) *chain.Premise {
	if a.Sequence > b.Sequence {
		return a
	}
	return b
}

// receiver returns the predicate that a declaration concludes, or nil.
func receiver(pr *chain.Premise) *chain.Predicate {
	switch def := pr.Declaration.Definition(); {
	case def.Head != nil && def.Head.Object:
		return pr.Object
	case def.Head != nil || def.Inherits:
		return pr.Subject
	}
	return nil
}

func concernsBest(pr *chain.Premise) bool {
	if pred := receiver(pr); pred != nil {
		return pred.Best != nil
	}
	return pr.Form != nil && pr.Form.Best != nil || slices.ContainsFunc(pr.Rules, func(r *chain.Rule) bool { return r.Head.HasBest() })
}

func (k *checker) checkOffers(rel *chain.Relation, rows iter.Seq[relation.Row]) {
	values := k.Program.Values
	for row := range rows {
		told, args := rel.Told(row), rel.Args(row)
		if told.Strength() == jtms.Out || len(args) > 0 && values.IsNumber(args[len(args)-1]) {
			continue
		}
		found := "it has none"
		if len(args) > 0 {
			found = values.Brief(args[len(args)-1]) + " is none"
		}
		k.add(Fault{told.Source(), edn.Pos{Line: told.Line()}, fmt.Sprintf(
			"after %s, the last argument of %s must be a number, and %s", rel.Predicate.Best.Form.Source, k.name(rel.Predicate), found)})
	}
}

// checkPredicate checks the rules that conclude a predicate with best values, and its facts if that is new.
func (k *checker) checkPredicate(pred *chain.Predicate) {
	cycle, through := map[*chain.Predicate]bool{}, map[value.Func]*chain.Premise{}
	for source := range sourcesOf(pred) {
		cycle[source] = sourcesOf(source)[pred]
	}
	onCycle := func(l *rule.Literal) bool {
		return !l.Denied && cycle[k.Program.FindPredicate(k.Program.Values.Lookup(l.Pred))]
	}
	for _, rel := range pred.Relations {
		if rel.HasBest() && slices.Contains(k.Added, pred.Best) {
			k.checkOffers(rel, rel.Premises())
		}
	}
	cycle[pred] = true
	for member := range k.Program.Predicates() {
		for r := range offerers(member) {
			if !cycle[member] {
				break
			}
			funcs, err := r.Premise.Form.CheckOffer(r.Items, r.Concl, pred.Best.Form.Best.By, onCycle)
			for _, f := range funcs {
				through[f] = r.Premise
			}
			if fault, ok := errors.AsType[*edn.Error](err); ok && member == pred {
				k.refuse(r.Premise, &edn.Value{Pos: fault.Pos}, "%s", fault.Msg)
			}
		}
	}
	if adds := through[value.Add]; adds != nil && len(through) > 1 {
		k.refuse(adds, nil, "%s depends on itself through both + and min or max; on one cycle, use only one of them", k.name(pred))
	}
}

// offerers yields the written rules that make offers to a predicate.
func offerers(pred *chain.Predicate) iter.Seq[*chain.Rule] {
	return func(yield func(*chain.Rule) bool) {
		for _, rel := range pred.Relations {
			for _, r := range rel.Concluders {
				if rel.HasBest() && r.Kind == chain.Written && !yield(r) {
					return
				}
			}
		}
	}
}

// sourcesOf returns the predicates that lead to one with best values through none but those that are declared alike.
func sourcesOf(pred *chain.Predicate) map[*chain.Predicate]bool {
	sources := map[*chain.Predicate]bool{}
	for queue := []*chain.Predicate{pred}; len(queue) > 0; queue = queue[1:] {
		for r := range offerers(queue[0]) {
			for _, rel := range r.Reads[:r.Literals()] {
				if rel.RanksLike(r.Head) && !sources[rel.Predicate] {
					sources[rel.Predicate], queue = true, append(queue, rel.Predicate)
				}
			}
		}
	}
	return sources
}
