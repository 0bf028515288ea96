package explain

// The answers of a search are written one at a time, as they come, and then what there is to say of them all.

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// mostListed keeps a line readable. The edits that follow it are always whole.
const mostListed = 6

func listed(texts []string) string {
	return prose.And(texts[:min(len(texts), mostListed)], max(0, len(texts)-mostListed))
}

func labels(premises []Premise) []string {
	return seq.Map(premises, func(p Premise) string { return p.Label })
}

// numbered starts an answer, and returns the indent of its other lines.
func (pg *page) numbered(number int, headline string) (indent int) {
	if number > 1 {
		pg.end()
	}
	opening := strconv.Itoa(number) + ". "
	pg.put(opening)
	pg.finish(Heading, headline)
	return len(opening)
}

func (pg *page) indented(indent int, texts ...string) {
	pg.indent(indent)
	pg.line(texts...)
}

func (pg *page) forms(indent int, edit string) {
	for form := range strings.Lines(edit) {
		pg.indented(indent, strings.TrimSuffix(form, "\n"))
	}
}

// Diagnosis writes the diagnosis that has some number, from 1.
func (p Printer) Diagnosis(ctx context.Context, w io.Writer, number int, d Diagnosis) error {
	return p.write(ctx, w, func(pg *page) {
		if len(d.GiveUp) == 0 {
			return
		}
		indent := pg.numbered(number, "give up "+listed(labels(d.GiveUp)))
		var earlier []string
		fresh := 0
		for _, c := range seq.DistinctBy(d.Ends, func(c *Clash) int { return c.Number }) {
			if c.FirstEndedBy < number {
				earlier = append(earlier, strconv.Itoa(c.Number))
			} else if fresh++; fresh <= mostListed {
				pg.clash(indent, "· ends conflict "+strconv.Itoa(c.Number)+": ", c)
			}
		}
		if fresh > mostListed {
			pg.indented(indent, "· ends ", prose.Count(fresh-mostListed, "more conflict"))
		}
		if earlier != nil {
			pg.indented(indent, "· ends ", prose.Noun(len(earlier), "conflict"), " ", listed(earlier))
		}
		pg.forms(indent, d.Edit)
	})
}

func (pg *page) clash(indent int, opening string, c *Clash) {
	pg.indent(indent)
	if pg.put(opening, prose.And(labels(c.Members), c.Omitted)); c.Rule != nil {
		pg.put(", under ", c.Rule.Label)
	}
	pg.end()
	names := seq.Map(c.Suspects.Items, Premise.brief)
	if told := seq.Where(c.Members, func(p Premise) bool { return p.Place != Place{} }); len(told) < len(c.Members) && c.Suspects.Count > 0 {
		pg.indented(indent+2, "which follows from ", prose.And(names, c.Suspects.Count-len(names)))
	}
}

// brief returns the label without the place.
func (p Premise) brief() string { return strings.TrimSuffix(p.Label, " ("+p.Place.String()+")") }

// AfterDiagnoses writes what follows the last diagnosis.
func (p Printer) AfterDiagnoses(ctx context.Context, w io.Writer, d Diagnoses) error {
	return p.write(ctx, w, func(pg *page) {
		switch {
		case len(d.Diagnoses) == 1 && len(d.Diagnoses[0].GiveUp) == 0:
			if d.Suspects == 0 {
				pg.line("nothing to give up: no conflict stands, and no fact is told below :monotonic")
			} else {
				pg.line("nothing to give up: no conflict stands, even with ", prose.Count(d.Suspects, "suspect"), " taken as certain")
			}
		case len(d.Diagnoses) == 0 && d.Clashes != nil:
			pg.clash(0, "no suspect is to blame for the conflict of ", d.Clashes[0])
			pg.finish(Aside, "name the facts or rules that may be wrong with --suspect")
		default:
			pg.coverage(d.Coverage, len(d.Diagnoses), "diagnosis", "suspect")
		}
		if o := d.Observation; o != nil {
			pg.end()
			pg.line("to tell them apart, find out ", o.Sentence, ":")
			for _, p := range o.Predictions {
				pg.indented(2, p.Sentence, " is predicted by ", prose.And(seq.Map(p.Diagnoses, strconv.Itoa), 0))
			}
		}
	})
}

