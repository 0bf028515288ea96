package edn

import (
	"bytes"
	"io"
	"slices"
	"unsafe"
)

const (
	firstChunk = 4 << 10
	usualChunk = 64 << 10
)

// A Window shows a stream as a string, so that tokens can be cut from it without
// copying. Unless it has a [Recycler], bytes are written to a chunk once and never again,
// which keeps every string cut from Text valid for ever.
type Window struct {
	Text string // the input that has been read and not yet dropped

	src      io.Reader
	chunk    []byte // ends with Text
	err      error
	recycler *Recycler
}

// NewWindow returns an empty window on src. The recycler may be nil.
func NewWindow(src io.Reader, recycler *Recycler) Window { return Window{src: src, recycler: recycler} }

// Slide drops the first n bytes of Text and extends it by one read of at least one
// byte. When it cannot extend Text it returns the stream's error, which is [io.EOF]
// at the end; the n bytes are dropped all the same.
func (w *Window) Slide(n int) error {
	w.Text = w.Text[n:]
	if w.err != nil {
		return w.err
	}
	kept := len(w.Text)
	if len(w.chunk) == cap(w.chunk) {
		size := max(min(4*cap(w.chunk), usualChunk), firstChunk, 2*kept)
		if whole, ok := w.src.(*bytes.Reader); ok && w.chunk == nil { // a small write to a database is read back in this way
			size = min(size, whole.Len()+1)
		}
		w.chunk = append(w.recycler.exchange(w.chunk, size), w.Text...)
	}
	end := len(w.chunk)
	got := 0
	for got == 0 && w.err == nil {
		got, w.err = w.src.Read(w.chunk[end:cap(w.chunk)])
	}
	if got == 0 {
		return w.err
	}
	w.chunk = w.chunk[:end+got]
	w.Text = unsafe.String(&w.chunk[end-kept], kept+got) //nolint:gosec // these bytes are not written again while anyone may read them
	return nil
}

// A Recycler has windows use their chunks again, so that a large input is read in a little
// memory. Its owner counts time in turns, and is done with every string that was cut in one
// turn by the time that Lag more have begun.
type Recycler struct {
	Lag int

	turn int
	left []leftChunk // oldest first
}

type leftChunk struct {
	bytes []byte
	turn  int
}

// Turn begins the next turn.
func (r *Recycler) Turn() { r.turn++ }

// exchange takes a chunk that a window has left, and returns an empty one of the given size.
func (r *Recycler) exchange(old []byte, size int) []byte {
	if r == nil {
		return make([]byte, 0, size)
	}
	if cap(old) == usualChunk && len(r.left) <= r.Lag {
		r.left = append(r.left, leftChunk{old[:0], r.turn})
	}
	if size != usualChunk || len(r.left) == 0 || r.turn-r.left[0].turn < max(r.Lag, 1) {
		return make([]byte, 0, size)
	}
	free := r.left[0].bytes
	r.left = slices.Delete(r.left, 0, 1)
	return free
}
