package input

import (
	"fmt"
	"strings"

	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

// A Summary says what was made of a file, so that nothing is dropped or retyped silently.
type Summary struct {
	Format   string // the name of a [Format]
	Rows     int    // rows of a table, whole documents, or top-level entities and datoms
	Entities int    // entity maps, nested ones included

	Predicate string // of a table, or of whole documents

	// For tables.
	Header       []string // raw text; nil when no row was taken as the header
	HeaderLine   int
	Delimiter    rune
	DecimalComma bool // a cell such as 12,5 was read as a number
	Skipped      int  // lines passed over at the top
	Blank        int  // blank rows passed over in the table
	Total        bool // the last row was passed over, as a total
	Evidence     *Evidence

	Repeats []entity.Repeat // the first of each attribute

	Notes []Note // worth a warning; at most maxNotes
}

// A Note points at something that was read by the rules, but perhaps not as meant.
type Note struct {
	Pos edn.Pos
	Msg string // safe to print on a terminal
}

const maxNotes = 10

func (s *Summary) note(pos edn.Pos, format string, args ...any) {
	if len(s.Notes) < maxNotes {
		s.Notes = append(s.Notes, Note{pos, fmt.Sprintf(format, args...)})
	}
}

// String returns one line, without the notes, that is safe to print on a terminal.
// It is empty for a file of plain forms, where there is nothing to say.
func (s Summary) String() string {
	format := FormatNamed(s.Format)
	if format.Shape != Table {
		if format.Shape == Forms && s.Rows == 0 {
			return ""
		}
		if s.Predicate != "" {
			return prose.Count(s.Rows, "document") + " of " + s.Predicate
		}
		return prose.Count(s.Rows, "record") + " with " + prose.Count(s.Entities, "entity")
	}
	parts := []string{prose.Count(s.Rows, "row") + " of " + s.Predicate, "no header"}
	if s.Header != nil {
		parts[1] = fmt.Sprintf("header on line %d: %s", s.HeaderLine, listCells(s.Header))
	}
	if s.Delimiter != 0 && s.Delimiter != format.delimiter {
		parts = append(parts, "split at "+nameDelimiter(s.Delimiter))
	}
	if s.DecimalComma {
		parts = append(parts, "decimal commas")
	}
	if s.Skipped > 0 {
		parts = append(parts, prose.Count(s.Skipped, "line")+" skipped at the top")
	}
	if s.Blank > 0 {
		parts = append(parts, prose.Count(s.Blank, "blank row")+" skipped")
	}
	if s.Total {
		parts = append(parts, "the total in the last row skipped")
	}
	return strings.Join(parts, "; ")
}

func listCells(cells []string) string {
	const most = 12
	var shown []string
	for _, cell := range cells[:min(len(cells), most)] {
		shown = append(shown, edn.Excerpt(cell))
	}
	if len(cells) > most {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}

func nameDelimiter(c rune) string {
	if c == '\t' {
		return "tabs"
	}
	return fmt.Sprintf("%q", c)
}
