package main

import (
	"cmp"
	"io"
	"os"

	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/profile"
)

const (
	recordedSettles = 500_000 // the latest, at 96 bytes each
	tracedSpans     = 1 << 20 // the latest, at 48 bytes each
)

// profileOptions returns nil unless a flag or the command asks for a profile.
func (c *call) profileOptions() *profile.Options {
	if !c.profile && !c.command.profiled && c.pprof == "" && c.trace == "" {
		return nil
	}
	o := &profile.Options{Recent: recordedSettles}
	if c.trace != "" {
		o.Trace = tracedSpans
	}
	return o
}

// checkExports lets an export replace only another of its kind. In "tms load --trace a.edn b.edn"
// the first file is no input, and is not meant to be lost either.
func (c *call) checkExports() error {
	check := func(flag, path string, isExport func(io.Reader) bool) error {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !holds(path, isExport) {
			return usagef("%s takes the file to write, and %s holds something else, so it is not overwritten; name a new file", flag, path)
		}
		return nil
	}
	return cmp.Or(c.checkOutputs(c.pprof, c.trace), check("--pprof", c.pprof, render.IsPprof), check("--trace", c.trace, render.IsTrace))
}

func holds(path string, is func(io.Reader) bool) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return is(f)
}

// takeProfile ends the profile and writes the files of --pprof and --trace. It returns
// the report if --profile asks for one, and only once.
func (c *call) takeProfile() (*profile.Report, error) {
	if c.engine == nil || c.profileOptions() == nil {
		return nil, nil
	}
	report := c.engine.StopProfile()
	if report == nil {
		return nil, nil
	}
	export := func(path string, write func(io.Writer, *profile.Report) error) error {
		if path == "" {
			return nil
		}
		return writeWhole(path, c.outputMode(), func(w io.Writer) error { return write(w, report) })
	}
	err := cmp.Or(export(c.pprof, render.Pprof), export(c.trace, render.Trace))
	if !c.profile {
		return nil, err
	}
	return report, err
}

// profileAside prints a profile that the command has not taken on standard error, so
// that its results stay as they are without one.
func (c *call) profileAside() error {
	report, err := c.takeProfile()
	switch {
	case report == nil:
		return err
	case c.structured():
		return cmp.Or(err, render.Data(c.console, render.Format(c.format), map[string]*render.ProfileJSON{"profile": render.NewProfileJSON(report)}))
	}
	return cmp.Or(err, render.ProfileText(c.console, report, render.ProfileOptions{}))
}
