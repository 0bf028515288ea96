package explain

import (
	"cmp"
	"context"
	"io"

	"github.com/tms/tms/internal/prose"
)

// Summary is every conflict, dilemma, failure and defeat, grouped by the rules and the
// nogood that make them. The counts are those of the lines of a dump.
type Summary struct {
	Conflicts int `json:"conflicts"`
	Dilemmas  int `json:"dilemmas"`
	Failures  int `json:"failures"`
	Defeated  int `json:"defeated"`

	// FailedMatches is more than Failures where several rules fail on the same sentences.
	FailedMatches int `json:"failed_matches"`

	Groups       []Group       `json:"groups"`            // in the order of the counts above, the largest first
	Omitted      int           `json:"omitted,omitempty"` // groups that are not among them
	Cut          Bound         `json:"cut,omitempty"`
	Explanations []Explanation `json:"explanations"`
}

// Group is the cases that come about in one way.
type Group struct {
	Kind  Kind      `json:"kind"` // Conflict, Dilemma, Failure or Defeat
	Count int       `json:"count"`
	Title string    `json:"title"`
	Rules []Premise `json:"rules,omitempty"` // the nogood and the rules that the title names

	Explained []int    `json:"explained"`         // the first cases, in [Summary.Explanations]
	Others    []string `json:"others,omitempty"`  // the sentences of the next few, whose explanations follow those
	Omitted   int      `json:"omitted,omitempty"` // cases beyond those
	Cut       Bound    `json:"cut,omitempty"`
}

// String returns the summary as text.
func (s Summary) String() string { return printed(Printer.Summary, s) }

// Summary writes the counts, and then each group with its cases.
func (p Printer) Summary(ctx context.Context, w io.Writer, s Summary) error {
	return p.write(ctx, w, func(pg *page) {
		counts := prose.Counts([]Kind{Conflict, Dilemma, Failure, Defeat}, s.Conflicts, s.Dilemmas, s.Failures, s.Defeated)
		pg.put(cmp.Or(prose.And(counts, 0), "no conflict, dilemma, failure or defeat"))
		if s.FailedMatches > s.Failures {
			pg.styled(Aside, " ("+prose.Number(s.FailedMatches)+" matches fail, some on the same sentences)")
		}
		pg.end()
		for i := range s.Groups {
			pg.group(&s.Groups[i], s.Explanations)
		}
		if s.Omitted > 0 {
			pg.end()
			pg.more(0, prose.Count(s.Omitted, "smaller group"), s.Cut)
		}
	})
}

func (pg *page) group(g *Group, explanations []Explanation) {
	pg.end()
	pg.finish(Heading, g.Title)
	for _, i := range g.Explained {
		pg.explanation(&explanations[i], 2)
	}
	for _, other := range g.Others {
		pg.line("  likewise ", other)
	}
	if g.Omitted > 0 {
		pg.more(2, prose.Number(g.Omitted)+" more", g.Cut)
	}
}
