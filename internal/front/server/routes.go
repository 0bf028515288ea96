package server

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/internal/front/request"
)

const plainText = "text/plain; charset=utf-8"

func (s *server) newRoutes() map[string]*route {
	const get, post = http.MethodGet, http.MethodPost
	return map[string]*route{
		"/v1/transact": {method: post, answer: s.tell, parameters: withInput("changes", "source", "replace", "force")},
		"/v1/forget":   {method: post, answer: s.forget, parameters: []string{"changes", "source"}},
		"/v1/whatif":   {method: post, answer: s.reading(s.whatIf), parameters: withOptions(request.WhatIf, withInput("after", "at")...)},
		"/v1/query":    {method: get, answer: s.reading(s.query), parameters: withOptions(request.Query, "q", "after", "at"), untimed: true},
		"/v1/explain":  {method: get, answer: s.reading(s.explain), parameters: withOptions(request.Explain, "s", "after", "at")},
		"/v1/dump":     {method: get, answer: s.reading(s.dump), parameters: withOptions(request.Dump, "after", "at")},
		"/v1/sources":  {method: get, answer: s.reading(s.sources), parameters: withOptions(request.Sources, "after")},
		"/v1/log":      {method: get, answer: s.log, parameters: withOptions(request.Log, "s")},
		"/v1/changes":  {method: get, answer: s.stream, parameters: []string{"after"}, untimed: true},
		"/v1/profile":  {method: get, answer: s.profile, untimed: true},
		"/v1/report":   {method: get, answer: s.report},
		"/metrics":     {method: get, answer: s.metrics},
		"/healthz":     {method: get, answer: s.health, untimed: true, public: true},
		"/":            {method: get, answer: s.page, public: true},
	}
}

func (s *server) routeNames() (names []string) {
	for path, r := range s.routes {
		names = append(names, r.method+" "+path)
	}
	slices.Sort(names)
	return names
}

// reading makes an answer reflect at least the transaction in the parameter "after", or just that of "at".
func (s *server) reading(answer func(*exchange) error) func(*exchange) error {
	return func(x *exchange) error {
		if x.query.Has("at") {
			return s.answerAt(x, answer)
		}
		after, err := strconv.ParseUint(cmp.Or(x.query.Get("after"), "0"), 10, 63)
		if err != nil || x.query.Has("after") && x.query.Get("after") == "" {
			return badRequestf("after takes a whole number, not %.40q", x.query.Get("after"))
		}
		version, err := s.reach(x, after)
		if err != nil {
			return err
		}
		if version < after {
			return problemf(http.StatusConflict, "no_such_transaction", "there is no transaction %d; the latest is %d", after, version)
		}
		x.setTransaction(version)
		x.base.Engine = s.engine
		return answer(x)
	}
}

// reach returns the engine's version, once it has tried for the one wanted. The database
// has every transaction that any server has acknowledged, so there is nothing to wait for.
func (s *server) reach(x *exchange, wanted uint64) (uint64, error) {
	version, err := s.engine.Version(x.ctx)
	if err != nil || version >= wanted {
		return version, err
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	if err := s.engine.Sync(ctx); err != nil {
		return 0, s.blameOutage(err)
	}
	return s.engine.Version(x.ctx)
}

func (s *server) profile(x *exchange) error {
	report := s.engine.Profile()
	if report == nil {
		return problemf(http.StatusNotFound, "not_found", "the profiler is off")
	}
	return x.json(render.NewProfileJSON(report))
}

func (s *server) health(x *exchange) error {
	if s.stale() {
		return problemf(http.StatusServiceUnavailable, "storage", "the server cannot follow its database, so answers may be out of date")
	}
	_, err := io.WriteString(x, `{"status":"ok"}`+"\n")
	return err
}

func (s *server) fullPage(ctx context.Context) (report.Page, error) {
	profile := s.engine.Profile()
	contents, err := report.Gather(ctx, s.engine.View, report.DefaultSentences)
	return report.Page{Title: cmp.Or(s.Title, "tms"), Contents: contents, Profile: profile, Live: true}, err
}

func (s *server) report(x *exchange) error {
	page, err := s.fullPage(x.ctx)
	if err != nil {
		return err
	}
	return x.json(page.Data())
}

// page shows nothing of the knowledge base to a request without the token, as a browser's
// is: that gets the live box alone, which asks for it.
func (s *server) page(x *exchange) (err error) {
	page := report.Page{Title: "tms", Live: true}
	if s.gate.trusts(x.request) {
		if page, err = s.fullPage(x.ctx); err != nil {
			return err
		}
	}
	x.setType("text/html; charset=utf-8")
	x.Header().Set("Content-Security-Policy", page.Policy()+"; frame-ancestors 'none'")
	return page.Write(x)
}
