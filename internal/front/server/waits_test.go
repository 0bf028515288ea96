package server

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/testing/workload"
	"github.com/tms/tms/profile"
)

// stalling returns a server whose function stall does not return until resume is called, and a channel that says when it has been entered.
func stalling(t *testing.T) (_ site, entered <-chan struct{}, resume func()) {
	in, out := make(chan struct{}), make(chan struct{})
	enter := sync.OnceFunc(func() { close(in) })
	stall := func(args ...tms.Value) (tms.Value, error) { enter(); <-out; return args[0], nil }
	e := must(tms.New(tms.Options{Shared: true, Profile: &profile.Options{}, Funcs: map[string]tms.Func{"stall": stall}}))
	must(e.Load(t.Context(), tms.Text("birds.edn", birds+"(set/in zoo (bird Emu))")))
	s, resume := start(t, e, Options{}), sync.OnceFunc(func() { close(out) })
	t.Cleanup(resume)
	return s, in, resume
}

// readAll asks every sort of question of the state in which Robin flies.
func (s site) readAll(t *testing.T) {
	for _, c := range [][3]string{
		{"GET /v1/query?q=(flies+Robin)", "", `"count":1`},
		{"GET /v1/query?q=(flies+?x)&in=zoo", "", `"count":2`},
		{"GET /v1/explain?s=(flies+Robin)", "", "birds-fly"},
		{"POST /v1/ask", `{"ask":"(flies Kea)","edits":[{"tell":"(bird Kea)"}]}`, `"believed"`},
		{"POST /v1/whatif", "(bird Kea)", "(flies Kea)"},
		{"GET /v1/resolve", "", `"dilemmas":0`},
		{"GET /v1/diff?from=root&to=zoo", "", "(flies Emu)"},
		{"GET /v1/contexts", "", "zoo"},
		{"GET /v1/sources", "", "birds.edn"},
		{"GET /v1/dump", "", "(flies Robin)"},
		{"GET /v1/profile", "", "wall_ns"},
		{"GET /metrics", "", "tms_settles_total"},
		{"GET /healthz", "", "ok"},
		{"GET /", "", "Robin"},
	} {
		s.expect(t, 200, c[2], c[0], c[1])
	}
}

func TestNoReadWaitsForAWrite(t *testing.T) {
	s, entered, resume := stalling(t)
	var writer sync.WaitGroup
	writer.Go(func() {
		s.expect(t, 200, "", "POST /v1/transact", "(not (flies Robin)) (implies (and (bird ?x) (stall ?x)) (slow ?x))")
	})
	<-entered
	s.readAll(t)
	resume()
	writer.Wait()
	s.expect(t, 200, `"count":0`, "GET /v1/query?q=(flies+Robin)", "")
}

func TestNothingWaitsForARead(t *testing.T) {
	const slow = "(and (bird ?x) (stall ?x))"
	for name, c := range map[string][3]string{
		"a query":   {"GET /v1/query?q=" + url.QueryEscape(slow), "", `"count":1,`},
		"its edits": {"POST /v1/query", `{"query":"(slow ?x)","edits":[{"tell":"(implies ` + slow + ` (slow ?x))"}]}`, `"count":1,`},
		"a what-if": {"POST /v1/whatif", "(implies " + slow + " (slow ?x))", `"gained":{"count":1,`},
	} {
		t.Run(name, func(t *testing.T) {
			s, entered, resume := stalling(t)
			var reader sync.WaitGroup
			reader.Go(func() { s.expect(t, 200, c[2], c[0], c[1]) })
			<-entered
			s.expect(t, 200, "", "POST /v1/transact", "(fish Wanda)")
			s.readAll(t)
			s.expect(t, 200, "", "POST /v1/transact", "(bird Jay)")
			s.expect(t, 200, `"count":1`, "GET /v1/query?q=(flies+Jay)", "")
			resume()
			reader.Wait()
		})
	}
}

