package entity

// A temporary id stands for one entity within its transaction. If it has a unique value, that
// decides which. The others are new, and are named in the first way that takes no name from an
// earlier entity; see [naming].

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// A transaction is the span of a temporary id. The zero value is one that has had no entity yet.
type transaction struct {
	number   int32
	mayClash bool // there were entities before it
	survey        // zero until it has been made
	naming   naming

	kept       bool  // some id has been left as it is spelled
	unnumbered int64 // ids like #db/id[:db.part/user] so far
}

// A naming is how a transaction names the new entities of its temporary ids.
type naming uint8

const (
	bySpelling    naming = iota // a string or a number is itself the name, and a #db/id goes by content
	byContent                   // a hash of the id's own maps and datoms, which an edit elsewhere leaves alone
	byTransaction               // a hash of the id and the whole transaction
)

// A use is the transaction that had a temporary id last.
type use struct{ input, transaction int32 }

// uses has the latest use of each temporary id, by the hash of its label. Most loads are one
// transaction that never asks, so the hashes are only logged until the first question.
type uses struct {
	index  table[use]
	log    []uint64
	latest use // of all that are in the log; zero until there has been one
}

func (u *uses) add(hash uint64, by use) {
	if by != u.latest {
		u.catchUp()
		u.latest = by
	}
	if len(u.log) == cap(u.log) {
		u.log = slices.Grow(u.log, len(u.log)) // append would grow it by only a quarter
	}
	u.log = append(u.log, hash)
}

func (u *uses) of(label string) use {
	u.catchUp()
	return u.index.get(maphash.String(seed, label))
}

func (u *uses) catchUp() {
	for _, hash := range u.log {
		*u.index.at(hash) = u.latest
	}
	u.log = u.log[:0]
}

func isTagged(v *edn.Value) bool { return v.Kind == edn.Tagged && v.Text == "db/id" }

// isSpelled reports whether v is a temporary id wherever an entity is expected, and a plain value elsewhere.
func isSpelled(v *edn.Value) bool { return v.Kind == edn.String || v.Kind == edn.Int && v.Int < 0 }

func isTempID(v *edn.Value) bool {
	return isSpelled(v) || isTagged(v) || isOwnID(v)
}

// isOwnID reports whether v is a word for the transaction itself.
func isOwnID(v *edn.Value) bool {
	return isKeyword(v, ":db/current-tx") || v.Kind == edn.String && (v.Text == "datomic.tx" || v.Text == "datascript.tx")
}

// isUnnumbered reports whether v is like #db/id[:db.part/user], which is a new entity each time.
func isUnnumbered(v *edn.Value) bool {
	return isTagged(v) && v.Items[0].IsSequence() && len(v.Items[0].Items) == 1 && v.Items[0].Items[0].Kind == edn.Keyword
}

// ownLabel is that of the entity which stands for the transaction itself.
const ownLabel = `"datomic.tx"`

// labelOf returns the text that the uses of a temporary id share.
func labelOf(v *edn.Value) string {
	switch {
	case isUnnumbered(v) && v.Items[0].Items[0].Text == ":db.part/tx", isOwnID(v):
		return ownLabel
	case isUnnumbered(v):
		return fmt.Sprint("#", v.Int)
	case isTagged(v):
		return printed(&v.Items[0])
	}
	return printed(v)
}

func hasTagged(items []edn.Value) bool {
	for i := range items {
		if v := &items[i]; len(v.Items) > 0 && (isTagged(v) || hasTagged(v.Items)) {
			return true
		}
	}
	return false
}

// numberIDs tells the unnumbered ids apart, by their Int.
func (t *transaction) numberIDs(items []edn.Value) {
	for i := range items {
		if v := &items[i]; isUnnumbered(v) {
			t.unnumbered++
			v.Int = t.unnumbered
		} else {
			t.numberIDs(v.Items)
		}
	}
}

// defined returns the temporary id that v spells, if the survey found facts of it.
func (r *resolver) defined(v *edn.Value) *tempID {
	if len(r.tx.ids) == 0 {
		return nil
	}
	if t := r.tx.ids[labelOf(v)]; t.hasFacts() {
		return t
	}
	return nil
}

// wasKept reports whether the transaction has left a label as it is spelled.
func (r *resolver) wasKept(label string) bool {
	return r.tx.kept && r.tempIDs.of(label).transaction == r.tx.number
}

// usedBefore reports whether an earlier transaction of the load had a label. A source that is read twice does not count.
func (r *resolver) usedBefore(label string) bool {
	u := r.tempIDs.of(label)
	return u.input != 0 && u.input != r.earlier && u.transaction != r.tx.number
}

func (r *resolver) markUsed(hash uint64) { r.tempIDs.add(hash, use{r.number, r.tx.number}) }

