package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/tms/tms"
)

// defaultSource is what explanations cite for a premise from a client that names no source.
const defaultSource = "http"

// maxName bounds the name of a source, which is kept for good.
const maxName = 512

// edit returns the body as an edit of its source.
func (x *exchange) edit() (tms.Edit, error) {
	options, optionsErr := x.inputOptions()
	replace, replaceErr := x.flag("replace", false)
	force, forceErr := x.flag("force", false)
	name := x.query.Get("source")
	in := tms.Text(cmp.Or(name, defaultSource), x.body).With(options)
	switch err := cmp.Or(optionsErr, replaceErr, forceErr); {
	case err != nil:
		return tms.Edit{}, err
	case x.query.Has("source") && strings.TrimSpace(name) == "" || len(name) > maxName:
		return tms.Edit{}, badRequestf("source takes a name of 1 to %d bytes", maxName)
	case replace && name == "":
		return tms.Edit{}, badRequestf("replace needs the parameter source, to say what the body replaces")
	case force:
		in = in.Forced()
	}
	if replace {
		in = in.As(name)
	}
	return tms.TellFrom(in), nil
}

func (x *exchange) forgetting() (tms.Edit, error) {
	if x.query.Get("source") == "" || x.body != "" {
		return tms.Edit{}, badRequestf("give the name of the source as the parameter source, and no body")
	}
	return tms.Forget(x.query.Get("source")), nil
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
