package report_test

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/render"
	"github.com/tms/tms/internal/report"
)

// driver frames the page, uses it as a person would, and writes down what it sees.
//
//go:embed testdata/driver.html
var driver []byte

// browse returns the document at an address once its scripts have run.
func browse(t *testing.T, address string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + t.TempDir(), "--virtual-time-budget=20000", "--dump-dom", address,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	var log strings.Builder
	cmd := exec.CommandContext(ctx, chromium, args...)
	cmd.Stderr = &log
	document, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	return string(document)
}

func TestPageWorksFromAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	page := written(t, report.Page{Contents: must(report.Gather(t.Context(), load(t, birds).View, 5))})
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	document := browse(t, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
	for _, want := range []string{">This page holds 5 of 13 sentences,", `<g class="node contested"`} {
		if !strings.Contains(document, want) {
			t.Errorf("the document lacks %s", want)
		}
	}
}

// answering is as much of a server as the live box needs.
func answering(e *tms.Engine) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		var err error
		if body := r.FormValue("q"); body != "" {
			err = writeMatches(r.Context(), w, must(e.Find(r.Context(), body)))
		} else if answer, refused := e.ExplainMatches(r.Context(), r.FormValue("s"), explain.Options{}); refused == nil {
			err = render.Data(w, render.JSON, answer)
		} else {
			w.WriteHeader(http.StatusBadRequest)
			err = render.Data(w, render.JSON, map[string]string{"error": "refused: " + r.FormValue("s")})
		}
		if err != nil {
			panic(err)
		}
	}
}

func writeMatches(ctx context.Context, w http.ResponseWriter, answers *tms.Answers) error {
	out := bufio.NewWriter(w)
	return errors.Join(answers.Sort(ctx), render.Matches{Answers: answers}.Write(ctx, out, render.JSON), out.Flush())
}

func TestPageInABrowser(t *testing.T) {
	e := load(t, birds)
	page := written(t, report.Page{Title: markup, Contents: must(report.Gather(t.Context(), e.View, 100)), Profile: e.Profile(), Live: true})
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/", answering(e))
	for path, content := range map[string][]byte{"/{$}": page, "/driver": driver} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "%s", content) })
	}
	server := httptest.NewServer(mux)
	defer server.Close()

	document := browse(t, server.URL+"/driver")
	var got map[string][]string
	if seen := regexp.MustCompile(`<pre id="seen">(.*)</pre>`).FindStringSubmatch(document); seen == nil {
		t.Fatalf("the driver did not finish:\n%s", document)
	} else if err := json.Unmarshal([]byte(html.UnescapeString(seen[1])), &got); err != nil {
		t.Fatal(err, seen[1])
	}
	want := map[string][]string{
		"tiles":           {"12", "1", "0", "1", "0", "1"},
		"search":          {"(flies Opus)", "(flies Robin)", "(not (flies Opus))"},
		"filter":          {"(flies Opus)"},
		"graph":           {"(bird Opus)", "(flies Opus)", "(not (flies Opus))", "(penguin Opus)", "(penguin Opus)"},
		"overlaps":        {},
		"folded":          {"(bird Opus)", "(not (flies Opus))"},
		"unfolded":        {"(bird Opus)", "(penguin Opus)", "(not (flies Opus))", "(penguin Opus)"},
		"click on a box":  {"(bird Opus)"},
		"click on cause":  {"(/ 1 0)"},
		"markup":          {`(motto "` + markup + `")`},
		"elements":        {"SCRIPT", "SCRIPT"},
		"charts":          {"Cost centres", "Slowest rules", "Settles", "Largest relations"},
		"theme changes":   {"true"},
		"without a token": {"The server needs its token: type it above."},
		"explain":         {"(flies Rex)", "unsupported"},
		"query":           {"Robin", "9007199254740993", "believed"},
		"refusal":         {"refused: <b>&"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