// resolveUse is resolveTempID for an id that is used as a value, or in a form.
func (r *resolver) resolveUse(v *edn.Value, inForm bool) error {
	label := labelOf(v)
	known := r.tx.ids[label].hasFacts() || label == ownLabel || isUnnumbered(v) || isSpelled(v) && r.wasKept(label)
	if !known && (!inForm || r.usedBefore(label)) {
		return edn.Errorf(v.Pos, "the temporary id %s has no facts in this transaction, and reaches no further; "+
			"refer to an entity from elsewhere by a lookup reference, or name it with a symbol", v.Brief())
	}
	return r.resolveTempID(v, nil, nil)
}

// resolveWithin replaces every #db/id among some values.
func (r *resolver) resolveWithin(items []edn.Value, inForm bool) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		if v := &items[i]; isTagged(v) {
			err = r.resolveUse(v, inForm)
		} else {
			err = r.resolveWithin(v.Items, inForm)
		}
	}
	return err
}

// resolveTempID replaces a temporary id with its entity. The keys and the content, which
// may be nil, count for an id that the survey does not know.
func (r *resolver) resolveTempID(v *edn.Value, keys []key, content *digest) (err error) {
	if r.tx.ids == nil { // with no survey, every id stays as it is spelled
		r.tx.kept, r.label = true, edn.AppendValue(r.label[:0], v)
		r.markUsed(maphash.Bytes(seed, r.label))
		return nil
	}
	label := labelOf(v)
	spelled := isSpelled(v) && label != ownLabel
	t := r.tx.ids[label]
	switch {
	case t != nil && t.entity != nil:
		rename(v, t.entity)
		return nil
	case spelled && r.wasKept(label):
		return nil
	case t != nil:
		if keys, err = r.keysOf(t, v); err != nil {
			return err
		}
		content = &t.content
	}
	var name edn.Value
	switch {
	case len(keys) > 0:
		name, err = r.upsert(keys, v.Pos)
	case spelled && r.tx.naming == bySpelling:
		r.tx.kept = true
		r.markUsed(maphash.String(seed, label))
		return nil
	default:
		name = r.generate(v, label, content)
	}
	if t == nil && (!isUnnumbered(v) || label == ownLabel) {
		t = &tempID{label: label}
		r.tx.ids[label] = t
	}
	if t != nil {
		t.entity = &name
	}
	rename(v, &name)
	return err
}

// generate names a new entity. The name is the same whenever the same source gives the same transaction.
func (r *resolver) generate(v *edn.Value, label string, content *digest) edn.Value {
	sum := r.tx.whole
	if isTagged(v) {
		sum = r.tx.tagged
	}
	if isTagged(v) && !isUnnumbered(v) {
		if r.usedBefore(label) {
			r.noteTaken(v.Pos, "#db/id "+label)
		}
		r.markUsed(maphash.String(seed, label))
	}
	if must := content == nil || label == ownLabel || r.tx.naming == byTransaction; must || len(r.stored) > 0 {
		// An entity that has been named by its transaction stays so.
		if inWhole := digestOf(append(sum.Sum(nil), label...)); must || len(r.committed("", new(inWhole.symbol(v.Pos)), nil)) > 0 {
			content = &inWhole
		}
	}
	return cmp.Or(r.names.claim(occurrence{content: content}), content).symbol(v.Pos)
}

func (r *resolver) noteTaken(pos edn.Pos, id string) {
	r.note(pos, "%s is a temporary id, so this is a new entity and not the one that had the id before; "+
		"to add to that one, write a lookup reference or a fact, or name both with a symbol", edn.Excerpt(id))
}

// keysOf returns the keys of a temporary id, with the references in them resolved.
func (r *resolver) keysOf(t *tempID, id *edn.Value) (keys []key, _ error) {
	if t.resolving {
		return nil, edn.Errorf(id.Pos, "the unique values of %s lead back to it; give it an id that is not temporary", id.Brief())
	}
	t.resolving = true
	for _, k := range t.keys {
		e := r.edgeOf(keyword(k.attribute), new(k.value.Clone()))
		if err := r.resolveObject(&e, id); err != nil {
			return nil, err
		}
		if e.schema.unique {
			keys = append(keys, key{k.attribute, e.object})
		}
	}
	t.resolving = false
	return keys, nil
}

// checkLiteral refuses a value that spells a temporary id, if the schema does not say which it is and the two differ.
func (r *resolver) checkLiteral(e *edge) error {
	if r.defined(e.object) == nil {
		return nil
	}
	name := *e.object
	if err := r.resolveTempID(&name, nil, nil); err != nil || edn.Equal(&name, e.object) {
		return err
	}
	return edn.Errorf(e.object.Pos, "%s may be a plain value or the temporary id of this transaction; "+
		"put {:db/ident %s :db/valueType :db.type/ref} before it, or the type that it has", e.object.Brief(), e.key.Brief())
}
