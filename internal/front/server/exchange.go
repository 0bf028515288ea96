package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/internal/seq"
)

// An exchange is one request and its answer.
type exchange struct {
	http.ResponseWriter
	request   *http.Request
	ctx       context.Context
	stopClock context.CancelFunc // nil until ctx has a deadline
	query     settings
	body      string
	scene     request.Scene // that a question is about
	status    int           // zero until the header has gone
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, x := time.Now(), &exchange{ResponseWriter: w, request: r, ctx: r.Context()}
	defer func() {
		if x.stopClock != nil {
			x.stopClock()
		}
	}()
	x.Header().Set("X-Content-Type-Options", "nosniff")
	x.Header().Set("Cache-Control", "no-store")
	switch err := s.dispatch(x); {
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

func (s *server) dispatch(x *exchange) (err error) {
	r := x.request
	route, methods := s.routeOf(r)
	if err := s.gate.admit(r, route != nil && route.public); err != nil {
		return err
	}
	switch {
	case methods != nil:
		x.Header().Set("Allow", strings.Join(methods, ", "))
		return problemf(http.StatusMethodNotAllowed, "wrong_method", "%s takes %s", r.URL.Path, prose.Or(methods, 0))
	case route == nil:
		return problemf(http.StatusNotFound, "not_found", "there is no such route; use %s", strings.Join(seq.Map(s.routes, routeName), ", "))
	}
	if err := x.parseQuery(route.parameters); err != nil {
		return err
	}
	if route.method == post {
		if err := x.readBody(s.MaxBody); err != nil {
			return err
		}
	}
	if !route.untimed {
		x.startClock(s.Timeout)
	}
	x.setType(route.gives.mediaType)
	return route.answer(x)
}

func routeName(r route) string { return r.method + " " + r.path }

// startClock bounds the rest of the exchange, unless it is bounded already.
func (x *exchange) startClock(timeout time.Duration) {
	if x.stopClock == nil {
		x.ctx, x.stopClock = context.WithTimeout(x.ctx, timeout)
	}
}

func (x *exchange) parseQuery(known []parameter) (err error) {
	if raw := x.request.URL.RawQuery; raw != "" {
		if x.query.Values, err = url.ParseQuery(raw); err != nil {
			return badRequestf("the URL does not decode (%v); percent-encode each value, as curl -G --data-urlencode does", err)
		}
	}
	for name, values := range x.query.Values {
		if len(known) == 0 {
			return badRequestf("%s %s has no parameter %.40q; it takes none in its URL", x.request.Method, x.request.URL.Path, name)
		} else if p := named(known, name); p == nil {
			return badRequestf("%s %s has no parameter %.40q; it takes %q", x.request.Method, x.request.URL.Path, name, namesOf(known))
		} else if len(values) > 1 && p.schema.Type != "array" {
			return badRequestf("the parameter %s is given twice; keep one", name)
		}
	}
	for _, p := range known {
		if p.required && !x.query.Has(p.name) {
			return badRequestf("the parameter %s is missing; give %s", p.name, p.about)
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

const transactionHeader = "Tms-Transaction"

// setTransaction says which transaction the answer reflects, at the least.
func (x *exchange) setTransaction(n uint64) {
	x.Header()[transactionHeader] = []string{strconv.FormatUint(n, 10)}
}
