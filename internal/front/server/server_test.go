package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/profile"
)

const birds = `(set/name birds-fly (set/default (implies (bird ?x) (flies ?x)))) (bird Robin)`

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func loaded(t testing.TB, text string) *tms.Engine {
	e := must(tms.New(tms.Options{Profile: &profile.Options{Recent: 10}, Limits: tms.Limits{Depth: 20}}))
	must(e.Load(t.Context(), tms.Text("birds.edn", text)))
	return e
}

// A site is the address of a server that runs until the test ends.
type site string

func start(t testing.TB, e *tms.Engine, o Options) site {
	listener, ended := must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	go func() { ended <- Serve(t.Context(), listener, e, o) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return site(listener.Addr().String())
}

// open sends a request such as "GET /healthz", with headers such as "Host: x".
func (s site) open(t testing.TB, line, body string, headers ...string) *http.Response {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(t.Context(), method, "http://"+string(s)+path, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	return must(http.DefaultClient.Do(request))
}

// expect requires a status, and an answer that contains want and is as described.
func (s site) expect(t *testing.T, status int, want, line, body string, headers ...string) string {
	t.Helper()
	response := s.open(t, line, body, headers...)
	defer response.Body.Close()
	text := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status || !strings.Contains(text, want) {
		t.Errorf("%s %s: got %d %.600s\nwant %d %s", line, headers, response.StatusCode, text, status, want)
	}
	if err := conforms(response.Request, body, response.StatusCode, response.Header, text); err != nil {
		t.Errorf("%s is not as described: %.2000v", line, err)
	}
	return text
}

func TestRoutes(t *testing.T) {
	s := start(t, loaded(t, birds), Options{MaxBody: 100})
	for _, c := range []struct {
		line, body string
		status     int
		want       string
	}{
		{"GET /healthz", "", 200, `{"status":"ok"}`},
		{"POST /v1/transact", "(not (flies Robin)) (retract (x))", 200, `{"transaction":2,"changes":[` +
			`{"sentence":"(flies Robin)","was":"believed","is":"defeated","was_class":"default","class":null},` +
			`{"sentence":"(not (flies Robin))","was":"absent","is":"believed","was_class":null,"class":"monotonic"}],` +
			`"warnings":[{"source":"http","line":1,"column":21,"message":"(x) is not told`},
		{"POST /v1/transact?changes=false&format=csv&predicate=bird&header", "name\nOpus\n", 200, `{"transaction":3,"warnings":[]}`},
		{"POST /v1/whatif?format=csv&predicate=bird", "Rex\n", 400, "a table needs header=true"},
		{"POST /v1/whatif?format=csv&predicate=bird&header=false&skip=1&delimiter=tab&ragged", "x\na,b\n", 200, `(bird \"a,b\")`},
		{"POST /v1/whatif?format=csv&predicate=bird&header&decimal=..", "", 400, "decimal takes one character"},
		{"POST /v1/transact", "(bird Rex)\n(bird ?x)", 400, `"code":"refused","faults":[{"source":"http","line":2,`},
		{"POST /v1/transact", strings.Repeat("(a ", 25) + strings.Repeat(")", 25), 422, `"code":"limit"`},
		{"POST /v1/transact", strings.Repeat("(a)", 34), 413, "--max-body"},
		{"POST /v1/whatif", "(bird Rex)", 200, `(flies Rex)`},
		{"GET /v1/query?q=(bird+?x)", "", 200, `{"count":2,"in_doubt":0,"failed":0,"matches":[{"bindings":{"?x":"Opus"},"status":"believed"},{"bindings":{"?x":"Robin"}`},
		{"GET /v1/query?q=(bird+Rex)&after=3", "", 200, `{"count":0,"in_doubt":0,"failed":0,"matches":[]}`},
		{"GET /v1/query?q=(bird+?x)&count", "", 200, `{"count":2,"in_doubt":0,"failed":0}`},
		{"GET /v1/query?q=(bird+?x)&after=4", "", 409, "the latest is 3"},
		{"GET /v1/query?q=(bird+?x)&afer=4", "", 400, `no parameter \"afer\"`},
		{"GET /v1/query?q=(bird+?x)&firm=maybe", "", 400, "true or false"},
		{"GET /v1/query?q=(bird", "", 400, `"code":"refused"`},
		{"GET /v1/query", "", 400, "the parameter q is missing"},
		{"GET /v1/explain?s=(flies+Robin)", "", 200, `{"explanations":[{"sentence":"(flies Robin)","verdict":"defeated","class":null`},
		{"GET /v1/explain", "", 200, `(flies Robin)`},
		{"GET /v1/dump", "", 200, "defeated (flies Robin)\nin default"},
		{"GET /v1/profile", "", 200, `"wall_ns"`},
		{"GET /", "", 200, "Robin"},
		{"GET /v1/transact", "", 405, "takes POST"},
		{"GET /birds.edn", "", 404, `"code":"not_found"`},
		{"GET /metrics", "", 200, "# TYPE tms_beliefs gauge\ntms_beliefs 4\n"},
		{"GET /metrics", "", 200, `tms_centre_seconds_total{centre="chaining"} `},
		{"GET /metrics", "", 200, `tms_http_requests_total{route="/v1/query",code="400"} 4`},
	} {
		s.expect(t, c.status, c.want, c.line, c.body)
	}
}

func TestASentenceIsAnsweredAsAnyQueryIs(t *testing.T) {
	s := start(t, loaded(t, birds+"(not (flies Robin)) (a) (not (a)) (implies (a) (b [1 2])) (genl x y) (genl y z)"), Options{})
	for _, sentence := range []string{"(bird Robin)", "(flies Robin)", "(not (a))", "(b (1 2))", "(c)", "(genl x z)", "(bird _)", "(< 1 2)", "(unknown (c))"} {
		for _, firm := range []string{"", "&firm"} {
			want := s.expect(t, 200, "", "GET /v1/query?q="+url.QueryEscape("(and "+sentence+")")+firm, "")
			s.expect(t, 200, want, "GET /v1/query?q="+url.QueryEscape(sentence)+firm, "")
		}
	}
}

func TestWhoMayAsk(t *testing.T) {
	s := start(t, loaded(t, birds), Options{Hosts: []string{"KB.example:443"}})
	for header, status := range map[string]int{
		"Host: localhost:1": 200, "Host: [::1]:1": 200, "Host: kb.example": 200, "Host: other.example": 403, "Host: 192.0.2.1": 403,
		"Origin: http://" + string(s): 200, "Origin: http://127.0.0.1:1": 403, "Origin: null": 403,
		"Sec-Fetch-Site: same-origin": 200, "Sec-Fetch-Site: same-site": 403, "Sec-Fetch-Site: cross-site": 403,
	} {
		s.expect(t, status, "", "GET /v1/dump", "", header)
		s.expect(t, status, "", "POST /v1/ask", `{"ask":"(a)"}`, header)
		s.expect(t, status, "", "POST /v1/transact", fmt.Sprintf("(got %d)", status), header)
	}
	s.expect(t, 200, `"count":0`, "GET /v1/query?q=(got+403)", "")

	s = start(t, loaded(t, birds), Options{Token: "sesame", Title: "birds.edn"})
	for header, status := range map[string]int{"Accept: */*": 401, "Authorization: Bearer sesam": 401, "Authorization: Basic sesame": 401, "Authorization: bearer sesame": 200} {
		for _, line := range []string{"GET /v1/dump", "GET /v1/report", "GET /metrics", "POST /v1/transact"} {
			s.expect(t, status, "", line, "", header)
		}
		s.expect(t, status, "", "POST /v1/batch", `{"questions":[]}`, header)
		s.expect(t, 200, "ok", "GET /healthz", "", header)
		if page := s.expect(t, 200, "<script", "GET /", "", header); (strings.Contains(page, "birds.edn") || strings.Contains(page, "birds-fly")) != (status == 200) {
			t.Errorf("with %s, the page shows too much or too little", header)
		}
	}
}

// public is a listener on loopback that claims to be open to all.
type public struct{ net.Listener }

func (public) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestAPublicAddressNeedsAToken(t *testing.T) {
	if err := Serve(t.Context(), public{must(net.Listen("tcp", "127.0.0.1:0"))}, loaded(t, ""), Options{}); !errors.Is(err, ErrNoToken) {
		t.Errorf("got %v", err)
	}
}

// halfSent starts a transaction whose body lacks its last byte.
func (s site) halfSent(t *testing.T) net.Conn {
	conn := must(net.Dial("tcp", string(s)))
	t.Cleanup(func() { conn.Close() })
	fmt.Fprint(conn, "POST /v1/transact HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: 10\r\n\r\n")
	must(io.ReadFull(conn, make([]byte, len("HTTP/1.1 100 Continue\r\n\r\n")))) // so the handler is reading
	fmt.Fprint(conn, "(a) (slow")
	return conn
}

func TestASlowBodyHoldsUpNobodyAndOutlastsAShutdown(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	listener, ended := must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	go func() { ended <- Serve(ctx, listener, loaded(t, ""), Options{}) }()
	s := site(listener.Addr().String())
	conn := s.halfSent(t)
	s.expect(t, 200, `"transaction":2`, "POST /v1/transact", "(quick)")
	stop()
	fmt.Fprint(conn, ")")
	if answer := string(must(io.ReadAll(conn))); !strings.Contains(answer, `"transaction":3`) || <-ended != nil {
		t.Errorf("got %s", answer)
	}
}

func TestTimeouts(t *testing.T) {
	var facts strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&facts, "(n %d)", i)
	}
	s := start(t, loaded(t, facts.String()), Options{Timeout: 500 * time.Millisecond})
	conn := s.halfSent(t)
	endless := "(and (n ?a) (n ?b) (n ?c) (n ?d) (evaluate -1 (+ ?a ?b ?c ?d)))"
	s.expect(t, 504, `"code":"timeout"`, "GET /v1/query?q="+url.QueryEscape(endless), "")
	if answer := string(must(io.ReadAll(conn))); !strings.Contains(answer, "slow_body") {
		t.Errorf("got %s", answer)
	}
}

