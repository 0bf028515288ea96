package tms

import (
	"cmp"
	"context"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/check/lint"
	"github.com/tms/tms/internal/check/nearmiss"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/query"
)

// A FindingKind says what a [Finding] is about.
type FindingKind string

// The problems, which stand in the knowledge base.
const (
	ProblemConflict = FindingKind(explain.Conflict)
	ProblemDilemma  = FindingKind(explain.Dilemma)
	ProblemFailure  = FindingKind(explain.Failure)
)

// The lints, which are likely mistakes.
const (
	LintSingleton      = FindingKind(lint.Singleton)      // a variable is used once
	LintUndefined      = FindingKind(lint.Undefined)      // a predicate is read, and never told or concluded
	LintArity          = FindingKind(lint.Arity)          // one name is used with two numbers of arguments
	LintCrossProduct   = FindingKind(lint.CrossProduct)   // a body has parts that share no variable
	LintNeverFires     = FindingKind(lint.NeverFires)     // a rule has no match
	LintUnusedPriority = FindingKind(lint.UnusedPriority) // a priority has nothing to outrank or to lose to

	LintUncalledFunction   = FindingKind(lint.UncalledFunction)   // a list that is only built or matched starts with a function
	LintDefeatedConclusion = FindingKind(lint.DefeatedConclusion) // a monotonic rule concludes what is defeated
)

// Lints returns the kinds of lint.
func Lints() []FindingKind {
	return []FindingKind{LintSingleton, LintUndefined, LintArity, LintCrossProduct, LintNeverFires, LintUnusedPriority, LintDefeatedConclusion, LintUncalledFunction}
}

// A Finding is a lint, or the conflicts, dilemmas or failures that have one cause.
type Finding struct {
	Kind     FindingKind
	Position Position
	Subject  string // of a lint: the name of the rule or the predicate
	Message  string // the cause
	Advice   string // what to do

	Explanation *explain.Explanation // of the first case of a problem
}

// String returns the position, the message and the advice.
func (f Finding) String() string { return f.Position.prefix(f.Message + "; " + f.Advice) }

// An Allowance leaves out the lints of a kind: all of them, or those of one subject.
type Allowance struct {
	Kind    FindingKind
	Subject string
}

// CheckOptions configure [View.Check]. The zero value works.
type CheckOptions struct {
	Allow []Allowance
}

// Checked is the result of [View.Check].
type Checked struct {
	Conflicts, Dilemmas, Failures int

	Problems []Finding // the ten largest causes of each kind, and one more finding if there are others
	Lints    []Finding // by position
}

// Sound reports whether no conflict, dilemma or failure stands. There may be lints.
func (c Checked) Sound() bool { return c.Conflicts+c.Dilemmas+c.Failures == 0 }

// Check finds what stands unresolved, and what is likely a mistake. The lints depend on
// the premises alone, and not on the transactions that led to them.
func (v View) Check(ctx context.Context, o CheckOptions) (c Checked, _ error) {
	err := v.Read(ctx, func(v View) error {
		s, err := v.Summary(ctx)
		if c.Conflicts, c.Dilemmas, c.Failures = s.Conflicts, s.Dilemmas, s.Failures; err == nil && !c.Sound() {
			c.Problems, err = v.problems(ctx)
		}
		if err == nil {
			c.Lints, err = v.lints(ctx, o.Allow)
		}
		return err
	})
	if err != nil {
		return Checked{}, err
	}
	return c, nil
}

