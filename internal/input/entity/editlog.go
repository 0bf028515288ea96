package entity

// The edit log holds the facts that a load has given and the premises do not show yet. Most
// loads never ask for one, so each is only appended to a log, as text. The index that a
// question needs is built from the log by the first such question, and kept up by later ones.

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

type editLog struct {
	batch     *edn.Batch
	noted     int // forms of the batch
	histories map[string]*history
}

// A history is what has been told and retracted of one attribute.
type history struct {
	// Each edit is a line: + or -, the entity, a tab, and the value. Printed values hold neither tabs nor line ends.
	log       [][]byte
	indexes   [2]index // by entity, and by value
	retracted map[pair]bool
}

// A pair is the printed entity and value of a fact.
type pair struct{ e, v string }

// A lineRef is where a line of a log starts.
type lineRef struct{ block, offset int32 }

// An index chains the facts that stand, by the hash of one column.
type index struct {
	end   lineRef      // of the first line that it lacks
	heads table[int32] // the latest link, counting from 1
	links []link
}

type link struct {
	lineRef
	next int32
}

// factOf returns the entity fact that a form tells or retracts, or nil.
func factOf(form *edn.Value) (atom *edn.Value, retract bool) {
	for form.Kind == edn.List && len(form.Items) > 1 {
		switch head := &form.Items[0]; {
		case head.Kind == edn.Keyword && len(form.Items) == 3:
			return form, retract
		case head.Kind != edn.Symbol:
			return nil, false
		case head.Text == "retract" || head.Text == "set/without":
			retract = true
		case head.Text != "set/default" && head.Text != "set/priority" && head.Text != "set/monotonic":
			return nil, false
		}
		form = &form.Items[len(form.Items)-1]
	}
	return nil, false
}

// catchUp logs the forms that the batch has gained.
func (l *editLog) catchUp() {
	for ; l.batch != nil && l.noted < len(l.batch.Forms); l.noted++ {
		atom, retract := factOf(&l.batch.Forms[l.noted])
		if atom == nil {
			continue
		}
		h := l.histories[atom.Items[0].Text]
		if h == nil {
			h = &history{log: [][]byte{nil}, retracted: map[pair]bool{}}
			put(&l.histories, atom.Items[0].Text, h)
		}
		h.add(&atom.Items[1], &atom.Items[2], retract)
	}
}

func (h *history) add(e, v *edn.Value, retract bool) {
	const blockBytes, usualLine = 64 << 10, 256
	if len(h.log[len(h.log)-1]) > blockBytes-usualLine {
		h.log = append(h.log, make([]byte, 0, blockBytes))
	}
	sign := byte('+')
	if retract {
		sign, h.retracted[pair{printed(e), printed(v)}] = '-', true
	}
	last := &h.log[len(h.log)-1]
	*last = append(edn.AppendValue(append(edn.AppendValue(append(*last, sign), e), '\t'), v), '\n')
}

// amend returns the facts that match, given those that matched before the logged edits.
func (l *editLog) amend(earlier []Fact, attribute string, e, v *edn.Value) []Fact {
	l.catchUp()
	h := l.histories[attribute]
	if h == nil {
		return earlier
	}
	var facts []Fact
	had := map[pair]bool{}
	for _, p := range slices.Backward(h.match(e, v)) {
		if !had[p] {
			had[p], facts = true, append(facts, Fact{Entity: parsed(p.e), Value: parsed(p.v), Pending: true})
		}
	}
	for _, f := range earlier {
		if p := (pair{printed(&f.Entity), printed(&f.Value)}); !had[p] && !h.retracted[p] {
			facts = append(facts, f)
		}
	}
	return facts
}

// match returns the pairs that stand, the latest first and some perhaps twice. It takes an e, a v or neither.
func (h *history) match(e, v *edn.Value) (pairs []pair) {
	column, wanted := 0, e
	if v != nil {
		column, wanted = 1, v
	}
	ix := h.updated(column)
	var key []byte
	collect := func(head int32) {
		for i := head; i != 0; i = ix.links[i-1].next {
			if fact := h.fact(ix.links[i-1].lineRef); wanted == nil || bytes.Equal(field(fact, column), key) {
				pairs = append(pairs, pair{string(field(fact, 0)), string(field(fact, 1))})
			}
		}
	}
	if wanted == nil {
		for i := range ix.heads.used {
			collect(ix.heads.entry(i).value)
		}
		return pairs
	}
	var room [64]byte
	key = edn.AppendValue(room[:0], wanted)
	collect(ix.heads.get(maphash.Bytes(seed, key)))
	return pairs
}

// fact returns a line without its sign and its end.
func (h *history) fact(at lineRef) []byte {
	line, _, _ := bytes.Cut(h.log[at.block][at.offset+1:], []byte("\n"))
	return line
}

func field(fact []byte, column int) []byte {
	e, v, _ := bytes.Cut(fact, []byte("\t"))
	return [...][]byte{e, v}[column]
}

// updated returns the index of a column, once it has every line.
func (h *history) updated(column int) *index {
	ix := &h.indexes[column]
	for {
		block := h.log[ix.end.block]
		if int(ix.end.offset) == len(block) {
			if int(ix.end.block) == len(h.log)-1 {
				return ix
			}
			ix.end = lineRef{block: ix.end.block + 1}
			continue
		}
		fact := h.fact(ix.end)
		head := ix.heads.at(maphash.Bytes(seed, field(fact, column)))
		isSame := func(i int32) bool { return bytes.Equal(h.fact(ix.links[i-1].lineRef), fact) }
		if block[ix.end.offset] == '-' {
			for at := head; *at != 0; {
				if next := &ix.links[*at-1].next; isSame(*at) {
					*at = *next
				} else {
					at = next
				}
			}
		} else if *head == 0 || !isSame(*head) {
			ix.links = append(ix.links, link{ix.end, *head})
			*head = int32(len(ix.links))
		}
		ix.end.offset += int32(len("+\n") + len(fact))
	}
}

func printed(v *edn.Value) string {
	if v.Kind == edn.Symbol || v.Kind == edn.Keyword {
		return strings.Clone(v.Text)
	}
	var room [64]byte
	return string(edn.AppendValue(room[:0], v))
}

// parsed undoes printed.
func parsed(text string) edn.Value {
	if isGenerated(text) {
		return edn.Value{Kind: edn.Symbol, Text: text}
	}
	values, _ := edn.Parse(text, edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt32})
	return values[0]
}
