package explain

import (
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
)

type ruleKey struct {
	premise  *chain.Premise
	strength jtms.Class
}

// ruleWords is the ways to mention a rule, made once since a proof may do so a million times.
type ruleWords struct {
	Premise
	by, byFrom string
	inherits   bool
}

// words returns the words for a premise, as it works at some strength: inheritance has two.
func (x *Explainer) words(pr *chain.Premise, strength jtms.Class) *ruleWords {
	w := x.rules[ruleKey{pr, strength}]
	if w != nil {
		return w
	}
	label := x.e.Label(pr)
	place := Place{label.Source, label.Line}
	w = &ruleWords{Premise: Premise{Form: x.e.PremiseText(pr), Strength: Class(strength), Place: place, Label: placed(label.Name, place)}}
	switch {
	case label.Named:
		w.Name = label.Name
	case pr.IsNogood():
		w.Label = "the nogood at " + place.String()
	case pr.Form != nil:
		w.Label = "the rule at " + place.String()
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
	x.rules[ruleKey{pr, strength}] = w
	return w
}

func (x *Explainer) premise(pr *chain.Premise) *Premise { return &x.words(pr, pr.Strength).Premise }

func (x *Explainer) rule(r *chain.Rule) *Premise { return &x.words(r.Premise, r.Strength).Premise }

// placed returns "text (source:line)".
func placed(text string, p Place) string { return string(appendPlaced([]byte(text), p)) }

func appendPlaced(text []byte, p Place) []byte {
	if p == (Place{}) {
		return text
	}
	return append(p.append(append(text, " ("...)), ')')
}

func toldAs(strength jtms.Class) string {
	switch strength {
	case jtms.Monotonic:
		return "told"
	case jtms.Default:
		return "told as a default"
	}
	return "told at " + Class(strength).String()
}

// listed returns "a, b and c", or with more left out, "a, b, c and 2 more".
func listed(words []string, more int) string { return joined(words, more, " and ") }

func joined(words []string, more int, and string) string {
	if more > 0 {
		words = append(words[:len(words):len(words)], prose.Number(more)+" more")
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + and + words[last]
	}
	return strings.Join(words, "")
}

// leading ends text with a lead-in to some steps, if there are any.
func leading(text, in string, steps []int) string {
	if len(steps) == 0 {
		return text
	}
	return text + in
}

// omitting returns the detail of a list with some left out.
func omitting(omitted int, cut Bound) *Detail {
	if omitted == 0 {
		return &Detail{}
	}
	return &Detail{Omitted: omitted, Cut: cut}
}
