package edn

// The reader is one loop over tokens with an explicit stack of open frames, so it
// takes time linear in the input and never recurses. The window holds the form being
// read, and slides past everything before it.

import (
	"errors"
	"io"
	"math"
)

// A Reader reads top-level forms from a stream of UTF-8 text. It is for one
// goroutine at a time. Once it has returned an error it returns only that.
type Reader struct {
	// StreamVectors makes a top-level vector that starts with a list, a map or a
	// vector yield its elements as forms of their own, each under the limits alone.
	// [e :attr v] stays one form, also when e is a lookup pair such as [:id 7].
	// An empty vector stands before the elements and after them.
	StreamVectors bool

	cursor
	in     Window
	offset int64 // of in.Text in the stream
	limits Limits
	err    error

	open        []frame
	discards    int   // how many open frames are #_; under one, no value is kept
	formStart   int64 // offset of the form being read, or noForm
	formPos     Pos
	keptFrom    int64 // offset from which the window keeps everything, or noForm
	mostKept    int64
	noWait      bool // give errWouldWait in place of reading more
	stopIfLarge bool // give errLarge once the form passes largeForm
}

// A cursor is all that must be put back to read a form again.
type cursor struct {
	i         int // in in.Text
	line      int
	lineStart int   // i-lineStart counts the characters before i on its line
	afterCR   int64 // offset just past the last carriage return
	streaming Pos   // of the vector whose elements are being yielded, if any
}

const (
	noForm    = math.MaxInt64
	largeForm = 256 << 10
)

var (
	errWouldWait = errors.New("edn: the buffered input ends inside a form")
	errLarge     = errors.New("edn: the form is large")
)

// NewReader returns a reader of src, which needs no buffering of its own.
func NewReader(src io.Reader, limits Limits) *Reader {
	return NewWindowReader(NewWindow(src, nil), limits)
}

// NewWindowReader returns a reader of what a window shows.
func NewWindowReader(in Window, limits Limits) *Reader {
	return &Reader{in: in, limits: limits.OrDefault(), keptFrom: noForm, cursor: cursor{line: 1, afterCR: -1}}
}

// Parse returns the forms of text. The caller owns them; their Text may point into text.
func Parse(text string, limits Limits) ([]Value, error) {
	r := NewWindowReader(Window{Text: text, err: io.EOF}, limits)
	for b := new(Batch); ; {
		switch err := r.form(b, building); {
		case errors.Is(err, io.EOF):
			return b.Forms, nil
		case err != nil:
			return nil, err
		}
	}
}

// Fill replaces the contents of b with the next forms. It gives either at least one
// form and nil, or no form and an error, which is [io.EOF] at the end. It waits for
// input only while b is empty. The texts of the forms are cut from the [Window], and each
// holds on to a chunk of input, so whoever keeps one for long clones it.
func (r *Reader) Fill(b *Batch) error {
	b.Reset()
	if r.err == nil {
		r.err = r.first(b)
	}
	if r.err != nil {
		return r.err
	}
	r.noWait = true
	r.buffered(b)
	r.noWait = false
	return nil
}

// Lookahead shows visit the forms to come, until it returns false, and stays where it is.
// Their text is kept in memory meanwhile, so past most bytes it gives [ErrTooFarAhead].
func (r *Reader) Lookahead(most int, visit func(*Value) bool) error {
	ahead := Reader{StreamVectors: r.StreamVectors, cursor: r.cursor, in: r.in, offset: r.offset, limits: r.limits}
	ahead.keptFrom, ahead.mostKept = r.offset+int64(r.i), int64(most)
	defer func() {
		dropped := int(ahead.offset - r.offset)
		r.in, r.offset, r.i, r.lineStart = ahead.in, ahead.offset, r.i-dropped, r.lineStart-dropped
	}()
	for b := new(Batch); ; {
		if err := ahead.first(b); err != nil {
			return unlessEOF(err)
		}
		for i := range b.Forms {
			if !visit(&b.Forms[i]) {
				return nil
			}
		}
	}
}

// ErrTooFarAhead is the refusal of [Reader.Lookahead].
var ErrTooFarAhead = errors.New("edn: too much input to hold in memory")

// first replaces the contents of b with one form. Values take some 30 times the room
// of their source, so a large form is read twice, at first keeping nothing: one that
// passes the limit or is never closed is then refused quickly and in little memory.
func (r *Reader) first(b *Batch) error {
	b.Reset()
	r.stopIfLarge = true
	err := r.form(b, building)
	r.stopIfLarge = false
	if !errors.Is(err, errLarge) {
		return err
	}
	start, pos, streaming := r.formStart, r.formPos, r.streaming
	for _, discards := range [...]int{measuring, building} {
		b.Reset()
		r.i, r.line, r.streaming = int(start-r.offset), int(pos.Line), streaming
		r.lineStart = r.i - int(pos.Column) + 1
		if err := r.form(b, discards); err != nil {
			return err
		}
	}
	return nil
}

// The values that discards starts from: to measure a form is to read it as if under #_.
const (
	building = iota
	measuring
)

// form appends one top-level form to b.Forms.
func (r *Reader) form(b *Batch, discards int) error {
	r.open, r.discards, r.formStart = r.open[:0], discards, noForm
	return r.rest(b)
}

