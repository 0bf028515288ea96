package entity

import (
	"path/filepath"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// Options describe one input.
type Options struct {
	Source  string // its name
	Whole   string // the name of a source that it replaces, if that was given
	Retract bool   // its facts are to be retracted, so it names what has been told

	// Plain says that maps have no temporary ids, lookup references or reversed keys, as in JSON.
	Plain bool

	// Note reports something that was read by the rules, but perhaps not as meant.
	Note func(pos edn.Pos, format string, args ...any)

	Distinct bool // values that a map lists twice are meant to count once
}

// An input is one source of a load, and its view of the facts.
type input struct {
	*Scope
	Options
	number  int32
	earlier int32 // the last input of the same source, whose entities this one tells again; zero for none

	promised map[string]edn.Value // the entity of each key whose fact the transaction has yet to give
	noted    map[string]bool      // by format
}

func (s *Scope) newInput(o Options) *input {
	s.inputs++
	o.Source = filepath.Clean(o.Source)
	in := &input{Scope: s, Options: o, number: s.inputs, earlier: s.latest[o.Whole+o.Source]}
	put(&s.latest, o.Whole+o.Source, in.number)
	return in
}

// note makes each kind of note once.
func (in *input) note(pos edn.Pos, format string, args ...any) {
	if !in.noted[format] {
		put(&in.noted, format, true)
		in.Note(pos, format, args...)
	}
}

// told reports whether this source told a fact.
func (in *input) told(f Fact) bool {
	return filepath.Clean(f.Source) == in.Source && (f.Stale || in.Whole == "")
}

// put sets an entry of a map that may be nil. It copies the key, which may be cut from a batch.
func put[V any](m *map[string]V, key string, value V) { seq.Put(m, strings.Clone(key), value) }