// coverage says whether there may be other answers.
func (pg *page) coverage(c Coverage, count int, answer, part string) {
	other, none, bound := "no ", "none", ""
	if count > 0 {
		other, none = "no other ", "no other"
		pg.end()
	}
	if c.AtLeast > 1 && c.Untried == nil && c.Unsettled == nil {
		bound = "; " + none + " has fewer than " + prose.Count(c.AtLeast, part)
	}
	switch {
	case c.Complete:
		pg.line("there is ", other, answer)
	case c.OutOfTime:
		pg.finish(Wary, "the time budget ran out"+bound+"; raise --budget")
	case c.AllLeast:
		pg.finish(Aside, "no other is as good; without --least there may be more")
	case c.Limited:
		pg.finish(Aside, "there may be more"+bound+" (--limit all looks for them)")
	default:
		pg.line("there is ", other, answer, " among the edits that were tried")
	}
	if c.Untried != nil {
		pg.finish(Aside, "only the likely values were tried in "+listed(c.Untried)+"; --may-tell and --may-retract narrow the search")
	}
	if n := len(c.Unsettled); n > 0 {
		pg.finish(Aside, "the rules compute without end after "+prose.Count(n, "set")+" of edits, such as "+c.Unsettled[0]+"; nothing that includes one was tried")
	}
}

// Way writes the way that has some number, from 1.
func (p Printer) Way(ctx context.Context, w io.Writer, number int, way Way) error {
	return p.write(ctx, w, func(pg *page) {
		var parts []string
		if len(way.Tell) > 0 {
			parts = append(parts, "tell "+listed(way.Tell))
		}
		if len(way.Retract) > 0 {
			parts = append(parts, "retract "+listed(way.Retract))
		}
		if parts == nil {
			return
		}
		indent := pg.numbered(number, strings.Join(parts, "; "))
		if len(way.Also) == 0 {
			pg.indented(indent, "· changes nothing else")
		}
		for _, e := range way.Also[:min(len(way.Also), 2*mostListed)] {
			pg.indented(indent, "· also ", string(e.Change), " ", prose.And(e.Items, e.Count-len(e.Items)))
		}
		if more := len(way.Also) - 2*mostListed; more > 0 {
			pg.indented(indent, "· and changes ", prose.Count(more, "more predicate"), "; tms whatif lists all")
		}
		if max(len(way.Tell), len(way.Retract)) > mostListed || strings.Contains(way.Edit, "(set/in ") { // otherwise the headline has said it
			pg.forms(indent, way.Edit)
		}
	})
}

// AfterWays writes what follows the last way.
func (p Printer) AfterWays(ctx context.Context, w io.Writer, ways Ways) error {
	return p.write(ctx, w, func(pg *page) {
		if len(ways.Answers) == 1 && ways.Answers[0].Edit == "" {
			pg.line("it is so already")
		} else {
			pg.coverage(ways.Coverage, len(ways.Answers), "way", "edit")
		}
	})
}

// Set writes the set of facts that has some number, from 1.
func (p Printer) Set(ctx context.Context, w io.Writer, number int, facts []Premise) error {
	return p.write(ctx, w, func(pg *page) {
		headline := "from " + prose.Count(len(facts), "fact")
		if len(facts) == 0 {
			headline = "from the rules and declarations alone"
		}
		indent := pg.numbered(number, headline)
		for _, fact := range facts {
			pg.indented(indent, fact.Label)
		}
	})
}

// AfterSets writes what follows the last set.
func (p Printer) AfterSets(ctx context.Context, w io.Writer, s Sets) error {
	return p.write(ctx, w, func(pg *page) {
		if s.Verdict.part() == Negative {
			pg.line(s.Sentence, " is ", string(s.Verdict), ", and only a belief has sets")
		} else {
			pg.coverage(s.Coverage, len(s.Sets), "set", "fact")
		}
		if s.Unordered > 0 {
			pg.finish(Aside, "from number "+strconv.Itoa(len(s.Sets)-s.Unordered+1)+" on, the sets are minimal but may not be the smallest")
		}
	})
}

// String returns the diagnoses as text.
func (d Diagnoses) String() string {
	return searched(d.Diagnoses, Printer.Diagnosis) + printed(Printer.AfterDiagnoses, d)
}

// String returns the ways as text.
func (w Ways) String() string {
	return searched(w.Answers, Printer.Way) + printed(Printer.AfterWays, w)
}

// String returns the sets as text.
func (s Sets) String() string { return searched(s.Sets, Printer.Set) + printed(Printer.AfterSets, s) }

func searched[T any](answers []T, method func(Printer, context.Context, io.Writer, int, T) error) string {
	var text strings.Builder
	for i, answer := range answers {
		_ = method(Printer{}, context.Background(), &text, i+1, answer) // neither can fail
	}
	return text.String()
}
