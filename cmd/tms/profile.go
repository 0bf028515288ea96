package main

import (
	"cmp"
	"io"

	"github.com/tms/tms/internal/render"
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
		return writeFile(path, func(w io.Writer) error { return write(w, report) })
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
