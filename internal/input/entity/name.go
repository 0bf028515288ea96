package entity

// An entity with no id is named by a hash of its content, so that the same file gives the same
// names, and an edit renames only what it touches. Each occurrence is an entity of its own,
// though, so a name has one owner: the source of a record, or the place of a nested map. An
// occurrence whose first choice belongs to another owner mixes its own owner into the hash, and
// an owner's second and later occurrences mix in their number.
//
// Names are kept in databases and quoted in queries, so a first choice must never change.

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/maphash"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A digest is 128 bits of a SHA-256. The content itself would be an exact name, but every fact would repeat it.
type digest [16]byte

func digestOf(content []byte) digest {
	sum := sha256.Sum256(content)
	return digest(sum[:len(digest{})])
}

// with returns the digest of d and some more texts.
func (d digest) with(texts ...string) digest {
	content := append(make([]byte, 0, 128), d[:]...)
	for _, text := range texts {
		content = append(append(content, 0), text...)
	}
	return digestOf(content)
}

const generatedPrefix = "e-"

func (d digest) symbol(pos edn.Pos) edn.Value {
	var name [len(generatedPrefix) + 2*len(d)]byte
	hex.Encode(name[copy(name[:], generatedPrefix):], d[:])
	return edn.Value{Kind: edn.Symbol, Pos: pos, Text: string(name[:])}
}

// parseGenerated undoes [digest.symbol].
func parseGenerated(text string) (d digest, ok bool) {
	digits, ok := strings.CutPrefix(text, generatedPrefix)
	if !ok || len(digits) != hex.EncodedLen(len(d)) {
		return d, false
	}
	_, err := hex.Decode(d[:], []byte(digits))
	return d, err == nil
}

func isGenerated(text string) bool {
	_, ok := parseGenerated(text)
	return ok
}

// GeneratedNames yields the generated names among the arguments in the canonical text of a fact.
func GeneratedNames(fact []byte) iter.Seq[[]byte] {
	const size = len(generatedPrefix) + 2*len(digest{})
	return func(yield func([]byte) bool) {
		for rest := fact; ; {
			at := bytes.Index(rest, []byte(" "+generatedPrefix))
			if rest = rest[at+1:]; at < 0 || len(rest) <= size {
				return
			}
			if (rest[size] == ' ' || rest[size] == ')') && isGenerated(string(rest[:size])) && !yield(rest[:size]) {
				return
			}
		}
	}
}

// NamesItsSubject reports whether the canonical text of a fact gives the unique value that its subject is named by.
func NamesItsSubject(fact []byte) bool {
	attribute, rest, _ := strings.Cut(string(fact[1:len(fact)-1]), " ")
	subject, value, _ := strings.Cut(rest, " ")
	d, generated := parseGenerated(subject)
	return generated && d == digestOf([]byte("["+attribute+" "+value+"]"))
}

// key is what claims are kept under. Names that share one only make a second choice needlessly.
func (d digest) key() uint64 { return binary.LittleEndian.Uint64(d[:]) }

// A claim is the use of a generated name in a load. The zero claim is none.
type claim struct {
	owner uint32 // an input, mixed with the place of a nested map
	count int32
}

var seed = maphash.MakeSeed()

// contentOf returns the digest of a map's canonical text, whatever the order of its keys.
func (x *Expander) contentOf(items []edn.Value) digest {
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
	return digestOf(content)
}

// An occurrence is an entity that needs a generated name.
type occurrence struct {
	content digest
	link    *edge // to it from the map that it is nested in; nil for none
	sample  *edge // one of its own facts, whose value is no map; nil for none
}

// A tenure is whose a name is, by the committed premises.
type tenure uint8

const (
	vacant tenure = iota
	foreign
	own // the occurrence has been told before, by a source that only adds
)

// place returns the parent and the key of a nested map, in scratch memory.
func (x *Expander) place(o occurrence) []byte {
	if x.content = x.content[:0]; o.link != nil {
		x.content = append(append(edn.AppendValue(x.content, o.link.subject), 0), o.link.key.Text...)
	}
	return x.content
}

// usualChoices are the first two, which do not depend on the name of the source, and one that does.
const usualChoices = 3

