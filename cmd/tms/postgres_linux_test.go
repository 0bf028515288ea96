package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/daemon"
	"github.com/tms/tms/internal/testing/dbtest"
)

// A cluster is a PostgreSQL of the test's own, with a connection to it.
type cluster struct {
	*daemon.Postgres
	t    *testing.T
	pool *sql.DB
}

func newCluster(t *testing.T) cluster {
	p := daemon.NewPostgres(t, daemon.Dir(t))
	return cluster{p, t, dbtest.Pool(t, p.URL())}
}

func (c cluster) exec(statement string) {
	c.t.Helper()
	_, err := c.pool.ExecContext(c.t.Context(), statement)
	succeed(c.t, err)
}

func (c cluster) count(from string) (n int) {
	c.t.Helper()
	succeed(c.t, c.pool.QueryRowContext(c.t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// lock takes a lock, and holds it until release is called.
func (c cluster) lock(statement string) (release func()) {
	c.t.Helper()
	tx, err := c.pool.BeginTx(c.t.Context(), nil)
	succeed(c.t, err)
	_, err = tx.ExecContext(c.t.Context(), statement)
	succeed(c.t, err)
	return func() { succeed(c.t, tx.Rollback()) }
}

func (c cluster) awaitWaiter() {
	c.t.Helper()
	eventually(c.t, "a write to wait for the lock", func() bool { return c.count("pg_locks WHERE NOT granted") > 0 })
}

// suspend returns once a process has stopped. Its other threads run on until one has taken the signal.
func suspend(t *testing.T, p *os.Process) {
	t.Helper()
	succeed(t, p.Signal(syscall.SIGSTOP))
	var status syscall.WaitStatus
	eventually(t, "a process to stop", func() bool {
		_, err := syscall.Wait4(p.Pid, &status, syscall.WUNTRACED|syscall.WNOHANG, nil)
		succeed(t, err)
		return status.Stopped()
	})
}

// TestPostgreSQLAsItIsDeployed has one cluster for all its parts, to save time.
func TestPostgreSQLAsItIsDeployed(t *testing.T) {
	sample := func(name string) string { return contentOf(t, "../../testdata/format1/sources/"+name) }
	format1, format1Dump := sample("postgres.sql"), sample("dump.txt")
	t.Chdir(t.TempDir())
	c := newCluster(t)
	db := c.URL()
	c.exec("CREATE PUBLICATION everything FOR ALL TABLES") // under which a table with no key cannot be changed
	output(t, "(a)", "load", "-", "--db", db)

	t.Run("the addresses of libpq", func(t *testing.T) {
		t.Setenv("PGSERVICEFILE", scratchFile(t, "services", "[prod]\nhost="+c.Dir+"\nuser=tms\ndbname=postgres\nkeepalives=1\n"))
		nobody := t.TempDir()
		for _, address := range []string{
			"host=" + c.Dir + " dbname=postgres user=tms",
			" user = tms  host='" + nobody + "," + c.Dir + "' dbname=postgres target_session_attrs=read-write gssencmode=disable client_encoding=auto",
			"service=prod",
			"postgresql:///postgres?user=tms&host=" + c.Dir,
			"postgres://tms@" + url.PathEscape(nobody) + ":5433," + url.PathEscape(c.Dir) + ":5432/postgres",
		} {
			output(t, "(a)", "load", "-", "--db", address)
			requireDump(t, address, "(a)")
		}
		if files, _ := os.ReadDir("."); len(files) > 0 {
			t.Errorf("an address was taken for a file: %v", files)
		}
	})

	t.Run("announcements, from a database that is not in UTF-8", func(t *testing.T) {
		c.exec("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
		requireAnnouncement(t, "host="+c.Dir+" dbname=latin user=tms")
	})

	t.Run("a schema named after the role", func(t *testing.T) {
		c.exec("CREATE SCHEMA tms; CREATE SCHEMA tenant")
		output(t, "(b)", "load", "-", "--db", db)
		requireDump(t, db, "(a)", "(b)")
		if c.count("pg_tables WHERE schemaname = 'tms'") > 0 {
			t.Error("there is a second knowledge base")
		}
		tenant := db + "?search_path=tenant,public"
		output(t, "(c)", "load", "-", "--db", tenant)
		requireDump(t, tenant, "(c)")
	})

	t.Run("PgBouncer in transaction mode", func(t *testing.T) {
		pooled := c.PgBouncer(t, "tms")
		var l ledger
		servers := []*process{startServer(t, "--db", pooled), startServer(t, "--db", pooled)}
		var all sync.WaitGroup
		for client := range 4 {
			all.Go(func() {
				for range 10 {
					if status, text := l.write(servers[client%2]); status != http.StatusOK {
						t.Errorf("a write gives %d %s", status, text)
					}
				}
			})
		}
		all.Wait()
		path := scratchFile(t, "facts.edn", "(p 1) (p 2) (p 3)")
		output(t, "", "load", path, "--db", pooled)
		saveText(t, path, "(p 1) (p 2) (p 4)")
		output(t, "", "load", path, "--db", pooled)
		want := output(t, "", "dump", "--db", pooled)
		l.audit(t, want)
		for _, p := range servers {
			eventually(t, "a server to follow", func() bool { return p.get(t, "/v1/dump") == want })
		}
	})

	t.Run("a migration and the history, through PgBouncer", func(t *testing.T) {
		c.exec("CREATE SCHEMA old; CREATE ROLE heir SUPERUSER LOGIN; ALTER ROLE heir SET search_path = \"$user\", old; CREATE SCHEMA heir")
		c.exec("BEGIN; SET LOCAL search_path = old;" + format1 + "; COMMIT")
		pooled := c.PgBouncer(t, "heir")
		do := func(stdin string, args ...string) string { return output(t, stdin, append(args, "--db", pooled)...) }
		do("(newcomer 1)", "load", "-", "--source", "feed")
		do("", "forget", "feed")
		if got := do("", "query", "(newcomer ?n)", "--at", "6"); got != "?n 1\n" {
			t.Errorf("the past is %q", got)
		}
		if got := do("", "log", "(newcomer 1)"); strings.Count(got, "feed") < 2 {
			t.Errorf("the log is %s", got)
		}
		do("", "prune", "--before", "now")
		if do("", "dump") != format1Dump || c.count("pg_tables WHERE schemaname = 'heir'") > 0 {
			t.Error("the knowledge base has changed, or has tables in the role's schema")
		}
	})

	t.Run("a standby", func(t *testing.T) {
		c.BecomeStandby()
		p := startServer(t, "--db", db)
		time.Sleep(time.Second)
		if log := c.Log(); strings.Contains(log, "LISTEN") || strings.Count(log[strings.LastIndex(log, "entering standby mode"):], "connection authorized") > 4 {
			t.Errorf("the server keeps connecting:\n%s", log)
		}
		if status, text := p.ask(http.MethodPost, "/v1/transact", "(z)"); status != http.StatusServiceUnavailable || !strings.Contains(text, "read-only") {
			t.Errorf("a write gives %d %s", status, text)
		}
		p.awaitHealth(t, http.StatusOK)
	})
}

func TestAFrozenPostgreSQL(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	output(t, "(a)", "load", "-", "--db", c.URL())
	p := startServer(t, "--db", c.URL(), "--timeout", "6s")

	// The first write is caught between its settle and its commit.
	release, first := c.lock("LOCK tms_history IN SHARE MODE"), make(chan string, 1)
	go func() { first <- fmt.Sprint(p.ask(http.MethodPost, "/v1/transact", "(b)")) }()
	c.awaitWaiter()
	thaw := c.Freeze()
	if dump := p.get(t, "/v1/dump"); dump != "in monotonic (a)\n" {
		t.Errorf("during the commit, the dump is %q", dump)
	}
	if status, text := p.ask(http.MethodPost, "/v1/transact", "(c)"); status != http.StatusServiceUnavailable || !strings.Contains(text, "does not answer, so nothing was changed") {
		t.Errorf("a write gives %d %s", status, text)
	}
	p.awaitHealth(t, http.StatusServiceUnavailable)
	if metrics := p.get(t, "/metrics"); !strings.Contains(metrics, "\ntms_up_to_date 0\n") {
		t.Errorf("the metrics are %s", metrics)
	}

	thaw()
	release()
	if answer := <-first; !strings.HasPrefix(answer, `200{"transaction":2,"changes":[{"sentence":"(b)"`) {
		t.Errorf("the first write gives %s", answer)
	}
	if dump := p.get(t, "/v1/dump"); dump != "in monotonic (a)\nin monotonic (b)\n" {
		t.Errorf("afterwards the dump is %q", dump)
	}
	requireDump(t, c.URL(), "(a)", "(b)")
	p.awaitHealth(t, http.StatusOK)
}

// One writer is suspended, and another, of another knowledge base, settles for even longer.
func TestOnlyAWriterThatIsRunningKeepsTheLock(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.exec("CREATE SCHEMA slow")
	output(t, "(a)", "load", "-", "--db", c.URL())

	slow := c.URL() + "?search_path=slow&idle_in_transaction_session_timeout=1s"
	settling, resume, settled := make(chan bool), make(chan bool), make(chan error, 1)
	e, err := tms.Open(t.Context(), tms.PostgreSQL(dbtest.Pool(t, slow)), tms.Options{Funcs: map[string]tms.Func{
		"ponder": func(...tms.Value) (tms.Value, error) { close(settling); return tms.Bool(<-resume), nil },
	}})
	succeed(t, err)
	_, err = e.Apply(t.Context(), tms.Tell("(implies (and (p ?x) (ponder ?x)) (q ?x))"))
	succeed(t, err)
	other, err := tms.Open(t.Context(), tms.PostgreSQL(dbtest.Pool(t, slow)), tms.Options{Funcs: map[string]tms.Func{
		"ponder": func(...tms.Value) (tms.Value, error) { return tms.Bool(true), nil },
	}})
	succeed(t, err)
	_, err = other.Apply(t.Context(), tms.Tell("(p 1)"))
	succeed(t, err)
	go func() { // its settle is of what it must catch up with
		_, err := e.Apply(t.Context(), tms.Tell("(r)"))
		settled <- err
	}()
	<-settling

	release := c.lock("SELECT FROM tms_head FOR UPDATE")
	suspended, said := tmsCommand("load", scratchFile(t, "b.edn", "(b)"), "--db", c.URL()), new(strings.Builder)
	suspended.Stderr = said
	succeed(t, suspended.Start())
	defer (&process{Cmd: suspended}).kill()
	c.awaitWaiter()
	suspend(t, suspended.Process)
	release()
	eventually(t, "the suspended load to get the lock", func() bool { return c.count("(SELECT FROM tms_head FOR UPDATE SKIP LOCKED) AS free") == 0 })
	output(t, "(c)", "load", "-", "--db", c.URL())
	succeed(t, suspended.Process.Signal(syscall.SIGCONT))
	if suspended.Wait() == nil || !strings.Contains(said.String(), "was suspended") {
		t.Errorf("the suspended load says %q", said)
	}
	requireDump(t, c.URL(), "(a)", "(c)")

	resume <- true
	succeed(t, <-settled)
}
