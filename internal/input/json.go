package input

// JSON is parsed here, by recursive descent under the nesting limit, because
// encoding/json gives no lines, accepts repeated keys, replaces bytes that are not
// UTF-8 and allocates for each token.

import (
	"cmp"
	"io"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// objects reads JSON and JSON Lines alike: any number of objects, or arrays of them.
type objects struct {
	scanner
	expander
	summary  *Summary
	state    arrayState
	arrayPos edn.Pos
	stack    []edn.Value // items of the open objects and arrays
	keys     keyCache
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
	return &objects{scanner: newScanner(f), expander: newExpander(f), summary: &f.summary}, nil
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
		return o.unexpected("an object in { }, as each record is an entity")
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

func (o *objects) push() *edn.Value {
	o.stack = append(o.stack, edn.Value{})
	return &o.stack[len(o.stack)-1]
}

// collection pushes the object or array at the scanner's place.
func (o *objects) collection(b *edn.Batch, kind edn.Kind, depth int) error {
	pos, start := o.pos(), len(o.stack)
	if depth > o.limits.Depth {
		return o.limits.TooDeep(pos)
	}
	closer, noun := byte(']'), "array"
	if kind == edn.Map {
		closer, noun = '}', "object"
	}
	o.i++
	for {
		c, err := o.next(pos, noun)
		if err != nil {
			return err
		}
		if c == closer {
			break
		}
		if len(o.stack) > start {
			if c != ',' {
				return o.unexpected("a comma or " + string(closer))
			}
			o.i++
			if c, err = o.next(pos, noun); err != nil {
				return err
			}
		}
		if kind == edn.Map {
			if c, err = o.key(c, pos); err != nil {
				return err
			}
		}
		if err := o.value(b, c, depth); err != nil {
			return err
		}
	}
	o.i++
	items := b.Alloc(len(o.stack) - start)
	copy(items, o.stack[start:])
	o.stack = o.stack[:start]
	v := o.push()
	v.Kind, v.Pos, v.Items = kind, pos, items
	return v.CheckMembers()
}

// next passes white space inside the collection opened at pos, and returns the byte after it.
func (o *objects) next(pos edn.Pos, noun string) (byte, error) {
	for o.i < len(o.in.Text) {
		switch c := o.in.Text[o.i]; c {
		case ' ', '\t':
			o.i++
		case '\n', '\r':
			if err := o.lineEnd(); err != nil {
				return 0, err
			}
		default:
			return c, nil
		}
	}
	return 0, o.cutShort(pos, noun)
}

// key pushes the key that starts with c, and returns the first byte of its value.
func (o *objects) key(c byte, object edn.Pos) (byte, error) {
	if c != '"' {
		return 0, o.unexpected("a key in double quotes")
	}
	pos, start, slot := o.pos(), o.i, &o.keys.slots[o.keys.next]
	o.keys.next++
	if slot.written != "" && strings.HasPrefix(o.in.Text[start:], slot.written) {
		o.i += len(slot.written)
	} else if name, err := o.quoted(); err != nil {
		return 0, err
	} else if name != slot.name || slot.keyword == "" {
		o.learnKey(slot, name, o.in.Text[start:o.i], pos)
	}
	v := o.push()
	v.Kind, v.Pos, v.Text = edn.Keyword, pos, slot.keyword
	c, err := o.next(object, "object")
	if err != nil {
		return 0, err
	}
	if c != ':' {
		return 0, o.unexpected("a colon")
	}
	o.i++
	return o.next(object, "object")
}

func (o *objects) value(b *edn.Batch, c byte, depth int) (err error) {
	switch c {
	case '{':
		return o.collection(b, edn.Map, depth+1)
	case '[':
		return o.collection(b, edn.Vector, depth+1)
	case '"':
		v := o.push()
		v.Kind, v.Pos = edn.String, o.pos()
		v.Text, err = o.quoted()
		return err
	}
	return o.literal(o.push())
}

func (o *objects) cutShort(pos edn.Pos, noun string) error {
	if !o.atEnd {
		return errShort
	}
	return edn.Errorf(pos, "the %s opened here is never closed; the file may be cut short", noun)
}

// unexpected explains why what is at the scanner's place is not the wanted thing.
func (o *objects) unexpected(wanted string) error {
	const shown = 24
	pos, rest := o.pos(), o.in.Text[o.i:]
	if n := strings.IndexAny(rest[:min(len(rest), shown)], "\r\n"); n >= 0 {
		rest = rest[:n]
	} else if len(rest) < shown && !o.atEnd {
		return errShort
	}
	if rest[0] >= 0x80 {
		if err := o.character(); err != nil {
			return err
		}
	}
	hint := ""
	switch rest[0] {
	case '/', '#':
		hint = "; JSON has no comments, so remove it"
	case ']', '}':
		hint = "; JSON allows no comma after the last item"
	case '`':
		hint = "; remove the code fence"
	case 'N', 'I':
		hint = "; JSON has no NaN, Infinity or None, so write null"
	case 0:
		hint = "; if the file is UTF-16 with no byte-order mark, give InputOptions{Encoding: \"utf-16le\"}"
	}
	found := edn.Excerpt(strings.ToValidUTF8(rest[:min(len(rest), shown)], ""))
	return edn.Errorf(pos, "found %s where JSON needs %s%s", found, wanted, hint)
}
