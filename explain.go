package tms

import (
	"context"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/explainer"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// Verdict returns the verdict on s. Where [View.Status] says [Absent], it searches the
// rules to tell a failed or blocked sentence from an unsupported one.
func (v View) Verdict(ctx context.Context, s Sentence) (explain.Verdict, error) {
	return about(ctx, v, s, (*explainer.Explainer).Verdict)
}

// Explain says why s is believed, or why it is not.
func (v View) Explain(ctx context.Context, s Sentence, o explain.Options) (explain.Explanation, error) {
	all, err := v.ExplainEach(ctx, []Sentence{s}, o)
	if err != nil {
		return explain.Explanation{}, err
	}
	return all[0], nil
}

// ExplainEach is [View.Explain] for several sentences of one state. They share the work that
// they have in common, as the values of a large tie do.
func (v View) ExplainEach(ctx context.Context, sentences []Sentence, o explain.Options) ([]explain.Explanation, error) {
	facts := make([]rule.Form, len(sentences))
	for i, s := range sentences {
		if err := s.check(v.base.Config, edn.Pos{}, &facts[i]); err != nil {
			return nil, refusal(err)
		}
	}
	return explaining(ctx, v, o, func(x *explainer.Explainer) ([]explain.Explanation, error) {
		all := make([]explain.Explanation, len(facts))
		for i, fact := range facts {
			answer, err := x.Explain(fact.Denied, fact.Atom)
			if err != nil {
				return nil, err
			}
			all[i] = answer.Explanations[0]
		}
		return all, nil
	})
}

// RestsOn names in one line the premises that s follows from, the defeasible ones
// first. It returns "" if s is not among the beliefs.
func (v View) RestsOn(ctx context.Context, s Sentence) (string, error) {
	return about(ctx, v, s, (*explainer.Explainer).RestsOn)
}

// ExplainMatches explains the literal that text spells, which may come from a user. One
// with variables stands for its believed and defeated matches, in the order of their
// printed forms. If it has none, the one explanation says why not.
func (v View) ExplainMatches(ctx context.Context, text string, o explain.Options) (explain.Answer, error) {
	q, err := v.NewQuery(text)
	if err != nil {
		return explain.Answer{}, err
	}
	l := q.body.Literal()
	if l == nil {
		return explain.Answer{}, refusal(edn.Errorf(q.body.Form.Source.Pos,
			"only a sentence can be explained, with or without variables; for the matches of %s, use a query", q.body.Form.Source.Brief()))
	}
	return explaining(ctx, v, o, func(x *explainer.Explainer) (explain.Answer, error) { return x.Explain(l.Denied, q.body.Atom()) })
}

// ExplainAll groups every conflict, dilemma, failure and defeat by rule and nogood, and
// explains the first of each group.
func (v View) ExplainAll(ctx context.Context, o explain.Options) (explain.Summary, error) {
	return explaining(ctx, v, o, (*explainer.Explainer).Summarise)
}

// about puts a question on a sentence to an explainer.
func about[T any](ctx context.Context, v View, s Sentence, ask func(*explainer.Explainer, bool, *edn.Value) (T, error)) (T, error) {
	var fact rule.Form
	if err := s.check(v.base.Config, edn.Pos{}, &fact); err != nil {
		return *new(T), refusal(err)
	}
	return explaining(ctx, v, explain.Options{}, func(x *explainer.Explainer) (T, error) { return ask(x, fact.Denied, fact.Atom) })
}

func explaining[T any](ctx context.Context, v View, o explain.Options, question func(*explainer.Explainer) (T, error)) (T, error) {
	return try(ctx, v, func(r *kb.Reader) (T, error) { return question(explainer.New(r.Beliefs, o)) })
}
