package request

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// Resolve proposes the fewest beliefs to give up so that no dilemma stands.
var Resolve = &Kind{
	Scope: Anywhere, Formats: Formats(), Doing: "resolving",
	define: func(fs *pflag.FlagSet) answerer {
		var o tms.ResolveOptions
		defineBudget(fs, &o.Budget, "search for the fewest for at most `D` (default 10s)")
		onlyEdits := fs.Bool("edits", false, "print only the edits")
		return func(ctx context.Context, r *Request) (Result, error) {
			if *onlyEdits && r.Format.Structured() {
				return Result{}, option.Usagef("--edits prints forms to load, and --format a report that has them too; give one of the two")
			}
			found, err := r.view.Resolve(ctx, o)
			if !*onlyEdits {
				return Result{Data: resolutionData(found), Next: betterQuestion(found), Print: func(p Printer) error { printResolution(p, found); return nil }}, err
			}
			warnings := seq.Map(caveats(found), func(caveat string) tms.Warning { return tms.Warning{Message: caveat} })
			return Result{Warnings: warnings, Print: func(p Printer) error { printEdits(p, found); return nil }}, err
		}
	},
}

type choiceJSON struct {
	Sentence string        `json:"sentence"`
	Class    explain.Class `json:"class"`
	Place    explain.Place `json:"place"`
	Rule     string        `json:"rule,omitempty"`
	Round    int           `json:"round"`
	Forced   bool          `json:"forced"`
	Edit     string        `json:"edit"`
}

// A Resolution is the data of [Resolve].
type Resolution struct {
	Dilemmas       int          `json:"dilemmas"`
	GiveUp         []choiceJSON `json:"give_up"`
	OutOfTime      bool         `json:"out_of_time"`
	AtLeast        int          `json:"at_least"`
	Conflicts      int          `json:"conflicts"`
	ConflictsAfter int          `json:"conflicts_after"`
}

func resolutionData(r tms.Resolution) Resolution {
	choices := seq.Map(r.Choices, func(c tms.Choice) choiceJSON {
		return choiceJSON{c.Sentence.String(), explain.Class(c.Class), placeOfChoice(c), c.Rule, c.Round, c.Forced, c.Edit}
	})
	return Resolution{r.Dilemmas, choices, r.OutOfTime, r.AtLeast, r.Conflicts, r.ConflictsAfter}
}

func placeOfChoice(c tms.Choice) explain.Place {
	return explain.Place{Source: c.Position.Source, Line: c.Position.Line, Context: c.Context, Unkept: c.Unkept}
}

func printResolution(p Printer, r tms.Resolution) {
	if len(r.Choices) == 0 {
		p.Printf("no dilemma stands, so there is nothing to give up\n")
	} else {
		p.Printf("to end %s, give up %s:\n", prose.Count(r.Dilemmas, "dilemma"), prose.Count(len(r.Choices), "sentence"))
		printChoices(p, r)
		p.Printf("\nthese edits, after the input, make it so:\n")
		printEdits(p, r)
	}
	for _, caveat := range caveats(r) {
		p.Printf("\n%s\n", p.Style(explain.Wary, caveat))
	}
}

func printChoices(p Printer, r tms.Resolution) {
	for i, choice := range r.Choices {
		if i > 0 && choice.Round > r.Choices[i-1].Round {
			p.Printf("and then, for the dilemmas that this uncovers:\n")
		}
		place, origin := placeOfChoice(choice).String(), "told"
		if choice.Rule != "" {
			origin = "by " + choice.Rule
		}
		if choice.Rule != "" && choice.Rule == choice.Position.String() {
			origin = "by " + place
		} else if place != "" {
			origin += " (" + place + ")"
		}
		mark := ""
		if choice.Forced {
			mark = "; " + p.Style(explain.Wary, "forced")
		}
		p.Printf("  %s → %s, %s%s\n", p.Style(explain.Heading, choice.Sentence.String()), explain.Class(choice.Class), edn.Printable(origin), mark)
	}
	switch {
	case r.OutOfTime:
	case !slices.ContainsFunc(r.Choices, func(choice tms.Choice) bool { return choice.Forced }):
		p.Printf("no choice is forced: other answers are as small, and ties go by printed form\n")
	case slices.ContainsFunc(r.Choices, func(choice tms.Choice) bool { return !choice.Forced }):
		p.Printf("a forced choice is in every smallest answer; the others go by printed form\n")
	}
}

func printEdits(p Printer, r tms.Resolution) {
	for _, choice := range r.Choices {
		p.Printf("%s\n", choice.Edit)
	}
}

// betterQuestion points to a diagnosis if the answer gives up a conclusion, and so leaves whatever led to that.
func betterQuestion(r tms.Resolution) string {
	if r.Diagnosable {
		return "this gives up conclusions, and keeps the facts that they assume; for those, ask tms diagnose"
	}
	return ""
}

// caveats says how an answer falls short.
func caveats(r tms.Resolution) (all []string) {
	switch {
	case !r.OutOfTime:
	case r.AtLeast == len(r.Choices):
		all = append(all, "the time budget ran out: no answer is smaller, but ties may have gone otherwise and more may be forced; raise --budget")
	case r.AtLeast > 0:
		all = append(all, "the time budget ran out, so this may not be the smallest answer (none has fewer than "+strconv.Itoa(r.AtLeast)+"); raise --budget")
	default:
		all = append(all, "the time budget ran out, so this may not be the smallest answer; raise --budget")
	}
	if opened := r.ConflictsAfter - r.Conflicts; opened > 0 {
		all = append(all, "the edits open a guard, and with it "+prose.Count(opened, "new conflict")+"; tms whatif shows how")
	} else if r.ConflictsAfter > 0 {
		all = append(all, "that leaves "+prose.Count(r.ConflictsAfter, "conflict")+", as nothing :monotonic is given up; see tms check")
	}
	return all
}
