package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/tms/tms/profile"
)

// traceEvent is a complete event ("X") of the Chrome trace format. Times are microseconds.
type traceEvent struct {
	Name     string    `json:"name"`
	Category string    `json:"cat"`
	Phase    string    `json:"ph"`
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid"`
	Args     traceArgs `json:"args,omitzero"`
}

type traceArgs struct {
	Literal string `json:"literal,omitempty"`
	Settle  int64  `json:"settle,omitempty"`
	Region  int    `json:"region,omitempty"`
	Passes  int    `json:"passes,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Dropped int64  `json:"earlier_spans_dropped,omitempty"`
}

const traceOpening = `{"displayTimeUnit":"ns","traceEvents":[` + "\n"

// IsTrace reports whether r starts as [Trace] writes.
func IsTrace(r io.Reader) bool {
	start := make([]byte, len(traceOpening))
	_, err := io.ReadFull(r, start)
	return err == nil && string(start) == traceOpening
}

// Trace writes the spans of a report in the Chrome trace format, which Perfetto
// opens. They nest on one track, inside one event for the whole run. A report
// has spans only if [profile.Options.Trace] asked for them.
func Trace(w io.Writer, r *profile.Report) error {
	// Of two events that start together, viewers take the first for the outer one.
	// The outer one closed later, so the order of closing is reversed first.
	spans := slices.Clone(r.Trace)
	slices.Reverse(spans)
	slices.SortStableFunc(spans, func(a, b profile.Span) int { return cmp.Compare(a.Start, b.Start) })

	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	out.WriteString(traceOpening)
	run := newTraceEvent("run", "run", 0, r.Wall)
	run.Args.Dropped = r.TraceDropped
	err := encoder.Encode(run)
	for i := 0; i < len(spans) && err == nil; i++ {
		out.WriteByte(',')
		err = encoder.Encode(spanEvent(r, &spans[i]))
	}
	out.WriteString("]}\n")
	if err = cmp.Or(err, out.Flush()); err != nil {
		return fmt.Errorf("writing the trace: %w", err)
	}
	return nil
}

func newTraceEvent(name, category string, start, nanos int64) traceEvent {
	return traceEvent{
		Name: name, Category: category, Phase: "X",
		Start: float64(start) / 1e3, Duration: float64(nanos) / 1e3,
		Process: 1, Thread: 1,
	}
}

func spanEvent(r *profile.Report, s *profile.Span) traceEvent {
	e := newTraceEvent(s.Centre.String(), s.Centre.String(), s.Start, s.Nanos)
	switch {
	case s.Settle > 0:
		e.Name, e.Category, e.Args = "settle", "settle", settleArgs(r, s.Settle)
	case s.Rule != nil:
		e.Name = ruleLabel(s.Rule)
		if s.Literal >= 0 {
			e.Args.Literal = literalLabel(s.Rule, s.Literal)
		}
	case s.Stage != profile.Rest:
		e.Name = s.Stage.String()
	}
	return e
}

// settleArgs tells what the report still knows of one settle.
func settleArgs(r *profile.Report, number int64) traceArgs {
	args := traceArgs{Settle: number}
	byNumber := func(s profile.Settle, n int64) int { return cmp.Compare(s.Number, n) }
	if i, ok := slices.BinarySearchFunc(r.Settles, number, byNumber); ok {
		args.Region, args.Passes = r.Settles[i].Region, r.Settles[i].Passes
	}
	for _, s := range r.Slowest {
		if s.Number == number {
			args.Cause = causeLabel(s)
		}
	}
	return args
}
