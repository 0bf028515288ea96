package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/tms/tms/internal/seq"
)

// To add a format, give it a row in [formats], and write its [reader] unless it is a table with
// another delimiter. The flags, the server, the cross-checks and the errors know the formats only by that table.

// A Format is a kind of file. The zero Format is none.
type Format struct {
	Name  string // for [Options.Format], and also an extension
	Shape Shape
	Exact bool // a program's table: it has no header, total or quoting, and its spaces count

	extensions []string // other than Name
	delimiter  rune     // of a table, unless its rows show another
	open       func(*file) (reader, error)
}

// A Shape is what the files of a format hold.
type Shape uint8

// The shapes.
const (
	NoShape  Shape = iota // of the zero Format
	Forms                 // the language itself, whose author chooses the kind of each value
	Table                 // the rows of one predicate
	Document              // records, each of which is an entity; or with a predicate, documents that stay whole
)

// formats are those that are read. The first is for a file whose name gives none.
var formats = []Format{
	{Name: "edn", Shape: Forms, open: openForms},
	{Name: "csv", Shape: Table, open: openTable, delimiter: ','},
	{Name: "tsv", Shape: Table, open: openTable, delimiter: '\t'},
	{Name: "facts", Shape: Table, open: openTable, delimiter: '\t', Exact: true},
	{Name: "json", Shape: Document, open: openJSON, extensions: []string{"jsonld", "geojson"}},
	{Name: "jsonl", Shape: Document, open: openJSON, extensions: []string{"ndjson"}},
	{Name: "yaml", Shape: Document, open: openYAML, extensions: []string{"yml"}},
}

// FormatNames returns the names of the formats of some shapes, or of all if none is given.
func FormatNames(shapes ...Shape) []string {
	return seq.Pick(formats, func(f Format) (string, bool) { return f.Name, len(shapes) == 0 || slices.Contains(shapes, f.Shape) })
}

// FormatNamed returns the format that a value of [Options.Format] names.
func FormatNamed(name string) Format {
	name, _ = cutGzip(name)
	return findFormat(func(f Format) bool { return f.Name == strings.ToLower(name) })
}

// FormatOfFile returns the format that the extension of a file's name stands for.
func FormatOfFile(name string) Format {
	_, extension := splitName(name)
	return findFormat(func(f Format) bool { return f.Name == extension || slices.Contains(f.extensions, extension) })
}

// FormatOf returns the format in which [Open] reads a file of some name, given [Options.Format].
func FormatOf(name, given string) Format {
	if given != "" {
		return FormatNamed(given)
	}
	if f := FormatOfFile(name); f.Name != "" {
		return f
	}
	return formats[0]
}

func findFormat(wanted func(Format) bool) Format {
	if i := slices.IndexFunc(formats, wanted); i >= 0 {
		return formats[i]
	}
	return Format{}
}

// ListFormats returns [FormatNames] as alternatives in a sentence.
func ListFormats(shapes ...Shape) string { return english.WordSeries(FormatNames(shapes...), "or") }

func cutGzip(name string) (rest string, zipped bool) {
	if extension := filepath.Ext(name); strings.EqualFold(extension, ".gz") {
		return strings.TrimSuffix(name, extension), true
	}
	return name, false
}

// splitName returns the two parts of the last element of a path, without any .gz. The extension is in lower case.
func splitName(path string) (stem, extension string) {
	base, _ := cutGzip(filepath.Base(path))
	extension = filepath.Ext(base)
	return strings.TrimSuffix(base, extension), strings.ToLower(strings.TrimPrefix(extension, "."))
}

// A foreignFormat is one that is not read. Read as EDN, it would give a syntax error that says nothing of the cause.
type foreignFormat struct{ extensions, name, remedy string }

const (
	toCSV   = "save each table as CSV"
	toJSON  = "convert it to JSON"
	toTable = "convert it to CSV, with a row for each triple"
	toForms = "write its rules and facts as EDN"
)

var foreignFormats = []foreignFormat{
	{"xlsx xlsm xlsb xls", "an Excel workbook", toCSV},
	{"ods fods numbers", "a spreadsheet", toCSV},
	{"parquet", "Parquet", toCSV},
	{"arrow feather", "Arrow", toCSV},
	{"avro", "Avro", toJSON},
	{"sqlite sqlite3", "an SQLite database", "open it as the database if tms wrote it, or else " + toCSV},
	{"sql", "SQL", toCSV},
	{"xml", "XML", toJSON},
	{"html htm", "HTML", toCSV},
	{"toml", "TOML", toJSON},
	{"json5 jsonc", "JSON with comments", toJSON},
	{"ttl trig n3", "RDF in Turtle", toTable},
	{"nt nq", "RDF in N-Triples", toTable},
	{"rdf owl", "RDF/XML", toTable},
	{"dl", "a Soufflé program", toForms},
	{"clp", "a CLIPS program", toForms},
	{"pdf doc docx odt", "a document", toCSV},
	{"zip tar tgz 7z bz2 xz zst", "an archive", "unpack it, or pack each file with gzip"},
}

// checkExtension refuses a file whose name says that it is of a foreign format.
func checkExtension(name string) error {
	_, extension := splitName(name)
	for _, f := range foreignFormats {
		if slices.Contains(strings.Fields(f.extensions), extension) {
			return fmt.Errorf("by its name this is %s, which tms does not read; %s, or give InputOptions.Format if the name misleads", f.name, f.remedy)
		}
	}
	return nil
}
