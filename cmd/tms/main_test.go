package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/front/terminal"
	"github.com/tms/tms/internal/lang/edn"
)

// An ending is all that a command line gave.
type ending struct {
	code           int
	stdout, stderr string
}

// runLine runs a command line in this process, with a cache of its own.
func runLine(t *testing.T, stdin string, args ...string) ending {
	t.Helper()
	cache := t.TempDir()
	for _, name := range cacheVariables {
		t.Setenv(name, cache)
	}
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return ending{code, stdout.String(), stderr.String()}
}

func caseFiles(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "..", "testdata", "cases", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases match %s: %v", pattern, err)
	}
	return paths
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func scratchFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCasesUnderEverySetting(t *testing.T) {
	for _, path := range caseFiles(t, "*.edn") {
		want, explained := contentOf(t, strings.TrimSuffix(path, ".edn")+".out"), runLine(t, "", "explain", path).stdout
		for _, flags := range [][]string{{"--threads=1"}, {"--threads=2"}, {"--threads=1", "--profile"}, {"--threads=2", "--profile"}} {
			got := runLine(t, "", append([]string{"dump", "--each", path}, flags...)...)
			if diff := cmp.Diff(want, got.stdout); diff != "" || got.code != exitDone {
				t.Errorf("dump %s %v: exit %d\n%s%s", path, flags, got.code, got.stderr, diff)
			}
			got = runLine(t, "", append([]string{"explain", path}, flags...)...)
			if diff := cmp.Diff(explained, got.stdout); diff != "" || got.code != exitDone {
				t.Errorf("explain %s %v: exit %d\n%s%s", path, flags, got.code, got.stderr, diff)
			}
		}
	}
}

func TestRefusedCases(t *testing.T) {
	causes := map[string]string{
		"concluded-declaration": "declaration", "cycle-through-a-defeat": "cycle", "duplicate-map-key": ":name",
		"guard-cycle": "cycle", "misspelt-wrapper": "set/default", "unbound-head": "?y", "unclosed": "closed", "variable-in-fact": "variable",
	}
	for _, path := range caseFiles(t, "refused/*.edn") {
		line := regexp.MustCompile(`line (\d+):`).FindStringSubmatch(contentOf(t, path))[1]
		got := runLine(t, "", "load", path)
		first, rest, _ := strings.Cut(got.stderr, "\n")
		message, placed := strings.CutPrefix(first, path+":"+line+":")
		cause := causes[strings.TrimSuffix(filepath.Base(path), ".edn")]
		if got.code != exitRefused || got.stdout != "" || !placed || cause == "" || !strings.Contains(message, cause) || !strings.HasPrefix(rest, "  "+line+" | (") {
			t.Errorf("%s: want line %s and %q, got %+v", path, line, cause, got)
		}
	}
}

func TestErrorsShowTheLineHoweverItCame(t *testing.T) {
	text := strings.Repeat(";"+strings.Repeat("é", 500)+"\n", 10_000) + "(p ?x)\n" // more than a stream keeps
	short := strings.Repeat("\n", 10_000) + "(p ?x)\n"
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(z, short); err != nil || z.Close() != nil {
		t.Fatal("cannot compress")
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(short)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"edn": text, "edn.gz": zipped.String(), "utf16.edn": wide,
		"crlf.edn": strings.ReplaceAll(text, "\n", "\r\n"), "cr.edn": strings.ReplaceAll(short, "\n", "\r"),
	} {
		format := "edn" + name[strings.Index(name, "edn")+3:]
		for _, got := range []ending{
			runLine(t, "", "load", scratchFile(t, "f."+name, content)), runLine(t, content, "load", "-", "--input-format", format),
		} {
			if !strings.HasSuffix(got.stderr, "\n  10001 | (p ?x)\n        |    ^\n") {
				t.Errorf("%s: %s", name, got.stderr)
			}
		}
	}
}

