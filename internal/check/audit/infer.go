package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
)

// schemaOf returns a new schema that reads a table as it was read.
func (p *pass) schemaOf(t *table) *schema.Schema {
	if t.Schema != nil {
		s := *t.Schema
		s.Columns = slices.Clone(s.Columns)
		return &s
	}
	return infer(p.base, t.signature(), t)
}

// infer returns the narrowest schema that a relation and its denial fit, with the names of t's header if t is not nil.
func infer(base *belief.Base, of signature, t *table) *schema.Schema {
	kinds := make([]schema.Kinds, of.arity)
	for _, rel := range withDenial(base, of) {
		for row := range rel.Premises() {
			for i, id := range rel.Args(row) {
				kinds[i] |= schema.KindsOf(base.Interned.Kind(id))
			}
		}
	}
	s := &schema.Schema{Predicate: of.name}
	for i, held := range kinds {
		c := schema.Column{Name: "c" + strconv.Itoa(i+1), Kind: schema.Narrowest(held)}
		c.Optional = c.Kind != schema.Any && held != held.WithoutNil()
		if t != nil && i < len(t.header) {
			c.Name = strings.Join(strings.Fields(t.header[i]), "-")
		}
		s.Columns = append(s.Columns, c)
	}
	if t != nil && t.header == nil && t.format != "" && !input.FormatNamed(t.format).Exact && !t.isWhole() {
		s.Traits |= schema.NoHeader
	}
	return s
}

// Schemas returns a schema for each predicate that has none, is told at one arity and is
// concluded by no rule, sorted by name. Readers may call it. The result is incomplete if v has been stopped.
func (a *Auditor) Schemas(v *belief.View) (all []*schema.Schema) {
	for pred := range v.Predicates() {
		name := v.Name(pred)
		arity, ok := toldArity(pred)
		if !ok || rule.Reserved(name) || v.Premises.Schemas.Of(name) != nil {
			continue
		}
		var t *table
		if tables := a.tables[name]; len(tables) > 0 {
			t = tables[len(tables)-1]
		}
		all = append(all, infer(v.Base, signature{name: name, arity: arity}, t))
		if !v.Spend(pred.Relations[0].Len()) {
			break
		}
	}
	slices.SortFunc(all, func(a, b *schema.Schema) int { return cmp.Compare(a.Predicate, b.Predicate) })
	return all
}

// toldArity returns the one arity at which a predicate is told, unless a rule concludes it.
func toldArity(pred *belief.Predicate) (arity int, ok bool) {
	for _, rel := range pred.Relations {
		if slices.ContainsFunc(rel.Concluders, func(r *belief.Rule) bool { return r.Premise.Form != nil }) {
			return 0, false
		}
		if !isTold(rel) {
			continue
		}
		if ok && arity != rel.Arity() {
			return 0, false
		}
		arity, ok = rel.Arity(), true
	}
	return arity, ok
}
