package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/repl"
	"github.com/tms/tms/internal/lang/edn"
)

// A verb is a command of the REPL.
type verb struct {
	name    string
	usage   string // its arguments, which start with [ if it can do without
	summary string
	example string
	aliases []string

	run     func(*session, repl.Entry) error
	borrows func() command // the command of tms that does the work, and whose flags it takes
}

// verbs is the one table behind the REPL's dispatch, help and completion.
func verbs() []verb {
	all := []verb{
		{name: "tell", usage: "FORM…", summary: "add facts and rules; a form alone does the same", example: "(bird Robin)", run: (*session).tell},
		{name: "retract", usage: "FORM…", summary: "take them back", example: "(bird Robin)", run: (*session).retract},
		{name: "load", usage: "FILE…", summary: "tell what is in some files, or what has changed in them", example: "birds.edn person=people.csv", run: (*session).loadFiles},
		{name: "forget", usage: "SOURCE…", summary: "take back all that some sources told", example: "birds.edn", run: (*session).forget},
		{name: "undo", summary: "take back the latest tell, retract, load or forget", run: (*session).undo},
		{name: "changes", summary: "list all that the latest edit changed", run: (*session).listChanges},
		{name: "query", usage: "BODY…", summary: "list the matches of a rule body", example: "(flies ?x)", borrows: queryCommand},
		{name: "ask", usage: "SENTENCE", summary: "give the verdict as one word", example: "(flies Opus)", borrows: askCommand},
		{
			name: "why", usage: "[SENTENCE…]", summary: "give the reasons; alone, for every contradiction and defeat",
			example: "(flies Opus)", aliases: []string{"explain", "why-not"}, borrows: explainCommand,
		},
		{
			name: "whatif", usage: "[retract] FORM…", summary: "show what some edits would change, and keep nothing",
			example: "retract (penguin Opus) tell (bird Opus)", aliases: []string{"what-if"}, borrows: whatifCommand,
		},
		{name: "resolve", usage: "[FLAG…]", summary: "propose what to give up so that no dilemma stands", borrows: resolveCommand},
		{name: "sources", usage: "[FLAG…]", summary: "list who has told the premises", borrows: sourcesCommand},
		{name: "log", usage: "[SENTENCE]", summary: "list the transactions of --db", example: "(flies Opus)", borrows: logCommand},
		{name: "status", summary: "list the predicates, and count what is believed", run: (*session).status},
		{name: "dump", summary: "list everything that is believed or defeated", run: func(s *session, _ repl.Entry) error { return s.engine.Dump(s.ctx, s.out) }},
		{name: "profile", summary: "show where the time went in the latest edit, or the load", run: (*session).showProfile},
		{name: "save", usage: "FILE", summary: "write the premises to a new file", example: "session.edn", run: (*session).save},
		{name: "help", usage: "[COMMAND]", summary: "describe a command, with its flags", example: "why", aliases: []string{"?"}, run: (*session).help},
		{name: "quit", summary: "leave", aliases: []string{"exit", "q"}, run: func(*session, repl.Entry) error { return errQuit }},
	}
	for i, v := range all {
		if v.borrows != nil {
			all[i].run = v.borrow
		}
	}
	return all
}

func verbNames() (names []string) {
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	return names
}

