package journal

// A writer holds PostgreSQL's lock on a lease. It has the server end its transaction after
// ten seconds of silence, and breaks the silence every two for as long as its process runs.
// So a settle may take any time, whatever timeout the server is set to, and a process that
// is suspended, or whose machine is gone, gives way to the other writers.

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// The second setting is for a client that stops in the middle of reading rows.
	takeLease    = "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL tcp_user_timeout = '10s';"
	renewEvery   = 2 * time.Second
	leaseExpired = "SQLSTATE 25P03" // in the error that ends the transaction
)

var errLeaseExpired = errors.New("this process was suspended or cut off for over 10 seconds while it wrote, " +
	"so the database ended its transaction and let others write; try again")

// A lease also keeps renewals apart from the other statements of its session. Its zero value is never renewed.
type lease struct {
	mu    sync.Mutex  // held during each statement
	timer *time.Timer // nil unless the lease is being kept
	lost  error       // why a renewal failed
}

func (l *lease) keep(renew func() error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = time.AfterFunc(renewEvery, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.timer == nil {
			return
		}
		if l.lost = renew(); l.lost == nil {
			l.timer.Reset(renewEvery)
		}
	})
}

func (l *lease) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}

func (s *session) renew() error {
	ctx, cancel := s.briefly(context.Background())
	defer cancel()
	_, err := s.conn.ExecContext(ctx, "SELECT")
	return s.failure(err)
}
