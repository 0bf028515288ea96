package main

import (
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

func resolveCommand() command {
	return command{
		name: "resolve", usage: "[FILE…]", summary: "propose the fewest beliefs to give up so that no dilemma stands",
		detail: `Says what to give up, which choices were forced, and the edits that make it so.
It never gives up a :monotonic sentence, and ties go by printed form. It keeps
nothing: paste the edits after the input, or save them with --edits.`,
		examples: []string{"tms resolve nixon.edn", "tms resolve nixon.edn --edits >choices.edn && tms check nixon.edn choices.edn"},
		files:    filesOrLast, formats: reportFormats(),
		define: func(fs *pflag.FlagSet) func(*call) error {
			budget := tms.DefaultResolveBudget
			valueFlag(fs, &budget, "budget", parseDuration, "search for the fewest for at most `D` (default 10s)")
			edits := fs.Bool("edits", false, "print only the edits")
			return func(c *call) error {
				if *edits && c.structured() {
					return usagef("--edits prints forms to load, and --format a report that has them too; give one of the two")
				}
				if budget == 0 {
					budget = -1
				}
				return runResolve(c, tms.ResolveOptions{Budget: budget}, *edits)
			}
		},
	}
}

func runResolve(c *call, o tms.ResolveOptions, onlyEdits bool) error {
	kb, err := c.open()
	if err != nil {
		return err
	}
	defer c.console.progress("resolving")()
	r, err := kb.Resolve(c.ctx, o)
	if err != nil {
		return err
	}
	return c.report(resolutionData(r), func() error {
		if !onlyEdits {
			c.printResolution(r)
			return nil
		}
		c.printEdits(r)
		for _, caveat := range caveats(r) {
			c.console.warn(tms.Position{}, caveat)
		}
		return nil
	})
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

type resolutionJSON struct {
	Dilemmas       int          `json:"dilemmas"`
	GiveUp         []choiceJSON `json:"give_up"`
	OutOfTime      bool         `json:"out_of_time"`
	AtLeast        int          `json:"at_least"`
	Conflicts      int          `json:"conflicts"`
	ConflictsAfter int          `json:"conflicts_after"`
}

func resolutionData(r tms.Resolution) resolutionJSON {
	data := resolutionJSON{r.Dilemmas, make([]choiceJSON, len(r.Choices)), r.OutOfTime, r.AtLeast, r.Conflicts, r.ConflictsAfter}
	for i, choice := range r.Choices {
		place := explain.Place{Source: choice.Position.Source, Line: choice.Position.Line}
		data.GiveUp[i] = choiceJSON{choice.Sentence.String(), explain.Class(choice.Class), place, choice.Rule, choice.Round, choice.Forced, choice.Edit}
	}
	return data
}

func (c *call) printResolution(r tms.Resolution) {
	if len(r.Choices) == 0 {
		c.printf("no dilemma stands, so there is nothing to give up\n")
	} else {
		c.printf("to end %s, give up %s:\n", prose.Count(r.Dilemmas, "dilemma"), prose.Count(len(r.Choices), "sentence"))
		c.printChoices(r)
		c.printf("\nthese edits, after the input, make it so:\n")
		c.printEdits(r)
	}
	for _, caveat := range caveats(r) {
		c.printf("\n%s\n", c.colour.style(explain.Wary, caveat))
	}
}

func (c *call) printChoices(r tms.Resolution) {
	for i, choice := range r.Choices {
		if i > 0 && choice.Round > r.Choices[i-1].Round {
			c.printf("and then, for the dilemmas that this uncovers:\n")
		}
		place, origin := choice.Position.String(), "told"
		if choice.Rule != "" {
			origin = "by " + choice.Rule
		}
		if place != "" && place != choice.Rule {
			origin += " (" + place + ")"
		}
		mark := ""
		if choice.Forced {
			mark = "; " + c.colour.style(explain.Wary, "forced")
		}
		c.printf("  %s → %s, %s%s\n", c.colour.style(explain.Heading, choice.Sentence.String()), explain.Class(choice.Class), edn.Printable(origin), mark)
	}
	switch {
	case r.OutOfTime:
	case !slices.ContainsFunc(r.Choices, func(choice tms.Choice) bool { return choice.Forced }):
		c.printf("no choice is forced: other answers are as small, and ties go by printed form\n")
	case slices.ContainsFunc(r.Choices, func(choice tms.Choice) bool { return !choice.Forced }):
		c.printf("a forced choice is in every smallest answer; the others go by printed form\n")
	}
}

func (c *call) printEdits(r tms.Resolution) {
	for _, choice := range r.Choices {
		c.printf("%s\n", choice.Edit)
	}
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
