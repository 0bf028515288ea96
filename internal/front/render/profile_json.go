package render

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// ProfileJSON is the "profile" object of the JSON reports. Names and forms are
// the user's own, unclipped. Its lists are never null.
type ProfileJSON struct {
	Wall        int64            `json:"wall_ns"`
	Run         json.RawMessage  `json:"run"`
	Outside     json.RawMessage  `json:"outside"`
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

type settleJSON struct {
	Nanos   json.RawMessage `json:"nanos"`
	Total   int64           `json:"total"`
	Region  int             `json:"region"`
	Passes  int             `json:"passes"`
	Aborted bool            `json:"aborted,omitempty"`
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

	Context string `json:"context,omitempty"`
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
	Centres   json.RawMessage   `json:"centres"`
	Literals  []literalCostJSON `json:"literals,omitempty"`
	JoinOrder []string          `json:"join_order,omitempty"`
	Unjoined  [2]string         `json:"unjoined,omitzero"`
	Retracted bool              `json:"retracted,omitempty"`
	Context   string            `json:"context,omitempty"`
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
		Wall:        r.Wall,
		Run:         timesJSON(r.Run[:], centres...),
		Outside:     timesJSON(r.Stages[:], profile.Reading, profile.Checking, profile.Interning, profile.Printing, profile.Rest),
		SettleCount: r.Time.Count,
		Settles:     seq.Map(r.Settles, newSettleJSON),
		Percentiles: settlePercentiles(r),
		Sizes:       seq.Map(r.Sizes, func(c profile.SizeClass) sizeClassJSON { return sizeClassJSON(c) }),
		Slowest: seq.Map(r.Slowest, func(s profile.SlowSettle) slowSettleJSON {
			return slowSettleJSON{s.Number, newSettleJSON(s.Settle), causeJSON(s.Cause)}
		}),
		Rules:     seq.Map(r.Rules, newRuleCostJSON),
		Relations: seq.Map(largestFirst(r.Relations), func(r profile.Relation) relationJSON { return relationJSON(r) }),
		Verdicts:  profileVerdicts(r),
	}
	if r.Running != nil {
		out.Running = new(newRuleCostJSON(*r.Running))
	}
	return out
}

// timesJSON returns an object of times, under the names of their centres or stages.
func timesJSON[Index interface {
	~uint8
	String() string
}](times []int64, order ...Index) json.RawMessage {
	fields := seq.Map(order, func(i Index) string { return `"` + i.String() + `":` + strconv.FormatInt(times[i], 10) })
	return json.RawMessage("{" + strings.Join(fields, ",") + "}")
}

// centres are those of a settle, and then Outside.
var centres = []profile.Centre{profile.Belief, profile.Discovery, profile.Resolution, profile.Chaining, profile.Finish, profile.Glue, profile.Outside}

func newSettleJSON(s profile.Settle) settleJSON {
	return settleJSON{Nanos: timesJSON(s.Nanos[:], centres[:profile.Outside]...), Total: s.Total, Region: s.Region, Passes: s.Passes, Aborted: s.Aborted}
}

func newRuleCostJSON(r profile.Rule) ruleCostJSON {
	literals := seq.Map(r.Literals, func(text string) literalCostJSON { return literalCostJSON{Literal: text} })
	for i := range min(len(literals), len(r.ByLiteral)) {
		literals[i].Nanos = r.ByLiteral[i].Total()
	}
	return ruleCostJSON{
		Name: r.Name, Nanos: r.Nanos, Tried: r.Tried, Fired: r.Fired, New: r.New,
		Kind: r.Kind.String(), Source: r.Source, Line: r.Line, Text: r.Text,
		Centres: timesJSON(r.ByCentre[:], centres...), Literals: literals,
		JoinOrder: r.JoinOrder, Unjoined: r.Unjoined, Retracted: r.Retracted, Context: r.Context,
	}
}
