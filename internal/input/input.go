// Package input turns files as people have them (EDN, entity maps, datoms, CSV, TSV,
// Soufflé facts, JSON and JSON Lines, any of them gzipped) into top-level forms that
// carry the position they came from.
//
// A fault in the data is an [*edn.Error]. Where a file can be read in two ways, the
// message names the option that settles it, in the words that package option describes.
package input

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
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
	Format   string // edn, csv, tsv, facts, json or jsonl, with or without .gz
	Encoding string // a WHATWG label; a byte-order mark overrides it, and "" is UTF-8

	Predicate string // a symbol or keyword; for tables only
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
	Expansion int // how many times its size gzip data may expand; 200 by default

	// Scope is what the entities of the file share with those of others. When it is nil, the file stands alone.
	Scope   *entity.Scope
	Whole   string // the name of a source that the file replaces, if that was given
	Retract bool   // its forms are to be retracted

	// Recycler, unless nil, bounds the life of the forms' texts. A turn must not begin during a Fill.
	Recycler *edn.Recycler
}

// A Source yields the forms of one file. It is for one goroutine at a time.
type Source struct {
	format  format
	scope   *entity.Scope
	summary Summary
	err     error
}

// A format reads one kind of file.
type format interface {
	// fill adds forms to the empty batch b. It may add none, and it may add some
	// and then fail. It waits for input only while b is empty.
	fill(b *edn.Batch) error
	// report adds what is known only from the whole of what has been read.
	report(s *Summary)
}

var formats = []string{"edn", "csv", "tsv", "facts", "json", "jsonl"}

// Open returns the source that reads r, in the format of name's extension; an
// extension that names no format means EDN. It checks opts and reads nothing yet.
func Open(name string, r io.Reader, opts Options) (*Source, error) {
	stem, kind, zipped := splitName(filepath.Base(name))
	if opts.Format != "" {
		var also bool
		kind, also = strings.CutSuffix(strings.ToLower(opts.Format), ".gz")
		zipped = zipped || also
	} else if err := checkExtension(name); err != nil {
		return nil, err
	}
	if err := opts.check(kind); err != nil {
		return nil, err
	}
	opts.Limits = opts.Limits.OrDefault()
	text, err := decode(r, zipped, &opts)
	if err != nil {
		return nil, err
	}

	in := edn.NewWindow(text, opts.Recycler)
	if opts.Scope == nil {
		opts.Scope = new(entity.Scope)
	}
	s := &Source{scope: opts.Scope, summary: Summary{Format: kind}}
	switch kind {
	case "edn":
		s.format = newForms(in, newExpander(name, &opts, &s.summary), opts.Limits)
	case "json", "jsonl":
		s.format = newObjects(in, newExpander(name, &opts, &s.summary), opts.Limits, &s.summary)
	default:
		predicate, err := predicateOf(stem, opts.Predicate)
		if err != nil {
			return nil, err
		}
		s.format = newTable(name, in, predicate, opts, &s.summary)
	}
	return s, nil
}

func splitName(base string) (stem, kind string, zipped bool) {
	if zipped = strings.EqualFold(filepath.Ext(base), ".gz"); zipped {
		base = base[:len(base)-len(".gz")]
	}
	extension := filepath.Ext(base)
	kind = strings.ToLower(strings.TrimPrefix(extension, "."))
	if format, ok := synonyms[kind]; ok {
		kind = format
	} else if !slices.Contains(formats, kind) {
		kind = "edn"
	}
	return strings.TrimSuffix(base, extension), kind, zipped
}

func isTable(kind string) bool { return kind == "csv" || kind == "tsv" || kind == "facts" }

func (o *Options) check(kind string) error {
	switch {
	case !slices.Contains(formats, kind):
		return fmt.Errorf("%s is not an input format; use one of %s", edn.Excerpt(o.Format), strings.Join(formats, ", "))
	case o.Predicate != "" && !isTable(kind):
		return fmt.Errorf("only a table takes a predicate, and this is read as %s; remove the predicate %s, or give InputOptions.Format as csv, tsv or facts",
			kind, edn.Excerpt(o.Predicate))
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

func predicateOf(stem, given string) (edn.Value, error) {
	name, build := stem, edn.NewSymbol
	if given != "" {
		name = given
	}
	if strings.HasPrefix(name, ":") {
		build = edn.NewKeyword
	}
	predicate, err := build(name)
	if err != nil || name == "_" || name == "-" || name[0] == '?' {
		return edn.Value{}, fmt.Errorf(`"%s" cannot be the predicate of this table; name one with InputOptions.Predicate, as a symbol such as person`,
			edn.Excerpt(name))
	}
	return predicate, nil
}

// Fill replaces the contents of b with the next forms. It gives either at least one
// form and nil, or no form and an error, which is [io.EOF] at the end and is the
// answer from then on. No row or entity is given in part.
func (s *Source) Fill(b *edn.Batch) error {
	b.Reset()
	for s.err == nil && len(b.Forms) == 0 {
		b.Reset()
		s.scope.Begin(b)
		s.err = s.format.fill(b)
		if x, ok := s.format.(interface{ Finish(*edn.Batch) }); ok && errors.Is(s.err, io.EOF) {
			x.Finish(b)
		}
		s.scope.End()
		if e := (*edn.Error)(nil); s.err != nil && errors.As(s.err, &e) && e.Msg == edn.NotUTF8 {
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
	s.format.report(&summary)
	return summary
}
