package entity

// The ledger holds the facts that a load has given and the premises do not show yet. Most
// loads never ask for one, so each is only appended to a log, as text. The index that a
// question needs is built from the log by the first such question, and kept up by later ones.

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/edn"
)

type ledger struct {
	batch     *edn.Batch
	noted     int // forms of the batch
	histories map[string]*history
}

// A history is what has been told and retracted of one attribute.
type history struct {
	// Each edit is a line: + or -, the entity, a tab, and the value. Printed values hold neither tabs nor line ends.
	log               [][]byte
	byEntity, byValue index
	retracted         map[pair]bool
}

// A pair is the printed entity and value of a fact.
type pair struct{ e, v string }

type index struct {
	block, offset int // of the first line of the log that it lacks
	told          map[string][]pair
}

// factOf returns the entity fact that a form tells or retracts, or nil.
func factOf(form *edn.Value) (atom *edn.Value, retract bool) {
	for form.Kind == edn.List && len(form.Items) > 1 {
		switch head := &form.Items[0]; {
		case head.Kind == edn.Keyword && len(form.Items) == 3:
			return form, retract
		case head.Kind != edn.Symbol:
			return nil, false
		case head.Text == "retract":
			retract = true
		case head.Text != "set/default" && head.Text != "set/priority" && head.Text != "set/monotonic":
			return nil, false
		}
		form = &form.Items[len(form.Items)-1]
	}
	return nil, false
}

// catchUp logs the forms that the batch has gained.
func (l *ledger) catchUp() {
	for ; l.noted < len(l.batch.Forms); l.noted++ {
		atom, retract := factOf(&l.batch.Forms[l.noted])
		if atom == nil {
			continue
		}
		h := l.histories[atom.Items[0].Text]
		if h == nil {
			if h = new(history); l.histories == nil {
				l.histories = map[string]*history{}
			}
			l.histories[strings.Clone(atom.Items[0].Text)] = h
		}
		h.add(&atom.Items[1], &atom.Items[2], retract)
	}
}

func (h *history) add(e, v *edn.Value, retract bool) {
	const blockBytes, usualLine = 64 << 10, 256
	if n := len(h.log); n == 0 {
		h.log = append(h.log, nil)
	} else if len(h.log[n-1]) > blockBytes-usualLine {
		h.log = append(h.log, make([]byte, 0, blockBytes))
	}
	sign := byte('+')
	if retract {
		if sign = '-'; h.retracted == nil {
			h.retracted = map[pair]bool{}
		}
		h.retracted[pair{printed(e), printed(v)}] = true
	}
	last := &h.log[len(h.log)-1]
	*last = append(edn.AppendValue(append(edn.AppendValue(append(*last, sign), e), '\t'), v), '\n')
}

// amend returns the facts that match, given those that matched before the ledger's edits.
func (l *ledger) amend(earlier []Fact, attribute string, e, v *edn.Value) []Fact {
	l.catchUp()
	h := l.histories[attribute]
	if h == nil {
		return earlier
	}
	var facts []Fact
	had := map[pair]bool{}
	for _, p := range h.match(e, v) {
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

// match returns the pairs that stand, some perhaps twice. It takes an e, a v or neither.
func (h *history) match(e, v *edn.Value) []pair {
	if v != nil {
		h.byValue.update(h.log, func(p pair) string { return p.v })
		return h.byValue.told[printed(v)]
	}
	h.byEntity.update(h.log, func(p pair) string { return p.e })
	if e != nil {
		return h.byEntity.told[printed(e)]
	}
	var all []pair
	for _, pairs := range h.byEntity.told {
		all = append(all, pairs...)
	}
	return all
}

func (ix *index) update(log [][]byte, keyOf func(pair) string) {
	if ix.told == nil {
		ix.told = map[string][]pair{}
	}
	for {
		for line := range bytes.Lines(log[ix.block][ix.offset:]) {
			e, v, _ := strings.Cut(string(line[1:len(line)-1]), "\t")
			p := pair{e, v}
			switch told := ix.told[keyOf(p)]; {
			case line[0] == '-':
				ix.told[keyOf(p)] = slices.DeleteFunc(told, func(q pair) bool { return q == p })
			case len(told) == 0 || told[len(told)-1] != p:
				ix.told[keyOf(p)] = append(told, p)
			}
		}
		if ix.offset = len(log[ix.block]); ix.block == len(log)-1 {
			return
		}
		ix.block, ix.offset = ix.block+1, 0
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
