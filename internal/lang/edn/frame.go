package edn

import "strings"

// A frame is a collection that is still open, or a prefix that awaits its value.
type frame struct {
	kind  frameKind
	pos   Pos
	start int    // of its items in the batch's stack
	name  string // the tag, or the namespace of a #:ns{} map
}

type frameKind uint8

const (
	listFrame frameKind = iota
	vectorFrame
	mapFrame
	setFrame
	tagFrame
	discardFrame
)

var collections = [...]struct {
	kind   Kind
	noun   string
	closer byte
}{
	listFrame:   {List, "list", ')'},
	vectorFrame: {Vector, "vector", ']'},
	mapFrame:    {Map, "map", '}'},
	setFrame:    {Set, "set", '}'},
}

func (f *frame) unfinished() *Error {
	switch f.kind {
	case tagFrame:
		return Errorf(f.pos, "the tag #%s has no value after it; add one, or remove the tag", Excerpt(f.name))
	case discardFrame:
		return Errorf(f.pos, "#_ has no form after it to discard; remove it")
	default:
		c := collections[f.kind]
		return Errorf(f.pos, "the %s opened here is never closed; add the missing %c", c.noun, c.closer)
	}
}

// begin opens a frame whose opening token is width bytes long.
func (r *Reader) begin(b *Batch, kind frameKind, pos Pos, name string, width int) error {
	if len(r.open) >= r.limits.Depth {
		return r.limits.TooDeep(pos)
	}
	r.i += width
	r.open = append(r.open, frame{})
	f := &r.open[len(r.open)-1]
	f.kind, f.pos, f.start, f.name = kind, pos, len(b.stack), name
	return nil
}

// opener reads what starts with [, { or #. That opens a frame, except for a ##
// number, which is pushed.
func (r *Reader) opener(b *Batch, c byte, pos Pos) (opened bool, err error) {
	switch c {
	case '[':
		return true, r.begin(b, vectorFrame, pos, "", 1)
	case '{':
		return true, r.begin(b, mapFrame, pos, "", 1)
	}
	next, err := r.peek(1)
	if unlessEOF(err) != nil {
		return false, err
	}
	switch next {
	case '{':
		return true, r.begin(b, setFrame, pos, "", 2)
	case '_':
		r.discards++
		return true, r.begin(b, discardFrame, pos, "", 2)
	case '"':
		return false, Errorf(pos, `#"…" is a Clojure regular expression, not EDN; write the pattern as a string, with each \ doubled`)
	case '(', '\'', '=', '?', '^', '<':
		return false, Errorf(pos, "#%c is Clojure code, not EDN; write the plain value", next)
	}
	word, _, err := r.word(1)
	switch {
	case err != nil:
		return false, err
	case next == '#':
		return false, symbolicFloat(b.push(), word, pos)
	case next == ':':
		return true, r.namespacedMap(b, word[2:], pos)
	case !isTag(word[1:]):
		return false, Errorf(pos, "%s is not a tag; a tag is # and a symbol that starts with a letter, and a comment starts with ;", Excerpt(word))
	}
	return true, r.begin(b, tagFrame, pos, word[1:], 0)
}

func (r *Reader) namespacedMap(b *Batch, namespace string, pos Pos) error {
	if checkSymbol(namespace) != "" || strings.Contains(namespace, "/") {
		return Errorf(pos, "#:%s does not name a namespace; write it out, as in #:person{:name \"Ann\"}", Excerpt(namespace))
	}
	const longest = 256 // every key gets a copy
	if len(namespace) > longest {
		return Errorf(pos, "the namespace of this map is longer than %d bytes; write it in each key", longest)
	}
	for {
		c, err := r.peek(0)
		switch {
		case unlessEOF(err) != nil:
			return err
		case c == '{':
			return r.begin(b, mapFrame, pos, namespace, 1)
		case c == '\n' || c == '\r':
			r.lineEnd(c, r.i)
		case classes[c]&blank == 0:
			e := Errorf(pos, "#:%s has no map after it; add one in { }", Excerpt(namespace))
			e.Incomplete = err != nil
			return e
		}
		r.i++
	}
}

