package entity

// A temporary id may be used before the facts that decide what it stands for. So a transaction
// is read twice, and the first reading is the survey. It is spared only where there is no schema
// and no earlier entity, so that every id stays as it is spelled.

import (
	"crypto/sha256"
	"hash"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A survey is what a transaction holds from some form on.
type survey struct {
	namer   *namer
	ids     map[string]*tempID // by label
	inOrder []*tempID
	names   map[string]bool // the keywords that name entities
	unique  map[string]bool // the attributes that it makes unique

	whole, tagged hash.Hash // of all the forms, and of those from the first #db/id on
	text          []byte    // scratch
}

type tempID struct {
	label   string
	pos     edn.Pos
	spelled bool
	content digest // zero if it has no facts
	keys    []key  // as written

	taken     bool // its spelling names an earlier entity
	resolving bool
	entity    *edn.Value // nil until it is resolved, and if it is left as it is spelled
}

func (t *tempID) hasFacts() bool { return t != nil && t.content != digest{} }

// addForm takes in one form of the transaction.
func (s *survey) addForm(v *edn.Value) {
	if s.tagged == nil && hasTagged([]edn.Value{*v}) {
		s.tagged = sha256.New()
	}
	s.text = append(edn.Append(s.text[:0], v), '\n')
	s.whole.Write(s.text)
	if s.tagged != nil {
		s.tagged.Write(s.text)
	}
	if v.Kind == edn.Map {
		s.addMap(v)
	} else if isDatom(v) {
		if op, parts := splitDatom(v); parts != nil && (op == add || op == state && !isSpelled(&parts[0])) {
			s.addEntry(s.addID(&parts[0], parts), parts[1].Text, parts[2:])
		}
	}
}

// addID takes in the id of a map or a datom, given all the items of that. It returns nil unless the id is temporary.
func (s *survey) addID(id *edn.Value, items []edn.Value) *tempID {
	if id == nil || !isTempID(id) || isUnnumbered(id) {
		if id != nil && id.Kind == edn.Keyword {
			put(&s.names, id.Text, true)
		}
		return nil
	}
	label := labelOf(id)
	t := s.ids[label]
	if t == nil {
		t = &tempID{label: label, pos: id.Pos, spelled: isSpelled(id)}
		s.ids[label], s.inOrder = t, append(s.inOrder, t)
	}
	if len(items)%2 == 0 {
		t.content = t.content.with(string(new(digestOf(s.namer.canonical(items)))[:]))
	} else {
		t.content = t.content.with(label, items[1].Text, printed(&items[2]))
	}
	return t
}

func (s *survey) addMap(m *edn.Value) {
	id, err := idOf(m)
	if err != nil {
		return // the expansion reports it
	}
	t := s.addID(id, m.Items)
	if ident := get(m, dbIdent); ident != nil && get(m, dbUnique) != nil {
		put(&s.unique, ident.Text, true)
	}
	for i := 0; i < len(m.Items); i += 2 {
		name, each := m.Items[i].Text, m.Items[i+1:i+2]
		if v := &each[0]; v.Kind == edn.Set || v.IsSequence() {
			if a := s.namer.attribute(name); !a.whole && !s.namer.isLookup(v, a) {
				each = v.Items
			}
		}
		s.addEntry(t, name, each)
		for j := range each {
			if each[j].Kind == edn.Map {
				s.addMap(&each[j])
			}
		}
	}
}

// addEntry takes in the values of one attribute. Their entity is t, or nil if it has no temporary id.
func (s *survey) addEntry(t *tempID, name string, values []edn.Value) {
	for i := range values {
		v := &values[i]
		if name == dbIdent {
			put(&s.names, v.Text, true)
		}
		if t != nil && v.Kind != edn.Map && isKeyValue(name, v) && (s.namer.attribute(name).unique || s.unique[name]) {
			t.keys = append(t.keys, key{strings.Clone(name), new(v.Clone())})
		}
	}
}

// get returns the value of a key of a map, or nil.
func get(m *edn.Value, name string) *edn.Value {
	for i := 0; i < len(m.Items); i += 2 {
		if isKeyword(&m.Items[i], name) {
			return &m.Items[i+1]
		}
	}
	return nil
}