// listen returns a function that requires the next event of a stream to start with some
// text, but for the stamp in its id, and returns the id.
func (s site) listen(t *testing.T, query string, headers ...string) func(want string) string {
	response := s.open(t, "GET /v1/changes"+query, "", headers...)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(want string) string {
		t.Helper()
		lines.Scan()
		id := strings.TrimPrefix(lines.Text(), "id: ")
		got := "id: " + strings.Split(id, "-")[0] + " "
		for lines.Scan() && lines.Text() != "" {
			got += lines.Text() + " "
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("got the event %s, and want %s", got, want)
		}
		return id
	}
}

func TestTheStreamResumesOrSaysToStartAgain(t *testing.T) {
	e := loaded(t, birds)
	s := start(t, e, Options{})
	live := s.listen(t, "")
	first := live(`id: 1 event: ready data: {"transaction":1}`)
	for _, text := range []string{"(a)", "(a)", "(retract (a))"} {
		s.expect(t, 200, "", "POST /v1/transact", text)
	}
	second := live(`id: 2 event: change data: {"transaction":2,"changes":[{"sentence":"(a)","was":"absent","is":"believed"`)
	live("id: 4 event: change")

	resumed := s.listen(t, "?after="+first, "Last-Event-ID: "+second)
	resumed("id: 2 event: ready")
	resumed("id: 4 event: change")
	s.listen(t, "?after=0")("id: 4 event: reset")
	s.listen(t, "?after=5")("id: 4 event: reset")

	var many strings.Builder
	for i := range pendingChanges + 1 {
		fmt.Fprintf(&many, "(n %d)", i)
	}
	must(e.Apply(t.Context(), tms.TellFrom(tms.Text("many", many.String()))))
	live("id: 5 event: reset")
	s.expect(t, 200, "", "POST /v1/transact", "(b)")
	live("id: 6 event: change")
}

