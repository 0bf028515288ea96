package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

// where returns the place that --in, --tell and --retract give. The engine is opened at --at already.
func (c *call) where() request.Where { return c.in.Where(c.place) }

// enter sets c.scene to where the question is asked. A request that is about its edits makes them itself,
// and one that has sides opens those.
func (c *call) enter() (err error) {
	where := c.where()
	switch kind := c.command.asks; {
	case kind != nil && kind.Sides:
		where = request.Where{}
	case kind != nil && kind.Edits:
		where = where.Unedited()
	}
	stored := c.command.name == loadName && c.db.given // so an error would seem to say that it is not
	if !c.following && !stored {
		c.scene, err = where.Open(c.ctx, c.engine)
		return err
	}
	var named bool
	if c.scene, named, err = where.Following(c.ctx, c.engine); !named && c.command.name == loadName {
		c.term.Warn(tms.Position{}, "no premise names "+where.Context+", so it has those of the root")
	}
	return err
}

// warnOfEmptyContexts names each file that has left its context with no premise, and so out of existence.
func (c *call) warnOfEmptyContexts() {
	placed := seq.Where(c.in.Files, func(f files.File) bool { return f.Context != "" && f.Context != tms.Root })
	if len(placed) == 0 {
		return
	}
	all, err := c.engine.Contexts(c.ctx)
	for _, f := range placed {
		if err == nil && !slices.ContainsFunc(all, func(named tms.Context) bool { return named.Name == f.Context }) {
			c.term.Warn(tms.Position{Source: f.Path}, "this leaves the context "+f.Context+" with no premise, so it does not exist")
		}
	}
}

// checkRereadable refuses a stream among the edits of a command that makes them more than once.
func (c *call) checkRereadable(user string) error {
	if slices.ContainsFunc(c.place.Files(), files.File.IsStream) {
		return option.Usagef("%s reads the edits more than once, so they cannot come from standard input or a pipe; give forms or a file", user)
	}
	return nil
}

// checkPlaces stops two ways of meaning to load into a context from filling the root.
func (c *call) checkPlaces() error {
	for _, f := range c.in.Files {
		if name, predicate, found := strings.Cut(f.Predicate, ":"); found && name != "" && f.Context == "" {
			c.term.Warn(tms.Position{}, f.Predicate+" is taken as a predicate; to load into a context, write "+files.File{Path: f.Path, Predicate: predicate, Context: name}.String()+
				", and to say that it is meant, "+files.File{Path: f.Path, Predicate: f.Predicate, Context: tms.Root}.String())
		}
	}
	if len(c.in.Files) == 0 || c.command.name != loadName || !c.db.given || c.place.Context == "" ||
		slices.ContainsFunc(c.in.Files, func(f files.File) bool { return f.Context != "" }) {
		return nil
	}
	there, root := c.in.Files[0], c.in.Files[0]
	there.Context, root.Context = c.place.Context, tms.Root
	return option.Usagef("--in says which context is reported on, and not where the files are stored; write %s to load into it, or else %s", there, root)
}

// takeSides returns the arguments but for the last two, which become c.words.
func (c *call) takeSides(args []string) ([]string, error) {
	n := len(args) - 2
	if n < 0 || slices.ContainsFunc(args[n:], request.IsForm) {
		return nil, option.Usagef("%s needs two sides, each a context, %s or @N, as in: %s", c.command.name, tms.Root, c.command.examples[0])
	}
	c.words = args[n:]
	return args[:n], nil
}

// openSides gives a request its sides, and opens the knowledge base that they are in.
func (c *call) openSides(r *request.Request) (err error) {
	for i, word := range c.words {
		if r.Sides[i], err = request.ParseSide(word); err != nil {
			return option.Usagef("%v", err)
		}
	}
	if err := c.checkRereadable(c.command.name); err != nil {
		return err
	}
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if !c.db.given && cmp.Or(r.Sides[0].At, r.Sides[1].At) != nil {
		return option.Usagef("only a database has a history; give --db with @N")
	}
	return c.open()
}

// blameSides says how to compare files, if an error may come of taking them for contexts.
func (c *call) blameSides(err error) error {
	_, usage := errors.AsType[option.UsageError](err)
	isFile := func(word string) bool { return filepath.Ext(word) != "" && files.Exists(word) }
	if i := slices.IndexFunc(c.words, isFile); i >= 0 && (usage || errors.Is(err, tms.ErrNoSuchContext)) {
		return option.Usagef("%s is a file, and the last two arguments must be contexts, as in: tms diff FILE root canary, or for two files: tms diff old:FILE new:FILE old new", c.words[i])
	}
	return err
}

// completeContexts offers the contexts of the last load, and those that the arguments load files into.
func completeContexts(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	names := append(rememberedContexts(), tms.Root)
	for _, arg := range args {
		if f := files.Parse(arg); f.Context != "" && !request.IsForm(arg) {
			names = append(names, f.Context)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}

// completeSides leaves it to the shell to offer files, where no context fits.
func completeSides(cmd *cobra.Command, args []string, start string) ([]string, cobra.ShellCompDirective) {
	names, _ := completeContexts(cmd, args, start)
	return slices.DeleteFunc(names, func(name string) bool { return start == "" || !strings.HasPrefix(name, start) }), cobra.ShellCompDirectiveDefault
}
