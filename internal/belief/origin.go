package belief

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// Origins says where the premises of a base come from, if it is a context or has edits that are not kept.
// The zero value is for any other base. It reads the bases below, which must stay still.
type Origins struct {
	Context string // or none
	Root    *Base  // that the context inherits from; its premises have those of every context
	Kept    *Base  // the root without the edits that are not kept, or nil if there are none
}

// An Origin is whose premise something is.
type Origin struct {
	Context string // none for the root
	Unkept  bool
}

// Plain reports whether every premise is the root's, and kept.
func (o *Origins) Plain() bool { return o.Context == "" && o.Kept == nil }

// Descent follows a premise up from the context, if there is one.
func (o *Origins) Descent(f *rule.Form) contexts.Descent {
	if o.Context == "" {
		return contexts.Descent{FromRoot: true}
	}
	return o.Root.Premises.Contexts.Descent(o.Context, contexts.KeyOf(f))
}

// Of returns the origin of a telling, from a source, that has the form's strength and line.
func (o *Origins) Of(f *rule.Form, source string) Origin {
	if o.Plain() || f.Rule == nil && f.Atom == nil { // which nobody tells
		return Origin{}
	}
	d := o.Descent(f)
	for _, p := range d.Told {
		if p.SourceName == source && p.Pos.Line == f.Pos.Line && p.Strength == f.Strength {
			return Origin{p.Context(), o.Kept != nil && !o.Kept.Premises.tells(new(p.Form()), source)}
		}
	}
	return Origin{Unkept: o.Kept != nil && (!d.FromRoot || !o.Kept.Premises.tells(f, source))}
}

// tells reports whether a source tells a form, at its strength and line.
func (ps *Premises) tells(f *rule.Form, source string) bool {
	same := func(t Told) bool {
		return ps.SourceName(t.Source) == source && t.Form.Pos.Line == f.Pos.Line && t.Form.Strength == f.Strength
	}
	told, ok := ps.Find(f)
	if !ok || same(told) {
		return ok
	}
	n := jtms.None
	if f.Rule == nil {
		n = ps.base.Find(f.Denied, f.Atom)
	}
	return slices.ContainsFunc(ps.Others(n, told.Form.Rule), same)
}

// A Hidden is a premise that the context would inherit, but for some set/without.
type Hidden struct {
	contexts.Concealment
	Form   rule.Form // as it is told above
	Source string
}

// Hidden reports whether the context lacks a premise because it is hidden.
func (o *Origins) Hidden(f *rule.Form) (h Hidden, _ bool) {
	if o.Context == "" {
		return h, false
	}
	root := &o.Root.Premises
	told, inRoot := root.Find(f)
	switch h.Concealment = root.Contexts.Concealment(o.Context, contexts.KeyOf(f), inRoot); {
	case len(h.By) == 0:
		return h, false
	case h.Teller != nil:
		h.Form, h.Source = h.Teller.Object(), h.Teller.SourceName
	default:
		h.Form, h.Source = told.Form, root.SourceName(told.Source)
	}
	return h, true
}

// Telling returns the form of a transaction that gives the context, or the root, a premise that prints as text.
func (o *Origins) Telling(text string) string {
	if o.Context == "" {
		return text
	}
	return stated(o.Context, rule.Tells, text)
}

// Retraction returns the forms of a transaction that take a premise, which prints as text, from the context alone.
// One that the context neither tells nor inherits is an edit of its view, and is retracted there.
func (o *Origins) Retraction(f *rule.Form, text string) string {
	if o.Context == "" {
		return retraction(text)
	}
	d := o.Descent(f)
	_, inRoot := o.Root.Premises.Find(f)
	own := slices.ContainsFunc(d.Told, func(p *contexts.Premise) bool { return p.Context() == o.Context })
	inherited := inRoot && d.FromRoot || slices.ContainsFunc(d.Told, func(p *contexts.Premise) bool { return p.Context() != o.Context })
	switch {
	case own && inherited:
		return retraction(o.Telling(text)) + " " + stated(o.Context, rule.Hides, text)
	case own:
		return retraction(o.Telling(text))
	case inherited:
		return stated(o.Context, rule.Hides, text)
	}
	return retraction(text)
}

// Recovery returns the forms of a transaction that bring back a premise which prints as text.
func (h *Hidden) Recovery(text string) (forms []string) {
	for _, p := range h.By {
		forms = append(forms, retraction(stated(p.Context(), rule.Hides, text)))
	}
	return forms
}

func retraction(text string) string { return "(retract " + text + ")" }

func stated(context string, verb rule.Verb, text string) string {
	before, after := (&rule.Statement{Context: context, Verb: verb}).Around()
	return before + text + after
}

// Form returns a rule, nogood or declaration as it was told, or false if nobody tells it.
func (ps *Premises) Form(pr *Premise) (rule.Form, bool) {
	if pr.Form != nil {
		return ToldRule(pr).Form, true
	} else if pr.Node == jtms.None {
		return rule.Form{}, false
	}
	f := ps.Fact(pr.Node).Form
	f.Strength, f.Pos.Line = cmp.Or(f.Strength, pr.Strength), pr.Line
	return f, true
}
