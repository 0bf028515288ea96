package explainer

// What a context hides is in no row and no compiled rule, so it is read from the premises of contexts. A
// goal has the hidden facts that match it, and the hidden rules whose heads fit it. The sentence that was asked
// about also has whatever else is hidden of its proof in the root, however deep that lies.

import (
	"slices"
	"strings"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A Setting is what the view of an explainer stands in. The zero value is for the root, as it is kept.
type Setting struct {
	belief.Origins
	// ReadRoot returns a view of the root, for a context. It may be nil.
	ReadRoot func() *belief.View
	// Former is for a [Explainer.Diff] that starts from other origins.
	Former belief.Origins
}

// In tells the explainer its setting, and returns it.
func (x *Explainer) In(s Setting) *Explainer {
	if x.setting = s; s.Context != "" {
		set := s.Root.Premises.Contexts.Set
		x.hiders, x.hiddenFacts = seq.Where(set.Lineage(s.Context), set.HidesAny), map[string][]hiddenFact{}
	}
	return x
}

// hiddenFact is one that some set/without in the lineage names. It may reach the context even so.
type hiddenFact struct {
	form rule.Form
	args []value.ID
}

// hidden is [belief.Origins.Hidden] for a premise that no edit of the view has told again.
func (x *reader) hidden(f *rule.Form) (belief.Hidden, bool) {
	if _, has := x.Premises.Find(f); has {
		return belief.Hidden{}, false
	}
	return x.setting.Hidden(f)
}

// hiddenMatches returns the hidden facts that match a goal.
func (x *reader) hiddenMatches(g belief.Pattern) (found []hiddenFact) {
	if len(x.hiders) == 0 {
		return nil
	}
	prefix := []byte("(")
	if g.Denied {
		prefix = []byte("(not (")
	}
	prefix = x.Values.Append(prefix, g.Name)
	for i := 0; i < len(g.Args) && g.Args[i] != value.None && g.Args[i] != value.Failed; i++ {
		prefix = x.Values.Append(append(prefix, ' '), g.Args[i])
	}
	for _, f := range x.hiddenStarting(string(prefix)) {
		if !x.Spend(1) {
			break
		}
		if f.form.Denied == g.Denied && len(f.args) == len(g.Args) && x.Values.Intern(&f.form.Atom.Items[0]) == g.Name && g.Fits(f.args) {
			if _, hidden := x.hidden(&f.form); hidden {
				found = append(found, f)
			}
		}
	}
	return found
}

func (x *reader) hiddenStarting(prefix string) []hiddenFact {
	facts, known := x.hiddenFacts[prefix]
	if known {
		return facts
	}
	seen := map[contexts.Key]bool{}
	for _, context := range x.hiders {
		for p := range x.setting.Root.Premises.Contexts.Facts(context, rule.Hides, prefix) {
			if !x.Spend(16) {
				return nil
			} else if !seen[p.Key()] {
				f := p.Object()
				seen[p.Key()], facts = true, append(facts, hiddenFact{f, x.Parse(f.Denied, f.Atom).Args})
			}
		}
	}
	x.hiddenFacts[prefix] = facts
	return facts
}

// couldConclude reports whether a rule or a declaration has a head that fits a goal, as far as its constants tell.
func (x *reader) couldConclude(f *rule.Form, g belief.Pattern) bool {
	if f.Rule == nil {
		def, named := f.Declaration.Definition(), &f.Atom.Items[1]
		if def.Head != nil && def.Head.Object {
			named = &f.Atom.Items[len(f.Atom.Items)-1]
		}
		return !g.Denied && (def.Inherits || def.Head != nil && def.Governs(len(g.Args))) && x.Values.Intern(named) == g.Name
	}
	return slices.ContainsFunc(f.Rule.Heads, func(head rule.Literal) bool {
		return head.Denied == g.Denied && len(head.Args) == len(g.Args) && x.Values.Intern(head.Pred) == g.Name &&
			g.Fits(seq.Map(head.Args, func(t rule.Term) value.ID {
				if t.Const == nil {
					return value.Failed // which fits anything
				}
				return x.Values.Intern(t.Const)
			}))
	})
}

// concealments says what the context hides, each thing once with the edit that brings it back.
type concealments struct {
	*draft
	said map[contexts.Key]bool
}

// sayHidden says the hidden premises that would tell a goal or could conclude it, and reports whether there are any.
func (c *concealments) sayHidden(g belief.Pattern) bool {
	if len(c.hiders) == 0 {
		return false
	}
	forms := seq.Map(c.hiddenMatches(g), func(f hiddenFact) rule.Form { return f.form })
	facts := len(forms)
	for _, context := range c.hiders {
		for p := range c.setting.Root.Premises.Contexts.HiddenRules(context) {
			if f := p.Object(); c.Spend(4) && c.couldConclude(&f, g) {
				forms = append(forms, f)
			}
		}
	}
	return c.sayEach(forms, func(i int, pr *explain.Premise) string {
		switch {
		case i >= facts:
			return pr.Label + " could conclude it, but is "
		case g.Ground():
			return placed(toldAs(jtms.Class(pr.Strength)), pr.Place) + ", but "
		}
		return pr.Form + " is " + placed(toldAs(jtms.Class(pr.Strength)), pr.Place) + ", but "
	})
}

// sayRootProof says what is hidden, and not yet said, of the root's proof of the first step, if the context does not believe that.
func (c *concealments) sayRootProof() {
	s := c.subjects[0]
	if len(c.hiders) == 0 || c.setting.ReadRoot == nil || c.steps[0].Class != 0 || s.node == jtms.None && (s.goal == nil || !s.goal.Ground()) {
		return
	}
	if s.goal == nil {
		s.goal = new(c.Literal(s.node))
	}
	root, atom := New(c.setting.ReadRoot(), c.options), edn.NewList(seq.Map(append([]value.ID{s.goal.Name}, s.goal.Args...), c.Values.Value)...)
	n := root.Find(s.goal.Denied, &atom)
	if !root.Believes(n) {
		return
	}
	forms := seq.Pick(root.leaves(everything, n), func(l leaf) (rule.Form, bool) {
		f, told := root.formOf(l)
		return f, told && !c.said[contexts.KeyOf(&f)]
	})
	c.at = 0
	c.sayEach(forms, func(_ int, pr *explain.Premise) string { return "in the root it rests on " + pr.Label + ", which is " })
}

// sayEach says the first few of some premises that are hidden, each after an opening. It reports whether any is.
func (c *concealments) sayEach(forms []rule.Form, opening func(i int, pr *explain.Premise) string) bool {
	room, cut := c.room(3)
	seen := map[contexts.Key]bool{}
	for i := 0; i < len(forms) && c.Spend(16); i++ {
		key := contexts.KeyOf(&forms[i])
		h, hidden := c.hidden(&forms[i])
		if !hidden || seen[key] {
			continue
		}
		if seen[key] = true; len(seen) > room {
			continue
		}
		seq.Put(&c.said, key, true)
		pr := c.hiddenPremise(&h)
		r := explain.Reason{Kind: explain.Hidden, Place: hiderPlace(h.By[0]), Detail: &explain.Detail{Premises: []explain.Premise{*pr}}}
		r.Edit = strings.Join(h.Recovery(pr.Form), " ")
		r.Text = opening(i, pr) + "hidden by " + hiders(&h) + "; to get it back: " + r.Edit
		c.say(r)
	}
	c.sayMore(len(seen)-room, "hidden premise", cut)
	return len(seen) > 0
}

func (x *reader) hiddenPremise(h *belief.Hidden) *explain.Premise {
	f := &h.Form
	pr := &explain.Premise{Form: x.formText(f), Strength: explain.Class(f.Strength), Place: explain.Place{Source: h.Source, Line: int(f.Pos.Line)}}
	if h.Teller != nil {
		pr.Place.Context = h.Teller.Context()
	}
	switch {
	case f.Rule == nil || f.Rule.Branches == nil:
		pr.Label = placed(pr.Form, pr.Place)
	case f.Rule.Name != "":
		pr.Name, pr.Label = f.Rule.Name, placed(f.Rule.Name, pr.Place)
	default:
		pr.Label = unnamed(len(f.Rule.Heads) == 0, pr.Place)
	}
	return pr
}

func hiderPlace(p *contexts.Premise) explain.Place {
	return explain.Place{Source: p.SourceName, Line: int(p.Pos.Line), Context: p.Context()}
}

// hiders returns "C (source:line)" for each context that hides a premise.
func hiders(h *belief.Hidden) string {
	return prose.And(seq.Map(h.By, func(p *contexts.Premise) string {
		return placed(p.Context(), explain.Place{Source: p.SourceName, Line: int(p.Pos.Line)})
	}), 0)
}
