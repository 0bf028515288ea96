package server

import (
	"net/url"
	"testing"
)

func TestAQueryIsCrossChecked(t *testing.T) {
	s := start(t, loaded(t, ""), Options{})
	sum := "GET /v1/query?q=" + url.QueryEscape("(agg/sum ?n ?a (pay _ ?a))")
	s.expect(t, 200, `{"?n":0}`, sum, "")
	s.expect(t, 200, "", "POST /v1/transact?format=csv&predicate=pay&header=true", "w,a\nann,10\nann,10\n")
	s.expect(t, 400, "give distinct=true", sum, "")
	s.expect(t, 400, "give distinct=true", sum+"&count=true", "")
	s.expect(t, 200, "", "POST /v1/transact?format=csv&predicate=pay&header=true&distinct=true", "w,a\nann,10\nann,10\n")
	s.expect(t, 200, `{"?n":10}`, sum, "")
}
