package files

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/request"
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

// DefineProposals declares those flags, if the kind of request takes edits.
func DefineProposals(fs *pflag.FlagSet, kind *request.Kind, to *[]Proposal) {
	for _, verb := range []string{"tell", "retract"} {
		if kind.Edits {
			fs.Func(verb, verb+" `FORM`", func(arg string) error { *to = append(*to, Proposal{verb, arg}); return nil })
		}
	}
}

// IsFile reports whether p names a file.
func (p Proposal) IsFile() bool {
	return !strings.ContainsAny(p.arg, "({[") || Exists(Parse(p.arg).Path)
}

// Edits returns one for each proposal.
func (r *Reader) Edits(proposals []Proposal) (edits []tms.Edit) {
	for i, p := range proposals {
		name := p.verb
		if len(proposals) > 1 {
			name = fmt.Sprintf("%s#%d", p.verb, i+1)
		}
		in := r.Text(name, p.arg)
		if p.IsFile() {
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
