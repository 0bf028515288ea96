package explain

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/jtms"
)

// Printer writes explanations as text. The zero value prints no colour. Whatever a
// terminal would act on is escaped, before Style sees it.
type Printer struct {
	// Style, if not nil, returns a piece of text dressed for its part.
	Style func(part Part, text string) string
}

// Part is what a piece of text is for.
type Part uint8

// The parts.
const (
	Heading  Part = iota // the sentence that was asked about, or the title of a group
	Positive             // believed, gained, closed
	Wary                 // contested, doubtful, changed, opened
	Negative             // the other verdicts, and lost
	Aside                // a pointer to elsewhere, or to a flag
)

func (v Verdict) part() Part {
	switch v {
	case Believed:
		return Positive
	case Contested, Doubtful:
		return Wary
	}
	return Negative
}

// page is text on its way out.
type page struct {
	Printer
	ctx   context.Context
	out   *bufio.Writer
	lines int
	err   error

	steps    []Step
	printed  []bool
	deferred []int
}

func (p Printer) write(ctx context.Context, w io.Writer, body func(*page)) error {
	pg := &page{Printer: p, ctx: ctx, out: bufio.NewWriter(w)}
	body(pg)
	if pg.err != nil {
		return pg.err
	}
	return pg.out.Flush()
}

// Answer writes each explanation, with a blank line between.
func (p Printer) Answer(ctx context.Context, w io.Writer, a Answer) error {
	return p.write(ctx, w, func(pg *page) {
		for i := range a.Explanations {
			if i > 0 {
				pg.end()
			}
			pg.explanation(&a.Explanations[i], 0)
		}
		if a.Omitted > 0 {
			pg.end()
			pg.more(0, prose.Count(a.Omitted, "more match"), a.Cut)
		}
	})
}

// String returns the explanation as text.
func (e Explanation) String() string { return Answer{Explanations: []Explanation{e}}.String() }

// String returns the explanations as text.
func (a Answer) String() string { return printed(Printer.Answer, a) }

func printed[T any](method func(Printer, context.Context, io.Writer, T) error, data T) string {
	var text strings.Builder
	_ = method(Printer{}, context.Background(), &text, data) // neither can fail
	return text.String()
}

func (pg *page) put(texts ...string) {
	for _, text := range texts {
		pg.out.WriteString(edn.Printable(text))
	}
}

func (pg *page) styled(part Part, text string) {
	if text = edn.Printable(text); pg.Style != nil {
		text = pg.Style(part, text)
	}
	pg.out.WriteString(text)
}

func (pg *page) indent(width int) { pg.out.WriteString(strings.Repeat(" ", width)) }

// finish ends a line with a piece of text.
func (pg *page) finish(part Part, text string) {
	pg.styled(part, text)
	pg.end()
}

// end ends a line.
func (pg *page) end() {
	if err := pg.out.WriteByte('\n'); err != nil {
		pg.err = err
	}
	pg.lines++
	if pg.lines%1024 == 1 && pg.ctx.Err() != nil {
		pg.err = context.Cause(pg.ctx)
	}
}

func (pg *page) line(texts ...string) {
	pg.put(texts...)
	pg.end()
}

func (pg *page) more(indent int, what string, cut Bound) {
	pg.indent(indent)
	pg.finish(Aside, "… and "+what+seeMore(cut))
}

func seeMore(cut Bound) string {
	if cut == "" {
		return ""
	}
	return " (--" + string(cut) + " shows more)"
}

// widest is the indentation at which a proof goes back to the margin, so that the
// text, and the stack, grow no faster than the steps do.
const widest = 32

func (pg *page) explanation(e *Explanation, indent int) {
	pg.steps, pg.printed, pg.deferred = e.Steps, make([]bool, max(1, len(e.Steps))), nil
	pg.printed[0] = true
	pg.indent(indent)
	pg.styled(Heading, e.Sentence)
	pg.put(" → ")
	pg.verdict(&e.Step)
	pg.end()
	pg.reasons(e.Reasons, indent+2)
	for i := 0; i < len(pg.deferred) && pg.err == nil; i++ {
		if step := pg.deferred[i]; !pg.printed[step] {
			pg.indent(indent + 2)
			pg.finish(Aside, "· continued:")
			pg.step(step, indent+4)
		}
	}
}

func (pg *page) verdict(s *Step) {
	pg.styled(s.Verdict.part(), string(s.Verdict))
	if s.Class != 0 {
		pg.put(", ", s.Class.String())
	}
}

func (pg *page) reasons(reasons []Reason, indent int) {
	for i := range reasons {
		pg.indent(indent)
		pg.put("· ")
		pg.reason(&reasons[i], indent+2)
	}
}

// reason finishes a line with r, and writes what it cites beneath.
func (pg *page) reason(r *Reason, indent int) {
	pg.put(r.Text)
	cut := r.Detail != nil && r.Omitted > 0
	if cut && len(r.From) == 0 {
		pg.styled(Aside, seeMore(r.Cut))
	}
	pg.end()
	for _, step := range r.From {
		pg.step(step, indent)
	}
	if cut && len(r.From) > 0 {
		pg.more(indent, prose.Number(r.Omitted)+" more", r.Cut)
	}
}

// step writes a step that is cited. Its first reason shares its line, if that is all that most have to say.
func (pg *page) step(i, indent int) {
	if pg.err != nil {
		return
	}
	s := &pg.steps[i]
	pg.indent(indent)
	pg.put(s.Sentence, " → ")
	var first Kind
	if len(s.Reasons) > 0 {
		first = s.Reasons[0].Kind
	}
	short := len(s.Reasons) == 1 && len(s.Reasons[0].From) == 0
	if aside := pg.elsewhere(i, indent, short); aside != "" {
		pg.verdict(s)
		pg.finish(Aside, aside)
		return
	}
	pg.printed[i] = true
	switch {
	case first == Untold:
		pg.finish(Negative, s.Reasons[0].Text)
		pg.reasons(s.Reasons[1:], indent+2)
	case s.Class != 0 && (first == Told || first == Derived):
		if s.Verdict != Believed {
			pg.styled(s.Verdict.part(), string(s.Verdict))
			pg.put(", ")
		}
		if first == Derived && !evidentClass(s) {
			pg.put(s.Class.String(), ", ")
		}
		pg.reason(&s.Reasons[0], indent+2)
		pg.reasons(s.Reasons[1:], indent+2)
	default:
		pg.verdict(s)
		pg.end()
		pg.reasons(s.Reasons, indent+2)
	}
}

// evidentClass reports whether the words for a step's rule give its class away.
func evidentClass(s *Step) bool {
	r := &s.Reasons[0]
	return s.Class == Class(jtms.Monotonic) || r.Rule != nil && r.Rule.Strength == s.Class && strings.HasPrefix(r.Text, "by ")
}

// elsewhere says where the reasons of a step are, if they are not to go here.
func (pg *page) elsewhere(i, indent int, short bool) string {
	switch {
	case pg.steps[i].Cut != "":
		return " …" + seeMore(pg.steps[i].Cut)
	case short:
	case pg.printed[i]:
		return " (see above)"
	case indent > widest:
		pg.deferred = append(pg.deferred, i)
		return " (see below)"
	}
	return ""
}
