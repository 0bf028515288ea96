package join

import (
	"context"
	"errors"
	"reflect"
	"runtime"

	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Budget counts the work of one goroutine, and stops it when its context ends or it passes a limit.
// From then on every join ends early, and what they found is incomplete: check [Budget.Err] before believing it.
type Budget struct {
	// Values is the store's table for the writer, and a private overlay for a reader.
	Values *value.Table

	// Check, if it is not nil, holds the work to a further limit at each poll.
	Check func() error

	store  *relation.Store
	limits limit.Limits

	ctx      context.Context
	err      error
	work     uint64 // rows examined
	held     int    // rows that the caller keeps
	measured size   // when memory was last measured
}

type size struct{ rows, valueBytes int }

// Err returns what stopped the work, or nil.
func (b *Budget) Err() error { return b.err }

// Context returns the context that the work is under.
func (b *Budget) Context() context.Context { return b.ctx }

// Stop stops the work, unless it is stopped already.
func (b *Budget) Stop(err error) {
	if b.err == nil {
		b.err = err
	}
}

// StopAtLimit stops the work if the error of a premise's computation is a limit, and no mere failure.
func (b *Budget) StopAtLimit(err error, premise uint32) {
	switch {
	case errors.Is(err, value.ErrTooLarge):
		b.Stop(&limit.Error{Kind: limit.ValueBytes, Premise: premise})
	case errors.Is(err, value.ErrTooDeep):
		b.Stop(&limit.Error{Kind: limit.Depth, Premise: premise})
	}
}

// Poll checks the context and the limits on size, and returns [Budget.Err].
func (b *Budget) Poll() error {
	if b.err == nil && b.ctx.Err() != nil {
		b.err = context.Cause(b.ctx)
	}
	if max(b.store.Rows(), b.held) > b.limits.Beliefs {
		b.Stop(&limit.Error{Kind: limit.Beliefs, Max: int64(b.limits.Beliefs)})
	}
	if b.Check != nil {
		b.Stop(b.Check())
	}
	b.checkMemory()
	return b.err
}

// Spend counts work done outside a join, polls now and then, and reports whether to go on.
func (b *Budget) Spend(work int) bool {
	before := b.work
	b.work += uint64(work)
	if b.work/tuning.PollEvery != before/tuning.PollEvery {
		return b.Poll() == nil
	}
	return b.err == nil
}

// Work returns how many rows have been examined.
func (b *Budget) Work() uint64 { return b.work }

// Hold counts a row that the caller keeps, such as an answer, until the next
// [Runner.Begin]. Such rows are bounded as beliefs are, and apart from them.
func (b *Budget) Hold() { b.held++ }

// checkMemory measures the heap, if enough has been added since the last time to repay that.
func (b *Budget) checkMemory() {
	current := size{b.store.Rows() + b.held, b.Values.Bytes()}
	b.measured = size{min(current.rows, b.measured.rows), min(current.valueBytes, b.measured.valueBytes)}
	if b.limits.Memory == 0 || current.rows-b.measured.rows < 1<<14 && current.valueBytes-b.measured.valueBytes < 1<<20 {
		return
	}
	b.measured = current
	if limit.HeapPasses(b.limits.Memory) {
		b.Stop(&limit.Error{Kind: limit.Memory, Max: b.limits.Memory})
	}
}

// Grow returns s with room for n more elements, doubling it if need be. If that would pass
// the limit on memory, it stops the runner and returns s and false. A buffer as large as a
// result must grow this way: by the next poll, the system may have refused the memory.
func Grow[T any](r *Runner, s []T, n int) ([]T, bool) {
	if cap(s)-len(s) >= n {
		return s, true
	}
	size := len(s) + max(len(s), n)
	if !r.affords(int64(size) * int64(reflect.TypeFor[T]().Size())) {
		r.Stop(&limit.Error{Kind: limit.Memory, Max: r.limits.Memory})
		return s, false
	}
	return append(make([]T, 0, size), s...), true
}

func (b *Budget) affords(bytes int64) bool {
	most := b.limits.Memory
	if most == 0 || bytes < 1<<20 || limit.HeapBytes()+bytes <= most {
		return true
	}
	if b.err == nil {
		runtime.GC() // garbage may be to blame
	}
	return limit.HeapBytes()+bytes <= most
}
