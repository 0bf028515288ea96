package chain

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/metrics"
)

// Limits bound the work of a transaction. A zero field takes its default.
type Limits struct {
	Beliefs  int   // rows of every kind; 200 million
	Steps    int   // rounds in which one rule concludes values that it computed; 1 million
	Branches int   // combinations of inherited arguments; 4,096
	Memory   int64 // bytes that the whole process may hold; no limit
}

func (l Limits) orDefault() Limits {
	const mostBeliefs = 1 << 28 // nodes, edges and stamps are numbered in 30 to 32 bits
	return Limits{min(cmp.Or(l.Beliefs, 200e6), mostBeliefs), cmp.Or(l.Steps, 1e6), cmp.Or(l.Branches, 4096), l.Memory}
}

// Limit names a limit.
type Limit uint8

// The limits that reasoning can pass.
const (
	Beliefs Limit = iota
	Steps
	Branches
	Memory
	ValueBytes
	Schema // relations and compiled rules, which no option raises
)

// LimitError says that work passed a limit.
type LimitError struct {
	Limit   Limit
	Max     int64    // 0 for ValueBytes, which the table of values holds
	Premise *Premise // the one at work, if any
}

func (e *LimitError) Error() string {
	switch e.Limit {
	case Beliefs:
		return fmt.Sprintf("passed the limit of %d beliefs", e.Max)
	case Steps:
		return fmt.Sprintf("passed the limit of %d successive steps that compute new values", e.Max)
	case Branches:
		return fmt.Sprintf("passed the limit of %d ways to combine inherited arguments", e.Max)
	case Schema:
		return fmt.Sprintf("passed the limit of %d relations, or four times as many compiled rules", e.Max)
	case Memory:
		return fmt.Sprintf("passed the limit of %d MiB of memory", e.Max>>20)
	}
	return "computed a value past the limit on the size of one value"
}

// mostRelations keeps nodes and informants within their bits: a relation takes a block of nodes.
const mostRelations = 1_500_000

// weight is how much there was when memory was last measured.
type weight struct{ rows, valueBytes int }

// weigh stops the runner if there are too many beliefs, or too much memory in use.
// Measuring memory takes a microsecond, so it waits until things have grown.
func (r *Runner) weigh() {
	limits, current := &r.p.limits, weight{r.p.Store.Rows() + r.held, r.Values.Bytes()}
	if max(current.rows-r.held, r.held) > limits.Beliefs {
		r.Stop(&LimitError{Limit: Beliefs, Max: int64(limits.Beliefs)})
	}
	if r.p.relations.count > mostRelations || r.p.rules.count > 4*mostRelations {
		r.Stop(&LimitError{Limit: Schema, Max: mostRelations})
	}
	r.weighed = weight{min(current.rows, r.weighed.rows), min(current.valueBytes, r.weighed.valueBytes)}
	if limits.Memory == 0 || current.rows-r.weighed.rows < 1<<14 && current.valueBytes-r.weighed.valueBytes < 1<<20 {
		return
	}
	if r.weighed = current; heapBytes() <= limits.Memory {
		return
	}
	// Garbage may be to blame. Unless collecting it makes real room, it would only come to this again.
	if runtime.GC(); heapBytes() > limits.Memory/8*7 {
		r.Stop(&LimitError{Limit: Memory, Max: limits.Memory})
	}
}

func heapBytes() int64 {
	sample := [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample[:])
	return int64(sample[0].Value.Uint64())
}
