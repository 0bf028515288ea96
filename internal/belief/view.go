package belief

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/doubt"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/least"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/jtms"
)

// View is one reader's use of a base. Once its runner has been stopped, by its context or by a
// limit, every search ends early and what it found is incomplete: check Err before believing it.
type View struct {
	*Base
	*join.Runner // whose Values overlay the interned ones with those that only this reader knows

	key []byte
}

// NewView returns a view for one goroutine. Begin readies it for each use.
func (b *Base) NewView() *View { return &View{Base: b, Runner: b.program.NewReader()} }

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

func status(class, barred jtms.Class, s doubt.Status) Status {
	switch {
	case barred != jtms.Out:
		return Defeated
	case class == jtms.Out:
		return Absent
	}
	return [...]Status{doubt.Firm: Firm, doubt.Doubtful: Doubtful, doubt.Contested: Contested}[s]
}

// Status returns the status of a node. If the view is stopped while the doubts are first built, it returns Absent.
func (v *View) Status(n jtms.Node) Status {
	class, s := v.net.Class(n), doubt.Firm
	if class != jtms.Out && v.counts.Troubled() {
		if v.Doubts() == nil {
			return Absent
		}
		s = v.doubts.Status(n)
	}
	return status(class, v.net.Barred(n), s)
}

// Doubts returns the doubts. It returns nil if every belief is firm, or if the view is stopped while they are first built.
func (v *View) Doubts() *doubt.Doubts {
	if !v.counts.Troubled() || v.doubts.Ensure(v.Runner) != nil {
		return nil
	}
	return v.doubts
}

// Trace returns a shortest path from a tie or a failure to a doubtful belief. It returns false only if the view is stopped.
func (v *View) Trace(n jtms.Node) (doubt.Path, bool) { return v.doubts.Trace(v.Runner, n) }

// Defeated yields every defeated sentence.
func (v *View) Defeated() iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		left := v.counts.Defeated
		for n := range v.Sentences() {
			if left == 0 || !v.Spend(1) {
				return
			}
			if v.Barred(n) == jtms.Out {
				continue
			}
			left--
			if !yield(n) {
				return
			}
		}
	}
}

// Matching yields the believed and defeated sentences that fit a pattern.
func (v *View) Matching(p Pattern) iter.Seq[jtms.Node] {
	return func(yield func(jtms.Node) bool) {
		for n := range v.like(p) {
			if !v.Spend(1) || v.isHeld(n) && !yield(n) {
				return
			}
		}
	}
}

// Occurs reports whether there is any.
func (v *View) Occurs(p Pattern) bool { return Any(v.Matching(p)) }

// Key returns the printed sentences of some nodes, to order by, with only the start of a very large value.
// No other sentences have the same. It is good until the next call.
func (v *View) Key(nodes ...jtms.Node) []byte {
	v.key = v.key[:0]
	for _, n := range nodes {
		v.key = printer(abridge.AppendKey).literal(v.key, v.Interned, new(v.Literal(n)))
	}
	return v.key
}

// First returns the first k of some nodes, by their printed sentences.
func (v *View) First(k int, nodes iter.Seq[jtms.Node]) *least.List[jtms.Node] {
	first := least.New[jtms.Node](k)
	for n := range nodes {
		first.Offer(v.Key(n), n)
	}
	return first
}

// FirstMatches is [View.First] for the sentences of some matches, which it copies.
func (v *View) FirstMatches(k int, matches iter.Seq[[]jtms.Node]) *least.List[[]jtms.Node] {
	first := least.New[[]jtms.Node](k)
	for nodes := range matches {
		if kept := first.Offer(v.Key(nodes...), nil); kept != nil {
			*kept = slices.Clone(nodes)
		}
	}
	return first
}

// Sorted returns some nodes in the order of their printed sentences.
func (v *View) Sorted(nodes []jtms.Node) []jtms.Node {
	return v.First(len(nodes), slices.Values(nodes)).Sorted()
}

// Any reports whether a sequence yields anything.
func Any[T any](things iter.Seq[T]) bool {
	for range things {
		return true
	}
	return false
}