// rest reads on from the cursor, with the frames that are open, to the end of a top-level form.
func (r *Reader) rest(b *Batch) error {
	for {
		text, i := r.in.Text, r.i
		for i < len(text) && classes[text[i]]&blank != 0 {
			i++
		}
		r.i = i
		if i == len(text) {
			if err := r.more(); err != nil {
				return r.ended(err)
			}
			continue
		}
		c := text[i]
		if classes[c]&ignorable != 0 {
			if skipped, err := r.skip(c); err != nil {
				return err
			} else if skipped {
				continue
			}
		}
		pos := r.pos()
		if len(r.open) == 0 {
			r.formStart, r.formPos = r.offset+int64(i), pos
		}

		var err error
		switch c {
		case '(':
			if err = r.begin(b, listFrame, pos, "", 1); err == nil {
				continue
			}
		case '[', '{', '#':
			var opened bool
			if opened, err = r.opener(b, c, pos); opened && err == nil {
				continue
			}
		case ')', ']', '}':
			if c == ']' && len(r.open) == 0 && r.streaming.Line != 0 {
				r.i++
				r.streaming, r.formStart = Pos{}, noForm
				b.Forms = append(b.Forms, Value{Kind: Vector, Pos: pos})
				return nil
			}
			if len(r.open) == 1 && r.open[0].kind == listFrame && c == ')' {
				return r.closeForm(b, r.open[0].pos, r.open[0].start)
			}
			err = r.close(b, c, pos)
		case '"':
			err = r.quoted(b.push(), pos)
		case '\\':
			err = r.char(b.push(), pos)
		default:
			err = r.atom(b.push(), pos)
		}
		if err != nil {
			return err
		}
		if n := len(r.open); n > 0 && r.open[n-1].kind == listFrame && r.discards == 0 {
			continue
		}
		if done, err := r.deliver(b); done || err != nil {
			return err
		}
	}
}

func (r *Reader) pos() Pos { return r.posAt(r.i) }

// posAt returns the position of a place on the cursor's line, with only ASCII between them.
func (r *Reader) posAt(i int) Pos {
	return Pos{int32(min(r.line, math.MaxInt32)), int32(min(i-r.lineStart+1, math.MaxInt32))}
}

// more extends the window. The caller has scanned all of it, so all of it from the
// start of the form counts towards the form's size.
func (r *Reader) more() error {
	if r.noWait {
		return errWouldWait
	}
	if r.offset+int64(r.i)-r.keptFrom > r.mostKept {
		return ErrTooFarAhead
	}
	if len(r.open) > 0 && r.open[0].kind == discardFrame {
		r.formStart = r.offset + int64(r.i) // only the current token takes memory
	} else if r.stopIfLarge && len(r.open) > 0 && r.offset+int64(r.i)-r.formStart > largeForm {
		return errLarge
	}
	if err := r.checkSize(len(r.in.Text) - 1); err != nil {
		return err
	}
	n := int(min(int64(r.i), r.formStart-r.offset, r.keptFrom-r.offset))
	r.i, r.lineStart, r.offset = r.i-n, r.lineStart-n, r.offset+int64(n)
	return r.in.Slide(n)
}

func (r *Reader) checkSize(end int) error {
	if r.offset+int64(end)-r.formStart > int64(r.limits.ValueBytes) {
		return r.limits.TooLong(r.formPos)
	}
	return nil
}

// peek returns the byte n past the cursor, or [io.EOF].
func (r *Reader) peek(n int) (byte, error) {
	for r.i+n >= len(r.in.Text) {
		if err := r.more(); err != nil {
			return 0, err
		}
	}
	return r.in.Text[r.i+n], nil
}

// skip passes the line end, comment or byte-order mark that c starts, if it is one.
func (r *Reader) skip(c byte) (bool, error) {
	switch c {
	case '\n', '\r':
		r.lineEnd(c, r.i)
		r.i++
		return true, nil
	case ';':
		return true, r.comment()
	}
	const mark = "\ufeff"
	if _, err := r.peek(len(mark) - 1); err != nil {
		return false, unlessEOF(err)
	}
	if r.in.Text[r.i:r.i+len(mark)] != mark {
		return false, nil
	}
	r.i += len(mark)
	r.lineStart += len(mark)
	return true, nil
}

// lineEnd counts the CR or LF at i, and reports whether it ends a line of its own:
// the LF of a CRLF does not.
func (r *Reader) lineEnd(c byte, i int) bool {
	r.lineStart = i + 1
	if at := r.offset + int64(i); c == '\r' {
		r.afterCR = at + 1
	} else if at == r.afterCR {
		return false
	}
	r.line++
	return true
}

func (r *Reader) comment() error {
	for {
		text, i := r.in.Text, r.i
		for i < len(text) && text[i] != '\n' && text[i] != '\r' {
			i++
		}
		if r.i = i; i < len(text) {
			return nil
		}
		if err := r.more(); err != nil {
			return unlessEOF(err)
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// ended explains why no further token could be read.
func (r *Reader) ended(err error) error {
	switch n := len(r.open); {
	case !errors.Is(err, io.EOF):
		return err
	case n > 0:
		return incomplete(r.open[n-1].unfinished())
	case r.streaming.Line != 0:
		return incomplete((&frame{kind: vectorFrame, pos: r.streaming}).unfinished())
	}
	return io.EOF
}

func incomplete(e *Error) *Error {
	e.Incomplete = true
	return e
}
