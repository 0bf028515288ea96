package render

import "github.com/tms/tms/profile"

// ProfileJSON is the "profile" object of the JSON reports. Names and forms are
// the user's own, unclipped. Its lists are never null.
type ProfileJSON struct {
	Wall        int64            `json:"wall_ns"`
	Run         runJSON          `json:"run"`
	Outside     stagesJSON       `json:"outside"`
	SettleCount int64            `json:"settle_count"`
	Settles     []settleJSON     `json:"settles"` // the latest of SettleCount
	Percentiles settleFigures    `json:"percentiles"`
	Sizes       []sizeClassJSON  `json:"sizes"`
	Slowest     []slowSettleJSON `json:"slowest"`
	Rules       []ruleCostJSON   `json:"rules"`
	Relations   []relationJSON   `json:"relations"`
	Running     *ruleCostJSON    `json:"running,omitempty"`
	Verdicts    []string         `json:"verdicts"`
}

type centresJSON struct {
	Belief     int64 `json:"belief"`
	Discovery  int64 `json:"discovery"`
	Resolution int64 `json:"resolution"`
	Chaining   int64 `json:"chaining"`
	Finish     int64 `json:"finish"`
	Glue       int64 `json:"glue"`
}

type runJSON struct {
	centresJSON
	Outside int64 `json:"outside"`
}

type stagesJSON struct {
	Reading   int64 `json:"reading"`
	Checking  int64 `json:"checking"`
	Interning int64 `json:"interning"`
	Printing  int64 `json:"printing"`
	Rest      int64 `json:"rest"`
}

type settleJSON struct {
	Nanos   centresJSON `json:"nanos"`
	Total   int64       `json:"total"`
	Region  int         `json:"region"`
	Passes  int         `json:"passes"`
	Aborted bool        `json:"aborted,omitempty"`
}

type sizeClassJSON struct {
	Low      int64 `json:"low"`
	High     int64 `json:"high"`
	Settles  int64 `json:"settles"`
	Nanos    int64 `json:"nanos"`
	MaxNanos int64 `json:"max_nanos"`
}

type slowSettleJSON struct {
	Number int64 `json:"settle"`
	settleJSON
	Cause causeJSON `json:"cause"`
}

type causeJSON struct {
	Source string `json:"source,omitempty"`
	Line   int    `json:"line,omitempty"`
	Form   string `json:"form,omitempty"`
	Edits  int    `json:"edits"`
}

type ruleCostJSON struct {
	Name      string            `json:"name"`
	Nanos     int64             `json:"nanos"`
	Tried     int64             `json:"tried"`
	Fired     int64             `json:"fired"`
	New       int64             `json:"new"`
	Kind      string            `json:"kind"`
	Source    string            `json:"source,omitempty"`
	Line      int               `json:"line,omitempty"`
	Text      string            `json:"text,omitempty"`
	Centres   runJSON           `json:"centres"`
	Literals  []literalCostJSON `json:"literals,omitempty"`
	JoinOrder []string          `json:"join_order,omitempty"`
	Unjoined  [2]string         `json:"unjoined,omitzero"`
	Retracted bool              `json:"retracted,omitempty"`
}

type literalCostJSON struct {
	Literal string `json:"literal"`
	Nanos   int64  `json:"nanos"`
}

type relationJSON struct {
	Name   string `json:"name"`
	Rows   int64  `json:"rows"`
	Probes int64  `json:"probes"`
	Bytes  int64  `json:"bytes"`
}

// NewProfileJSON lays a report out for encoding/json.
func NewProfileJSON(r *profile.Report) *ProfileJSON {
	out := &ProfileJSON{
		Wall: r.Wall,
		Run:  newRunJSON(r.Run),
		Outside: stagesJSON{
			Reading:   r.Stages[profile.Reading],
			Checking:  r.Stages[profile.Checking],
			Interning: r.Stages[profile.Interning],
			Printing:  r.Stages[profile.Printing],
			Rest:      r.Stages[profile.Rest],
		},
		SettleCount: r.Time.Count,
		Settles:     jsonList(r.Settles, newSettleJSON),
		Percentiles: settlePercentiles(r),
		Sizes:       jsonList(r.Sizes, func(c profile.SizeClass) sizeClassJSON { return sizeClassJSON(c) }),
		Slowest: jsonList(r.Slowest, func(s profile.SlowSettle) slowSettleJSON {
			return slowSettleJSON{s.Number, newSettleJSON(s.Settle), causeJSON(s.Cause)}
		}),
		Rules:     jsonList(r.Rules, newRuleCostJSON),
		Relations: jsonList(largestFirst(r.Relations), func(r profile.Relation) relationJSON { return relationJSON(r) }),
		Verdicts:  profileVerdicts(r),
	}
	if r.Running != nil {
		out.Running = new(newRuleCostJSON(*r.Running))
	}
	return out
}

// jsonList converts each element. The result is not nil, so it encodes as a list.
func jsonList[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = convert(v)
	}
	return to
}

func newRunJSON(n profile.Nanos) runJSON {
	return runJSON{Outside: n[profile.Outside], centresJSON: centresJSON{
		Belief:     n[profile.Belief],
		Discovery:  n[profile.Discovery],
		Resolution: n[profile.Resolution],
		Chaining:   n[profile.Chaining],
		Finish:     n[profile.Finish],
		Glue:       n[profile.Glue],
	}}
}

func newSettleJSON(s profile.Settle) settleJSON {
	return settleJSON{Nanos: newRunJSON(s.Nanos).centresJSON, Total: s.Total, Region: s.Region, Passes: s.Passes, Aborted: s.Aborted}
}

func newRuleCostJSON(r profile.Rule) ruleCostJSON {
	literals := jsonList(r.Literals, func(text string) literalCostJSON { return literalCostJSON{Literal: text} })
	for i := range min(len(literals), len(r.ByLiteral)) {
		literals[i].Nanos = r.ByLiteral[i].Total()
	}
	return ruleCostJSON{
		Name: r.Name, Nanos: r.Nanos, Tried: r.Tried, Fired: r.Fired, New: r.New,
		Kind: r.Kind.String(), Source: r.Source, Line: r.Line, Text: r.Text,
		Centres: newRunJSON(r.ByCentre), Literals: literals,
		JoinOrder: r.JoinOrder, Unjoined: r.Unjoined, Retracted: r.Retracted,
	}
}
