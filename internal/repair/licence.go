package repair

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Leave says which facts may be edited. With no pattern at all, any that is told and is no declaration
// may be retracted, and any atom may be told that no written rule has the relation of for its head.
type Leave struct {
	MayTell, MayRetract []Literal  // a declaration that may be told has no variable
	Strength            jtms.Class // of what is told
}

// Edits of one number are ordered by these, and then as printed.
const (
	likelyTelling = "1"
	retraction    = "2"
	oddTelling    = "3"
)

// A licence is the supply of the ways to grant a wish.
type licence struct {
	*space
	tell, retract []belief.Pattern
	free          bool
	strength      jtms.Class

	values []value.ID // that the sentence and the beliefs supply, or enough of them to show that there are too many
	seen   map[value.ID]bool
	walked bool
}

func newLicence(s *space, wish Wish) *licence {
	l := &licence{space: s, tell: s.parse(wish.MayTell), retract: s.parse(wish.MayRetract), strength: cmp.Or(wish.Strength, jtms.Monotonic), seen: map[value.ID]bool{}}
	l.free = len(l.tell)+len(l.retract) == 0
	l.admit(s.Parse(wish.Sentence.Denied, wish.Sentence.Atom).Args)
	for _, p := range seq.Where(l.tell, s.isDeclaration) {
		l.offer(p, true)
	}
	for _, p := range seq.Where(l.retract, s.isDeclaration) {
		for n := range s.ToldLike(p) {
			l.offer(s.Literal(n), false)
		}
	}
	return l
}

func (l *licence) covers(p belief.Pattern) bool {
	return l.free && !l.isDeclaration(p) || mayMeet(l.tell, p) || mayMeet(l.retract, p)
}

func (l *licence) offer(p belief.Pattern, tells bool) (all bool) {
	allowed := l.retract
	if tells {
		allowed = l.tell
	}
	if l.free && (!tells || !p.Denied && !slices.ContainsFunc(l.Concluders(p), belief.IsWritten)) {
		allowed = []belief.Pattern{p}
	}
	all = true
	for _, a := range allowed {
		if both, ok := meet(a, p); ok && tells && both.Shaped() {
			all = false
			l.offerCollections(both, a)
		} else if ok && tells {
			all = l.offerTellings(both, a) && all
		} else if ok {
			all = l.offerRetractions(both, a) && all
		}
	}
	return all
}

// offerRetractions offers those of the facts that fit two patterns.
func (l *licence) offerRetractions(p, allowed belief.Pattern) (all bool) {
	room := l.room()
	for n := range l.ToldLike(p.Plain()) {
		if fact := l.Literal(n); !allowed.Fits(fact.Args) || l.has(fact, false) {
			continue
		} else if room--; room < 0 {
			return false
		}
		e := l.told(n, false)
		e.key = retraction + e.text
		l.add(e)
	}
	return true
}

// offerTellings offers the instances of a pattern that fit another. If there are too many, it offers a few that are like what is told.
func (l *licence) offerTellings(p, allowed belief.Pattern) (all bool) {
	choices, count := make([][]value.ID, len(p.Args)), 1
	for column, v := range p.Args {
		if choices[column] = []value.ID{v}; v == value.None {
			choices[column] = l.domain()
		}
		count = min(count*len(choices[column]), tuning.MostInstances+1)
	}
	if all = count <= l.room(); !all {
		if l.sample(p, allowed); belief.Any(l.ToldLike(p.Open(len(p.Args)))) {
			return false
		}
		count = tuning.SampledInstances
	}
	for i := range count {
		fact, odd := p.Open(len(p.Args)), false
		for column, values := range choices {
			fact.Args[column], i = values[i%len(values)], i/len(values)
			if p.Args[column] == value.None || l.farFetched {
				odd = odd || !all || !l.Occurs(p.Open(len(p.Args)).With(column, fact.Args[column]))
			}
		}
		l.offerTelling(fact, allowed, odd)
	}
	return all
}

// offerCollections is [licence.offerTellings] for a pattern that has collections with variables, whose instances have no end.
func (l *licence) offerCollections(p, allowed belief.Pattern) {
	l.offerTellings(p, allowed)
	for _, v := range l.domain()[:min(len(l.domain()), tuning.SampledInstances)] {
		if built := p.Built(v); !built.Shaped() {
			l.offerTellings(built, allowed)
		}
	}
}

// sample offers a few instances of a pattern, with values that facts of its relation have in the same columns.
func (l *licence) sample(p, allowed belief.Pattern) {
	before, looked := len(l.edits), 0
	for n := range l.ToldLike(p.Open(len(p.Args))) {
		fact := p.Open(len(p.Args))
		for column, v := range l.Literal(n).Args {
			fact.Args[column] = cmp.Or(p.Args[column], v)
		}
		l.offerTelling(fact, allowed, l.farFetched)
		if looked++; looked == tuning.MostCandidates || len(l.edits)-before == tuning.SampledInstances {
			return
		}
	}
}

func (l *licence) offerTelling(fact, allowed belief.Pattern, odd bool) {
	if !allowed.Fits(fact.Args) || l.has(fact, true) {
		return
	}
	atom := edn.NewList(seq.Map(append([]value.ID{fact.Name}, fact.Args...), l.Values.Value)...)
	e := edit{tells: true, odd: odd, fact: fact.Plain()}
	sentence := belief.Signed(fact.Denied, atom)
	if rule.CheckSentence(&sentence, &rule.Options{UnmarkedFacts: l.strength}, &e.Form) != nil || !l.suits(&atom) {
		return
	}
	if n := l.Node(fact.Name, fact.Denied, fact.Args); n == jtms.None || l.Premises.Telling(n).Strength() < e.Form.Strength {
		e.text = sentence.String()
		if e.key = likelyTelling + e.text; odd {
			e.key = oddTelling + e.text
		}
		l.add(e)
	}
}

// suits reports whether an atom fits its schema, if it has one. That only spares a trial its refusal.
func (l *licence) suits(atom *edn.Value) bool {
	s, args := l.Premises.Schemas.Of(atom.Items[0].Text), atom.Items[1:]
	for i := 0; s != nil && i < min(len(args), len(s.Columns)); i++ {
		if !s.Columns[i].Admits().Has(args[i].Kind) {
			return false
		}
	}
	return true
}

// domain returns the values that a variable may take, or if there are too many to try, some of them.
func (l *licence) domain() []value.ID {
	if !l.walked {
		l.walked = true
		for n := range l.Sentences() {
			if len(l.values) > tuning.MostInstances || !l.Spend(1) {
				break
			} else if l.Believes(n) {
				l.admit(l.Literal(n).Args)
			}
		}
	}
	return l.values
}

func (l *licence) admit(values []value.ID) {
	for _, v := range values {
		if !l.seen[v] {
			l.seen[v], l.values = true, append(l.values, v)
		}
	}
}
