package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/seq"
)

// A problemError is an error as a client gets it.
type problemError struct {
	status  int
	Message string   `json:"error"`
	Code    string   `json:"code"`
	Faults  []remark `json:"faults,omitempty"`
}

// A remark is a fault or a warning.
type remark struct {
	Source  string `json:"source,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
}

func remarkAt(p tms.Position, message string) remark {
	return remark{p.Source, p.Line, p.Column, message}
}

func remarksOf(warnings []tms.Warning) []remark {
	return seq.Map(warnings, func(w tms.Warning) remark { return remarkAt(w.Position, w.Message) })
}

func (p *problemError) Error() string { return p.Message }

func problemf(status int, code, format string, args ...any) error {
	return &problemError{status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func badRequestf(format string, args ...any) error {
	return problemf(http.StatusBadRequest, "bad_request", format, args...)
}

const noSuchTransaction = "no_such_transaction"

func (s *server) problemOf(err error) *problemError {
	if e, ok := errors.AsType[*problemError](err); ok {
		return e
	}
	p := &problemError{status: http.StatusInternalServerError, Code: "internal", Message: err.Error()}
	if errors.Is(err, tms.ErrNoSuchContext) {
		p.status, p.Code = http.StatusNotFound, "no_such_context"
	} else if errors.Is(err, tms.ErrNoSuchMoment) {
		p.status, p.Code = http.StatusConflict, noSuchTransaction
	} else if errors.Is(err, tms.ErrRetained) {
		p.status, p.Code = http.StatusServiceUnavailable, "retained"
		p.Message = "the requests in progress keep as much of the past in memory as is allowed; try again when some have ended"
	} else if _, ok := errors.AsType[option.UsageError](err); ok {
		p.status, p.Code = http.StatusBadRequest, "bad_request"
	} else if refusal, ok := errors.AsType[*tms.RefusalError](err); ok {
		p.status, p.Code = http.StatusBadRequest, "refused"
		p.Faults = seq.Map(refusal.Faults, func(f tms.Fault) remark { return remarkAt(f.Position, f.Message) })
	} else if storage, ok := errors.AsType[*tms.StorageError](err); ok {
		p.status, p.Code = http.StatusServiceUnavailable, "storage"
		if storage.Unknown {
			p.Code = "unknown_outcome"
		}
	} else if _, ok := errors.AsType[*tms.LimitError](err); ok {
		p.status, p.Code = http.StatusUnprocessableEntity, "limit"
	} else if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		p.status, p.Code = http.StatusGatewayTimeout, "timeout"
		p.Message = fmt.Sprintf("stopped with nothing changed (%v); a request may take %s, and --timeout allows longer", err, s.Timeout)
	}
	return p
}
