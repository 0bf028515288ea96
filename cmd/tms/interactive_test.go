//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A screen is the command, running on a pseudo-terminal in the test's directory.
type screen struct {
	t       *testing.T
	cmd     *exec.Cmd
	tty     *os.File
	output  chan []byte
	pending []byte // not yet passed by expect
}

// inScratch moves the test to a new directory with its own cache, and writes files there.
func inScratch(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": filepath.Join(home, "cache"), "TERM": "xterm", "NO_COLOR": "1", "GORACE": "atexit_sleep_ms=0"} {
		t.Setenv(name, value)
	}
	for name, text := range files {
		saveText(t, name, text)
	}
}

func saveText(t *testing.T, name, text string) {
	t.Helper()
	succeed(t, os.WriteFile(name, []byte(text), 0o600))
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onScreen(t *testing.T, args ...string) *screen {
	t.Helper()
	s := &screen{t: t, cmd: exec.CommandContext(t.Context(), "tms", args...), output: make(chan []byte, 1<<12)}
	var err error
	s.tty, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 24, Cols: 80})
	succeed(t, err)
	t.Cleanup(func() { _, _ = s.cmd.Wait(), s.tty.Close() }) // the end of the context has killed it
	go func() {
		defer close(s.output)
		for {
			buffer := make([]byte, 1<<12)
			n, err := s.tty.Read(buffer)
			if s.output <- buffer[:n]; err != nil {
				return
			}
		}
	}()
	return s
}

var cursorMoves = regexp.MustCompile("\x1b\\[[0-9]*[A-Z]|\r")

// expect waits for each text in turn, and returns all that came up to the last.
func (s *screen) expect(texts ...string) (seen string) {
	s.t.Helper()
	hung := time.After(time.Minute)
	for len(texts) > 0 {
		s.pending = cursorMoves.ReplaceAll(s.pending, nil)
		if before, after, found := bytes.Cut(s.pending, []byte(texts[0])); found {
			seen, s.pending, texts = seen+string(before)+texts[0], after, texts[1:]
			continue
		}
		select {
		case more, open := <-s.output:
			if s.pending = append(s.pending, more...); open {
				continue
			}
		case <-hung:
		}
		s.t.Fatalf("%q never came after:\n%s%s", texts[0], seen, s.pending)
	}
	return seen
}

func (s *screen) press(keys string) {
	s.t.Helper()
	_, err := s.tty.WriteString(keys)
	succeed(s.t, err)
}

// enter types a line at the REPL, and waits for each text and then for the next prompt.
func (s *screen) enter(keys string, texts ...string) string {
	s.t.Helper()
	s.press(keys + "\r")
	return s.expect(append(texts, "tms> ")...)
}

func (s *screen) exits(code int) {
	s.t.Helper()
	for more := range s.output {
		s.pending = append(s.pending, more...)
	}
	if _ = s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%v, and not exit code %d, after:\n%s", s.cmd.ProcessState, code, s.pending)
	}
}

// piped runs the command with no terminal, and returns both of its outputs together.
func piped(t *testing.T, stdin string, args ...string) (string, int) {
	t.Helper()
	var out strings.Builder
	cmd := exec.CommandContext(t.Context(), "tms", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &out
	succeed(t, cmd.Start())
	_ = cmd.Wait() // the exit code says more
	return out.String(), cmd.ProcessState.ExitCode()
}

const birdsText = `(genl penguin bird)
(set/default (implies (bird ?x) (flies ?x)))
(implies (penguin ?x) (not (flies ?x)))
(bird Robin)
(penguin Opus)
`
