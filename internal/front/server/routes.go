package server

// Each route is stated here once. Requests are dispatched and checked by this table, and the
// OpenAPI description is made from it.

import (
	"net/http"
	"slices"

	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// A route is a method and a path, what they take and give, and how to answer them.
type route struct {
	method, path  string
	name, summary string      // the name is OpenAPI's operationId
	parameters    []parameter // of the URL. Any other is refused, since a misspelt "after" would read the past
	takes, gives  content
	answer        func(*exchange) error

	public  bool // it needs no token
	untimed bool // it starts the clock itself, if it has work to bound
}

const (
	get  = http.MethodGet
	post = http.MethodPost
)

func (s *server) newRoutes() []route {
	listed := parameter{"changes", "list what changed (default true)", boolean}
	sentence := parameter{"s", "a sentence", text}
	return []route{
		{
			method: post, path: "/v1/transact", name: "transact", summary: "Apply the body as one transaction",
			parameters: append([]parameter{
				listed, {"in", "the context to tell the body in", text}, {"source", "the name of the source that tells the body", text},
				{"replace", "make the body all that its source tells", boolean}, {"force", "replace the source even if most of it would go", boolean},
			}, inputParameters...),
			takes: anyInput, gives: data[update]("Update"), answer: s.tell,
		},
		{
			method: post, path: "/v1/forget", name: "forget", summary: "Withdraw all that a source has told",
			parameters: []parameter{listed, {"source", "the name of the source", required(text)}},
			gives:      data[update]("Update"), answer: s.forget,
		},
		{
			method: post, path: "/v1/whatif", name: "whatIf", summary: "Say what the body would change, and keep nothing",
			parameters: slices.Concat(whereParameters, optionsOf(request.WhatIf), inputParameters),
			takes:      anyInput, gives: warned(data[explain.Diff]("Diff")), answer: s.reading(s.whatIf),
		},
		{
			method: get, path: "/v1/query", name: "query", summary: "List or count the matches of a rule body",
			parameters: asking(request.Query, parameter{"q", "a rule body", required(text)}),
			gives:      matches, answer: s.reading(s.query), untimed: true,
		},
		{
			method: get, path: "/v1/ask", name: "ask", summary: "Give the verdict on a sentence",
			parameters: asking(request.Ask, parameter{"s", sentence.about, required(text)}),
			gives:      verdict, answer: s.ask,
		},
		{
			method: get, path: "/v1/explain", name: "explain", summary: "Explain sentences or, with none, every contradiction, failure and defeat",
			parameters: asking(request.Explain, parameter{"s", "a sentence, which may have variables", listOf(text)}),
			gives:      either(explanations, data[explain.Summary]("Summary")), answer: s.reading(s.explain),
		},
		s.posted(&queryQuestion, "queryWith", "List or count the matches of a rule body, with arguments and edits of its own"),
		s.posted(&askQuestion, "askWith", "Give the verdict on a sentence, with arguments and edits of its own"),
		s.posted(&explainQuestion, "explainWith", "Explain a sentence, with arguments and edits of its own"),
		{
			method: post, path: "/v1/batch", name: "batch", summary: "Answer several questions about one state, with edits of their own",
			takes: jsonOf(batchKeys), gives: batchAnswers, answer: s.batch,
		},
		{
			method: get, path: "/v1/resolve", name: "resolve", summary: "Propose the fewest sentences to give up so that no dilemma stands",
			parameters: slices.DeleteFunc(asking(request.Resolve), func(p parameter) bool { return p.name == "edits" }), // which prints no JSON
			gives:      data[request.Resolution]("Resolution"), answer: s.reading(replyTo(request.Resolve)),
		},
		{
			method: get, path: "/v1/diagnose", name: "diagnose", summary: "Say which assumptions cannot all be right",
			parameters: asking(request.Diagnose, streamParameter), gives: diagnoses, answer: s.reading(searchFor(request.Diagnose)),
		},
		s.posted(&diagnoseQuestion, "diagnoseWith", "Say which assumptions cannot all be right, with edits of its own"),
		{
			method: get, path: "/v1/how", name: "how", summary: "List the edits that would make a sentence believed, or not",
			parameters: asking(request.How, parameter{"s", sentence.about, required(text)}, streamParameter),
			gives:      ways, answer: s.reading(searchFor(request.How)),
		},
		s.posted(&howQuestion, "howWith", "List the edits that would make a sentence believed, or not, with arguments and edits of its own"),
		{
			method: get, path: "/v1/dump", name: "dump", summary: "List all that is believed, defeated, doubted, contradictory or failed",
			parameters: asking(request.Dump), gives: content{mediaType: plainText}, answer: s.reading(s.dump),
		},
		{
			method: get, path: "/v1/contexts", name: "contexts", summary: "List the contexts",
			parameters: []parameter{afterParameter, atParameter}, gives: data[request.ContextsJSON]("Contexts"), answer: s.reading(replyTo(request.Contexts)),
		},
		{
			method: get, path: "/v1/diff", name: "diff", summary: "List what one context or moment believes differently from another",
			parameters: asking(request.Diff, parameter{"from", "a side: CONTEXT, @WHEN or CONTEXT@WHEN", required(text)}, parameter{"to", "the other side", required(text)}),
			gives:      data[explain.Diff]("Diff"), answer: s.diff,
		},
		{
			method: get, path: "/v1/sources", name: "sources", summary: "List who has told the premises",
			parameters: []parameter{afterParameter}, gives: data[request.SourceList]("Sources"), answer: s.reading(s.sources),
		},
		{
			method: get, path: "/v1/log", name: "log", summary: "List the transactions, or those that changed the verdict on a sentence",
			parameters: []parameter{sentence, inParameter}, gives: data[render.Log]("Log"), answer: s.log,
		},
		{
			method: get, path: "/v1/changes", name: "changes", summary: "Follow the changes, as the server-sent events ready, change and reset, whose data is an Update",
			parameters: []parameter{inParameter, {"after", "the id of the last event that was seen; the header Last-Event-ID overrides it", text}},
			gives:      content{mediaType: "text/event-stream"}, answer: s.stream, untimed: true,
		},
		{
			method: get, path: "/v1/profile", name: "profile", summary: "Give the profile since the start",
			gives: data[render.ProfileJSON]("Profile"), answer: s.profile, untimed: true,
		},
		{
			method: get, path: "/v1/report", name: "report", summary: "Give the data of the page, whose shape may change",
			parameters: whereParameters, gives: anyObject, answer: s.report,
		},
		{method: get, path: "/openapi.json", name: "openAPI", summary: "Give this description", gives: anyObject, answer: s.openAPI, untimed: true},
		{method: get, path: "/metrics", name: "metrics", summary: "Give metrics for Prometheus", gives: content{mediaType: prometheusText}, answer: s.metrics},
		{
			method: get, path: "/healthz", name: "health", summary: "Fail while the server cannot follow its database",
			gives: data[health]("Health"), answer: s.health, untimed: true, public: true,
		},
		{
			method: get, path: "/", name: "page", summary: "Give the page, which without the token shows nothing of the knowledge base",
			parameters: whereParameters, gives: content{mediaType: "text/html; charset=utf-8"}, answer: s.page, public: true,
		},
	}
}

// asking returns a route's own parameters, those that say where it asks, and the options of its kind of request.
func asking(kind *request.Kind, own ...parameter) []parameter {
	return slices.Concat(own, whereParameters, optionsOf(kind))
}

// routeOf returns the route of a request, if it has one, and the methods that its path takes.
func (s *server) routeOf(r *http.Request) (_ *route, methods []string) {
	for i := range s.routes {
		switch route := &s.routes[i]; {
		case route.path != r.URL.Path:
		case route.method == r.Method || route.method == get && r.Method == http.MethodHead:
			return route, nil
		default:
			methods = append(methods, route.method)
		}
	}
	return nil, methods
}
