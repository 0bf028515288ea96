package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// ShownChanges is how many changes [Terminal.PrintOutcome] lists.
const ShownChanges = 20

const shownCharacters = 1000 // of a sentence, which may hold a whole document

// PrintOutcome says what was made of each input that is not plain forms, such as which row is
// its header, and lists a few changes. If there are more, it counts them and adds the advice.
func (t *Terminal) PrintOutcome(ctx context.Context, out tms.Outcome, advice string) error {
	for _, in := range out.Inputs {
		if in.Description != "" {
			t.Out.Printf("%s: %s\n", edn.Printable(in.Name), in.Description)
		}
	}
	for _, source := range out.Sources {
		if source.Added+source.Removed+source.Retracted+source.Withheld > 0 || source.Forgotten {
			t.Out.Printf("%s\n", render.SourceChange(source))
		}
	}
	return t.PrintChanges(ctx, sample(out.Changes, ShownChanges), len(out.Changes)+out.Omitted, advice)
}

// PrintChanges writes a line for each change: + for a belief gained, - for one lost, and ~ for
// any other. If the total is more, it counts the rest and adds the advice.
func (t *Terminal) PrintChanges(ctx context.Context, shown []tms.Change, total int, advice string) error {
	p := t.Out
	for _, c := range shown {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		sign, part, remark := describe(c)
		if remark != "" {
			remark = "  " + p.Style(explain.Aside, "; "+remark)
		}
		p.Printf("%s%s\n", p.Style(part, sign+" "+edn.ExcerptOf(c.Sentence.String(), shownCharacters)), remark)
	}
	if more := total - len(shown); more > 0 {
		p.Printf("%s\n", p.Style(explain.Aside, "… and "+prose.Number(more)+" more"+advice))
	} else if total == 0 {
		p.Printf("%s\n", p.Style(explain.Aside, "no belief changed"))
	}
	return nil
}

// PrintCounts prints what load does, less the number of transactions.
func (t *Terminal) PrintCounts(counts tms.Summary, loaded tms.Loaded) {
	loaded.Transactions = 1
	t.Out.Printf("%s", render.NewLoad(counts, loaded).Text())
}

// sample returns up to most of the changes, in their order; most is positive. It takes from each
// sort in turn, by predicate and status, so that one defeat is not lost among many gains.
func sample(changes []tms.Change, most int) []tms.Change {
	if len(changes) <= most {
		return changes
	}
	type sort struct {
		predicate string
		was, is   tms.Status
	}
	seen := map[sort]int{}
	turns := make([][]int, most) // the n'th has the index of the n'th change of each sort
	for i, c := range changes {
		s := sort{c.Sentence.Predicate, c.Was, c.Is}
		if n := seen[s]; n < most {
			seen[s], turns[n] = n+1, append(turns[n], i)
		}
	}
	rank := func(i int) int { // where there are too many sorts, trouble goes first
		if is := changes[i].Is; is == tms.Absent || is == tms.Believed {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(turns[0], func(i, j int) int { return rank(i) - rank(j) })
	chosen := slices.Concat(turns...)[:most]
	slices.Sort(chosen)
	return seq.Map(chosen, func(i int) tms.Change { return changes[i] })
}

func describe(c tms.Change) (sign string, part explain.Part, remark string) {
	held := func(s tms.Status) bool { return s > tms.Defeated }
	switch {
	case held(c.Was) && held(c.Is) && c.WasClass != c.Class:
		return "~", explain.Wary, fmt.Sprintf("%s %s → %s %s", c.Was, strength(c.WasClass), c.Is, strength(c.Class))
	case held(c.Was) == held(c.Is):
		return "~", explain.Wary, fmt.Sprintf("%s → %s", c.Was, c.Is)
	case c.Is == tms.Believed && c.Class == tms.Monotonic:
		return "+", explain.Positive, ""
	case c.Is == tms.Believed:
		return "+", explain.Positive, strength(c.Class)
	case held(c.Is):
		return "+", explain.Wary, c.Is.String()
	case c.Is == tms.Defeated:
		return "-", explain.Negative, "defeated"
	}
	return "-", explain.Negative, ""
}

func strength(c tms.Class) string { return strings.TrimPrefix(explain.Class(c).String(), ":") }
