package edn

import (
	"io"
	"unsafe"
)

const (
	firstChunk = 4 << 10
	usualChunk = 64 << 10
)

// A Window shows a stream as a string, so that tokens can be cut from it without
// copying. Bytes are written to a chunk once and never again, which is what keeps
// every string cut from Text valid for ever.
type Window struct {
	Text string // the input that has been read and not yet dropped

	src   io.Reader
	chunk []byte // ends with Text
	err   error
}

// NewWindow returns an empty window on src.
func NewWindow(src io.Reader) Window { return Window{src: src} }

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
		w.chunk = append(make([]byte, 0, size), w.Text...)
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
	w.Text = unsafe.String(&w.chunk[end-kept], kept+got) //nolint:gosec // these bytes are never written again
	return nil
}
