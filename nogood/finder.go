// Package nogood discovers the sets of sentences that cannot all hold: an atom and
// its denial, and the matches of written and declared nogoods. All of them are
// compiled rules, which are joined in three directions:
//
//   - from a candidate, for stronger beliefs that defeat it: [Finder.Defeats]
//   - from a newly stronger belief, for weaker ones that it defeats: [Finder.Challenge]
//   - forwards, by the chainer after the last stratum, for the nogoods that stand: [Standing] lists those
//
// A [Finder] is for one goroutine at a time. The functions that list and count change no belief, so
// readers may call them together, each with its own runner and [Lookup].
// The package's API is for the engine's other packages, and may change.
package nogood

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
)

// Finder finds defeats for the writer of one program.
type Finder struct {
	p      *chain.Program
	runner *join.Runner

	weakest jtms.Class // no sentence has ever been believed more weakly
	threats []threats  // by relation
	crowded map[crowdedKey]jtms.Node
}

// Follow is for a finder whose program has been given the beliefs of another's.
func (f *Finder) Follow(other *Finder) { f.weakest = other.weakest }

// NewFinder returns a finder that joins with the program's writer.
func NewFinder(p *chain.Program, writer *join.Runner) *Finder {
	return &Finder{p: p, runner: writer, weakest: jtms.Monotonic}
}
