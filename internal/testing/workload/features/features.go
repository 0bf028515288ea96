package main

import (
	"context"
	"io"
	"net/url"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/report"
)

// feature is one thing that users do. The command loads the files first; the others have them loaded.
type feature struct {
	name   string
	args   []string
	call   func(context.Context, *subject) error
	path   string
	bodies []string
}

const extraRule = "(implies (and (travels ?x) (eagle ?x)) (soars ?x))"

func discard[T any](_ T, err error) error { return err }

func explaining(name, sentence string) feature {
	return feature{
		name: name, args: []string{"explain", "facts.edn", sentence}, path: "/v1/explain?s=" + url.QueryEscape(sentence),
		call: func(ctx context.Context, s *subject) error {
			return discard(s.engine.ExplainMatches(ctx, sentence, explain.Options{}))
		},
	}
}

func toggling(name, form string, args ...string) feature {
	return feature{
		name: name, args: args, path: "/v1/transact", bodies: []string{form, "(retract " + form + ")"},
		call: func(ctx context.Context, s *subject) error {
			if _, err := s.engine.Apply(ctx, tms.Tell(form)); err != nil {
				return err
			}
			return discard(s.engine.Apply(ctx, tms.Retract(form)))
		},
	}
}

var features = []feature{
	{name: "load", args: []string{"load", "facts.edn"}, call: func(ctx context.Context, s *subject) error { return discard(s.load(ctx)) }},
	{name: "open a SQLite database", args: []string{"query", "--count", "--db", "facts.db", "(travels ?x)"}},
	{
		name: "ask", args: []string{"ask", "facts.edn", "(travels Jack)"}, path: "/v1/query?q=" + url.QueryEscape("(travels Jack)"),
		call: func(ctx context.Context, s *subject) error {
			return discard(s.engine.Verdict(ctx, tms.Atom("travels", tms.Symbol("Jack"))))
		},
	},
	{
		name: "query with many results", args: []string{"query", "facts.edn", "(travels ?x)"}, path: "/v1/query?q=" + url.QueryEscape("(travels ?x)"),
		call: func(ctx context.Context, s *subject) error {
			answers, err := s.engine.Find(ctx, "(travels ?x)")
			if err != nil {
				return err
			}
			return answers.Sort(ctx)
		},
	},
	{name: "dump", args: []string{"dump", "facts.edn"}, path: "/v1/dump", call: func(ctx context.Context, s *subject) error { return s.engine.Dump(ctx, io.Discard) }},
	{name: "export", args: []string{"export", "facts.edn"}, call: func(ctx context.Context, s *subject) error { return s.engine.Export(ctx, io.Discard) }},
	explaining("explain a belief", "(travels Jack)"),
	explaining("explain why not", "(travels Opus)"),
	{name: "explain every defeat and dilemma", args: []string{"explain", "facts.edn"}, call: func(ctx context.Context, s *subject) error {
		return discard(s.engine.ExplainAll(ctx, explain.Options{}))
	}},
	{
		name: "whatif", args: []string{"whatif", "facts.edn", "--tell", "(penguin Jack)"}, path: "/v1/whatif", bodies: []string{"(penguin Jack)"},
		call: func(ctx context.Context, s *subject) error {
			_, _, err := s.engine.WhatIf(ctx, explain.Options{}, tms.Tell("(penguin Jack)"))
			return err
		},
	},
	{name: "resolve", args: []string{"resolve", "facts.edn"}, call: func(ctx context.Context, s *subject) error {
		return discard(s.engine.Resolve(ctx, tms.ResolveOptions{}))
	}},
	{name: "check", args: []string{"check", "facts.edn"}, call: func(ctx context.Context, s *subject) error {
		return discard(s.engine.Check(ctx, tms.CheckOptions{}))
	}},
	{name: "report", args: []string{"report", "facts.edn", "-o", "report.html"}, path: "/", call: func(ctx context.Context, s *subject) error {
		return discard(report.Gather(ctx, s.engine.View, 2000))
	}},
	{name: "summary and metrics", path: "/metrics", call: func(ctx context.Context, s *subject) error { return discard(s.engine.Summary(ctx)) }},
	toggling("tell and retract a fact", "(penguin Jack)"),
	toggling("add and retract a rule", extraRule, "load", "facts.edn", "rule.edn"),
}
