package value

import (
	"runtime"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/slab"
)

// Keys is a list of values that are ready to be looked up. It belongs to no table, so one
// goroutine can make it while another uses the table, and it is a fraction of the size of
// the values, so it is cheap to hand over. The zero value is empty.
type Keys struct {
	packed []packed
	texts  []string // of the long keys, which hold their places here; shared with the values

	// The parts of the collections, at every depth and each collection after its own. One that is in the list
	// above holds where its parts start and end, and one that is a part holds how many it has.
	parts *Keys

	documents []*edn.Value // the packed collections, which hold their places here and are walked when they are looked up
}

// Reset empties the list and keeps its memory.
func (k *Keys) Reset() {
	clear(k.packed) // takes the memory back from another core in one go, and not store by store
	clear(k.texts)
	k.packed, k.texts = k.packed[:0], k.texts[:0]
	if k.parts != nil {
		k.documents = slab.Emptied(k.documents)
		k.parts.Reset()
		k.parts.packed, k.parts.texts = slab.Emptied(k.parts.packed), slab.Emptied(k.parts.texts)
	}
}

// Len returns the number of values.
func (k *Keys) Len() int { return len(k.packed) }

// HasCollections reports whether some value is a collection.
func (k *Keys) HasCollections() bool { return k.parts != nil && k.parts.Len()+len(k.documents) > 0 }

// Append adds values to the end of the list.
func (k *Keys) Append(values []edn.Value) {
	list := slab.Reserve(k.packed, len(values))
	for i := range values {
		var p packed
		switch v := &values[i]; {
		case isWord(v.Kind):
			p = keyOf(v).pack()
		case v.Kind >= edn.List:
			p = k.appendCollection(v)
		default:
			p = k.keep(packText(v.Kind, v.Text), v.Text)
		}
		list = append(list, p)
	}
	k.packed = list
}

func (k *Keys) appendCollection(v *edn.Value) packed {
	if k.parts == nil {
		k.parts = new(Keys)
	}
	if v.Kind == edn.Packed {
		k.documents = append(k.documents, v)
		return packed{uint64(len(k.documents) - 1), uint64(v.Kind) << kindShift}
	}
	start := k.parts.Len()
	k.parts.appendParts(v)
	return packed{uint64(start)<<32 | uint64(k.parts.Len()), uint64(v.Kind) << kindShift}
}

// appendSteps appends the next few parts of a packed collection, as appendParts would.
func (k *Keys) appendSteps(w *edn.Walker) {
	for k.Len() < together {
		switch w.Next() {
		case edn.Scalar:
			k.packed = append(k.packed, k.scalar(&w.Value))
		case edn.Closes:
			k.packed = append(k.packed, packed{uint64(w.Int), uint64(w.Kind) << kindShift})
		case edn.Opens:
		case edn.Done:
			return
		}
	}
}

func (k *Keys) scalar(v *edn.Value) packed {
	if isWord(v.Kind) {
		return keyOf(v).pack()
	}
	return k.keep(packText(v.Kind, v.Text), v.Text)
}

// keep returns a packed text with its place, if it is long.
func (k *Keys) keep(p packed, text string) packed {
	if p.long() {
		p.low, k.texts = uint64(len(k.texts)), append(k.texts, text)
	}
	return p
}

// appendParts appends the parts of a collection, and then the collection.
func (k *Keys) appendParts(v *edn.Value) {
	count := len(v.Items)
	if v.Kind == edn.Tagged {
		k.packed = append(k.packed, k.scalar(&edn.Value{Kind: edn.Symbol, Text: v.Text}))
		count++
	}
	for i := range v.Items {
		if isCollection(v.Items[i].Kind) {
			k.appendParts(&v.Items[i])
		} else {
			k.packed = append(slab.Reserve(k.packed, 1), k.scalar(&v.Items[i]))
		}
	}
	k.packed = append(slab.Reserve(k.packed, 1), packed{uint64(count), uint64(v.Kind) << kindShift})
}

func (k *Keys) text(p packed) string {
	if p.long() {
		return k.texts[p.low]
	}
	return ""
}

const (
	together     = 128     // the probes whose cache misses are overlapped
	cachedGroups = 1 << 10 // a table up to this size has no misses to overlap
)

// InternAll fills dst with the ids of the keys from start on, adding the values that are new.
func (t *Table) InternAll(dst []ID, keys *Keys, start int) { t.findAll(dst, keys, start, true) }

// LookupAll fills dst with the ids of the keys from start on, as [Table.Lookup] would.
func (t *Table) LookupAll(dst []ID, keys *Keys, start int) { t.findAll(dst, keys, start, false) }

func (t *Table) findAll(dst []ID, keys *Keys, start int, add bool) {
	t.findScalars(dst, keys, start, add)
	if !keys.HasCollections() {
		return
	}
	for i, p := range keys.packed[start:][:len(dst)] {
		if p.kind() == edn.Packed {
			dst[i] = findPacked(t, keys.documents[p.low], add)
		} else if isCollection(p.kind()) {
			dst[i] = t.pushParts(make([]ID, 0, 64), keys.parts, int(p.low>>32), int(uint32(p.low)), add)[0]
		}
	}
}

