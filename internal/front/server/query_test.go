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

func TestParametersAreTheCommandsFlags(t *testing.T) {
	s := start(t, loaded(t, birds), Options{})
	s.expect(t, 200, `"verdict":"believed"`, "GET /v1/explain?s=(flies+Robin)&limit=all&depth=all&all", "")
	s.expect(t, 400, "depth takes a whole number, or all", "GET /v1/explain?depth=deep", "")
	s.expect(t, 400, "count takes true or false", "GET /v1/query?q=(bird+?x)&count=maybe", "")
	s.expect(t, 400, "after takes a whole number", "GET /v1/dump?after=", "")
	s.expect(t, 400, `no parameter \"tell\"`, "POST /v1/whatif?tell=birds.edn", "")
	s.expect(t, 200, `"gained":{"count":2`, "POST /v1/whatif?only=flies&only=fish", "(bird Rex) (fish Wanda)")
}
