package request

import (
	"context"

	"github.com/tms/tms"
)

// Where says which premises a question is about: those of a moment, then those of a context at that
// moment, and then some edits to what that context has. The zero value is the root as it stands.
type Where struct {
	At      *tms.Moment // nil for now
	Context string      // "" for the root
	Edits   []tms.Edit  // that are not kept
}

// A Scene is the view that a [Where] leads to. Close it when the last answer has been written.
type Scene struct {
	tms.View
	Warnings []tms.Warning // of the edits

	held []*tms.Snapshot
}

// Open returns the view of w in an engine. With no moment and no edits it follows the engine, and holds nothing.
// It refuses a context that no premise names with [tms.ErrNoSuchContext], and a moment that
// the history lacks with [tms.ErrNoSuchMoment].
func (w Where) Open(ctx context.Context, kb *tms.Engine) (Scene, error) {
	s := Scene{View: kb.View}
	var err error
	if w.At != nil {
		err = s.enter(kb.At(ctx, *w.At))
	}
	if err == nil && w.Context != "" {
		s.View = s.In(w.Context)
		_, err = s.Version(ctx)
	}
	if err == nil && len(w.Edits) > 0 {
		err = s.enter(s.With(ctx, w.Edits...))
	}
	if err != nil {
		s.Close()
		return Scene{}, err
	}
	return s, nil
}

func (s *Scene) enter(snapshot *tms.Snapshot, err error) error {
	if err == nil {
		s.View, s.Warnings, s.held = snapshot.View, snapshot.Warnings, append(s.held, snapshot)
	}
	return err
}

// Close lets go of the snapshots that the view rests on.
func (s *Scene) Close() {
	for len(s.held) > 0 {
		last := len(s.held) - 1
		s.held[last].Close()
		s.held = s.held[:last]
	}
}
