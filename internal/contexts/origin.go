package contexts

// These serve whoever explains what a context lacks.

import (
	"iter"

	"github.com/tms/tms/internal/lang/rule"
)

// A Concealment is how a context comes to lack a premise that it would otherwise inherit.
type Concealment struct {
	By     []*Premise // the fewest set/without premises whose retraction brings it back, nearest first
	Teller *Premise   // the telling that would then reach the context; nil for the root's
}

// Concealment follows a fact or rule up from a context, past whatever hides it. By is empty if it reaches the context, or nobody above tells it.
func (s *Set) Concealment(context string, k Key, inRoot bool) Concealment {
	known := map[string]*Concealment{}
	var above func(context string) *Concealment // nil if nobody tells it
	above = func(context string) (least *Concealment) {
		if c, ok := known[context]; ok {
			return c
		}
		defer func() { known[context] = least }()
		if p := s.get(k.in(context, rule.Tells)); p != nil {
			return &Concealment{Teller: p}
		}
		if inRoot && first(s.section(context, sees)) == nil {
			least = new(Concealment)
		}
		for edge := range s.section(context, sees) {
			if c := above(edge.object); c != nil && (least == nil || len(c.By) < len(least.By)) {
				least = c
			}
		}
		if p := s.get(k.in(context, rule.Hides)); p != nil && least != nil {
			return &Concealment{append([]*Premise{p}, least.By...), least.Teller}
		}
		return least
	}
	if c := above(context); c != nil {
		return *c
	}
	return Concealment{}
}

// HiddenRules yields the premises by which a context itself hides what is no plain fact.
func (s *Set) HiddenRules(context string) iter.Seq[*Premise] { return s.section(context, hiddenRules) }

// HidesAny reports whether a context has a set/without of its own.
func (s *Set) HidesAny(context string) bool {
	return first(s.HiddenRules(context)) != nil || first(s.section(context, hiddenFacts)) != nil
}
