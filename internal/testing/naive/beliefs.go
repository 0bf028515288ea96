package naive

import (
	"maps"
	"slices"
)

// An origin says how a sentence was concluded, as far as that matters:
// transitivity and inheritance do not start from their own conclusions.
type origin int

const (
	byOtherMeans origin = iota
	byTransitivity
	byInheritance
)

// A conclusion is a sentence that is told, or follows from beliefs.
type conclusion struct {
	literal
	origin origin
}

type belief struct {
	literal
	class class
	link  class // of its strongest support other than transitivity, or absent
	claim class // of its strongest support other than inheritance, or absent
}

// beliefs is a growing set of beliefs. The zero value is empty.
type beliefs struct {
	byText     map[string]*belief
	byRelation map[relation][]*belief
}

// add records a support at class c, and reports whether that changed anything.
func (bs *beliefs) add(s conclusion, c class) bool {
	if bs.byText == nil {
		bs.byText, bs.byRelation = map[string]*belief{}, map[relation][]*belief{}
	}
	text := s.String()
	b := bs.byText[text]
	if b == nil {
		b = &belief{s.literal, absent, absent, absent}
		bs.byText[text] = b
		bs.byRelation[s.relation()] = append(bs.byRelation[s.relation()], b)
	}
	before := [...]class{b.class, b.link, b.claim}
	b.class = max(b.class, c)
	if s.origin != byTransitivity {
		b.link = max(b.link, c)
	}
	if s.origin != byInheritance {
		b.claim = max(b.claim, c)
	}
	return before != [...]class{b.class, b.link, b.claim}
}

func (bs *beliefs) sentences() (found []literal) {
	for _, b := range bs.byText {
		found = append(found, b.literal)
	}
	return found
}

// replacing returns the sentences without their classes, and with some in place of others.
func (bs *beliefs) replacing(old func(literal) bool, with []literal) view {
	next := new(beliefs)
	for _, s := range append(slices.DeleteFunc(bs.sentences(), old), with...) {
		next.add(conclusion{literal: s}, byDefault)
	}
	return next.all()
}

// A view is the beliefs at one class or above, perhaps with one more supposed.
type view struct {
	*beliefs
	floor    class
	supposed *belief
}

func (bs *beliefs) from(floor class) view { return view{beliefs: bs, floor: floor} }

func (bs *beliefs) all() view { return bs.from(byDefault) }

func (v view) supposing(s literal) view {
	v.supposed = &belief{literal: s}
	return v
}

func (v view) of(r relation) []*belief {
	rows := filtered(v.byRelation[r], func(b *belief) bool { return b.class >= v.floor })
	if v.supposed != nil && v.supposed.relation() == r {
		rows = append(rows, v.supposed)
	}
	return rows
}

func (v view) has(s literal) bool {
	b := v.byText[s.String()]
	return b != nil && b.class >= v.floor
}

// contains reports whether v has the sentence of a row of another view, at any class.
func (v view) contains(from view, row *belief) bool {
	return v.beliefs == from.beliefs || row == from.supposed || v.has(row.literal)
}

// equal reports whether two sets have the same sentences at the same classes.
func (bs *beliefs) equal(other *beliefs) bool {
	return maps.EqualFunc(bs.byText, other.byText, func(a, b *belief) bool { return a.class == b.class })
}

func (v view) hasAll(sentences []literal) bool {
	return !slices.ContainsFunc(sentences, func(s literal) bool { return !v.has(s) })
}
