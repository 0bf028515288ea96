package explainer

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// suggester says what may have been meant by a goal that nothing matches. It looks only at what is believed,
// defeated or concluded by a rule: the tables of values and predicates also hold what was retracted or rolled back.
type suggester struct {
	*draft
	tries int
}

func (s *suggester) suggest(g belief.Pattern) {
	const mostTries = 8 // since one may read the name of every predicate
	s.tries++
	switch {
	case s.tries > mostTries || !s.atRoot() && len(s.steps[0].Reasons) > 0 && s.steps[0].Reasons[0].Kind == explain.Suggestion:
	case !inUse(s.Relation(g)):
		s.suggestPredicate(g)
	case !s.suggestTypes(g) && !s.suggestNormalForm(g) && s.atRoot():
		s.suggestSpelling(g)
	}
}

func inUse(rel *belief.Relation) bool {
	return rel != nil && (rel.Len() > 0 || slices.ContainsFunc(rel.Concluders, belief.IsWritten))
}

func (s *suggester) saySuggestion(text string, meant belief.Pattern) {
	s.say(explain.Reason{Kind: explain.Suggestion, Text: text, Detail: &explain.Detail{Item: s.Print(meant)}})
}

func (s *suggester) sayMeant(meant belief.Pattern, because string) {
	s.saySuggestion("did you mean "+s.Print(meant)+"?"+because, meant)
}

// suggestTurned points out a pair that is believed the other way round.
func (s *suggester) suggestTurned(g belief.Pattern) {
	if len(g.Args) != 2 || g.Denied {
		return
	}
	if turned := pair(g.Name, g.Args[1], g.Args[0]); s.Believes(s.Lookup(turned)) {
		s.saySuggestion(s.Print(turned)+" is believed, the other way round", turned)
	}
}

// suggestPredicate tries another arity, and then another spelling.
func (s *suggester) suggestPredicate(g belief.Pattern) {
	name := s.Values.String(g.Name)
	if pred := s.Predicate(g.Name); pred != nil {
		arities := seq.Map(seq.Where(pred.Relations, inUse), (*belief.Relation).Arity)
		switch {
		case slices.Contains(arities, len(g.Args)):
			return
		case len(arities) > 0:
			usual := slices.Min(arities)
			s.saySuggestion(name+" is used with "+prose.Count(usual, "argument")+", not "+prose.Number(len(g.Args)), g.Open(usual))
			return
		case len(pred.Declarations) > 0 || s.concludable(g):
			return // a declaration names it
		}
	}
	names := map[string]value.ID{}
	for rel := range s.Relations() {
		other := g.Named(rel.Predicate.Name)
		if rel == s.Relation(other) && inUse(rel) && (s.atRoot() || s.Occurs(other)) && s.Spend(16) {
			names[s.Name(rel.Predicate)] = other.Name
		}
	}
	for _, other := range [...]string{norm.NFC.String(name), norm.NFD.String(name)} {
		if id, ok := names[other]; ok && other != name {
			s.sayMeant(g.Named(id), normalisation(name, other))
			return
		}
	}
	if near, ok := rule.Nearest(name, maps.Keys(names)); ok {
		s.sayMeant(g.Named(names[near]), "")
	}
}

// suggestTypes tries the string for a symbol and the like: at one argument, and then at all of that type.
func (s *suggester) suggestTypes(g belief.Pattern) bool {
	written := seq.Map(g.Args, s.scalar)
	for i := range written {
		for _, other := range lookalikes(written[i]) {
			one := g.With(i, s.Values.Intern(&other))
			all := one
			for j := i + 1; j < len(written); j++ {
				for _, like := range lookalikes(written[j]) {
					if written[j].Kind == written[i].Kind && like.Kind == other.Kind {
						all = all.With(j, s.Values.Intern(&like))
					}
				}
			}
			for _, meant := range []belief.Pattern{one, all} {
				if s.Spend(len(written)) && s.Occurs(meant) {
					s.sayMeant(meant, " (the "+kinds[written[i].Kind]+" "+written[i].String()+" is not the "+kinds[other.Kind]+" "+other.String()+")")
					return true
				}
			}
		}
	}
	return false
}

