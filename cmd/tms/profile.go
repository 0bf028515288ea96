package main

import (
	"cmp"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/profile"
)

const (
	recordedSettles = 500_000 // the latest, at 96 bytes each
	tracedSpans     = 1 << 20 // the latest, at 48 bytes each
)

// profiling is the flags that ask for a profile.
type profiling struct {
	report       bool
	pprof, trace string // the files to write
}

func (p *profiling) flags() *pflag.FlagSet {
	fs := option.NewSet()
	fs.BoolVar(&p.report, "profile", false, "report where the time went")
	fs.StringVar(&p.pprof, "pprof", "", "write the profile to `FILE`, for go tool pprof")
	fs.StringVar(&p.trace, "trace", "", "write a trace to `FILE`, for Perfetto")
	return fs
}

// options returns nil unless a flag asks for a profile.
func (p *profiling) options() *profile.Options {
	switch {
	case *p == profiling{}:
		return nil
	case p.trace == "":
		return &profile.Options{Recent: recordedSettles}
	}
	return &profile.Options{Recent: recordedSettles, Trace: tracedSpans}
}

// alwaysProfile is the tune of a command that needs a profile, whatever the flags say.
func alwaysProfile(o *tms.Options) {
	o.Profile = cmp.Or(o.Profile, &profile.Options{Recent: recordedSettles})
}

// checkExports lets an export replace only another of its kind. In "tms load --trace a.edn b.edn"
// the first file is no input, and is not meant to be lost either.
func (p *profiling) checkExports() error {
	check := func(flag, path string, isExport func(io.Reader) bool) error {
		if files.Occupied(path) && !files.Holds(path, isExport) {
			return option.Usagef("%s takes the file to write, and %s holds something else, so it is not overwritten; name a new file", flag, path)
		}
		return nil
	}
	return cmp.Or(check("--pprof", p.pprof, render.IsPprof), check("--trace", p.trace, render.IsTrace))
}

// take ends the profile of kb, which may be nil, and writes the files of --pprof and --trace.
// It returns the report if --profile asks for one, and only once.
func (p *profiling) take(kb *tms.Engine, mode os.FileMode) (*profile.Report, error) {
	if kb == nil || p.options() == nil {
		return nil, nil
	}
	report := kb.StopProfile()
	export := func(path string, write func(io.Writer, *profile.Report) error) error {
		if path == "" || report == nil {
			return nil
		}
		return files.Write(path, mode, func(w io.Writer) error { return write(w, report) })
	}
	err := cmp.Or(export(p.pprof, render.Pprof), export(p.trace, render.Trace))
	if !p.report {
		return nil, err
	}
	return report, err
}

// profileAside prints a profile that the command has not taken on standard error, so
// that its results stay as they are without one.
func (c *call) profileAside() error {
	report, err := c.profiling.take(c.engine, c.db.outputMode())
	switch {
	case report == nil:
		return err
	case c.format.Structured():
		return cmp.Or(err, render.Data(c.term.Console, c.format, map[string]*render.ProfileJSON{"profile": render.NewProfileJSON(report)}))
	}
	return cmp.Or(err, render.ProfileText(c.term.Console, report))
}
