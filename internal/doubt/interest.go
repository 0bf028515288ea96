package doubt

import (
	"slices"
	"sync/atomic"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
)

// interest is what readers have asked of an engine, its copies and its layers, which all share one. A layer has
// that worked out below it before its transaction, so that no later one has to. It steers work and changes no
// answer, so it does not matter that two layers may give one number to different relations. Anyone may use it.
type interest struct {
	tracked atomic.Bool                        // some doubts have been built
	watched atomic.Pointer[[]relation.TableID] // the relations that the guards of queries have read
}

func (in *interest) ids() []relation.TableID {
	if ids := in.watched.Load(); ids != nil {
		return *ids
	}
	return nil
}

// note may lose to another that is made at the same time. A reader then makes it again.
func (in *interest) note(relations []*chain.Relation) {
	ids := slices.Concat(in.ids(), seq.Map(relations, (*chain.Relation).ID))
	slices.Sort(ids)
	in.watched.Store(new(slices.Compact(ids)))
}

// forget is also for work that has been stopped, so that not every transaction tries it again.
func (in *interest) forget() {
	in.tracked.Store(false)
	in.watched.Store(nil)
}

// missing returns those of a program's relations that have been asked about, and that s, which may be nil, does not watch.
func (in *interest) missing(p *chain.Program, s *supposed) []*chain.Relation {
	ids := seq.Where(in.ids(), func(id relation.TableID) bool { return s == nil || !s.isWatched(id) })
	if len(ids) == 0 {
		return nil
	}
	return slices.Collect(seq.Filter(p.Relations(), func(rel *chain.Relation) bool {
		return rel.Role == chain.Sentences && slices.Contains(ids, rel.ID())
	}))
}
