// Package feed copies out what a transaction has changed: as a list for its caller, and as
// updates for subscribers. Changes come in the order of their printed sentences, which unlike
// the order of the engine's log does not depend on history.
//
// Only the writer may read a transaction. Any goroutine may use a [Queue], and may subscribe.
package feed

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/query"
)

// A Copier makes a change into a C that shares no memory with the engine.
type Copier[C any] func(*kb.Reader, belief.Change) C

// List returns the changes of a transaction that has settled. If there are more than most, and that is
// positive, it lists a sample and counts the rest.
func (copier Copier[C]) List(t *kb.Txn, most int) (listed []C, omitted int, _ error) {
	changes, total := make([]belief.Change, 0, 8), 0
	err := each(t, func(c belief.Change) {
		total++
		if most <= 0 || total <= most {
			changes = append(changes, c)
		}
	})
	if err == nil && total > len(changes) {
		changes, err = sample(t, most)
	}
	if err != nil {
		return nil, 0, err
	}
	listed, err = copier.sorted(t, changes)
	return listed, total - len(changes), err
}

// each visits the changes to sentences, until the context ends.
func each(t *kb.Txn, visit func(belief.Change)) error {
	for c := range t.Engine.Beliefs.Changes() {
		if t.Ctx.Err() != nil {
			return fault.Cancelled(t.Ctx)
		}
		visit(c)
	}
	return nil
}

// sorted copies some changes in order. Each counts against the limits as an answer of a query does.
func (copier Copier[C]) sorted(t *kb.Txn, changes []belief.Change) ([]C, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	return kb.Ask(t.Ctx, t.View(), func(r *kb.Reader) ([]C, error) {
		type keyed struct {
			text  string
			index int
		}
		keys, sorted := slices.Grow(make([]keyed, 0, 8), len(changes))[:len(changes)], make([]C, len(changes))
		for i := 0; i < len(keys) && r.Runner.Spend(8); i++ {
			r.Runner.Hold()
			if len(keys) > 1 {
				keys[i] = keyed{r.Beliefs.Text(changes[i].Node), i}
			}
		}
		query.SortUntilDone(t.Ctx, keys, func(a, b keyed) int { return strings.Compare(a.text, b.text) })
		for i := 0; i < len(keys) && r.Runner.Spend(8); i++ {
			sorted[i] = copier(r, changes[keys[i].index])
		}
		_ = r.Runner.Poll() // a sort that was cut short must show in the reader's error
		return sorted, nil
	})
}

type changeKind struct {
	relation *belief.Relation
	was, is  belief.Status
}

// sample gives each kind of change an equal share of most, or one at the least, and keeps its first as printed.
func sample(t *kb.Txn, most int) ([]belief.Change, error) {
	lists := map[changeKind]*least.List[belief.Change]{}
	if err := each(t, func(c belief.Change) { lists[kindOfChange(c)] = nil }); err != nil {
		return nil, err
	}
	for kind := range lists {
		lists[kind] = least.New[belief.Change](max(1, most/len(lists)))
	}
	var text []byte
	err := each(t, func(c belief.Change) {
		text = t.Engine.Beliefs.AppendText(text[:0], c.Node)
		lists[kindOfChange(c)].Offer(text, c)
	})
	var sample []belief.Change
	for _, l := range lists {
		sample = append(sample, l.Sorted()...)
	}
	return sample, err
}

func kindOfChange(c belief.Change) changeKind { return changeKind{c.Relation, c.Was, c.Is} }
