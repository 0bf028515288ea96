package limit

import "runtime"

// HeapPasses reports whether the heap is past a limit, and would stay near it without its garbage.
func HeapPasses(most int64) bool {
	if HeapBytes() <= most {
		return false
	}
	// Garbage may be to blame. Unless collecting it makes real room, it would only come to this again.
	runtime.GC()
	return HeapBytes() > most/8*7
}
