package server

import "testing"

func TestACountSaysHowManyMatchesAreInDoubt(t *testing.T) {
	s := start(t, loaded(t, "(may Ann) (set/default (may Bob)) (set/default (not (may Bob)))"), Options{})
	s.expect(t, 200, `{"count":2,"in_doubt":1,"failed":0}`, "GET /v1/query?q=(may+?x)&count", "")
	s.expect(t, 200, `{"count":1,"in_doubt":0,"failed":0}`, "GET /v1/query?q=(may+?x)&count&firm", "")
	s.expect(t, 200, `{"count":2,"in_doubt":1,"failed":0,"matches"`, "GET /v1/query?q=(may+?x)", "")
	s.expect(t, 200, `{"count":1,"in_doubt":1,"failed":0}`, "GET /v1/query?q=(may+Bob)&count", "")
	s.expect(t, 200, `{"count":1,"in_doubt":1,"failed":0,"matches"`, "GET /v1/query?q=(may+Bob)", "")
	s.expect(t, 200, `{"count":0,"in_doubt":0,"failed":0,"matches":[]}`, "GET /v1/query?q=(may+Bob)&firm", "")
}
