package repl

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

// Sample returns up to most of the changes, in their order; most is positive. It takes from each
// sort in turn, by predicate and status, so that one defeat is not lost among many gains.
func Sample(changes []tms.Change, most int) []tms.Change {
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
	sample := make([]tms.Change, most)
	for i, index := range chosen {
		sample[i] = changes[index]
	}
	return sample
}

// WriteChanges writes a line for each change: + for a belief gained, - for one lost, and ~
// for any other. The style is as in [explain.Printer].
func WriteChanges(ctx context.Context, w io.Writer, changes []tms.Change, style func(explain.Part, string) string) error {
	for _, c := range changes {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		sign, part, remark := describe(c)
		if remark != "" {
			remark = "  " + style(explain.Aside, "; "+remark)
		}
		if _, err := fmt.Fprintf(w, "%s%s\n", style(part, sign+" "+c.Sentence.String()), remark); err != nil {
			return err
		}
	}
	return nil
}

func describe(c tms.Change) (sign string, part explain.Part, remark string) {
	held := func(s tms.Status) bool { return s > tms.Defeated }
	switch {
	case held(c.Was) && held(c.Is) && c.WasClass != c.Class:
		return "~", explain.Wary, fmt.Sprintf("%s %s → %s %s", c.Was, strength(c.WasClass), c.Is, strength(c.Class))
	case held(c.Was) && held(c.Is):
		return "~", explain.Wary, fmt.Sprintf("%s → %s", c.Was, c.Is)
	case c.Is == tms.Believed && c.Class == tms.Monotonic:
		return "+", explain.Positive, ""
	case c.Is == tms.Believed:
		return "+", explain.Positive, strength(c.Class)
	case held(c.Is):
		return "+", explain.Wary, c.Is.String()
	case held(c.Was) && c.Is == tms.Defeated:
		return "-", explain.Negative, "defeated"
	case held(c.Was):
		return "-", explain.Negative, ""
	}
	return "~", explain.Wary, fmt.Sprintf("%s → %s", c.Was, c.Is)
}

func strength(c tms.Class) string {
	if c == tms.Default || c == tms.Monotonic {
		return c.String()
	}
	return "priority " + c.String()
}
