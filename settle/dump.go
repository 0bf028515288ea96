package settle

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// Dump writes a line for everything that the engine holds, sorted bytewise. Readers may call it.
func (e *Engine) Dump(r *join.Runner, w io.Writer) error {
	d := dump{runner: r}
	for n := range e.Sentences() {
		if !r.Spend(4) {
			break
		}
		switch e.Status(r, n) {
		case Defeated:
			d.add(e.AppendText(append(d.text, "defeated "...), n))
			continue
		case Doubtful:
			d.add(e.AppendText(append(d.text, "doubtful "...), n))
		}
		d.text = append(append(append(d.text, "in "...), e.net.Class(n).String()...), ' ')
		d.add(e.AppendText(d.text, n))
	}
	for f := range e.Failures() {
		d.addSet("failed", e.texts(f.Members)...)
	}
	for n := range nogood.Standing(e.Program) {
		verdict, members := "dilemma", e.texts(n.Members)
		if n.Class(e.Program) == jtms.Monotonic {
			verdict = "conflict"
		}
		if !r.Spend(len(members)) {
			break
		}
		if n.Tie && len(members) > 2 {
			d.ties = append(d.ties, newTie(verdict, members))
		} else {
			d.addSet(verdict, members...)
		}
	}
	if d.sort(r, d.lines, 0); r.Err() != nil {
		return r.Err()
	}
	return d.write(w)
}

func (e *Engine) texts(nodes []jtms.Node) []string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = e.Text(n)
	}
	slices.Sort(texts)
	return texts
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

func (d *dump) addSet(word string, members ...string) {
	d.text = append(d.text, word...)
	for _, m := range members {
		d.text = append(append(d.text, ' '), m...)
	}
	d.add(d.text)
}

// sort orders lines that agree on their first depth bytes, eight bytes at a time, so
// that comparisons read no text: lines share long prefixes and lie all over memory.
func (d *dump) sort(r *join.Runner, lines []line, depth int) {
	const few, deepest = 8, 256
	if len(lines) <= few || depth >= deepest {
		slices.SortFunc(lines, func(a, b line) int { return bytes.Compare(d.text[a.start:a.end], d.text[b.start:b.end]) })
		return
	}
	for i, l := range lines {
		var digit [8]byte
		copy(digit[:], d.text[min(l.start+depth, l.end):l.end])
		lines[i].digit = binary.BigEndian.Uint64(digit[:])
	}
	slices.SortFunc(lines, func(a, b line) int {
		if !r.Spend(1) {
			return 0
		}
		return cmp.Compare(a.digit, b.digit)
	})
	for len(lines) > 0 && r.Spend(1) {
		same := 1
		for same < len(lines) && lines[same].digit == lines[0].digit {
			same++
		}
		d.sort(r, lines[:same], depth+8)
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
