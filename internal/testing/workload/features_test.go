package workload_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/internal/front/server"
	"github.com/tms/tms/internal/testing/workload"
)

var command = flag.String("tms", "", "the absolute path of the command that BenchmarkFeatures times")

// feature is one thing that users do. The command loads the files first; the others have them loaded.
type feature struct {
	name   string
	args   []string
	call   func(context.Context, *tms.Engine) error
	path   string
	bodies []string
}

const extraRule = "(implies (and (travels ?x) (eagle ?x)) (soars ?x))"

func discard[T any](_ T, err error) error { return err }

func explaining(name, sentence string) feature {
	return feature{
		name: name, args: []string{"explain", "facts.edn", sentence}, path: "/v1/explain?s=" + url.QueryEscape(sentence),
		call: func(ctx context.Context, e *tms.Engine) error {
			return discard(e.ExplainMatches(ctx, sentence, explain.Options{}))
		},
	}
}

func toggling(name, form string, args ...string) feature {
	return feature{
		name: name, args: args, path: "/v1/transact", bodies: []string{form, "(retract " + form + ")"},
		call: func(ctx context.Context, e *tms.Engine) error {
			if _, err := e.Apply(ctx, tms.Tell(form)); err != nil {
				return err
			}
			return discard(e.Apply(ctx, tms.Retract(form)))
		},
	}
}

var features = []feature{
	{name: "load", args: []string{"load", "facts.edn"}, call: func(ctx context.Context, _ *tms.Engine) error { return discard(load(ctx)) }},
	{name: "open a SQLite database", args: []string{"query", "--count", "--db", "facts.db", "(travels ?x)"}},
	{
		name: "ask", args: []string{"ask", "facts.edn", "(travels Jack)"}, path: "/v1/query?q=" + url.QueryEscape("(travels Jack)"),
		call: func(ctx context.Context, e *tms.Engine) error {
			return discard(e.Verdict(ctx, tms.Atom("travels", tms.Symbol("Jack"))))
		},
	},
	{
		name: "query with many results", args: []string{"query", "facts.edn", "(travels ?x)"}, path: "/v1/query?q=" + url.QueryEscape("(travels ?x)"),
		call: func(ctx context.Context, e *tms.Engine) error {
			answers, err := e.Find(ctx, "(travels ?x)")
			if err != nil {
				return err
			}
			return answers.Sort(ctx)
		},
	},
	{name: "dump", args: []string{"dump", "facts.edn"}, path: "/v1/dump", call: func(ctx context.Context, e *tms.Engine) error { return e.Dump(ctx, io.Discard) }},
	{name: "export", args: []string{"export", "facts.edn"}, call: func(ctx context.Context, e *tms.Engine) error { return e.Export(ctx, io.Discard) }},
	explaining("explain a belief", "(travels Jack)"),
	explaining("explain why not", "(travels Opus)"),
	{name: "explain every defeat and dilemma", args: []string{"explain", "facts.edn"}, call: func(ctx context.Context, e *tms.Engine) error {
		return discard(e.ExplainAll(ctx, explain.Options{}))
	}},
	{
		name: "whatif", args: []string{"whatif", "facts.edn", "--tell", "(penguin Jack)"}, path: "/v1/whatif", bodies: []string{"(penguin Jack)"},
		call: func(ctx context.Context, e *tms.Engine) error {
			_, _, err := e.WhatIf(ctx, explain.Options{}, tms.Tell("(penguin Jack)"))
			return err
		},
	},
	{name: "resolve", args: []string{"resolve", "facts.edn"}, call: func(ctx context.Context, e *tms.Engine) error {
		return discard(e.Resolve(ctx, tms.ResolveOptions{}))
	}},
	{name: "check", args: []string{"check", "facts.edn"}, call: func(ctx context.Context, e *tms.Engine) error {
		return discard(e.Check(ctx, tms.CheckOptions{}))
	}},
	{name: "report", args: []string{"report", "facts.edn", "-o", "report.html"}, path: "/", call: func(ctx context.Context, e *tms.Engine) error {
		return discard(report.Gather(ctx, e.View, 2000))
	}},
	{name: "summary and metrics", path: "/metrics", call: func(ctx context.Context, e *tms.Engine) error { return discard(e.Summary(ctx)) }},
	toggling("tell and retract a fact", "(penguin Jack)"),
	toggling("add and retract a rule", extraRule, "load", "facts.edn", "rule.edn"),
}

// BenchmarkFeatures times each feature through the command, the library and the server, on a small and a large knowledge base.
func BenchmarkFeatures(b *testing.B) {
	if *command == "" {
		b.Skip("it needs -tms")
	}
	for _, scale := range []float64{0.001, 0.25} {
		b.Run(fmt.Sprint("scale=", scale), func(b *testing.B) {
			e, address := serve(b, scale)
			for _, f := range features {
				time := func(way string, has bool, work func(*testing.B)) {
					if has {
						b.Run(f.name+"/"+way, func(b *testing.B) {
							for b.Loop() {
								work(b)
							}
						})
					}
				}
				time("command", f.args != nil, func(b *testing.B) { run(b, f.args...) })
				time("library", f.call != nil, func(b *testing.B) { check(b, f.call(b.Context(), e)) })
				time("route", f.path != "", func(b *testing.B) { request(b, address+f.path, f.bodies) })
			}
		})
	}
}

func check(b *testing.B, errs ...error) {
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

// serve puts one knowledge base in files and a database of a new working directory, and in an engine behind a server on loopback.
func serve(b *testing.B, scale float64) (e *tms.Engine, address string) {
	dir := b.TempDir()
	b.Chdir(dir)
	b.Setenv("HOME", dir)
	b.Setenv("XDG_CACHE_HOME", dir)
	w, err := workload.New("birds", scale, 7)
	check(b, err)
	check(b, os.WriteFile("facts.edn", []byte(w.Source()+"(penguin Opus) (sparrow Jack)"), 0o600),
		os.WriteFile("rule.edn", []byte("(settle)"+extraRule+"(settle)(retract "+extraRule+")"), 0o600))
	run(b, "load", "facts.edn", "--db", "facts.db")
	e, err = load(b.Context())
	check(b, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(b, err, e.Prepare(b.Context()))
	go func() { _ = server.Serve(b.Context(), listener, e, server.Options{}) }() // if it fails, so does each request
	return e, "http://" + listener.Addr().String()
}

func load(ctx context.Context) (*tms.Engine, error) {
	e, err := tms.New(tms.Options{})
	if err == nil {
		_, err = e.Load(ctx, tms.File("facts.edn"))
	}
	return e, err
}

func run(b *testing.B, args ...string) {
	var errs strings.Builder
	c := exec.CommandContext(b.Context(), *command, args...)
	c.Stdout, c.Stderr = io.Discard, &errs
	if err := c.Run(); err != nil && c.ProcessState.ExitCode() != 1 { // 1 is the answer no
		b.Fatal(err, errs.String())
	}
}

// request posts each of the bodies in turn, or with none makes one GET.
func request(b *testing.B, address string, bodies []string) {
	method := http.MethodPost
	if bodies == nil {
		method, bodies = http.MethodGet, []string{""}
	}
	for _, body := range bodies {
		request, err := http.NewRequestWithContext(b.Context(), method, address, strings.NewReader(body))
		check(b, err)
		response, err := http.DefaultClient.Do(request)
		check(b, err)
		check(b, discard(io.Copy(io.Discard, response.Body)), response.Body.Close())
		if response.StatusCode != http.StatusOK {
			b.Fatal(method, address, response.Status)
		}
	}
}
