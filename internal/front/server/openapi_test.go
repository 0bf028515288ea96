package server

// Every exchange of this package's tests is held to the description, by site.expect.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/profile"
)

var published = sync.OnceValue(func() *openapi3.T {
	return must(openapi3.NewLoader().LoadFromData(must(json.Marshal(describe(new(server).newRoutes())))))
})

// conforms checks an answer against the description, and its request too if that was accepted.
func conforms(r *http.Request, body string, status int, header http.Header, answer string) error {
	item := published().Paths.Value(r.URL.Path)
	if item == nil || item.GetOperation(r.Method) == nil {
		if status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
			return fmt.Errorf("%s %s is not described", r.Method, r.URL.Path)
		}
		return nil
	}
	r, operation := r.Clone(context.Background()), item.GetOperation(r.Method)
	r.Body = io.NopCloser(strings.NewReader(body))
	r.Header.Set("Content-Type", jsonType)
	in := &openapi3filter.RequestValidationInput{
		Request: r, Route: &routers.Route{Spec: published(), Path: r.URL.Path, PathItem: item, Method: r.Method, Operation: operation},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true},
	}
	if status == http.StatusOK {
		for name := range r.URL.Query() {
			if operation.Parameters.GetByInAndName("query", name) == nil {
				return fmt.Errorf("the parameter %s is not described", name)
			}
		}
		if err := openapi3filter.ValidateRequest(r.Context(), in); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: in, Status: status, Header: header, Body: io.NopCloser(strings.NewReader(answer)), Options: in.Options,
	})
}

