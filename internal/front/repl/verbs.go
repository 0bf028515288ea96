package repl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/repl/prompt"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// A verb is a command of the REPL.
type verb struct {
	name    string
	usage   string // its arguments, which start with [ if it can do without
	summary string
	example string
	aliases []string

	run  func(*session, prompt.Entry) error
	asks *request.Kind // in place of run
}

// verbs is the one table behind the REPL's dispatch, help and completion.
func verbs() []verb {
	return []verb{
		{name: "tell", usage: "FORM…", summary: "add facts and rules; a form alone does the same", example: "(bird Robin)", run: (*session).tell},
		{name: "retract", usage: "FORM…", summary: "take them back", example: "(bird Robin)", run: (*session).retract},
		{name: "load", usage: "FILE…", summary: "tell what is in some files, or what has changed in them", example: "birds.edn person=people.csv", run: (*session).loadFiles},
		{name: "forget", usage: "SOURCE…", summary: "take back all that some sources told", example: "birds.edn", run: (*session).forget},
		{name: "undo", summary: "take back the latest tell, retract, load or forget", run: (*session).undo},
		{name: "changes", summary: "list all that the latest edit changed", run: (*session).listChanges},
		{name: "query", usage: "BODY…", summary: "list the matches of a rule body", example: "(flies ?x)", asks: request.Query},
		{name: "ask", usage: "SENTENCE", summary: "give the verdict as one word", example: "(flies Opus)", asks: request.Ask},
		{
			name: "why", usage: "[SENTENCE…]", summary: "give the reasons; alone, for every contradiction and defeat",
			example: "(flies Opus)", aliases: []string{"explain", "why-not"}, asks: request.Explain,
		},
		{
			name: "whatif", usage: "[retract] FORM…", summary: "show what some edits would change, and keep nothing",
			example: "retract (penguin Opus) tell (bird Opus)", aliases: []string{"what-if"}, asks: request.WhatIf,
		},
		{name: "in", usage: "[CONTEXT]", summary: "choose the context to edit and ask about, or root", example: "canary", run: (*session).choose},
		{name: "contexts", usage: "[FLAG…]", summary: "list the contexts", asks: request.Contexts},
		{name: "diff", usage: "A B", summary: "list what two contexts believe differently", example: "root canary", asks: request.Diff},
		{name: "resolve", usage: "[FLAG…]", summary: "propose what to give up so that no dilemma stands", asks: request.Resolve},
		{name: "diagnose", usage: "[FLAG…]", summary: "say which assumptions cannot all be right", example: "--suspect (ok _)", asks: request.Diagnose},
		{name: "how", usage: "SENTENCE", summary: "list the edits that would make it believed, or with --not, end that", example: "(flies Opus)", asks: request.How},
		{name: "sources", usage: "[FLAG…]", summary: "list who has told the premises", asks: request.Sources},
		{name: "log", usage: "[SENTENCE]", summary: "list the transactions of --db", example: "(flies Opus)", asks: request.Log},
		{name: "status", summary: "list the predicates, and count what is believed", run: (*session).status},
		{name: "dump", usage: "[FLAG…]", summary: "list everything that is believed or defeated", asks: request.Dump},
		{name: "profile", summary: "show where the time went in the latest edit, or the load", run: (*session).showProfile},
		{name: "save", usage: "FILE", summary: "write the premises to a new file", example: "session.edn", run: (*session).save},
		{name: "help", usage: "[COMMAND]", summary: "describe a command, with its flags", example: "why", aliases: []string{"?"}, run: (*session).help},
		{name: "quit", summary: "leave", aliases: []string{"exit", "q"}, run: func(*session, prompt.Entry) error { return errQuit }},
	}
}

func verbNames() []string { return seq.Map(verbs(), func(v verb) string { return v.name }) }

