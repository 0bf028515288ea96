package render

import (
	"fmt"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// Counts are those of a [tms.Summary], as data.
type Counts struct {
	Beliefs   int `json:"beliefs"`
	Defeated  int `json:"defeated"`
	Dilemmas  int `json:"dilemmas"`
	Conflicts int `json:"conflicts"`
	Failures  int `json:"failures"`
}

// Load is the report of a load.
type Load struct {
	Counts
	Transactions int                `json:"transactions"`
	Stopped      bool               `json:"stopped,omitempty"` // so the counts are of the transactions before the stop
	Inputs       []inputJSON        `json:"inputs"`
	Sources      []tms.SourceChange `json:"sources,omitempty"`
	Profile      *ProfileJSON       `json:"profile,omitempty"`
}

type inputJSON struct {
	Name        string   `json:"name"`
	Format      string   `json:"format"`
	Rows        int      `json:"rows"`
	Predicate   string   `json:"predicate,omitempty"`
	Header      []string `json:"header,omitempty"`
	Description string   `json:"description,omitempty"`
}

// NewLoad returns the report of a load, with no profile.
func NewLoad(s tms.Summary, l tms.Loaded) *Load {
	return &Load{
		Counts:       Counts{s.Beliefs, s.Defeated, s.Dilemmas, s.Conflicts, s.Failures},
		Transactions: l.Transactions, Sources: l.Sources,
		Inputs: seq.Map(l.Inputs, func(in tms.InputSummary) inputJSON {
			return inputJSON{in.Name, in.Format, in.Rows, in.Predicate, in.Header, in.Description}
		}),
	}
}

// Text returns a line for each input that is not plain forms, some for each source that was loaded again, and one of counts.
func (l *Load) Text() string {
	var b strings.Builder
	for _, in := range l.Inputs {
		if in.Description != "" {
			fmt.Fprintf(&b, "%s: %s\n", edn.Printable(in.Name), in.Description)
		}
	}
	b.WriteString(reloads(l.Sources))
	if l.Stopped {
		b.WriteString("stopped with ")
	}
	fmt.Fprintf(&b, "%s, %s defeated, %s, %s, %s", prose.Count(l.Beliefs, "belief"), prose.Number(l.Defeated),
		prose.Count(l.Dilemmas, "dilemma"), prose.Count(l.Conflicts, "conflict"), prose.Count(l.Failures, "failure"))
	if l.Transactions != 1 {
		fmt.Fprintf(&b, ", after %s", prose.Count(l.Transactions, "transaction"))
	}
	return b.String() + "\n"
}

// Change is a [tms.Change] as data.
type Change struct {
	Sentence tms.Sentence  `json:"sentence"`
	Was      tms.Status    `json:"was"`
	Is       tms.Status    `json:"is"`
	WasClass explain.Class `json:"was_class"`
	Class    explain.Class `json:"class"`
}

// Changes returns changes as data. The list is never nil.
func Changes(changes []tms.Change) []Change {
	return seq.Map(changes, func(c tms.Change) Change {
		return Change{c.Sentence, c.Was, c.Is, explain.Class(c.WasClass), explain.Class(c.Class)}
	})
}
