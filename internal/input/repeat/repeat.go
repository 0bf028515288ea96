// Package repeat finds the first key that a long sequence holds twice.
//
// A [Log] only appends, at 8 bytes for most entries, so that reading pays for no cache miss. [First]
// then takes two passes. The first puts the keys through a Bloom filter of 16 to 32 bits an
// entry, and notes those that it may have had before: one in a few hundred, where none
// repeats. The second looks at those keys alone.
//
// A log is for one goroutine while it grows, and for any after that.
package repeat

import "math/bits"

// An Entry is one occurrence of a key.
type Entry struct {
	Key  uint64
	Line int32
	Tag  uint32 // for the caller to tell occurrences apart by
}

// A Log is a sequence of entries. The zero Log is empty.
type Log struct {
	blocks [][]uint64 // of keys
	last   []uint64   // the used part of the last block
	count  int
	runs   []run
	next   run // that would go on with the last
}

// A run is entries of one tag on successive lines, and says where they start.
type run struct {
	index int
	line  int32
	tag   uint32
}

// Add appends an entry.
func (l *Log) Add(e Entry) {
	if len(l.last) == cap(l.last) {
		const most = 1 << 14
		l.blocks = append(l.blocks, make([]uint64, min(most, 4*len(l.last)+4)))
		l.last = l.blocks[len(l.blocks)-1][:0]
	}
	if l.count == 0 || e.Line != l.next.line || e.Tag != l.next.tag {
		l.runs = append(l.runs, run{l.count, e.Line, e.Tag})
	}
	l.last, l.next.line, l.next.tag = append(l.last, e.Key), e.Line+1, e.Tag
	l.count++
}

// keys yields each key after its index.
func (l *Log) keys(yield func(int, uint64) bool) {
	index := 0
	for _, block := range l.blocks {
		for _, key := range block[:min(len(block), l.count-index)] {
			if !yield(index, key) {
				return
			}
			index++
		}
	}
}

// An Occurrence is an entry, and the index of its log.
type Occurrence struct {
	Entry
	Log int
}

// First returns the first entry of the logs, taken in order, that has the key of an earlier
// one and that counts. It comes after the earliest entry of that key, which counts is given too.
func First(logs []*Log, counts func(earlier, later Occurrence) bool) (earlier, later Occurrence, found bool) {
	suspects := suspectsOf(logs)
	seen := map[uint64]Occurrence{}
	for i, l := range logs {
		runs := l.runs
		for index, key := range l.keys {
			if word, mask := suspects.place(key); *word&mask != mask {
				continue
			}
			for len(runs) > 1 && runs[1].index <= index {
				runs = runs[1:]
			}
			later = Occurrence{Entry{key, runs[0].line + int32(index-runs[0].index), runs[0].tag}, i}
			if earlier, found = seen[key]; !found {
				seen[key] = later
			} else if counts(earlier, later) {
				return earlier, later, true
			}
		}
	}
	return Occurrence{}, Occurrence{}, false
}

// suspectsOf returns a filter that has every key that repeats, and few others.
func suspectsOf(logs []*Log) filter {
	count := 0
	for _, l := range logs {
		count += l.count
	}
	all, suspects := newFilter(count), newFilter(count/32)
	for _, l := range logs {
		for _, key := range l.keys {
			word, mask := all.place(key)
			if *word&mask == mask {
				word, mask = suspects.place(key)
			}
			*word |= mask
		}
	}
	return suspects
}

// A filter is a Bloom filter that keeps the bits of a key in one word.
type filter []uint64

func newFilter(keys int) filter { return make(filter, 1<<bits.Len(uint(keys/4))) }

func (f filter) place(key uint64) (word *uint64, mask uint64) {
	h := Mix(0, key)
	return &f[h>>24&uint64(len(f)-1)], 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
}

// Mix returns the hash of a sequence, given that of its start and one more word.
func Mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15 // each step is one to one
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return hash ^ hash>>29
}
