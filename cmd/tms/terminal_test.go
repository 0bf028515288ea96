//go:build unix

package main

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs a command line that writes to a terminal, and returns what the terminal gets.
func onTerminal(t *testing.T, stdin io.Reader, args ...string) *bufio.Reader {
	t.Helper()
	t.Setenv("TERM", "xterm")
	screen, tty, err := pty.Open()
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		run(t.Context(), args, stdin, tty, tty)
	}()
	t.Cleanup(func() {
		<-done
		tty.Close()
		screen.Close()
	})
	return bufio.NewReader(screen)
}

func TestColourHonoursNoColor(t *testing.T) {
	for noColor, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		line, err := onTerminal(t, strings.NewReader("(p 1)"), "explain", "-", "(p 1)").ReadString('\n')
		if coloured := strings.Contains(line, "\x1b[32m"); err != nil || coloured != want {
			t.Errorf("NO_COLOR=%q: %q, %v", noColor, line, err)
		}
	}
}

func TestProgressIsErasedBeforeResults(t *testing.T) {
	stdin, feed := io.Pipe()
	screen := onTerminal(t, stdin, "dump", "-")
	if progress, err := screen.ReadString('.'); err != nil || !strings.Contains(progress, "settling") {
		t.Fatalf("%q, %v", progress, err)
	}
	if _, err := io.WriteString(feed, "(p 1)"); err != nil {
		t.Fatal(err)
	}
	feed.Close()
	if line, err := screen.ReadString('\n'); err != nil || !strings.HasSuffix(line, "\r\x1b[K"+"in monotonic (p 1)\r\n") {
		t.Errorf("%q, %v", line, err)
	}
}