func TestOutputIsInertAndParses(t *testing.T) {
	const hostile = "\x1b[2J\u009b\u202e\x7f"
	facts := scratchFile(t, "f"+hostile+".edn", fmt.Sprintf(
		`(set/default (p "%s")) (not (p "%[1]s")) (q "%[1]s") (implies (and (q ?x) (< ?x 1)) (r ?x)) (retract (z "%[1]s"))`, hostile))
	table := "t=" + scratchFile(t, hostile+".csv", "a"+hostile+",b\n"+hostile+",1\n")
	lines := [][]string{
		{"load"}, {"dump"}, {"explain"}, {"explain", "(q ?x)"}, {"query", "(t ?a ?b)"}, {"ask", `(q "` + hostile + `")`},
		{"whatif", "--tell", `(q "x` + hostile + `")`}, {"load", hostile}, {"load", "--" + hostile}, {"query", "(" + hostile},
	}
	for _, line := range lines {
		formats := request.Formats()
		if kind := commands()[slices.Index(commandNames(), line[0])].asks; kind != nil {
			formats = kind.Formats
		}
		for _, format := range formats {
			got := runLine(t, "", append([]string{"--format", string(format), "--profile", line[0], facts, table}, line[1:]...)...)
			if all := got.stdout + got.stderr; strings.ContainsAny(all, "\x1b\u009b\u202e\x7f") || !strings.Contains(all, `\`) {
				t.Errorf("%q as %s: %q", line, format, all)
			}
			forms, err := edn.Parse(got.stdout, edn.Limits{})
			if got.code == exitDone && (format == "json" && !json.Valid([]byte(got.stdout)) || format == "edn" && (err != nil || len(forms) != 1)) {
				t.Errorf("%q is not %s: %v\n%s", line, format, err, got.stdout)
			}
		}
	}
}

func TestProfileRecordsEverySettle(t *testing.T) {
	const settles = 3000
	var report struct {
		Profile struct {
			Wall    int64 `json:"wall_ns"`
			Run     map[string]int64
			Settles []struct{ Total int64 }
		}
	}
	got := runLine(t, strings.Repeat("(p 1) (settle) (retract (p 1)) (settle)\n", settles/2), "load", "-", "--profile", "--format", "json")
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatal(err)
	}
	p, sum := report.Profile, int64(0)
	for _, nanos := range p.Run {
		sum += nanos
	}
	if len(p.Settles) != settles || sum != p.Wall || len(p.Run) != 7 {
		t.Errorf("%d settles; %v against %d", len(p.Settles), p.Run, p.Wall)
	}
}

// A stalled stream interrupts the command at its first use, and then blocks until the test ends.
type stalled struct {
	interrupt context.CancelCauseFunc
	end       <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.interrupt(terminal.ErrInterrupted)
	<-s.end
	return 0, io.ErrClosedPipe
}

func (s stalled) Write(p []byte) (int, error) { return s.Read(p) }

func TestInterruptEndsAStalledCommand(t *testing.T) {
	for _, path := range []string{"-", scratchFile(t, "f.edn", "(p 1)")} {
		ctx, cancel := context.WithCancelCause(t.Context())
		stream := stalled{cancel, t.Context().Done()}
		var stderr strings.Builder
		if code := run(ctx, []string{"dump", path}, stream, stream, &stderr); code != exitStopped || !strings.Contains(stderr.String(), "interrupted") {
			t.Errorf("%s: exit %d: %s", path, code, &stderr)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailedOutput(t *testing.T) {
	for err, want := range map[error]int{syscall.EPIPE: exitClosedPipe, syscall.ENOSPC: exitRefused} {
		var stderr strings.Builder
		code := run(t.Context(), []string{"dump", "-"}, strings.NewReader("(p 1)"), failingWriter{err}, &stderr)
		if quiet := stderr.Len() == 0; code != want || quiet != (want == exitClosedPipe) {
			t.Errorf("%v: exit %d: %s", err, code, &stderr)
		}
	}
}

func TestEveryCommandIsDocumented(t *testing.T) {
	manual := contentOf(t, filepath.Join("..", "..", "docs", "commands.md"))
	for _, cmd := range commands() {
		if got := runLine(t, "", cmd.name, "--help"); got.code != exitDone || !strings.Contains(got.stdout[strings.Index(got.stdout, "Examples:")+1:], "tms "+cmd.name) {
			t.Errorf("the help of %s has no example: %+v", cmd.name, got)
		}
		if !strings.Contains(manual, "`tms "+cmd.name) {
			t.Errorf("docs/commands.md lacks %s", cmd.name)
		}
	}
}
