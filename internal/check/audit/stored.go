package audit

// A database keeps, with each source, what its tables showed and their facts do not. So rules
// and queries are checked alike in the process that read a table and in any other.

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/seq"
)

// A storedInput is an input as a database has it. The names of its fields are part of the stored format.
type storedInput struct {
	Document bool          `json:"document,omitzero"`
	Tables   []storedTable `json:"tables,omitzero"`
}

type storedTable struct {
	Predicate string        `json:"predicate"`
	Format    string        `json:"format,omitzero"`
	Schema    string        `json:"schema,omitzero"`
	Arity     int           `json:"arity"`
	Header    []string      `json:"header,omitzero"`
	Empty     bool          `json:"empty,omitzero"`
	Start     int32         `json:"start,omitzero"`
	Guessed   []storedCell  `json:"guessed,omitzero"`
	Totals    []int         `json:"totals,omitzero"`
	Last      int32         `json:"last,omitzero"` // only with totals, so that a clean table's line stays as it is
	Repeat    *storedRepeat `json:"repeat,omitzero"`
}

type storedCell struct {
	Line   int32  `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

type storedRepeat struct {
	Source string `json:"source,omitzero"` // of the first line, if it is another
	First  int32  `json:"first"`
	Again  int32  `json:"again"`
	Value  string `json:"value,omitzero"`
}

// Describe returns for each input of a transaction one line, which [Auditor.Recall] takes. It
// is empty if there is nothing to keep.
func Describe(inputs []Input) []string {
	tables := seq.Times(len(inputs), func(i int) []*table { return inputs[i].tables() })
	findRepeats(slices.Concat(tables...))
	lines := make([]string, len(inputs))
	for i := range inputs {
		stored := storedInput{Document: inputs[i].isDocument()}
		for _, t := range tables[i] {
			stored.Tables = append(stored.Tables, t.stored())
		}
		if inputs[i].Context == "" && (stored.Document || stored.Tables != nil) { // only the root's are recalled
			text, _ := json.Marshal(stored) // it holds nothing that could fail
			lines[i] = string(text)
		}
	}
	return lines
}

func (t *table) stored() storedTable {
	s := storedTable{Predicate: t.predicate, Format: t.format, Arity: t.Arity, Header: t.header, Empty: t.rows == 0, Start: t.Start.Line}
	if t.Schema != nil {
		s.Schema = t.Schema.String()
	}
	if t.Totals != nil {
		s.Totals, s.Last = t.Totals, t.Last.Line
	}
	for _, c := range t.Guessed {
		s.Guessed = append(s.Guessed, storedCell{c.Pos.Line, c.Column, c.Text})
	}
	if r := t.repeat; r != nil {
		s.Repeat = &storedRepeat{First: r.first.Line, Again: r.again.Line, Value: r.value}
		if r.first.Source != t.source {
			s.Repeat.Source = r.first.Source
		}
	}
	return s
}

// Recall takes a line of [Describe] in place of what is known of its tables. It passes over what it cannot read.
func (a *Auditor) Recall(source, line string) {
	var stored storedInput
	if a.recalled[source] == line || line != "" && json.Unmarshal([]byte(line), &stored) != nil {
		return
	}
	r := Report{replaced: []string{source}}
	if stored.Document {
		r.documents = []string{source}
	}
	for i := range stored.Tables {
		if t := stored.Tables[i].table(source); t != nil {
			r.tables = append(r.tables, t)
		}
	}
	a.Keep(&r)
	a.recalled[source] = line
}

// table returns nil if s does not hold together.
func (s *storedTable) table(source string) *table {
	at := func(line int32) edn.Pos { return edn.Pos{Line: line} }
	t := &table{source: source, predicate: s.Predicate, format: s.Format, header: s.Header}
	t.Evidence = input.Evidence{Arity: s.Arity, Start: at(s.Start), Last: at(s.Last), Totals: s.Totals}
	if !s.Empty {
		t.rows = 1 // how many matters only to the load that reads them
	}
	for _, c := range s.Guessed {
		t.Guessed = append(t.Guessed, input.Cell{Pos: at(c.Line), Column: c.Column, Text: c.Text})
	}
	if r := s.Repeat; r != nil {
		t.repeat = &repetition{Place{cmp.Or(r.Source, source), at(r.First)}, t.at(at(r.Again)), r.Value}
	}
	if forms, _ := edn.Parse(s.Schema, edn.Limits{}); len(forms) == 1 && len(forms[0].Items) > 0 {
		t.Schema, _, _ = schema.Parse(&forms[0])
	}
	outside := func(i int) bool { return i < 0 || i >= s.Arity }
	switch {
	case s.Predicate == "", s.Arity < 0, s.Arity > maxArity, slices.ContainsFunc(s.Totals, outside):
	case slices.ContainsFunc(s.Guessed, func(c storedCell) bool { return c.Column < 0 }):
	case t.Schema != nil && len(t.Schema.Columns) != s.Arity:
	case t.Schema == nil && s.Header != nil && len(s.Header) != s.Arity:
	default:
		return t
	}
	return nil
}

const maxArity = 1 << 16 // as of a row
