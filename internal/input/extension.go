package input

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// synonyms are the other extensions of the formats.
var synonyms = map[string]string{"ndjson": "jsonl", "jsonld": "json", "geojson": "json"}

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
	{"yaml yml", "YAML", toJSON},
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
	extension := strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")), ".")
	for _, f := range foreignFormats {
		if slices.Contains(strings.Fields(f.extensions), extension) {
			return fmt.Errorf("by its name this is %s, which tms does not read; %s, or give InputOptions.Format if the name misleads", f.name, f.remedy)
		}
	}
	return nil
}
