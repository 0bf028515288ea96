package doubt

import (
	"slices"
	"sync/atomic"
)

// The marks and the supposed rows are each a sheet: either whole, or a layer over another sheet. They are
// not layered as the engines are. A layer's may be whole, if it has had to work them out afresh, and there
// may be one more between it and the engine below, made by a reader. So each sheet records what it lies
// over and which version that was, and one is folded into another only if the versions agree.

// A version names what a sheet holds, down to the numbers of its rows. A copy has the version of its
// original, and no sheet that has been committed has the zero one.
type version struct{ sheet, changes uint64 }

var sheets atomic.Uint64

// A lineage says where a sheet has come from.
type lineage[S any] struct {
	under     *S      // nil if it is whole
	now, base version // its own, and that of under when it was laid
	last      version // the last that it has made up
}

// changed gives the sheet a version that no other has.
func (l *lineage[S]) changed() {
	if l.last.sheet == 0 {
		l.last.sheet = sheets.Add(1)
	}
	l.last.changes++
	l.now = l.last
}

func (l *lineage[S]) layOver(under *S, v version) { l.under, l.now, l.base = under, v, v }

type sheet[S any] interface {
	*S
	History() *lineage[S]

	// Over makes the sheet an empty layer over another.
	Over(under *S)

	// Absorb gives the sheet what another holds itself. It must equal what that lies over, or be new if that is whole.
	Absorb(from *S)
}

// likeness returns a sheet that equals from, or nil if one that from needs has changed. If from has grown out of
// own, that is own, at the cost of the difference. Otherwise it is a new one, which lies over below or a sheet
// under that if it can. Both own and below may be nil.
func likeness[S any, P sheet[S]](from, own, below P, empty func() P) P {
	var steps []P
	to, at := P(nil), from
	for want := from.History().now; to == nil; {
		switch shared := withVersion(below, want); {
		case own != nil && own.History().now == want:
			to = own
		case shared != nil:
			to = empty()
			to.Over(shared)
		case at == nil:
			to = empty()
		case at.History().now != want:
			return nil
		default:
			steps = append(steps, at)
			at, want = at.History().under, at.History().base
		}
	}
	for _, step := range slices.Backward(steps) {
		to.Absorb(step)
		to.History().now = step.History().now
	}
	return to
}

// withVersion returns s or the sheet under it that has a version, or nil.
func withVersion[S any, P sheet[S]](s P, v version) P {
	for s != nil && s.History().now != v {
		s = s.History().under
	}
	return s
}
