package explainer

import (
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

type ruleKey struct {
	premise  *belief.Premise
	strength jtms.Class
}

// phrases are the ways to mention a rule, made once since a proof may do so a million times.
type phrases struct {
	explain.Premise
	of         *belief.Premise
	by, byFrom string
	inherits   bool
}

// words returns the phrases for a premise, as it works at some strength: inheritance has two.
func (x *reader) words(pr *belief.Premise, strength jtms.Class) *phrases {
	w := x.phrases[ruleKey{pr, strength}]
	if w != nil {
		return w
	}
	label := x.Premises.Label(pr)
	place := explain.Place{Source: label.Source, Line: label.Line}
	if x.hasOrigins() {
		if f, told := x.Premises.Form(pr); told {
			place = x.withOrigin(place, &f)
		}
	}
	w = &phrases{of: pr, Premise: explain.Premise{Form: x.Premises.Text(pr), Strength: explain.Class(strength), Place: place, Label: placed(label.Name, place)}}
	switch {
	case label.Named:
		w.Name = label.Name
	case pr.Form != nil && pr.Form.Best != nil:
		w.Label = placed(w.Form, place)
	case pr.Form != nil:
		w.Label = unnamed(pr.IsNogood(), place)
	}
	switch w.by = "by " + w.Label; {
	case pr.Inherits():
		w.by, w.inherits = "inherited "+w.by, true
	case strength == jtms.Monotonic:
	case label.Named:
		w.by += ", a " + strings.TrimPrefix(w.Strength.String(), ":") + " rule"
	default:
		w.by = "by the " + strings.TrimPrefix(w.Strength.String(), ":") + " rule at " + place.String()
	}
	w.byFrom = w.by + ", from"
	x.phrases[ruleKey{pr, strength}] = w
	return w
}

func unnamed(nogood bool, place explain.Place) string {
	if nogood {
		return "the nogood at " + place.String()
	}
	return "the rule at " + place.String()
}

func (x *reader) premise(pr *belief.Premise) *explain.Premise {
	return &x.words(pr, pr.Strength).Premise
}

func (x *reader) rule(r *belief.Rule) *explain.Premise {
	return &x.words(r.Premise, belief.Strength(r)).Premise
}

// constraint describes the premise of a nogood. It returns nil for that of a sentence and its denial.
func (x *reader) constraint(pr *belief.Premise) *explain.Premise {
	if pr == nil || pr == x.Premises.Negation {
		return nil
	}
	return x.premise(pr)
}

// place returns that of a telling of a fact, or else of a rule.
func (x *reader) place(told belief.Told, fact jtms.Node, pr *belief.Premise) explain.Place {
	place := explain.Place{Source: x.Premises.SourceName(told.Source), Line: int(told.Form.Pos.Line)}
	if !x.hasOrigins() {
		return place
	}
	var f rule.Form
	if pr != nil {
		f, _ = x.Premises.Form(pr)
	} else {
		f = x.Premises.Fact(fact).Form
	}
	f.Strength, f.Pos = told.Form.Strength, told.Form.Pos
	return x.withOrigin(place, &f)
}

func (x *reader) placeOf(n jtms.Node) explain.Place {
	return x.place(belief.ToldAt(x.Premises.Telling(n)), n, nil)
}

func (x *reader) hasOrigins() bool { return !x.setting.Plain() || !x.setting.Former.Plain() }

// withOrigin completes the place at which a form is told.
func (x *reader) withOrigin(p explain.Place, f *rule.Form) explain.Place {
	origin := x.setting.Of(f, p.Source)
	if origin.Context == "" && x.setting.Former.Context != "" {
		if former := x.setting.Former.Of(f, p.Source); former.Context != "" {
			origin = former
		}
	}
	p.Context, p.Unkept = origin.Context, origin.Unkept
	return p
}

// formText prints a premise without its set/ wrappers.
func (x *reader) formText(f *rule.Form) string {
	if f.Rule != nil {
		return string(edn.AppendAsWritten(nil, &f.Rule.Source))
	}
	return x.Print(x.Parse(f.Denied, f.Atom))
}

// value prints a value, abridged if it is large.
func (x *reader) value(id value.ID) string { return abridge.String(x.Values, id) }

// together prints a few sentences as one case.
func (x *reader) together(nodes []jtms.Node) string {
	first := x.First(4, slices.Values(nodes))
	return prose.And(x.Briefs(first.Sorted()), first.Omitted())
}

// placed returns "text (source:line)".
func placed(text string, p explain.Place) string { return string(appendPlaced([]byte(text), p)) }

func appendPlaced(text []byte, p explain.Place) []byte {
	if p == (explain.Place{}) {
		return text
	}
	return append(p.Append(append(text, " ("...)), ')')
}

func toldAs(strength jtms.Class) string {
	switch strength {
	case jtms.Monotonic:
		return "told"
	case jtms.Default:
		return "told as a default"
	}
	return "told at " + explain.Class(strength).String()
}

// leading ends text with a lead-in to some things, if there are any.
func leading[T any](text, in string, things []T) string {
	if len(things) == 0 {
		return text
	}
	return text + in
}

// omitting returns the detail of a list with some left out.
func omitting(omitted int, cut explain.Bound) *explain.Detail {
	if omitted == 0 {
		return &explain.Detail{}
	}
	return &explain.Detail{Omitted: omitted, Cut: cut}
}
