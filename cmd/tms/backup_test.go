//go:build unix

package main

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/testing/dbtest"
)

// backedUp makes kb.db, which has (a) and (b), and backup.db, from before (b).
func backedUp(t *testing.T) {
	t.Chdir(t.TempDir())
	output(t, "(a)", "load", "-", "--db", "kb.db")
	output(t, "", "backup", "--db", "kb.db", "backup.db")
	output(t, "(b)", "load", "-", "--db", "kb.db")
	succeed(t, os.Chtimes("kb.db", time.Time{}, time.Unix(1e9, 0))) // so that a change shows, however coarse the clock
}

func (p *process) tell(t *testing.T, forms string) {
	t.Helper()
	if status, text := p.ask(http.MethodPost, "/v1/transact", forms); status != http.StatusOK {
		t.Fatalf("%s gives %d %s", forms, status, text)
	}
}

func requireDump(t *testing.T, db string, sentences ...string) {
	t.Helper()
	want := "in monotonic " + strings.Join(sentences, "\nin monotonic ") + "\n"
	if got := output(t, "", "dump", "--db", db); got != want {
		t.Errorf("%s has\n%swant\n%s", db, got, want)
	}
}

func TestAServerNoticesWhatIsDoneToItsFile(t *testing.T) {
	for name, c := range map[string]struct {
		do    func(t *testing.T) error
		then  func(t *testing.T)
		cause string
	}{
		"deleted": {
			func(*testing.T) error { return os.Remove("kb.db") },
			func(t *testing.T) { output(t, "(z)", "load", "-", "--db", "kb.db"); requireDump(t, "kb.db", "(z)") },
			"deleted or replaced",
		},
		"renamed": {
			func(*testing.T) error { return os.Rename("kb.db", "moved.db") },
			func(t *testing.T) { requireDump(t, "moved.db", "(a)", "(b)", "(c)") },
			"deleted or replaced",
		},
		"replaced": {
			func(*testing.T) error { return os.Rename("backup.db", "kb.db") },
			func(t *testing.T) { requireDump(t, "kb.db", "(a)") },
			"deleted or replaced",
		},
		"its log deleted": {
			func(*testing.T) error { return os.Remove("kb.db-wal") },
			func(t *testing.T) { requireDump(t, "kb.db", "(a)", "(b)", "(c)") },
			"deleted or replaced",
		},
		"overwritten": {
			func(t *testing.T) error { return os.WriteFile("kb.db", []byte(contentOf(t, "backup.db")), 0o600) },
			func(t *testing.T) {
				output(t, "", "restore", "--db", "kb.db", "backup.db")
				requireDump(t, "kb.db", "(a)")
			},
			"wrote over",
		},
	} {
		t.Run(name, func(t *testing.T) {
			backedUp(t)
			p := startServer(t, "--db", "kb.db")
			p.tell(t, "(c)")
			succeed(t, c.do(t))
			if status, text := p.ask(http.MethodPost, "/v1/transact", "(d)"); status != http.StatusServiceUnavailable || !strings.Contains(text, c.cause) {
				t.Errorf("a write gives %d %s", status, text)
			}
			p.awaitHealth(t, http.StatusServiceUnavailable)
			if dump := p.get(t, "/v1/dump"); strings.Count(dump, "\n") != 3 {
				t.Errorf("the dump is %q", dump)
			}
			succeed(t, p.Process.Signal(syscall.SIGTERM))
			_ = p.Wait() // it may die of the pipe that nobody reads
			c.then(t)
		})
	}
}

func TestCheckpointsAreNotTakenForOverwriting(t *testing.T) {
	backedUp(t)
	var l ledger
	servers := []*process{startServer(t, "--db", "kb.db"), startServer(t, "--db", "kb.db")}
	pool := dbtest.Pool(t, "kb.db")
	for i := range 60 {
		if status, text := l.write(servers[i%2]); status != http.StatusOK {
			t.Fatalf("a write gives %d %s", status, text)
		}
		if mode := []string{"PASSIVE", "FULL", "RESTART", "TRUNCATE", ""}[i%5]; mode != "" {
			_, err := pool.ExecContext(t.Context(), "PRAGMA busy_timeout = 10000; PRAGMA wal_checkpoint("+mode+")")
			succeed(t, err)
		}
	}
}

