package value

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/tms/tms/internal/lang/edn"
)

// A collection is interned by the ids of its parts, so equal parts are shared, equality is one
// comparison of ids, and a part is one step away. Its key's text is
//
//	│ id │ id │ … │ size: 4 bytes │ depth: 2 bytes │
//
// A map has each key before its value. Its keys, and the members of a set, are in the order in which
// they print, which no table's ids can change. A tagged value has its tag, as a symbol, and its element.
// Size and depth are those of the printed value, which sharing can make far larger than its memory.

const (
	idBytes      = 4
	measureBytes = 6
)

// Parts is the parts of a collection. It is the table's own memory, and good until the next Reset or Sweep.
type Parts struct{ text string }

// Len returns the number of parts, which for a map is twice that of its keys.
func (p Parts) Len() int { return len(p.text) / idBytes }

// At returns the i'th part.
func (p Parts) At(i int) ID { return ID(binary.LittleEndian.Uint32(bytesOf(p.text)[idBytes*i:])) }

// Append appends the parts from start on.
func (p Parts) Append(dst []ID, start int) []ID {
	for i := start; i < p.Len(); i++ {
		dst = append(dst, p.At(i))
	}
	return dst
}

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
func textOf(b []byte) string     { return unsafe.String(unsafe.SliceData(b), len(b)) }

func isSequence(k edn.Kind) bool { return k == edn.List || k == edn.Vector }

// parts returns those of a collection, and none for any other value.
func (k key) parts() Parts {
	if !isCollection(k.kind) {
		return Parts{}
	}
	return Parts{k.text[:len(k.text)-measureBytes]}
}

// measure returns about how many bytes a value prints as, and how deeply it nests.
func (k key) measure() (size, depth int) {
	if !isCollection(k.kind) {
		return len(k.text) + 2, 0
	}
	m := bytesOf(k.text)[len(k.text)-measureBytes:]
	return int(binary.LittleEndian.Uint32(m)), int(binary.LittleEndian.Uint16(m[4:]))
}

// Parts returns the parts of a collection, and none for any other value.
func (t *Table) Parts(id ID) Parts { return t.key(id).parts() }

// Elements returns those of a list or a set, and fails for any other value.
func (t *Table) Elements(id ID) (Parts, error) {
	k := t.key(id)
	if !isSequence(k.kind) && k.kind != edn.Set {
		return Parts{}, t.worded(fail("%s is not a list or a set", k))
	}
	return k.parts(), nil
}

// collectionKey returns the key of a collection, with its text in buffer if that has room. It puts the parts of
// a map or a set in order. They must be distinct. A sequence gets the kind that it prints as.
func (t *Table) collectionKey(buffer []byte, kind edn.Kind, parts []ID) key {
	switch {
	case kind == edn.Map:
		t.sortEntries(parts)
	case kind == edn.Set:
		slices.SortFunc(parts, t.comparePrinted)
	case kind == edn.Tagged:
	case len(parts) > 0 && t.Kind(parts[0]) == edn.Symbol:
		kind = edn.List
	default:
		kind = edn.Vector
	}
	text, size, depth := slices.Grow(buffer[:0], idBytes*len(parts)+measureBytes), 2, 0
	for _, id := range parts {
		partSize, partDepth := t.key(id).measure()
		text, size, depth = binary.LittleEndian.AppendUint32(text, uint32(id)), size+partSize, max(depth, partDepth)
	}
	text = binary.LittleEndian.AppendUint32(text, uint32(min(size, math.MaxInt32)))
	return key{kind: kind, text: textOf(binary.LittleEndian.AppendUint16(text, uint16(min(depth+1, math.MaxUint16))))}
}

func (t *Table) sortEntries(parts []ID) {
	entries := unsafe.Slice((*[2]ID)(unsafe.Pointer(unsafe.SliceData(parts))), len(parts)/2) //nolint:gosec // the same ids, two at a time
	const many = 256                                                                         // keys whose texts are unlikely to stay in cache
	if len(entries) > many {
		sortByPrefixes(t, entries)
		return
	}
	slices.SortFunc(entries, func(a, b [2]ID) int { return t.comparePrinted(a[0], b[0]) })
}

