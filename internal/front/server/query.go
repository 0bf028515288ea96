package server

import (
	"bufio"
	"cmp"
	"context"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
)

func (s *server) query(x *exchange) error {
	firm, firmErr := x.flag("firm", false)
	count, countErr := x.flag("count", false)
	if err := cmp.Or(firmErr, countErr); err != nil {
		return err
	}
	if !x.query.Has("q") {
		return badRequestf("the query is missing; give a rule body as the parameter q")
	}
	body := x.query.Get("q")
	if !count && !strings.Contains(body, "?") {
		if sentence, err := x.engine.ParseSentence(body); err == nil {
			return s.lookUp(x, sentence, firm)
		}
	}
	ctx, cancel := context.WithTimeout(x.ctx, s.Timeout)
	defer cancel()
	q, err := x.engine.NewQuery(body)
	if err != nil {
		return err
	}
	if err := x.engine.CrossCheck(ctx, q); err != nil {
		return inParameters(nil, err)
	}
	if count {
		tally, err := x.engine.Count(ctx, q)
		if err != nil {
			return err
		}
		return x.json(render.CountOf(tally, firm))
	}
	answers, err := x.engine.Query(ctx, q)
	if err != nil {
		return err
	}
	matches := render.Matches{Answers: answers, Firm: firm}
	if err := answers.Sort(ctx); err != nil {
		return err
	}
	out := bufio.NewWriter(x)
	if err := matches.Write(ctx, out, render.JSON); err != nil {
		return err
	}
	return out.Flush()
}

// lookUp answers a query that is one sentence, as a service's check of a permission is.
// That takes one probe, and so needs neither a plan nor a timer.
func (s *server) lookUp(x *exchange, sentence tms.Sentence, firm bool) error {
	status, _, err := x.engine.Status(x.ctx, sentence)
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
