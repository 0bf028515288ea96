//go:build unix

package main

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/tms/tms/internal/front/files"
)

func requireMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	if succeed(t, err); info.Mode().Perm() != want {
		t.Errorf("%s has the mode %o, not %o", path, info.Mode().Perm(), want)
	}
}

func TestAServerMakesItsOwnToken(t *testing.T) {
	cmd, cache := serveCommandLine("--db", filepath.Join(t.TempDir(), "kb.db")), t.TempDir()
	for _, name := range cacheVariables {
		cmd.Env = append(cmd.Env, name+"="+cache)
	}
	p := startProcess(t, cmd)
	said := regexp.MustCompile(`the token in (.*)\n.*the page is at (.*)\n`).FindStringSubmatch(p.said)
	if said == nil || said[2] != p.url+"/#token="+p.token || contentOf(t, said[1]) != p.token+"\n" || len(p.token) < 26 {
		t.Fatalf("the server said %s", p.said)
	}
	requireMode(t, said[1], 0o600)
	requireMode(t, filepath.Dir(said[1]), 0o700)

	stranger := &process{url: p.url, token: startServer(t).token}
	for method, path := range map[string]string{http.MethodGet: "/v1/dump", http.MethodPost: "/v1/transact"} {
		if status, text := stranger.ask(method, path, "(a)"); status != http.StatusUnauthorized {
			t.Errorf("with another server's token, %s gives %d %s", path, status, text)
		}
	}
	if dump := p.get(t, "/v1/dump"); dump != "" {
		t.Errorf("the dump is %q", dump)
	}
	succeed(t, p.Process.Signal(syscall.SIGTERM))
	if succeed(t, p.Wait()); files.Exists(said[1]) {
		t.Error("the token outlives its server")
	}
}

func TestATokenThatIsGivenIsNeverPrinted(t *testing.T) {
	p := startServer(t, "--token-file", scratchFile(t, "token", "sesame"))
	p.token = "sesame"
	if p.get(t, "/v1/dump"); strings.Contains(p.said, "token") || strings.Contains(p.said, "sesame") {
		t.Errorf("the server said %s", p.said)
	}
}

func TestRunningWithoutATokenTakesAFlag(t *testing.T) {
	p := startServer(t, "--no-token")
	if p.get(t, "/v1/dump"); p.token != "" {
		t.Errorf("the server said %s", p.said)
	}
	for args, want := range map[string]string{"--listen :0": "needs a token", "--token sesame": "keep one"} {
		if got := runLine(t, "", strings.Fields("serve --no-token "+args)...); got.code != exitRefused || !strings.Contains(got.stderr, want) {
			t.Errorf("%s gives %+v", args, got)
		}
	}
}

func TestWhereATokenComesFrom(t *testing.T) {
	t.Setenv(tokenVariable, "from-variable")
	for f, want := range map[tokenFlags]string{
		{}:                  "from-variable",
		{none: true}:        "",
		{text: "from-flag"}: "from-flag",
		{file: scratchFile(t, "token", "\ufefffrom-file\r\n")}: "from-file",
	} {
		if got, err := f.given(); err != nil || got != want {
			t.Errorf("%+v gives %q, %v", f, got, err)
		}
	}
}
