package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/repl"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/profile"
)

// An undoable is an edit that a session has made.
type undoable struct {
	entry string
	undo  tms.Edit
}

// formsOf returns the input of an entry from its i'th argument on. It is named for the line
// of the session on which the entry starts.
func (s *session) formsOf(e repl.Entry, i int) tms.Input {
	name := fmt.Sprintf("repl#%d", e.Line)
	s.sources[name] = textSource(e.Text)
	return tms.Text(name, e.From(i))
}

func (s *session) tell(e repl.Entry) error { return s.edit(e, tms.TellFrom(s.formsOf(e, 1))) }

func (s *session) retract(e repl.Entry) error { return s.edit(e, tms.RetractFrom(s.formsOf(e, 1))) }

// tellBare tells an entry that has no command, and speaks up if it looks like a question.
func (s *session) tellBare(e repl.Entry) error {
	err := s.edit(e, tms.TellFrom(s.formsOf(e, 0)))
	if !s.interactive {
		return err
	}
	if _, refused := errors.AsType[*tms.RefusalError](err); refused {
		if q, notBody := s.engine.NewQuery(e.Text); notBody == nil && len(q.Vars()) > 0 {
			s.complain(err)
			s.console.detail("to list its matches, put query before it")
			return nil
		}
	} else if told, notSentence := s.engine.ParseSentence(e.Text); err == nil && notSentence == nil {
		if v, notVerb := findVerb(told.Predicate); notVerb == nil && v.name == told.Predicate || told.Predicate == "exit" {
			err = s.out.Flush()
			s.console.note("that told a fact, which undo takes back; the command " + told.Predicate + " has no brackets round it")
		}
	}
	return err
}

func (s *session) forget(e repl.Entry) error {
	var names []string
	for _, arg := range e.Args[1:] {
		names = append(names, pathOf(arg))
	}
	return s.edit(e, tms.Forget(names...))
}

// loadFiles forces each reload, since undo takes it back.
func (s *session) loadFiles(e repl.Entry) error {
	var edits []tms.Edit
	var source sourceFlags
	fs := newFlagSet()
	source.define(fs)
	if err := fs.Parse(texts(e.Args[1:])); err != nil {
		return fmt.Errorf("%w; write: load [--source NAME] FILE…", err)
	}
	for _, text := range fs.Args() {
		arg := repl.Arg{Text: text}
		f := fileOf(pathOf(arg))
		if isStdin(f) {
			return errors.New("standard input is where the entries come from; name a file")
		}
		edits = append(edits, tms.TellFrom(source.apply(s.inputOf(f)).Forced()))
	}
	return s.edit(e, edits...)
}

func (s *session) edit(e repl.Entry, edits ...tms.Edit) error {
	return s.transact(func() (tms.Outcome, error) {
		out, undo, err := s.engine.TransactWithUndo(s.ctx, edits...)
		if err == nil {
			s.done = append(s.done, undoable{strings.Join(texts(e.Args), " "), undo})
		}
		return out, err
	})
}

func (s *session) undo(repl.Entry) error {
	last := len(s.done) - 1
	if last < 0 {
		return errors.New("there is nothing to undo")
	}
	return s.transact(func() (tms.Outcome, error) {
		out, err := s.engine.Transact(s.ctx, s.done[last].undo)
		if err == nil {
			s.printf("undid %s\n", edn.Excerpt(strings.Join(strings.Fields(s.done[last].entry), " ")))
			s.done = s.done[:last]
		}
		return out, err
	})
}

// transact profiles a transaction, even one that is stopped, and prints what it changed.
func (s *session) transact(apply func() (tms.Outcome, error)) error {
	done := s.console.progress("settling")
	clock := stopwatch{start: time.Now()}
	s.engine.StartProfile(profile.Options{Clock: clock.now})
	out, err := apply()
	clock.stop()
	if done(); err != nil {
		return err
	}
	s.latest, s.ctx = out, context.WithoutCancel(s.ctx) // it has happened, so it must not seem stopped
	s.warn(out.Warnings)
	advice := "; changes lists them all"
	if out.Omitted > 0 {
		advice = "; changes lists more of them"
	}
	if err := s.printOutcome(out, advice); err != nil {
		return err
	}
	was := s.counts
	if s.counts, err = s.engine.Summary(s.ctx); err != nil {
		return err
	}
	if is := s.counts; is.Dilemmas != was.Dilemmas || is.Conflicts != was.Conflicts || is.Failures != was.Failures {
		_, err = s.printCounts(tms.Loaded{})
	}
	return err
}

// A stopwatch ends a profile's time without ending the profile, whose report takes time in
// proportion to the rules, and is seldom wanted.
type stopwatch struct {
	start   time.Time
	stopped int64 // zero while it runs
}

func (w *stopwatch) now() int64 {
	if w.stopped > 0 {
		return w.stopped
	}
	return int64(time.Since(w.start))
}

func (w *stopwatch) stop() { w.stopped = max(1, w.now()) }

// latestProfile returns the profile of the latest edit, or else of the load, and adds no more to it.
func (s *session) latestProfile() *profile.Report {
	s.timings = cmp.Or(s.engine.StopProfile(), s.timings)
	return s.timings
}

func (s *session) listChanges(repl.Entry) error {
	return s.printChanges(s.latest.Changes, len(s.latest.Changes)+s.latest.Omitted, "; dump lists all that stands now")
}
