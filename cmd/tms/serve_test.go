//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/testing/dbtest"
)

var killRounds = flag.Int("kills", 5, "rounds of kill -9 on each database")

// A process is tms serve, running until the test ends.
type process struct {
	*exec.Cmd
	url, token string
	said       string // before it began to listen
}

func tmsCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("tms", args...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", tokenVariable+"=")
	for _, name := range cacheVariables { // so that no load is remembered
		cmd.Env = append(cmd.Env, name+"="+os.DevNull)
	}
	return cmd
}

func startServer(t *testing.T, args ...string) *process {
	t.Helper()
	return startProcess(t, serveCommandLine(args...))
}

func serveCommandLine(args ...string) *exec.Cmd {
	return tmsCommand(append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd}
	stderr, err := p.StderrPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	for lines := bufio.NewScanner(stderr); lines.Scan(); p.said += lines.Text() + "\n" {
		if _, token, made := strings.Cut(lines.Text(), "#token="); made {
			p.token = token
		}
		if _, p.url, _ = strings.Cut(lines.Text(), "listening on "); p.url != "" {
			return p
		}
	}
	t.Fatalf("the server did not start: %s", p.said)
	return nil
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may be dead already
	_ = p.Wait()
}

func (p *process) open(method, path, body string) (*http.Response, error) {
	request, err := http.NewRequest(method, p.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+p.token)
	return http.DefaultClient.Do(request)
}

// ask returns the status of a request, or zero if there was no whole answer.
func (p *process) ask(method, path, body string) (int, string) {
	response, err := p.open(method, path, body)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

func (p *process) get(t *testing.T, path string) string {
	t.Helper()
	status, text := p.ask(http.MethodGet, path, "")
	if status != http.StatusOK {
		t.Fatalf("GET %s: %d %s", path, status, text)
	}
	return text
}

func (p *process) awaitHealth(t *testing.T, want int) {
	t.Helper()
	eventually(t, fmt.Sprint("/healthz to give ", want), func() bool { status, _ := p.ask(http.MethodGet, "/healthz", ""); return status == want })
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// A ledger writes transactions of several parts, and remembers which were acknowledged.
type ledger struct {
	next atomic.Int64

	mu           sync.Mutex
	acknowledged []int
	latest       int // the greatest number of an acknowledged transaction
}

// partsOf makes every sixteenth transaction too large to share a commit.
func partsOf(id int) (parts int, padding string) {
	if id%16 == 0 {
		return 12, strings.Repeat("x", 3000)
	}
	return 3, ""
}

func (l *ledger) write(p *process) (int, string) {
	id := int(l.next.Add(1))
	parts, padding := partsOf(id)
	var body strings.Builder
	fmt.Fprintf(&body, "(unfinished %d)", id)
	for part := range parts {
		fmt.Fprintf(&body, "(part %d %d %q)", part, id, padding) // so that they fall in different blocks
	}
	fmt.Fprintf(&body, "(retract (unfinished %d))", id)
	status, text := p.ask(http.MethodPost, "/v1/transact?changes=false", body.String())
	var result struct{ Transaction int }
	if status == http.StatusOK && json.Unmarshal([]byte(text), &result) == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.acknowledged, l.latest = append(l.acknowledged, id), max(l.latest, result.Transaction)
	}
	return status, text
}

func (l *ledger) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.acknowledged)
}

// keepWriting writes to the servers that to gives, from several clients, until stop is called.
func (l *ledger) keepWriting(clients int, to func(client int) *process) (stop func()) {
	var all sync.WaitGroup
	var stopped atomic.Bool
	for client := range clients {
		all.Go(func() {
			for !stopped.Load() {
				if status, _ := l.write(to(client)); status != http.StatusOK {
					time.Sleep(5 * time.Millisecond)
				}
			}
		})
	}
	return func() { stopped.Store(true); all.Wait() }
}

func (l *ledger) awaitMore(t *testing.T, n int) {
	t.Helper()
	n += l.count()
	eventually(t, "writes to be acknowledged", func() bool { return l.count() >= n })
}

// audit requires every acknowledged transaction in a dump, and each transaction there whole.
func (l *ledger) audit(t *testing.T, dump string) {
	t.Helper()
	found := map[int]int{}
	for line := range strings.Lines(dump) {
		var part, id int
		if _, err := fmt.Sscanf(line, "in monotonic (part %d %d", &part, &id); err == nil {
			found[id]++
		} else if strings.Contains(line, "unfinished") {
			t.Fatalf("half a transaction is there: %s", line)
		}
	}
	for id, parts := range found {
		if want, _ := partsOf(id); parts != want {
			t.Fatalf("transaction %d has %d of its %d parts", id, parts, want)
		}
	}
	for _, id := range l.acknowledged {
		if found[id] == 0 {
			t.Fatalf("transaction %d was acknowledged, and is lost", id)
		}
	}
}

