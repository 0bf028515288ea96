package journal

// A writer holds PostgreSQL's lock on a lease. It has the server end its transaction after
// ten seconds of silence, and breaks the silence every two for as long as its process runs.
// So a settle may take any time, whatever timeout the server is set to, and a process that
// is suspended, or whose machine is gone, gives way to the other writers.

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// The second setting is for a client that stops in the middle of reading rows.
	takeLease    = "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL tcp_user_timeout = '10s';"
	leaseTerm    = 10 * time.Second
	renewEvery   = 2 * time.Second
	leaseExpired = "SQLSTATE 25P03" // in the server's last words
)

var errLeaseExpired = errors.New("this process was suspended or cut off for over 10 seconds while it wrote, " +
	"so the database ended its transaction and let others write; try again")

// A lease also keeps renewals apart from the other statements of its session. Its zero value is never renewed.
type lease struct {
	mu      sync.Mutex  // held during each statement
	timer   *time.Timer // nil unless the lease is being kept
	renewed time.Time   // no later than the server last heard from the session
	lost    error       // why a renewal failed
}

func (l *lease) keep(taken time.Time, renew func() error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.renewed, l.timer = taken, time.AfterFunc(renewEvery, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.timer == nil {
			return
		}
		if l.lost = l.run(renew); l.lost == nil {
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

// use runs a statement of the session.
func (l *lease) use(statement func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.lost != nil:
		return l.lost
	case l.timer == nil:
		return statement()
	}
	return l.run(statement)
}

// run knows an expiry by the server's last words or, since writing to a closed connection
// can fail before they are read, by the time. That is taken after the statement, since the
// process may be suspended in the middle of it.
func (l *lease) run(statement func() error) error {
	heard := l.renewed
	l.renewed = time.Now()
	err := statement()
	if err == nil {
		return nil
	}
	overdue := time.Since(heard) > leaseTerm
	if _, cut := errors.AsType[*net.OpError](err); says(err, leaseExpired) || overdue && (cut || errors.Is(err, driver.ErrBadConn)) {
		return errLeaseExpired
	}
	return err
}

func (s *session) renew() error {
	ctx, cancel := s.briefly(context.Background())
	defer cancel()
	_, err := s.conn.ExecContext(ctx, "SELECT")
	return err
}
