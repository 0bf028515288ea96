package entity

// An entity with no id is named by a hash of its content, so that the same file gives the same
// names, and an edit renames only what it touches. Each occurrence is an entity of its own,
// though, so a name has one owner: the source of a record, or the place of a nested map. An
// occurrence whose first choice belongs to another owner mixes its own owner into the hash, and
// an owner's second and later occurrences mix in their number.
//
// Names are kept in databases and quoted in queries, so a first choice must never change.

import (
	"hash/maphash"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A claim is the use of a generated name in a load. The zero claim is none.
type claim struct {
	owner uint32 // an input, mixed with the place of a nested map
	count int32
}

var seed = maphash.MakeSeed()

// A namer gives the entities of one input their generated names.
type namer struct {
	*input
	content []byte // scratch
	order   []int  // scratch
}

// canonical returns the text of a map whatever the order of its keys, in scratch memory.
func (n *namer) canonical(items []edn.Value) []byte {
	order := n.order[:0]
	for i := 0; i < len(items); i += 2 {
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(items[i].Text, items[j].Text) })
	content := n.content[:0]
	for _, i := range order {
		content = append(append(content, items[i].Text...), ' ')
		content = append(edn.AppendValue(content, &items[i+1]), ' ')
	}
	n.order, n.content = order, content
	return content
}

// An occurrence is an entity that needs a generated name.
type occurrence struct {
	content *digest
	link    *edge // to it from the map that it is nested in; nil for none
	sample  *edge // one of its own facts, whose value is no map; nil for none
}

// place returns the parent and the key of a nested map, in scratch memory.
func (n *namer) place(o occurrence) []byte {
	if n.content = n.content[:0]; o.link != nil {
		n.content = append(append(edn.AppendValue(n.content, o.link.subject), 0), o.link.key.Text...)
	}
	return n.content
}

// usualChoices are the first two, which do not depend on the name of the source, and one that does.
const usualChoices = 3

// choices yields the names that an occurrence may have, the best first, each after its rank from 1.
func (n *namer) choices(o occurrence) iter.Seq2[int, digest] {
	return func(yield func(int, digest) bool) {
		if !yield(1, *o.content) {
			return
		}
		for rank, choice := 2, o.content.with(string(n.place(o))); yield(rank, choice); rank++ {
			choice = choice.with(n.Whole, n.Source)
		}
	}
}

// claim takes a name for an occurrence. It returns nil for the usual one, which is its content.
func (n *namer) claim(o occurrence) *digest {
	var place uint32
	if o.link != nil {
		place = uint32(maphash.Bytes(seed, n.place(o)))
	}
	name, c := o.content, n.claims.at(o.content.key())
	if c.count > 0 || len(n.stored) > 0 {
		name = new(n.choose(o, place))
		c = n.claims.at(name.key())
	}
	if owner := place ^ uint32(n.number); c.owner != owner {
		c.owner, c.count = owner, 0
	}
	c.count++
	switch {
	case c.count > 1:
		return new(name.with(strconv.Itoa(int(c.count))))
	case *name != *o.content:
		return new(*name)
	}
	return nil
}

// choose returns the choice that an occurrence's owner has already, or else the first that is free.
func (n *namer) choose(o occurrence, place uint32) (name digest) {
	// What the source has told before may have a later choice, so then the usual ones must all be tried.
	thorough := len(n.stored) > 0 && (o.sample == nil || n.stored[o.sample.attribute.Text])
	free := false
	for rank, choice := range n.choices(o) {
		c := n.claims.get(choice.key())
		owner := int32(c.owner ^ place)
		own, taken := c.count > 0 && (owner == n.number || owner == n.earlier && owner != 0), c.count > 0
		if thorough && !own {
			told, foreign := n.inPremises(choice, o)
			own, taken = told, taken || foreign
		}
		if own {
			return choice
		}
		if !free {
			name, free = choice, !taken
		}
		if free && (!thorough || rank >= usualChoices) {
			break
		}
	}
	return name
}

// inPremises reports whether the committed premises give a name to this very occurrence, told
// before by a source that only adds, or else to another entity.
func (n *namer) inPremises(choice digest, o occurrence) (told, foreign bool) {
	name := choice.symbol(edn.Pos{})
	facts := n.survivingOf(o.sample, &name)
	mine := facts
	if o.link != nil && (len(facts) > 0 || o.sample == nil) {
		link := *o.link
		link.object = &name
		mine = n.survivingOf(&link, link.subject)
	}
	return n.Retract && len(mine) > 0 || slices.ContainsFunc(mine, n.told), len(facts) > 0 && !n.Retract
}

// survivingOf is [Scope.surviving] for an edge with the given subject. For a nil edge it returns all of the subject's facts.
func (n *namer) survivingOf(e *edge, subject *edn.Value) []Fact {
	switch {
	case e == nil:
		return n.surviving("", subject, nil)
	case e.reversed():
		return n.surviving(e.attribute.Text, e.object, subject)
	}
	return n.surviving(e.attribute.Text, subject, e.object)
}

// nameByKeys returns a name for a new entity with unique values. It depends on nothing else of
// the entity, so what other sources say of it still holds when its own source is edited.
func (n *namer) nameByKeys(keys []key) edn.Value {
	for _, k := range keys { // a source that is loaded again gives it the name that it had
		if had := n.committed(k.attribute, nil, k.value); len(had) == 1 && had[0].Stale {
			if d, ok := parseGenerated(had[0].Entity.Text); ok && n.reserve(d) {
				return had[0].Entity
			}
		}
	}
	k := slices.MinFunc(keys, func(a, b key) int { return strings.Compare(a.String(), b.String()) })
	// An entity that once had the value keeps its name, so there may be several to try.
	for d := digestOf([]byte("[" + k.String() + "]")); ; d = d.with() {
		name := d.symbol(edn.Pos{})
		if ours, _ := n.gone(k.attribute, &name, k.value); (ours || len(n.surviving("", &name, nil)) == 0) && n.reserve(d) {
			return name
		}
	}
}

// reserve claims a name for no owner, unless it is in use.
func (n *namer) reserve(d digest) bool {
	c := n.claims.at(d.key())
	c.count++
	return c.count == 1
}
