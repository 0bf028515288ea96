package premise

// The edits of an update are sorted by key and merged with the premises, which its keeper
// hands over in the same order. That costs O(e log e) for e edits. A reload or a pattern must
// also see premises that no edit names, and so costs a pass over them.

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
)

// An Update is some transactions on their way to where the premises are kept:
//
//	u := NewUpdate(directory, nil)
//	u.Add(change, number)               // for each; one that is not plain goes alone
//	u.Begin(ctx, marks, step)           // with the marks of u.Replaced()
//	u.Merge(tellings, high, keep)       // for each range of keys that u.Pending has, or all if u.Sweeps()
//	result, err := u.Finish()
type Update struct {
	directory    *Directory
	id           func(label string) OriginID
	transactions []*transaction
	touched      map[OriginID]int64
	edited       map[OriginID]bool
	reloading    map[OriginID]*source // by each origin that it replaces
	patterns     patterns
	renames      renames
	shared       bool // several inputs are one source, so the edits may tell more than it does

	edits []pending // those still to merge
	step  func(transaction int, s *Step)
	marks []Mark // new ones, and those of reloaded sources that stay
	old   []Mark // of reloaded sources
	vain  []pending
	steps *Change // if it sweeps

	revision
}

type transaction struct {
	*Change
	number  int64
	origins []OriginID // of each input
	partOf  []*source  // likewise
	sources []*source
}

// A pending is an edit of an update.
type pending struct {
	key                []byte
	transaction, index int32
}

// NewUpdate returns an update of the premises that a directory describes. It numbers a
// new origin by id, or if that is nil, above all others.
func NewUpdate(d *Directory, id func(label string) OriginID) *Update {
	return &Update{directory: d, id: id, touched: map[OriginID]int64{}, edited: map[OriginID]bool{}, reloading: map[OriginID]*source{}}
}

// Add appends a transaction, and keeps c. Its error is a [*fault.RefusalError], after which the update is of no use.
func (u *Update) Add(c *Change, number int64) error {
	n := len(c.Inputs)
	t := &transaction{Change: c, number: number, origins: make([]OriginID, n), partOf: make([]*source, n)}
	for i := range c.Edits {
		p := pending{c.Key(i), int32(len(u.transactions)), int32(i)}
		if c.Edits[i].Op == RetractMatching {
			if err := u.patterns.add(c.Form(i), p); err != nil {
				return err
			}
			continue
		}
		u.edits = append(slices.Grow(u.edits, len(c.Edits)-i), p)
	}
	u.transactions = append(u.transactions, t)
	if err := u.resolve(t); err != nil {
		return err
	}
	for _, p := range u.patterns.all {
		t.partOf[t.Edits[p.index].Input].Swept = true
	}
	return nil
}

// Directory returns the origins as the update leaves them.
func (u *Update) Directory() *Directory { return u.directory }

// Replaced returns the origins whose last load the update takes the place of.
func (u *Update) Replaced() []OriginID { return slices.Sorted(maps.Keys(u.reloading)) }

// Sweeps reports whether the update must see premises that its edits do not name.
func (u *Update) Sweeps() bool { return len(u.reloading) > 0 || len(u.patterns.all) > 0 || u.shared }

// Concerns reports, after Begin, whether the update may change a premise with some tellings.
func (u *Update) Concerns(told []Telling) bool {
	_, named := slices.BinarySearchFunc(u.edits, told[0].Key, func(p pending, key []byte) int { return bytes.Compare(p.key, key) })
	return named || len(u.patterns.all) > 0 || slices.ContainsFunc(told, func(t Telling) bool { return u.reloading[t.Origin] != nil })
}

// Begin takes the marks of the replaced origins, and a function that is given each step in
// order of key. A step is valid only during the call.
func (u *Update) Begin(ctx context.Context, marks []Mark, step func(transaction int, s *Step)) {
	u.step, u.old, u.steps = step, marks, u.directory.NewChange()
	u.renames = renames{came: map[trait][]string{}, keyed: map[string]bool{}}
	for _, m := range marks {
		u.reloading[m.Origin].remember(m)
	}
	slices.SortFunc(u.edits, func(a, b pending) int {
		if ctx.Err() != nil {
			return 0 // which ends the sort; the caller finds out at its next step
		}
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return a.compare(b)
	})
}

func (p pending) compare(q pending) int {
	return cmp.Or(cmp.Compare(p.transaction, q.transaction), cmp.Compare(p.index, q.index))
}

// Pending returns how many edits are still to merge.
func (u *Update) Pending() int { return len(u.edits) }

// PendingKey returns the key of the i'th of those, in order.
func (u *Update) PendingKey(i int) []byte { return u.edits[i].key }

