package journal

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"time"
)

// A session is a connection with a database transaction open. It is not an sql.Tx, which
// would tie the transaction to one caller's context, and would put a connection back in
// the pool after a commit that failed.
type session struct {
	*Dialect
	conn  *sql.Conn
	open  bool
	lease lease
}

// longestWait is for a lock, when the caller has set no deadline.
const longestWait = 2 * time.Minute

var (
	errLocked = errors.New("gave up after two minutes of waiting for the database's lock, and changed nothing; " +
		"if another process that writes is suspended, resume or end it")
	errSilent = errors.New("the database has stopped answering")
)

// connect begins a transaction, and waits for its lock for as long as ctx allows.
func (j *Journal) connect(ctx context.Context, begin string) (*session, error) {
	if err := j.Dialect.intact(); err != nil {
		return nil, err
	}
	writing := begin != j.Dialect.read
	if _, bounded := ctx.Deadline(); writing && !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, longestWait, errLocked)
		defer cancel()
	}
	// After a restart of the database, every connection in the pool fails once.
	for tries := j.DB.Stats().Idle; ; {
		began := time.Now()
		conn, err := j.DB.Conn(ctx)
		s := &session{Dialect: j.Dialect, conn: conn, open: true}
		connected := err == nil
		if connected {
			if _, err = conn.ExecContext(ctx, begin); err == nil {
				if writing && s.leased {
					s.lease.keep(began, s.renew)
				}
				return s, nil
			}
			s.Close()
		}
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case says(err, s.busy):
			time.Sleep(time.Millisecond)
		case connected && tries > 0:
			tries--
		default:
			return nil, s.failure(err)
		}
	}
}

// Close rolls back what is not committed, and gives up the connection. It may be called again.
func (s *session) Close() {
	s.lease.end()
	if s.open {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if _, err := s.conn.ExecContext(ctx, "ROLLBACK"); err != nil && !says(err, s.ended) {
			_ = s.conn.Raw(func(any) error { return driver.ErrBadConn }) // the pool drops it, which rolls back too
		}
	}
	s.open = false
	_ = s.conn.Close() // fails only if it is closed
}

func (s *session) commit(ctx context.Context) error {
	if err := s.exec(ctx, s.Dialect.commit); err != nil {
		return err
	}
	s.lease.end()
	s.open = false
	return s.intact()
}

func (d *Dialect) intact() error {
	if d.guard == nil {
		return nil
	}
	return d.guard()
}

// says goes by the database's own words, since this package knows no driver's types.
func says(err error, words string) bool {
	return err != nil && words != "" && strings.Contains(err.Error(), words)
}

// failure recognises the errors that mean damage.
func (d *Dialect) failure(err error) error {
	if says(err, d.alien) {
		return errors.New("this is not a database, and is left as it is; give tms a file of its own")
	}
	if slices.ContainsFunc(d.damaged, func(sign string) bool { return says(err, sign) }) {
		return Damagedf("%v", err)
	}
	return err
}

// briefly bounds a statement whose work does not grow with the knowledge base.
func (d *Dialect) briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	if d.patience == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, d.patience, errSilent)
}

// brief runs a statement that briefly bounds.
func (s *session) brief(ctx context.Context, statement func(context.Context) error) error {
	ctx, cancel := s.briefly(ctx)
	defer cancel()
	err := s.lease.use(func() error { return statement(ctx) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.failure(err)
}

// exec runs a brief statement.
func (s *session) exec(ctx context.Context, statement string, args ...any) error {
	return s.brief(ctx, func(ctx context.Context) error {
		_, err := s.conn.ExecContext(ctx, s.parameters(statement), args...)
		return err
	})
}

// execLong runs a statement, if there is one, for as long as ctx allows.
func (s *session) execLong(ctx context.Context, statement string, args ...any) error {
	if statement == "" {
		return nil
	}
	return s.failure(s.lease.use(func() error {
		_, err := s.conn.ExecContext(ctx, s.parameters(statement), args...)
		return err
	}))
}

// row runs a brief query for one row.
func (s *session) row(ctx context.Context, query string, args []any, into ...any) error {
	return s.brief(ctx, func(ctx context.Context) error {
		return s.conn.QueryRowContext(ctx, s.parameters(query), args...).Scan(into...)
	})
}

// each scans the rows of a query one by one, and calls visit after each. Meanwhile the
// connection is busy: visit must not use it and, since no lease is renewed, must be quick in a writer.
func (s *session) each(ctx context.Context, query string, args, into []any, visit func() error) error {
	return s.lease.use(func() error { return s.visitRows(ctx, query, args, into, visit) })
}

func (s *session) visitRows(ctx context.Context, query string, args, into []any, visit func() error) error {
	rows, err := s.conn.QueryContext(ctx, s.parameters(query), args...)
	if err != nil {
		return s.failure(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return Damagedf("%v", err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return s.failure(rows.Err())
}

// A bulk is a statement with a list of tuples in its middle.
type bulk struct{ before, tuple, after string }

// run gives a bulk statement the tuples in args. For a driver that prepares, the lists have
// lengths that are powers of two.
func (s *session) run(ctx context.Context, b bulk, args []any) error {
	width := strings.Count(b.tuple, "?")
	for len(args) > 0 {
		n := min(len(args)/width, s.rows)
		if s.prepares {
			n = 1 << (bits.Len(uint(n)) - 1)
		}
		if err := s.exec(ctx, b.before+strings.Repeat(b.tuple+",", n-1)+b.tuple+b.after, args[:n*width]...); err != nil {
			return err
		}
		args = args[n*width:]
	}
	return nil
}
