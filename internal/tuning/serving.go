package tuning

import "time"

// Loading and asking.
const (
	// WorthReadingAhead bytes of one input repay a second goroutine.
	WorthReadingAhead = 128 << 10

	// ChunksAhead is enough to hide the jitter of the reader and of the writer, and few enough to stay in cache.
	ChunksAhead = 4

	// PreparedQueries are more than a service repeats, and bound what a reader keeps of those that never come again.
	PreparedQueries = 256
)

// Commits to a database.
const (
	// SmallWrite is the most bytes of forms in a write that shares a commit, for which it must be noted so as to be undone.
	SmallWrite = 32 << 10

	// WritesPerCommit bounds how long one commit keeps readers waiting.
	WritesPerCommit = 256

	// Stall is far longer than a flush to a sound disk. After it, a commit gives way to readers.
	Stall = 250 * time.Millisecond
)
