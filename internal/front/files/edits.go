package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

// A Source is the flags of a load that say what its files do to their sources.
type Source struct {
	name  string
	force bool
}

// Define declares --source and --force.
func (s *Source) Define(fs *pflag.FlagSet) {
	option.Value(fs, &s.name, "source", func(text string) (string, error) {
		if strings.TrimSpace(text) == "" || request.IsForm(text) {
			return "", errors.New("a name that is not empty, and does not start with (")
		}
		return text, nil
	}, "with --db, make the files the whole of the source `NAME`")
	fs.BoolVar(&s.force, "force", false, "replace a source even with nothing, much less, or another header")
}

// Apply returns an input as the flags would have it.
func (s Source) Apply(in tms.Input) tms.Input {
	if s.name != "" {
		in = in.As(s.name)
	}
	if s.force {
		in = in.Forced()
	}
	return in
}

// A Proposal is one --tell or --retract, of some forms or of a file.
type Proposal struct{ verb, arg string }

// A Place is the flags that say where a question is asked, but for its moment.
type Place struct {
	Context   string
	Proposals []Proposal
}

// Define declares those of --in, --tell and --retract that are in a scope.
func (p *Place) Define(fs *pflag.FlagSet, scope request.Scope) {
	if scope&request.InContext != 0 {
		option.Value(fs, &p.Context, "in", func(text string) (string, error) {
			if strings.TrimSpace(text) == "" {
				return "", errors.New("the name of a context, or " + tms.Root)
			}
			return text, nil
		}, "ask about `CONTEXT`, and not the root")
	}
	if scope&request.WithEdits == 0 {
		return
	}
	for _, verb := range []string{"tell", "retract"} {
		fs.Func(verb, verb+" `FORM`, or a file, and keep nothing; may be repeated", func(arg string) error {
			if strings.TrimSpace(arg) == "" {
				return errors.New("forms or a file")
			}
			p.Proposals = append(p.Proposals, Proposal{verb, arg})
			return nil
		})
	}
}

// Where returns the place that some flags give.
func (r *Reader) Where(p Place) request.Where {
	if p.Context == tms.Root {
		p.Context = ""
	}
	edits, outer := r.edits(p.Proposals), 0
	for outer < len(edits) && p.Proposals[outer].namesContext() {
		outer++
	}
	return request.Where{Context: p.Context, Outer: edits[:outer], Edits: edits[outer:]}
}

func (p Proposal) namesContext() bool {
	if p.isFile() {
		return Parse(p.arg).Context != ""
	}
	return request.AreStatements(p.arg)
}

// Files returns those that the edits name.
func (p Place) Files() []File {
	return seq.Pick(p.Proposals, func(p Proposal) (File, bool) { return Parse(p.arg), p.isFile() })
}

func (p Proposal) isFile() bool {
	return !strings.ContainsAny(p.arg, "({[") || Exists(Parse(p.arg).Path)
}

func (r *Reader) edits(proposals []Proposal) (edits []tms.Edit) {
	for i, p := range proposals {
		name := p.verb
		if len(proposals) > 1 {
			name = fmt.Sprintf("%s#%d", p.verb, i+1)
		}
		in := r.Text(name, p.arg)
		if p.isFile() {
			in = r.Input(Parse(p.arg))
		}
		if p.verb == "retract" {
			edits = append(edits, tms.RetractFrom(in))
		} else {
			edits = append(edits, tms.TellFrom(in).WarningOfNearMisses())
		}
	}
	return edits
}