func eachAddress(t *testing.T, test func(t *testing.T, db string)) {
	for _, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) { test(t, dbtest.New(t, kind)) })
	}
}

func output(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	cmd := tmsCommand(args...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Errorf("tms %s: %v: %s", args[0], err, &stderr)
	}
	return string(out)
}

func TestKillLosesNothingAcknowledged(t *testing.T) {
	eachAddress(t, func(t *testing.T, db string) {
		var l ledger
		random := rand.New(rand.NewPCG(9, 9))
		for range *killRounds {
			p := startServer(t, "--db", db)
			l.audit(t, p.get(t, "/v1/dump"))
			stop := l.keepWriting(4, func(int) *process { return p })
			l.awaitMore(t, 1)
			time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
			p.kill()
			stop()
		}
		l.audit(t, output(t, "", "dump", "--db", db))
		t.Logf("%d kills, %d acknowledged transactions", *killRounds, l.count())
	})
}

func TestThreeServersAgree(t *testing.T) {
	eachAddress(t, func(t *testing.T, db string) {
		output(t, `(set/default (implies (part 0 ?id _) (open ?id))) (implies (and (part 2 ?id _) (evaluate 0 (mod ?id 3))) (not (open ?id)))`, "load", "-", "--db", db)
		var servers [3]atomic.Pointer[process]
		for i := range servers {
			servers[i].Store(startServer(t, "--db", db))
		}
		var l ledger
		stop := l.keepWriting(6, func(client int) *process { return servers[client%3].Load() })
		l.awaitMore(t, 50)
		servers[1].Load().kill()
		l.awaitMore(t, 50)
		servers[1].Store(startServer(t, "--db", db))
		l.awaitMore(t, 50)
		stop()

		want := output(t, output(t, "", "export", "--db", db), "dump", "-")
		l.audit(t, want)
		if !strings.Contains(want, "defeated (open") {
			t.Error("the rules concluded nothing")
		}
		if servers[0].Load().get(t, fmt.Sprint("/v1/dump?after=", l.latest)) != want {
			t.Error("a server that was asked for the latest write differs from the export")
		}
		for i := range servers {
			eventually(t, "a server to follow", func() bool { return servers[i].Load().get(t, "/v1/dump") == want })
		}
	})
}

func TestPostgreSQLAnnouncesCommits(t *testing.T) { requireAnnouncement(t, dbtest.New(t, "postgres")) }

func requireAnnouncement(t *testing.T, address string) {
	db, err := database.Open(address, false)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, wake := db.Announcements(t.Context())
	eventually(t, "the listener to start", func() bool { return len(wake) > 0 })
	<-wake
	output(t, "(a)", "load", "-", "--db", address)
	eventually(t, "an announcement", func() bool { return len(wake) > 0 })
}

func TestCommandsWritingAtOnceLoseNothing(t *testing.T) {
	eachAddress(t, func(t *testing.T, db string) {
		const commands, transactions = 3, 100
		var all sync.WaitGroup
		for command := range commands {
			var text strings.Builder
			for i := range transactions {
				fmt.Fprintf(&text, "(p %d %d) (settle)\n", command, i)
			}
			path := scratchFile(t, fmt.Sprint("facts", command, ".edn"), text.String())
			all.Go(func() { output(t, "", "load", path, "--db", db) })
		}
		all.Wait()
		if got := output(t, "", "query", "--count", "(p ?a ?b)", "--db", db); got != fmt.Sprintln(commands*transactions) {
			t.Errorf("the count is %s", got)
		}
	})
}

