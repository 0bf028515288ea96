package entity

// A record is expanded in three passes over its maps and their values, each linear but for
// sorting keys. The first, from the inside out, resolves references and gives each map its id
// or the digest of its content. The second, from the outside in, makes names of the digests.
// The third gives the facts.

import (
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A Repeat is a value that one entity lists twice under an attribute.
type Repeat struct {
	Pos              edn.Pos
	Attribute, Value string // as printed, and the value in brief
}

// An Expander turns the values of one input into forms. It overwrites parts of the values.
type Expander struct {
	Records  int      // top-level maps and datoms so far
	Entities int      // maps, nested ones included
	Repeats  []Repeat // the first of each attribute, unless [Options.Distinct]

	*input
	names *namer
	refs  resolver
	out   writer

	repeats map[string]bool // the attributes of Repeats

	// Of the records at hand.
	nodes []node
	edges []edge
	keys  []key // of the maps that are open

	touched uint64 // keeps the loads of Flush from being optimised away
	pending []edn.Value
	plain   []edn.Value
}

// A node is a map of a record. An outer one comes before those inside it.
type node struct {
	name         *edn.Value // where the map was
	anonymous    bool       // name is only its first choice so far
	content      digest
	link, sample int // numbers of edges from 1, or zero for none; see occurrence
}

// An edge is one value of one key of a map.
type edge struct {
	key, attribute  *edn.Value // they differ if the key is reversed
	subject, object *edn.Value
	schema          *attribute
	pos             edn.Pos
}

func (e *edge) reversed() bool { return e.key != e.attribute }

// edgeOf returns the edge of a key that is not reversed, with no subject.
func (s *Scope) edgeOf(key, object *edn.Value) edge {
	return edge{key: key, attribute: key, object: object, schema: s.attribute(key.Text)}
}

// NewExpander returns the expander of the next input.
func (s *Scope) NewExpander(o Options) *Expander {
	in := s.newInput(o)
	names := &namer{input: in}
	return &Expander{input: in, names: names, refs: resolver{input: in, names: names}, out: writer{input: in}}
}

// Finish adds the forms that are due at the end of the input.
func (x *Expander) Finish(b *edn.Batch) { x.out.finish(b) }

// Object adds the facts of a record of a [Options.Plain] input to b, or none of them, by the next [Expander.Flush].
func (x *Expander) Object(b *edn.Batch, object *edn.Value) error {
	x.open()
	m := &b.Alloc(1)[0]
	*m = *object
	return x.entityMap(b, m, !x.schema.exists)
}

// entityMap adds the facts of a top-level map, or none of them. Those of a map that asks nothing
// of the facts before it may be held back, so that the cache misses of several names overlap.
func (x *Expander) entityMap(b *edn.Batch, m *edn.Value, independent bool) error {
	const together = 32 // maps
	x.Records++
	nodes, edges := len(x.nodes), len(x.edges)
	if err := x.resolveMap(b, m); err != nil {
		x.nodes, x.edges = x.nodes[:nodes], x.edges[:edges]
		return err
	}
	if independent && len(x.nodes) < together {
		return nil
	}
	return x.Flush(b)
}

// Flush names the maps that have been held back, and adds their facts.
func (x *Expander) Flush(b *edn.Batch) error {
	before := len(b.Forms)
	err := x.giveFacts(b)
	if err != nil {
		b.Forms = b.Forms[:before]
	}
	x.nodes, x.edges = x.nodes[:0], x.edges[:0]
	return err
}

func (x *Expander) giveFacts(b *edn.Batch) error {
	for i := range x.nodes {
		x.touched += x.claims.touch(x.nodes[i].content.key())
	}
	for i := range x.nodes {
		if n := &x.nodes[i]; n.anonymous {
			if name := x.names.claim(occurrence{&n.content, x.edge(n.link), x.edge(n.sample)}); name != nil {
				*n.name = name.symbol(n.name.Pos)
			}
		}
	}
	for i := range x.edges {
		e := &x.edges[i]
		subject, object := e.subject, e.object
		if e.reversed() {
			subject, object = object, subject
		}
		if err := x.out.assert(b, e.pos, e.attribute, e.schema, subject, object); err != nil {
			return err
		}
	}
	return x.out.checkDeclarations()
}

func (x *Expander) edge(number int) *edge {
	if number == 0 {
		return nil
	}
	return &x.edges[number-1]
}

// resolveMap adds the nodes and edges of the map m, and replaces m with a name.
func (x *Expander) resolveMap(b *edn.Batch, m *edn.Value) error {
	x.Entities++
	self, outerKeys := len(x.nodes), len(x.keys)
	x.nodes = append(x.nodes, node{}) // set field by field, as [edn.Value.Set] explains
	x.nodes[self].name = m
	id, err := idOf(m)
	if err != nil {
		return err
	}
	for i := 0; i < len(m.Items); i += 2 {
		switch key, v := &m.Items[i], &m.Items[i+1]; {
		case v == id:
		case x.isLiteral(key, v):
			x.nodes[self].sample = len(x.edges) + 1
			x.edges = append(x.edges, edge{})
			e := &x.edges[len(x.edges)-1]
			e.key, e.attribute, e.subject, e.object, e.schema, e.pos = key, key, m, v, undeclared, m.Pos
		default:
			if err := x.resolveEntry(b, self, id, m.Items[i:i+2]); err != nil {
				return err
			}
		}
	}
	keys := x.keys[outerKeys:]
	x.keys = x.keys[:outerKeys]
	switch pos := m.Pos; {
	case id != nil:
		if isUnnumbered(id) {
			err = x.refs.resolveTempID(id, keys, new(digestOf(x.names.canonical(m.Items))))
		} else if !x.Plain {
			err = x.refs.resolveSubject(id, keys)
		}
		rename(m, id)
	case len(keys) > 0:
		*m, err = x.refs.upsert(keys, pos)
	default:
		n := &x.nodes[self]
		n.anonymous, n.content = true, digestOf(x.names.canonical(m.Items))
		m.Set(edn.Symbol, pos, b.Text(n.content.appendName(make([]byte, 0, nameSize))))
	}
	return err
}

// isLiteral is a shortcut for most entries: it reports that one surely gives one fact, as it is
// written. A transaction that has not been surveyed has no reversed key, and no id to replace.
func (x *Expander) isLiteral(key, v *edn.Value) bool {
	return v.Kind < edn.List && x.refs.tx.ids == nil && !x.attribute(key.Text).declared
}

// idOf checks the keys of a map, and returns its id or nil.
func idOf(m *edn.Value) (id *edn.Value, _ error) {
	for i := 0; i < len(m.Items); i += 2 {
		switch key := &m.Items[i]; {
		case key.Kind != edn.Keyword:
			return nil, edn.Errorf(key.Pos, "%s cannot be an attribute; the keys of an entity map are keywords, such as :name", key.Brief())
		case key.Text == dbID:
			if id = &m.Items[i+1]; id.Kind == edn.Nil {
				return nil, edn.Errorf(id.Pos, ":db/id is nil, which would merge unrelated entities; give an id, or leave the key out")
			}
		}
	}
	return id, nil
}

// resolveEntry adds an edge for each value of one entry, which is a key and what follows it.
func (x *Expander) resolveEntry(b *edn.Batch, self int, id *edn.Value, entry []edn.Value) (err error) {
	m := x.nodes[self].name
	e := edge{key: &entry[0], attribute: &entry[0], subject: m, schema: x.attribute(entry[0].Text), pos: m.Pos}
	if !x.Plain && !e.schema.declared {
		if err := x.reverse(&e, entry[1:], id != nil); err != nil {
			return err
		}
		if err := x.refs.resolvePair(&e, &entry[1]); err != nil {
			return err
		}
	}
	each, err := x.valuesOf(&e, entry[1:])
	if len(each) > 1 && !x.Distinct && !x.repeats[e.attribute.Text] {
		x.findRepeat(e.attribute, each)
	}
	for i := 0; i < len(each) && err == nil; i++ {
		e.object = &each[i]
		if child := len(x.nodes); e.object.Kind == edn.Map {
			err = x.resolveMap(b, e.object)
			x.nodes[child].link = len(x.edges) + 1
		} else {
			if !x.Plain {
				err = x.refs.resolveObject(&e, id)
			}
			x.nodes[self].sample = len(x.edges) + 1
		}
		x.edges = append(x.edges, e)
		if e.schema.unique && !e.reversed() && isKeyValue(e.key.Text, e.object) {
			x.keys = append(x.keys, key{e.key.Text, e.object})
		}
	}
	return err
}

// findRepeat looks for a value that would give the same fact twice. A map never does, unless it has an id.
func (x *Expander) findRepeat(attribute *edn.Value, values []edn.Value) {
	x.plain = x.plain[:0]
	for i := range values {
		if values[i].Kind != edn.Map && !isTagged(&values[i]) {
			x.plain = append(x.plain, values[i])
		}
	}
	if again := edn.Repeated(x.plain, 1); again != nil {
		put(&x.repeats, attribute.Text, true)
		x.Repeats = append(x.Repeats, Repeat{again.Pos, strings.Clone(attribute.Text), again.Brief()})
	}
}

// valuesOf returns the values that value[0] stands for, under an edge's key.
func (x *Expander) valuesOf(e *edge, value []edn.Value) ([]edn.Value, error) {
	v := &value[0]
	switch {
	case v.Kind != edn.Set && !v.IsSequence(), e.schema.whole && !e.reversed(), x.isLookup(v, e.schema):
		return value[:1], nil
	case e.schema.one && !e.reversed() && len(v.Items) > 1:
		return nil, edn.Errorf(v.Pos, "%s has :db.cardinality/one, and %s is several entities; give one", e.key.Brief(), v.Brief())
	case !e.schema.declared && isPair(v):
		x.note(v.Pos, "%s gives one fact for each element; write it as a set to confirm that, or declare %s unique if this is a lookup reference",
			v.Brief(), v.Items[0].Brief())
	}
	return v.Items, nil
}

// reverse turns an edge round if its key is like :_child. With no schema to go by, the values
// must look like entities, since :_id and its like are also plain attributes. A number or a keyword
// may be either, unless a namespace or an id shows that the data was written for Datomic.
func (x *Expander) reverse(e *edge, value []edn.Value, hasID bool) error {
	name := forward(e.key.Text)
	if name == "" {
		return nil
	}
	a := x.attribute(name)
	if !a.ref {
		each := value
		if v := &value[0]; v.Kind == edn.Set || v.IsSequence() && !x.isLookup(v, undeclared) {
			each = v.Items
		}
		for i := range each {
			if !x.mayBeEntity(&each[i]) {
				return nil
			}
		}
		if a.declared {
			return edn.Errorf(e.key.Pos, "%s reverses %s, whose values are not entities; give that :db/valueType :db.type/ref", e.key.Brief(), edn.Excerpt(name))
		}
		if !hasID && !strings.Contains(name, "/") && len(each) > 0 && (each[0].Kind == edn.Int || each[0].Kind == edn.Keyword) {
			return edn.Errorf(e.key.Pos, "%s may be an attribute, or the reverse of %s; before it put {:db/ident %[1]s :db/cardinality :db.cardinality/many} "+
				"for the first, or {:db/ident %[2]s :db/valueType :db.type/ref} for the second", e.key.Brief(), edn.Excerpt(name))
		}
	}
	e.attribute, e.schema = &edn.Value{Kind: edn.Keyword, Pos: e.key.Pos, Text: name}, a
	return nil
}

func (x *Expander) mayBeEntity(v *edn.Value) bool {
	switch v.Kind {
	case edn.Map, edn.Symbol, edn.Keyword, edn.Int:
		return true
	case edn.String:
		return x.refs.defined(v) != nil
	}
	return isTagged(v) || x.isLookup(v, undeclared)
}
