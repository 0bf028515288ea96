package entity

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// A resolver replaces references with their entities: lookup references, idents, unique values and temporary ids.
type resolver struct {
	*input
	names *namer
	tx    transaction
	label []byte // scratch
}

// A key is a value of a unique attribute.
type key struct {
	attribute string
	value     *edn.Value
}

func (k key) String() string { return k.attribute + " " + printed(k.value) }

// isKeyValue reports whether a value of a unique attribute identifies anything.
func isKeyValue(attribute string, v *edn.Value) bool {
	return v.Kind == edn.Keyword || v.Kind != edn.Nil && attribute != dbIdent
}

func holds(facts []Fact, e *edn.Value) bool {
	return slices.ContainsFunc(facts, func(f Fact) bool { return edn.Equal(&f.Entity, e) })
}

// holders returns the facts that give a key to an entity, counting one that is still to come.
func (r *resolver) holders(k key) []Fact {
	facts := r.current(k.attribute, nil, k.value)
	if len(facts) == 0 {
		if promised, ok := r.promised[k.String()]; ok {
			return []Fact{{Entity: promised}}
		}
	}
	return facts
}

// upsert returns the entity that has one of some keys, or else a name for a new one.
func (r *resolver) upsert(keys []key, pos edn.Pos) (name edn.Value, _ error) {
	var by key // nil value until an entity is found
	for _, k := range keys {
		if !r.attribute(k.attribute).identity && !r.Retract {
			continue
		}
		switch holders := r.holders(k); {
		case len(holders) == 0:
		case len(holders) > 1:
			return name, shared(k, holders, pos)
		case by.value == nil:
			name, by = holders[0].Entity, k
		case !holds(holders, &name):
			return name, edn.Errorf(pos, "this is one entity by %s and another by %s; correct one of the two", edn.Excerpt(by.String()), edn.Excerpt(k.String()))
		}
	}
	if by.value == nil {
		if i := slices.IndexFunc(keys, func(k key) bool { return k.attribute == dbIdent }); i >= 0 {
			name = keys[i].value.Clone()
		} else {
			name = r.names.nameByKeys(keys)
		}
	}
	for _, k := range keys {
		put(&r.promised, k.String(), name)
	}
	name.Pos = pos
	return name, nil
}

func shared(k key, holders []Fact, pos edn.Pos) error {
	names := seq.Map(holders, func(f Fact) string { return f.Entity.Brief() })
	slices.Sort(names)
	return edn.Errorf(pos, "%s does not identify one entity, since both %s and %s have it; retract one, or load their files again after a schema that makes it unique",
		edn.Excerpt(k.String()), names[0], names[1])
}

// isPair reports whether v is a keyword and a value that is neither a keyword nor a map.
// The values of one attribute have one type, so in Datomic that is a lookup reference.
func isPair(v *edn.Value) bool {
	return startsLookup(v) && v.Items[1].Kind != edn.Keyword && v.Items[1].Kind != edn.Map
}

func startsLookup(v *edn.Value) bool {
	return v.IsSequence() && len(v.Items) == 2 && v.Items[0].Kind == edn.Keyword
}

// isLookup reports whether v is a lookup reference, as a value of the attribute a.
func (s *Scope) isLookup(v *edn.Value, a *attribute) bool {
	if !startsLookup(v) || a.declared && !a.ref {
		return false
	}
	by := v.Items[0].Text
	return s.attribute(by).unique || isPair(v) && (a.ref || strings.Contains(by, "/"))
}

// resolvePair looks up the whole value v of an edge that has no schema, if it is a pair that starts with an attribute in use.
func (r *resolver) resolvePair(e *edge, v *edn.Value) error {
	if e.schema.declared || !isPair(v) || r.isLookup(v, e.schema) {
		return nil
	}
	if by := v.Items[0].Text; len(r.current(by, nil, &v.Items[1])) == 0 && len(r.current(by, nil, nil)) == 0 {
		return nil
	}
	return r.lookUp(v)
}