// findVerb allows the marks that other REPLs want before a command.
func findVerb(word string) (verb, error) {
	name := strings.TrimLeft(word, `:./\`)
	for _, v := range verbs() {
		if v.name == name || slices.Contains(v.aliases, name) {
			return v, nil
		}
	}
	if near := nearest(name, verbNames()); near != "" {
		return verb{}, fmt.Errorf("there is no command %q; did you mean %s?", edn.Excerpt(word), near)
	}
	return verb{}, fmt.Errorf("there is no command %q; put a fact in brackets, as in (bird Robin), or type help", edn.Excerpt(word))
}

func (v verb) synopsis() string { return strings.TrimSpace(v.name + " " + v.usage) }

func (v verb) misused() error {
	if v.example == "" {
		return fmt.Errorf("write: %s", v.synopsis())
	}
	return fmt.Errorf("write: %s, as in: %s %s", v.synopsis(), v.name, v.example)
}

// borrow runs a command of tms on the session's knowledge base.
func (v verb) borrow(s *session, e repl.Entry) error {
	c := *s.call
	c.command, c.forms = v.borrows(), nil
	var given settings
	groups, action := c.command.flagGroups(&given)
	own, args := groups[0].FlagSet, texts(e.Args[1:])
	if v.name == "whatif" {
		args = proposalFlags(e.Args[1:])
	}
	if err := own.Parse(args); errors.Is(err, pflag.ErrHelp) {
		v.writeHelp(s.out)
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; help %s lists the flags", err, v.name)
	}
	c.format, c.forms = given.format, own.Args()
	if v.name == "query" && len(c.forms) > 1 {
		c.forms = []string{"(and " + strings.Join(c.forms, " ") + ")"}
	}
	if n := len(c.forms); slices.ContainsFunc(own.Args(), func(arg string) bool { return !isForm(arg) }) ||
		c.command.forms == oneForm && n != 1 || c.command.forms == noForms && n > 0 {
		return v.misused()
	}
	if v.name == "whatif" || v.name == "resolve" {
		s.latestProfile() // before their settles get into it
	}
	return action(&c)
}

func texts(args []repl.Arg) (all []string) {
	for _, arg := range args {
		all = append(all, arg.Text)
	}
	return all
}

// proposalFlags returns the arguments of tms whatif. A form is told, unless the latest of
// the words tell and retract before it says otherwise.
func proposalFlags(args []repl.Arg) (flags []string) {
	flag := "--tell"
	for _, arg := range args {
		switch word := strings.TrimPrefix(arg.Text, "--"); {
		case arg.IsForm():
			flags = append(flags, flag, arg.Text)
		case word == "tell" || word == "retract":
			flag = "--" + word
		default:
			flags = append(flags, arg.Text)
		}
	}
	return flags
}

// pathOf returns the path that an argument names, which may be in quotes or start with ~/.
func pathOf(arg repl.Arg) string {
	path := strings.Trim(arg.Text, `"`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (s *session) status(repl.Entry) error {
	relations, err := s.engine.Relations(s.ctx)
	if err != nil {
		return err
	}
	for _, r := range relations {
		shape := "(" + r.Predicate + strings.Repeat(" _", r.Arity) + ")"
		if r.Denied {
			shape = "(not " + shape + ")"
		}
		s.printf("%9s  %s\n", humanize.Comma(int64(r.Beliefs)), edn.Printable(shape))
	}
	_, err = s.printCounts(tms.Loaded{})
	return err
}

func (s *session) showProfile(repl.Entry) error {
	return render.ProfileText(s.out, s.latestProfile(), render.ProfileOptions{})
}

// save never overwrites, since an export has none of the comments and order of a written file.
func (s *session) save(e repl.Entry) error {
	if len(e.Args) > 2 {
		return errors.New("save takes one file; put a name with spaces in double quotes")
	}
	path := pathOf(e.Args[1])
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.outputMode())
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and save writes only a new file; give another name", path)
	} else if err != nil {
		return err
	}
	if err := cmp.Or(s.engine.Export(s.ctx, f), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.printf("saved to %s\n", edn.Printable(path))
	return nil
}

const replKeys = `
A form may run over several lines. Tab completes commands, predicates and files.
Up and Ctrl-R recall earlier entries. Ctrl-C stops the work or drops the line.
`

func (s *session) help(e repl.Entry) error {
	if len(e.Args) > 1 {
		v, err := findVerb(e.Args[1].Text)
		if err == nil {
			v.writeHelp(s.out)
		}
		return err
	}
	for _, v := range verbs() {
		s.printf("%-22s  %s\n", v.synopsis(), v.summary)
	}
	s.printf(replKeys)
	return nil
}

func (v verb) writeHelp(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n", v.synopsis(), v.summary)
	if v.example != "" {
		fmt.Fprintf(w, "\nExample:\n  %s %s\n", v.name, v.example)
	}
	if v.borrows != nil {
		groups, _ := v.borrows().flagGroups(new(settings))
		groups[0].writeHelp(w)
	}
}
