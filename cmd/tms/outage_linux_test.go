package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tms/tms/internal/journal/dbtest"
)

// smallDisk mounts a file system of its own, which takes root, as CI is.
func smallDisk(t *testing.T, size string) string {
	if os.Getenv(dbtest.Variable) == "" {
		t.Skip(dbtest.Variable + " is not set, so this is not a machine to mount disks and start servers on")
	}
	dir, err := os.MkdirTemp("", "tms-disk") // not t.TempDir, whose parent only its owner may enter
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Remove(dir) })
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size="+size); err != nil {
		t.Skipf("cannot mount a disk: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

// survivesFullDisk fills the disk under a server, and then frees it and calls mend.
func survivesFullDisk(t *testing.T, l *ledger, p *process, disk string, mend func()) {
	l.write(p)
	ballast, err := os.Create(filepath.Join(disk, "ballast"))
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	var status int
	var text string
	eventually(t, "a write to fail", func() bool { status, text = l.write(p); return status != http.StatusOK })
	if t.Log(text); status != http.StatusServiceUnavailable {
		t.Errorf("a write to a full disk gives %d %s", status, text)
	}
	dump := p.get(t, "/v1/dump")
	if l.audit(t, dump); strings.Contains(dump, fmt.Sprintf("(part 0 %d ", l.next.Load())) {
		t.Error("the write that failed is believed")
	}
	if err := cmp.Or(ballast.Close(), os.Remove(ballast.Name())); err != nil {
		t.Fatal(err)
	}
	mend()
	eventually(t, "a write to succeed", func() bool { status, _ = l.write(p); return status == http.StatusOK })
}

func TestSQLiteOnAFullDisk(t *testing.T) {
	disk := smallDisk(t, "4m")
	db := filepath.Join(disk, "kb.db")
	var l ledger
	p := startServer(t, "--db", db)
	survivesFullDisk(t, &l, p, disk, func() {})
	want := p.get(t, "/v1/dump")
	p.kill()
	if l.audit(t, want); output(t, "", "dump", "--db", db) != want {
		t.Error("the database differs from what the server believed")
	}
}

// newCluster starts a PostgreSQL of the test's own, and returns its URL and its pg_ctl.
func newCluster(t *testing.T, dir string) (string, func(...string) error) {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	owner, err := user.Lookup("postgres")
	if len(programs) == 0 || err != nil {
		t.Skip("Debian's PostgreSQL is not installed")
	}
	uid, _ := strconv.ParseUint(owner.Uid, 10, 32)
	gid, _ := strconv.ParseUint(owner.Gid, 10, 32)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	control := func(args ...string) error {
		cmd := exec.Command(filepath.Join(programs[len(programs)-1], "pg_ctl"), append(args, "--silent", "--pgdata", "data")...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
		return cmd.Run()
	}
	if err := cmp.Or(control("init", "-o", "--username tms --auth trust --no-locale --no-sync"),
		control("start", "-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k %s", port, dir))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = control("stop", "--mode", "immediate") })
	return fmt.Sprintf("postgres://tms:hush-hush@127.0.0.1:%d/postgres?sslmode=disable", port), control
}

func TestPostgreSQLOutages(t *testing.T) {
	disk := smallDisk(t, "96m")
	db, control := newCluster(t, disk)
	ctl := func(args ...string) {
		if err := control(args...); err != nil {
			t.Fatalf("pg_ctl %s: %v", args, err)
		}
	}
	var l ledger
	writer, follower := startServer(t, "--db", db), startServer(t, "--db", db)
	for _, mode := range []string{"fast", "immediate"} {
		stop := l.keepWriting(4, func(int) *process { return writer })
		l.awaitMore(t, 20)
		ctl("restart", "--mode", mode)
		l.awaitMore(t, 20)
		stop()
	}

	ctl("stop")
	if status, text := l.write(writer); status != http.StatusServiceUnavailable || strings.Contains(text, "hush") {
		t.Errorf("with the database away, a write gives %d %s", status, text)
	}
	l.audit(t, writer.get(t, "/v1/dump"))
	health := func(want int) func() bool {
		return func() bool { status, _ := follower.ask(http.MethodGet, "/healthz", ""); return status == want }
	}
	eventually(t, "the follower to report the outage", health(http.StatusServiceUnavailable))
	ctl("restart")
	eventually(t, "the follower to recover", health(http.StatusOK))

	survivesFullDisk(t, &l, writer, disk, func() { ctl("restart", "--mode", "immediate") })
	want := output(t, "", "dump", "--db", db)
	l.audit(t, want)
	for _, p := range []*process{writer, follower} {
		eventually(t, "a server to agree with the database", func() bool { return p.get(t, "/v1/dump") == want })
	}
}

func TestSQLiteOnAReadOnlyDisk(t *testing.T) {
	disk := smallDisk(t, "4m")
	db := filepath.Join(disk, "kb.db")
	output(t, "(a)", "load", "-", "--db", db)
	if err := syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""); err != nil {
		t.Fatal(err)
	}
	if got := output(t, "", "dump", "--db", db); got != "in monotonic (a)\n" {
		t.Errorf("the dump is %q", got)
	}
	if got := runLine(t, "(b)", "load", "-", "--db", db); got.code != exitRefused {
		t.Errorf("a load gives %+v", got)
	}
}