// choices yields the names that an occurrence may have, the best first, each after its rank from 1.
func (x *Expander) choices(o occurrence) iter.Seq2[int, digest] {
	return func(yield func(int, digest) bool) {
		if !yield(1, o.content) {
			return
		}
		for rank, choice := 2, o.content.with(string(x.place(o))); yield(rank, choice); rank++ {
			choice = choice.with(x.whole, x.source)
		}
	}
}

// claim returns the name of an occurrence.
func (x *Expander) claim(o occurrence) digest {
	var place uint32
	if o.link != nil {
		place = uint32(maphash.Bytes(seed, x.place(o)))
	}
	// What the source has told before may have a later choice, so then the usual ones must all be tried.
	thorough := len(x.stored) > 0 && (o.sample == nil || x.stored[o.sample.attribute.Text])
	var name digest
	free := false
	for rank, choice := range x.choices(o) {
		c := x.claims.get(choice.key())
		inUse := c.count > 0
		t := vacant
		if thorough {
			t = x.tenureOf(choice, o)
		}
		if owner := int32(c.owner ^ place); inUse && (owner == x.input || owner == x.earlier && owner != 0) || t == own {
			name = choice
			break
		}
		if !free {
			name, free = choice, !inUse && t == vacant
		}
		if free && (!thorough || rank >= usualChoices) {
			break
		}
	}
	c := x.claims.at(name.key())
	if owner := place ^ uint32(x.input); c.owner != owner {
		*c = claim{owner: owner}
	}
	if c.count++; c.count > 1 {
		return name.with(strconv.Itoa(int(c.count)))
	}
	return name
}

func (x *Expander) tenureOf(choice digest, o occurrence) tenure {
	name := choice.symbol(edn.Pos{})
	facts := x.standing(o.sample, &name)
	if len(facts) == 0 && o.sample != nil {
		return vacant
	}
	mine := facts
	if o.link != nil {
		link := *o.link
		link.object = &name
		mine = x.standing(&link, link.subject)
	}
	switch {
	case slices.ContainsFunc(mine, func(f Fact) bool { return x.retract || x.told(&f) }):
		return own
	case len(facts) > 0 && !x.retract:
		return foreign
	}
	return vacant
}

// standing returns the committed facts that are to stay, of an edge with the given subject. For a nil edge it returns all of the subject's.
func (x *Expander) standing(e *edge, subject *edn.Value) (facts []Fact) {
	switch {
	case e == nil:
		facts = x.committed("", subject, nil)
	case e.reversed():
		facts = x.committed(e.attribute.Text, e.object, subject)
	default:
		facts = x.committed(e.attribute.Text, subject, e.object)
	}
	return slices.DeleteFunc(facts, isStale)
}

// told reports whether the source at hand told a fact.
func (x *Expander) told(f *Fact) bool {
	return filepath.Clean(f.Source) == x.source && (f.Stale || x.whole == "")
}

// nameByKeys returns a name for a new entity with unique values. It depends on nothing else of
// the entity, so what other sources say of it still holds when its own source is edited.
func (x *Expander) nameByKeys(keys []key) edn.Value {
	for _, k := range keys { // a source that is loaded again gives it the name that it had
		if had := x.committed(k.attribute, nil, k.value); len(had) == 1 && had[0].Stale {
			if d, ok := parseGenerated(had[0].Entity.Text); ok && x.reserve(d) {
				return had[0].Entity
			}
		}
	}
	k := slices.MinFunc(keys, func(a, b key) int { return strings.Compare(a.String(), b.String()) })
	// An entity that once had the value keeps its name, so there may be several to try.
	for d := digestOf([]byte("[" + k.String() + "]")); ; d = d.with() {
		name := d.symbol(edn.Pos{})
		if ours, _ := x.gone(k.attribute, &name, k.value); (ours || len(x.standing(nil, &name)) == 0) && x.reserve(d) {
			return name
		}
	}
}

// reserve claims a name for no owner, unless it is in use.
func (x *Expander) reserve(d digest) bool {
	c := x.claims.at(d.key())
	c.count++
	return c.count == 1
}
