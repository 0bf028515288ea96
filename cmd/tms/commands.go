package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// commands is the one table behind dispatch, help, completion and the man pages, in the order of the help.
func commands() []command {
	return []command{
		loadCommand(),
		explainCommand(),
		queryCommand(),
		askCommand(),
		dumpCommand(),
		checkCommand(),
		whatifCommand(),
		resolveCommand(),
		reportCommand(),
		replCommand(),
		serveCommand(),
		sourcesCommand(),
		forgetCommand(),
		logCommand(),
		pruneCommand(),
		exportCommand(),
		backupCommand(),
		restoreCommand(),
		completionCommand(),
		versionCommand(),
		helpCommand(),
	}
}

// A command describes a subcommand.
type command struct {
	name     string
	usage    string // its arguments, as in "[FILE…] BODY"
	summary  string // one line, in lower case
	detail   string // paragraphs for its help, wrapped at 80 columns
	examples []string

	files    fileUse
	forms    request.Arity
	form     string               // what usage calls a form, if it needs one
	complete cobra.CompletionFunc // its arguments; nil for paths
	formats  []render.Format      // for --format, the default first; nil for no such flag

	misses missPolicy
	tune   func(*tms.Options) // unless nil, amends those of its engine

	// define declares the command's own flags, and returns what runs once they are parsed.
	define func(*pflag.FlagSet) func(*call) error
}

// fileUse says whether a command has a knowledge base, and so the shared flags.
type fileUse uint8

const (
	noFiles       fileUse = iota
	oneWord               // no knowledge base, and at most one argument
	filesOrLast           // with no FILE, those of the last load
	filesOrNone           // likewise, or else an empty knowledge base
	filesRequired         // never those of the last load
	onlyDatabase          // its arguments are words and forms
)

func (cmd command) synopsis() string { return strings.TrimSpace(cmd.name + " " + cmd.usage) }

// withoutFlags is the define of a command with no flags of its own.
func withoutFlags(run func(*call) error) func(*pflag.FlagSet) func(*call) error {
	return func(*pflag.FlagSet) func(*call) error { return run }
}

func commandNames() (names []string) {
	for _, cmd := range commands() {
		names = append(names, cmd.name)
	}
	return names
}

func findCommand(name string) (command, error) {
	names := commandNames()
	if i := slices.Index(names, name); i >= 0 {
		return commands()[i], nil
	}
	if near := option.Nearest(name, names); near != "" {
		return command{}, option.Usagef("there is no command %q; did you mean %s?", name, near)
	}
	if files.Exists(name) {
		return command{}, option.Usagef("%s is a file, and a command must come first, as in: tms load %[1]s", name)
	}
	return command{}, option.Usagef("there is no command %q", name)
}
