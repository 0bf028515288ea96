package edn

import "unsafe"

// A Batch is a run of top-level forms and the memory that holds their Items.
// Filling it again reuses that memory, so its forms are valid until then. It shares
// nothing mutable with the [Reader], so one goroutine may read a batch while
// another fills the next. The zero Batch is ready to use.
type Batch struct {
	Forms []Value

	// The items of finished forms, then those of the collections still open. A
	// form's own items stay where they were read, so a flat fact is never copied.
	stack []Value
	arena []Value // the items of nested collections
	text  []byte  // from [Batch.Text]
}

const (
	batchForms = 1024    // few enough that a batch of facts stays in cache
	batchItems = 2000    // the same, for larger forms; just short of where the stack doubles
	keptValues = 1 << 16 // memory past this, grown for one huge form, is let go
)

// Reset empties b for reuse.
func (b *Batch) Reset() {
	b.Forms, b.stack, b.arena, b.text = emptied(b.Forms), emptied(b.stack), emptied(b.arena), b.text[:0]
}

func emptied(values []Value) []Value {
	if cap(values) > keptValues {
		return nil
	}
	return values[:0]
}

// Full reports whether b holds enough to be handed on.
func (b *Batch) Full() bool {
	return len(b.Forms) >= batchForms || len(b.stack)+len(b.arena) >= batchItems
}

// Alloc returns n values that last as long as b's forms. They hold stale contents:
// the caller sets every one.
func (b *Batch) Alloc(n int) []Value {
	if cap(b.arena)-len(b.arena) < n {
		b.arena = make([]Value, 0, max(n, 2*cap(b.arena)))
	}
	start := len(b.arena)
	b.arena = b.arena[:start+n]
	return b.arena[start : start+n : start+n]
}

// Text returns a copy of some bytes as a string that lasts only as long as b's forms.
func (b *Batch) Text(bytes []byte) string {
	b.text = append(b.text, bytes...)
	return unsafe.String(unsafe.SliceData(b.text[len(b.text)-len(bytes):]), len(bytes))
}

// AddList appends the list of items to b's forms.
func (b *Batch) AddList(pos Pos, items []Value) {
	b.Forms = append(b.Forms, Value{})
	v := &b.Forms[len(b.Forms)-1]
	v.Kind, v.Pos, v.Items = List, pos, items
}

// push returns a new slot on the stack, with stale contents.
func (b *Batch) push() *Value {
	n := len(b.stack)
	if n == cap(b.stack) {
		b.stack = append(make([]Value, 0, max(8, 2*n)), b.stack...)
	}
	b.stack = b.stack[:n+1]
	return &b.stack[n]
}
