package input

// JSON is parsed here, by recursive descent under the nesting limit, because
// encoding/json gives no lines, accepts repeated keys, replaces bytes that are not
// UTF-8 and allocates for each token.

import (
	"errors"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A parser reads one JSON value at a time onto its stack.
type parser struct {
	scanner
	stack []edn.Value // items of the open objects and arrays
	keys  *keyCache   // nil if keys are to stay strings

	// packer, unless nil, takes the value instead. The stack then has only the keys of the open objects.
	packer *edn.Packer

	// waits says that a token which the window cuts short is tried again on a longer one. The value
	// is then read once however large it is, and the limit on size bounds only its tokens.
	waits bool
}

// retry is given the error of a token that starts at some place. It returns nil if the token is to be tried again.
func (p *parser) retry(start place, err error) error {
	if !p.waits || !errors.Is(err, errShort) {
		return err
	}
	p.place = start
	return p.extend()
}

func (p *parser) push() *edn.Value {
	p.stack = append(p.stack, edn.Value{})
	return p.top()
}

func (p *parser) top() *edn.Value { return &p.stack[len(p.stack)-1] }

// collection pushes the object or array at the scanner's place.
func (p *parser) collection(b *edn.Batch, kind edn.Kind, depth int) error {
	pos, start, count := p.pos(), len(p.stack), 0
	if depth > p.limits.Depth {
		return p.limits.TooDeep(pos)
	}
	closer, noun := byte(']'), "array"
	if kind == edn.Map {
		closer, noun = '}', "object"
	}
	if p.i++; p.packer != nil {
		p.packer.Open(kind, pos)
	}
	for ; ; count++ {
		c, err := p.next(pos, noun)
		if err != nil {
			return err
		}
		if c == closer {
			break
		}
		if count > 0 {
			if c != ',' {
				return p.unexpected("a comma or " + string(closer))
			}
			p.i++
			if c, err = p.next(pos, noun); err != nil {
				return err
			}
		}
		if kind == edn.Map {
			if c, err = p.key(c, pos); err != nil {
				return err
			}
			count++
		}
		if err := p.value(b, c, depth); err != nil {
			return err
		}
	}
	p.i++
	items := p.stack[start:]
	if p.stack = p.stack[:start]; p.packer != nil {
		p.packer.Close(kind, count)
		return edn.CheckKeys(items, 1)
	}
	items = append(b.Alloc(count)[:0], items...)
	v := p.push()
	v.Kind, v.Pos, v.Items = kind, pos, items
	return v.CheckMembers()
}

// next passes white space inside the collection opened at pos, and returns the byte after it.
func (p *parser) next(pos edn.Pos, noun string) (byte, error) {
	for {
		var err error
		if p.i == len(p.in.Text) {
			err = p.cutShort(pos, noun)
		} else if c := p.in.Text[p.i]; c == ' ' || c == '\t' {
			p.i++
		} else if c == '\n' || c == '\r' {
			err = p.lineEnd()
		} else {
			return c, nil
		}
		if err != nil {
			if err = p.retry(p.place, err); err != nil {
				return 0, err
			}
		}
	}
}

// key pushes the key that starts with c, and returns the first byte of its value.
func (p *parser) key(c byte, object edn.Pos) (byte, error) {
	if c != '"' {
		return 0, p.unexpected("a key in double quotes")
	}
	var err error
	if p.keys == nil {
		err = p.scalar(c)
	} else {
		err = p.keyword()
	}
	if err != nil {
		return 0, err
	}
	if p.packer != nil {
		p.packer.Add(p.top())
	}
	c, err = p.next(object, "object")
	if err != nil {
		return 0, err
	}
	if c != ':' {
		return 0, p.unexpected("a colon")
	}
	p.i++
	return p.next(object, "object")
}

func (p *parser) keyword() error {
	v, start, slot := p.push(), p.i, p.keys.slot()
	v.Kind, v.Pos = edn.Keyword, p.pos()
	if slot.written != "" && strings.HasPrefix(p.in.Text[start:], slot.written) {
		p.i, v.Text = start+len(slot.written), slot.keyword
		return nil
	}
	name, err := p.quoted()
	if err == nil {
		v.Text = p.keys.keyword(slot, name, p.in.Text[start:p.i], v.Pos)
	}
	return err
}

// value pushes the value that starts with c, within depth collections.
func (p *parser) value(b *edn.Batch, c byte, depth int) error {
	switch c {
	case '{':
		return p.collection(b, edn.Map, depth+1)
	case '[':
		return p.collection(b, edn.Vector, depth+1)
	}
	err := p.scalar(c)
	if err == nil && p.packer != nil {
		p.packer.Add(p.top())
		p.stack = p.stack[:len(p.stack)-1]
	}
	return err
}

func (p *parser) scalar(c byte) (err error) {
	for v := p.push(); err == nil; {
		start := p.place
		if c == '"' {
			v.Kind, v.Pos = edn.String, p.pos()
			v.Text, err = p.quoted()
		} else {
			err = p.literal(v)
		}
		switch {
		case err != nil:
			err = p.retry(start, err)
		case p.i-start.i > p.limits.ValueBytes:
			return p.limits.TooLong(v.Pos)
		default:
			return nil
		}
	}
	return err
}

func (p *parser) cutShort(pos edn.Pos, noun string) error {
	if !p.atEnd {
		return errShort
	}
	return edn.Errorf(pos, "the %s opened here is never closed; the file may be cut short", noun)
}

// unexpected explains why what is at the scanner's place is not the wanted thing.
func (p *parser) unexpected(wanted string) error {
	const shown = 24
	if p.waits {
		if err := p.want(shown); err != nil {
			return err
		}
	}
	pos, rest := p.pos(), p.in.Text[p.i:]
	if n := strings.IndexAny(rest[:min(len(rest), shown)], "\r\n"); n >= 0 {
		rest = rest[:n]
	} else if len(rest) < shown && !p.atEnd {
		return errShort
	}
	if rest[0] >= 0x80 {
		if err := p.character(); err != nil {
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
