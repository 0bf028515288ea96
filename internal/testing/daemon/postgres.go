//go:build unix

package daemon

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A Postgres is a cluster of one test's own. Its superuser is tms, with any password.
type Postgres struct {
	Dir string // has the socket
	t   testing.TB
}

// NewPostgres makes a cluster in a directory that it may write in, and starts it.
func NewPostgres(t testing.TB, dir string) *Postgres {
	t.Helper()
	p := &Postgres{dir, t}
	p.Control("init", "-o", "--username tms --auth trust --no-locale --no-sync --wal-segsize 1")
	p.Control("start", "-o", "-c listen_addresses= -c log_connections=on -k "+dir)
	t.Cleanup(func() { _ = p.control("stop", "--mode", "immediate") }) // it may have stopped
	return p
}

// URL returns the address of the database postgres.
func (p *Postgres) URL() string {
	return "postgres://tms:hush-hush@" + url.PathEscape(p.Dir) + "/postgres"
}

// Control runs pg_ctl.
func (p *Postgres) Control(args ...string) {
	p.t.Helper()
	must(p.t, p.control(args...))
}

func (p *Postgres) control(args ...string) error {
	p.t.Helper()
	if said, err := command(p.t, p.Dir, "pg_ctl", append(args, "--silent", "--pgdata", "data", "--log", "log")...).CombinedOutput(); err != nil {
		return fmt.Errorf("pg_ctl %s: %w: %s", args, err, said)
	}
	return nil
}

// Log returns all that the cluster has logged.
func (p *Postgres) Log() string { return p.read(filepath.Join(p.Dir, "log")) }

func (p *Postgres) read(path string) string {
	text, err := os.ReadFile(path)
	must(p.t, err)
	return string(text)
}

// BecomeStandby restarts the cluster as a standby, with no primary to follow.
func (p *Postgres) BecomeStandby() {
	must(p.t, os.WriteFile(filepath.Join(p.Dir, "data", "standby.signal"), nil, 0o644))
	p.Control("restart")
}

// Freeze suspends every process of the cluster until thaw is called, or the test ends. It needs Linux.
func (p *Postgres) Freeze() (thaw func()) {
	postmaster, _, _ := strings.Cut(p.read(filepath.Join(p.Dir, "data", "postmaster.pid")), "\n")
	signal := func(s syscall.Signal, pids ...string) {
		for _, text := range pids {
			pid, err := strconv.Atoi(text)
			must(p.t, err)
			_ = syscall.Kill(pid, s) // it may have ended
		}
	}
	signal(syscall.SIGSTOP, postmaster)
	frozen := []string{postmaster}
	thaw = func() { signal(syscall.SIGCONT, frozen...); frozen = nil }
	p.t.Cleanup(thaw)
	frozen = append(frozen, strings.Fields(p.read(fmt.Sprintf("/proc/%s/task/%[1]s/children", postmaster)))...)
	signal(syscall.SIGSTOP, frozen...)
	return thaw
}

// PgBouncer starts a pooler in transaction mode in front of the cluster, and returns its
// address. It gives each transaction the connection that has been idle longest, of two.
func (p *Postgres) PgBouncer(t testing.TB, role string) string {
	t.Helper()
	dir := Dir(t)
	start(t, filepath.Join(dir, ".s.PGSQL.6432"), fmt.Sprintf(`
[databases]
postgres = host=%s user=%s
[pgbouncer]
unix_socket_dir = %s
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
`, p.Dir, role, dir), "pgbouncer")
	return "host=" + dir + " port=6432 dbname=postgres user=" + role
}
