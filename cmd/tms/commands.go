package main

import (
	"slices"

	"github.com/spf13/pflag"
)

// commands is the one table behind dispatch, help and completion, in the order of the help.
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

	files   fileUse
	form    string          // what usage calls an argument that is a form; empty if it takes none
	forms   formUse         // how many of those it takes
	words   func() []string // what its one argument may be, if it reads no files; nil from it means a path
	formats []string        // for --format, the default first; nil for no such flag

	profiled     bool // it needs a profile, whatever the flags say
	keepsSources bool // its files may be loaded again, or asked about as sources
	vets         bool // it looks for near misses itself, later than the load would

	// define declares the command's own flags, and returns what runs once they are parsed.
	define func(*pflag.FlagSet) func(*call) error
}

// fileUse says whether a command has a knowledge base, and so the shared flags.
type fileUse uint8

const (
	noFiles       fileUse = iota
	filesOrLast           // with no FILE, those of the last load
	filesOrNone           // likewise, or else an empty knowledge base
	filesRequired         // never those of the last load
	onlyDatabase          // its arguments are words and forms
)

type formUse uint8

const (
	noForms formUse = iota
	oneForm
	anyForms
)

// reportFormats returns the formats of every command that reports, and then extra.
func reportFormats(extra ...string) []string {
	return append([]string{"text", "json", "edn"}, extra...)
}

// takesPaths reports whether a shell should complete the command's arguments with files.
func (cmd command) takesPaths() bool {
	return cmd.files != noFiles || cmd.words != nil && cmd.words() == nil
}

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
	if near := nearest(name, names); near != "" {
		return command{}, usagef("there is no command %q; did you mean %s?", name, near)
	}
	if exists(name) {
		return command{}, usagef("%s is a file, and a command must come first, as in: tms load %[1]s", name)
	}
	return command{}, usagef("there is no command %q", name)
}
