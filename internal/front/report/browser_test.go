package report_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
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
	"github.com/tms/tms/internal/front/report"
	"github.com/tms/tms/internal/front/server"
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

// served returns the address of a server that wants a token, behind a proxy that adds the
// driver and lets it frame the page.
func served(t *testing.T, e *tms.Engine) string {
	listener, ended := must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	go func() {
		ended <- server.Serve(t.Context(), listener, e, server.Options{Token: "sesame", Title: markup})
	}()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	proxy.ModifyResponse = func(r *http.Response) error {
		const policy = "Content-Security-Policy"
		r.Header.Set(policy, strings.Replace(r.Header.Get(policy), "frame-ancestors 'none'", "frame-ancestors 'self'", 1))
		return nil
	}
	mux := http.NewServeMux()
	mux.Handle("/", proxy)
	mux.HandleFunc("/driver", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "%s", driver) })
	front := httptest.NewServer(mux)
	t.Cleanup(func() {
		front.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return front.URL
}

func TestPageInABrowser(t *testing.T) {
	e := load(t, birds)
	document := browse(t, served(t, e)+"/driver")
	var got map[string][]string
	if seen := regexp.MustCompile(`<pre id="seen">(.*)</pre>`).FindStringSubmatch(document); seen == nil {
		t.Fatalf("the driver did not finish:\n%s", document)
	} else if err := json.Unmarshal([]byte(html.UnescapeString(seen[1])), &got); err != nil {
		t.Fatal(err, seen[1])
	}
	want := map[string][]string{
		"locked":          {},
		"wrong token":     {"The server does not accept this token."},
		"title":           {markup},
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
		"refusal":         {"true"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestATokenInTheURLOpensThePage(t *testing.T) {
	document := browse(t, served(t, load(t, birds))+"/#token=sesame")
	if !strings.Contains(document, "(flies Opus)") || strings.Contains(document, "sesame") {
		_, body, _ := strings.Cut(document, "<body>")
		t.Errorf("the page lacks the report, or shows the token:\n%.2000s", body)
	}
}
