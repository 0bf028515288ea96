package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/input"
)

const stdinName = "stdin" // what errors and explanations call standard input

// A file is an argument FILE or P=FILE.
type file struct {
	path      string // "-" for standard input
	predicate string
}

// fileOf reads an argument. A file that exists under the whole of it wins over P=FILE.
func fileOf(arg string) file {
	predicate, path, found := strings.Cut(arg, "=")
	inDirectory := strings.ContainsAny(predicate, `/\`) && path != "-" && !exists(path)
	if !found || predicate == "" || path == "" || inDirectory || exists(arg) {
		return file{path: arg}
	}
	return file{path, predicate}
}

func (f file) String() string {
	if f.predicate == "" {
		return f.path
	}
	return f.predicate + "=" + f.path
}

// isStream reports whether f can be read only once, like standard input or a pipe.
func (f file) isStream() bool {
	if f.path == "-" {
		return true
	}
	info, err := os.Stat(f.path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// missingFileHint says what may have been meant by a file that is not there.
func missingFileHint(path string) string {
	directory, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(directory)) // with none there is no suggestion
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near := nearest(base, names); near != "" && near != base {
		return "; did you mean " + directory + near + "?"
	}
	if directory == "" && filepath.Ext(base) == "" {
		return "; if this is a form, put it in brackets"
	}
	return "; check its path"
}

// formatCertainty ranks how surely a name tells its format. --input-format is for the files
// that rank lowest, so that "rules.edn person=- --input-format csv" reads the rules as EDN.
func formatCertainty(f file) int {
	switch input.FormatOfFile(f.path).Shape {
	case input.NoShape:
		return 0
	case input.Forms:
		return 2
	}
	return 1
}

// inputOf returns the input that reads f, and notes how to quote it.
func (c *call) inputOf(f file) tms.Input { return c.source.apply(c.plainInput(f)) }

func (c *call) plainInput(f file) tms.Input {
	options := c.input
	options.Predicate = f.predicate
	if slices.ContainsFunc(c.files, func(other file) bool { return formatCertainty(other) < formatCertainty(f) }) {
		options.Format = ""
	}
	decoding := input.Options{Format: options.Format, Encoding: options.Encoding, Expansion: c.limits.Expansion}
	if f.isStream() {
		return c.streamInput(f, options, decoding)
	}
	c.sources[f.path] = func(read func(io.Reader, cursor)) {
		r, err := os.Open(f.path)
		if err != nil {
			return
		}
		defer r.Close()
		if text, err := input.Text(f.path, r, decoding); err == nil {
			read(text, cursor{})
		}
	}
	return tms.FSFile(meteredFiles{c.console}, f.path).OfFile(f.path).With(options)
}

// streamInput decodes a stream before the engine sees it, so as to keep the tail of its text.
func (c *call) streamInput(f file, options tms.InputOptions, decoding input.Options) tms.Input {
	name, raw := stdinName, c.stdin
	if f.path != "-" {
		name, raw = f.path, &pipe{path: f.path}
	}
	text, err := input.Text(name, raw, decoding)
	if err != nil || strings.EqualFold(filepath.Ext(name), ".gz") {
		return tms.Reader(name, raw).With(options) // the engine refuses the options, or unpacks by the name
	}
	kept := new(tail)
	c.sources[name] = kept.source
	options.Format, options.Encoding = strings.TrimSuffix(strings.ToLower(options.Format), ".gz"), ""
	return tms.Reader(name, io.TeeReader(text, kept)).With(options)
}

// textInput returns the input that reads an argument, and notes how to quote it.
func (c *call) textInput(name, text string) tms.Input {
	c.sources[name] = textSource(text)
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

// meteredFiles opens files by their paths, and tells the progress line how far each has been read.
type meteredFiles struct{ console *console }

func (m meteredFiles) Open(path string) (fs.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	metered := &meteredFile{File: f, name: path}
	if info, err := f.Stat(); err == nil {
		metered.size = info.Size()
	}
	m.console.reading.Store(metered)
	return metered, nil
}
