package load

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
)

// Data that goes into a context is read in the light of that context: a table by the schema that
// it has or inherits, and entities by the attributes that it has or inherits.

func isDataOfContext(in Input) bool { return in.Context != "" && !in.isForms() }

// startContexts gives the intake the schemas that contexts are told, if some input needs them.
func (l *loader) startContexts() error {
	in := &l.intake
	if in.outline == nil {
		return nil
	}
	outline := func(told *belief.Premises) {
		*in.outline = told.Contexts.Outline(func(source string) bool { _, replaced := in.last.inputs[source]; return !replaced })
	}
	if l.txn != nil {
		outline(&l.txn.Engine.Beliefs.Premises)
		return nil
	}
	_, err := kb.Ask(l.ctx, l.view(), func(r *kb.Reader) (none struct{}, _ error) {
		outline(&r.Beliefs.Premises)
		return none, nil
	})
	return err
}

// note takes in the forms that bear on the schema of some table, and passes over all else, faults included.
func (in *intake) note(values []edn.Value, check *rule.Options, retract bool) {
	if check.Context == "" {
		in.schemas.Note(values, retract)
	}
	if in.outline == nil {
		return
	}
	values = rule.Spread(values)
	for i := range values {
		var f rule.Form
		if bearsOnSchemas(&values[i]) && CheckForm(&values[i], check, retract, &f) == nil && f.Kind == rule.Contextual {
			in.outline.Edit(0, "", &f)
		}
	}
}

func bearsOnSchemas(v *edn.Value) bool {
	for v.Kind == edn.List && len(v.Items) > 1 {
		switch v.Items[0].Text {
		case schema.Head, rule.SeesHead:
			return true
		case "retract", rule.InHead, rule.WithoutHead:
			v = &v.Items[len(v.Items)-1]
		default:
			return false
		}
	}
	return false
}

// schemaIn returns the schema that a context, or the root, has for a predicate.
func (in *intake) schemaIn(context, predicate string) *schema.Schema {
	if context == "" || in.outline == nil {
		return in.schemas[predicate]
	}
	return in.outline.Schema(context, predicate, in.schemas[predicate])
}

// scopeOf returns what the entities that go into a context, or into the root, share.
func (in *intake) scopeOf(context string) *entity.Scope {
	if context == "" {
		return &in.scope
	}
	if in.scopes[context] == nil {
		seq.Put(&in.scopes, context, &entity.Scope{Premises: &contextFacts{intake: in, context: context}, Heir: true})
	}
	return in.scopes[context]
}

// contextFacts are the [entity.Premises] of a context: those of the root's scope that it
// inherits, and those that contexts had been told when its first entity was read.
type contextFacts struct {
	*intake
	context string

	told       map[datomKey][]entity.Fact // each under its entity, under its value, and under neither
	attributes []string
	hidden     map[string]bool // the root's facts, as printed
}

type datomKey struct{ attribute, entity, value string }

func printed(v *edn.Value) string {
	if v == nil {
		return ""
	}
	return string(edn.AppendValue(nil, v))
}

func (c *contextFacts) Live() bool { return false }

func (c *contextFacts) Attributes() []string {
	inherited := c.scope.Attributes()
	if c.facts != nil && c.told == nil {
		c.told = map[datomKey][]entity.Fact{}
		c.facts.read(c.index)
	}
	return append(inherited, c.attributes...)
}

func (c *contextFacts) index(told *belief.Premises) {
	for _, p := range told.Contexts.Datoms(c.context) {
		f := p.Object()
		input, stale := c.last.inputs[p.SourceName]
		if p.Verb() == rule.Hides {
			seq.Put(&c.hidden, f.Key(), !stale) // the load must say again what it hides
			continue
		}
		attribute, e, v := f.Atom.Items[0].Text, &f.Atom.Items[1], &f.Atom.Items[2]
		fact := entity.Fact{Entity: *e, Value: *v, Source: cmp.Or(input, p.SourceName), Stale: stale, Bound: c.facts.bound[p.SourceName], Inherited: p.Context() != c.context}
		if c.told[datomKey{attribute: attribute}] == nil {
			c.attributes = append(c.attributes, attribute)
		}
		for _, key := range [...]datomKey{{attribute, printed(e), ""}, {attribute, "", printed(v)}, {attribute, "", ""}} {
			c.told[key] = append(c.told[key], fact)
		}
	}
}

func (c *contextFacts) Match(attribute string, e, v *edn.Value) (facts []entity.Fact) {
	if attribute == "" {
		for _, name := range seq.DistinctBy(c.Attributes(), strings.Clone) {
			facts = append(facts, c.Match(name, e, v)...)
		}
		return facts
	}
	for _, f := range c.scope.Facts(attribute, e, v) {
		if f.Inherited = true; len(c.hidden) == 0 || !c.hidden[datomText(attribute, &f.Entity, &f.Value)] {
			facts = append(facts, f)
		}
	}
	key := datomKey{attribute, printed(e), ""}
	if e == nil {
		key.value = printed(v)
	}
	return slices.AppendSeq(facts, seq.Filter(slices.Values(c.told[key]), func(f entity.Fact) bool { return v == nil || edn.Equal(&f.Value, v) }))
}

func (c *contextFacts) Gone(attribute string, e, v *edn.Value) (gone, withheld bool) {
	if c.facts == nil || len(c.facts.marks) == 0 {
		return false, false
	}
	before, after := (&rule.Statement{Context: c.context}).Around()
	return c.facts.gone(before + datomText(attribute, e, v) + after)
}

func datomText(attribute string, e, v *edn.Value) string {
	return string(edn.AppendAtom(nil, new(edn.NewList(edn.Value{Kind: edn.Keyword, Text: attribute}, *e, *v))))
}

// newOutline returns the table for the schemas of contexts, or nil if no input needs one.
func newOutline(inputs []Input) *contexts.Table {
	if !slices.ContainsFunc(inputs, isDataOfContext) {
		return nil
	}
	return new(contexts.NewTable(nil))
}
