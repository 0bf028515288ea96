// Package schema is the form (set/schema …): the names and kinds of a predicate's columns,
// and how the text of a cell reads as a value of each kind. It has no state.
package schema

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// Head is the word that starts the form.
const Head = "set/schema"

// A Schema describes one predicate, or is (set/schema :closed). It is immutable once parsed.
type Schema struct {
	Predicate string // as printed; empty for :closed
	Columns   []Column
	Traits    Traits
}

// A Column is one argument of a predicate.
type Column struct {
	Name     string
	Kind     Kind
	Optional bool // it may be nil, which an empty cell is
}

// Traits settle what the text of a table cannot. Each is also an option for reading one.
type Traits uint8

// The traits.
const (
	NoHeader Traits = 1 << iota // the first row is data
	Total                       // the last row is a total
	NoTotal                     // the last row is data
	Distinct                    // rows that repeat are meant to count once
)

var traitNames = []string{":no-header", ":total", ":no-total", ":distinct"}

const usage = "(set/schema (owns [person :symbol] [since :inst])), or (set/schema :closed)"

// Parse checks the form v, which starts with [Head]. It leaves the predicate's name, which
// it returns unless the form is :closed, for the caller to check. An error is an [*edn.Error].
func Parse(v *edn.Value) (_ *Schema, predicate *edn.Value, _ error) {
	args := v.Items[1:]
	if len(args) == 1 && args[0].Kind == edn.Keyword && args[0].Text == ":closed" {
		return new(Schema), nil, nil
	}
	if len(args) == 0 || args[0].Kind != edn.List || len(args[0].Items) == 0 {
		return nil, nil, edn.Errorf(v.Pos, "a schema needs a predicate and its columns; write %s", usage)
	}
	predicate = &args[0].Items[0]
	s := &Schema{Predicate: predicate.String()}
	for i := range args[0].Items[1:] {
		c, err := parseColumn(&args[0].Items[1+i])
		if err != nil {
			return nil, nil, err
		}
		s.Columns = append(s.Columns, c)
	}
	for _, trait := range args[1:] {
		i := slices.Index(traitNames, trait.String())
		if i < 0 {
			return nil, nil, edn.Errorf(trait.Pos, "%s cannot follow the columns; give each predicate a set/schema of its own, and after it only %s",
				trait.Brief(), strings.Join(traitNames, " "))
		}
		if s.Traits |= 1 << i; s.Traits&Total != 0 && s.Traits&NoTotal != 0 {
			return nil, nil, edn.Errorf(trait.Pos, ":total and :no-total contradict each other; keep one")
		}
	}
	return s, predicate, nil
}

func parseColumn(v *edn.Value) (Column, error) {
	if !v.IsSequence() || len(v.Items) < 2 || len(v.Items) > 3 ||
		len(v.Items) == 3 && v.Items[2].String() != ":optional" {
		return Column{}, edn.Errorf(v.Pos, "%s is not a column; write [NAME KIND] or [NAME KIND :optional], such as [age :int]", v.Brief())
	}
	name, kind := &v.Items[0], &v.Items[1]
	if name.Kind != edn.Symbol && name.Kind != edn.String {
		return Column{}, edn.Errorf(name.Pos, "%s cannot name a column; write a symbol or a string", name.Brief())
	}
	i := slices.Index(kindNames[:], kind.String())
	if i < 0 {
		return Column{}, edn.Errorf(kind.Pos, "%s is not a kind; use one of %s", kind.Brief(), strings.Join(kindNames[:], " "))
	}
	return Column{name.Text, Kind(i), len(v.Items) == 3}, nil
}

// String returns the form, the same for all the ways to write it. It is the key of a stored
// schema, so it must never change.
func (s *Schema) String() string {
	if s.Predicate == "" {
		return "(" + Head + " :closed)"
	}
	words := []string{"(" + Head, s.Signature()}
	for i, name := range traitNames {
		if s.Traits&(1<<i) != 0 {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ") + ")"
}

// Signature returns the predicate with its columns.
func (s *Schema) Signature() string {
	words := append([]string{"(" + s.Predicate}, seq.Map(s.Columns, Column.String)...)
	return strings.Join(words, " ") + ")"
}

// String returns the column as a schema writes it.
func (c Column) String() string {
	name, err := edn.NewSymbol(c.Name)
	if err != nil {
		name = edn.NewString(c.Name)
	}
	text := "[" + name.String() + " " + c.Kind.String()
	if c.Optional {
		text += " :optional"
	}
	return text + "]"
}

// Admits returns the kinds of value that fit the column.
func (c Column) Admits() Kinds {
	if c.Optional {
		return c.Kind.Admits() | KindsOf(edn.Nil)
	}
	return c.Kind.Admits()
}

// Fold returns what is compared of a column's name and a header's cell: "First Name",
// first_name and first-name are one name.
func Fold(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '_' || c == '-' || unicode.IsSpace(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}
