package settle

import (
	"context"
	"iter"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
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

func (e *Engine) state() doubt.State {
	return doubt.State{Troubled: e.counts.Nogoods+e.counts.Failures > 0, Defeats: e.counts.Defeated > 0, Pending: e.settled}
}

// Doubts returns the doubts, for a reader's questions. It returns nil if every belief is firm,
// or if r is stopped while they are first built, and then r has the error.
func (e *Engine) Doubts(r *join.Runner) *doubt.Doubts {
	if !e.state().Troubled || e.doubts.Ensure(r) != nil {
		return nil
	}
	return e.doubts
}

// Status returns the status of a node. Readers may call it. If r is stopped while
// the doubts are first built, it returns Absent, and r has the error.
func (e *Engine) Status(r *join.Runner, n jtms.Node) Status {
	s := doubt.Firm
	if e.net.Class(n) != jtms.Out && e.state().Troubled {
		if e.doubts.Ensure(r) != nil {
			return Absent
		}
		s = e.doubts.Status(n)
	}
	return status(e.net.Class(n), e.net.Barred(n), s)
}

func status(class, barred jtms.Class, s doubt.Status) Status {
	switch {
	case barred != jtms.Out:
		return Defeated
	case class == jtms.Out:
		return Absent
	}
	return [...]Status{doubt.Firm: Firm, doubt.Doubtful: Doubtful, doubt.Contested: Contested}[s]
}

// Witness returns a support that makes the firm belief n firm. It is the stored one
// unless that rests on something in doubt. It is for after [Engine.Status] has called n firm.
func (e *Engine) Witness(n jtms.Node) jtms.Support { return e.doubts.Witness(n) }

// TrackDoubt builds the doubts, which [Engine.Changes] needs from before its
// transaction. It is for the writer, between transactions.
func (e *Engine) TrackDoubt(ctx context.Context) error {
	e.writer.Begin(ctx)
	return e.doubts.Ensure(e.writer)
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
		tracked := e.doubts.Tracked()
		marked := func(n jtms.Node) doubt.Status {
			if tracked {
				return e.doubts.Status(n)
			}
			return doubt.Firm
		}
		report := func(n jtms.Node, class, barred jtms.Class, was doubt.Status) bool {
			rel, _ := e.Program.Locate(n)
			c := Change{n, rel, status(class, barred, was), status(e.net.Class(n), e.net.Barred(n), marked(n)), class, e.net.Class(n)}
			hidden := rel.Role != chain.Sentences && rel.Role != chain.Nogoods && rel.Role != chain.Failures
			return hidden || c.Was == c.Is && (c.WasClass == c.Class || rel.Role != chain.Sentences) || yield(c)
		}
		var remarked map[jtms.Node]doubt.Status
		for n, was := range e.doubts.Changes() {
			if remarked == nil {
				remarked = map[jtms.Node]doubt.Status{}
			}
			remarked[n] = was
		}
		for old := range e.net.Changes() {
			was, ok := remarked[old.Node]
			if delete(remarked, old.Node); !ok {
				was = marked(old.Node)
			}
			if !report(old.Node, old.Class, old.Barred, was) {
				return
			}
		}
		for n, was := range e.doubts.Changes() {
			if _, left := remarked[n]; left && !report(n, e.net.Class(n), e.net.Barred(n), was) {
				return
			}
		}
	}
}
