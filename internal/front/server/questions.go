package server

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// withOptions returns a route's parameters, and the options of the kind of request that it makes.
func withOptions(kind *request.Kind, parameters ...string) []string {
	fs := option.NewSet()
	kind.New(fs)
	return append(parameters, option.Names(fs)...)
}

// ask answers a request of a kind about x.base, with its options from the URL.
func (x *exchange) ask(ctx context.Context, kind *request.Kind, forms []string) (request.Result, error) {
	fs := option.NewSet()
	r := kind.New(fs)
	r.Base, r.Forms, r.Format = x.base, forms, render.JSON
	if err := x.setFlags(fs); err != nil {
		return request.Result{}, err
	}
	if kind.Edits {
		edit, err := x.edit()
		if err != nil {
			return request.Result{}, err
		}
		r.Edits = []tms.Edit{edit}
	}
	result, err := r.Answer(ctx)
	return result, inParameters(result.Warnings, err)
}

// reply is ask, and writes the result.
func (x *exchange) reply(ctx context.Context, kind *request.Kind, forms []string, format render.Format) error {
	result, err := x.ask(ctx, kind, forms)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(x)
	if err := result.Write(request.Printer{Writer: out, Format: format, Style: request.Plain}); err != nil {
		return err
	}
	return out.Flush()
}

func (s *server) explain(x *exchange) error {
	return x.reply(x.ctx, request.Explain, x.query["s"], render.JSON)
}

func (s *server) dump(x *exchange) error {
	x.setType(plainText)
	return x.reply(x.ctx, request.Dump, nil, render.Text)
}

func (s *server) sources(x *exchange) error {
	return s.blameOutage(x.reply(x.ctx, request.Sources, nil, render.JSON))
}

// log leaves the database's history before it writes, so that a slow client keeps nobody out.
func (s *server) log(x *exchange) error {
	var result request.Result
	err := s.inHistory(x, func(ctx context.Context, db tms.Database) (err error) {
		x.base = request.Base{Database: &db, Replay: s.Past}
		result, err = x.ask(ctx, request.Log, x.query["s"])
		return err
	})
	if err != nil {
		return err
	}
	return x.json(result.Data)
}

func (s *server) whatIf(x *exchange) error {
	result, err := x.ask(x.ctx, request.WhatIf, nil)
	if err != nil {
		return err
	}
	return x.json(struct {
		explain.Diff
		Warnings []remark `json:"warnings"`
	}{result.Data.(explain.Diff), remarksOf(result.Warnings)})
}

func (s *server) query(x *exchange) error {
	if !x.query.Has("q") {
		return badRequestf("the query is missing; give a rule body as the parameter q")
	}
	if body := x.query.Get("q"); !x.query.Has("count") && !strings.Contains(body, "?") {
		if sentence, err := x.base.Engine.ParseSentence(body); err == nil {
			return x.lookUp(sentence)
		}
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	return x.reply(ctx, request.Query, x.query["q"], render.JSON)
}

// lookUp answers a query that is one sentence, as a service's check of a permission is.
// That takes one probe, and so needs neither a plan nor a timer.
func (x *exchange) lookUp(sentence tms.Sentence) error {
	firm, err := x.flag("firm", false)
	if err != nil {
		return err
	}
	status, _, err := x.base.Engine.Status(x.ctx, sentence)
	if err != nil {
		return err
	}
	answer := `{"count":0,"in_doubt":0,"failed":0,"matches":[]}` + "\n"
	switch {
	case status == tms.Believed:
		answer = `{"count":1,"in_doubt":0,"failed":0,"matches":[{"bindings":{},"status":"believed"}]}` + "\n"
	case status >= tms.Contested && !firm:
		answer = `{"count":1,"in_doubt":1,"failed":0,"matches":[{"bindings":{},"status":"` + status.String() + `"}]}` + "\n"
	}
	_, err = x.Write([]byte(answer))
	return err
}

// answerAt answers from an engine of its own, with the premises as they stood at the parameter "at".
func (s *server) answerAt(x *exchange, answer func(*exchange) error) error {
	moment, err := tms.ParseMoment(x.query.Get("at"))
	if err != nil {
		return badRequestf("at takes %v, not %.40q", err, x.query.Get("at"))
	} else if x.query.Has("after") {
		return badRequestf("at and after both say which transaction is meant; keep one")
	}
	return s.inHistory(x, func(ctx context.Context, db tms.Database) error {
		x.base.Engine, err = tms.RestoreAt(ctx, db, s.Past, moment)
		if errors.Is(err, tms.ErrNoSuchMoment) {
			return problemf(http.StatusConflict, "no_such_transaction", "%v", err)
		} else if err != nil {
			return err
		}
		version, err := x.base.Engine.Version(ctx)
		if err != nil {
			return err
		}
		x.setTransaction(version)
		return answer(x)
	})
}

// inHistory lets one request at a time into the history, since each may need memory for a whole engine.
func (s *server) inHistory(x *exchange, ask func(context.Context, tms.Database) error) error {
	db, durable := s.engine.Database()
	if !durable {
		return badRequestf("this server has no --db, and so no history")
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	select {
	case s.inPast <- struct{}{}:
		defer func() { <-s.inPast }()
		return s.blameOutage(ask(ctx, db))
	case <-ctx.Done():
		return ctx.Err()
	}
}
