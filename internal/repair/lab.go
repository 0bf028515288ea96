package repair

import (
	"context"
	"slices"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/settle"
)

// A lab is an engine for trials. Each costs what it changes from the last that was kept.
type lab struct {
	engine settle.Sandbox
	view   *belief.View

	setup []belief.Told // what every trial starts with, until one is kept
	kept  []int         // the edits of the last that was, ascending
	tried []int         // those of the trial in progress
}

func newLab(e settle.Sandbox) *lab { return &lab{engine: e, view: e.Beliefs.NewView()} }

// try ends the last trial, settles one with some edits, and returns conflicts that matter.
func (l *lab) try(ctx context.Context, all []edit, edits []int, matters func(belief.Nogood) bool) ([]belief.Nogood, error) {
	l.engine.Rollback()
	l.engine.Begin(ctx)
	l.view.Begin(ctx)
	l.tried = slices.Sorted(slices.Values(edits))
	var retractions, tellings []belief.Told
	change := func(these, butThose []int, making bool) {
		for _, i := range these {
			if _, both := slices.BinarySearch(butThose, i); both {
				continue
			} else if told := all[i].Told; all[i].tells == making {
				tellings = append(tellings, told)
			} else {
				told.Form.Retract = true
				retractions = append(retractions, told)
			}
		}
	}
	change(l.tried, l.kept, true)
	change(l.kept, l.tried, false)
	for _, told := range [...][]belief.Told{l.setup, retractions, tellings} {
		if err := l.apply(told); err != nil {
			return nil, err
		}
	}
	return l.engine.Try(matters)
}

func (l *lab) apply(told []belief.Told) (err error) {
	for start, end := 0, 1; start < len(told) && err == nil; start, end = end, end+1 {
		for end < len(told) && told[end].Source == told[start].Source {
			end++
		}
		err = l.engine.Apply(told[start].Source, seq.Map(told[start:end], func(t belief.Told) rule.Form { return t.Form }))
	}
	return err
}

// keep commits a trial that has settled.
func (l *lab) keep() {
	l.engine.Commit()
	l.setup, l.kept = nil, l.tried
}

func every(belief.Nogood) bool { return true }

func none(belief.Nogood) bool { return false }