func TestTheStreamResumesOnlyInItsOwnHistory(t *testing.T) {
	database := func() tms.Database { return tms.SQLite(dbtest.Pool(t, dbtest.New(t, "sqlite"))) }
	durable := func(db tms.Database, onTop ...tms.Input) site {
		return start(t, must(tms.Open(t.Context(), db, tms.Options{}, onTop...)), Options{})
	}
	written := func(s site) (id string) {
		s.expect(t, 200, "", "POST /v1/transact", "(a)")
		s.expect(t, 200, "", "POST /v1/transact", "(a)")
		return s.listen(t, "")("id: ")
	}
	id, restarted := written(start(t, loaded(t, "(x)"), Options{})), start(t, loaded(t, "(y)"), Options{})
	written(restarted)
	restarted.listen(t, "?after="+id)("id: 3 event: reset")
	restarted.listen(t, "?after=3")("id: 3 event: reset")

	db := database()
	peer, stranger := durable(db), durable(database())
	id = written(durable(db))
	written(stranger)
	peer.listen(t, "?after="+id)("id: 2 event: ready")
	durable(db).listen(t, "?after="+id)("id: 2 event: ready")
	peer.listen(t, "?after=2")("id: 2 event: ready")
	stranger.listen(t, "?after="+id)("id: 2 event: reset")
	durable(db, tms.Text("top", "(b)")).listen(t, "?after="+id)("id: 2 event: reset")
}

