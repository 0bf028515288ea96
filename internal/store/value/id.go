// Package value interns EDN values to 32-bit ids and computes on them: the
// comparisons, arithmetic and aggregates of rule bodies.
//
// A [Table] has one writer or many readers. Intern, InternAll, LookupAll, Int, Apply,
// a [Call] and [Accumulator.Result] write; a reader calls them on its own [Table.Overlay].
package value

// ID names a value within one [Table]. Equal values have equal ids.
//
//	0, 1           None, Failed
//	2 … 2³⁰-1      the values of a table, dense
//	2³⁰ … 2³¹-1    the values of an overlay, dense
//	2³¹ … 2³²-1    an integer from -2³⁰ to 2³⁰-1, in the low 31 bits
type ID uint32

// The ids that name no value.
const (
	None   ID = 0 // no value
	Failed ID = 1 // the result of a computation that failed
)

const (
	firstID      ID = 2
	firstOverlay ID = 1 << 30
	inlineBit    ID = 1 << 31

	minInline = -1 << 30
	maxInline = 1<<30 - 1
)

// Inline reports whether id is a small integer, which no table stores.
func (id ID) Inline() bool { return id&inlineBit != 0 }

// Private reports whether id is of an overlay.
func (id ID) Private() bool { return firstOverlay <= id && id < inlineBit }

// stored reports whether id has a cell in some table.
func (id ID) stored() bool { return int32(id) >= int32(firstID) }

// small returns the integer of an inline id.
func (id ID) small() int64 { return int64(int32(id<<1) >> 1) }

func fitsInline(n int64) bool { return minInline <= n && n <= maxInline }

func inline(n int64) ID { return ID(n) | inlineBit }
