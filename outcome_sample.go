package tms

// Of more changes than Options.MaxChanges, each kind keeps its first in printed order, so
// the result does not depend on history. A kind gathers up to twice its share, sorts them
// and drops the later half, and after that a change that comes later than all that it has
// costs one printing and one comparison. Memory is that of the changes kept.

import (
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/settle"
)

type changeKind struct {
	relation *chain.Relation
	was, is  settle.Status
}

func kindOfChange(c settle.Change) changeKind { return changeKind{c.Relation, c.Was, c.Is} }

type printedChange struct {
	settle.Change
	text string
}

// A shortlist has the first changes of one kind.
type shortlist struct {
	changes []printedChange
	bound   string // unless it is empty, no later text can be among them
}

func (l *shortlist) trim(share int) {
	if len(l.changes) > share {
		slices.SortFunc(l.changes, func(a, b printedChange) int { return strings.Compare(a.text, b.text) })
		l.changes, l.bound = l.changes[:share], l.changes[share-1].text
	}
}

// sampleChanges gives each kind of change an equal share of MaxChanges, or one at the least.
func (t *txn) sampleChanges() ([]settle.Change, error) {
	lists := map[changeKind]*shortlist{}
	if err := t.eachChange(func(c settle.Change) {
		if kind := kindOfChange(c); lists[kind] == nil {
			lists[kind] = new(shortlist)
		}
	}); err != nil {
		return nil, err
	}
	share := max(1, t.MaxChanges/len(lists))
	var text []byte
	err := t.eachChange(func(c settle.Change) {
		l := lists[kindOfChange(c)]
		if text = t.engine.AppendText(text[:0], c.Node); l.bound != "" && string(text) > l.bound {
			return
		}
		if l.changes = append(l.changes, printedChange{c, string(text)}); len(l.changes) == 2*share {
			l.trim(share)
		}
	})
	var sample []settle.Change
	for _, l := range lists {
		l.trim(share)
		for _, c := range l.changes {
			sample = append(sample, c.Change)
		}
	}
	return sample, err
}
