package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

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

	scope  request.Scope // which of --in, --tell and --retract it takes
	misses missPolicy
	tune   func(*tms.Options) // unless nil, amends those of its engine

	// What it does is the first of these that it has. A request gives the forms, formats and scope too.
	define func(*pflag.FlagSet) action // declares its own flags, and returns what runs once they are parsed
	asks   *request.Kind
	run    action
}

type action func(*call) error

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

// commands is the one table behind dispatch, help, completion and the man pages, in the order of the help.
func commands() []command {
	return []command{
		{
			name: loadName, usage: "FILE…", summary: "settle the files, and print a summary",
			detail: `Reads the files in order as one stream of forms, and counts what is believed,
defeated and contradictory. It says what it took as the header of each table.
Later commands in this directory read the same files when they name none.

CONTEXT:FILE loads a file into a context. --in only says whose beliefs to count,
or with --watch, whose changes to print.

With --db, each file is a source of the database. Loading it again applies what
differs from its last load, and later commands use that database.`,
			examples: []string{"tms load facts.edn", "tms load rules.edn person=people.csv --profile", "tms load facts.edn --watch", "tms load --db kb.db canary:overrides.edn"},
			files:    filesOrLast, formats: request.Formats(), scope: request.InContext, misses: refuseUnlessStored, define: defineLoad,
		},
		{
			name: "explain", usage: "[FILE…] [SENTENCE…]", summary: "say why a sentence is believed, or why not",
			detail: `Gives the verdict on each sentence, with its reasons down to the lines that tell
them. A sentence with variables stands for its matches. With no sentence, it
explains every conflict, dilemma, failure and defeat, grouped by their causes.`,
			examples: []string{
				"tms explain birds.edn '(flies Opus)'", "tms explain birds.edn",
				"tms explain birds.edn '(flies ?x)' --format dot | dot -Tsvg >proof.svg",
			},
			asks: request.Explain, files: filesOrLast, form: "SENTENCE", misses: refuseMisses,
		},
		{
			name: "query", usage: "[FILE…] BODY", summary: "list the matches of a rule body",
			detail: `Prints the values of the variables in each match, sorted. A body is a literal,
or (and …) of literals, tests, guards and aggregates. A match that rests on a
contradiction or a failure is marked contested or doubtful.`,
			examples: []string{
				"tms query birds.edn '(flies ?x)'",
				"tms query people.csv '(and (people ?name ?age) (> ?age 40))' --format csv",
			},
			asks: request.Query, files: filesOrLast, form: "BODY", misses: leaveMisses,
		},
		{
			name: "ask", usage: "[FILE…] SENTENCE", summary: "give the verdict on a sentence, as a word and an exit code",
			detail: `Prints contested, doubtful, believed, defeated, failed, blocked or unsupported.
It exits 0 for believed and 1 for the rest, so bad data never gives a yes.`,
			examples: []string{"tms ask birds.edn '(flies Robin)' && echo cleared"},
			asks:     request.Ask, files: filesOrLast, form: "SENTENCE", misses: refuseMisses,
		},
		{
			name: "dump", usage: "[FILE…]", summary: "print every belief, defeat, doubt, contradiction and failure",
			detail: `Prints one line for each, sorted bytewise, so that two dumps can be compared with
diff. A line starts with conflict, defeated, dilemma, doubtful, failed or in.`,
			examples: []string{"tms dump facts.edn", "tms dump facts.edn edits.edn --each"},
			asks:     request.Dump, files: filesOrLast, misses: refuseUnlessStored, define: defineDump,
		},
		{
			name: "check", usage: "FILE…", summary: "fail on a conflict, dilemma or failure, and list likely mistakes",
			detail: `For CI. Exits 1 if a conflict, dilemma or failed match stands, and explains the
first of each cause. It also lists these lints, which fail it with --strict, or if
other commands would refuse the input for them:

  singleton            a variable is used once
  undefined            a predicate is read, and never told or concluded
  arity                one name is used with two numbers of arguments
  cross-product        a body has parts that share no variable
  never-fires          a rule has no match
  unused-priority      a priority has nothing to outrank or to lose to
  defeated-conclusion  a :monotonic rule concludes what is defeated
  uncalled-function    a list that is only built or matched starts with a function`,
			examples: []string{"tms check policy.edn people.csv", "tms check policy.edn --strict --allow never-fires:lockout"},
			asks:     request.Check, files: filesRequired, misses: leaveMisses,
		},
		{
			name: "whatif", usage: "[FILE…] --tell FORM --retract FORM", summary: "show what some edits would change, and keep nothing",
			detail: `Applies the edits in the order given, as one transaction. It lists the beliefs
gained, lost and changed, and the contradictions opened and closed, each with
its cause. Either flag may be repeated, and takes a file in place of a form.`,
			examples: []string{"tms whatif birds.edn --tell '(penguin Robin)'", "tms whatif birds.edn --retract '(penguin Opus)' --tell '(bird Opus)'"},
			asks:     request.WhatIf, files: filesOrLast, misses: leaveMisses,
		},
		{
			name: "diff", usage: "[FILE…] A B", summary: "list what two contexts or moments believe differently",
			detail: `Lists what would be gained, lost and changed in going from A to B, each with its
cause, as whatif does. A side is a context, or root. With --db it may be @N for
a transaction, @TIME, or CONTEXT@N. --in and --at fill in what a side leaves
out, and the edits of --tell and --retract are made on both.`,
			examples: []string{"tms diff environments.edn prod canary", "tms diff --db kb.db @41 @42", "tms diff people.csv old:v1.edn new:v2.edn old new"},
			asks:     request.Diff, files: filesOrLast, complete: completeSides, misses: leaveMisses,
		},
		{
			name: "contexts", usage: "[FILE…]", summary: "list the contexts",
			detail: `Lists each context, with how many premises are its own, how many it hides, and
which contexts it sees. Give a name to --in of any command that reads, or to diff.`,
			examples: []string{"tms contexts environments.edn", "tms contexts --db kb.db --format json"},
			asks:     request.Contexts, files: filesOrLast, misses: leaveMisses,
		},
		{
			name: "resolve", usage: "[FILE…]", summary: "propose the fewest beliefs to give up so that no dilemma stands",
			detail: `Says what to give up, which choices were forced, and the edits that make it so.
It never gives up a :monotonic sentence, and ties go by printed form. It keeps
nothing: paste the edits after the input, or save them with --edits.`,
			examples: []string{"tms resolve nixon.edn", "tms resolve nixon.edn --edits >choices.edn && tms check nixon.edn choices.edn"},
			asks:     request.Resolve, files: filesOrLast, misses: refuseMisses,
		},
		{
			name: "diagnose", usage: "[FILE…]", summary: "say which assumptions cannot all be right",
			detail: `Lists the least sets of suspects to give up so that the rest, taken as certain,
lead to no conflict. The suspects are the facts told below :monotonic, or those
that --suspect names, which may be repeated. Each diagnosis has the conflicts
that it ends and the edits to paste. It exits 1 if no suspect is to blame.`,
			examples: []string{"tms diagnose circuit.edn", "tms diagnose circuit.edn --suspect '(ok _)' --least"},
			asks:     request.Diagnose, files: filesOrLast, misses: refuseMisses,
		},
		{
			name: "how", usage: "[FILE…] SENTENCE", summary: "list the edits that would make a sentence believed, or not",
			detail: `Lists the least sets of facts to tell and retract, the smallest first, each with
what else it would change. None opens a conflict. With no --may-tell or
--may-retract, it may retract any fact that is no declaration, and tell any atom
that no rule concludes. It keeps nothing, and exits 1 if it finds no way.`,
			examples: []string{"tms how birds.edn '(flies Opus)'", "tms how birds.edn '(flies Robin)' --not --may-tell '(penguin _)'"},
			asks:     request.How, files: filesOrLast, form: "SENTENCE", misses: refuseMisses,
		},
		{
			name: "report", usage: "[FILE…] [SENTENCE…] -o report.html", summary: "write verdicts, proofs and the profile as one page",
			detail: `Writes one HTML file that works offline: the summary, searchable verdicts, each
proof as a graph and as a tree, and the profile as charts. Of a large knowledge
base it holds a bounded part, and says so. Each SENTENCE is on the page whatever
its verdict, and the page opens at the first.`,
			examples: []string{"tms report birds.edn -o report.html", "tms report birds.edn '(flies Rex)' -o rex.html"},
			files:    filesOrLast, forms: request.AnyForms, formats: request.Formats(), misses: refuseMisses, tune: alwaysProfile,
			scope: request.Anywhere, define: defineReport,
		},
		{
			name: "repl", usage: "[FILE…]", summary: "tell, retract and ask at a prompt",
			detail: `Loads the files, and then takes forms and commands; its own help lists them. Each
edit prints what it changed. No file or database is changed, not even that of
--db: save writes the premises to a new file. --timeout bounds each entry.

On a pipe there are no prompts, and the first error ends the session.`,
			examples: []string{"tms repl birds.edn", "echo '(penguin Robin)' | tms repl birds.edn"},
			files:    filesOrNone, scope: request.InContext,
			tune:   func(o *tms.Options) { o.ReloadFiles = true; alwaysProfile(o) },
			define: defineRepl,
		},
		{
			name: "serve", usage: "[FILE…]", summary: "answer over HTTP",
			detail: `Takes transactions at POST /v1/transact, and answers /v1/query, /v1/explain,
/v1/whatif, /v1/dump, /v1/sources, /v1/log, /v1/changes, /v1/profile, /metrics
and /healthz. The page at / shows the report. With --db, transactions are
durable, and several servers may share the database; without it, they last as
long as the process.

Every request must bear a token, as the header Authorization: Bearer TOKEN. Give
one with --token-file or in the variable ` + tokenVariable + `. Otherwise the server makes
one, keeps it in a file that only you can read, and prints a URL that opens the
page. --timeout bounds each request, by default to 30s.`,
			examples: []string{"tms serve birds.edn", "tms serve --db postgres://tms@db/tms --listen :7420 --token-file token"},
			files:    filesOrNone, tune: tuneForServing, define: defineServe,
		},
		{
			name: "sources", usage: "[FILE…]", summary: "list who has told the premises",
			detail: `Lists each source, with how many premises it tells now, the last transaction that
it had a part in, and the files that it was loaded from.`,
			examples: []string{"tms sources --db kb.db"},
			asks:     request.Sources, files: filesOrLast,
		},
		{
			name: "forget", usage: "--db PATH NAME… [PATTERN…]", summary: "withdraw what some sources told",
			detail: `Takes back all that each source told, in one transaction. A premise stays if
another source tells it too, and what the source retracted stays retracted.
A PATTERN in brackets retracts the told facts that match it, whoever told them.`,
			examples: []string{"tms forget --db kb.db people.csv", "tms forget --db kb.db '(grant Ann _)'"},
			files:    onlyDatabase, forms: request.AnyForms, formats: request.Formats(), run: runForget,
		},
		{
			name: "log", usage: "--db PATH [SENTENCE]", summary: "list the transactions of a database",
			detail: `Lists each transaction with its number, its time and what it did through each
source. With a sentence, it lists only those that changed the verdict on it.
Give a number or a time to --at of any command that reads, to ask about then.`,
			examples: []string{"tms log --db kb.db", "tms log --db kb.db '(flies Opus)'"},
			asks:     request.Log, files: onlyDatabase,
		},
		{
			name: "prune", usage: "--db PATH --before WHEN", summary: "drop old history, and the text that only it has",
			detail: `Makes the history start at a transaction, or at the last one before a time, and
has the database rewrite its files. No premise that stands is changed. What had
been retracted by then cannot be had again, and writers wait meanwhile.`,
			examples: []string{"tms prune --db kb.db --before now", "tms prune --db kb.db --before 2026-01-01"},
			files:    onlyDatabase, formats: request.Formats(), define: definePrune,
		},
		{
			name: "export", usage: "[FILE…]", summary: "write the premises as EDN",
			detail: `Writes every rule, declaration and fact that is told, one on each line, sorted
and with its strength. Loading the result gives the same beliefs. Use it to move
a knowledge base to another database, or to turn tables into EDN. With --sources,
loading the result into a database gives the same sources too.`,
			examples: []string{"tms export --db kb.db >premises.edn"},
			files:    filesOrLast, scope: request.Anywhere, define: defineExport,
		},
		{
			name: "backup", usage: "--db PATH FILE", summary: "copy an SQLite knowledge base to a new file",
			detail: `Writes all that the database holds to one new file that only you can read, and
checks it. The database may be in use. For PostgreSQL, use pg_dump.`,
			examples: []string{"tms backup --db kb.db monday.db"},
			files:    oneWord, formats: request.Formats(),
			define: copying(database.Backup, "wrote %s, a backup of %s at transaction %d\n"),
		},
		{
			name: "restore", usage: "--db PATH FILE", summary: "replace an SQLite knowledge base with a backup",
			detail: `Checks the backup, and then replaces all that the database holds with it, in one
step. The database may be in use, missing or damaged, and its servers follow.
Never copy or move a file over a database: SQLite's log would outlive it.`,
			examples: []string{"tms restore --db kb.db monday.db"},
			files:    oneWord, formats: request.Formats(),
			define: copying(database.Restore, "restored %s to %s, which is now at transaction %d\n"),
		},
		{
			name: "completion", usage: "bash|zsh|fish", summary: "print a script that completes commands and flags in a shell",
			detail:   "Run the example for your shell, or put it in the file that the shell starts with.",
			examples: []string{"source <(tms completion bash)", "source <(tms completion zsh)", "tms completion fish | source"},
			files:    oneWord, complete: cobra.FixedCompletions([]string{"bash", "fish", "zsh"}, cobra.ShellCompDirectiveNoFileComp), run: runCompletion,
		},
		{
			name: "version", summary: "print the version",
			detail:   "Prints the version of tms, the Go that built it, and the platform.",
			examples: []string{"tms version"},
			formats:  request.Formats(), complete: cobra.NoFileCompletions,
			run: runVersion,
		},
		{
			name: "help", usage: "[COMMAND]", summary: "describe a command, with its flags and an example",
			detail:   "With no command, lists them all. COMMAND --help does the same as help COMMAND.\nhelp functions lists the functions and tests that rules can call.",
			examples: []string{"tms help explain", "tms help functions"},
			files:    oneWord,
			complete: completeTopics,
			run:      runHelp,
		},
	}
}

func (cmd command) synopsis() string { return strings.TrimSpace(cmd.name + " " + cmd.usage) }

func commandNames() []string {
	return seq.Map(commands(), func(cmd command) string { return cmd.name })
}

// checkCommand refuses a name that no command has, and says what may have been meant.
func checkCommand(name string) error {
	switch near := option.Nearest(name, commandNames()); {
	case slices.Contains(commandNames(), name):
		return nil
	case near != "":
		return option.Usagef("there is no command %q; did you mean %s?", name, near)
	case files.Exists(name):
		return option.Usagef("%s is a file, and a command must come first, as in: tms load %[1]s", name)
	}
	return option.Usagef("there is no command %q", name)
}
