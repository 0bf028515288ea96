// Package limit names the bounds on the work of a transaction or a question, and measures memory.
// It keeps no state.
package limit

import (
	"cmp"
	"fmt"
	"runtime/metrics"
)

// Limits bound the work of a transaction. A zero field takes its default.
type Limits struct {
	Beliefs  int   // rows of every kind; 200 million
	Steps    int   // rounds in which one rule concludes values that it computed; 1 million
	Branches int   // combinations of inherited arguments; 4,096
	Memory   int64 // bytes that the whole process may hold; no limit
}

// OrDefault returns l with its zero fields filled in.
func (l Limits) OrDefault() Limits {
	const mostBeliefs = 1 << 28 // nodes, edges and stamps are numbered in 30 to 32 bits
	return Limits{min(cmp.Or(l.Beliefs, 200e6), mostBeliefs), cmp.Or(l.Steps, 1e6), cmp.Or(l.Branches, 4096), l.Memory}
}

// Kind names a limit.
type Kind uint8

// The limits that reasoning can pass.
const (
	Beliefs Kind = iota
	Steps
	Branches
	Memory
	ValueBytes
	Depth
	Schema // relations and compiled rules, which no option raises
)

// Error says that work passed a limit.
type Error struct {
	Kind    Kind
	Max     int64  // 0 for ValueBytes and Depth, which the table of values holds
	Premise uint32 // the number of the premise at work, or 0
}

func (e *Error) Error() string {
	switch e.Kind {
	case Beliefs:
		return fmt.Sprintf("passed the limit of %d beliefs", e.Max)
	case Steps:
		return fmt.Sprintf("passed the limit of %d successive steps that compute new values", e.Max)
	case Branches:
		return fmt.Sprintf("passed the limit of %d ways to combine inherited arguments", e.Max)
	case Schema:
		return fmt.Sprintf("passed the limit of %d relations, or four times as many compiled rules", e.Max)
	case Depth:
		return "computed a value past the limit on levels of nesting"
	case Memory:
		return fmt.Sprintf("passed the limit of %d MiB of memory", e.Max>>20)
	}
	return "computed a value past the limit on the size of one value"
}

// HeapBytes returns the size of the process's heap objects, garbage included. It takes about a microsecond.
func HeapBytes() int64 { return int64(Metric("/memory/classes/heap/objects:bytes")) }

// Metric reads one of the runtime's counts.
func Metric(name string) uint64 {
	sample := [1]metrics.Sample{{Name: name}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}
