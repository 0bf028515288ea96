package tms

import (
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/tms/tms/internal/input"
)

// An Input is a file or stream of premises: EDN forms, entity maps and datoms, a table
// or JSON, any of them gzipped. It is opened when its turn comes to be read.
type Input struct {
	// Name is what errors and explanations cite. Its extension gives the format, and
	// the rest of its last element the predicate of a table.
	Name    string
	Options InputOptions

	open   input.Opener
	stat   func() (fs.FileInfo, error) // of a file
	isText bool

	path, identity string // what its source is known by; see [Input.As]
	cited, force   bool
}

// InputOptions say how to read an input. The zero value works it out from the name
// and the first rows. Predicate aside, a format ignores the options of the others.
type InputOptions struct {
	Format   string // edn, csv, tsv, facts, json or jsonl, with or without .gz
	Encoding string // a WHATWG label; a byte-order mark overrides it, and "" is UTF-8

	Predicate string // of a table's rows
	Delimiter rune   // one ASCII character
	Decimal   rune   // '.' or ','
	Header    bool   // the first row is the header, whatever it looks like
	NoHeader  bool   // the first row is data
	Skip      int    // lines to pass over at the top of a table
	Ragged    bool   // pad short rows with nil, and keep long rows whole
	Total     bool   // the last row is a total, and is passed over
	NoTotal   bool   // the last row is data, even if it is the sum of the others
	Distinct  bool   // rows, and elements of an attribute, that repeat are meant to count once
}

// File returns the input that reads the file at path.
func File(path string) Input {
	stat := func() (fs.FileInfo, error) { return os.Stat(path) }
	return Input{Name: path, path: path, stat: stat, open: func() (io.Reader, io.Closer, error) {
		f, err := os.Open(path)
		return f, f, err
	}}
}

// FSFile returns the input that reads the named file of fsys.
func FSFile(fsys fs.FS, name string) Input {
	stat := func() (fs.FileInfo, error) { return fs.Stat(fsys, name) }
	return Input{Name: name, stat: stat, open: func() (io.Reader, io.Closer, error) {
		f, err := fsys.Open(name)
		return f, f, err
	}}
}

// Text returns the input that reads text.
func Text(name, text string) Input {
	return Input{Name: name, isText: true, open: func() (io.Reader, io.Closer, error) { return strings.NewReader(text), nil, nil }}
}

// Reader returns the input that reads r, such as standard input, and does not close it.
// A load that ends early does not wait for a call of Read that is blocked: that call
// lingers until r gives it something, which is dropped.
func Reader(name string, r io.Reader) Input {
	return Input{Name: name, open: func() (io.Reader, io.Closer, error) { return r, nil, nil }}
}

// With returns the input with other options.
func (in Input) With(o InputOptions) Input {
	in.Options = o
	return in
}

func (in *Input) isForms() bool {
	return input.FormatOf(in.Name, in.Options.Format).Shape == input.Forms
}

// rereadable reports whether the input gives the same text each time that it is opened.
func (in *Input) rereadable() bool {
	if in.stat == nil {
		return in.isText
	}
	info, err := in.stat()
	return err == nil && info.Mode().IsRegular()
}

// An InputSummary says what was made of an input, so that nothing is dropped or retyped silently.
type InputSummary struct {
	Name     string
	Format   string // edn, csv, tsv, facts, json or jsonl
	Rows     int    // rows of a table, or top-level entities and datoms
	Entities int    // entity maps, nested ones included

	// For tables.
	Predicate    string
	Header       []string // nil when no row was taken as the header
	HeaderLine   int
	Delimiter    rune
	DecimalComma bool
	Skipped      int // lines passed over at the top
	Blank        int // blank rows passed over

	// Description says all that in one line. It is empty for a file of plain forms.
	Description string
}

func summarise(name string, s input.Summary) (InputSummary, []Warning) {
	var notes []Warning
	for _, note := range s.Notes {
		notes = append(notes, Warning{WarnInput, position(name, note.Pos), note.Msg})
	}
	return InputSummary{
		name, s.Format, s.Rows, s.Entities,
		s.Predicate, s.Header, s.HeaderLine, s.Delimiter, s.DecimalComma, s.Skipped, s.Blank, s.String(),
	}, notes
}
