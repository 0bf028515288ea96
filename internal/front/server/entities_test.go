package server

import (
	"net/url"
	"testing"
)

func TestEntitiesAcrossRequests(t *testing.T) {
	s := start(t, loaded(t, ""), Options{})
	post := func(format, body string) { s.expect(t, 200, "", "POST /v1/transact?format="+format, body) }
	ask := func(body, want string) { s.expect(t, 200, want, "GET /v1/query?q="+url.QueryEscape(body), "") }

	for range 2 { // as a client does that has had no answer
		post("json", `{"order": 1, "lines": [{"amount": 600}, {"amount": 600}]}`)
		post("json", `{"order": 2, "lines": [{"amount": 600}]}`)
		post("edn", `[{:db/id -1 :name "Ann" :role :admin}]`)
		post("edn", `[{:db/id -1 :name "Bob" :role (:guest :dev)}]`)
	}
	ask("(agg/sum ?n ?a (:amount _ ?a))", `{"?n":1800}`)
	ask(`(agg/count ?n (and (:name ?e "Bob") (:role ?e _)))`, `{"?n":2}`)

	post("edn", `{:db/ident :email :db/unique :db.unique/identity} {:db/ident :street :db/cardinality :db.cardinality/one}`)
	post("edn", `#datascript/DB {:datoms [[7 :email "a" 536870913]]}`)
	post("json", `{"email": "a", "street": "Main"}`)
	post("edn", `{:db/id [:email "a"] :street "Ash" :_child {:db/ident :mum}}`)
	ask("(and (:child :mum ?e) (:street ?e ?s))", `{"count":1,"in_doubt":0,"failed":0,"matches":[{"bindings":{"?e":7,"?s":"Ash"}`)
	s.expect(t, 200, `(:street 7 \"Elm\")`, "POST /v1/whatif", `[[:email "a"] :street "Elm"]`)
	s.expect(t, 400, "matches no entity", "POST /v1/transact", `[:db/retract [:email "b"] :street "Ash"]`)
	s.expect(t, 400, "ttl is not an input format", "POST /v1/transact?format=ttl", "@prefix")
}

func TestWholeDocuments(t *testing.T) {
	s := start(t, loaded(t, `(implies (p {"a" [?first _]}) (first ?first))`), Options{})
	s.expect(t, 200, "(first 1)", "POST /v1/transact?format=json&predicate=p", `{"a": [1, 1]}`)
	s.expect(t, 200, "(first 2)", "POST /v1/whatif?format=yaml&predicate=p", "a: [2, 1]")
	s.expect(t, 400, "twice", "POST /v1/transact?format=yaml&predicate=p", "a: [3, 1]\n---\na: 1\na: 2")
	s.expect(t, 200, `"count":1`, "GET /v1/query?q="+url.QueryEscape("(first ?n)"), "")
}
