package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/repl"
	"github.com/tms/tms/internal/front/repl/watch"
	"github.com/tms/tms/internal/lang/edn"
)

const (
	shownChanges = 20      // in the text of an edit or a save
	keptChanges  = 100_000 // to choose those from, and for the REPL or the server to list
)

// runWatch is load --watch. It goes on until a signal, which is its ordinary end.
func runWatch(c *call) error {
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if len(c.files) == 0 || slices.ContainsFunc(c.files, file.isStream) {
		return usagef("--watch needs files that can be read again, and not standard input or a pipe")
	}
	paths := make([]string, len(c.files))
	for i, f := range c.files {
		paths[i] = f.path
	}
	watcher, cannotWatch := watch.New(paths, watch.DefaultTiming()) // first, so that no save is missed
	if cannotWatch == nil {
		defer watcher.Close()
	}
	switch err := runLoad(c); {
	case err != nil && (cannotWatch != nil || !c.canGoOn(err)):
		return err
	case cannotWatch != nil:
		return cannotWatch
	case err != nil:
		c.forgetLoad()
		c.complain(err)
	default:
		_ = c.engine.Prepare(c.ctx) // if it is stopped, the first save does the rest
	}
	if err := c.out.Flush(); err != nil {
		return err
	}
	c.console.note("watching " + strings.Join(paths, ", ") + "; Ctrl-C stops")
	for {
		event, err := watcher.Next(c.untimed)
		switch {
		case err != nil:
			return nil
		case event.Holdup != "":
			c.console.note(event.Holdup + "; waiting, with the last good state")
		default:
			if err := c.takeSave(event); err != nil {
				return err
			}
		}
	}
}

// canGoOn reports whether another save might mend err.
func (c *call) canGoOn(err error) bool {
	_, usage := errors.AsType[usageError](err)
	return c.engine != nil && !usage && c.untimed.Err() == nil && c.out.Flush() == nil
}

// takeSave applies a save and reports it. It returns only an error that ends the watch.
func (c *call) takeSave(save watch.Event) error {
	ctx, cancel := c.bound(c.untimed)
	defer cancel()
	c.ctx = ctx
	if o := c.profileOptions(); o != nil {
		c.engine.StartProfile(*o)
	}
	heading := time.Now().Format(time.TimeOnly) + " " + strings.Join(save.Saved, ", ")
	if !c.structured() {
		c.printf("\n%s\n", c.colour.style(explain.Heading, edn.Printable(heading)))
	}
	if err := c.out.Flush(); err != nil {
		return err
	}
	inputs := make([]tms.Input, len(c.files))
	for i, f := range c.files {
		in := c.inputOf(f)
		inputs[i] = c.source.apply(tms.Reader(in.Name, bytes.NewReader(save.Contents[i])).OfFile(in.Name).With(in.Options))
	}
	done := c.console.progress("settling")
	out, err := c.replaceFiles(inputs)
	if done(); err != nil {
		if !c.canGoOn(err) {
			return err
		}
		c.complain(err)
		c.console.note("nothing of this save is applied; the last good state stands")
		return nil
	}
	c.ctx = context.WithoutCancel(ctx) // it has happened, so it must not seem stopped
	c.rememberLoad()
	c.warn(out.Warnings)
	if err := cmp.Or(c.reportSave(save.Saved, out), c.out.Flush()); err != nil {
		return err
	}
	return c.profileAside()
}

// replaceFiles puts what the files now tell in place of what they told, as one transaction.
func (c *call) replaceFiles(inputs []tms.Input) (tms.Outcome, error) {
	if !c.hasDatabase() { // which has other premises that must stay
		return c.engine.Replace(c.ctx, inputs...)
	}
	edits := make([]tms.Edit, len(inputs))
	for i, in := range inputs {
		edits[i] = tms.TellFrom(in)
	}
	return c.engine.Transact(c.ctx, edits...)
}

type saveJSON struct {
	Saved     []string        `json:"saved"`
	Changes   []render.Change `json:"changes"`
	Beliefs   int             `json:"beliefs"`
	Defeated  int             `json:"defeated"`
	Dilemmas  int             `json:"dilemmas"`
	Conflicts int             `json:"conflicts"`
	Failures  int             `json:"failures"`
}

func (c *call) reportSave(saved []string, out tms.Outcome) error {
	if !c.structured() {
		out.Inputs = slices.DeleteFunc(out.Inputs, func(in tms.InputSummary) bool { return !slices.Contains(saved, in.Name) })
		err := c.printOutcome(out, "")
		if err == nil {
			_, err = c.printCounts(tms.Loaded{})
		}
		return err
	}
	n, err := c.engine.Summary(c.ctx)
	if err != nil {
		return err
	}
	result := saveJSON{saved, render.Changes(out.Changes), n.Beliefs, n.Defeated, n.Dilemmas, n.Conflicts, n.Failures}
	return c.report(result, nil)
}

// printOutcome says what was made of each input that is not plain forms, such as which row is
// its header, and lists a few changes.
func (c *call) printOutcome(out tms.Outcome, advice string) error {
	for _, in := range out.Inputs {
		if in.Description != "" {
			c.printf("%s: %s\n", edn.Printable(in.Name), in.Description)
		}
	}
	for _, source := range render.SourceChanges(out.Sources) {
		if source.Added+source.Removed+source.Retracted+source.Withheld > 0 || source.Forgotten {
			c.printf("%s\n", source)
		}
	}
	return c.printChanges(repl.Sample(out.Changes, shownChanges), len(out.Changes)+out.Omitted, advice)
}

// printChanges lists some changes. If the total is more, it counts the rest and adds the advice.
func (c *call) printChanges(shown []tms.Change, total int, advice string) error {
	err := repl.WriteChanges(c.ctx, c.out, shown, c.colour.style)
	if more := total - len(shown); more > 0 {
		c.printf("%s\n", c.colour.style(explain.Aside, "… and "+humanize.Comma(int64(more))+" more"+advice))
	} else if total == 0 {
		c.printf("%s\n", c.colour.style(explain.Aside, "no belief changed"))
	}
	return err
}

// printCounts prints what load does, less the number of transactions.
func (c *call) printCounts(loaded tms.Loaded) (tms.Summary, error) {
	counts, err := c.engine.Summary(c.ctx)
	if loaded.Transactions = 1; err == nil {
		c.printf("%s", render.NewLoad(counts, loaded).Text())
	}
	return counts, err
}
