package entity

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// The attributes of attributes. A schema is no more than their facts.
const (
	dbID          = ":db/id"
	dbIdent       = ":db/ident"
	dbUnique      = ":db/unique"
	dbCardinality = ":db/cardinality"
	dbValueType   = ":db/valueType"
)

// An attribute is what the schema says of one. It is immutable.
type attribute struct {
	declared bool
	ref      bool // its values are entities
	one      bool // a new value takes the place of the old
	whole    bool // a vector is one value
	unique   bool // no two entities have the same value
	identity bool // and a new entity with that value is the old one
}

var (
	undeclared        = new(attribute) // of all that the schema leaves out
	identAttribute    = &attribute{declared: true, one: true, unique: true, identity: true}
	propertyAttribute = &attribute{declared: true, one: true}
)

// builtIn returns one of the attributes that a schema is made of, or else undeclared.
func builtIn(name string) *attribute {
	switch name {
	case dbIdent:
		return identAttribute
	case dbUnique, dbCardinality, dbValueType:
		return propertyAttribute
	}
	return undeclared
}

// A schema remembers the attributes that have been looked up since it last changed.
type schema struct {
	exists     bool
	attributes map[string]*attribute
}

// touch says that the facts of an attribute have changed.
func (s *schema) touch(name string) {
	if builtIn(name).declared {
		s.exists, s.attributes = true, nil
	}
}

func (s *Scope) attribute(name string) *attribute {
	if a := builtIn(name); a.declared || !s.schema.exists {
		return a
	}
	a := s.schema.attributes[name]
	if a == nil {
		a = s.readAttribute(name)
		put(&s.schema.attributes, name, a)
	}
	return a
}

func (s *Scope) readAttribute(name string) *attribute {
	a := new(attribute)
	var many, tuple bool
	for _, holder := range append(s.current(dbIdent, nil, keyword(name)), Fact{Entity: *keyword(name)}) {
		for _, property := range [...]string{dbUnique, dbCardinality, dbValueType} {
			for _, f := range s.current(property, &holder.Entity, nil) {
				a.declared = true
				a.unique = a.unique || property == dbUnique
				a.identity = a.identity || isKeyword(&f.Value, ":db.unique/identity")
				a.one = a.one || isKeyword(&f.Value, ":db.cardinality/one")
				a.ref = a.ref || isKeyword(&f.Value, ":db.type/ref")
				many = many || isKeyword(&f.Value, ":db.cardinality/many")
				tuple = tuple || isKeyword(&f.Value, ":db.type/tuple")
			}
		}
	}
	a.whole = a.one && !a.ref || tuple && !many
	return a
}

// A declaration is a fact of the record at hand that may constrain an attribute.
type declaration struct {
	property string
	e, v     *edn.Value
	pos      edn.Pos
}

// checkDeclaration refuses a fact that newly constrains an attribute whose facts break the
// constraint. They were read without it, and would stay as two entities or two values.
func (s *Scope) checkDeclaration(d declaration) error {
	unique := d.property == dbUnique
	if !unique && !isKeyword(d.v, ":db.cardinality/one") || s.wasDeclared(d) {
		return nil
	}
	for _, name := range s.identsOf(d.e) {
		var keys []string
		for _, f := range s.current(name, nil, nil) {
			if !unique {
				keys = append(keys, printed(&f.Entity))
			} else if f.Value.Kind != edn.Nil {
				keys = append(keys, printed(&f.Value))
			}
		}
		slices.Sort(keys)
		for i := 1; i < len(keys); i++ {
			if keys[i] != keys[i-1] {
				continue
			}
			fault := "the entity %[2]s has two values of %[1]s already"
			if unique {
				fault = "two entities have %s %s already"
			}
			return edn.Errorf(d.pos, fault+"; load the schema before the data, or retract one", edn.Excerpt(name), edn.Excerpt(keys[i]))
		}
	}
	return nil
}

// wasDeclared reports whether an earlier transaction said the same of the attribute that d describes.
func (s *Scope) wasDeclared(d declaration) bool {
	return slices.ContainsFunc(s.identsOf(d.e), func(name string) bool {
		return slices.ContainsFunc(append(s.committed(dbIdent, nil, keyword(name)), Fact{Entity: *keyword(name)}), func(holder Fact) bool {
			return len(s.committed(d.property, &holder.Entity, d.v)) > 0
		})
	})
}

func (s *Scope) identsOf(e *edn.Value) []string {
	facts := append(s.current(dbIdent, e, nil), Fact{Value: *e})
	return slices.Compact(seq.Pick(facts, func(f Fact) (string, bool) { return f.Value.Text, f.Value.Kind == edn.Keyword }))
}

func keyword(name string) *edn.Value { return &edn.Value{Kind: edn.Keyword, Text: name} }

func isKeyword(v *edn.Value, name string) bool { return v.Kind == edn.Keyword && v.Text == name }

// forward returns :ns/child for :ns/_child, and "" for a name that is not reversed.
func forward(name string) string {
	i := max(strings.IndexByte(name, '/'), 0) + 1
	if i+1 >= len(name) || name[i] != '_' {
		return ""
	}
	plain, err := edn.NewKeyword(name[:i] + name[i+1:])
	if err != nil {
		return ""
	}
	return plain.Text
}
