package render

import (
	"io"

	pprof "github.com/google/pprof/profile"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// IsPprof reports whether r holds a profile for `go tool pprof`.
func IsPprof(r io.Reader) bool {
	const most = 4 << 20 // far more than a report makes, so that a file of data is not read whole
	_, err := pprof.Parse(io.LimitReader(r, most))
	return err == nil
}

// Pprof writes a report for `go tool pprof`. Its stacks run from a centre
// through a rule to the literal that drove the join, at the user's file and
// line, and their times sum to the run. The sample types tried, fired and new
// hold each rule's counters, under the centre where it spent the most time.
func Pprof(w io.Writer, r *profile.Report) error {
	b := newPprofBuilder(r.Wall)
	unclaimed := r.Run
	for i := range r.Rules {
		b.addRule(&r.Rules[i])
		unclaimed = unclaimed.Sub(r.Rules[i].ByCentre)
	}
	for s, d := range r.Stages {
		if stage := profile.Stage(s); stage != profile.Rest {
			b.add(pprofValues{d}, pprofFrame{name: stage.String()}, centreFrame(profile.Outside))
			unclaimed[profile.Outside] -= d
		}
	}
	for c, d := range unclaimed {
		b.add(pprofValues{d}, centreFrame(profile.Centre(c)))
	}
	return b.out.Write(w)
}

// pprofValues are time, tried, fired and new.
type pprofValues [4]int64

type pprofFrame struct {
	name, file string
	line       int64
}

func centreFrame(c profile.Centre) pprofFrame { return pprofFrame{name: c.String()} }

type pprofBuilder struct {
	out       *pprof.Profile
	locations map[pprofFrame]*pprof.Location
}

func newPprofBuilder(wall int64) *pprofBuilder {
	return &pprofBuilder{
		locations: map[pprofFrame]*pprof.Location{},
		out: &pprof.Profile{
			SampleType: []*pprof.ValueType{
				{Type: "time", Unit: "nanoseconds"},
				{Type: "tried", Unit: "count"},
				{Type: "fired", Unit: "count"},
				{Type: "new", Unit: "count"},
			},
			DefaultSampleType: "time",
			DurationNanos:     wall,
			// A mapping that has its symbols keeps pprof from looking for a binary.
			Mapping: []*pprof.Mapping{{ID: 1, File: "tms", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}},
		},
	}
}

func (b *pprofBuilder) addRule(r *profile.Rule) {
	rule := pprofFrame{name: ruleLabel(r), file: edn.Printable(r.Source), line: int64(r.Line)}
	own := r.ByCentre
	for i, nanos := range r.ByLiteral {
		// pprof merges frames by name, so a literal's carries its rule's.
		literal := rule
		literal.name += " from " + literalLabel(r, i)
		for c, d := range nanos {
			b.add(pprofValues{d}, literal, rule, centreFrame(profile.Centre(c)))
		}
		own = own.Sub(nanos)
	}
	for c, d := range own {
		b.add(pprofValues{d}, rule, centreFrame(profile.Centre(c)))
	}
	home := profile.Chaining
	if r.Nanos > 0 {
		home = leadingCentre(r.ByCentre)
	}
	b.add(pprofValues{0, r.Tried, r.Fired, r.New}, rule, centreFrame(home))
}

// add records a sample unless it is empty. The stack starts at its leaf.
func (b *pprofBuilder) add(values pprofValues, stack ...pprofFrame) {
	if values != (pprofValues{}) {
		b.out.Sample = append(b.out.Sample, &pprof.Sample{Value: values[:], Location: seq.Map(stack, b.location)})
	}
}

func (b *pprofBuilder) location(frame pprofFrame) *pprof.Location {
	if known := b.locations[frame]; known != nil {
		return known
	}
	id := uint64(len(b.locations) + 1)
	// With a SystemName, pprof would demangle a name such as (< ?a ?b) as C++.
	function := &pprof.Function{ID: id, Name: frame.name, Filename: frame.file, StartLine: frame.line}
	location := &pprof.Location{ID: id, Mapping: b.out.Mapping[0], Line: []pprof.Line{{Function: function, Line: frame.line}}}
	b.out.Function = append(b.out.Function, function)
	b.out.Location = append(b.out.Location, location)
	b.locations[frame] = location
	return location
}
