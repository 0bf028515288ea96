package input

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/input/repeat"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/limit"
)

const wholeHint = "; to read each document as one value, give InputOptions.Predicate"

// documentFacts is the part of a format that makes the fact (P DOCUMENT) of each document.
type documentFacts struct {
	predicate edn.Value
	count     int
	evidence  Evidence
	hashes    []uint64 // of the items of the open collections
}

func newDocumentFacts(f *file) (documentFacts, error) {
	predicate, err := predicateOf(f.name, f.opts.Predicate)
	f.summary.Predicate = predicate.Text
	d := documentFacts{predicate: predicate, evidence: Evidence{Arity: 1}}
	if !f.opts.Distinct {
		d.evidence.Rows = new(repeat.Log)
	}
	return d, err
}

// add adds the fact of a packed document.
func (d *documentFacts) add(b *edn.Batch, document edn.Value) {
	if d.count++; d.count == 1 {
		d.evidence.Start = document.Pos
	}
	if d.evidence.Rows != nil {
		d.evidence.Rows.Add(repeat.Entry{Key: d.hash(&document), Line: document.Pos.Line})
	}
	items := b.Alloc(2)
	if items[0], items[1] = d.predicate, document; document.Int == 1 { // only what has parts is left packed
		items[1] = document.Unpack()
	}
	items[0].Pos = document.Pos
	b.AddList(document.Pos, items)
}

// hash gives equal documents one hash, whatever the order of their keys.
func (d *documentFacts) hash(document *edn.Value) uint64 {
	hashes := d.hashes[:0]
	for w := document.Walk(); ; {
		switch w.Next() {
		case edn.Scalar:
			hashes = append(hashes, hashScalar(0, &w.Value))
		case edn.Closes:
			first := len(hashes) - int(w.Int)
			hashes = append(hashes[:first], hashCollection(w.Kind, hashes[first:]))
		case edn.Opens:
		case edn.Done:
			d.hashes = hashes
			return hashes[0]
		}
	}
}

func hashCollection(kind edn.Kind, items []uint64) uint64 {
	hash := repeat.Mix(0, uint64(kind))
	if kind == edn.Map {
		for entry := range slices.Chunk(items, 2) {
			hash += repeat.Mix(repeat.Mix(0, entry[0]), entry[1])
		}
		return hash
	}
	for _, item := range items {
		hash = repeat.Mix(repeat.Mix(0, hash), item)
	}
	return hash
}

func (d *documentFacts) report(s *Summary) { s.Rows, s.Evidence = d.count, new(d.evidence) }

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
		d.packer.Start(d.pos())
		err := d.value(b, c, 0)
		if err == nil {
			d.add(b, d.packer.Value(b))
		}
		return err
	}
}

// ParseJSON returns the one document that a text holds, which shares its memory.
func ParseJSON(text string) (edn.Value, error) {
	p := parser{scanner: scanner{in: edn.Window{Text: strings.TrimRight(text, " \t\r\n")}, atEnd: true, limits: edn.Limits{ValueBytes: math.MaxInt}.OrDefault()}}
	if p.line = 1; p.in.Text == "" {
		return edn.Value{}, edn.Errorf(edn.Pos{}, "there is no JSON")
	}
	c, err := p.next(p.pos(), "document")
	if err == nil {
		err = p.value(new(edn.Batch), c, 0)
	}
	if err != nil {
		return edn.Value{}, err
	} else if p.i < len(p.in.Text) {
		_, _ = p.next(p.pos(), "document") // the text does not end in white space, so there is a next byte
		return edn.Value{}, edn.Errorf(p.pos(), "more follows the JSON; give one document")
	}
	return p.stack[0], nil
}

// A memoryGuard is a reader that fails once the heap is past a limit, which is all that bounds a document.
type memoryGuard struct {
	io.Reader
	most   int64
	unseen int // bytes that have been read since the heap was measured
}

func (g *memoryGuard) Read(p []byte) (int, error) {
	if g.unseen >= readSize {
		if g.unseen = 0; limit.HeapPasses(g.most) {
			return 0, &fault.StopError{Err: &limit.Error{Kind: limit.Memory, Max: g.most}}
		}
	}
	n, err := g.Reader.Read(p)
	g.unseen += n
	return n, err
}
