package input

// An entity map becomes facts from the inside out: a nested map gives its own facts
// and is replaced by its name, so naming by content reads each value once, and costs
// time linear in the map (but for sorting its keys).

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tms/tms/internal/edn"
)

// An expander turns entity maps and datoms into forms.
type expander struct {
	summary *Summary
	content []byte // scratch for naming
	order   []int

	notedLookup, notedPair bool // each is noted once
}

// record adds the forms of one top-level value, or none of them. It overwrites parts of v.
func (x *expander) record(b *edn.Batch, v *edn.Value) error {
	before := len(b.Forms)
	err := x.expand(b, v)
	if err != nil {
		b.Forms = b.Forms[:before]
	}
	return err
}

func (x *expander) expand(b *edn.Batch, v *edn.Value) error {
	switch {
	case v.Kind == edn.Map:
		x.summary.Rows++
		return x.entity(b, v)
	case v.Kind != edn.Vector:
		b.Forms = append(b.Forms, *v)
	case len(v.Items) > 0 && !v.Items[0].LeadsForms():
		x.summary.Rows++
		return x.datom(b, v)
	default:
		for i := range v.Items {
			if err := x.expand(b, &v.Items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func isKeyword(v *edn.Value, name string) bool { return v.Kind == edn.Keyword && v.Text == name }

func fact(b *edn.Batch, attribute, entity, value *edn.Value) []edn.Value {
	items := b.Alloc(3)
	items[0], items[1], items[2] = *attribute, *entity, *value
	return items
}

func (x *expander) datom(b *edn.Batch, v *edn.Value) error {
	parts := v.Items
	retract := isKeyword(&parts[0], ":db/retract")
	if retract || isKeyword(&parts[0], ":db/add") {
		parts = parts[1:]
	}
	if len(parts) != 3 || parts[1].Kind != edn.Keyword || isOperation(&parts[0]) {
		return edn.Errorf(v.Pos, "%s is not a datom; write [e :attr v], [:db/add e :attr v] or [:db/retract e :attr v], or a fact in round brackets", v.Brief())
	}
	if x.noteLookup(&parts[0]); isLookup(&parts[2]) {
		x.noteLookup(&parts[2])
	}
	items := fact(b, &parts[1], &parts[0], &parts[2])
	if retract {
		sentence := edn.Value{Kind: edn.List, Pos: v.Pos, Items: items}
		items = b.Alloc(2)
		items[0].Set(edn.Symbol, v.Pos, "retract")
		items[1] = sentence
	}
	b.AddList(v.Pos, items)
	return nil
}

// isOperation reports whether v is one of Datomic's other operations, which need a database to run.
func isOperation(v *edn.Value) bool {
	return isKeyword(v, ":db/retractEntity") || isKeyword(v, ":db/cas") || v.Kind == edn.Keyword && strings.HasPrefix(v.Text, ":db.fn/")
}

func (x *expander) noteLookup(id *edn.Value) {
	if id.Kind == edn.Vector && !x.notedLookup {
		x.notedLookup = true
		x.summary.note(id.Pos, "%s names an entity of its own, as lookup references are not resolved; use the entity's :db/id to reach it", id.Brief())
	}
}

// isPair reports whether v has the shape of a lookup reference: a keyword, and a value that is
// neither a keyword nor a map. Datomic's attributes have one type, so there it is nothing else.
func isPair(v *edn.Value) bool {
	return v.Kind == edn.Vector && len(v.Items) == 2 && v.Items[0].Kind == edn.Keyword &&
		v.Items[1].Kind != edn.Keyword && v.Items[1].Kind != edn.Map
}

// isLookup reports whether v is a pair whose keyword has a namespace, as Datomic's attributes do.
func isLookup(v *edn.Value) bool { return isPair(v) && strings.Contains(v.Items[0].Text, "/") }

// noteValue notes an attribute's value that is a lookup reference, or may be.
func (x *expander) noteValue(v *edn.Value) {
	if isLookup(v) {
		x.noteLookup(v)
	} else if isPair(v) && !x.notedPair {
		x.notedPair = true
		x.summary.note(v.Pos, "%s gives one fact for each element; write it as a set to confirm that, or inside another vector if it is a lookup reference", v.Brief())
	}
}

// values returns the values that an attribute's v stands for.
func values(items []edn.Value, i int) []edn.Value {
	if v := &items[i]; v.Kind == edn.Vector && !isLookup(v) || v.Kind == edn.Set {
		return v.Items
	}
	return items[i : i+1]
}

// entity adds the facts of the map m, and replaces m with the entity's name.
func (x *expander) entity(b *edn.Batch, m *edn.Value) error {
	x.summary.Entities++
	items, pos := m.Items, m.Pos
	var id *edn.Value
	for i := 0; i < len(items); i += 2 {
		switch key := &items[i]; {
		case key.Kind != edn.Keyword:
			return edn.Errorf(key.Pos, "%s cannot be an attribute; the keys of an entity map are keywords, such as :name", key.Brief())
		case key.Text == ":db/id":
			if id = &items[i+1]; id.Kind == edn.Nil {
				return edn.Errorf(id.Pos, ":db/id is nil, which would merge unrelated entities; give an id, or leave the key out")
			}
			x.noteLookup(id)
			continue
		}
		x.noteValue(&items[i+1])
		each := values(items, i+1)
		for j := range each {
			if each[j].Kind == edn.Map {
				if err := x.entity(b, &each[j]); err != nil {
					return err
				}
			} else if isLookup(&each[j]) {
				x.noteLookup(&each[j])
			}
		}
	}
	if id != nil {
		*m = *id
	} else {
		m.Set(edn.Symbol, pos, x.nameByContent(items))
	}
	for i := 0; i < len(items); i += 2 {
		if &items[i+1] == id {
			continue
		}
		each := values(items, i+1)
		for j := range each {
			b.AddList(pos, fact(b, &items[i], m, &each[j]))
		}
	}
	return nil
}

// nameByContent names a map by its canonical text, whatever the order of its keys.
// Names are kept in journals and quoted in queries, so this must never change.
func (x *expander) nameByContent(items []edn.Value) string {
	order := x.order[:0]
	for i := 0; i < len(items); i += 2 {
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(items[i].Text, items[j].Text) })
	content := x.content[:0]
	for _, i := range order {
		content = append(append(content, items[i].Text...), ' ')
		content = append(edn.AppendValue(content, &items[i+1]), ' ')
	}
	x.order, x.content = order, content
	return entityName(content)
}

// entityName returns a symbol that holds 128 bits of the SHA-256 of content. The map
// itself would be an exact name, but every one of its facts would repeat it.
func entityName(content []byte) string {
	sum := sha256.Sum256(content)
	name := [2 + 32]byte{'e', '-'}
	hex.Encode(name[2:], sum[:16])
	return string(name[:])
}