// Merge applies the update to the premises with keys below high, or to all that are left if
// high is empty. It is given their tellings in order of key, calls keep with those that are
// to stand in their place, and reports whether they differ.
func (u *Update) Merge(tellings []Telling, high []byte, keep func(*Telling)) (changed bool) {
	for sweeps := u.Sweeps(); ; {
		order := -1 // of the next premise and the next edit
		if len(u.edits) > 0 && (len(high) == 0 || bytes.Compare(u.edits[0].key, high) < 0) {
			if order = 1; len(tellings) > 0 {
				order = bytes.Compare(tellings[0].Key, u.edits[0].key)
			}
		} else if len(tellings) == 0 {
			return changed
		}
		var key []byte
		var told []Telling
		if order <= 0 {
			key, told = tellings[0].Key, First(tellings)
			tellings = tellings[len(told):]
		}
		n := 0
		if order >= 0 {
			for key = u.edits[0].key; n < len(u.edits) && bytes.Equal(u.edits[n].key, key); {
				n++
			}
		}
		if n > 0 || sweeps {
			changed = u.revise(key, told, u.edits[:n]) || changed
			told, u.edits = u.after, u.edits[n:]
		}
		for i := range told {
			keep(&told[i])
		}
	}
}

// A Result is what an update leaves its keeper to store, beside the tellings.
type Result struct {
	Edited      []Origin           // those that are new or differ
	Touched     map[OriginID]int64 // the others that had a part in it, with their latest transactions
	Unmarked    []OriginID         // their marks go
	Marked      []Mark             // and then these come
	Differences [][]Difference     // of each transaction, by source
	Labels      []string           // that explanations cite for each input of the last transaction

	// Effect takes an engine through the last transaction.
	Effect []*Change
}

// Finish returns a [*fault.RefusalError] if a reload looks like an accident.
func (u *Update) Finish() (Result, error) {
	r := Result{Touched: u.touched, Effect: u.effect()}
	u.markPatterns()
	for _, t := range u.transactions {
		var differences []Difference
		for _, s := range t.sources {
			if err := s.check(t); err != nil {
				return Result{}, err
			}
			differences = append(differences, s.Difference)
		}
		for _, m := range t.Marks {
			m.Origin = t.origins[m.Origin]
			u.marks = append(u.marks, m)
		}
		r.Differences, r.Labels = append(r.Differences, differences), r.Labels[:0]
		for _, id := range t.origins {
			var label string // of an input that only forgets
			if o := u.directory.Origin(id); o != nil {
				label = o.Label
			}
			r.Labels = append(r.Labels, label)
		}
	}
	for id := range u.edited {
		o := *u.directory.Origin(id)
		o.Latest = r.Touched[id]
		r.Edited = append(r.Edited, o)
		delete(r.Touched, id)
	}
	if len(without(u.old, u.marks)) > 0 {
		r.Unmarked, u.old = u.Replaced(), nil
	}
	r.Marked = without(u.marks, u.old)
	return r, nil
}

func (u *Update) markPatterns() {
	for _, p := range u.patterns.all {
		t := u.transactions[p.transaction]
		if in := t.Edits[p.index].Input; t.Inputs[in].Mode != Adds {
			u.marks = append(u.marks, Mark{Origin: t.origins[in], Digest: DigestOf(p.key)})
		}
	}
}

// effect returns the last transaction's own edits, under the labels of its origins. If the update
// sweeps, it returns only the retractions that found nothing, for the engine to warn of, and then the steps.
func (u *Update) effect() []*Change {
	t := u.transactions[len(u.transactions)-1]
	if !u.Sweeps() {
		c := *t.Change
		c.Inputs = make([]Input, len(t.origins))
		for i, id := range t.origins {
			c.Inputs[i].Name = u.directory.Origin(id).Label
		}
		return []*Change{&c}
	}
	for _, p := range u.patterns.all {
		if !p.matched && !t.partOf[t.Edits[p.index].Input].retracted[DigestOf(p.key)] {
			u.vain = append(u.vain, p.pending)
		}
	}
	slices.SortFunc(u.vain, pending.compare)
	vain := &Change{Inputs: t.Inputs}
	for _, p := range u.vain {
		vain.Add(t.Edits[p.index], t.Form(int(p.index)))
	}
	return []*Change{vain, u.steps}
}

// without returns each mark that others lacks, once.
func without(marks, others []Mark) (rest []Mark) {
	seen := make(map[Mark]bool, len(marks)+len(others))
	for _, m := range others {
		seen[m] = true
	}
	for _, m := range marks {
		if !seen[m] {
			seen[m], rest = true, append(rest, m)
		}
	}
	return rest
}
