package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/limit"
)

// defineRequest declares the flags of a kind of request, and returns what answers it.
func defineRequest(fs *pflag.FlagSet, kind *request.Kind) action {
	r := kind.New(fs)
	return func(c *call) error {
		r.Forms, r.Format = c.forms, c.format
		if kind.Sides {
			return c.blameSides(c.answer(r))
		}
		return c.answer(r)
	}
}

func (c *call) answer(r *request.Request) error {
	if err := c.openFor(r); err != nil {
		return err
	}
	r.Base, r.Final, r.Context = c.base(), true, c.place.Context
	if r.Kind.Edits || r.Kind.Sides {
		r.Where = c.where()
	}
	r.Stream = c.term.Stream(c.format)
	defer c.term.Progress(r.Kind.Doing)()
	result, err := r.AnswerIn(c.ctx, c.scene.View)
	if err = c.opened(err); err != nil {
		return err
	}
	return c.print(result)
}

// openFor opens as much of the knowledge base as a request needs.
func (c *call) openFor(r *request.Request) error {
	switch {
	case r.Kind == request.Sources:
		return c.openSources()
	case r.Kind == request.Log:
		return c.openHistory()
	case r.Kind.Sides:
		return c.openSides(r)
	case r.Kind.Edits && len(c.place.Proposals) == 0:
		return option.Usagef("%s needs --tell or --retract, as in: %s", c.command.name, c.command.examples[0])
	case r.Kind.Trials: // and the engine is the call's own
		defer func(ctx context.Context) { c.ctx = ctx }(c.ctx)
		c.ctx = limit.Provisional(c.ctx)
	}
	return c.openAfter(func(empty *tms.Engine) error {
		if _, err := r.AnswerIn(c.ctx, empty.View); !errors.Is(err, tms.ErrNoSuchSuspect) {
			return err
		}
		return nil
	})
}

// defineDump adds --each to the request, as only a command has a load to follow.
func defineDump(fs *pflag.FlagSet) action {
	each := fs.Bool("each", false, "print the lines after every transaction")
	once := defineRequest(fs, request.Dump)
	return func(c *call) error {
		if *each {
			return dumpEach(c)
		}
		return once(c)
	}
}

// dumpEach prints the lines of the root while no premise names the context, and fails only if none ever does.
func dumpEach(c *call) error {
	if err := c.checkRereadable("--each"); err != nil {
		return err
	}
	settles, everNamed := 0, false
	c.following = true
	_, err := c.load(tms.LoadOptions{After: func(tms.Outcome) error {
		scene, named, err := c.where().Following(c.ctx, c.engine)
		if err != nil {
			return err
		}
		defer scene.Close()
		settles, everNamed = settles+1, everNamed || named
		if err := c.print(request.DumpAfter(c.ctx, scene.View, settles)); err != nil {
			return err
		}
		return c.term.Out.Flush() // the next transaction may be long in coming
	}})
	if err == nil && !everNamed {
		_, err = request.Where{Context: c.place.Context}.Open(c.ctx, c.engine)
	}
	return err
}
