// Package tuning holds the engine's thresholds, and a switch for each optimisation. Neither
// changes a belief: they decide only how much work it takes, and which of its proofs is stored.
// The thresholds are constants, and goroutines may share a [Switches].
package tuning

import "sync/atomic"

// Optimisation is one of the optimisations, or a set of them.
type Optimisation uint32

// The optimisations. docs/performance.md has what each earns.
const (
	SemiJoinCache       Optimisation = 1 << iota // filter a crowded probe once for all the matches that share its key
	SplitClosures                                // finish a closure for a few values of a carried column at a time
	Reclustering                                 // rebuild a relation's set around the column by which rows arrive
	PrefetchSupports                             // load the memory that the next searches for a support will read
	LateFreeing                                  // free a row one commit after it loses its support
	SiblingRoutes                                // index a rule under the constants of another of its literals
	ForecastMidway                               // forecast a withdrawal that has grown large
	ForecastSuspects                             // forecast before one that begins with many suspects
	RestartWhileFinding                          // stop finding suspects once there are enough for a restart

	All Optimisation = 1<<iota - 1
)

// Switches turns optimisations off, and records those that have had work to do. The zero value
// has all of them on. Any goroutine may call its methods, but Off must be set before the first.
type Switches struct {
	Off   Optimisation
	fired atomic.Uint32
}

// Use reports whether an optimisation is on. Call it last, when nothing else stands in its way.
func (s *Switches) Use(o Optimisation) bool {
	if s.Off&o != 0 {
		return false
	}
	if s.Fired()&o == 0 {
		s.fired.Or(uint32(o))
	}
	return true
}

// Fired returns the optimisations that have been used.
func (s *Switches) Fired() Optimisation { return Optimisation(s.fired.Load()) }
