package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"
)

func helpCommand() command {
	return command{
		name: "help", usage: "[COMMAND]", summary: "describe a command, with its flags and an example",
		detail:   "With no command, lists them all. COMMAND --help does the same as help COMMAND.",
		examples: []string{"tms help explain"},
		words:    commandNames,
		define:   withoutFlags(runHelp),
	}
}

const overview = `tms keeps track of what follows from facts, rules and defaults, and says why.

Usage: tms COMMAND [FILE…] [FORM…] [FLAG…]

%s
An argument that starts with ( is a form. Any other is a file of EDN, CSV, TSV,
JSON or Soufflé facts, and - is standard input. P=FILE names the predicate of a
table. With no FILE, a command reads those of the last load in this directory.

Examples:
  tms load birds.edn
  tms explain '(flies Opus)'
  tms help query

Exit codes: 0 done; 1 ask or check says no; 2 wrong usage or refused input;
3 stopped by a limit, --timeout or an interrupt.
`

func runHelp(c *call) error {
	if len(c.words) > 0 {
		cmd, err := findCommand(c.words[0])
		if err == nil {
			cmd.writeHelp(c.out)
		}
		return err
	}
	var list strings.Builder
	for _, cmd := range commands() {
		fmt.Fprintf(&list, "  %-10s  %s\n", cmd.name, cmd.summary)
	}
	c.printf(overview, &list)
	return nil
}

func (cmd command) synopsis() string { return strings.TrimSpace(cmd.name + " " + cmd.usage) }

func (cmd command) writeHelp(w io.Writer) {
	fmt.Fprintf(w, "Usage: tms %s\n\n%s\n\nExamples:\n  %s\n", cmd.synopsis(), cmd.detail, strings.Join(cmd.examples, "\n  "))
	groups, _ := cmd.flagGroups(new(settings))
	for _, g := range groups {
		g.writeHelp(w)
	}
}

func (g flagGroup) writeHelp(w io.Writer) {
	if g.HasFlags() {
		fmt.Fprintf(w, "\n%s:\n", g.title)
	}
	g.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if f.NoOptDefVal == "" && f.DefValue != "" && f.DefValue != "0" && f.DefValue != "[]" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(w, "  %-21s  %s\n", strings.Join(spellings(f), ", ")+" "+value, usage)
	})
}
