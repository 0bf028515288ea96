package feed

// A context is not kept up from one transaction to the next, so its changes are in no log. What it believes is what the
// root does, but for its *departures*: the changes of the layer that settles it. A subscriber keeps those. After a write
// the context is settled afresh, and a sentence can have changed in it only if it is among the root's changes, the
// old departures or the new. So a write costs one settle for each context that has subscribers, unless it leaves that
// context's premises alone.

import (
	"errors"
	"maps"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/contexts"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// A copied is a change that outlasts its engine. Only its statuses and classes may be read.
type copied[C any] struct {
	belief.Change
	copy C
}

// departures are those of a context that match the patterns of a queue, after some transaction.
type departures[C any] struct {
	version  uint64
	premises []*contexts.Premise // by which the context differs from the root
	byText   map[string]copied[C]
}

// A follower is what the writer keeps for a queue of a context. The last transaction that
// it has observed may not have committed, so it has the departures from before that too.
type follower[C any] struct {
	before, after *departures[C]
	failure       error // why there are none from before
}

// Settles reports whether anyone has subscribed to a context.
func (f *Feed[C]) Settles() bool {
	return slices.ContainsFunc(f.queues, func(q *Queue[C]) bool { return q.context != "" })
}

// Prepare sees that each queue of a context has its departures from before a transaction.
func (f *Feed[C]) Prepare(t *kb.Txn) error {
	f.prune()
	var lacking []*Queue[C]
	for _, q := range f.queues {
		if q.after != nil && q.after.version == t.Version {
			q.before = q.after
		}
		if q.after = nil; q.context != "" && (q.before == nil || q.before.version != t.Version) {
			q.before, lacking = nil, append(lacking, q)
		}
	}
	return f.depart(t, t.Version, lacking, func(q *Queue[C], d *departures[C], err error) {
		q.before, q.failure = d, err
	})
}

// depart settles the contexts of some queues over a transaction, each once. The failure of a context is its subscribers' alone.
func (f *Feed[C]) depart(t *kb.Txn, version uint64, queues []*Queue[C], found func(*Queue[C], *departures[C], error)) error {
	var byContext map[string][]*Queue[C]
	for _, q := range queues {
		seq.Put(&byContext, q.context, append(byContext[q.context], q))
	}
	for context, queues := range byContext {
		premises, done := t.Engine.Beliefs.Premises.Contexts.Difference(context), 0
		err := t.InContext(context, func(in *kb.Txn) error {
			for _, q := range queues {
				changes, _, err := matching(in, q.patterns, noLimit)
				d := &departures[C]{version: version, premises: premises}
				if err == nil {
					d.byText, err = f.byText(in, changes)
				}
				if err != nil {
					return err
				}
				found(q, d, nil)
				done++
			}
			return nil
		})
		if err != nil && (t.Ctx.Err() != nil || errors.Is(err, relation.ErrGaveWay)) {
			return err
		}
		for _, q := range queues[done:] {
			found(q, nil, err)
		}
	}
	return nil
}

func (copier Copier[C]) byText(t *kb.Txn, changes []belief.Change) (map[string]copied[C], error) {
	return kb.Ask(t.Ctx, t.View(), func(r *kb.Reader) (map[string]copied[C], error) {
		all := make(map[string]copied[C], len(changes))
		for i := 0; i < len(changes) && r.Runner.Spend(16); i++ {
			c := changes[i]
			all[r.Beliefs.Text(c.Node)] = copied[C]{belief.Change{Was: c.Was, Is: c.Is, WasClass: c.WasClass, Class: c.Class}, copier(r, c)}
		}
		return all, nil
	})
}

// observeContexts returns the deliveries of a transaction to the queues of contexts.
func (f *Feed[C]) observeContexts(t *kb.Txn) (all []delivery[C], _ error) {
	var affected []*Queue[C]
	set := &t.Engine.Beliefs.Premises.Contexts
	for _, q := range f.queues {
		switch {
		case q.context == "":
		case q.before == nil:
			all = append(all, delivery[C]{to: q, end: q.failure})
		case t.EditsRoot() || set.Edited() && (!set.Has(q.context) || !slices.Equal(set.Difference(q.context), q.before.premises)):
			affected = append(affected, q)
		default:
			q.after = &departures[C]{t.Number, q.before.premises, q.before.byText}
		}
	}
	err := f.depart(t, t.Number, affected, func(q *Queue[C], d *departures[C], err error) {
		if q.after = d; err != nil {
			all = append(all, delivery[C]{to: q, end: err})
		}
	})
	for i := 0; i < len(affected) && err == nil; i++ {
		if q := affected[i]; q.after != nil {
			var d delivery[C]
			d, err = f.net(t, q)
			all = append(all, d)
		}
	}
	return all, err
}

// net works out the changes of a context from the root's, and from its departures before and after them.
func (f *Feed[C]) net(t *kb.Txn, q *Queue[C]) (delivery[C], error) {
	before, after := q.before.byText, q.after.byText
	room, _ := q.space()
	changes, fit, err := matching(t, q.patterns, room+min(len(before)+len(after), noLimit-room))
	if err != nil || !fit {
		return delivery[C]{to: q, end: ErrLagged}, err
	}
	root, err := f.byText(t, changes)
	net := map[string]C{}
	for _, some := range [...]map[string]copied[C]{root, before, after} {
		for text, c := range some {
			// Outside the root's changes, the root stands where any departure starts.
			now := belief.Change{Was: c.Was, WasClass: c.WasClass, Is: c.Was, Class: c.WasClass}
			if r, ok := root[text]; ok {
				now = r.Change
			}
			if d, ok := before[text]; ok {
				now.Was, now.WasClass = d.Is, d.Class
			}
			if d, ok := after[text]; ok {
				now.Is, now.Class = d.Is, d.Class
			}
			if now.Was != now.Is || now.WasClass != now.Class {
				net[text] = f.Restate(c.copy, now)
			}
		}
	}
	return delivery[C]{to: q, changes: seq.Map(slices.Sorted(maps.Keys(net)), func(text string) C { return net[text] })}, err
}
