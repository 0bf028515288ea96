package chain

import (
	"reflect"
	"runtime"
)

// Grow returns s with room for n more elements, doubling it if need be. If that would pass
// the limit on memory, it stops the runner and returns s and false. A buffer as large as a
// result must grow this way: by the next weighing, the system may have refused the memory.
func Grow[T any](r *Runner, s []T, n int) ([]T, bool) {
	if cap(s)-len(s) >= n {
		return s, true
	}
	size := len(s) + max(len(s), n)
	if !r.affords(int64(size) * int64(reflect.TypeFor[T]().Size())) {
		r.Stop(&LimitError{Limit: Memory, Max: r.p.limits.Memory})
		return s, false
	}
	return append(make([]T, 0, size), s...), true
}

func (r *Runner) affords(bytes int64) bool {
	limit := r.p.limits.Memory
	if limit == 0 || bytes < 1<<20 || heapBytes()+bytes <= limit {
		return true
	}
	if r.err == nil {
		runtime.GC() // garbage may be to blame
	}
	return heapBytes()+bytes <= limit
}