func (v View) problems(ctx context.Context) (all []Finding, _ error) {
	s, err := v.ExplainAll(ctx, explain.Options{})
	if err != nil {
		return nil, err
	}
	for _, sort := range []struct {
		kind   FindingKind
		left   int
		advice string
	}{
		{ProblemConflict, s.Conflicts, "retract a premise behind one side, or weaken it with set/default"},
		{ProblemDilemma, s.Dilemmas, "rank the sides with set/priority, add an exception, or let tms resolve choose"},
		{ProblemFailure, s.Failures, "mend the data, or add a test that is false for it"},
	} {
		for _, g := range s.Groups {
			if FindingKind(g.Kind) == sort.kind {
				first := &s.Explanations[g.Explained[0]]
				all = append(all, Finding{Kind: sort.kind, Position: placeOf(g, first), Message: g.Title, Advice: sort.advice, Explanation: first})
				sort.left -= g.Count
			}
		}
		if sort.left > 0 {
			all = append(all, Finding{Kind: sort.kind, Message: "more " + string(sort.kind) + "s stand, from other causes", Advice: "tms explain --all lists them"})
		}
	}
	return all, nil
}

// placeOf returns where to look first: at the nearest premise of the first case, or at the rule that fails.
func placeOf(g explain.Group, first *explain.Explanation) Position {
	var places []explain.Place
	for _, reason := range first.Reasons {
		if places = append(places, reason.Place); reason.Rule != nil {
			places = append(places, reason.Rule.Place)
		}
	}
	for _, rule := range g.Rules {
		places = append(places, rule.Place)
	}
	for _, place := range places {
		if place.Source != "" {
			return Position{Source: place.Source, Line: place.Line}
		}
	}
	return Position{}
}

func (v View) lints(ctx context.Context, allowed []Allowance) ([]Finding, error) {
	return ask(ctx, v, func(r *kb.Reader) (all []Finding) {
		for _, f := range lint.Run(r.Beliefs) {
			if kind := FindingKind(f.Kind); !slices.Contains(allowed, Allowance{Kind: kind}) && !slices.Contains(allowed, Allowance{kind, f.Subject}) {
				all = append(all, Finding{Kind: kind, Position: Position(f.Place), Subject: f.Subject, Message: f.Message, Advice: f.Advice})
			}
		}
		return all
	})
}

// NearMisses returns the [LintUndefined] findings that are all but certain to be mistakes once
// every input is in: a rule, a nogood or one of the queries reads a predicate that nothing has
// told or concluded, and its name is each, ends in a question mark or is nearly that of a predicate
// which no rule reads. A schema exempts a predicate. Unlike [View.Check], it reads no facts.
func (v View) NearMisses(ctx context.Context, queries ...*Query) (all []Finding, _ error) {
	forms := convert(queries, func(q *Query) *rule.Rule { return q.body.Form })
	return ask(ctx, v, func(r *kb.Reader) []Finding {
		return convert(nearmiss.Final(r.Beliefs, forms...), func(m nearmiss.Miss) Finding {
			return Finding{Kind: LintUndefined, Position: Position(query.MissAt(r.Beliefs.Base, m)), Subject: m.Name, Message: m.Message, Advice: m.Advice}
		})
	})
}

// CrossCheck returns a [*RefusalError] if the tables and JSON that the engine has read would be
// refused for a rule with the query's body: say, it sums a column that ends in its total. It does
// so only for a query with a guard or an aggregate, whose wrong answer would look like a right
// one. It costs about as much as a load's own checks. After that the same query is cheap, also
// with other constants of the kind of their columns, until the rules change or another file or table is read.
func (v View) CrossCheck(ctx context.Context, q *Query) error {
	if !q.body.Form.Guarded {
		return nil
	}
	refused, err := ask(ctx, v, func(r *kb.Reader) error {
		return kb.Refusal(ctx, r.Auditor.CheckQuery(ctx, r.Beliefs.Base, q.body.Form))
	})
	return cmp.Or(err, public(refused))
}

// InferSchemas returns a set/schema form for each predicate that has none, is told at one arity
// and is concluded by no rule, sorted by predicate. Each has the narrowest kinds that fit, and the
// names from the header of the predicate's table if this engine has read one.
func (v View) InferSchemas(ctx context.Context) (forms []string, _ error) {
	return ask(ctx, v, func(r *kb.Reader) []string {
		return convert(r.Auditor.Schemas(r.Beliefs), (*schema.Schema).String)
	})
}
