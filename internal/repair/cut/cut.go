// Package cut finds what would have to be edited for a belief to go, or for a sentence to come.
//
// A cut is a set of edits of which at least one is needed, whatever else is edited. It is found by two walks that
// call each other. The fall of a belief takes the fall of something in its support, a new match of one of its guards,
// or one of a nogood that could defeat it. The rise of a pattern, which is an instance that comes to some class, takes
// the telling of one, the fall of what defeats or blocks one, or a new match of a rule. A new match agrees with the
// beliefs up to some item, in any order of the items, and there has a rise. Everything is visited once, since a
// cycle cannot start itself. The cost is the proofs and the partial matches that this meets.
//
// Where that is too much, or where doubt could make a difference, the cut is a cone: all that the rules connect to
// the sentence, whatever is believed.
//
// A [Finder] is for one goroutine, while the engine does not change.
package cut

import (
	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A Cut is edits of which one is needed. Its patterns are plain, and good while the engine does not change.
type Cut struct {
	Retract []belief.Pattern  // the retraction or weakening of a fact that fits one of these
	Tell    []belief.Pattern  // the telling or strengthening of one
	Rules   []*belief.Premise // the retraction of a written rule or nogood
	AnyRule bool              // any edit of a rule, a nogood or a declaration

	Work int // the beliefs that were visited
}

// A Finder finds cuts. If its view is stopped, they may lack something.
type Finder struct {
	*belief.View
	probe    *belief.Prober
	editable func(belief.Pattern) bool
	sorts    map[predicate]*sort

	fallen []uint64        // a bit for each node that the current walk has met
	leads  []belief.Clause // for guesses
	key    []byte
}

type predicate struct {
	name   value.ID
	denied bool
	arity  int
}

// A sort is what is known of all the sentences of a predicate.
type sort struct {
	editable    bool
	declaration bool
	derived     bool // some rule or declaration could conclude one
}

// New returns a finder whose cuts leave out the facts of predicates that are not editable.
func New(v *belief.View, editable func(belief.Pattern) bool) *Finder {
	return &Finder{View: v, probe: v.Prober(), editable: editable, sorts: map[predicate]*sort{}}
}

func (f *Finder) sortOf(p belief.Pattern) *sort {
	key := predicate{p.Name, p.Denied, len(p.Args)}
	s := f.sorts[key]
	if s == nil {
		all := p.Open(len(p.Args))
		_, steps := f.Heritage(all)
		s = &sort{f.editable(all), rule.DeclarationOf(f.Values.String(p.Name)) != rule.NoDeclaration, steps != nil || belief.Any(f.probe.Concluding(belief.True, all, jtms.Default))}
		f.sorts[key] = s
	}
	return s
}

// fixed reports whether no edit can add a sentence of a pattern's predicate.
func (f *Finder) fixed(p belief.Pattern) bool {
	s := f.sortOf(p)
	return !s.editable && !s.derived
}

// Ending returns a cut for the fall of one of some beliefs, or of the nogood or rule that has them, which may be nil.
func (f *Finder) Ending(by *belief.Premise, nodes ...jtms.Node) Cut {
	w := f.start()
	w.fall(nodes...)
	if by != nil {
		w.premise(by)
	}
	return w.finish(seq.Map(nodes, f.Literal)...)
}

// Giving returns a cut for a sentence that is not believed to be believed.
func (f *Finder) Giving(goal belief.Pattern) Cut {
	w := f.start()
	w.rise(goal, jtms.Default)
	for c := range f.probe.Concluding(belief.True, goal, jtms.Default) {
		f.leads = append(f.leads, c)
	}
	return w.finish(goal)
}

// Swaying returns a cut for a firm belief to cease to be firm, or for a doubtful one to cease to be doubtful.
func (f *Finder) Swaying(n jtms.Node) Cut {
	w := f.start()
	w.wary = true
	w.fall(n)
	return w.finish(f.Literal(n))
}

// A set is of plain patterns.
type set map[string]bool

// add reports whether a pattern is new to a set, with some bytes before it.
func (f *Finder) add(s set, p belief.Pattern, prefix ...byte) bool {
	if f.key = p.AppendKey(append(f.key[:0], prefix...)); s[string(f.key)] {
		return false
	}
	s[string(f.key)] = true
	return true
}

// denial returns the pattern of the denials of some atoms.
func denial(p belief.Pattern) belief.Pattern {
	p.Denied = true
	return p
}

// keyOf returns the pattern of the rivals of one that has best values, and any other as it is.
func (f *Finder) keyOf(p belief.Pattern) belief.Pattern {
	if f.Best(p) != nil {
		return p.With(len(p.Args)-1, value.None)
	}
	return p
}