// send returns once the whole answer has come.
func (s site) send(ctx context.Context, line, body string) error {
	method, path, _ := strings.Cut(line, " ")
	response, err := benchClient.Do(must(http.NewRequestWithContext(ctx, method, "http://"+string(s)+path, strings.NewReader(body))))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", line, text)
	}
	return err
}

var benchClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}

// BenchmarkSharing serves the access workload, as tms serve does, to clients in this process.
func BenchmarkSharing(b *testing.B) {
	e := must(tms.New(tms.Options{Shared: true, Profile: &profile.Options{Recent: 1000}, MaxChanges: pendingChanges}))
	w := must(workload.New("access", 1, 1))
	must(e.Load(b.Context(), tms.Text("access.edn", w.Source())))
	must(0, e.Prepare(b.Context()))
	s := start(b, e, Options{})
	read := func(n int) error {
		return s.send(b.Context(), fmt.Sprintf("GET /v1/query?q=(canRead+u%d+d%d)", n*7919%20000, n*104729%20000), "")
	}
	scrape := func(int) error { return s.send(b.Context(), "GET /metrics", "") }
	write := func(n int) error {
		form := w.Edits[n/2%len(w.Edits)].String()
		return s.send(b.Context(), "POST /v1/transact?changes=false", []string{"(retract " + form + ")", form}[n%2])
	}
	const endless = `(and (canRead ?u ?r) (canRead ?v ?r) (canRead ?v ?s) (= (str ?u ?s) ""))`
	members := strings.Join(seq.Times(240_000, func(i int) string { return fmt.Sprintf("(memberOf new%d g%d)", i/2, i*7919%4000) }), "\n")
	longWrite := func() { must(0, s.send(b.Context(), "POST /v1/transact?changes=false", members)) }
	longQuery := func() {
		ctx, cancel := context.WithTimeout(b.Context(), 10*time.Second)
		defer cancel()
		if err := s.send(ctx, "GET /v1/query?count&q="+url.QueryEscape(endless), ""); ctx.Err() == nil {
			b.Errorf("the query has ended: %v", err)
		}
	}
	idle := func() { time.Sleep(2 * time.Second) }
	b.Run("idle", func(b *testing.B) {
		beside(b, idle, map[string]func(int) error{"read": read, "metrics": scrape, "write": write})
	})
	b.Run("query", func(b *testing.B) {
		beside(b, longQuery, map[string]func(int) error{"read": read, "metrics": scrape, "write": write})
	})
	b.Run("decisions", func(b *testing.B) {
		b.SetParallelism(2)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				must(0, s.send(b.Context(), "POST /v1/ask", fmt.Sprintf(`{"ask":"(canRead $1 $2)","args":["guest%d","draft%[1]d"],"edits":[`+
					`{"tell":"(memberOf $1 $3) (grant $3 $4) (inside $2 $4)","args":["guest%[1]d","draft%[1]d","visitors","lobby"]}]}`, rand.Int32())))
			}
		})
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
	})
	b.Run("write", func(b *testing.B) {
		beside(b, longWrite, map[string]func(int) error{"read": read, "metrics": scrape})
		b.ReportMetric(b.Elapsed().Seconds(), "write-s")
	})
}

// beside reports how long each sort of request takes while some work goes on. One client sends them in turn, with a pause between rounds.
func beside(b *testing.B, work func(), requests map[string]func(n int) error) {
	times := map[string][]time.Duration{}
	for b.Loop() {
		done := make(chan struct{})
		go func() { defer close(done); work() }()
		for n, working := 0, true; working || n%2 == 1; n++ {
			for name, send := range requests {
				start := time.Now()
				must(0, send(n))
				times[name] = append(times[name], time.Since(start))
			}
			select {
			case <-done:
				working = false
			case <-time.After(time.Millisecond):
			}
		}
	}
	for name, all := range times {
		slices.Sort(all)
		for label, i := range map[string]int{"p50": len(all) / 2, "p99": len(all) * 99 / 100, "max": len(all) - 1} {
			b.ReportMetric(float64(all[i].Microseconds()), "µs/"+name+"-"+label)
		}
	}
}
