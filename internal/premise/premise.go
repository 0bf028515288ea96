// Package premise knows who told each premise, and works out what a transaction changes of
// that. It deals in texts, and knows nothing of belief or of where premises are kept: package
// journal keeps them in a database, and package ledger in an engine.
//
// A premise has one [Telling] for each [Origin] that told it, and the first of the strongest
// counts. A [Change] is a transaction as it was given. An [Update] turns changes into the
// tellings of each premise before and after, which is what a history stores.
// Goroutines may share a [Directory], and a change that is complete; all else is for one at a time.
package premise

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"slices"
)

// A Telling is a premise as one origin told it.
type Telling struct {
	Key          []byte // from [Key]
	Form         []byte // empty if it is the key
	Origin       OriginID
	Line, Column int32
	Strength     uint8

	fresh bool // made by the transaction at hand
}

// Text returns the form that was told, without its strength.
func (t *Telling) Text() []byte {
	if len(t.Form) == 0 {
		return t.Key
	}
	return t.Form
}

func alike(a, b Telling) bool {
	return a.Origin == b.Origin && a.Line == b.Line && a.Column == b.Column && a.Strength == b.Strength && bytes.Equal(a.Form, b.Form)
}

// First returns the tellings of the first premise, out of some that are in order of key.
func First(tellings []Telling) []Telling {
	if n := slices.IndexFunc(tellings, func(t Telling) bool { return !bytes.Equal(t.Key, tellings[0].Key) }); n >= 0 {
		return tellings[:n]
	}
	return tellings
}

// A Step is what one transaction changed of one premise.
type Step struct {
	Key           []byte
	Before, After []Telling
}

// maxKey keeps a key well inside what PostgreSQL can index.
const maxKey = 512

// Key returns the key of the premise with an identity: the identity itself, or if that is
// long, its SHA-256 after a #. No identity starts with a #.
func Key[T string | []byte](identity T) string {
	if len(identity) <= maxKey {
		return string(identity)
	}
	sum := sha256.Sum256([]byte(identity))
	return "#" + string(sum[:])
}

// A Mark is a form of a source's last load that has left no telling: a retraction, or a
// telling that was retracted afterwards. It keeps a reload from applying the form again.
// It has only a digest of the premise, so that the text can be pruned.
type Mark struct {
	Origin   OriginID
	Digest   Digest
	Strength uint8 // of a telling; zero for a retraction
}

// A Digest is the first half of the SHA-256 of a key, or of the text of a pattern.
type Digest [sha256.Size / 2]byte

// DigestOf returns the digest of a key.
func DigestOf(key []byte) Digest {
	sum := sha256.Sum256(key)
	return Digest(sum[:len(Digest{})])
}

// SortMarks sorts marks by origin, digest and strength.
func SortMarks(marks []Mark) {
	slices.SortFunc(marks, func(a, b Mark) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), bytes.Compare(a.Digest[:], b.Digest[:]), cmp.Compare(a.Strength, b.Strength))
	})
}

// Clone returns the tellings of one premise in memory of their own.
func Clone(tellings []Telling) (own []Telling) {
	for _, t := range tellings {
		t.Key, t.Form = bytes.Clone(t.Key), bytes.Clone(t.Form)
		own = append(own, t)
	}
	return own
}

// A Keeper has premises, in a database or in an engine.
type Keeper interface {
	Directory(ctx context.Context) (*Directory, error)

	// Tellings visits every telling, those of one premise in one call. They are valid only during the call.
	Tellings(ctx context.Context, visit func([]Telling) error) error

	// Marks returns the marks of some origins, and perhaps of others.
	Marks(ctx context.Context, origins []OriginID) ([]Mark, error)
}

// FactKey returns the Key and the Form of the telling of a fact.
func FactKey(text []byte) (key, form []byte) {
	if len(text) <= maxKey {
		return text, nil
	}
	return []byte(Key(text)), text
}
