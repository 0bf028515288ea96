// Package load turns inputs and edits into transactions. It reads and checks an input ahead of
// the writer, and gives the forms straight to the engine. If they go to a database, or may replace
// an earlier load of their source, it first records them as a [kb.Write].
//
// Any number of goroutines may load into one [Target].
package load

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/tms/tms/internal/durable"
	"github.com/tms/tms/internal/input"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
)

// An Input is a file or stream of premises.
type Input struct {
	Name    string
	Options input.Options // those that a user sets

	Context string // that its premises go into, if any

	Open   input.Opener
	Stat   func() (fs.FileInfo, error) // nil unless it is a file
	IsText bool
	short  bool // it is a text that is read in a moment

	Path, Source string // by which its source is known, if it is the whole of one
	Cited        bool   // explanations cite Name, and not Source
	Force        bool   // it replaces its source even if that looks like an accident
}

// rereadable reports whether the input gives the same text each time that it is opened.
func (in *Input) rereadable() bool {
	if in.Stat == nil {
		return in.IsText
	}
	info, err := in.Stat()
	return err == nil && info.Mode().IsRegular()
}

// planFor notes in a plan what the reading of some inputs means for its transaction.
func planFor(p kb.Plan, inputs ...Input) kb.Plan {
	for i := range inputs {
		p.Large, p.Once = p.Large || !inputs[i].short, p.Once || !inputs[i].rereadable()
	}
	return p
}

func (in *Input) isForms() bool {
	return input.FormatOf(in.Name, in.Options.Format).Shape == input.Forms
}

// options returns how to read the input under a config.
func (in *Input) options(c *kb.Config) input.Options {
	o := in.Options
	o.Limits, o.Expansion, o.Memory = c.Reading, c.Expansion, c.Settling.Limits.Memory
	return o
}

// CheckingIn returns how to check the forms that go into a context, or into the root.
func CheckingIn(c *kb.Config, context string) (*rule.Options, error) {
	if context == "" {
		return &c.Checking, nil
	}
	checking := c.Checking
	checking.Context = context
	return &checking, rule.CheckContext(context)
}

// claim says what an input does to its source.
func (to Target) claim(in *Input) premise.Input {
	c := premise.Input{Name: in.Name, Source: in.Source, Force: in.Force}
	if in.Path != "" && (to.Store != nil || to.ReloadFiles || in.Source != "") {
		c.File = premise.FileAt(in.Path)
	}
	if c.Path != "" || c.Source != "" {
		c.Mode, c.Predicate, c.Context = premise.Replaces, in.Options.Predicate, in.Context
	}
	if in.Cited && in.Source != "" {
		c.Label = in.Name
	}
	return c
}

func isWhole(claim premise.Input) bool { return claim.Mode != premise.Adds }

// lastLoads is what the inputs of a transaction may take the place of.
type lastLoads struct {
	inputs    map[string]string // the name of the input that replaces each origin, by its label
	origins   []premise.OriginID
	namesakes bool // some input may be refused for its name
}

// lastLoads finds the sources that some inputs may replace.
func (to Target) lastLoads(ctx context.Context, claims []premise.Input) (last lastLoads, _ error) {
	if !slices.ContainsFunc(claims, isWhole) {
		return last, nil
	}
	d, err := durable.AskKeeper(ctx, to.view(), to.Store, func(ctx context.Context, k premise.Keeper) (*premise.Directory, error) { return k.Directory(ctx) })
	last.inputs = map[string]string{}
	for i := 0; i < len(claims) && err == nil; i++ {
		replaced, namesakes := d.Related(&claims[i])
		for _, o := range replaced {
			if o.Path == claims[i].Path || last.inputs[o.Label] == "" {
				last.inputs[o.Label] = cmp.Or(claims[i].Name, o.Label)
			}
			last.origins = append(last.origins, o.ID)
		}
		last.namesakes = last.namesakes || namesakes
	}
	return last, err
}

// areNewFiles reports whether each input that is loaded whole is a file that can be a source of its own name.
func areNewFiles(claims []premise.Input, last lastLoads) bool {
	names, paths := map[string]bool{}, map[string]bool{}
	for _, c := range claims {
		if isWhole(c) && (c.Source != "" || names[c.Name] || paths[c.Resolved]) {
			return false
		}
		names[c.Name], paths[c.Resolved] = true, true
	}
	return len(last.origins) == 0 && !last.namesakes
}

// describe notes which table an input has turned out to be.
func describe(s *input.Summary, f *premise.File) {
	f.Predicate = cmp.Or(s.Predicate, f.Predicate)
	if input.FormatNamed(s.Format).Shape == input.Table && s.Rows+len(s.Header) > 0 {
		f.Header = premise.Header(s.Header)
	}
}
