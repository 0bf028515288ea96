// Package nogood discovers the sets of sentences that cannot all hold: an atom and
// its denial, and the matches of written and declared nogoods. All of them are
// rules that package chain compiles and joins, in three directions:
//
//   - from a candidate, for stronger beliefs that defeat it: [Finder.Defeats]
//   - from a newly stronger belief, for weaker ones that it defeats: [Finder.Challenge]
//   - forwards, after every stratum, for the nogoods that stand: [Standing]
package nogood

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/jtms"
)

// Finder finds defeats for the writer of one program.
type Finder struct {
	p      *chain.Program
	runner *chain.Runner

	weakest jtms.Class // no sentence has ever been believed more weakly
	threats []threats  // by relation
	crowded map[crowdedKey]jtms.Node
}

// NewFinder returns a finder that joins with the program's writer.
func NewFinder(p *chain.Program, writer *chain.Runner) *Finder {
	return &Finder{p: p, runner: writer, weakest: jtms.Monotonic}
}

// Instantiate adds the nogood, if any, that a declaration gives one relation of its subject's atoms.
func (f *Finder) Instantiate(pr *chain.Premise, rel *chain.Relation) {
	of := func(vars ...int) chain.Member { return chain.Member{Relation: rel, Vars: vars} }
	switch arity := rel.Arity(); {
	case pr.Declaration == rule.Disjoint:
		f.exclude(pr, rel, f.p.Relation(pr.Object, arity, false))
	case pr.Declaration == rule.Functional && arity > 0:
		f.p.AddTie(pr, rel)
	case arity != 2:
	case pr.Declaration == rule.Irreflexive:
		f.p.AddClash(pr, 1, of(0, 0))
	case pr.Declaration == rule.Asymmetric:
		f.p.AddClash(pr, 2, of(0, 1), of(1, 0))
	case pr.Declaration == rule.AntiTransitive:
		f.p.AddClash(pr, 3, of(0, 1), of(1, 2), of(0, 2))
	}
}

// Pair adds the nogood between a new relation and its opposite, if that came first.
func (f *Finder) Pair(rel *chain.Relation) {
	if opposite := rel.Predicate.Relation(rel.Arity(), !rel.Denied); opposite != nil && !opposite.Bare() {
		f.exclude(f.p.Negation, rel, opposite)
	}
}

// exclude keeps two relations from sharing a row.
func (f *Finder) exclude(pr *chain.Premise, a, b *chain.Relation) {
	vars := make([]int, a.Arity())
	for i := range vars {
		vars[i] = i
	}
	f.p.AddClash(pr, len(vars), chain.Member{Relation: a, Vars: vars}, chain.Member{Relation: b, Vars: vars})
}
