package kb

import (
	"cmp"
	"errors"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/tms/tms/internal/check/audit"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/premise/ledger"
	"github.com/tms/tms/internal/rwlock"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/settle"
)

// A State is an engine with its sources. It may be a layer over another state.
//
// Three things keep a state still: a reader inside its gate, a hold, and a layer above it that something keeps still.
type State struct {
	Engine  *settle.Engine
	Ledger  *ledger.Ledger
	Auditor *audit.Auditor // may be another state's too
	Version uint64         // transactions committed

	recalled    *premise.Directory // the last that the auditor was told of
	ownsAuditor bool

	under      *State // nil unless it is a layer
	bottom     *State // the lowest below it, or itself
	generation uint64 // changes whenever its data may have
	taken      bool   // another state has taken over its data
	laidAt     uint64 // the generation of under

	former   weak.Pointer[State] // to itself, once the head has left it behind
	holds    atomic.Int32
	contexts atomic.Pointer[family]    // those that have been settled over it, as it is now
	gate     *rwlock.Gate              // nil until it has been the head
	spares   []spare                   // by stripe of the gate
	idle     [2]atomic.Pointer[Reader] // the same for those who read it under a hold
	size     atomic.Int64              // what it holds itself, in rows, as last weighed
}

func newState(e *settle.Engine) *State {
	s := &State{Engine: e, Ledger: ledger.New(e)}
	s.bottom = s
	return s
}

// RestsOn reports whether s is a layer over another state as that is now. The caller must keep that still.
func (s *State) RestsOn(under *State) bool { return s.under == under && s.laidAt == under.generation }

// Bytes estimates the memory that s holds itself, as of when it was last kept or left behind.
func (s *State) Bytes() int64 { return s.size.Load() * tuning.RowBytes }

// weigh returns what s holds itself, in rows. It is for its writer.
func (s *State) weigh() int {
	size := s.Engine.Size() + s.Ledger.Size()
	s.size.Store(int64(size))
	return size
}

// lay makes s, which nobody reads, an empty layer over another state.
func (s *State) lay(under *State) {
	s.Engine.Lay(under.Engine)
	s.Ledger.Lay(under.Ledger)
	s.under, s.bottom, s.laidAt = under, under.bottom, under.generation
	s.follow(under)
	clear(s.spares) // their queries may hold values that are gone
	clear(s.idle[:])
}

// absorb gives s the data of some states, lowest first, as [settle.Engine.Absorb] does.
func (s *State) absorb(levels ...*State) {
	for _, from := range levels {
		s.Engine.Absorb(from.Engine)
		s.Ledger.Absorb(from.Ledger)
		s.follow(from)
	}
}

func (s *State) follow(other *State) {
	s.Auditor, s.ownsAuditor, s.recalled, s.Version = other.Auditor, false, other.recalled, other.Version
	s.changed()
}

// above returns the states that lie between s and one below it, lowest first, with s but without that one, which may be nil.
func (s *State) above(floor *State) (levels []*State) {
	for ; s != floor && s != nil; s = s.under {
		levels = append(levels, s)
	}
	slices.Reverse(levels)
	return levels
}

// reaches reports whether another state is s, or is below it.
func (s *State) reaches(other *State) bool {
	return s == other || s.under != nil && s.under.reaches(other)
}

// Apart returns the states of which s or another is made, but not both. The caller must keep the two still.
func (s *State) Apart(other *State) []*State {
	floor := s
	for floor != nil && !other.reaches(floor) {
		floor = floor.under
	}
	return append(s.above(floor), other.above(floor)...)
}

// flat returns a copy of s that shares nothing with it.
func (s *State) flat() *State {
	c := newState(s.Engine.Copy(nil))
	c.absorb(s.above(nil)...)
	return c
}

// withRulesOf returns s, or else a state that takes its place and has the rules of one above it.
// It changes nothing, but once the result does, s must not be used.
func (s *State) withRulesOf(above *State) *State {
	if s.Engine.Alike(above.Engine) {
		return s
	}
	c := newState(above.Engine.Copy(s.Engine))
	c.Ledger.Take(s.Ledger)
	if c.follow(s); s.under != nil {
		c.under, c.bottom, c.laidAt = s.under, s.bottom, s.laidAt
	}
	return c
}

func (s *State) held() bool { return s.holds.Load() > 0 }

// unused reports whether nobody reads or holds s. Unless it is the head, nobody can start to.
func (s *State) unused() bool { return (s.gate == nil || s.gate.Empty()) && !s.held() }

// close keeps readers out of s until its gate is opened, if it has no holds and they soon leave.
func (s *State) close() bool {
	if s.held() || !s.gate.Close(tuning.ReadersPatience, s.held) {
		return false
	} else if s.held() {
		s.gate.Open()
		return false
	}
	return true
}

// auditor returns the auditor for changing.
func (s *State) auditor() *audit.Auditor {
	if !s.ownsAuditor {
		s.Auditor, s.ownsAuditor = s.Auditor.Copy(), true
	}
	return s.Auditor
}

func (s *State) position(p settle.Place) fault.Position {
	if p.Line == 0 {
		return fault.Position{}
	}
	return fault.At(s.Engine.SourceName(p.Source), p.Pos)
}

// placed returns an error of the engine, if any, as a refusal or a stop that names its sources.
func (s *State) placed(err error) error {
	if err == nil {
		return nil
	}
	var found fault.List
	if cycles, ok := errors.AsType[*settle.CycleError](err); ok {
		for _, f := range cycles.Faults {
			found.Add(s.position(f.Place), f.Message)
		}
	} else if misfits, ok := errors.AsType[*conform.Error](err); ok {
		for _, f := range misfits.Faults {
			found.Add(fault.At(s.Engine.SourceName(f.Source), f.Pos), f.Message)
		}
	} else if stop, ok := errors.AsType[*settle.StopError](err); ok {
		return &fault.StopError{Err: stop.Cause, Position: s.position(stop.Place), Rule: stop.Rule, Latest: stop.Latest}
	}
	return cmp.Or[error](found.Err(), &fault.StopError{Err: err})
}
