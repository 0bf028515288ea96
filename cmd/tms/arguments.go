package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/input"
)

// sortArguments shares out what is not a flag among the files, the forms and the words.
func (c *call) sortArguments(args []string) (err error) {
	cmd := c.command
	if cmd.asks != nil {
		cmd.forms = cmd.asks.Forms
	}
	if cmd.asks != nil && cmd.asks.Sides {
		if args, err = c.takeSides(args); err != nil {
			return err
		}
	}
	if cmd.files == noFiles || cmd.files == oneWord {
		if len(args) > 1 || len(args) == 1 && cmd.files == noFiles {
			return option.Usagef("too many arguments; write: tms %s", cmd.synopsis())
		}
		c.words = args
		return nil
	}
	for _, arg := range args {
		switch {
		case request.IsForm(arg):
			c.forms = append(c.forms, arg)
		case cmd.files == onlyDatabase:
			c.words = append(c.words, arg)
		default:
			c.in.Files = append(c.in.Files, files.Parse(arg))
		}
	}
	switch n := len(c.forms); {
	case n > 0 && cmd.forms == request.NoForms:
		return option.Usagef("an argument that starts with ( is a form, and %s takes only files; write: tms %s", cmd.name, cmd.synopsis())
	case n == 0 && cmd.forms == request.OneForm:
		return option.Usagef("%s needs a %s, in brackets and quoted for the shell, as in: %s", cmd.name, cmd.form, cmd.examples[0])
	case n > 1 && cmd.forms == request.OneForm:
		return option.Usagef("%s takes one %s, not %d", cmd.name, cmd.form, n)
	}
	return nil
}

// chooseFiles falls back on the files of the last load if none are named.
func (c *call) chooseFiles() error {
	switch {
	case len(c.in.Files) > 0 || c.db.given:
		return c.checkFiles()
	case c.command.files == filesRequired:
		return option.Usagef("%s needs a FILE, as in: %s", c.command.name, c.command.examples[0])
	case c.recallLoad() || c.command.files == filesOrNone:
		return c.checkFiles()
	}
	return option.Usagef("no FILE is named, and no load is remembered in this directory; name the files, as in: %s", c.command.examples[0])
}

func (c *call) readsStdin() bool { return slices.ContainsFunc(c.in.Files, files.File.IsStdin) }

func (c *call) checkFiles() error {
	all := slices.Concat(c.in.Files, c.place.Files())
	if i := slices.IndexFunc(all, files.File.IsStdin); i >= 0 && slices.ContainsFunc(all[i+1:], files.File.IsStdin) {
		return option.Usagef("standard input can be read only once; give - once")
	}
	for _, f := range all {
		switch {
		case f.Path == "":
			return option.Usagef("an argument is empty; is a variable of the shell unset?")
		case f.IsStdin() && f.Predicate == "" && input.FormatNamed(c.in.Options.Format).Shape == input.Table:
			return option.Usagef("a table on standard input has no name to be its predicate; give one, as in person=-")
		}
	}
	return cmp.Or(c.checkOutputs(c.profiling.pprof, c.profiling.trace), c.profiling.checkExports())
}

// checkOutputs refuses, before any work, files that cannot be written or that are also inputs.
func (c *call) checkOutputs(paths ...string) error {
	for _, path := range paths {
		if path != "" && !files.Exists(filepath.Dir(path)) {
			return option.Usagef("cannot write %s, as its directory does not exist", path)
		}
		output, err := os.Stat(path)
		if err != nil || !output.Mode().IsRegular() {
			continue
		}
		for _, f := range slices.Concat([]files.File{{Path: c.db.address}}, c.in.Files, c.place.Files()) {
			if in, err := os.Stat(f.Path); err == nil && os.SameFile(in, output) {
				return option.Usagef("%s is an input, and would be overwritten; name another file to write", path)
			}
		}
	}
	return nil
}