func TestTheDescriptionIsValid(t *testing.T) {
	served := start(t, loaded(t, ""), Options{}).expect(t, 200, `"openapi":"3.1.0"`, "GET /openapi.json", "")
	if err := must(openapi3.NewLoader().LoadFromData([]byte(served))).Validate(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestTheValidatorFindsFaults(t *testing.T) {
	const answer = `{"sentence":"(a)","verdict":"believed","class":"default","warnings":[]}`
	check := func(path, body, answer string) error {
		return conforms(must(http.NewRequestWithContext(t.Context(), post, path, nil)), body, 200, http.Header{"Content-Type": {jsonType}}, answer)
	}
	if err := check("/v1/ask", `{"ask":"(a)"}`, answer); err != nil {
		t.Fatal(err)
	}
	for fault, err := range map[string]error{
		"a route":           check("/v1/guess", `{"ask":"(a)"}`, answer),
		"a parameter":       check("/v1/ask?firm", `{"ask":"(a)"}`, answer),
		"a key":             check("/v1/ask", `{"ask":"(a)","guess":true}`, answer),
		"a key of an edit":  check("/v1/ask", `{"ask":"(a)","edits":[{"tell":"(a)","in":"c"}]}`, answer),
		"a missing key":     check("/v1/ask", `{"ask":"(a)"}`, strings.Replace(answer, `,"warnings":[]`, "", 1)),
		"a verdict":         check("/v1/ask", `{"ask":"(a)"}`, strings.Replace(answer, "believed", "likely", 1)),
		"a key of a remark": check("/v1/ask", `{"ask":"(a)"}`, strings.Replace(answer, "[]", `[{"message":"","mood":1}]`, 1)),
	} {
		if err == nil {
			t.Errorf("%s passes", fault)
		}
	}
}

// troubled has something for most parts of an answer to say.
const troubled = birds + `(set/priority 3 (bird Opus)) (not (flies Opus)) (set/default (up)) (set/default (not (up))) (implies (up) (high))
(n 0) (implies (and (n ?n) (evaluate ?m (/ 1 ?n))) (m ?m)) (set/in zoo (bird Emu))`

func TestEveryRouteAndParameterWorksAsDescribed(t *testing.T) {
	e := must(tms.Open(t.Context(), tms.SQLite(dbtest.Pool(t, dbtest.New(t, "sqlite"))), tms.Options{Profile: &profile.Options{Recent: 10}}))
	s, tried := start(t, e, Options{}), map[string]bool{}
	try := func(line, body string) {
		t.Helper()
		s.expect(t, 200, "", line, body)
		route, query, _ := strings.Cut(line, "?")
		tried[route] = true
		for name := range must(url.ParseQuery(query)) {
			tried[route+" "+name] = true
		}
		var keys map[string]json.RawMessage
		if json.Unmarshal([]byte(body), &keys) == nil {
			for name := range keys {
				tried[route+" "+name] = true
			}
		}
	}
	const table = "format=csv&predicate=t&header=true&encoding=utf-8&delimiter=,&decimal=.&skip=0&ragged&total=false&distinct"
	try("POST /v1/transact", troubled)
	try("POST /v1/transact?changes=false&in=zoo&source=keeper&replace&force&"+table, "a\n1\n")
	try("POST /v1/forget?source=keeper&changes=true", "")
	for _, where := range [][2]string{{"in=zoo&after=1", `"in":"zoo","after":1`}, {"at=1", `"at":1`}} {
		for _, line := range []string{
			"GET /v1/query?q=(flies+?x)&firm", "GET /v1/query?q=(flies+?x)&count=true", "GET /v1/ask?s=(bird+Opus)", "GET /v1/explain?all",
			"GET /v1/explain?s=(flies+?x)&s=(high)&s=(m+1)&depth=all&limit=9&shortest", "GET /v1/resolve?budget=1s", "GET /v1/dump?", "GET /v1/diff?from=@1&to=root&only=flies&limit=all",
			"GET /v1/report?", "GET /?", "GET /v1/explain?s=(flies+Robin)&sets&budget=1m", "GET /v1/diagnose?suspect=(up)&suspect=birds-fly&limit=all&least&budget=1m&stream",
			"GET /v1/how?s=(flies+Robin)&not&may-tell=(not+(flies+_))&may-retract=(bird+_)&limit=2&least&budget=1m&stream=false",
		} {
			try(line+"&"+where[0], "")
		}
		try("POST /v1/whatif?only=t&only=flies&limit=1&"+table+"&"+where[0], "a\n1\n")
		try("POST /v1/whatif?"+where[0], "(retract (up)) (retract (x)) (not (bird Robin))")
		rest := `,"edits":[{"tell":"(bird $1)","args":["Kea"],"kinds":["symbol"]},{"retract":"(x)"}],` + where[1] + "}"
		const args = `"args":["Kea"],"kinds":["symbol"]`
		try("POST /v1/query", `{"query":"(and (flies $1) (n ?n))","firm":true,"count":false,`+args+rest)
		try("POST /v1/ask", `{"ask":"(flies $1)",`+args+rest)
		try("POST /v1/explain", `{"explain":"(flies $1)","all":true,"shortest":true,"depth":"all","limit":9,`+args+rest)
		try("POST /v1/explain", `{"explain":"(flies $1)","sets":true,"budget":"1m",`+args+rest)
		try("POST /v1/diagnose", `{"suspect":["(up)","birds-fly"],"limit":"all","least":true,"budget":"1m"`+rest)
		try("POST /v1/how", `{"how":"(flies $1)","not":true,"may-tell":["(not (flies _))"],"may-retract":["(bird _)"],"limit":2,"least":true,"budget":"1m",`+args+rest)
		try("POST /v1/batch", `{"questions":[{"query":"(up)","count":true},{"ask":"(high)"},{"explain":"(flies Opus)"},{"how":"(flies Kiwi)"}]`+rest)
	}
	for _, line := range []string{"GET /v1/sources?after=1", "GET /v1/log", "GET /v1/log?s=(high)&in=zoo", "GET /v1/contexts?after=1", "GET /v1/contexts?at=1",
		"GET /v1/profile", "GET /openapi.json", "GET /metrics", "GET /healthz"} {
		try(line, "")
	}
	s.listen(t, "?in=root&after=3")("id: 3 event: ready")
	tried["GET /v1/changes"], tried["GET /v1/changes in"], tried["GET /v1/changes after"] = true, true, true

	manual := string(must(os.ReadFile("../../../docs/server.md")))
	for path, item := range published().Paths.Map() {
		for method, operation := range item.Operations() {
			route := method + " " + path
			if !strings.Contains(manual, "`"+route+"`") {
				t.Errorf("the manual lacks %s", route)
			}
			parts := []string{route}
			for _, p := range operation.Parameters {
				parts = append(parts, route+" "+p.Value.Name)
			}
			if body := operation.RequestBody; body != nil && body.Value.Content[jsonType] != nil {
				for key := range body.Value.Content[jsonType].Schema.Value.Properties {
					parts = append(parts, route+" "+key)
				}
			}
			for _, part := range parts {
				if !tried[part] {
					t.Errorf("%s is described, and not tried", part)
				}
			}
		}
	}
}
