//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/tms/tms/internal/front/terminal"
)

const (
	keyUp, keyLeft               = "\x1b[A", "\x1b[D"
	keyCtrlC, keyCtrlD, keyCtrlR = "\x03", "\x04", "\x12"
)

func atPrompt(t *testing.T, args ...string) *screen {
	t.Helper()
	s := onScreen(t, append([]string{"repl"}, args...)...)
	s.expect("Ctrl-D to leave.\n", "tms> ")
	return s
}

func TestReplOnAPipe(t *testing.T) {
	inScratch(t, map[string]string{"birds.edn": birdsText, "age.csv": "name,years\nOpus,7\n"})
	got, code := piped(t, "\ufeff"+strings.ReplaceAll(`; a script as Windows saves it
(penguin
   Robin) ; so it does not fly
undo
retract (bird Robin)
tell (set/priority 5 (flies Dodo)) (set/priority 5 (not (flies Dodo)))
ask (flies Dodo)
why (flies Dodo) --format dot --help
undo
load age.csv
query (age ?name ?years) (> ?years 5)
whatif retract (penguin Opus) --limit 1
save all.edn
quit
(never Read)
`, "\n", "\r\n"), "repl", "birds.edn")
	for _, want := range []string{
		"- (flies Robin)  ; defeated\n+ (not (flies Robin))\n+ (penguin Robin)\nundid (penguin Robin)\n+ (flies Robin)  ; default\n",
		"+ (not (flies Dodo))  ; contested\n6 beliefs, 1 defeated, 1 dilemma, 0 conflicts, 0 failures\ncontested\n", "--depth N",
		"age.csv: 1 row of age; header on line 1: name, years\n+ (age \"Opus\" 7)\n?name \"Opus\"  ?years 7\n3 lost\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q", want)
		}
	}
	if t.Failed() || code != exitDone || strings.Contains(got, "tms>") || !strings.HasSuffix(got, "saved to all.edn\n") {
		t.Fatalf("exit code %d after:\n%s", code, got)
	}
	if got, _ := piped(t, "", "query", "all.edn", "(and (bird ?x) (age _ 7))"); got != "?x Opus\n" {
		t.Errorf("what was saved gives %q", got)
	}
}

func TestReplOnAPipeStopsAtAnError(t *testing.T) {
	inScratch(t, map[string]string{"birds.edn": birdsText})
	for entry, want := range map[string]string{
		"retract (?p Robin)": "repl#2:1:10: ",
		"(bird":              "never closed",
		"(bird]":             "does not close",
		"qeury (bird ?x)":    "did you mean query?",
		"bird Robin":         "in brackets",
		"query bird":         "write: query BODY",
		"ask (a) (b)":        "write: ask SENTENCE",
		"why --al":           "help why lists the flags",
		"retract":            "write: retract FORM",
		"undo":               "nothing to undo",
		"load brids.edn":     "did you mean birds.edn?",
		"load -":             "name a file",
		"save birds.edn":     "writes only a new file",
	} {
		got, code := piped(t, "\n"+entry+"\n(never Read)\n", "repl", "birds.edn")
		if code != exitRefused || !strings.Contains(got, want) || strings.Contains(got, "+ (never") {
			t.Errorf("%s: exit code %d, and %q for %q", entry, code, got, want)
		}
	}
}

func TestReplLeavesADatabaseAsItIs(t *testing.T) {
	inScratch(t, map[string]string{"birds.edn": birdsText})
	piped(t, "", "load", "birds.edn", "--db", "kb.db")
	s := onScreen(t, "repl", "--db", "kb.db")
	s.expect("not stored", "tms> ")
	s.enter("retract (bird Robin)", "- (flies Robin)")
	s.press(keyCtrlD)
	s.exits(exitDone)
	if got, _ := piped(t, "", "ask", "--db", "kb.db", "(flies Robin)"); got != "believed\n" {
		t.Errorf("the database says %q", got)
	}
}

