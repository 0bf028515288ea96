package server

// The questions that a URL asks. Those in a JSON body are in posted.go.

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// request returns a request of a kind, with its options from the settings.
func (s settings) request(kind *request.Kind, forms []string) (*request.Request, error) {
	fs := option.NewSet()
	r := kind.New(fs)
	r.Forms, r.Format = forms, render.JSON
	return r, s.setFlags(fs)
}

// put answers a request in x.scene.
func (x *exchange) put(r *request.Request) (request.Result, error) {
	result, err := r.AnswerIn(x.ctx, x.scene.View)
	return result, inParameters(result.Warnings, err)
}

// reply answers a request of a kind, with its options from the URL.
func (x *exchange) reply(kind *request.Kind, forms []string, format render.Format) error {
	r, err := x.query.request(kind, forms)
	if err != nil {
		return err
	}
	result, err := x.put(r)
	if err != nil {
		return err
	}
	return write(x, result, format)
}

func write(w io.Writer, result request.Result, format render.Format) error {
	out := bufio.NewWriter(w)
	if err := result.Write(request.Printer{Writer: out, Format: format, Style: request.Plain}); err != nil {
		return err
	}
	return out.Flush()
}

// replyTo returns the answer to a kind of request that has no forms.
func replyTo(kind *request.Kind) func(*exchange) error {
	return func(x *exchange) error { return x.reply(kind, nil, render.JSON) }
}

var streamParameter = parameter{"stream", `send JSON Lines: each answer under the key "found" as it comes, and then the whole`, boolean}

// searchFor returns the answer to a kind of request whose answers can be streamed.
func searchFor(kind *request.Kind) func(*exchange) error {
	return func(x *exchange) error {
		r, optionsErr := x.query.request(kind, x.query.Values["s"])
		stream, err := x.query.flag(streamParameter.name, false)
		if err := cmp.Or(optionsErr, err); err != nil {
			return err
		} else if stream {
			x.Header().Set("Content-Type", jsonLines)
			r.Stream = &request.Printer{Writer: bufio.NewWriter(flusher{x}), Format: render.JSON}
		}
		result, err := x.put(r)
		if err != nil {
			return err
		}
		return write(x, result, render.JSON)
	}
}

// A flusher sends what is written at once.
type flusher struct{ *exchange }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.exchange.Write(p)
	return n, cmp.Or(err, http.NewResponseController(f.ResponseWriter).Flush())
}

func (s *server) ask(x *exchange) error {
	w, err := x.query.where()
	if err != nil {
		return err
	}
	w.still = true
	return s.within(x, w, func(x *exchange) error { return x.reply(request.Ask, x.query.Values["s"], render.JSON) })
}

func (s *server) explain(x *exchange) error {
	return x.reply(request.Explain, x.query.Values["s"], render.JSON)
}

func (s *server) dump(x *exchange) error { return x.reply(request.Dump, nil, render.Text) }

func (s *server) sources(x *exchange) error {
	r := request.Sources.New(option.NewSet())
	r.Engine = s.engine
	result, err := x.put(r)
	if err != nil {
		return s.blameOutage(err)
	}
	return x.json(result.Data)
}

// log leaves the database's history before it writes, so that a slow client keeps nobody out.
func (s *server) log(x *exchange) error {
	r, err := x.query.request(request.Log, x.query.Values["s"])
	if err == nil {
		r.Context, err = x.query.context()
	}
	if err != nil {
		return err
	} else if r.Context != "" && len(r.Forms) == 0 {
		return badRequestf("all contexts have the same transactions; with in, give a sentence as s")
	}
	var result request.Result
	err = s.inHistory(x, func(db tms.Database) (err error) {
		select {
		case s.replaying <- struct{}{}:
			defer func() { <-s.replaying }()
		case <-x.ctx.Done():
			return x.ctx.Err()
		}
		r.Base = request.Base{Database: &db, Replay: s.Past}
		result, err = x.put(r)
		return err
	})
	if err != nil {
		return err
	}
	return x.json(result.Data)
}

func (s *server) diff(x *exchange) error {
	r, optionsErr := x.query.request(request.Diff, nil)
	w, err := x.query.where()
	if err := cmp.Or(optionsErr, err); err != nil {
		return err
	}
	r.Engine, r.Where = s.engine, w.Where
	for i, name := range []string{"from", "to"} {
		if r.Sides[i], err = request.ParseSide(x.query.Get(name)); err != nil {
			return badRequestf("%s: %v", name, err)
		}
	}
	if err := s.catchUp(x, w.after); err != nil {
		return err
	}
	var result request.Result
	if cmp.Or(w.At, r.Sides[0].At, r.Sides[1].At) == nil {
		result, err = x.put(r)
	} else {
		x.Header().Del(transactionHeader)
		err = s.inHistory(x, func(tms.Database) (err error) { result, err = x.put(r); return err })
	}
	if err != nil {
		return err
	}
	return x.json(result.Data)
}

func (s *server) whatIf(x *exchange) error {
	r, optionsErr := x.query.request(request.WhatIf, nil)
	edit, err := x.edit()
	if err := cmp.Or(optionsErr, err); err != nil {
		return err
	}
	r.Edits = []tms.Edit{edit}
	result, err := x.put(r)
	if err != nil {
		return err
	}
	return x.writeWarned(result.Warnings, result)
}

func (s *server) query(x *exchange) error {
	if body := x.query.Get("q"); !x.query.Has("count") && !strings.Contains(body, "?") {
		if sentence, err := x.scene.ParseSentence(body); err == nil {
			return x.lookUp(sentence)
		}
	}
	x.startClock(s.Timeout)
	return x.reply(request.Query, x.query.Values["q"], render.JSON)
}

// lookUp answers a query that is one sentence, as a service's check of a permission is.
// That takes one probe, and so needs neither a plan nor a timer.
func (x *exchange) lookUp(sentence tms.Sentence) error {
	firm, err := x.query.flag("firm", false)
	if err != nil {
		return err
	}
	status, _, err := x.scene.Status(x.ctx, sentence)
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
