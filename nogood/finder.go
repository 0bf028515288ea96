// Package nogood discovers the sets of sentences that cannot all hold: an atom and
// its denial, and the matches of written and declared nogoods. All of them are
// compiled rules, which it joins in three directions:
//
//   - from a candidate, for stronger beliefs that defeat it: [Finder.Defeats]
//   - from a newly stronger belief, for weaker ones that it defeats: [Finder.Challenge]
//   - forwards, after every stratum, for the nogoods that stand: [Standing]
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

// NewFinder returns a finder that joins with the program's writer.
func NewFinder(p *chain.Program, writer *join.Runner) *Finder {
	return &Finder{p: p, runner: writer, weakest: jtms.Monotonic}
}