func TestTheHistoryIsBounded(t *testing.T) {
	h := backlog{most: 1 << 10}
	h.begin(0)
	for n := range uint64(10) {
		h.add(event{n + 1, make([]byte, h.most/4)})
	}
	if _, _, ok := h.next(cursor{1, 5}); ok {
		t.Error("the history claims to have transaction 6")
	}
	if events, _, _ := h.next(cursor{1, 6}); len(events) != 4 || events[0].transaction != 7 {
		t.Errorf("the history has %d events", len(events))
	}
}

func TestAClientReadsItsOwnWriteOnAnotherServer(t *testing.T) {
	db := tms.SQLite(dbtest.Pool(t, dbtest.New(t, "sqlite")))
	wake := make(chan struct{})
	one := start(t, must(tms.Open(t.Context(), db, tms.Options{})), Options{})
	other := start(t, must(tms.Open(t.Context(), db, tms.Options{})), Options{Poll: time.Hour, Wake: wake})
	next := other.listen(t, "")
	next("id: 0 event: ready")
	one.expect(t, 200, `"transaction":1`, "POST /v1/transact", "(a)")
	other.expect(t, 200, `"count":0`, "GET /v1/query?q=(a)", "")
	other.expect(t, 200, `"count":1`, "GET /v1/query?q=(a)&after=1", "")
	next("id: 1 event: change")
	one.expect(t, 200, `"transaction":2`, "POST /v1/transact", "(b)")
	wake <- struct{}{}
	next("id: 2 event: change")
}

// BenchmarkGroundQueries asks for /healthz and for sentences that never repeat soon, in
// alternate bursts, from clients in this process that do as little as they can.
func BenchmarkGroundQueries(b *testing.B) {
	const facts, clients, burst = 100_000, 8, 250
	var text strings.Builder
	for i := range facts {
		fmt.Fprintf(&text, "(bird b%d)", i)
	}
	s := start(b, loaded(b, birds+text.String()), Options{})
	var conns [clients]*bufio.ReadWriter
	for i := range conns {
		conn := must(net.Dial("tcp", string(s)))
		defer conn.Close()
		conns[i] = bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	}
	race := func(path func(n int) string, want string, first int) time.Duration {
		start, done := time.Now(), make(chan bool)
		for i, conn := range conns {
			go func() {
				ok := true
				for n := range burst {
					conn.WriteString("GET " + path(first+i*burst+n) + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
					ok = conn.Flush() == nil && ok
					for len(must(conn.ReadSlice('\n'))) > 2 {
					}
					ok = strings.HasPrefix(must(conn.ReadString('\n')), want) && ok
				}
				done <- ok
			}()
		}
		for range conns {
			if !<-done {
				b.Fatal("an answer is wrong")
			}
		}
		return time.Since(start)
	}
	var health, queries time.Duration
	n := 0
	for ; b.Loop(); n += clients * burst {
		health += race(func(int) string { return "/healthz" }, `{"status":"ok"`, n)
		queries += race(func(n int) string { return fmt.Sprintf("/v1/query?q=(flies+b%d)", n*7919%facts) }, `{"count":1`, n)
	}
	b.ReportMetric(float64(n)/health.Seconds(), "healthz/s")
	b.ReportMetric(float64(n)/queries.Seconds(), "queries/s")
	b.ReportMetric(100*health.Seconds()/queries.Seconds(), "%-of-healthz")
}