// findPacked returns the id of a packed collection. It holds the keys of only a few parts at a time.
func findPacked(t *Table, v *edn.Value, add bool) ID {
	some, stack := &bulkOf(t).parts, make([]ID, 0, 64)
	for w := v.Walk(); ; some.Reset() {
		if some.appendSteps(&w); some.Len() == 0 {
			return stack[0]
		}
		stack = t.pushParts(stack, some, 0, some.Len(), add)
	}
}

// pushParts pushes the ids of the parts from start up to end. That of a collection takes the place of its own parts.
func (t *Table) pushParts(stack []ID, parts *Keys, start, end int, add bool) []ID {
	var ids [together]ID
	for ; start < end; start += together {
		some := ids[:min(together, end-start)]
		t.findScalars(some, parts, start, add)
		for i, id := range some {
			if p := parts.packed[start+i]; isCollection(p.kind()) {
				first := len(stack) - int(p.low)
				id, stack = t.assemble(p.kind(), stack[first:], add), stack[:first]
			}
			stack = append(stack, id)
		}
	}
	return stack
}

// findScalars is findAll for the keys that are no collections.
func (t *Table) findScalars(dst []ID, keys *Keys, start int, add bool) {
	if t.bulk == nil && t.base != nil && len(dst) <= together { // a small layer is spared that memory
		for i, p := range keys.packed[start:][:len(dst)] {
			if dst[i] = p.inline(); dst[i] != None || p.kind() >= edn.List {
				continue
			}
			if dst[i] = t.find(p, keys.text(p), p.hash()); dst[i] == None && add {
				dst[i] = t.add(p, keys.text(p), p.hash())
			}
		}
		return
	}
	b := bulkOf(t)
	for list := keys.packed[start:][:len(dst)]; len(list) > 0; {
		some := list[:min(len(list), together)]
		n := b.recall(dst, some)
		if len(t.groups) > cachedGroups && n > 2 {
			t.touchGroups(b.hashes[:n])
			t.touchKeys(b.hashes[:n], len(keys.texts) > 0)
		}
		for j, hash := range b.hashes[:n] {
			p := some[b.places[j]]
			id := t.find(p, keys.text(p), hash)
			if id == None && add {
				id = t.add(p, keys.text(p), hash)
			} else if id != None && !p.long() {
				b.recent[p.recentAt()] = found{p, id}
			}
			dst[b.places[j]] = id
		}
		list, dst = list[len(some):], dst[len(some):]
	}
}

// bulk is what a table keeps for looking up many keys.
type bulk struct {
	recent [1 << recentBits]found // short keys that have come twice, as predicates and small domains do
	hashes [together]uint64
	places [together]uint8
	parts  Keys // of a packed collection; empty between calls
}

func bulkOf(t *Table) *bulk {
	if t.bulk == nil {
		t.bulk = new(bulk)
	}
	return t.bulk
}

const recentBits = 9

type found struct {
	key packed
	id  ID
}

func (p packed) recentAt() uint64 { return (p.low + p.high*31) * golden >> (64 - recentBits) }

// recall sets the ids that need no probe, notes the hashes and places of the other keys, and counts those.
func (b *bulk) recall(dst []ID, keys []packed) (n int) {
	for i, p := range keys {
		if r := &b.recent[p.recentAt()]; r.key == p && r.id != None {
			dst[i] = r.id
		} else if dst[i] = p.inline(); dst[i] == None && p.kind() < edn.List {
			b.hashes[n], b.places[n] = p.hash(), uint8(i)
			n++
		}
	}
	return n
}

// touchGroups reads both ends of the group that each hash leads to. Here and in touchKeys
// no load in a loop depends on another, so their misses overlap.
func (t *dictionary) touchGroups(hashes []uint64) {
	sum, groups := uint64(0), t.groups
	for _, hash := range hashes {
		g := &groups[hash&uint64(len(groups)-1)]
		sum += g.tags + uint64(g.ids[len(g.ids)-1])
	}
	runtime.KeepAlive(sum)
}

// touchKeys reads the cell, and if asked the long text, that each hash most likely stands for.
func (t *dictionary) touchKeys(hashes []uint64, texts bool) {
	var ids [together]ID
	n, sum, groups := 0, byte(0), t.groups
	for _, hash := range hashes {
		g := &groups[hash&uint64(len(groups)-1)]
		m := g.matches(hash)
		ids[n%together] = g.ids[firstSlot(m)]
		n += int((m | -m) >> 63) // no branch to mispredict
	}
	for _, id := range ids[:n] {
		sum += t.cell(id)[0]
	}
	for i := 0; texts && i < n; i++ {
		if p := t.cell(ids[i]).get(); p.long() {
			sum += t.texts.text(span(p.low))[0]
		}
	}
	runtime.KeepAlive(sum)
}
