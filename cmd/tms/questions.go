package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
)

// question completes a command that makes a kind of request of its knowledge base.
func question(kind *request.Kind, cmd command) command {
	cmd.forms, cmd.formats = kind.Forms, kind.Formats
	cmd.define = func(fs *pflag.FlagSet) func(*call) error {
		var proposals []files.Proposal
		files.DefineProposals(fs, kind, &proposals)
		r := kind.New(fs)
		return func(c *call) error {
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
	return cmd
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

func explainCommand() command {
	return question(request.Explain, command{
		name: "explain", usage: "[FILE…] [SENTENCE…]", summary: "say why a sentence is believed, or why not",
		detail: `Gives the verdict on each sentence, with its reasons down to the lines that tell
them. A sentence with variables stands for its matches. With no sentence, it
explains every conflict, dilemma, failure and defeat, grouped by their causes.`,
		examples: []string{
			"tms explain birds.edn '(flies Opus)'", "tms explain birds.edn",
			"tms explain birds.edn '(flies ?x)' --format dot | dot -Tsvg >proof.svg",
		},
		files: filesOrLast, form: "SENTENCE", misses: refuseMisses,
	})
}

func queryCommand() command {
	return question(request.Query, command{
		name: "query", usage: "[FILE…] BODY", summary: "list the matches of a rule body",
		detail: `Prints the values of the variables in each match, sorted. A body is a literal,
or (and …) of literals, tests, guards and aggregates. A match that rests on a
contradiction or a failure is marked contested or doubtful.`,
		examples: []string{
			"tms query birds.edn '(flies ?x)'",
			"tms query people.csv '(and (people ?name ?age) (> ?age 40))' --format csv",
		},
		files: filesOrLast, form: "BODY", misses: leaveMisses,
	})
}

func askCommand() command {
	return question(request.Ask, command{
		name: "ask", usage: "[FILE…] SENTENCE", summary: "give the verdict on a sentence, as a word and an exit code",
		detail: `Prints contested, doubtful, believed, defeated, failed, blocked or unsupported.
It exits 0 for believed and 1 for the rest, so bad data never gives a yes.`,
		examples: []string{"tms ask birds.edn '(flies Robin)' && echo cleared"},
		files:    filesOrLast, form: "SENTENCE", misses: refuseMisses,
	})
}

func dumpCommand() command {
	cmd := question(request.Dump, command{
		name: "dump", usage: "[FILE…]", summary: "print every belief, defeat, doubt, contradiction and failure",
		detail: `Prints one line for each, sorted bytewise, so that two dumps can be compared with
diff. A line starts with conflict, defeated, dilemma, doubtful, failed or in.`,
		examples: []string{"tms dump facts.edn", "tms dump facts.edn edits.edn --each"},
		files:    filesOrLast, misses: refuseUnlessStored,
	})
	defineOnce := cmd.define
	cmd.define = func(fs *pflag.FlagSet) func(*call) error {
		each, once := fs.Bool("each", false, "print the lines after every transaction"), defineOnce(fs)
		return func(c *call) error {
			if *each {
				return dumpEach(c)
			}
			return once(c)
		}
	}
	return cmd
}

func dumpEach(c *call) error {
	settles := 0
	_, err := c.load(tms.LoadOptions{After: func(tms.Outcome) error {
		settles++
		if err := c.print(request.DumpAfter(c.ctx, c.engine, settles)); err != nil {
			return err
		}
		return c.term.Out.Flush() // the next transaction may be long in coming
	}})
	return err
}

func checkCommand() command {
	return question(request.Check, command{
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
  defeated-conclusion  a :monotonic rule concludes what is defeated`,
		examples: []string{"tms check policy.edn people.csv", "tms check policy.edn --strict --allow never-fires:lockout"},
		files:    filesRequired, misses: leaveMisses,
	})
}

func whatifCommand() command {
	return question(request.WhatIf, command{
		name: "whatif", usage: "[FILE…] --tell FORM --retract FORM", summary: "show what some edits would change, and keep nothing",
		detail: `Applies the edits in the order given, as one transaction. It lists the beliefs
gained, lost and changed, and the contradictions opened and closed, each with
its cause. Either flag may be repeated, and takes a file in place of a form.`,
		examples: []string{"tms whatif birds.edn --tell '(penguin Robin)'", "tms whatif birds.edn --retract '(penguin Opus)' --tell '(bird Opus)'"},
		files:    filesOrLast, misses: leaveMisses,
	})
}

func resolveCommand() command {
	return question(request.Resolve, command{
		name: "resolve", usage: "[FILE…]", summary: "propose the fewest beliefs to give up so that no dilemma stands",
		detail: `Says what to give up, which choices were forced, and the edits that make it so.
It never gives up a :monotonic sentence, and ties go by printed form. It keeps
nothing: paste the edits after the input, or save them with --edits.`,
		examples: []string{"tms resolve nixon.edn", "tms resolve nixon.edn --edits >choices.edn && tms check nixon.edn choices.edn"},
		files:    filesOrLast, misses: refuseMisses,
	})
}

func sourcesCommand() command {
	return question(request.Sources, command{
		name: "sources", usage: "[FILE…]", summary: "list who has told the premises",
		detail: `Lists each source, with how many premises it tells now, the last transaction that
it had a part in, and the files that it was loaded from.`,
		examples: []string{"tms sources --db kb.db"},
		files:    filesOrLast,
	})
}

func logCommand() command {
	return question(request.Log, command{
		name: "log", usage: "--db PATH [SENTENCE]", summary: "list the transactions of a database",
		detail: `Lists each transaction with its number, its time and what it did through each
source. With a sentence, it lists only those that changed the verdict on it.
Give a number or a time to --at of any command that reads, to ask about then.`,
		examples: []string{"tms log --db kb.db", "tms log --db kb.db '(flies Opus)'"},
		files:    onlyDatabase,
	})
}
