package database

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tms/tms"
)

// The pauses between attempts to listen. Polling makes up for what is missed meanwhile.
const (
	shortestPause = 250 * time.Millisecond
	longestPause  = time.Minute
)

func keepListening(ctx context.Context, config *pgx.ConnConfig, wake chan<- struct{}) {
	for pause := shortestPause; ctx.Err() == nil; {
		switch listen(ctx, config, wake) {
		case lost:
			pause = shortestPause
		case unreachable:
			pause = min(2*pause, longestPause)
		case unable:
			pause = longestPause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// An ending is why listening has stopped.
type ending uint8

const (
	lost ending = iota
	unreachable
	unable
)

// listen announces the loss of the connection as it does a commit: the server then finds
// out what is wrong. So it does the start, to make up for what was missed.
//
// A standby refuses LISTEN. A pooler, which is known by the process id that it makes up,
// would leave it on a connection that then goes to other clients.
func listen(ctx context.Context, config *pgx.ConnConfig, wake chan<- struct{}) ending {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return unreachable
	}
	defer conn.Close(ctx)
	var pid uint32
	var standby bool
	switch err := conn.QueryRow(ctx, "SELECT pg_backend_pid(), pg_is_in_recovery()", pgx.QueryExecModeSimpleProtocol).Scan(&pid, &standby); {
	case err != nil:
		return unreachable
	case standby || pid != conn.PgConn().PID():
		return unable
	}
	if _, err = conn.Exec(ctx, "LISTEN "+tms.NotifyChannel); err != nil {
		return unable
	}
	for ; ; _, err = conn.WaitForNotification(ctx) {
		select {
		case wake <- struct{}{}:
		default:
		}
		if err != nil {
			return lost
		}
	}
}
