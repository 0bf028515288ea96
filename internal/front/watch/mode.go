// Package watch is the front end that keeps a knowledge base in step with its files, and prints
// what each save changes. It works on the goroutine that calls [Mode.Run].
package watch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/terminal"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// A Mode is what to watch, and what to do about it.
type Mode struct {
	Terminal *terminal.Terminal
	Files    *files.Reader
	Format   render.Format
	Context  string // whose changes are printed; "" for the root

	// Load makes the first load, and prints its summary. With an error it still returns the engine, if there is one.
	Load func() (*tms.Engine, error)
	// Around is given the work of each save, which it calls once. An error of its own ends the watch.
	Around func(save func() (applied bool, err error)) error

	engine *tms.Engine
}

// Run goes on until ctx ends, which is no error.
func (m *Mode) Run(ctx context.Context) error {
	paths := seq.Map(m.Files.Files, func(f files.File) string { return f.Path })
	w, cannotWatch := newWatcher(paths, editorTiming) // first, so that no save is missed
	if cannotWatch == nil {
		defer w.close()
	}
	var err error
	m.engine, err = m.Load()
	if cannotWatch != nil || err != nil && !m.mendable(ctx, err) {
		return cmp.Or(err, cannotWatch)
	}
	m.Terminal.Complain(err)
	if err := m.Terminal.Out.Flush(); err != nil {
		return err
	}
	m.Terminal.Note("watching " + strings.Join(paths, ", ") + "; Ctrl-C stops")
	if i := slices.IndexFunc(m.Files.Files, func(f files.File) bool { return f.Context != "" && f.Context != tms.Root }); i >= 0 && m.Context == "" {
		m.Terminal.Note("the changes are those of the root; --in " + m.Files.Files[i].Context + " shows those of that context")
	}
	for {
		switch event, err := w.next(ctx); {
		case err != nil:
			return nil
		case event.holdup != "":
			m.Terminal.Note(event.holdup + "; waiting, with the last good state")
		default:
			if err := m.Around(func() (bool, error) { return m.take(ctx, event) }); err != nil {
				return err
			}
		}
	}
}

// mendable reports whether another save might mend err.
func (m *Mode) mendable(ctx context.Context, err error) bool {
	_, usage := errors.AsType[option.UsageError](err)
	return m.engine != nil && !usage && ctx.Err() == nil && m.Terminal.Out.Flush() == nil
}

// take applies a save and reports it. It returns only an error that ends the watch.
func (m *Mode) take(untimed context.Context, save event) (applied bool, _ error) {
	t := m.Terminal
	ctx, cancel := t.Begin(untimed)
	defer cancel()
	if !m.Format.Structured() {
		heading := time.Now().Format(time.TimeOnly) + " " + strings.Join(save.saved, ", ")
		t.Out.Printf("\n%s\n", t.Out.Style(explain.Heading, edn.Printable(heading)))
	}
	if err := t.Out.Flush(); err != nil {
		return false, err
	}
	done := t.Progress("settling")
	out, view, err := request.Transact(ctx, m.engine, m.Context, func() (tms.Outcome, error) { return m.replace(ctx, save.contents) })
	done()
	if err != nil {
		if !m.mendable(untimed, err) {
			return false, err
		}
		t.Complain(err)
		t.Note("nothing of this save is applied; the last good state stands")
		return false, nil
	}
	ctx = t.Committed()
	t.WarnOf(ctx, view, out.Warnings)
	return true, cmp.Or(m.report(ctx, view, save.saved, out), t.Out.Flush())
}

// replace puts what the files now tell in place of what they told, as one transaction.
func (m *Mode) replace(ctx context.Context, contents [][]byte) (tms.Outcome, error) {
	var inputs []tms.Input
	for i, in := range m.Files.Inputs() {
		saved := tms.Reader(in.Name, bytes.NewReader(contents[i])).OfFile(in.Name).With(in.Options)
		inputs = append(inputs, m.Files.Source.Apply(saved.In(m.Files.Files[i].Context)))
	}
	if _, durable := m.engine.Database(); durable { // which has other premises that must stay
		return m.engine.Transact(ctx, seq.Map(inputs, tms.TellFrom)...)
	}
	return m.engine.Replace(ctx, inputs...)
}

type saveJSON struct {
	Saved   []string        `json:"saved"`
	Changes []render.Change `json:"changes"`
	render.Counts
}

func (m *Mode) report(ctx context.Context, view tms.View, saved []string, out tms.Outcome) error {
	n, err := view.Summary(ctx)
	if err != nil {
		return err
	}
	if m.Format.Structured() {
		data := saveJSON{saved, render.Changes(out.Changes), render.NewLoad(n, tms.Loaded{}).Counts}
		return m.Terminal.Print(m.engine, m.Format, request.Result{Data: data})
	}
	out.Inputs = slices.DeleteFunc(out.Inputs, func(in tms.InputSummary) bool { return !slices.Contains(saved, in.Name) })
	err = m.Terminal.PrintOutcome(ctx, out, "")
	m.Terminal.PrintCounts(n, tms.Loaded{})
	return err
}
