package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

func whatifCommand() command {
	return command{
		name: "whatif", usage: "[FILE…] --tell FORM --retract FORM", summary: "show what some edits would change, and keep nothing",
		detail: `Applies the edits in the order given, as one transaction. It lists the beliefs
gained, lost and changed, and the contradictions opened and closed, each with
its cause. Either flag may be repeated, and takes a file in place of a form.`,
		examples: []string{"tms whatif birds.edn --tell '(penguin Robin)'", "tms whatif birds.edn --retract '(penguin Opus)' --tell '(bird Opus)'"},
		files:    filesOrLast, formats: reportFormats(), vets: true,
		define: func(fs *pflag.FlagSet) func(*call) error {
			var edits []proposal
			var o explain.Options
			for _, verb := range []string{"tell", "retract"} {
				fs.Func(verb, verb+" `FORM`", func(arg string) error { edits = append(edits, proposal{verb, arg}); return nil })
			}
			fs.StringArrayVar(&o.Only, "only", nil, "list only the sentences of `PREDICATE`, and their denials; may be repeated")
			valueFlag(fs, &o.Limit, "limit", parseBound, "list `N` changes of each sort, or all (default 100)")
			return func(c *call) error { return runWhatif(c, edits, o) }
		},
	}
}

// A proposal is one --tell or --retract.
type proposal struct{ verb, arg string }

func (p proposal) isFile() bool {
	return !isForm(p.arg) && !strings.ContainsAny(p.arg, "({[") || exists(fileOf(p.arg).path)
}

func (c *call) editOf(p proposal, name string) tms.Edit {
	in := c.textInput(name, p.arg)
	if p.isFile() {
		in = c.inputOf(fileOf(p.arg))
	}
	if p.verb == "retract" {
		return tms.RetractFrom(in)
	}
	return tms.TellFrom(in)
}

func (c *call) editsOf(proposals []proposal) []tms.Edit {
	edits := make([]tms.Edit, len(proposals))
	for i, p := range proposals {
		name := p.verb
		if len(proposals) > 1 {
			name = fmt.Sprintf("%s#%d", p.verb, i+1)
		}
		edits[i] = c.editOf(p, name)
	}
	return edits
}

func runWhatif(c *call, proposals []proposal, o explain.Options) error {
	if len(proposals) == 0 {
		return usagef("whatif needs --tell or --retract, as in: %s", c.command.examples[0])
	}
	kb, err := c.openFor(func(empty *tms.Engine) (err error) {
		if !slices.ContainsFunc(proposals, proposal.isFile) { // which may be large, or a pipe
			_, _, err = empty.WhatIf(c.ctx, o, c.editsOf(proposals)...)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer c.console.progress("trying the edits")()
	edits := c.editsOf(proposals)
	if !c.vetted { // the edits may tell what the files lack, or have a slip of their own
		edits = append(edits, tms.RefuseNearMisses())
	}
	diff, warnings, err := kb.WhatIf(c.ctx, o, edits...)
	if err != nil {
		return err
	}
	// The load has warned of the failures that stand, and the result lists those that would.
	c.warn(slices.DeleteFunc(warnings, func(w tms.Warning) bool { return w.Kind == tms.WarnFailures }))
	if len(o.Only) > 0 && diff.Empty() && c.format == "text" {
		c.console.note("only " + strings.Join(o.Only, " and ") + " was looked at; leave out --only to see the rest")
	}
	return c.report(diff, func() error { return c.printer().Diff(c.ctx, c.out, diff) })
}
