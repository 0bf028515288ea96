package explain

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Suggestions look only at what is believed, defeated or concluded by a rule. The
// tables of values and predicates also hold what was retracted or rolled back.

// suggest says what may have been meant by a goal that nothing matches.
func (x *Explainer) suggest(g *goal) {
	const mostTries = 8 // since one may read the name of every predicate
	switch x.suggestions++; {
	case x.suggestions > mostTries || !x.atRoot() && len(x.steps[0].Reasons) > 0 && x.steps[0].Reasons[0].Kind == Suggestion:
	case !inUse(x.relation(g)):
		x.suggestPredicate(g)
	case !x.suggestTypes(g) && !x.suggestNormalForm(g) && x.atRoot():
		x.suggestSpelling(g)
	}
}

// suggestTurned points out a pair that is believed the other way round.
func (x *Explainer) suggestTurned(g *goal) {
	if len(g.args) != 2 || g.denied {
		return
	}
	if n := x.find(pair(g.name, g.args[1], g.args[0])); x.net.Class(n) != jtms.Out {
		text := x.sentence(n)
		x.say(Reason{Kind: Suggestion, Text: text + " is believed, the other way round", Detail: &Detail{Item: text}})
	}
}

func inUse(rel *chain.Relation) bool {
	return rel != nil && (rel.Len() > 0 || slices.ContainsFunc(rel.Concluders, isWritten))
}

func (x *Explainer) sayMeant(text, because string) {
	x.say(Reason{Kind: Suggestion, Text: "did you mean " + text + "?" + because, Detail: &Detail{Item: text}})
}

// suggestPredicate tries another arity, and then another spelling.
func (x *Explainer) suggestPredicate(g *goal) {
	name := x.r.Values.String(g.name)
	if pred := x.p.FindPredicate(g.name); pred != nil {
		var arities []int
		for _, rel := range pred.Relations {
			if inUse(rel) {
				arities = append(arities, rel.Arity())
			}
		}
		if slices.Contains(arities, len(g.args)) {
			return
		}
		if len(arities) == 0 && (len(pred.Declarations) > 0 || x.concludable(g)) {
			return // a declaration names it
		}
		if len(arities) > 0 {
			other := anything(g.name, g.denied, slices.Min(arities))
			text := name + " is used with " + prose.Count(len(other.args), "argument") + ", not " + prose.Number(len(g.args))
			x.say(Reason{Kind: Suggestion, Text: text, Detail: &Detail{Item: x.goalText(other)}})
			return
		}
	}
	names := map[string]value.ID{}
	for pred := range x.p.Predicates() {
		if other := g.named(pred.Name); inUse(x.relation(other)) && (x.atRoot() || x.occurs(other)) && x.r.Spend(16) {
			names[x.r.Values.String(pred.Name)] = pred.Name
		}
	}
	for _, other := range [...]string{norm.NFC.String(name), norm.NFD.String(name)} {
		if id, ok := names[other]; ok && other != name {
			x.sayMeant(x.goalText(g.named(id)), normalisation(name, other))
			return
		}
	}
	if near, ok := rule.Nearest(name, maps.Keys(names)); ok {
		x.sayMeant(x.goalText(g.named(names[near])), "")
	}
}

// suggestTypes tries the string for a symbol and the like: at one argument, and then at all of that type.
func (x *Explainer) suggestTypes(g *goal) bool {
	written := make([]edn.Value, len(g.args))
	for i, v := range g.args {
		written[i] = x.r.Values.Value(v)
	}
	for i := range written {
		for _, other := range lookalikes(written[i]) {
			one := g.with(i, x.r.Values.Intern(&other))
			all := one
			for j := i + 1; j < len(written); j++ {
				for _, like := range lookalikes(written[j]) {
					if written[j].Kind == written[i].Kind && like.Kind == other.Kind {
						all = all.with(j, x.r.Values.Intern(&like))
					}
				}
			}
			for _, meant := range []*goal{one, all} {
				if x.r.Spend(len(written)) && x.occurs(meant) {
					x.sayMeant(x.goalText(meant), " (the "+kinds[written[i].Kind]+" "+written[i].String()+" is not the "+kinds[other.Kind]+" "+other.String()+")")
					return true
				}
			}
		}
	}
	return false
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
func (x *Explainer) suggestSpelling(g *goal) {
	for i, v := range g.args {
		if v == value.None {
			continue
		}
		kind := x.r.Values.Kind(v)
		inColumn := anything(g.name, g.denied, len(g.args)).with(i, v)
		if kind != edn.Symbol && kind != edn.Keyword && kind != edn.String || x.occurs(inColumn) || x.mentioned(v) {
			continue
		}
		open := g.with(i, value.None)
		open.vars = slices.Clone(g.vars)
		open.vars[i] = "_"
		name, names := x.r.Values.Value(v).Text, map[string]value.ID{}
		x.each(open, func(_ jtms.Node, args []value.ID) bool {
			// Names that differ only in their digits are numbered, and not misspelt.
			if other := x.r.Values.Value(args[i]); other.Kind == kind && undigited(other.Text) != undigited(name) {
				names[other.Text] = args[i]
			}
			return true
		})
		if near, ok := rule.Nearest(name, maps.Keys(names)); ok {
			x.sayMeant(x.goalText(g.with(i, names[near])), " (no sentence mentions "+x.r.Values.String(v)+")")
			return
		}
	}
}

func undigited(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
}

// mentioned reports whether some believed or defeated sentence has v as an argument.
func (x *Explainer) mentioned(v value.ID) bool {
	if written := x.r.Values.Value(v); x.p.Values.Lookup(&written) == value.None {
		return false
	}
	for n := range x.e.Sentences() {
		if rel, row := x.p.Locate(n); slices.Contains(rel.Args(row), v) || !x.r.Spend(1) {
			return true
		}
	}
	return false
}