// closeForm ends a top-level list, whose items stay where they are on the stack.
func (r *Reader) closeForm(b *Batch, pos Pos, start int) error {
	r.i++
	if err := r.checkSize(r.i); err != nil {
		return err
	}
	n := len(b.stack)
	b.AddList(pos, b.stack[start:n:n])
	return nil
}

// close ends the innermost collection, and leaves it on top of the stack.
func (r *Reader) close(b *Batch, closer byte, pos Pos) error {
	if len(r.open) == 0 {
		return Errorf(pos, "this %c closes nothing; remove it, or add the bracket that opens it", closer)
	}
	f := &r.open[len(r.open)-1]
	if f.kind >= tagFrame {
		return f.unfinished()
	}
	c := collections[f.kind]
	if closer != c.closer {
		return Errorf(pos, "this %c does not close the %s opened at line %d, column %d; that needs a %c",
			closer, c.noun, f.pos.Line, f.pos.Column, c.closer)
	}
	r.i++
	r.open = r.open[:len(r.open)-1]
	items := b.Alloc(len(b.stack) - f.start)
	copy(items, b.stack[f.start:])
	b.stack = b.stack[:f.start]
	v := b.push()
	v.Set(c.kind, f.pos, "")
	v.Items = items
	if f.name != "" {
		if err := qualifyKeys(items, f.name); err != nil {
			return err
		}
	}
	return v.CheckMembers()
}

// qualifyKeys applies the namespace of #:ns{…}: a bare key gains it, and _/ opts out.
func qualifyKeys(items []Value, namespace string) error {
	for i := 0; i < len(items); i += 2 {
		key := &items[i]
		if key.Kind != Keyword && key.Kind != Symbol {
			continue
		}
		name, build := key.Text, NewSymbol
		if key.Kind == Keyword {
			name, build = name[1:], NewKeyword
		}
		if bare, ok := strings.CutPrefix(name, "_/"); ok {
			name = bare
		} else if !strings.Contains(name, "/") {
			name = namespace + "/" + name
		}
		qualified, err := build(name)
		if err != nil {
			return Errorf(key.Pos, "%v", err)
		}
		key.Text = qualified.Text
	}
	return nil
}

// deliver hands the value on top of the stack to the frames that await it, and
// reports whether that completed a top-level form.
func (r *Reader) deliver(b *Batch) (bool, error) {
	top := len(b.stack) - 1
	v := &b.stack[top]
	for len(r.open) > 0 {
		n := len(r.open) - 1
		f := &r.open[n]
		switch {
		case f.kind == tagFrame:
			if r.discards == 0 {
				if err := applyTag(b, f, v); err != nil {
					return false, err
				}
			}
		case f.kind == discardFrame:
			b.stack, r.open = b.stack[:top], r.open[:n]
			r.discards--
			if n == 0 {
				r.formStart = noForm
			}
			return false, nil
		case n == 0 && top == f.start && r.startsStream(f, v):
			r.streaming = f.pos
			b.Forms = append(b.Forms, Value{Kind: Vector, Pos: f.pos})
		case r.discards > 0:
			b.stack = b.stack[:top]
			return false, nil
		default:
			return false, nil
		}
		r.open = r.open[:n]
	}
	if err := r.checkSize(r.i); err != nil {
		return false, err
	}
	b.Forms = append(b.Forms, *v)
	b.stack = b.stack[:top]
	return true, nil
}

func (r *Reader) startsStream(f *frame, first *Value) bool {
	return r.StreamVectors && f.kind == vectorFrame && r.streaming.Line == 0 && first.LeadsForms()
}

// LeadsForms reports whether a vector that starts with v is a run of forms, as
// [Reader.StreamVectors] takes it.
func (v *Value) LeadsForms() bool {
	if v.Kind == Vector {
		return len(v.Items) != 2 || v.Items[0].Kind != Keyword
	}
	return v.Kind == List || v.Kind == Map
}
