package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tms/tms/internal/testing/daemon"
	"github.com/tms/tms/internal/testing/dbtest"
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

func TestPostgreSQLOutages(t *testing.T) {
	disk := smallDisk(t, "96m")
	cluster := daemon.NewPostgres(t, disk)
	db, ctl := cluster.URL(), cluster.Control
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
	follower.awaitHealth(t, http.StatusServiceUnavailable)
	ctl("restart")
	follower.awaitHealth(t, http.StatusOK)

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
