package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/repl"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/profile"
)

func replCommand() command {
	return command{
		name: "repl", usage: "[FILE…]", summary: "tell, retract and ask at a prompt",
		detail: `Loads the files, and then takes forms and commands; its own help lists them. Each
edit prints what it changed. No file or database is changed, not even that of
--db: save writes the premises to a new file. --timeout bounds each entry.

On a pipe there are no prompts, and the first error ends the session.`,
		examples: []string{"tms repl birds.edn", "echo '(penguin Robin)' | tms repl birds.edn"},
		files:    filesOrNone, keepsSources: true,
		define: func(fs *pflag.FlagSet) func(*call) error {
			noHistory := fs.Bool("no-history", false, "neither read nor write the history of earlier sessions")
			return func(c *call) error { return runRepl(c, !*noHistory) }
		},
	}
}

var errQuit = errors.New("the session is over")

// A session is a run of the REPL. Its call's context is that of the entry at hand.
type session struct {
	*call
	interactive bool
	interrupts  chan os.Signal // nil unless it is interactive

	done    []undoable
	latest  tms.Outcome     // of an edit
	timings *profile.Report // see latestProfile
	counts  tms.Summary
}

func runRepl(c *call, keepHistory bool) error {
	s := &session{call: c, interactive: isTerminal(c.stdin)}
	if err := s.start(); err != nil {
		return err
	}
	if s.interactive {
		s.interrupts = make(chan os.Signal, 1)
		signal.Reset(os.Interrupt) // which otherwise ends the command
		signal.Notify(s.interrupts, os.Interrupt)
	}
	reader, err := s.newReader(keepHistory)
	if err != nil {
		return err
	}
	defer reader.Close()
	defer s.engine.StopProfile() // or the flags of profiling would report on the last edit too
	for {
		switch err := s.step(reader); {
		case errors.Is(err, errQuit):
			return nil
		case err != nil:
			return err
		}
	}
}

// start loads the files with the profiler on. The flags of profiling report on that alone.
func (s *session) start() error {
	if s.readsStdin() {
		return usagef("the REPL reads its entries from standard input, so - cannot be one of its files")
	}
	asked := s.profile
	s.profile = true
	loaded, err := s.load(tms.LoadOptions{})
	if s.profile = asked; err != nil {
		return err
	}
	s.timings = s.engine.Profile()
	if err := s.profileAside(); err != nil {
		return err
	}
	if s.engine.StopProfile(); !s.interactive {
		s.counts, err = s.engine.Summary(s.ctx)
		return err
	}
	if s.hasDatabase() {
		s.console.note("this is a copy of the database, and edits here are not stored in it")
	}
	if s.counts, err = s.printCounts(loaded); err != nil {
		return err
	}
	s.printf("Type a form to tell it, help for the commands, or Ctrl-D to leave.\n")
	return s.out.Flush()
}

func (s *session) newReader(keepHistory bool) (*repl.Reader, error) {
	switch {
	case !s.interactive:
		text, err := input.Text(stdinName, s.stdin, input.Options{Encoding: s.input.Encoding})
		return repl.NewReader(text, io.Discard), err
	case !takesEscapes(os.Stdout):
		return repl.NewReader(s.stdin, s.console), nil
	case !keepHistory:
		return repl.NewEditor(s.vocabulary(), nil), nil
	}
	var history *repl.History
	cache, err := os.UserCacheDir()
	if err == nil {
		history, err = repl.OpenHistory(filepath.Join(cache, "tms", "history"))
	}
	if err != nil {
		s.console.warn(tms.Position{}, "the history will not be kept: "+err.Error())
	}
	return repl.NewEditor(s.vocabulary(), history), nil
}

func (s *session) vocabulary() repl.Vocabulary {
	return repl.Vocabulary{
		Commands: verbNames(), FileCommands: []string{"load", "save"},
		Predicates: func() (names []string) {
			relations, _ := s.engine.Relations(s.untimed) // it fails only when the session is ending
			for _, r := range relations {
				names = append(names, r.Predicate)
			}
			return names
		},
	}
}

// step reads an entry and carries it out. It returns only an error that ends the session.
func (s *session) step(reader *repl.Reader) error {
	if len(s.interrupts) > 0 { // a second Ctrl-C, meant for work that has stopped already
		<-s.interrupts
	}
	ctx, stop := s.untilInterrupt()
	entry, err := reader.Next(ctx)
	if stop(); err != nil {
		if s.interactive {
			fmt.Fprintln(s.console) // to leave the prompt's line
		}
		switch {
		case errors.Is(err, io.EOF):
			return errQuit
		case errors.Is(err, errInterrupted) && s.untimed.Err() == nil:
			return nil
		}
		return err
	}

	ctx, stop = s.untilInterrupt()
	defer stop()
	ctx, cancel := s.bound(ctx)
	defer cancel()
	s.ctx = ctx
	err = s.carryOut(entry)
	if flushed := s.out.Flush(); flushed != nil {
		return flushed
	}
	if errors.Is(err, errNegative) {
		return nil
	} else if !s.interactive || errors.Is(err, errQuit) || s.untimed.Err() != nil {
		return err
	}
	s.complain(err)
	return nil
}

// untilInterrupt returns a context that Ctrl-C ends, and nothing more, in an interactive session.
func (s *session) untilInterrupt() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(s.untimed)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		select {
		case <-s.interrupts:
			cancel(errInterrupted)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil); <-stopped }
}

func (s *session) carryOut(e repl.Entry) error {
	if e.Args[0].IsForm() {
		return s.tellBare(e)
	}
	v, err := findVerb(e.Args[0].Text)
	switch {
	case err != nil:
		return err
	case v.usage == "" && len(e.Args) > 1, len(e.Args) == 1 && v.usage != "" && !strings.HasPrefix(v.usage, "["):
		return v.misused()
	}
	return v.run(s, e)
}
