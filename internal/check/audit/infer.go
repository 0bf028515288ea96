package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/settle"
)

// schemaOf returns a new schema that reads a table as it was read.
func (p *pass) schemaOf(t *table) *schema.Schema {
	if t.Schema != nil {
		s := *t.Schema
		s.Columns = slices.Clone(s.Columns)
		return &s
	}
	return infer(p.e, t.signature(), t)
}

// infer returns the narrowest schema that a relation and its denial fit, with the names of t's header if t is not nil.
func infer(e *settle.Engine, of signature, t *table) *schema.Schema {
	kinds := make([]schema.Kinds, of.arity)
	for _, of.denied = range []bool{false, true} {
		rel := relationOf(e.Program, of)
		if rel == nil {
			continue
		}
		for row := range rel.Premises() {
			for i, id := range rel.Args(row) {
				kinds[i] |= schema.KindsOf(e.Program.Values.Kind(id))
			}
		}
	}
	s := &schema.Schema{Predicate: of.name}
	for i, held := range kinds {
		c := schema.Column{Name: "c" + strconv.Itoa(i+1), Kind: schema.Narrowest(held)}
		if c.Optional = c.Kind != schema.Any && held != held.WithoutNil(); t != nil && i < len(t.header) {
			c.Name = strings.Join(strings.Fields(t.header[i]), "-")
		}
		s.Columns = append(s.Columns, c)
	}
	if t != nil && t.header == nil && t.format != "" && !input.FormatNamed(t.format).Exact {
		s.Traits |= schema.NoHeader
	}
	return s
}

// Schemas returns a schema for each predicate that has none, is told at one arity and is
// concluded by no rule, sorted by name. Readers may call it. The result is incomplete if r has been stopped.
func (a *Auditor) Schemas(e *settle.Engine, r *join.Runner) (all []*schema.Schema) {
	for pred := range e.Program.Predicates() {
		name := e.Program.Values.String(pred.Name)
		arity, ok := toldArity(pred)
		if !ok || rule.Reserved(name) || e.Rules.Schemas.Of(name) != nil {
			continue
		}
		var t *table
		if tables := a.tables[name]; len(tables) > 0 {
			t = tables[len(tables)-1]
		}
		if all = append(all, infer(e, signature{name: name, arity: arity}, t)); !r.Spend(pred.Relations[0].Len()) {
			break
		}
	}
	slices.SortFunc(all, func(a, b *schema.Schema) int { return cmp.Compare(a.Predicate, b.Predicate) })
	return all
}

// toldArity returns the one arity at which a predicate is told, unless a rule concludes it.
func toldArity(pred *chain.Predicate) (arity int, ok bool) {
	for _, rel := range pred.Relations {
		if slices.ContainsFunc(rel.Concluders, func(r *chain.Rule) bool { return r.Kind == chain.Written }) {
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
