package explain

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/tms/tms/internal/prose"
)

// Diff is what some edits would change.
type Diff struct {
	Gained  List[Change] `json:"gained"`  // believed only after them
	Lost    List[Change] `json:"lost"`    // believed only before
	Changed List[Change] `json:"changed"` // with another verdict or class

	Opened List[Trouble] `json:"opened"`
	Closed List[Trouble] `json:"closed"`
}

// List is the first of some things, up to [Options.Limit].
type List[T any] struct {
	Count int `json:"count"` // of all of them
	Items []T `json:"items"`
}

// Absent is what a [Change] says a sentence was, if neither believed nor defeated.
const Absent Verdict = "absent"

// Change is a sentence that edits would affect. Those that they name come first.
type Change struct {
	Sentence string  `json:"sentence"`
	Was      Verdict `json:"was"`
	WasClass Class   `json:"was_class"`
	Verdict  Verdict `json:"verdict"`
	Class    Class   `json:"class"`
	Cause    string  `json:"cause"`
}

// Trouble is a nogood, or a failed match, that would come to stand or cease to.
type Trouble struct {
	Kind    Kind     `json:"kind"`              // Conflict, Dilemma or Failure
	Members []string `json:"members"`           // as printed, in order
	Omitted int      `json:"omitted,omitempty"` // further values of a functional key
	Rule    *Premise `json:"rule,omitempty"`    // nil for a sentence and its denial
	Cause   string   `json:"cause"`
}

// Empty reports whether nothing would change.
func (d Diff) Empty() bool {
	return d.Gained.Count+d.Lost.Count+d.Changed.Count+d.Opened.Count+d.Closed.Count == 0
}

// String returns the diff as text.
func (d Diff) String() string { return printed(Printer.Diff, d) }

// Diff writes a section for each sort of change that there is.
func (p Printer) Diff(ctx context.Context, w io.Writer, d Diff) error {
	return p.write(ctx, w, func(pg *page) {
		if d.Empty() {
			pg.line("nothing would change")
		}
		section(pg, "gained", "+", Positive, d.Gained, pg.change)
		section(pg, "lost", "-", Negative, d.Lost, pg.change)
		section(pg, "changed", "~", Wary, d.Changed, pg.change)
		section(pg, "opened", "+", Wary, d.Opened, pg.trouble)
		section(pg, "closed", "-", Positive, d.Closed, pg.trouble)
	})
}

func section[T any](pg *page, title, sign string, part Part, list List[T], headline func(*T) (cause string)) {
	if list.Count == 0 {
		return
	}
	if pg.lines > 0 {
		pg.end()
	}
	pg.finish(Heading, prose.Number(list.Count)+" "+title)
	for i := 0; i < len(list.Items) && pg.err == nil; i++ {
		pg.indent(2)
		pg.styled(part, sign)
		pg.put(" ")
		cause := headline(&list.Items[i])
		pg.end()
		pg.line("    · ", cause)
	}
	if omitted := list.Count - len(list.Items); omitted > 0 {
		pg.more(2, prose.Number(omitted)+" more", ByLimit)
	}
}

func (pg *page) change(c *Change) string {
	pg.put(c.Sentence, " → ")
	pg.verdict(&Step{Verdict: c.Verdict, Class: c.Class})
	var was []string
	if c.Was != c.Verdict && c.Was != Absent && (c.Was != Believed || c.Class != 0) {
		was = append(was, string(c.Was))
	}
	if c.WasClass != c.Class && c.WasClass != 0 && c.Class != 0 {
		was = append(was, c.WasClass.String())
	}
	if len(was) > 0 {
		pg.styled(Aside, " (was "+strings.Join(was, ", ")+")")
	}
	return c.Cause
}

func (pg *page) trouble(t *Trouble) string {
	pg.put(string(t.Kind), ": ", cmp.Or(prose.And(t.Members, t.Omitted), "with no sentence"))
	if t.Rule != nil {
		pg.put(", under ", t.Rule.Label)
	}
	return t.Cause
}
