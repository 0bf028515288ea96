package repl

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/repl/prompt"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// An undoable is an edit that a session has made.
type undoable struct {
	entry string
	undo  tms.Edit
}

// formsOf returns the input of an entry from its i'th argument on. It is named for the line
// of the session on which the entry starts, and goes into the chosen context unless it names its own.
func (s *session) formsOf(e prompt.Entry, i int) tms.Input {
	name := fmt.Sprintf("repl#%d", e.Line)
	s.term.CiteText(name, e.Text)
	in := tms.Text(name, e.From(i))
	if s.Context == "" || request.AreStatements(e.From(i)) {
		return in
	}
	return in.In(s.Context)
}

func (s *session) tell(e prompt.Entry) error {
	return s.edit(e, tms.TellFrom(s.formsOf(e, 1)).WarningOfNearMisses())
}

func (s *session) retract(e prompt.Entry) error { return s.edit(e, tms.RetractFrom(s.formsOf(e, 1))) }

// tellBare tells an entry that has no command, and speaks up if it looks like a question.
func (s *session) tellBare(e prompt.Entry) error {
	err := s.edit(e, tms.TellFrom(s.formsOf(e, 0)).WarningOfNearMisses())
	if !s.interactive {
		return err
	}
	if _, refused := errors.AsType[*tms.RefusalError](err); refused {
		if q, notBody := s.Engine.NewQuery(e.Text); notBody == nil && len(q.Vars()) > 0 {
			s.term.Complain(err)
			s.term.Detail("to list its matches, put query before it")
			return nil
		}
	} else if told, notSentence := s.Engine.ParseSentence(e.Text); err == nil && notSentence == nil {
		if v, notVerb := findVerb(told.Predicate); notVerb == nil && v.name == told.Predicate || told.Predicate == "exit" {
			err = s.term.Out.Flush()
			s.term.Note("that told a fact, which undo takes back; the command " + told.Predicate + " has no brackets round it")
		}
	}
	return err
}

func (s *session) forget(e prompt.Entry) error {
	return s.edit(e, tms.Forget(seq.Map(e.Words()[1:], pathOf)...))
}

// loadFiles forces each reload, since undo takes it back.
func (s *session) loadFiles(e prompt.Entry) error {
	var edits []tms.Edit
	var source files.Source
	fs := option.NewSet()
	source.Define(fs)
	if err := fs.Parse(e.Words()[1:]); err != nil {
		return fmt.Errorf("%s (write: load [--source NAME] FILE…)", option.Fault(err, fs).Error())
	}
	for _, word := range fs.Args() {
		f := files.Parse(pathOf(word))
		f.Context = cmp.Or(f.Context, s.Context)
		if f.IsStdin() {
			return errors.New("standard input is where the entries come from; name a file")
		}
		edits = append(edits, tms.TellFrom(source.Apply(s.Files.Input(f)).Forced()).WarningOfNearMisses())
	}
	return s.edit(e, edits...)
}

func (s *session) edit(e prompt.Entry, edits ...tms.Edit) error {
	return s.transact(func() (tms.Outcome, error) {
		out, undo, err := s.Engine.TransactWithUndo(s.ctx, edits...)
		if err == nil {
			s.done = append(s.done, undoable{strings.Join(e.Words(), " "), undo})
		}
		return out, err
	})
}

func (s *session) undo(prompt.Entry) error {
	last := len(s.done) - 1
	if last < 0 {
		return errors.New("there is nothing to undo")
	}
	return s.transact(func() (tms.Outcome, error) {
		out, err := s.Engine.Transact(s.ctx, s.done[last].undo)
		if err == nil {
			s.term.Out.Printf("undid %s\n", edn.Excerpt(strings.Join(strings.Fields(s.done[last].entry), " ")))
			s.done = s.done[:last]
		}
		return out, err
	})
}

// transact profiles a transaction, even one that is stopped, and prints what it changed.
func (s *session) transact(apply func() (tms.Outcome, error)) error {
	done := s.term.Progress("settling")
	out, view, err := request.Transact(s.ctx, s.Engine, s.Context, func() (tms.Outcome, error) {
		// The clock is stopped and not the profile, whose report takes time in proportion to the rules, and is seldom wanted.
		start, took := time.Now(), time.Duration(0)
		s.Engine.StartProfile(profile.Options{Clock: func() int64 { return int64(cmp.Or(took, time.Since(start))) }})
		defer func() { took = max(1, time.Since(start)) }()
		return apply()
	})
	done()
	if err != nil {
		return err
	}
	s.latest, s.ctx = out, s.term.Committed()
	s.term.WarnOf(s.ctx, view, out.Warnings)
	advice := "; changes lists them all"
	if out.Omitted > 0 {
		advice = "; changes lists more of them"
	}
	if err := s.term.PrintOutcome(s.ctx, out, advice); err != nil {
		return err
	}
	was := s.counts
	if s.counts, err = view.Summary(s.ctx); err != nil {
		return err
	}
	if is := s.counts; is.Dilemmas != was.Dilemmas || is.Conflicts != was.Conflicts || is.Failures != was.Failures {
		s.term.PrintCounts(is, tms.Loaded{})
	}
	return nil
}

// latestProfile returns the profile of the latest edit, or else of the load, and adds no more to it.
func (s *session) latestProfile() *profile.Report {
	s.Profile = cmp.Or(s.Engine.StopProfile(), s.Profile)
	return s.Profile
}

func (s *session) listChanges(prompt.Entry) error {
	return s.term.PrintChanges(s.ctx, s.latest.Changes, len(s.latest.Changes)+s.latest.Omitted, "; dump lists all that stands now")
}
