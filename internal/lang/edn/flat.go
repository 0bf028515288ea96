package edn

// Nearly all of a large input is lists or maps of scalars, one to a line. A loop for just those
// needs no frames and keeps its place in registers. At any other token, a faulty one
// included, the general reader takes over for the rest of the form.

// buffered appends the forms that lie whole in the window, until b is full. It stops
// before a form that is faulty or cut short, so that the next call meets the fault, or waits.
func (r *Reader) buffered(b *Batch) {
	for text := r.in.Text; !b.Full() && r.i < len(text); {
		var err error
		mark := r.cursor
		switch c := text[r.i]; c {
		case '\n', '\r':
			r.lineEnd(c, r.i)
			r.i++
			continue
		case '(', '{':
			err = r.flat(b, c)
		default:
			err = r.form(b, building)
		}
		if err != nil {
			r.cursor = mark
			return
		}
	}
}

// flat is [Reader.form] for a cursor that is at a ( or a {.
func (r *Reader) flat(b *Batch, opener byte) error {
	pos, start, kind := r.pos(), len(b.stack), listFrame
	r.formStart, r.formPos = r.offset+int64(r.i), pos
	if opener == '{' {
		kind = mapFrame
	}
	r.i = r.scalars(b, r.i+1)
	if r.i < len(r.in.Text) && r.in.Text[r.i] == collections[kind].closer {
		err := r.closeForm(b, pos, start)
		if last := len(b.Forms) - 1; err == nil && kind == mapFrame {
			b.Forms[last].Kind = Map
			if err = b.Forms[last].CheckMembers(); err != nil {
				b.Forms = b.Forms[:last]
			}
		}
		return err
	}
	r.open, r.discards = append(r.open[:0], frame{}), building
	f := &r.open[0]
	f.kind, f.pos, f.start = kind, pos, start
	return r.rest(b)
}

// scalars pushes the plain scalars from i on, and returns the place of what follows them.
func (r *Reader) scalars(b *Batch, i int) int {
	text := r.in.Text
	for i < len(text) {
		start := i
		switch text[i] {
		case ' ':
			i++
			continue
		case ')', '#':
			return start
		case '"':
			if i = plainEnd(text, i+1); i == len(text) || text[i] != '"' {
				return start
			}
			b.push().Set(String, r.posAt(start), text[start+1:i])
			i++
			continue
		}
		var seen uint8
		if i, seen = wordEnd(text, i); i == start || i == len(text) || seen&wide != 0 {
			return start
		}
		v, word := b.push(), text[start:i]
		v.Set(Symbol, r.posAt(start), word)
		if !isPlainSymbol(word, seen) && v.classify() != "" {
			b.stack = b.stack[:len(b.stack)-1]
			return start
		}
	}
	return i
}
