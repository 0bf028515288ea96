// Package input turns files as people have them (EDN, entity maps, datoms, CSV, TSV,
// Soufflé facts, JSON, JSON Lines and YAML, any of them gzipped) into top-level forms that
// carry the position they came from.
//
// A fault in the data is an [*edn.Error]. Where a file can be read in two ways, the
// message names the option that settles it, as a Go program gives it (InputOptions.Skip).
// The front ends reword that as a flag or a parameter: see internal/front/option.
//
// A [Source] is for one goroutine at a time, and so are all that share an [entity.Scope].
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tms/tms/internal/input/entity"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

// Options say how to read one file. The zero value works it out from the file's
// name and first rows. Predicate aside, a format ignores the options of the others,
// so one value can serve every file of a load.
type Options struct {
	Format   string // the name of a [Format], with or without .gz
	Encoding string // a WHATWG label; a byte-order mark overrides it, and "" is UTF-8

	Predicate string // a symbol or keyword; of a table, or of each whole document
	Delimiter rune   // one ASCII character
	Decimal   rune   // '.' or ','
	Header    bool   // the first row is the header, whatever it looks like
	NoHeader  bool   // the first row is data
	Skip      int    // lines to pass over at the top of a table
	Ragged    bool   // pad short rows with nil, and keep long rows whole
	Total     bool   // the last row is a total, and is passed over
	NoTotal   bool   // the last row is data, even if it is the sum of the others
	Distinct  bool   // rows and elements that repeat are meant to count once

	// Schema, unless nil, returns the schema of a table's predicate, or nil.
	Schema func(predicate string) *schema.Schema

	Limits    edn.Limits
	Expansion int   // how many times its size gzip data or YAML may expand; 200 by default
	Memory    int64 // the heap past which no more of a document is read; 0 for no limit

	// Scope is what the entities of the file share with those of others. When it is nil, the file stands alone.
	Scope   *entity.Scope
	Whole   string // the name of a source that the file replaces, if that was given
	Retract bool   // its forms are to be retracted

	// Recycler, unless nil, bounds the life of the forms' texts. A turn must not begin during a Fill.
	Recycler *edn.Recycler
}

// A Source yields the forms of one file.
type Source struct {
	file
	reader reader
	err    error
}

// A file is what a format's reader is given.
type file struct {
	name    string
	format  Format
	opts    Options
	stream  io.Reader  // its text
	text    edn.Window // on the stream
	summary Summary    // for the reader to keep up
}

// A reader reads the files of one format.
type reader interface {
	// fill adds forms to the empty batch b. It may add none, and it may add some and then
	// fail, or give [io.EOF]. It waits for input only while b is empty.
	fill(b *edn.Batch) error
	// report adds what is known only from the whole of what has been read.
	report(s *Summary)
}

// Open returns the source that reads r, in the format that [FormatOf] gives. It checks opts and reads nothing yet.
func Open(name string, r io.Reader, opts Options) (*Source, error) {
	format := FormatOf(name, opts.Format)
	if opts.Format == "" {
		if err := checkExtension(name); err != nil {
			return nil, err
		}
	}
	if err := opts.check(format); err != nil {
		return nil, err
	}
	text, err := Text(name, r, opts)
	if err != nil {
		return nil, err
	}
	if opts.Limits = opts.Limits.OrDefault(); format.Shape == Document && opts.Memory > 0 {
		text = &memoryGuard{Reader: text, most: opts.Memory}
	}
	if opts.Scope == nil {
		opts.Scope = new(entity.Scope)
	}
	s := &Source{file: file{name, format, opts, text, edn.NewWindow(text, opts.Recycler), Summary{Format: format.Name}}}
	if s.reader, err = format.open(&s.file); err != nil {
		return nil, err
	}
	return s, nil
}

func (o *Options) check(format Format) error {
	switch {
	case format.Name == "":
		return fmt.Errorf("%s is not an input format; use one of %s", edn.Excerpt(o.Format), strings.Join(FormatNames(), ", "))
	case o.Predicate != "" && format.Shape == Forms:
		return fmt.Errorf("only a table or a document takes a predicate, and this is read as %s; remove the predicate %s, or give InputOptions.Format as %s",
			format.Name, edn.Excerpt(o.Predicate), ListFormats(Table, Document))
	case o.Header && o.NoHeader:
		return errors.New("InputOptions.Header and InputOptions.NoHeader contradict each other; give one")
	case o.Total && o.NoTotal:
		return errors.New("InputOptions.Total and InputOptions.NoTotal contradict each other; give one")
	case o.Delimiter < 0 || o.Delimiter >= utf8.RuneSelf || strings.ContainsRune("\"\r\n", o.Delimiter):
		return errors.New("InputOptions.Delimiter takes one ASCII character other than a quote or a line end")
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return errors.New("InputOptions.Decimal takes a point or a comma")
	case o.Skip < 0:
		return errors.New("InputOptions.Skip takes a number of lines, 0 or more")
	}
	return nil
}

func (o *Options) expansion() int { return cmp.Or(max(o.Expansion, 0), defaultExpansion) }

// Fill replaces the contents of b with the next forms. It gives either at least one
// form and nil, or no form and an error, which is [io.EOF] at the end and is the
// answer from then on. No row or entity is given in part.
func (s *Source) Fill(b *edn.Batch) error {
	b.Reset()
	for s.err == nil && len(b.Forms) == 0 {
		b.Reset()
		s.opts.Scope.Begin(b)
		s.err = s.reader.fill(b)
		s.opts.Scope.End()
		if e, ok := errors.AsType[*edn.Error](s.err); ok && e.Msg == edn.NotUTF8 {
			e.Msg += `, or name its encoding, as in InputOptions{Encoding: "windows-1252"}`
		}
	}
	if len(b.Forms) > 0 {
		return nil
	}
	return s.err
}

// Summary says how the file was read so far.
func (s *Source) Summary() Summary {
	summary := s.summary
	summary.Notes = slices.Clone(summary.Notes)
	s.reader.report(&summary)
	return summary
}
