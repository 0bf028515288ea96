//go:build unix

// Package daemon runs Debian's servers for the length of a test. Each listens only on a
// socket in a directory of its own. A test that needs one which is not installed is skipped.
package daemon

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Program returns the path of a program, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name) // the pattern is well formed
	for _, place := range append(postgres, name, "/usr/sbin/"+name) {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	t.Skip(name + " is not installed")
	return ""
}

// Dir returns a directory that the servers may write in. It is not t.TempDir, whose parent
// only its owner may enter, and whose name can be too long for a socket.
func Dir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "tms")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	if owner := unprivileged(t); owner != nil {
		must(t, os.Chown(dir, int(owner.Uid), int(owner.Gid)))
	}
	return dir
}

// unprivileged returns who runs the servers if the test is root's, as whom they refuse to run.
func unprivileged(t testing.TB) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	must(t, err)
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	must(t, errors.Join(uidErr, gidErr))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func command(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Program(t, program), args...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: unprivileged(t)}
	return cmd
}

// start runs a program with a file of settings as its last argument, and waits for its socket.
func start(t testing.TB, socket, settings, program string, args ...string) {
	t.Helper()
	dir := filepath.Dir(socket)
	path := filepath.Join(dir, program+".conf")
	must(t, os.WriteFile(path, []byte(settings), 0o644))
	log, err := os.Create(filepath.Join(dir, program+".log"))
	must(t, err)
	defer log.Close()
	cmd := command(t, dir, program, append(args, path)...)
	cmd.Stderr = log
	must(t, cmd.Start())
	running, ended := context.WithCancel(context.Background())
	go func() { _ = cmd.Wait(); ended() }()
	t.Cleanup(func() { _ = cmd.Process.Kill(); <-running.Done() })
	for ; running.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if conn, err := net.Dial("unix", socket); err == nil {
			must(t, conn.Close())
			return
		}
	}
	said, _ := os.ReadFile(log.Name())
	t.Fatalf("%s did not start: %s", program, said)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
