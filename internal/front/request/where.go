package request

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
)

// Where says which premises a question is about: those of a moment, then those of a context at that
// moment, and then some edits to what that context has. The zero value is the root as it stands.
type Where struct {
	At      *tms.Moment // nil for now
	Context string      // "" for the root
	Edits   []tms.Edit  // that are not kept

	// Outer come before Edits, and are made in the knowledge base as a whole. So they may say what any context tells or sees.
	Outer []tms.Edit

	// Provisional says that only a diagnosis will read the edits' beliefs; see [limit.Provisional].
	Provisional bool
}

// Unedited returns w without its edits.
func (w Where) Unedited() Where { return Where{At: w.At, Context: w.Context} }

// A Scene is the view that a [Where] leads to. Close it when the last answer has been written.
type Scene struct {
	tms.View
	Warnings []tms.Warning // of the edits

	held        []*tms.Snapshot
	provisional bool
}

// Open returns the view of w in an engine. With no moment and no edits it follows the engine, and holds nothing.
// It refuses a context that no premise names with [tms.ErrNoSuchContext], and a moment that
// the history lacks with [tms.ErrNoSuchMoment].
func (w Where) Open(ctx context.Context, kb *tms.Engine) (Scene, error) {
	s := Scene{View: kb.View, provisional: w.Provisional}
	var err error
	if w.At != nil {
		err = s.enter(kb.At(ctx, *w.At))
	}
	if err == nil {
		err = s.edit(ctx, w)
	}
	if refusal, ok := errors.AsType[*tms.RefusalError](err); ok && w.At != nil && errors.Is(err, tms.ErrNoSuchContext) {
		refusal.Faults[0].Message = "at that moment, " + refusal.Faults[0].Message
	}
	if err != nil {
		s.Close()
		return Scene{}, err
	}
	return s, nil
}

// edit takes a scene from the root to the context of w, with its edits.
func (s *Scene) edit(ctx context.Context, w Where) error {
	if w.Context == "" || w.Context == tms.Root {
		return s.with(ctx, slices.Concat(w.Outer, w.Edits))
	} else if err := s.with(ctx, w.Outer); err != nil {
		return err
	}
	s.View = s.In(w.Context)
	if _, err := s.Version(ctx); err != nil { // which settles it
		return err
	}
	return s.with(ctx, w.Edits)
}

func (s *Scene) with(ctx context.Context, edits []tms.Edit) error {
	if len(edits) == 0 {
		return nil
	} else if s.provisional {
		if err := s.enter(s.Snapshot(ctx)); err != nil { // which settles a context in full, as others may ask it
			return err
		}
		ctx = limit.Provisional(ctx)
	}
	return s.enter(s.With(ctx, edits...))
}

func (s *Scene) enter(snapshot *tms.Snapshot, err error) error {
	if err == nil {
		s.View, s.Warnings, s.held = snapshot.View, append(s.Warnings, snapshot.Warnings...), append(s.held, snapshot)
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

// AreStatements reports whether text is forms that each say what some context tells or sees, or retract that.
func AreStatements(text string) bool {
	forms, err := edn.Parse(text, edn.Limits{})
	return err == nil && len(forms) > 0 && !slices.ContainsFunc(forms, func(v edn.Value) bool {
		if len(v.Items) == 2 && v.Items[0].Text == "retract" {
			v = v.Items[1]
		}
		return len(v.Items) == 0 || v.Items[0].Text != rule.InHead && v.Items[0].Text != rule.SeesHead
	})
}

// within returns a side of a comparison, with what it leaves unsaid taken from where that is made.
func (w Where) within(whole Where) Where {
	whole.At, whole.Context = cmp.Or(w.At, whole.At), cmp.Or(w.Context, whole.Context)
	return whole
}

// open is [Where.Open] that falls back on b.Past.
func (b Base) open(ctx context.Context, w Where) (Scene, error) {
	s, err := w.Open(ctx, b.Engine)
	if b.Past == nil || !errors.Is(err, tms.ErrNoHistory) {
		return s, err
	}
	past, err := b.Past(ctx, *w.At)
	if err != nil {
		return Scene{}, err
	}
	w.At = nil
	return w.Open(ctx, past)
}

// Following is [Where.Open] for whoever follows an engine through its transactions. A context that
// no premise names, as yet or any longer, has the premises of the root. It reports whether it is named.
func (w Where) Following(ctx context.Context, kb *tms.Engine) (_ Scene, named bool, _ error) {
	s, err := w.Open(ctx, kb)
	if !errors.Is(err, tms.ErrNoSuchContext) {
		return s, true, err
	}
	w.Context = ""
	s, err = w.Open(ctx, kb)
	return s, false, err
}

// Transact makes a transaction of kb, and returns its outcome with the changes of a context in place of
// those of the root, and the view of that. An error that comes after the commit is a warning.
func Transact(ctx context.Context, kb *tms.Engine, in string, transact func() (tms.Outcome, error)) (tms.Outcome, tms.View, error) {
	if in == "" {
		out, err := transact()
		return out, kb.View, err
	}
	scene, _, err := Where{Context: in}.Following(ctx, kb)
	if err == nil {
		err = scene.enter(scene.Snapshot(ctx))
	}
	defer scene.Close()
	out, failed := transact() // even so, since it may mend a context that cannot be settled
	if failed != nil {
		return out, kb.View, failed
	}
	after, _, afterErr := Where{Context: in}.Following(ctx, kb)
	if out.Changes, out.Omitted = nil, 0; cmp.Or(err, afterErr) == nil {
		out.Changes, out.Omitted, err = scene.ChangesTo(ctx, after.View)
	}
	if err = cmp.Or(err, afterErr); err != nil {
		out.Warnings = append(out.Warnings, tms.Warning{Kind: tms.WarnMore, Message: "this has taken effect, but what it changes in " + in + " is not known: " + err.Error()})
		return out, kb.View, nil
	}
	out.Warnings = WithFailuresOf(ctx, after.View, out.Warnings)
	return out, after.View, nil
}

// WithFailuresOf returns some warnings, which are to speak of failed matches only if any stand in a view.
func WithFailuresOf(ctx context.Context, v tms.View, warnings []tms.Warning) []tms.Warning {
	if counts, err := v.Summary(ctx); err == nil {
		warnings = slices.DeleteFunc(warnings, func(w tms.Warning) bool { return w.Kind == tms.WarnFailures })
		if counts.Failures > 0 {
			warnings = append(warnings, tms.Warning{Kind: tms.WarnFailures, Message: fault.FailureWarning.Message})
		}
	}
	return warnings
}