// lookUp replaces a lookup reference with the entity that it finds.
func (r *resolver) lookUp(v *edn.Value) error {
	written, k := v.Clone(), key{v.Items[0].Text, &v.Items[1]}
	e := r.edgeOf(&v.Items[0], k.value)
	if err := r.resolveObject(&e, nil); err != nil {
		return err
	}
	holders := r.holders(k)
	switch {
	case len(holders) == 0:
		return edn.Errorf(v.Pos, "the lookup reference %s matches no entity; correct it, or tell the entity before it", written.Brief())
	case len(holders) > 1:
		return shared(k, holders, v.Pos)
	}
	// Without a unique value, the name depends on the rest of the file, and a reload may give it to another entity.
	if f := holders[0]; !e.schema.unique && f.Bound && !r.told(f) && (isGenerated(f.Entity.Text) || f.Entity.Kind == edn.Int && f.Entity.Int < 0) {
		return edn.Errorf(v.Pos, "%s finds an entity that may be renamed when %s is loaded again; put {:db/ident %s :db/unique :db.unique/identity} before that entity, and load it again",
			written.Brief(), edn.Excerpt(f.Source), v.Items[0].Brief())
	}
	rename(v, &holders[0].Entity)
	return nil
}

// rename replaces v with a name, in the same place.
func rename(v, name *edn.Value) {
	pos := v.Pos
	*v = *name
	v.Pos = pos
}

// resolveSubject replaces the id of a map or a datom with its entity, given the keys that come with it.
func (r *resolver) resolveSubject(id *edn.Value, keys []key) error {
	switch {
	case isTempID(id):
		return r.resolveTempID(id, keys, nil)
	case startsLookup(id):
		return r.lookUp(id)
	case id.Kind == edn.Keyword:
		if holder := r.identified(id); holder != nil {
			rename(id, holder)
		} else if !r.keywords[id.Text] {
			put(&r.keywords, id.Text, true)
		}
	default:
		return r.resolveWithin(id.Items, false)
	}
	return nil
}

// identified returns the entity that has a keyword for its :db/ident, or nil.
func (r *resolver) identified(ident *edn.Value) *edn.Value {
	if !r.schema.exists {
		return nil
	}
	if holders := r.current(dbIdent, nil, ident); len(holders) > 0 {
		return &holders[0].Entity
	}
	return nil
}

// resolveObject replaces the references in the value of an edge. The id is that of its subject, as written, or nil.
func (r *resolver) resolveObject(e *edge, id *edn.Value) error {
	v, ref := e.object, e.schema.ref || e.reversed()
	switch {
	case isTagged(v), ref && isTempID(v):
		return r.resolveUse(v, false)
	case len(v.Items) > 0 && r.isLookup(v, e.schema):
		return r.lookUp(v)
	case len(v.Items) > 0:
		return r.resolveWithin(v.Items, false)
	case ref && v.Kind == edn.Keyword:
		return r.resolveIdent(e)
	case !e.schema.declared && isSpelled(v) && (id == nil || !edn.Equal(id, v)):
		return r.checkLiteral(e)
	}
	return nil
}

func (r *resolver) resolveIdent(e *edge) error {
	v := e.object
	holder := r.identified(v)
	switch {
	case holder != nil && !isGenerated(holder.Text): // of the two names, rules can spell only the keyword
		rename(v, holder)
	case holder != nil, !e.schema.ref, r.keywords[v.Text], r.tx.names[v.Text], strings.HasPrefix(v.Text, ":db/"), strings.HasPrefix(v.Text, ":db."):
	case len(r.surviving("", v, nil)) == 0:
		return edn.Errorf(v.Pos, "the values of %s are entities, and none is named %s; correct it, or add {:db/ident %[2]s}", e.attribute.Brief(), v.Brief())
	}
	return nil
}
