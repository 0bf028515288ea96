package settle

import (
	"errors"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
	"github.com/tms/tms/nogood"
)

// A Sandbox is an engine for trials, which is thrown away afterwards. A trial is a transaction whose premises may be inconsistent.
// Rules that run in both directions can compute from a contradiction without end, so it stops at the first round that has a conflict.
type Sandbox struct{ *Engine }

// SandboxOver returns one that is a layer over e, and may commit. Unless it is to be asked about doubt, it keeps none up.
func SandboxOver(e *Engine, doubting bool) Sandbox {
	b := e.Copy(nil)
	if b.Lay(e); !doubting {
		b.doubts.Forgo()
	}
	return Sandbox{b}
}

// SandboxLike returns one that has the limits, functions and sources of e, and no premise.
func SandboxLike(e *Engine) Sandbox {
	b := assemble(e.Program.Blank(), e.threads)
	b.sources.Over(&e.sources, e.sources.Len())
	return Sandbox{b}
}

var errHalted = errors.New("a conflict has ended the trial")

// Try is [Engine.Settle] for a trial, and returns some of the conflicts that matter, if there are any. It must then be
// rolled back. Until then their members can be read, and all that those rest on, but other beliefs may be unsettled.
func (e Sandbox) Try(matters func(belief.Nogood) bool) (conflicts []belief.Nogood, _ error) {
	keep := func(n belief.Nogood) bool {
		if matters(n) {
			conflicts = append(conflicts, n)
		}
		return len(conflicts) > 0
	}
	e.lookout = &nogood.Lookout{Finder: e.nogoods, Final: e.chainer.Agenda.Final, Matters: keep}
	err := e.Settle()
	if e.lookout = nil; errors.Is(err, errHalted) {
		return conflicts, nil
	} else if err != nil || e.counts.Nogoods == 0 {
		return nil, err
	}
	isConflict := func(n belief.Nogood) bool { return n.Class(e.Program) == jtms.Monotonic && matters(n) }
	return slices.Collect(seq.Filter(nogood.Standing(e.Program), isConflict)), nil
}

// halts stops a trial if its last task has made a conflict that matters.
func (e Sandbox) halts() bool {
	if e.lookout.Look() {
		e.writer.Stop(errHalted)
	}
	return e.writer.Err() != nil
}
