//go:build unix

package main

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/tms/tms/internal/testing/dbtest"
)

func TestTheServerKeepsSources(t *testing.T) {
	const post, get = http.MethodPost, http.MethodGet
	type exchange struct {
		method, path, body string
		status             int
		want               string
	}
	sources := []exchange{
		{post, "/v1/transact?source=hr&replace", "(grant Ann) (grant Bob)", 200, `"transaction":2`},
		{post, "/v1/transact?source=app", "(grant Ann) (retract (grant Bob))", 200, `"sentence":"(grant Bob)"`},
		{post, "/v1/transact?source=app", "(grant Dan)", 200, `"transaction":4`},
		{post, "/v1/transact?source=hr&replace", "(grant Bob) (grant Cat)", 200, `"sources":[{"name":"hr","added":1,"removed":1,"retracted":0,"withheld":1,`},
		{post, "/v1/transact?source=hr&replace", "", 400, "give force=true"},
		{post, "/v1/transact?replace", "(a)", 400, "needs the parameter source"},
		{post, "/v1/transact?source=", "(a)", 400, "takes a name"},
		{get, "/v1/sources", "", 200, `{"name":"app","premises":2,"transaction":4},{"name":"hr","premises":1,"transaction":5}`},
		{post, "/v1/forget?source=app", "", 200, `"forgotten":true`},
		{post, "/v1/forget?source=app", "", 400, "there is no source app"},
		{get, "/v1/query?q=(grant+?x)", "", 200, `{"count":1,`},
	}
	history := []exchange{
		{get, "/v1/explain?s=(allowed+Ann)&all&at=3", "", 200, `"text":"also told (app:1)"`},
		{get, "/v1/query?q=(allowed+Bob)&at=2", "", 200, `{"count":1,`},
		{get, "/v1/dump?at=9", "", 409, "no_such_transaction"},
		{get, "/v1/dump?at=soon", "", 400, "or a time"},
		{get, "/v1/log?s=(allowed+Bob)", "", 200, `"sources":[{"name":"app","added":1,"removed":0,"retracted":1}],"was":"believed","is":"unsupported"}]}`},
	}
	play := func(t *testing.T, p *process, exchanges []exchange) {
		for _, x := range exchanges {
			if status, text := p.ask(x.method, x.path, x.body); status != x.status || !strings.Contains(text, x.want) {
				t.Errorf("%s: got %d %s, want %d with %s", x.path, status, text, x.status, x.want)
			}
		}
	}
	rules := scratchFile(t, "rules.edn", "(implies (grant ?x) (allowed ?x))")
	play(t, startServer(t, rules), append(sources, exchange{get, "/v1/log", "", 400, "no history"}))
	eachAddress(t, func(t *testing.T, db string) {
		output(t, "(first)", "load", "-", "--db", db)
		play(t, startServer(t, rules, "--db", db), append(sources, history...))
	})
}

func TestAReloadDoesNotUndoARetractionOverHTTP(t *testing.T) {
	eachAddress(t, func(t *testing.T, db string) {
		grants := scratchFile(t, "grants.edn", "(grant Ann) (grant Bob)")
		output(t, "", "load", grants, "--db", db)
		p := startServer(t, "--db", db)
		p.ask(http.MethodPost, "/v1/transact", "(retract (grant Bob))")
		output(t, "", "load", grants, "--db", db)
		if dump := p.get(t, "/v1/dump?after=3"); dump != "in monotonic (grant Ann)\n" {
			t.Errorf("the dump is %s", dump)
		}
	})
}

func TestTheLastLoadKeepsNoPassword(t *testing.T) {
	address := dbtest.New(t, "postgres")
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	password, given := u.User.Password()
	if !given {
		t.Skip("the address has no password")
	}
	cache := t.TempDir()
	for _, name := range cacheVariables {
		t.Setenv(name, cache)
	}
	command := func(args ...string) (int, string) {
		var out strings.Builder
		return run(t.Context(), args, strings.NewReader("(a)"), &out, &out), out.String()
	}
	command("load", "-", "--db", address)
	_, path := lastLoadPath()
	if record, err := os.ReadFile(path); err != nil || strings.Contains(string(record), password) {
		t.Errorf("the record is %q, %v", record, err)
	}
	t.Setenv("PGPASSWORD", password)
	if code, out := command("ask", "(a)"); code != exitDone || strings.Contains(out, password) {
		t.Errorf("ask exits %d with %s", code, out)
	}
}

func TestARuleIsWarnedOfWhenItIsPosted(t *testing.T) {
	test := func(t *testing.T, args ...string) {
		p := startServer(t, args...)
		for _, c := range [][3]string{
			{"/v1/transact", "(suspended Ann)", `"warnings":[]`},
			{"/v1/whatif", "(implies (banned? ?u) (out ?u))", `"message":"nothing tells or concludes banned?`},
			{"/v1/transact", "(implies (suspnded ?u) (out ?u))", `"message":"nothing tells or concludes suspnded, and no rule reads suspended`},
			{"/v1/transact?source=rules&replace", "(implies (valid? ?u) (in ?u))", `"message":"nothing tells or concludes valid?`},
			{"/v1/transact", "(user Bob) (implies (user ?u) (known ?u))", `"warnings":[]`},
		} {
			if status, text := p.ask(http.MethodPost, c[0], c[1]); status != http.StatusOK || !strings.Contains(text, c[2]) {
				t.Errorf("%s gives %d %s", c[1], status, text)
			}
		}
	}
	test(t)
	eachAddress(t, func(t *testing.T, db string) { test(t, "--db", db) })
}
