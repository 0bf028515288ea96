// Package repair finds the least edits that have some effect: diagnoses, the ways to a verdict, and the facts that suffice for a belief.
//
// One search serves them all, by implicit hitting sets. A [cover.Ranking] proposes the best set of edits that is not ruled out, and a
// trial settles it. If the trial fails, package cut says which edits would have to differ, and that rules out every set
// that agrees on those. If it succeeds the set is an answer, and that rules out its supersets. No cut rules out
// a set that would succeed, whatever the guards and defeats, so each answer is minimal and they come best first.
// When nothing is left to propose, there are no more.
//
// It only reads the engine that it is given, which must stay still. Calls share nothing.
package repair

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/resolve/cover"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/settle"
)

// Bounds end a search before it is complete.
type Bounds struct {
	Limit  int  // of answers; negative for none
	Least  bool // only the answers that cost as little as the first are wanted
	Budget time.Duration

	// Impatient ends the search once it has an answer, and has then failed so often that a person would rather not wait.
	Impatient bool
}

var errOutOfTime = errors.New("the budget has run out")

// A problem is what a search is for.
type problem interface {
	// try makes some edits, and returns what their failure teaches. If it returns nothing they are
	// an answer, and stay settled until the next call. It fails only if the search cannot go on.
	try(ctx context.Context, edits []int) ([]*lesson, error)

	// answer takes those of the last trial. It may ask the search what each is needed for.
	answer(edits []int) error
}

// A lesson is a clause that every answer meets. It gains the edits that its groups do.
type lesson struct {
	cover.Clause
	clash *clash // that it comes from, if a diagnosis may cite that
	harm  bool   // the edits have failed for something that they brought about, so it says nothing of what else they lack
}

// A search lists the answers to a problem.
type search struct {
	*space
	Bounds
	problem problem
	words   *words

	// detour, unless nil, is called once if the search stalls, to accept such answers as it can find in any order.
	detour func(context.Context) error

	// hasty says that more edits seldom do harm. So until a trial has succeeded, each failure is followed by one with all
	// that could mend it. That finds disjoint cuts in few trials, and something for later ones to start from.
	hasty bool

	ranking    *cover.Ranking
	lessons    []*lesson
	answers    int
	unsettled  []string // sets of edits that compute without end
	trials     int
	answered   int // the trials at the last answer
	lastTrial  int // after which it is to stop
	failures   int // since the last answer or widening
	unfinished int // widenings, each of which makes the next wait and work twice as long
}

// run returns how far it has come. The answers have gone to the problem.
func (s *search) run(ctx context.Context) (explain.Coverage, error) {
	within, cancel := context.WithTimeoutCause(ctx, s.Budget, errOutOfTime)
	defer cancel()
	more, err := s.list(within)
	c := explain.Coverage{Limited: more, OutOfTime: within.Err() != nil && (err != nil || !more), Untried: s.untried(), Unsettled: s.unsettled, Trials: s.trials}
	if ctx.Err() != nil || err != nil && !errors.Is(err, errOutOfTime) {
		return c, cmp.Or(context.Cause(ctx), err, s.Err())
	}
	c.Complete, c.AtLeast = !more && !c.OutOfTime && c.Untried == nil && c.Unsettled == nil, s.ranking.AtLeast()
	return c, s.Err()
}

