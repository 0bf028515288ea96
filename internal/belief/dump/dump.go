// Package dump writes everything that a knowledge base holds as sorted lines, which are the same
// for any history that ends in the same premises. Any reader may call it.
package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

// Write makes every line and sorts them bytewise. It is done with the view before it first writes to w.
func Write(v *belief.View, w io.Writer) error {
	d := dump{runner: v.Runner}
	for n := range v.Sentences() {
		if !v.Spend(4) {
			break
		}
		switch v.Status(n) {
		case belief.Defeated:
			d.add(v.AppendText(append(d.text, "defeated "...), n))
			continue
		case belief.Doubtful:
			d.add(v.AppendText(append(d.text, "doubtful "...), n))
		}
		d.text = append(append(append(d.text, "in "...), v.Class(n).String()...), ' ')
		d.add(v.AppendText(d.text, n))
	}
	for f := range v.Failures() {
		d.addSet("failed", seq.Map(f.Members(), v.Text))
	}
	for n := range v.Nogoods() {
		verdict, members := "dilemma", seq.Map(n.Members, v.Text)
		if v.Weakest(n.Members) == jtms.Monotonic {
			verdict = "conflict"
		}
		if !v.Spend(len(members)) {
			break
		}
		if n.Tie && len(members) > 2 {
			d.ties = append(d.ties, newTie(verdict, members))
		} else {
			d.addSet(verdict, members)
		}
	}
	d.sort(d.lines, 0)
	if v.Err() != nil {
		return v.Err()
	}
	return d.write(w)
}

// dump is lines laid end to end in one buffer.
type dump struct {
	runner *join.Runner
	text   []byte
	lines  []line
	ties   []*tie
}

type line struct {
	start, end int
	digit      uint64 // eight bytes of it, while sorting
}

// add takes text, which is the buffer with one more line, and makes room for a longer one.
// Once memory has stopped the runner, it drops the line.
func (d *dump) add(text []byte) {
	start := 0
	if len(d.lines) > 0 {
		start = d.lines[len(d.lines)-1].end
	}
	text, textFits := join.Grow(d.runner, text, 2*(len(text)-start)+256)
	lines, lineFits := join.Grow(d.runner, d.lines, 1)
	if !textFits || !lineFits {
		d.text = text[:start]
		return
	}
	lines = append(lines, line{start: start, end: len(text)})
	d.text, d.lines = text, lines
}

func (d *dump) addSet(word string, members []string) {
	slices.Sort(members)
	d.text = append(d.text, word...)
	for _, m := range members {
		d.text = append(append(d.text, ' '), m...)
	}
	d.add(d.text)
}

// sort orders lines that agree on their first depth bytes, eight bytes at a time, so
// that comparisons read no text: lines share long prefixes and lie all over memory.
func (d *dump) sort(lines []line, depth int) {
	const few, deepest = 8, 256
	if len(lines) <= few || depth >= deepest {
		slices.SortFunc(lines, func(a, b line) int { return bytes.Compare(d.textOf(a), d.textOf(b)) })
		return
	}
	for i, l := range lines {
		var digit [8]byte
		copy(digit[:], d.text[min(l.start+depth, l.end):l.end])
		lines[i].digit = binary.BigEndian.Uint64(digit[:])
	}
	slices.SortFunc(lines, func(a, b line) int {
		if !d.runner.Spend(1) {
			return 0
		}
		return cmp.Compare(a.digit, b.digit)
	})
	for len(lines) > 0 && d.runner.Spend(1) {
		same := 1
		for same < len(lines) && lines[same].digit == lines[0].digit {
			same++
		}
		d.sort(lines[:same], depth+8)
		lines = lines[same:]
	}
}

// write passes over repeats: several rules may fail on the same sentences.
func (d *dump) write(w io.Writer) error {
	out := bufio.NewWriterSize(w, min(1<<16, len(d.text)+len(d.lines)+16))
	var last []byte
	for text := range d.merged {
		if !bytes.Equal(text, last) {
			if _, err := out.Write(text); err != nil {
				return err
			}
			_ = out.WriteByte('\n') // a bufio.Writer keeps its first error for the next call
			last = append(last[:0], text...)
		}
	}
	return out.Flush()
}
