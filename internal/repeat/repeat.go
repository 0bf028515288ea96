// Package repeat finds the first key that a long sequence holds twice.
//
// A [Log] only appends, at 16 bytes an entry, so that reading pays for no cache miss. [First]
// then takes two passes. The first puts the keys through a Bloom filter of 16 to 32 bits an
// entry, and notes those that it may have had before: one in a few hundred, where none
// repeats. The second looks at those keys alone.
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
	blocks [][]Entry
	last   []Entry // the used part of the last block
	count  int
}

// Add appends an entry.
func (l *Log) Add(e Entry) {
	if len(l.last) == cap(l.last) {
		const most = 1 << 14
		l.blocks = append(l.blocks, make([]Entry, min(most, 4*len(l.last)+4)))
		l.last = l.blocks[len(l.blocks)-1][:0]
	}
	l.last = append(l.last, e)
	l.count++
}

// block returns the entries of the i'th block.
func (l *Log) block(i int) []Entry {
	if i == len(l.blocks)-1 {
		return l.last
	}
	return l.blocks[i]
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
		for b := range l.blocks {
			for _, e := range l.block(b) {
				if word, mask := suspects.place(e.Key); *word&mask != mask {
					continue
				}
				later = Occurrence{e, i}
				if earlier, found = seen[e.Key]; !found {
					seen[e.Key] = later
				} else if counts(earlier, later) {
					return earlier, later, true
				}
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
		for b := range l.blocks {
			for _, e := range l.block(b) {
				word, mask := all.place(e.Key)
				if *word&mask == mask {
					word, mask = suspects.place(e.Key)
				}
				*word |= mask
			}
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