func TestASignalEndsTheServerCleanly(t *testing.T) {
	db := dbtest.New(t, "sqlite")
	p := startServer(t, "--db", db, scratchFile(t, "top.edn", "(implies (part 0 ?id _) (seen ?id))"))
	stream, err := p.open(http.MethodGet, "/v1/changes", "")
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	var l ledger
	l.write(p)
	if got := p.get(t, "/v1/query?q=(seen+1)&count"); got != `{"count":1,"in_doubt":0,"failed":0}`+"\n" {
		t.Errorf("the file on top gives %s", got)
	}
	for _, path := range []string{db, db + "-wal", db + "-shm"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(stream.Body); err != nil {
		t.Errorf("the stream was cut: %v", err)
	}
	if err := p.Wait(); err != nil || files.Exists(db+"-wal") {
		t.Errorf("the server ended with %v, or left its log", err)
	}
	dump := output(t, "", "dump", "--db", db)
	if l.audit(t, dump); strings.Contains(dump, "seen") {
		t.Error("the file on top was stored")
	}
}

func TestFilesOfOthersAreLeftAsTheyAre(t *testing.T) {
	changed := func(statement string) string {
		path := dbtest.New(t, "sqlite")
		if !strings.HasPrefix(statement, "CREATE") {
			output(t, "(a)", "load", "-", "--db", path)
		}
		pool := dbtest.Pool(t, path)
		_, err := pool.ExecContext(t.Context(), statement)
		if pool.Close(); err != nil {
			t.Fatal(err)
		}
		return contentOf(t, path)
	}
	good := changed("SELECT 1")
	for _, c := range []struct{ content, want string }{
		{"\n", "not a database"},
		{strings.Repeat("(bird Robin)\n", 100), "not a database"},
		{changed("CREATE TABLE bookmarks (url)"), "another program"},
		{changed("UPDATE tms_head SET format = 3"), "format version 3"},
		{good[:len(good)/2], "damaged"},
		{strings.ReplaceAll(good, "(a)", "(b)"), "damaged"},
	} {
		path := scratchFile(t, "kb.db", c.content)
		for _, args := range [][]string{{"dump"}, {"load", "-"}} {
			got := runLine(t, "(c)", append(args, "--db", path)...)
			if got.code != exitRefused || !strings.Contains(got.stderr, c.want) || !strings.Contains(got.stderr, path) {
				t.Errorf("%s: want %q, got %+v", args[0], c.want, got)
			}
			if contentOf(t, path) != c.content || files.Exists(path+"-wal") {
				t.Errorf("%s changed the file (%s)", args[0], c.want)
			}
		}
	}
}

func TestAnAnswerCountsTheChangesThatItOmits(t *testing.T) {
	var body strings.Builder
	for i := range keptChanges + 7 {
		fmt.Fprintf(&body, "(n %d)", i)
	}
	status, text := startServer(t, scratchFile(t, "none.edn", "")).ask(http.MethodPost, "/v1/transact", body.String())
	if status != http.StatusOK || strings.Count(text, `"sentence"`) != keptChanges || !strings.Contains(text, `"omitted":7,`) {
		t.Errorf("got %d, and an answer that ends %s", status, text[max(0, len(text)-100):])
	}
}

func TestNoErrorShowsAPassword(t *testing.T) {
	other := httptest.NewUnstartedServer(http.NotFoundHandler()) // something that is not PostgreSQL, and hangs up
	other.Config.ReadTimeout = time.Millisecond
	other.Start()
	defer other.Close()
	host := other.Listener.Addr().String()
	for _, c := range []struct{ args, want string }{
		{"dump --db postgres://ann:hush@HOST/kb?connect_timeout=1", "postgres://HOST/kb: failed to connect"},
		{"dump --db postgres://HOST/kb?connect_timeout=1&password=hush", "postgres://HOST/kb: failed to connect"},
		{"dump --db postgres://ann:hush@HOST/kb?sslmode=sure", "sslmode is invalid"},
		{"dump --db postgres://ann:hush%zz@HOST/kb", "percent-encode"},
		{"dump --db postgres://HOST/hush@HOST/kb", "percent-encode"}, // a password with a slash, after digits
		{"dump --db postgres://ann?hush@HOST/kb", "percent-encode"},
		{"dump --db mysql://ann:hush@HOST/kb", "--db takes"},
		{"load postgres://ann:hush@HOST/kb", "put --db before it"},
		{"postgres://ann:hush@HOST/kb", "put --db before it"},
		{"dump -db=postgres://ann:hush@HOST/kb", "put --db before it"},
		{"dump db=postgres://ann:hush@HOST/kb", "put --db before it"},
		{"dump --db ann:hush@HOST/kb", "--db takes"},
		{"dump --db postgres://HOST/kb&password=hush", "malformed"},
		{"dump --db postgres://ann:x@hush@HOST/kb", "percent-encode"},
		{"dump --db postgres://ann:hush@HOST,HOST/kb?connect_timeout=1&sslmode=disable", "failed to connect"},
		{"dump --db KEYWORDS·dbname=kb·password='hush·hush'·connect_timeout=1", "postgres://HOST/kb: failed to connect"},
		{"dump --db KEYWORDS·password=x·hush·dbname=kb", "single quotes"},
		{"dump --db KEYWORDS·dbname=kb;password=hush", "malformed"},
		{"dump KEYWORDS·password=hush", "put --db before it"},
	} {
		args := strings.Fields(c.args)
		for i := range args {
			args[i] = strings.NewReplacer("HOST", host, "KEYWORDS", "host="+strings.Replace(host, ":", " port=", 1), "·", " ").Replace(args[i])
		}
		got := runLine(t, "", args...)
		if got.code != exitRefused || !strings.Contains(got.stderr, strings.ReplaceAll(c.want, "HOST", host)) || strings.Contains(got.stderr, "hush") || strings.Contains(got.stderr, `\n`) {
			t.Errorf("%s gives %+v", c.args, got)
		}
	}
}