func TestReplEditsLines(t *testing.T) {
	inScratch(t, map[string]string{"birds.edn": birdsText, "more.edn": "(bird Wren)"})
	s := atPrompt(t, "birds.edn")
	s.enter("que\t(fl\t?x)", "?x Robin\n")
	s.enter("loa\tmo\t", "+ (flies Wren)")
	s.enter(`(名前 "日本語")`+keyLeft+keyLeft+keyLeft+"の", `+ (名前 "日本の語")`)
	s.enter("(implies\t(bird ?x) ; pasted, with tabs\r\t(says ?x \"a\tb\r\"))", "...> ", `+ (says Wren "a\tb\n")`)
	s.enter("undo", "- (says Wren")
	s.enter(keyUp+keyUp, `+ (says Wren "a\tb\n")`)
	s.enter(keyCtrlR+"?x)", "no belief changed")

	succeed(t, pty.Setsize(s.tty, &pty.Winsize{Rows: 24, Cols: 30}))
	long := "(long " + strings.Repeat("x", 300) + ")"
	s.enter(long, "+ "+long)

	s.enter("(bird ?x)", "repl#", "put query before it")
	s.enter("(help)", "that told a fact")
	s.enter("help", "whatif [retract]")
	s.enter("status", "3  (bird _)")
	s.enter("profile", "1 settle", "(help)")
	var many strings.Builder
	for i := range terminal.ShownChanges {
		fmt.Fprintf(&many, "(bird b%d)", i)
	}
	s.enter(many.String(), "… and 40 more")
	s.enter("changes", "+ (bird b9)", "+ (flies b9)")
	s.press(keyCtrlD)
	s.exits(exitDone)
}

func TestReplKeepsAPrivateHistory(t *testing.T) {
	inScratch(t, nil)
	for _, flags := range [][]string{nil, {"--no-history"}} {
		s := atPrompt(t, flags...)
		s.enter(fmt.Sprintf("(flags\r%d)", len(flags)), "+ (flags")
		s.press(keyCtrlD)
		s.exits(exitDone)
	}
	atPrompt(t).enter(keyUp, "+ (flags 0)")
	cache, err := os.UserCacheDir()
	succeed(t, err)
	if info, err := os.Stat(filepath.Join(cache, "tms", "history")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the history is %v, %v", info, err)
	}
}

func TestReplOutlivesCtrlC(t *testing.T) {
	for _, terminal := range []string{"xterm", "dumb"} {
		t.Run(terminal, func(t *testing.T) {
			inScratch(t, nil)
			t.Setenv("TERM", terminal)
			s := atPrompt(t)
			s.press("(half\r")
			s.expect("...> ")
			s.press("typed")
			s.expect("typed")
			s.press(keyCtrlC)
			s.expect("\ntms> ")
			s.enter("(kept)", "+ (kept)")

			// The load waits on a pipe, and opening the other end shows that it has begun.
			succeed(t, syscall.Mkfifo("slow.edn", 0o600))
			s.press("load slow.edn\r")
			pipe, err := os.OpenFile("slow.edn", os.O_WRONLY, 0)
			succeed(t, err)
			defer pipe.Close()
			_, err = pipe.WriteString("(dropped)\n")
			succeed(t, err)
			s.press(keyCtrlC)
			s.expect("interrupted", "tms> ")
			s.enter("dump", "\nin monotonic (kept)\n")

			succeed(t, s.cmd.Process.Signal(syscall.SIGTERM))
			s.exits(exitStopped)
		})
	}
}

func TestReplOutlivesALimit(t *testing.T) {
	inScratch(t, nil)
	s := atPrompt(t, "--max-steps", "100")
	s.enter("(n 0) (implies (and (n ?x) (evaluate ?y (+ ?x 1))) (n ?y))", "--max-steps")
	s.enter("ask (n 0)", "unsupported")
}

func TestReplNamesItsContextInThePrompt(t *testing.T) {
	inScratch(t, map[string]string{"a.edn": "(p 1) (set/in canary (p 2))"})
	s := onScreen(t, "repl", "a.edn", "--in", "canary")
	s.expect("2 beliefs", "tms canary> ")
	s.press("(set/without (p 1))\r")
	s.expect("- (p 1)\n", "tms canary> ")
	s.press("in root\r")
	s.expect("tms> ")
	s.press("diff root can\t\r")
	s.expect("1 gained\n  + (p 2)", "1 lost\n  - (p 1)")
}
