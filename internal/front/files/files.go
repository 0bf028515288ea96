// Package files turns the files that a user names into the engine's inputs, and writes files
// so that none is lost or left in part. A [Reader] is for one goroutine.
package files

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/terminal"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/seq"
)

// StdinName is what errors and explanations call standard input.
const StdinName = "stdin"

// A File is an argument [P=][CONTEXT:]FILE.
type File struct {
	Path      string // "-" for standard input
	Predicate string
	Context   string // that it is loaded into; "" if it does not say
}

// Parse reads an argument. A file that exists under the whole of it wins over P=FILE, and over CONTEXT:FILE.
func Parse(arg string) File {
	predicate, rest, found := strings.Cut(arg, "=")
	f := parsePath(rest)
	inDirectory := strings.ContainsAny(predicate, `/\`) && !f.isThere()
	if whole := parsePath(arg); !found || predicate == "" || rest == "" || inDirectory || Exists(arg) || whole.isThere() && !f.isThere() {
		return whole
	}
	f.Predicate = predicate
	return f
}

// parsePath reads [CONTEXT:]FILE. Neither a drive nor the scheme of a URL is a context.
func parsePath(arg string) File {
	name, path, found := CutContext(arg)
	f := File{Path: path, Context: name}
	inDirectory := strings.ContainsAny(name, `/\`) && !f.isThere()
	if !found || path == "" || inDirectory || filepath.VolumeName(arg) != "" || strings.HasPrefix(path, "//") || Exists(arg) {
		return File{Path: arg}
	}
	return f
}

// CutContext cuts CONTEXT:FILE at the colon that ends the name, which may be a keyword.
func CutContext(arg string) (name, path string, found bool) {
	name, path, found = strings.Cut(strings.TrimPrefix(arg, ":"), ":")
	if strings.HasPrefix(arg, ":") {
		name = ":" + name
	}
	return name, path, found
}

func (f File) isThere() bool { return f.IsStdin() || Exists(f.Path) }

func (f File) String() string {
	text := f.Path
	if f.Context != "" {
		text = f.Context + ":" + text
	}
	if f.Predicate != "" {
		text = f.Predicate + "=" + text
	}
	return text
}

// IsStdin reports whether f is standard input.
func (f File) IsStdin() bool { return f.Path == "-" }

// IsStream reports whether f can be read only once, like standard input or a pipe.
func (f File) IsStream() bool {
	info, err := os.Stat(f.Path)
	return f.IsStdin() || err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Exists reports whether there is a file or directory at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// From returns where path leads from a directory. It is not cleaned, since .. may follow a link.
func From(directory, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return directory + string(filepath.Separator) + path
}

// formatCertainty ranks how surely a name tells its format. --input-format is for the files
// that rank lowest, so that "rules.edn person=- --input-format csv" reads the rules as EDN.
func formatCertainty(f File) int {
	switch input.FormatOfFile(f.Path).Shape {
	case 0:
		return 0
	case input.Forms:
		return 2
	}
	return 1
}

// A Reader makes inputs as a command line says, and lets its terminal quote them in errors.
type Reader struct {
	Terminal  *terminal.Terminal
	Files     []File // of the command line
	Source    Source // that they stand for
	Options   tms.InputOptions
	Expansion int // as in [tms.Limits]
}

// Inputs returns one for each of r.Files.
func (r *Reader) Inputs() []tms.Input {
	return seq.Map(r.Files, func(f File) tms.Input { return r.Source.Apply(r.Input(f)) })
}

// Input returns the input that reads f.
func (r *Reader) Input(f File) tms.Input { return r.input(f).In(f.Context) }

func (r *Reader) input(f File) tms.Input {
	options := r.Options
	options.Predicate = f.Predicate
	if slices.ContainsFunc(r.Files, func(other File) bool { return formatCertainty(other) < formatCertainty(f) }) {
		options.Format = ""
	}
	decoding := input.Options{Format: options.Format, Encoding: options.Encoding, Expansion: r.Expansion}
	if f.IsStream() {
		return r.stream(f, options, decoding)
	}
	r.Terminal.Cite(f.Path, func(read func(io.Reader)) {
		raw, err := os.Open(f.Path)
		if err != nil {
			return
		}
		defer raw.Close()
		if text, err := input.Text(f.Path, raw, decoding); err == nil {
			read(text)
		}
	})
	return tms.FSFile(r.Terminal.Console, f.Path).OfFile(f.Path).With(options)
}

// stream decodes a stream before the engine sees it, so as to keep the tail of its text.
func (r *Reader) stream(f File, options tms.InputOptions, decoding input.Options) tms.Input {
	name, raw := StdinName, r.Terminal.In
	if !f.IsStdin() {
		name, raw = f.Path, &pipe{path: f.Path}
	}
	text, err := input.Text(name, raw, decoding)
	if err != nil || strings.EqualFold(filepath.Ext(name), ".gz") {
		return tms.Reader(name, raw).With(options) // the engine refuses the options, or unpacks by the name
	}
	options.Format, options.Encoding = strings.TrimSuffix(strings.ToLower(options.Format), ".gz"), ""
	return tms.Reader(name, r.Terminal.CiteStream(name, text)).With(options)
}

// Text returns the input that reads an argument.
func (r *Reader) Text(name, text string) tms.Input {
	r.Terminal.CiteText(name, text)
	return tms.Text(name, text)
}

// A pipe is opened by its first read, since opening waits for a writer and a read can be interrupted.
type pipe struct {
	path string
	file *os.File
}

func (p *pipe) Read(b []byte) (n int, err error) {
	if p.file == nil {
		if p.file, err = os.Open(p.path); err != nil {
			return 0, err
		}
	}
	return p.file.Read(b)
}
