package server

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Together these bound how long a silent database goes unnoticed.
const (
	probeEvery    = time.Second
	probePatience = 2500 * time.Millisecond
)

// stale reports whether answers may be out of date.
func (s *server) stale() bool { return s.behind.Load() || s.silent.Load() }

type health struct {
	Status string `json:"status"`
}

func (s *server) health(x *exchange) error {
	if s.stale() {
		return problemf(http.StatusServiceUnavailable, "storage", "the server cannot follow its database, so answers may be out of date")
	}
	return x.json(health{"ok"})
}

// follow applies what other processes write, and says when that fails and works again.
func (s *server) follow(ctx context.Context) {
	ticker := time.NewTicker(s.Poll)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-s.Wake:
		}
		start := time.Now()
		err := s.engine.Sync(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case s.behind.Swap(err != nil) == (err != nil):
		case err != nil:
			s.Log.Printf("cannot follow the database, so answers may be out of date: %v", err)
		default:
			s.Log.Print("following the database again")
		}
		// What fails slowly, as a rebuild past a limit does, must not take all the time there is.
		// A wait for a database that was silent has cost nothing.
		if err != nil && !s.silent.Load() {
			ticker.Reset(s.Poll + time.Since(start))
		} else {
			ticker.Reset(s.Poll)
		}
	}
}

// probe notices a database that has fallen silent. To follow, silence looks like a long
// rebuild, or like a write that has the turn.
func (s *server) probe(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeEvery):
		}
		silent := errors.Is(s.ping(ctx), context.DeadlineExceeded)
		switch {
		case ctx.Err() != nil || s.silent.Swap(silent) == silent:
		case silent:
			s.Log.Print("the database does not answer, so writes fail and answers may be out of date")
		default:
			s.Log.Print("the database is no longer silent")
		}
	}
}

func (s *server) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	return s.engine.Ping(ctx)
}

// blameOutage tells a request that ran out of time because the database is away from one
// that was too much work, for which a longer timeout is the cure.
func (s *server) blameOutage(err error) error {
	if !errors.Is(err, context.DeadlineExceeded) || s.problemOf(err).status != http.StatusGatewayTimeout {
		return err
	}
	if s.silent.Load() || s.ping(context.Background()) != nil {
		return problemf(http.StatusServiceUnavailable, "storage", "the database does not answer, so nothing was changed; try again when /healthz gives 200")
	}
	return err
}
