package database

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tms/tms"
)

// The pauses between attempts to listen. Polling makes up for what is missed meanwhile.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = time.Minute
)

// A listener hears of the commits of other processes.
type listener struct {
	config *pgx.ConnConfig

	mu  sync.Mutex
	own map[uint32]<-chan struct{} // by backend, the connections of this process's pool; each closes with its connection
}

// adopt notes a connection of the pool. Looking for what it has committed would only hold up the next write.
func (l *listener) adopt(_ context.Context, conn *pgx.Conn) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.own, func(_ uint32, done <-chan struct{}) bool { return isClosed(done) })
	l.own[conn.PgConn().PID()] = conn.PgConn().CleanupDone()
	return nil
}

func (l *listener) owns(backend uint32) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	done, ok := l.own[backend]
	return ok && !isClosed(done)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (l *listener) run(ctx context.Context, wake chan<- struct{}) {
	for pause := shortestPause; ctx.Err() == nil; {
		pause = l.listen(ctx, wake, min(2*pause, longestPause))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// listen announces the loss of the connection as it does a commit: the server then finds
// out what is wrong. So it does the start, to make up for what was missed. It returns the pause before the next attempt.
//
// A standby refuses LISTEN. A pooler, which is known by the process id that it makes up,
// would leave it on a connection that then goes to other clients.
func (l *listener) listen(ctx context.Context, wake chan<- struct{}, ifUnreachable time.Duration) (pause time.Duration) {
	conn, err := pgx.ConnectConfig(ctx, l.config)
	if err != nil {
		return ifUnreachable
	}
	defer conn.Close(ctx)
	var pid uint32
	var standby bool
	switch err := conn.QueryRow(ctx, "SELECT pg_backend_pid(), pg_is_in_recovery()", pgx.QueryExecModeSimpleProtocol).Scan(&pid, &standby); {
	case err != nil:
		return ifUnreachable
	case standby || pid != conn.PgConn().PID():
		return longestPause
	}
	if _, err = conn.Exec(ctx, "LISTEN "+tms.NotifyChannel); err != nil {
		return longestPause
	}
	announce := func() {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	announce()
	defer announce()
	for {
		notice, err := conn.WaitForNotification(ctx)
		if err != nil {
			return shortestPause
		}
		if !l.owns(notice.PID) {
			announce()
		}
	}
}
