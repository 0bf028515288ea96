package input

import (
	"io"

	"github.com/tms/tms/internal/lang/edn"
)

const wholeHint = "; to read each document as one value, give InputOptions.Predicate"

// documentFacts is the part of a format that makes the fact (P DOCUMENT) of each document.
type documentFacts struct {
	predicate edn.Value
	count     int
}

func newDocumentFacts(f *file) (documentFacts, error) {
	predicate, err := predicateOf(f.name, f.opts.Predicate)
	f.summary.Predicate = predicate.Text
	return documentFacts{predicate: predicate}, err
}

func (d *documentFacts) add(b *edn.Batch, document *edn.Value) {
	items := b.Alloc(2)
	items[0], items[1] = d.predicate, *document
	items[0].Pos = document.Pos
	b.AddList(document.Pos, items)
	d.count++
}

func (d *documentFacts) report(s *Summary) { s.Rows = d.count }

// jsonDocuments reads JSON and JSON Lines alike: each top-level value is one fact.
type jsonDocuments struct {
	parser
	documentFacts
}

func (d *jsonDocuments) fill(b *edn.Batch) error { return d.records(b, d.step) }

// step takes one document, or one character of the space between them.
func (d *jsonDocuments) step(b *edn.Batch) error {
	switch {
	case d.i < len(d.in.Text):
	case d.atEnd:
		return io.EOF
	default:
		return errShort
	}
	switch c := d.in.Text[d.i]; c {
	case '\n', '\r':
		return d.lineEnd()
	case ' ', '\t':
		d.i++
		return nil
	default:
		d.stack, d.waits = d.stack[:0], len(b.Forms) == 0
		err := d.value(b, c, 0)
		if err == nil {
			d.add(b, &d.stack[0])
		}
		return err
	}
}