func TestRestoringAfterAKill(t *testing.T) {
	backedUp(t)
	p := startServer(t, "--db", "kb.db")
	p.tell(t, "(c)")
	output(t, "", "backup", "--db", "kb.db", "live.db")
	requireMode(t, "live.db", 0o600)
	p.kill()
	succeed(t, os.WriteFile("kb.db", []byte(contentOf(t, "backup.db")), 0o600))
	if got := runLine(t, "", "dump", "--db", "kb.db"); got.code != exitRefused || !strings.Contains(got.stderr, "kb.db-wal is of a database that this file has replaced") {
		t.Errorf("a copy beside a stale log gives %+v", got)
	}
	output(t, "", "restore", "--db", "kb.db", "backup.db")
	requireDump(t, "kb.db", "(a)")
	requireDump(t, "live.db", "(a)", "(b)", "(c)")
}

func TestAServerFollowsARestore(t *testing.T) {
	backedUp(t)
	p := startServer(t, "--db", "kb.db")
	p.tell(t, "(c)")
	if got := output(t, "", "restore", "--db", "kb.db", "backup.db", "--format", "json"); got != `{"backup":"backup.db","transaction":1}`+"\n" {
		t.Errorf("restore prints %s", got)
	}
	eventually(t, "the server to follow", func() bool { return p.get(t, "/v1/dump") == "in monotonic (a)\n" })
	p.tell(t, "(d)")
	p.kill()
	requireDump(t, "kb.db", "(a)", "(d)")
}

func TestRestoringWhatIsMissingOrDamaged(t *testing.T) {
	backedUp(t)
	good := contentOf(t, "kb.db")
	saveText(t, "cut.db", good[:len(good)/2])
	saveText(t, "altered.db", strings.ReplaceAll(good, "(a)", "(x)"))
	for _, path := range []string{"cut.db", "altered.db"} {
		for _, args := range [][]string{{"backup", "--db", path, "new.db"}, {"restore", "--db", "kb.db", path}} {
			if got := runLine(t, "", args...); got.code != exitRefused || !strings.Contains(got.stderr, "damaged") || files.Exists("new.db") {
				t.Errorf("%s gives %+v", args, got)
			}
		}
	}
	requireDump(t, "kb.db", "(a)", "(b)")
	for _, path := range []string{"cut.db", "altered.db", "missing.db"} {
		output(t, "", "restore", "--db", path, "backup.db")
		requireDump(t, path, "(a)")
		requireMode(t, path, 0o600)
	}
}

func TestBackupAndRestoreOverwriteNothingElse(t *testing.T) {
	backedUp(t)
	saveText(t, "notes.txt", strings.Repeat("notes\n", 200))
	pool := dbtest.Pool(t, "other.db")
	_, err := pool.ExecContext(t.Context(), "CREATE TABLE bookmarks (url)")
	succeed(t, errors.Join(err, pool.Close()))
	files := func() (all []string) {
		entries, _ := os.ReadDir(".")
		for _, entry := range entries {
			all = append(all, entry.Name(), contentOf(t, entry.Name()))
		}
		return all
	}
	before := files()
	for args, want := range map[string]string{
		"backup --db kb.db backup.db":           "exists",
		"backup --db other.db new.db":           "another program",
		"backup --db kb.db":                     "needs --db and a FILE",
		"backup --db service=prod new.db":       "pg_dump",
		"restore --db notes.txt backup.db":      "not a database",
		"restore --db other.db backup.db":       "another program",
		"restore --db kb.db notes.txt":          "not a database",
		"restore --db kb.db ./kb.db":            "the database itself",
		"restore --db new.db no-such-backup.db": "no such backup",
	} {
		if got := runLine(t, "", strings.Fields(args)...); got.code != exitRefused || !strings.Contains(got.stderr, want) || !slices.Equal(files(), before) {
			t.Errorf("%s gives %+v, or changes a file", args, got)
		}
	}
}