// scalar returns a value, or nil for a collection, which may be large and has no lookalike.
func (s *suggester) scalar(id value.ID) edn.Value {
	if s.Values.Parts(id).Len() > 0 {
		return edn.Value{}
	}
	return s.Values.Value(id)
}

var kinds = map[edn.Kind]string{edn.Symbol: "symbol", edn.Keyword: "keyword", edn.String: "string", edn.Int: "integer", edn.Float: "float"}

// lookalikes returns the values of other types that people take for v.
func lookalikes(v edn.Value) (others []edn.Value) {
	text := strings.TrimPrefix(v.Text, ":")
	switch v.Kind {
	case edn.Int:
		return []edn.Value{edn.NewFloat(float64(v.Int)), edn.NewString(v.String())}
	case edn.Float:
		if n := int64(v.Float); float64(n) == v.Float {
			others = append(others, edn.NewInt(n))
		}
		return append(others, edn.NewString(v.String()))
	case edn.String:
		if number := (edn.Value{}); text != "" && number.SetNumber(edn.Pos{}, text) && kinds[number.Kind] != "" {
			return []edn.Value{number}
		}
	case edn.Symbol, edn.Keyword:
	default:
		return nil
	}
	others = []edn.Value{edn.NewString(text), {Kind: edn.Symbol, Text: text}, {Kind: edn.Keyword, Text: ":" + text}}
	return slices.DeleteFunc(others, func(other edn.Value) bool { return other.Kind == v.Kind })
}

// suggestSpelling tries a near spelling for a name that is in no sentence at all.
func (s *suggester) suggestSpelling(g belief.Pattern) {
	for i, v := range g.Args {
		if v == value.None {
			continue
		}
		written, names := s.scalar(v), map[string]value.ID{}
		isName := written.Kind == edn.Symbol || written.Kind == edn.Keyword || written.Kind == edn.String
		if !isName || s.Occurs(g.Open(len(g.Args)).With(i, v)) || s.mentioned(&written) {
			continue
		}
		for n := range s.Matching(g.With(i, value.None)) {
			// Names that differ only in their digits are numbered, and not misspelt.
			id := s.Literal(n).Args[i]
			if other := s.scalar(id); other.Kind == written.Kind && undigited(other.Text) != undigited(written.Text) {
				names[other.Text] = id
			}
		}
		if near, ok := rule.Nearest(written.Text, maps.Keys(names)); ok {
			s.sayMeant(g.With(i, names[near]), " (no sentence mentions "+s.value(v)+")")
			return
		}
	}
}

func undigited(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// mentioned reports whether some believed or defeated sentence has v as an argument.
func (s *suggester) mentioned(v *edn.Value) bool {
	id := s.Interned.Lookup(v)
	return id != value.None && seq.Some(s.Sentences(), func(n jtms.Node) bool { return slices.Contains(s.Literal(n).Args, id) || !s.Spend(1) })
}

// suggestNormalForm points out a sentence that differs from a goal only in Unicode normalisation, which the eye cannot see.
func (s *suggester) suggestNormalForm(g belief.Pattern) bool {
	// Any equivalent spelling will do, so the arguments that have more than one are left open.
	open, wanted := g, map[int]string{}
	for i, id := range g.Args {
		if id == value.None || abridge.IsLarge(s.Values, id) {
			continue
		}
		if text := s.Values.String(id); !norm.NFC.IsNormalString(text) || !norm.NFD.IsNormalString(text) {
			open, wanted[i] = open.With(i, value.None), text
		}
	}
	if len(wanted) == 0 {
		return false
	}
	meant, because := g, ""
matches:
	for n := range s.Matching(open) {
		other, why := g, ""
		for i, arg := range s.Literal(n).Args {
			if wanted[i] == "" || arg == g.Args[i] {
				continue
			}
			told := s.value(arg)
			if norm.NFC.String(told) != norm.NFC.String(wanted[i]) {
				continue matches
			}
			other, why = other.With(i, arg), normalisation(wanted[i], told)
		}
		if why != "" && (because == "" || why < because) {
			meant, because = other, why
		}
	}
	if because != "" {
		s.sayMeant(meant, because)
	}
	return because != ""
}

// normalisation says how two equivalent texts differ, with escapes that make it visible.
func normalisation(asked, told string) string {
	return " (they differ only in Unicode normalisation: " + edn.CodePoints(asked) + " is not " + edn.CodePoints(told) + ")"
}
