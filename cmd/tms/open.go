package main

import (
	"context"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
)

// keptChanges is how many changes of a transaction the REPL, the server and a watch in text can list.
const keptChanges = 100_000

// A missPolicy says what a command's load does about near misses.
type missPolicy uint8

const (
	warnOfMisses       missPolicy = iota // more may be told
	refuseMisses                         // it has all its input, and answers from that
	refuseUnlessStored                   // likewise, but what a database holds can always be got out of it
	leaveMisses                          // its request looks for them, with what the request adds
)

// open sets c.engine to the knowledge base that the command line names, settled, and c.scene to where
// the question is asked. It prints their warnings.
func (c *call) open() error {
	_, err := c.load(tms.LoadOptions{})
	return err
}

// openAfter is open that first tries the command's arguments on an empty engine, so that a
// slip in them is refused at once and not after a long load.
func (c *call) openAfter(try func(empty *tms.Engine) error) error {
	if err := c.chooseFiles(); err != nil { // the last load may set limits
		return err
	}
	o := c.engineOptions()
	o.Profile, o.Limits.Beliefs = nil, 1 // it is to read, and not to reason
	empty, err := tms.New(o)
	if err == nil {
		err = try(empty)
	}
	if err == nil && len(c.place.Files()) == 0 { // which may be large, or a pipe
		var scene request.Scene
		where := c.where()
		where.Context = ""
		scene, err = where.Open(c.ctx, empty)
		scene.Close()
	}
	if exitCode(err) == exitRefused {
		return err
	}
	return c.open()
}

// load is open with options. It sets c.engine before it reads anything, and says how far it came.
func (c *call) load(o tms.LoadOptions) (tms.Loaded, error) {
	if err := c.chooseFiles(); err != nil {
		return tms.Loaded{}, err
	}
	if err := c.checkPlaces(); err != nil {
		return tms.Loaded{}, err
	}
	if err := c.newEngine(); err != nil {
		return tms.Loaded{}, err
	}
	done := func() {}
	if !c.readsStdin() || !c.term.Interactive() {
		done = c.term.Progress("settling")
	}
	var loaded tms.Loaded
	var err error
	if len(c.in.Files) > 0 || o.After != nil || c.command.name == loadName { // else a copy stays as it was restored, and can go back
		loaded, err = c.engine.LoadWith(c.ctx, o, c.in.Inputs()...)
	}
	if err == nil {
		c.warnOfEmptyContexts()
		err = c.enter()
	}
	done()
	if err != nil {
		c.term.WarnOf(c.ctx, c.engine.View, loaded.Warnings)
		return loaded, err
	}
	c.term.WarnOf(c.ctx, c.scene.View, request.WithFailuresOf(c.ctx, c.scene.View, slices.Concat(loaded.Warnings, c.scene.Warnings)))
	switch policy := c.command.misses; {
	case policy == leaveMisses:
		return loaded, nil
	case policy == refuseMisses || policy == refuseUnlessStored && !c.db.given:
		return loaded, request.RefuseNearMisses(c.ctx, c.scene.View)
	}
	warnings, err := request.NearMisses(c.ctx, c.scene.View)
	c.term.WarnOf(c.ctx, c.scene.View, warnings)
	return loaded, err
}

// newEngine sets c.engine to the knowledge base that the files go on top of, or into.
func (c *call) newEngine() (err error) {
	if c.db.given {
		return c.openDatabase(c.command.name == loadName && len(c.in.Files) > 0)
	} else if c.flags.Changed("at") {
		return option.Usagef("only a database has a history; give --db with --at")
	}
	c.engine, err = tms.New(c.engineOptions())
	return err
}

// openDatabase sets c.engine to the knowledge base of --db, or to a copy of it that keeps nothing.
func (c *call) openDatabase(writing bool, onTop ...tms.Input) (err error) {
	past := c.flags.Changed("at")
	if past && writing {
		return option.Usagef("the past cannot be changed, so this %s cannot take --at", c.command.name)
	}
	if err := c.db.connect(writing); err != nil {
		return err
	}
	defer c.term.Progress("opening")()
	switch db := c.db.Database.Database; {
	case writing:
		c.engine, err = tms.Open(c.ctx, db, c.engineOptions(), onTop...)
	case past:
		c.engine, err = tms.RestoreAt(c.ctx, db, c.engineOptions(), c.at)
	default:
		c.engine, err = tms.Restore(c.ctx, db, c.engineOptions())
	}
	return c.db.Opened(c.ctx, err)
}

// openSources opens what knows the sources. That is the database alone, with no settle, unless there are files.
func (c *call) openSources() error {
	if c.flags.Changed("at") {
		return option.Usagef("sources are known only as they are now; tms log lists what each did, and explain --at --all cites them")
	}
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if len(c.in.Files) == 0 {
		return c.db.connect(false)
	}
	c.command.tune = func(o *tms.Options) { o.ReloadFiles = true }
	return c.open()
}

// openHistory connects to the database, if the command line or the last load has one.
func (c *call) openHistory() error {
	if len(c.words) > 0 || len(c.forms) > 1 {
		return option.Usagef("log takes at most one SENTENCE, in brackets and quoted for the shell, as in: %s", c.command.examples[1])
	}
	if len(c.forms) == 0 && c.place.Context != "" {
		return option.Usagef("a transaction is of every context, so --in needs a SENTENCE, as in: %s", c.command.examples[1])
	}
	if !c.db.given {
		c.recallLoad()
	}
	if !c.db.given {
		return nil
	}
	return c.db.connect(false)
}

// opened is to be given the result of reading a database with no engine. It returns any other as it is.
func (c *call) opened(err error) error {
	if c.db.Database == nil || c.engine != nil {
		return err
	}
	return c.db.Opened(c.ctx, err)
}

// base returns what has been opened.
func (c *call) base() request.Base {
	b := request.Base{Engine: c.engine, Replay: c.engineOptions()}
	b.Replay.Profile = nil
	if c.db.Database != nil {
		b.Database, b.Past = &c.db.Database.Database, c.restoreAt
	}
	return b
}

// restoreAt returns an engine of the database at a moment, with the files on top.
func (c *call) restoreAt(ctx context.Context, m tms.Moment) (*tms.Engine, error) {
	if slices.ContainsFunc(c.in.Files, files.File.IsStream) {
		return nil, option.Usagef("the files go on top of each moment, so they cannot come from standard input or a pipe")
	}
	past, err := tms.RestoreAt(ctx, c.db.Database.Database, c.base().Replay, m)
	if err == nil {
		_, err = past.Load(ctx, c.in.Inputs()...)
	}
	return past, err
}

func (c *call) engineOptions() tms.Options {
	o := tms.Options{DefaultFacts: c.facts == "default", Threads: c.threads, Limits: c.limits, Profile: c.profiling.options()}
	o.Limits.Expansion = c.in.Expansion
	if o.Limits.Memory == 0 {
		o.Limits.Memory = defaultMemoryLimit()
	}
	if !c.format.Structured() { // a watch in JSON or EDN lists every change
		o.MaxChanges = keptChanges
	}
	if c.command.tune != nil {
		c.command.tune(&o)
	}
	return o
}