// list reports whether it has stopped at a bound other than the budget, with more to try.
func (s *search) list(ctx context.Context) (more bool, _ error) {
	for s.lastTrial = math.MaxInt; s.trials < s.lastTrial; {
		if detour := s.detour; detour != nil && s.trials-s.answered > tuning.Stalled && s.answers != s.Limit {
			s.detour = nil
			if err := detour(ctx); err != nil || s.answers == s.Limit {
				return err == nil, err
			}
		}
		s.teach(ctx)
		edits, ok := s.ranking.Next(s.Least && s.answers > 0)
		if !ok {
			return ctx.Err() == nil && !s.ranking.Exhausted(), nil
		}
		edits = slices.Clone(edits)
		lessons, err := s.try(ctx, edits)
		switch {
		case err != nil:
		case lessons != nil:
			err = s.widen(ctx, edits, lessons)
		case s.answers == s.Limit:
			return true, nil
		default:
			err = s.accept(edits)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// accept takes an answer.
func (s *search) accept(edits []int) error {
	err := s.problem.answer(edits)
	s.lessons, s.failures, s.answered = append(s.lessons, &lesson{Clause: cover.Clause{Without: edits}}), 0, s.trials
	if s.answers++; s.answers == s.Limit {
		s.lastTrial = s.trials + s.trials/2 + tuning.FailuresToWiden // to learn that there are no more
	} else if s.Impatient {
		s.lastTrial = s.trials + tuning.Patience
	}
	return err
}

// teach brings the ranking up to date, and starts another if a lesson that it has taken has since gained an edit.
func (s *search) teach(ctx context.Context) {
	if s.ranking == nil || s.revised {
		s.ranking, s.revised = cover.NewRanking(ctx), false
	}
	for _, e := range s.edits[s.ranking.Items():] {
		s.ranking.Add(e.weight, e.key)
	}
	for _, l := range s.lessons[s.ranking.Clauses():] {
		s.ranking.Require(l.Clause)
	}
}

func (s *search) try(ctx context.Context, edits []int) ([]*lesson, error) {
	s.trials++
	lessons, err := s.problem.try(ctx, edits)
	if len(edits) > 0 && ctx.Err() == nil && isEndless(err) {
		lessons, err = []*lesson{{Clause: cover.Clause{Without: slices.Sorted(slices.Values(edits))}, harm: true}}, nil
		s.unsettled = append(s.unsettled, strings.Join(strings.Split(strings.TrimSpace(s.words.forms(edits)), "\n"), " "))
	}
	s.lessons, s.hasty = append(s.lessons, lessons...), s.hasty && lessons != nil
	return lessons, cmp.Or(err, s.Err())
}

// isEndless reports whether a trial has been stopped for what its premises compute, and not for the size of the whole.
func isEndless(err error) bool {
	_, stopped := errors.AsType[*settle.StopError](err)
	passed, limited := errors.AsType[*limit.Error](err)
	return stopped && (!limited || passed.Kind == limit.Steps || passed.Kind == limit.ValueBytes || passed.Kind == limit.Depth)
}

// widen learns from failures that have more edits than one which has just failed, if that is likely to pay.
func (s *search) widen(ctx context.Context, edits []int, lessons []*lesson) (err error) {
	for s.hasty && lessons != nil {
		before := len(edits)
		for _, l := range lessons {
			edits = append(edits, l.With...)
		}
		slices.Sort(edits)
		if edits = slices.Compact(edits); len(edits) == before {
			s.hasty = false
		} else if lessons, err = s.try(ctx, edits); err != nil || lessons == nil {
			return err
		}
	}
	if s.failures++; s.failures < tuning.FailuresToWiden<<s.unfinished {
		return nil
	}
	w := widening{s, edits, 2 * s.failures}
	if s.failures, err = 0, w.add(ctx, slices.Clone(lessons[0].With)); w.left < 0 {
		s.unfinished++
	}
	return err
}

// A widening adds to some edits that fail as many more as it can while they still do. The
// cut of that failure has only edits that matter, where a first one may have many that do not.
type widening struct {
	*search
	failing []int
	left    int // trials
}

func (w *widening) add(ctx context.Context, more []int) error {
	if w.left--; w.left < 0 || len(more) == 0 {
		return nil
	}
	all := slices.Concat(w.failing, more)
	lessons, err := w.try(ctx, all)
	if err == nil && lessons != nil && lessons[0].With != nil && !lessons[0].harm {
		w.failing = all
	} else if half := len(more) / 2; err == nil && half > 0 {
		if err = w.add(ctx, more[:half]); err == nil {
			err = w.add(ctx, more[half:])
		}
	}
	return err
}

// needing returns a lesson that the last set of the ranking meets by one of its edits alone.
func (s *search) needing(edit int) *lesson { return s.lessons[s.ranking.Needing(edit)] }
