package cut

import (
	"iter"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A clause may be taken in any order. A cut is smallest if what ends the match comes first, and what no edit can add comes early.

// The urgencies of items. Among literals, each bound variable adds one.
const (
	notYet = iota
	aggregating
	believed // a literal with nothing left to bind
	joining
	blocking  = joining + 1<<10
	narrowing = blocking + 1 // a literal that no edit can add to
	missing   = narrowing + 1<<10
	decisive  = missing + 1
)

// next returns the index of the item of a clause to take first, or -1, in a match of some class. With late, all literals come before anything is computed.
func (f *Finder) next(c belief.Clause, class jtms.Class, late bool) int {
	best, most := -1, notYet
	for i, item := range c.Items {
		if urgency := f.urgency(c.Bindings, item, class, late); urgency > most {
			best, most = i, urgency
		}
	}
	return best
}

func (f *Finder) urgency(b belief.Bindings, item *rule.Item, class jtms.Class, late bool) int {
	switch {
	case item.Kind == rule.Match:
	case !b.Ready(item):
		return notYet
	case item.Kind == rule.Aggregate, late && computes(item):
		return aggregating
	case item.Kind == rule.Unknown:
		return blocking
	default:
		return decisive
	}
	p, bound := b.Pattern(&item.Literal), 0
	for column, t := range item.Literal.Args {
		if t.Var != rule.NoVar && p.Args[column] != value.None {
			bound++
		}
	}
	switch fixed := f.fixed(p); {
	case p.Ground() && f.Class(f.Lookup(p)) >= class:
		return believed
	case p.Ground() && fixed:
		return decisive
	case p.Ground():
		return missing
	case fixed && (bound > 0 || !f.Occurs(p)):
		return narrowing + bound
	}
	return joining + bound
}

// computes reports whether an item applies a function, or has a goal that does.
func computes(item *rule.Item) bool {
	for i := range item.Goal {
		if computes(&item.Goal[i]) {
			return true
		}
	}
	return item.Kind == rule.Evaluate || item.Left.Args != nil || item.Right.Args != nil
}

// outcomes yields the bindings with which a match goes on after a condition. After a failure it does, with no result.
func outcomes(b belief.Bindings, item *rule.Item, o belief.Outcome) iter.Seq[belief.Bindings] {
	if o.Holds && belief.Computes(item) {
		return b.Ways(item, o)
	}
	return func(yield func(belief.Bindings) bool) {
		if o.Holds || o.Failed {
			yield(b)
		}
	}
}
