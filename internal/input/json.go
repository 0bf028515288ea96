package input

import (
	"cmp"
	"io"

	"github.com/tms/tms/internal/lang/edn"
)

// objects reads JSON and JSON Lines alike: any number of objects, or arrays of them.
type objects struct {
	parser
	expander
	state    arrayState
	arrayPos edn.Pos
}

// arrayState is the progress through a top-level array, which is never held whole.
type arrayState uint8

const (
	outside arrayState = iota
	afterBracket
	afterObject
	afterComma
)

func openJSON(f *file) (reader, error) {
	if f.opts.Predicate != "" {
		facts, err := newDocumentFacts(f)
		return &jsonDocuments{parser{scanner: newScanner(f), packer: new(edn.Packer)}, facts}, err
	}
	return &objects{parser: parser{scanner: newScanner(f), keys: &keyCache{summary: &f.summary}}, expander: newExpander(f)}, nil
}

func (o *objects) fill(b *edn.Batch) error {
	return o.finishAt(b, o.records(b, func(b *edn.Batch) error {
		err := o.step(b)
		if err != nil || b.Full() {
			err = cmp.Or(o.Flush(b), err)
		}
		return err
	}))
}

// step takes one object, or one character of what lies between them.
func (o *objects) step(b *edn.Batch) error {
	if o.i == len(o.in.Text) {
		if o.atEnd && o.state == outside {
			return io.EOF
		}
		return o.cutShort(o.arrayPos, "array")
	}
	switch c := o.in.Text[o.i]; {
	case c == '\n' || c == '\r':
		return o.lineEnd()
	case c == ' ' || c == '\t':
	case c == '{' && o.state != afterObject:
		return o.topObject(b)
	case c == '[' && o.state == outside:
		o.state, o.arrayPos = afterBracket, o.pos()
	case c == ',' && o.state == afterObject:
		o.state = afterComma
	case c == ']' && (o.state == afterBracket || o.state == afterObject):
		o.state = outside
	case o.state == afterObject:
		return o.unexpected("a comma or ]")
	default:
		return o.unexpected("an object in { }, as each record is an entity" + wholeHint)
	}
	o.i++
	return nil
}

func (o *objects) topObject(b *edn.Batch) error {
	start := o.i
	if err := o.measure(); err != nil {
		return err
	}
	o.stack, o.keys.next = o.stack[:0], 0
	if err := o.collection(b, edn.Map, 1); err != nil {
		return err
	}
	if o.i-start > o.limits.ValueBytes {
		return o.limits.TooLong(o.stack[0].Pos)
	}
	if o.state != outside {
		o.state = afterObject
	}
	return o.Object(b, &o.stack[0])
}

// measure matches the brackets of an object that has outgrown the usual window, so
// that no values are built for one that passes the limit.
func (o *objects) measure() error {
	text := o.in.Text
	if o.i > 0 || len(text) <= 4*readSize {
		return nil
	}
	depth, inString := 0, false
	for i := 0; i < min(len(text), o.limits.ValueBytes); i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return nil
			}
		}
	}
	switch {
	case len(text) > o.limits.ValueBytes:
		return o.limits.TooLong(o.pos())
	case o.atEnd:
		return nil // the parser names the fault
	}
	return errShort
}