// findVerb allows the marks that other REPLs want before a command.
func findVerb(word string) (verb, error) {
	name := strings.TrimLeft(word, `:./\`)
	for _, v := range verbs() {
		if v.name == name || slices.Contains(v.aliases, name) {
			return v, nil
		}
	}
	if near := option.Nearest(name, verbNames()); near != "" {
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

// newRequest returns a request of the verb's kind, with all the flags that it takes.
func (v verb) newRequest(place *files.Place) (*request.Request, *pflag.FlagSet) {
	fs := option.NewSet()
	r := v.asks.New(fs)
	option.Choice(fs, &r.Format, "format", v.asks.Formats, "write `F`")
	place.Define(fs, v.asks.Scope)
	if v.asks.Scope&request.WithEdits != 0 {
		option.Value(fs, &r.At, "at", func(text string) (*tms.Moment, error) {
			moment, err := tms.ParseMoment(text)
			return &moment, err
		}, "ask about the database at `WHEN`, without this session's edits")
	}
	return r, fs
}

// ask makes the request of an entry, and prints its result.
func (s *session) ask(v verb, e prompt.Entry) error {
	var place files.Place
	if v.asks.Scope&request.InContext != 0 {
		place.Context = s.Context
	}
	r, fs := v.newRequest(&place)
	args := e.Words()[1:]
	if v.asks.Edits {
		args = proposalFlags(e.Args[1:])
	}
	if err := fs.Parse(args); errors.Is(err, pflag.ErrHelp) {
		v.writeHelp(s.term.Out)
		return nil
	} else if err != nil {
		return fmt.Errorf("%s (help %s lists the flags)", option.Fault(err, fs).Error(), v.name)
	}
	if slices.ContainsFunc(place.Files(), files.File.IsStream) {
		return errors.New("standard input is where the entries come from, and a pipe can be read only once; give forms or a file")
	}
	where := s.Files.Where(place)
	where.At = r.At
	r.Base, r.Forms, r.Where = s.Base, fs.Args(), where
	if v.asks.Sides {
		if err := v.takeSides(r); err != nil {
			return err
		}
	}
	hasWord := slices.ContainsFunc(r.Forms, func(arg string) bool { return !request.IsForm(arg) })
	if v.asks == request.Query && len(r.Forms) > 1 {
		r.Forms = []string{"(and " + strings.Join(r.Forms, " ") + ")"}
	}
	if hasWord || !v.asks.Forms.Allows(len(r.Forms)) || v.asks.Edits && len(place.Proposals) == 0 {
		return v.misused()
	}
	if len(place.Proposals) > 0 || r.At != nil || v.asks.Sides || v.asks == request.Resolve || v.asks == request.Diagnose || v.asks == request.How || fs.Changed("sets") {
		s.latestProfile() // before their settles get into it
	}
	r.Stream = s.term.Stream(r.Format)
	defer s.term.Progress(v.asks.Doing)()
	defer r.Close()
	result, err := r.Answer(s.ctx)
	if err != nil {
		return err
	}
	return s.term.Print(s.Engine, r.Format, result)
}

// takeSides makes the arguments of a request its sides.
func (v verb) takeSides(r *request.Request) (err error) {
	if len(r.Forms) != len(r.Sides) || slices.ContainsFunc(r.Forms, request.IsForm) {
		return v.misused()
	}
	for i := 0; i < len(r.Sides) && err == nil; i++ {
		r.Sides[i], err = request.ParseSide(r.Forms[i])
	}
	r.Forms = nil
	return err
}

// proposalFlags returns the arguments of tms whatif. A form is told, unless the latest of
// the words tell and retract before it says otherwise.
func proposalFlags(args []prompt.Arg) (flags []string) {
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
func pathOf(arg string) string {
	path := strings.Trim(arg, `"`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (s *session) status(prompt.Entry) error {
	scene, err := request.Where{Context: s.Context}.Open(s.ctx, s.Engine)
	if err != nil {
		return err
	}
	relations, err := scene.Relations(s.ctx)
	if err != nil {
		return err
	}
	for _, r := range relations {
		shape := "(" + r.Predicate + strings.Repeat(" _", r.Arity) + ")"
		if r.Denied {
			shape = "(not " + shape + ")"
		}
		s.term.Out.Printf("%9s  %s\n", prose.Number(r.Beliefs), edn.Printable(shape))
	}
	s.term.PrintCounts(s.counts, tms.Loaded{})
	return nil
}

func (s *session) showProfile(prompt.Entry) error {
	return render.ProfileText(s.term.Out, s.latestProfile())
}

// save never overwrites, since an export has none of the comments and order of a written file.
func (s *session) save(e prompt.Entry) error {
	if len(e.Args) > 2 {
		return errors.New("save takes one file; put a name with spaces in double quotes")
	}
	path := pathOf(e.Args[1].Text)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.SaveMode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and save writes only a new file; give another name", path)
	} else if err != nil {
		return err
	}
	if err := cmp.Or(s.Engine.Export(s.ctx, f), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.term.Out.Printf("saved to %s\n", edn.Printable(path))
	return nil
}

const replKeys = `
A form may run over several lines. Tab completes commands, predicates and files.
Up and Ctrl-R recall earlier entries. Ctrl-C stops the work or drops the line.
`

func (s *session) help(e prompt.Entry) error {
	if len(e.Args) > 1 {
		v, err := findVerb(e.Args[1].Text)
		if err == nil {
			v.writeHelp(s.term.Out)
		}
		return err
	}
	for _, v := range verbs() {
		s.term.Out.Printf("%-22s  %s\n", v.synopsis(), v.summary)
	}
	s.term.Out.Printf(replKeys)
	return nil
}

func (v verb) writeHelp(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n", v.synopsis(), v.summary)
	if v.example != "" {
		fmt.Fprintf(w, "\nExample:\n  %s %s\n", v.name, v.example)
	}
	if v.asks != nil {
		_, fs := v.newRequest(new(files.Place))
		option.WriteHelp(w, "Flags", fs)
	}
}
