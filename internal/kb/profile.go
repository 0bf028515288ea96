package kb

import (
	"sync/atomic"
	"time"

	"github.com/tms/tms/profile"
	"github.com/tms/tms/settle"
)

// A recentProfile is the latest report that [Base.RecentProfile] has had made.
type recentProfile struct {
	report atomic.Pointer[profile.Report]
	due    atomic.Bool // a goroutine waits for the turn, to make the next
}

// briefTurn is long enough for a small write to end, so that a stream of those does not leave every report stale.
const briefTurn = 500 * time.Microsecond

// RecentProfile reports the profiler's run, which only whoever has the turn may read. If that is taken for long,
// it returns the report before, and has the next one made when the turn ends.
func (k *Base) RecentProfile() *profile.Report {
	r := &k.recent
	refresh := func(e *settle.Engine) { r.report.Store(e.Profile()) }
	if k.turn.TryTake() {
		defer k.turn.End()
		refresh(k.head.Load().Engine)
	} else if !r.due.Swap(true) {
		made := make(chan struct{})
		go func() {
			defer close(made)
			k.Between(func(e *settle.Engine) { refresh(e); r.due.Store(false) })
		}()
		select {
		case <-made:
		case <-time.After(briefTurn):
		}
	}
	return r.report.Load()
}

// Beside returns a branch of the profiler's run that has been resumed, for work that is not to wait
// for another's transaction. It returns nil if the profiler is off, or the base is not shared.
func (k *Base) Beside() *profile.Branch {
	run := k.run.Load()
	if run == nil || !k.isShared() {
		return nil
	}
	b := run.Branch(nil)
	b.Resume()
	return b
}
