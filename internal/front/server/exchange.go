package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
)

// A route is a path and how to answer it.
type route struct {
	method     string
	parameters []string // any other is refused, since a misspelt "after" would read the past
	answer     func(*exchange) error

	public  bool // it needs no token
	untimed bool // it bounds its own work, if it has any
}

// An exchange is one request and its answer.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	ctx     context.Context
	query   url.Values
	body    string
	base    request.Base // that a question is about
	status  int          // zero until the header has gone
}

const jsonType = "application/json"

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, x, route := time.Now(), &exchange{ResponseWriter: w, request: r, ctx: r.Context()}, s.routes[r.URL.Path]
	x.setType(jsonType)
	x.Header().Set("X-Content-Type-Options", "nosniff")
	x.Header().Set("Cache-Control", "no-store")
	switch err := s.dispatch(x, route); {
	case err == nil:
	case x.status != 0:
		panic(http.ErrAbortHandler) // so that part of an answer does not pass for all of it
	default:
		p := s.problemOf(err)
		x.setType(jsonType)
		if p.status == http.StatusUnauthorized {
			x.Header().Set("WWW-Authenticate", `Bearer realm="tms"`)
		}
		x.WriteHeader(p.status)
		_ = x.json(p) // it fails only if the client has gone
	}
	s.meters.observe(r.URL.Path, x.status, start)
}

func (s *server) dispatch(x *exchange, route *route) (err error) {
	r := x.request
	if err := s.gate.admit(r, route != nil && route.public); err != nil {
		return err
	}
	switch {
	case route == nil:
		return problemf(http.StatusNotFound, "not_found", "there is no such route; use %s", strings.Join(s.routeNames(), ", "))
	case r.Method != route.method && (r.Method != http.MethodHead || route.method != http.MethodGet):
		x.Header().Set("Allow", route.method)
		return problemf(http.StatusMethodNotAllowed, "wrong_method", "%s takes %s", r.URL.Path, route.method)
	}
	if err := x.parseQuery(route.parameters); err != nil {
		return err
	}
	if route.method == http.MethodPost {
		if err := x.readBody(s.MaxBody); err != nil {
			return err
		}
	}
	if !route.untimed {
		var cancel context.CancelFunc
		x.ctx, cancel = context.WithTimeout(x.ctx, s.Timeout)
		defer cancel()
	}
	return route.answer(x)
}

func (x *exchange) parseQuery(known []string) (err error) {
	if x.request.URL.RawQuery == "" {
		return nil
	}
	if x.query, err = url.ParseQuery(x.request.URL.RawQuery); err != nil {
		return badRequestf("the URL does not decode (%v); percent-encode each value, as curl -G --data-urlencode does", err)
	}
	for name, values := range x.query {
		if !slices.Contains(known, name) {
			return badRequestf("%s has no parameter %.40q; it takes %q", x.request.URL.Path, name, known)
		}
		if len(values) > 1 && name != "s" && name != "only" {
			return badRequestf("the parameter %s is given twice; keep one", name)
		}
	}
	return nil
}

func (x *exchange) readBody(most int64) error {
	var body strings.Builder
	err := error(&http.MaxBytesError{})
	if x.request.ContentLength <= most {
		_, err = io.CopyBuffer(&body, http.MaxBytesReader(x.ResponseWriter, x.request.Body, most), make([]byte, 4<<10))
	}
	switch _, large := errors.AsType[*http.MaxBytesError](err); {
	case large:
		return problemf(http.StatusRequestEntityTooLarge, "too_large", "a body may have %s; send less at a time, or raise --max-body", humanize.IBytes(uint64(most)))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return problemf(http.StatusRequestTimeout, "slow_body", "the body did not arrive in time; send less at a time, or raise --timeout")
	case err != nil:
		return badRequestf("the body cannot be read: %v", err)
	}
	x.body = body.String()
	return nil
}

// flag reads a parameter that is true or false. Its bare name means true.
func (x *exchange) flag(name string, absent bool) (bool, error) {
	text := x.query.Get(name)
	if text == "" {
		return absent || x.query.Has(name), nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, badRequestf("%s takes true or false, not %.40q", name, text)
	}
	return value, nil
}

// setFlags sets each flag of fs that the URL has as a parameter. The bare name of a switch means true.
func (x *exchange) setFlags(fs *pflag.FlagSet) (err error) {
	fs.VisitAll(func(f *pflag.Flag) {
		for _, text := range x.query[f.Name] {
			refused := fs.Set(f.Name, cmp.Or(text, f.NoOptDefVal))
			if e, ok := errors.AsType[*pflag.InvalidValueError](refused); ok && err == nil {
				err = badRequestf("%s takes %s, not %.40q", f.Name, option.Takes(e), text)
			}
		}
	})
	return err
}

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (int, error) {
	x.status = cmp.Or(x.status, http.StatusOK)
	return x.ResponseWriter.Write(p)
}

func (x *exchange) json(v any) error { return render.Data(x, render.JSON, v) }

func (x *exchange) setType(contentType string) { x.Header().Set("Content-Type", contentType) }

// setTransaction says which transaction the answer reflects, at the least.
func (x *exchange) setTransaction(n uint64) {
	x.Header()["Tms-Transaction"] = []string{strconv.FormatUint(n, 10)}
}
