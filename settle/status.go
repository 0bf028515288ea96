package settle

import (
	"context"
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/value"
	"github.com/tms/tms/jtms"
)

// Status is what the engine holds of a sentence. Telling why one is absent takes a search.
type Status uint8

// The statuses. From Contested on, the sentence is believed.
const (
	Absent Status = iota
	Defeated
	Contested
	Doubtful
	Firm
)

// Find returns the node of a ground sentence, or None. Readers may call it.
func (e *Engine) Find(denied bool, atom *edn.Value) jtms.Node {
	p := e.Program
	rel := p.FindRelation(p.Values.Lookup(&atom.Items[0]), len(atom.Items)-1, denied)
	if rel == nil {
		return jtms.None
	}
	args := make([]value.ID, 0, 8)
	for i := range rel.Arity() {
		if args = append(args, p.Values.Lookup(&atom.Items[i+1])); args[i] == value.None {
			return jtms.None
		}
	}
	if row, ok := rel.Find(args); ok {
		return rel.Node(row)
	}
	return jtms.None
}

// Status returns the status of a node. Readers may call it. If r is stopped while
// the marks of doubt are first built, it returns Absent, and r has the error.
func (e *Engine) Status(r *chain.Runner, n jtms.Node) Status {
	mark := clean
	if e.net.Class(n) != jtms.Out && e.counts.Nogoods+e.counts.Failures > 0 {
		if e.doubts.ensure(r) != nil {
			return Absent
		}
		mark = e.doubts.marks.Class(n)
	}
	return status(e.net.Class(n), e.net.Barred(n), mark)
}

func status(class, barred, mark jtms.Class) Status {
	switch {
	case barred != jtms.Out:
		return Defeated
	case class == jtms.Out:
		return Absent
	case mark == contested:
		return Contested
	case mark == doubtful:
		return Doubtful
	}
	return Firm
}

// Witness returns a support that makes the firm belief n firm. It is the stored one
// unless that rests on something in doubt. Witnesses, followed down, never form a
// cycle. It is for after [Engine.Status] has called n firm.
func (e *Engine) Witness(n jtms.Node) jtms.Support {
	if e.doubts.built.Load() && e.doubts.marks.Class(n) == witnessed {
		return e.doubts.marks.Support(n)
	}
	return e.net.Support(n)
}

// Shaken returns what standing failures put in doubt. It is for after [Engine.Status] has found a doubt.
func (e *Engine) Shaken() chain.Shaken { return e.doubts.shaken }

// TrackDoubt builds the marks of doubt, which [Engine.Changes] needs from before its
// transaction. It is for the writer, between transactions.
func (e *Engine) TrackDoubt(ctx context.Context) error {
	e.writer.Begin(ctx)
	return e.doubts.ensure(e.writer)
}

// Change is a node whose status or class a transaction has changed.
type Change struct {
	Node            jtms.Node
	Relation        *chain.Relation
	Was, Is         Status
	WasClass, Class jtms.Class
}

// Changes yields the net changes of a transaction that has settled and not yet ended,
// to sentences, nogoods and failed matches, in no particular order. Without
// [Engine.TrackDoubt] before the transaction, it takes every belief for firm.
func (e *Engine) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		marks := &e.doubts.marks
		if e.doubts.unsaved {
			marks = new(jtms.Network)
		}
		report := func(n jtms.Node, class, barred, mark jtms.Class) bool {
			rel, _ := e.Program.Locate(n)
			c := Change{n, rel, status(class, barred, mark), status(e.net.Class(n), e.net.Barred(n), marks.Class(n)), class, e.net.Class(n)}
			hidden := rel.Role != chain.Sentences && rel.Role != chain.Nogoods && rel.Role != chain.Failures
			return hidden || c.Was == c.Is && (c.WasClass == c.Class || rel.Role != chain.Sentences) || yield(c)
		}
		var remarked map[jtms.Node]jtms.Class
		if marks.Changed() > 0 {
			remarked = map[jtms.Node]jtms.Class{}
		}
		for old := range marks.Changes() {
			if old.Class != marks.Class(old.Node) {
				remarked[old.Node] = old.Class
			}
		}
		for old := range e.net.Changes() {
			mark, ok := remarked[old.Node]
			if delete(remarked, old.Node); !ok {
				mark = marks.Class(old.Node)
			}
			if !report(old.Node, old.Class, old.Barred, mark) {
				return
			}
		}
		for old := range marks.Changes() {
			n := old.Node
			if _, left := remarked[n]; left && !report(n, e.net.Class(n), e.net.Barred(n), old.Class) {
				return
			}
		}
	}
}
