package naive

import (
	"errors"
	"maps"
	"slices"
)

// A direction is the test that a best value passes against every other offer. That of any other node is "".
type direction string

const (
	least    direction = "<="
	greatest direction = ">="
)

var directions = map[string]direction{"set/least": least, "set/greatest": greatest}

func (p *program) hasBest(l literal) bool { return p.best[l.node] != "" }

func (l literal) lastArg() term { return l.args[len(l.args)-1] }

func (l literal) withLast(t term) literal {
	return literal{l.node, append(slices.Clone(l.args[:len(l.args)-1]), t)}
}

// An offer is a sentence that a match gives to a predicate with best values. A fact has an empty match.
type offer struct {
	literal
	match
}

// offers returns those that the facts make, and those that the rules make from v.
func (p *program) offers(due func(literal) bool, v view, final bounds) (found []offer) {
	for _, f := range p.facts {
		if p.hasBest(*f.fact) && due(*f.fact) {
			found = append(found, offer{literal: *f.fact})
		}
	}
	for _, r := range p.rules {
		if p.hasBest(r.head) && due(r.head) {
			found = append(found, mapped(r.body.matches(nil, v, final), func(m match) offer { return offer{m.substitute(r.head), m} })...)
		}
	}
	return found
}

var errEndless = errors.New("a value improves without end")

// choose returns the best values that are due, by taking the best offers of the last round's until they are the same.
func (w *world) choose(due func(literal) bool) (chosen []literal) {
	final := agreed(w.believed.all())
	for round := 0; ; round++ {
		final.believed = w.believed.replacing(func(s literal) bool { return w.hasBest(s) && due(s) }, chosen)
		byKey := map[string]literal{}
		for _, o := range filtered(w.offers(due, final.believed, final), func(o offer) bool { return !o.failed }) {
			key := o.withLast(failed).String()
			if held, ok := byKey[key]; ok {
				o.literal = o.withLast(extreme(string(w.best[o.node]), held.lastArg(), o.lastArg()))
			}
			byKey[key] = o.literal
		}
		next := slices.Collect(maps.Values(byKey))
		if slices.Equal(sortedOnce(next), sortedOnce(chosen)) {
			return chosen
		}
		// A path that improves no value on it has each key once, or twice if 1 takes the place of 1.0.
		if chosen = next; round > 2*len(chosen) {
			panic(refusal{errEndless})
		}
	}
}

// firmValues returns the best values whose keys are not open, and that have an offer from what is firm. Of best values, that is those held.
func (w *world) firmValues(given bounds, held *beliefs) (found []literal) {
	v := given.firm.replacing(w.hasBest, filtered(held.sentences(), w.hasBest))
	for _, o := range w.offers(always, v, given) {
		isOpen := slices.ContainsFunc(given.possible.of(o.relation()), func(b *belief) bool {
			return b.lastArg() == failed && slices.EqualFunc(b.args, o.args, term.fits)
		})
		if !o.failed && !isOpen && w.believed.all().has(o.literal) {
			found = append(found, o.literal)
		}
	}
	return found
}

// possibleValues returns the best values, and each open key with the failed value.
func (w *world) possibleValues(given bounds) []literal {
	believed := filtered(w.believed.sentences(), w.hasBest)
	open := filtered(believed, func(s literal) bool { return !given.firm.has(s) })
	for _, o := range w.offers(always, given.possible, given) {
		if o.failed || o.unbelieved {
			open = append(open, o.literal)
		}
	}
	return append(believed, mapped(open, func(s literal) literal { return s.withLast(failed) })...)
}
