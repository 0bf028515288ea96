package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
)

// defineRequest declares the flags of a kind of request, and returns what answers it.
func defineRequest(fs *pflag.FlagSet, kind *request.Kind) action {
	var proposals []files.Proposal
	files.DefineProposals(fs, kind, &proposals)
	r := kind.New(fs)
	return func(c *call) error {
		defer r.Close()
		r.Forms, r.Format = c.forms, c.format
		if err := c.openFor(r, proposals); err != nil {
			return err
		}
		r.Base, r.Edits = c.base(), c.in.Edits(proposals)
		r.Final = true
		defer c.term.Progress(kind.Doing)()
		result, err := r.Answer(c.ctx)
		if err = c.opened(err); err != nil {
			return err
		}
		return c.print(result)
	}
}

// openFor opens as much of the knowledge base as a request needs.
func (c *call) openFor(r *request.Request, proposals []files.Proposal) error {
	switch {
	case r.Kind == request.Sources:
		return c.openSources()
	case r.Kind == request.Log:
		return c.openHistory()
	case r.Kind.Edits && len(proposals) == 0:
		return option.Usagef("%s needs --tell or --retract, as in: %s", c.command.name, c.command.examples[0])
	case slices.ContainsFunc(proposals, files.Proposal.IsFile): // which may be large, or a pipe
		return c.open()
	}
	return c.openAfter(func(empty *tms.Engine) error {
		r.Engine, r.Edits = empty, c.in.Edits(proposals)
		_, err := r.Answer(c.ctx)
		return err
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

func dumpEach(c *call) error {
	settles := 0
	_, err := c.load(tms.LoadOptions{After: func(tms.Outcome) error {
		settles++
		if err := c.print(request.DumpAfter(c.ctx, c.engine.View, settles)); err != nil {
			return err
		}
		return c.term.Out.Flush() // the next transaction may be long in coming
	}})
	return err
}
