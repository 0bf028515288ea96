package dump

// A tie of n values is n(n-1)/2 lines of a dump. They are never held: with its members
// sorted, a tie gives its pairs in order, and a heap merges all ties into the other lines.

import (
	"bytes"
	"slices"

	"github.com/emirpasic/gods/trees/binaryheap"
)

// A tie is a cursor over the pairs of its members. No sentence is the start of another, so pairs sort as their members do.
type tie struct {
	verdict       string
	members       []string // sorted
	first, second int
	line          []byte
}

func newTie(verdict string, members []string) *tie {
	slices.Sort(members)
	t := &tie{verdict: verdict, members: members}
	t.advance()
	return t
}

// advance moves to the next pair, and reports whether there is one.
func (t *tie) advance() bool {
	t.second++
	if t.second == len(t.members) {
		t.first, t.second = t.first+1, t.first+2
	}
	if t.second >= len(t.members) {
		return false
	}
	t.line = append(append(t.line[:0], t.verdict...), ' ')
	t.line = append(append(append(t.line, t.members[t.first]...), ' '), t.members[t.second]...)
	return true
}

// merged yields the sorted lines with the pairs of the ties among them. Each is valid until the next.
func (d *dump) merged(yield func([]byte) bool) {
	ties := binaryheap.NewWith(func(a, b any) int { return bytes.Compare(a.(*tie).line, b.(*tie).line) })
	for _, t := range d.ties {
		ties.Push(t)
	}
	lines := d.lines
	for top, ok := ties.Pop(); ok; top, ok = ties.Pop() {
		t := top.(*tie)
		rival, contested := ties.Peek()
		for ok && (!contested || bytes.Compare(t.line, rival.(*tie).line) <= 0) {
			for ; len(lines) > 0 && bytes.Compare(d.textOf(lines[0]), t.line) < 0; lines = lines[1:] {
				if !yield(d.textOf(lines[0])) {
					return
				}
			}
			if !yield(t.line) {
				return
			}
			ok = t.advance()
		}
		if ok {
			ties.Push(t)
		}
	}
	for _, l := range lines {
		if !yield(d.textOf(l)) {
			return
		}
	}
}

func (d *dump) textOf(l line) []byte { return d.text[l.start:l.end] }
