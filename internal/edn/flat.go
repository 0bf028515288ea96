package edn

// Nearly all of a large input is lists of scalars, one to a line. A loop for just those
// needs no frames and keeps its place in registers. At anything else, a fault included,
// it leaves the whole form to the general reader.

// flatLists appends such lists to b until it is full or the next form is not one.
func (r *Reader) flatLists(b *Batch) {
	text, i := r.in.Text, r.i
	for !b.Full() && i+1 < len(text) {
		if text[i] == '\n' || text[i] == '\r' {
			r.lineEnd(text[i], i)
			i++
			r.i = i
			continue
		}
		if text[i] != '(' {
			return
		}
		start := len(b.stack)
		end := r.flatItems(b, i+1)
		if end == 0 || end-i > r.limits.ValueBytes {
			b.stack = b.stack[:start]
			return
		}
		b.AddList(r.pos(), b.stack[start:len(b.stack):len(b.stack)])
		i, r.i = end, end
	}
}

// flatItems pushes the scalars from i on, and returns the place after the ) that ends them, or else 0.
func (r *Reader) flatItems(b *Batch, i int) int {
	text := r.in.Text
	for i < len(text) {
		c, start := text[i], i
		switch {
		case c == ' ':
			i++
			continue
		case c == ')':
			return i + 1
		case c == '"':
			if i = plainEnd(text, i+1); i == len(text) || text[i] != '"' {
				return 0
			}
			b.push().Set(String, r.posAt(start), text[start+1:i])
			i++
			continue
		}
		var seen uint8
		if i, seen = wordEnd(text, i); i == start || i == len(text) || c == '#' || seen&wide != 0 {
			return 0
		}
		v, word := b.push(), text[start:i]
		if v.Set(Symbol, r.posAt(start), word); !isPlainSymbol(word, seen) && v.classify() != "" {
			return 0
		}
	}
	return 0
}