// sortByPrefixes is sortEntries for a large map. It reads each key twice, for the start that all have in
// common and for the eight printed bytes after that, and again only where those do not decide.
func sortByPrefixes(t *Table, entries [][2]ID) {
	common := t.key(entries[0][0]).text
	for _, e := range entries {
		text, n := t.key(e[0]).text, 0
		for n < min(len(text), len(common)) && text[n] == common[n] {
			n++
		}
		common = common[:n]
	}
	type prefixed struct {
		prefix uint64
		entry  [2]ID
	}
	all := make([]prefixed, len(entries))
	for i, e := range entries {
		all[i] = prefixed{printedPrefix(t.key(e[0]), len(common)), e}
	}
	slices.SortFunc(all, func(a, b prefixed) int {
		if a.prefix != b.prefix && a.prefix != 0 && b.prefix != 0 {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return t.comparePrinted(a.entry[0], b.entry[0])
	})
	for i := range all {
		entries[i] = all[i].entry
	}
}

// printedPrefix returns the eight bytes that a string prints from its start'th on, or 0 if they are not plain.
func printedPrefix(k key, start int) (prefix uint64) {
	for i := 0; k.kind == edn.String && i < 8 && start+i <= len(k.text); i++ {
		c := plainAt(k.text, start+i)
		if c == 0 {
			return 0
		}
		prefix |= uint64(c) << (56 - 8*i)
	}
	return prefix
}

// assemble returns the id of a collection that was told. It returns None if some part is
// None, or if the collection is new and is not to be added.
func (t *Table) assemble(kind edn.Kind, parts []ID, add bool) ID {
	if slices.Contains(parts, None) {
		return None
	}
	var buffer [128]byte
	k := t.collectionKey(buffer[:], kind, parts)
	if !add {
		return t.lookup(k)
	}
	size, _ := k.measure()
	t.largestTold = max(t.largestTold, size)
	return t.intern(k)
}

// idOf interns v, or unless add is set only looks it up.
func (t *Table) idOf(v *edn.Value, add bool) ID {
	if v.Kind == edn.Packed { // readers may look one up at once, so they cannot share the table's scratch
		return t.idOf(new(v.Unpack()), add)
	}
	if !isCollection(v.Kind) {
		if add {
			return t.intern(keyOf(v))
		}
		return t.lookup(keyOf(v))
	}
	parts := make([]ID, 0, 16)
	if v.Kind == edn.Tagged {
		parts = append(parts, t.idOf(&edn.Value{Kind: edn.Symbol, Text: v.Text}, add))
	}
	for i := range v.Items {
		parts = append(parts, t.idOf(&v.Items[i], add))
	}
	return t.assemble(v.Kind, parts, add)
}

// build returns the id of a computed collection, whose parts it may reorder. Those of a set, and
// the keys of a map, must be distinct. Its only errors are limits.
func (t *Table) build(kind edn.Kind, parts []ID) (ID, error) {
	var buffer [128]byte
	k := t.collectionKey(buffer[:], kind, parts)
	size, depth := k.measure()
	if err := t.checkSize(size); err != nil {
		return Failed, err
	}
	if depth > t.limits.Depth-formDepth {
		return Failed, fmt.Errorf("%w: it passes the limit of %d levels", ErrTooDeep, t.limits.Depth)
	}
	return t.intern(k), nil
}

// checkSize holds a computed collection to the limit.
func (t *Table) checkSize(size int) error {
	// A document may be larger than the limit, and so may what is made of one, such as its entries.
	const growth = 8
	if size > max(t.limits.ValueBytes, growth*t.largestTold) || size >= math.MaxInt32 {
		return t.tooLarge()
	}
	return nil
}

// formDepth leaves room for the sentence around a computed value, and its denial, so that it reads back.
const formDepth = 2

// Get returns the value of a key in a map, or None.
func (t *Table) Get(m, key ID) ID {
	k := t.key(m)
	if k.kind != edn.Map {
		return None
	}
	if at := t.search(k.parts(), 2, key); at >= 0 {
		return k.parts().At(at + 1)
	}
	return None
}

// search returns the place of id among every stride'th of some parts that are in order, or -1.
func (t *Table) search(parts Parts, stride int, id ID) int {
	const few = 64 // ids that are quicker to compare one by one than a few texts are
	low, high := 0, parts.Len()/stride
	for high-low > few {
		if middle := (low + high) / 2; t.comparePrinted(id, parts.At(stride*middle)) < 0 {
			high = middle
		} else {
			low = middle
		}
	}
	for i := low; i < high; i++ {
		if parts.At(stride*i) == id {
			return stride * i
		}
	}
	return -1
}
