package contexts

// These serve whoever reads data into a context.

import (
	"iter"

	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
)

// Outline returns a table that shares nothing mutable with s, and has the premises of some sources that decide the schemas of contexts.
func (s *Set) Outline(wanted func(source string) bool) Table {
	t := NewTable(nil)
	for context := range s.Names() {
		for _, of := range [...]section{toldRules, hiddenRules, sees} {
			for p := range s.section(context, of) {
				if _, constrains := p.constrains(); (constrains || of == sees) && wanted(p.SourceName) {
					t.Edit(p.Source, p.SourceName, new(p.Form()))
				}
			}
		}
	}
	return t
}

// Schema returns the one that a context has for a predicate, given the root's. Either may be nil.
func (s *Set) Schema(context, predicate string, root *schema.Schema) *schema.Schema {
	for _, c := range s.constraints[predicate] {
		if c.rule.Schema != nil && len(s.Descent(context, Key{text: c.rule.Key}).Told) > 0 {
			return c.rule.Schema
		}
	}
	if root != nil && s.Descent(context, Key{text: root.String()}).FromRoot {
		return root
	}
	return nil
}

// Datoms returns the part of a context's [Set.Difference] that is about facts (:attribute entity value).
func (s *Set) Datoms(context string) []*Premise {
	edits := s.difference(context, func(c string, of section) iter.Seq[*Premise] { return s.starting(slot{c, "(:", of}) })
	return seq.Where(edits, func(p *Premise) bool { return len(p.Object().Atom.Items) == 3 })
}
