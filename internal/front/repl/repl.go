// Package repl is the front end that takes forms and commands at a prompt, or from a pipe.
// A session has its engine, its terminal and the interrupt signal to itself.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/repl/prompt"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/terminal"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// Options say what a session starts from.
type Options struct {
	request.Base                 // whose engine is in memory alone
	Loaded       tms.Loaded      // into it
	Profile      *profile.Report // of that load

	Context string // that entries edit and ask about; "" for the root

	Files       *files.Reader
	SaveMode    os.FileMode
	KeepHistory bool
}

var errQuit = errors.New("the session is over")

type session struct {
	Options
	term        *terminal.Terminal
	untimed     context.Context // of the whole session
	ctx         context.Context // of the entry at hand
	interactive bool
	interrupts  chan os.Signal // nil unless it is interactive

	done   []undoable
	latest tms.Outcome // of an edit
	counts tms.Summary
}

// Run carries out entries until the last, or until ctx ends. On a pipe, the first error ends it.
func Run(ctx context.Context, term *terminal.Terminal, o Options) error {
	s := &session{Options: o, term: term, untimed: ctx, interactive: term.Interactive()}
	if err := s.enter(ctx, o.Context); err != nil {
		return err
	}
	if s.interactive {
		if err := s.greet(); err != nil {
			return err
		}
		s.interrupts = make(chan os.Signal, 1)
		signal.Reset(os.Interrupt) // which otherwise ends the command
		signal.Notify(s.interrupts, os.Interrupt)
	}
	reader, err := s.newReader()
	if err != nil {
		return err
	}
	defer reader.Close()
	for err == nil {
		err = s.step(reader)
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

func (s *session) greet() error {
	if s.Database != nil {
		s.term.Note("this is a copy of the database, and edits here are not stored in it")
	}
	s.term.PrintCounts(s.counts, s.Loaded)
	s.term.Out.Printf("Type a form to tell it, help for the commands, or Ctrl-D to leave.\n")
	return s.term.Out.Flush()
}

func (s *session) newReader() (*prompt.Reader, error) {
	switch {
	case !s.interactive:
		text, err := input.Text(files.StdinName, s.term.In, input.Options{Encoding: s.Files.Options.Encoding})
		return prompt.NewReader(text, io.Discard), err
	case !terminal.TakesEscapes(os.Stdout):
		return prompt.NewReader(s.term.In, s.term.Console), nil
	case !s.KeepHistory:
		return prompt.NewEditor(s.vocabulary(), nil), nil
	}
	var history *prompt.History
	cache, err := os.UserCacheDir()
	if err == nil {
		history, err = prompt.OpenHistory(filepath.Join(cache, "tms", "history"))
	}
	if err != nil {
		s.term.Warn(tms.Position{}, "the history will not be kept: "+err.Error())
	}
	return prompt.NewEditor(s.vocabulary(), history), nil
}

func (s *session) vocabulary() prompt.Vocabulary {
	return prompt.Vocabulary{
		Commands: verbNames(), FileCommands: []string{"load", "save"}, ContextCommands: []string{"in", "diff"}, Contexts: s.contextNames,
		Predicates: func() []string {
			scene, _, err := request.Where{Context: s.Context}.Following(s.untimed, s.Engine)
			if err != nil {
				return nil
			}
			relations, _ := scene.Relations(s.untimed) // with none there is nothing to offer
			return seq.Map(relations, func(r tms.Relation) string { return r.Predicate })
		},
	}
}

// step reads an entry and carries it out. It returns only an error that ends the session.
func (s *session) step(reader *prompt.Reader) error {
	if len(s.interrupts) > 0 { // a second Ctrl-C, meant for work that has stopped already
		<-s.interrupts
	}
	ctx, stop := s.untilInterrupt()
	reader.Context = s.Context
	entry, err := reader.Next(ctx)
	stop()
	if err != nil {
		if s.interactive {
			fmt.Fprintln(s.term.Console) // to leave the prompt's line
		}
		switch {
		case errors.Is(err, io.EOF):
			return errQuit
		case errors.Is(err, terminal.ErrInterrupted) && s.untimed.Err() == nil:
			return nil
		}
		return err
	}

	ctx, stop = s.untilInterrupt()
	defer stop()
	ctx, cancel := s.term.Begin(ctx)
	defer cancel()
	s.ctx = ctx
	err = s.carryOut(entry)
	if flushed := s.term.Out.Flush(); flushed != nil {
		return flushed
	}
	if errors.Is(err, terminal.ErrNegative) {
		return nil
	} else if !s.interactive || errors.Is(err, errQuit) || s.untimed.Err() != nil {
		return err
	}
	s.term.Complain(err)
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
			cancel(terminal.ErrInterrupted)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil); <-stopped }
}

func (s *session) carryOut(e prompt.Entry) error {
	if e.Args[0].IsForm() {
		return s.tellBare(e)
	}
	v, err := findVerb(e.Args[0].Text)
	switch {
	case err != nil:
		return err
	case v.usage == "" && len(e.Args) > 1, len(e.Args) == 1 && v.usage != "" && !strings.HasPrefix(v.usage, "["):
		return v.misused()
	case v.asks != nil:
		return s.ask(v, e)
	}
	return v.run(s, e)
}
