package audit

// Strings that people take for the same do not join. The smaller side of a join is folded into a
// map, and each distinct string of the larger is looked up there, if a filter of sketches lets it by.

import (
	"iter"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// fold returns what is left of a text without its case, its Unicode form, its odd spaces and a full stop at its end.
func fold(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c >= utf8.RuneSelf }) {
		text = strings.Join(strings.Fields(strings.Map(func(c rune) rune {
			if unicode.Is(unicode.Cf, c) { // such as a zero-width space
				return -1
			}
			return c
		}, norm.NFKC.String(text))), " ")
	}
	return strings.ToLower(strings.TrimSuffix(text, "."))
}

// sketch returns a hash that is the same for texts that fold alike, without folding ASCII.
func sketch(text string) (hash uint32) {
	for folded, i := false, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf && !folded:
			text, folded, hash, i = fold(text), true, 0, -1
		case c > '.':
			hash = 31*hash + uint32(c|0x20)
		}
	}
	return hash * 0x9e3779b1
}

type bitSet []uint64

func (s bitSet) covers(i uint32) bool { return int(i/64) < len(s) }

func (s bitSet) has(i uint32) bool { return s.covers(i) && s[i/64]>>(i%64)&1 != 0 }

// add reports whether i is new.
func (s bitSet) add(i uint32) bool {
	had := s.has(i)
	s[i/64] |= 1 << (i % 64)
	return !had
}

// A sideString is one of the distinct strings of a side.
type sideString struct {
	index int
	id    value.ID
	text  string
}

// stringsOf yields the strings of a side, and adds its values to seen, which has room for all that the engine has.
func (p *joinCheck) stringsOf(s *side, seen bitSet) iter.Seq[sideString] {
	return func(yield func(sideString) bool) {
		for i, id := range s.values(1) {
			kind, text := edn.Nil, ""
			if id != value.None && seen.covers(uint32(id)) && seen.add(uint32(id)) && p.told.values.Kind(id) == edn.String {
				kind, _, text = p.told.values.Flat(id)
			} else if s.rel == nil { // a constant need be in no table
				kind, text = s.constants[i].value.Kind, s.constants[i].value.Text
			}
			if kind == edn.String && !yield(sideString{i, id, text}) {
				return
			}
		}
	}
}

func (s *side) size() int {
	if s.rel == nil {
		return len(s.ids)
	}
	return s.rel.Len()
}

// checkLookalikes warns of a string from a data file that the other side of a join lacks, but has one very like.
func (p *joinCheck) checkLookalikes(a, b *side, by *belief.Premise) {
	if a.size() > b.size() {
		a, b = b, a
	}
	words := p.base.Interned.Len()/64 + 2
	if a.size() > tuning.MostFolded || max(b.size(), words) > p.told.sample || !p.told.kindsOf(a).Has(edn.String) || !p.told.kindsOf(b).Has(edn.String) {
		return
	}
	shift := 32 - max(bits.Len(uint(a.size()))+5, 6)
	filter, inA, inB := make(bitSet, 1<<(32-shift)/64), make(bitSet, words), make(bitSet, words)
	folded := map[string][]sideString{}
	for s := range p.stringsOf(a, inA) {
		filter.add(sketch(s.text) >> shift)
		if key := fold(s.text); len(folded[key]) < 2 { // then one differs from any string
			folded[key] = append(folded[key], s)
		}
	}
	var pairs [][2]sideString
	for s := range p.stringsOf(b, inB) {
		if !filter.has(sketch(s.text) >> shift) {
			continue
		}
		for _, twin := range folded[fold(s.text)] {
			if twin.text != s.text {
				pairs = append(pairs, [2]sideString{twin, s})
			}
		}
	}
	for _, pair := range pairs {
		m := nearMiss{sides: [2]*side{a, b}, values: [2]occurrence{p.told.occurrence(a, pair[0].index), p.told.occurrence(b, pair[1].index)}, by: by}
		for i, across := range [2]bitSet{inB, inA} {
			here, there := m.values[i], m.values[1-i]
			// A program's facts, such as identifiers, are exact.
			if !across.has(uint32(here.id)) && p.isData(m.sides[i], here) && !input.FormatOfFile(here.place.Source).Exact && p.hasPartIn(m) {
				p.warn(here.place, `%s joins "%s" here with "%s" at %s, which differs only in case, spaces, a full stop or Unicode form, so they never match; `+
					"if they are the same, spell them alike", p.cite(by), edn.CodePoints(edn.Excerpt(pair[i].text)), edn.CodePoints(edn.Excerpt(pair[1-i].text)), there.place)
				return
			}
		}
	}
}
