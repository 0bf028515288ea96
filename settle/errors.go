package settle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/best"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/lower"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// ErrTooManySources says that an engine has been told by more named sources than it can number.
var ErrTooManySources = fmt.Errorf("more than %d sources have different names", relation.MaxSources)

// StopError says that a limit or the context stopped a transaction.
type StopError struct {
	Cause error // a *limit.Error, or the context's cause
	Place       // of the form or rule at work; Line is 0 if there was none

	Rule   string   // its name, if it was a rule
	Latest []string // the last few sentences that the rule's head had gained
}

func (s *StopError) Error() string {
	if s.Rule == "" {
		return s.Cause.Error()
	}
	return s.Rule + ": " + s.Cause.Error()
}

func (s *StopError) Unwrap() error { return s.Cause }

func (e *Engine) stopped(cause error) error {
	s := &StopError{Cause: cause}
	var pr *chain.Premise
	if passed, ok := errors.AsType[*limit.Error](cause); ok {
		pr = e.Program.Premise(chain.PremiseID(passed.Premise))
	}
	if endless, ok := errors.AsType[*best.EndlessError](cause); ok {
		pr, s.Cause = endless.Rule.Premise, e.describeEndless(endless)
	}
	if e.task != nil && e.task.Rule != nil {
		pr, s.Latest = e.task.Rule.Premise, e.latest(e.task.Rule.Head)
	}
	if pr != nil {
		s.Rule, s.Place = e.Beliefs.Premises.Label(pr).Name, place(pr)
	}
	return s
}

func place(pr *chain.Premise) Place {
	return Place{pr.Source, edn.Pos{Line: pr.Line, Column: pr.Column}}
}

func (e *Engine) latest(rel *chain.Relation) (sentences []string) {
	const few = 3
	for row := rel.End() - min(rel.End(), few); row < rel.End() && rel.Role == chain.Sentences; row++ {
		if rel.Present(row) && !e.net.WasIn(rel.Node(row)) {
			sentences = append(sentences, edn.Excerpt(e.Beliefs.Brief(rel.Node(row))))
		}
	}
	return sentences
}

// CycleError says that a transaction's final premises have cycles through guards, or of contexts.
type CycleError struct{ Faults []Fault }

// Fault is one cycle, at the place of its latest premise.
type Fault struct {
	Place
	Message string
}

func (r *CycleError) Error() string { return r.Faults[0].Message }

func (e *Engine) refuse(cycles []lower.Cycle) error {
	r := new(CycleError)
	for _, cycle := range cycles {
		latest := slices.MaxFunc(cycle.Steps, func(a, b strata.Step[*chain.Premise]) int { return cmp.Compare(a.Premise.Sequence, b.Premise.Sequence) })
		r.Faults = append(r.Faults, Fault{place(latest.Premise), e.describeCycle(cycle)})
	}
	slices.SortFunc(r.Faults, func(a, b Fault) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Line, b.Line)) })
	return r
}

func (e *Engine) describeCycle(cycle lower.Cycle) string {
	const mostSteps = 12
	name := func(s strata.Step[*chain.Premise]) string {
		pred := e.Program.Numbered()[s.To.Predicate()]
		text := e.Program.Values.String(pred.Name)
		if s.To.Denied() {
			text = "(not " + text + ")"
		}
		for i, constant := range pred.Key {
			text += [...]string{" with ", " and "}[min(i, 1)] + e.Program.Values.Brief(constant)
		}
		return text
	}
	hasBest := func(s strata.Step[*chain.Premise]) bool {
		return e.Program.Numbered()[s.To.Predicate()].Best != nil && !s.To.Denied()
	}
	var clauses []string
	from := cycle.Steps[len(cycle.Steps)-1]
	for _, s := range cycle.Steps {
		by := e.Beliefs.Premises.Label(s.Premise).Name
		var clause string
		switch {
		case s.Premise == e.Program.Negation:
			clause = fmt.Sprintf("%s can defeat %s", name(from), name(s))
		case s.Defeat && s.Premise.Declaration == rule.Genl:
			clause = fmt.Sprintf("that defeat reaches %s, by %s", name(s), by)
		case s.Defeat:
			clause = fmt.Sprintf("%s can help to defeat %s, by %s", name(from), name(s), by)
		case s.Guard && hasBest(s):
			clause = fmt.Sprintf("%s makes offers to %s, which has best values and so reads %s as a guard does", by, name(s), name(from))
		case s.Guard:
			clause = fmt.Sprintf("%s concludes %s with a guard that reads %s", by, name(s), name(from))
		default:
			clause = fmt.Sprintf("%s concludes %s from %s", by, name(s), name(from))
		}
		clauses, from = append(clauses, clause), s
	}
	if more := len(clauses) - mostSteps; more > 0 {
		clauses = append(clauses[:mostSteps], fmt.Sprintf("and %d more steps lead back", more))
	}
	advice := "A guard must be decided before its rule runs: have it read another predicate"
	switch {
	case slices.ContainsFunc(cycle.Steps, hasBest):
		advice = "Best values may depend on themselves only through predicates that are all declared alike, and through no guard"
	case slices.ContainsFunc(cycle.Late, func(pr *chain.Premise) bool { return !pr.HasBody() }):
	case len(cycle.Late) > 0:
		advice = "The rule would defeat what its own guard reads: " + e.weakening(cycle.Late) + ", or have the guard read another predicate"
	case extremeOn(cycle) != "":
		advice = fmt.Sprintf("To keep only the best value of each key, declare (%s %s), and conclude every offer with no aggregate", extremeOn(cycle), name(cycle.Steps[0]))
	case len(cycle.Steps) == 1 && from.Premise.Form != nil:
		advice += fmt.Sprintf(". For a fallback value, tell it with set/default and declare (functional %s)", name(from))
	}
	return "a cycle through a guard: " + strings.Join(clauses, "; ") + ". " + advice
}

// extremeOn returns the form of best values that does the job of an agg/min or agg/max at the guard of a cycle, or "".
func extremeOn(cycle lower.Cycle) string {
	forms := map[value.Fold]string{value.Least: "set/least", value.Greatest: "set/greatest"}
	for _, r := range cycle.Steps[0].Premise.Rules {
		for i := range r.Items {
			if item := &r.Items[i]; item.Kind == rule.Aggregate && forms[item.Fold] != "" {
				return forms[item.Fold]
			}
		}
	}
	return ""
}

// weakening words the edit that makes some rules defaults.
func (e *Engine) weakening(rules []*chain.Premise) string {
	const mostRules = 8
	slices.SortFunc(rules, func(a, b *chain.Premise) int { return cmp.Compare(a.Sequence, b.Sequence) })
	var edits []string
	for _, pr := range rules[:min(len(rules), mostRules)] {
		edits = append(edits, fmt.Sprintf("%s as (set/default %s)", e.Beliefs.Premises.Label(pr).Name, edn.AppendAsWritten(nil, &pr.Form.Source)))
	}
	if more := len(rules) - mostRules; more > 0 {
		edits = append(edits, fmt.Sprintf("likewise %d more", more))
	}
	return "write " + strings.Join(edits, " and ")
}
