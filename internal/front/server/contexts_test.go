package server

import (
	"bufio"
	"io"
	"testing"

	"github.com/tms/tms"
)

const zoo = birds + `(set/in zoo (bird Emu) (not (flies Emu)))`

func TestEveryReadingRouteTakesAContext(t *testing.T) {
	s := start(t, loaded(t, zoo), Options{})
	for _, c := range [][3]string{
		{"GET /v1/query?q=(bird+Emu)", "", `"count":1`},
		{"GET /v1/query?q=(bird+?x)", "", `"count":2`},
		{"GET /v1/ask?s=(flies+Emu)", "", `"defeated"`},
		{"GET /v1/explain?s=(flies+Emu)", "", `"defeated"`},
		{"GET /v1/dump?", "", "(bird Emu)"},
		{"GET /v1/report?", "", "(bird Emu)"},
		{"GET /?", "", "(bird Emu)"},
		{"POST /v1/whatif?", "(retract (not (flies Emu)))", `"sentence":"(flies Emu)","was":"defeated","was_class":null,"verdict":"believed"`},
	} {
		s.expect(t, 200, c[2], c[0]+"&in=zoo", c[1])
		s.expect(t, 404, `"code":"no_such_context"`, c[0]+"&in=zo", c[1])
		s.expect(t, 400, "in takes the name of a context", c[0]+"&in=", c[1])
	}
	s.expect(t, 200, `"count":0`, "GET /v1/query?q=(bird+Emu)&in=root", "")
	s.expect(t, 200, `"believed"`, "POST /v1/ask", `{"ask":"(flies Emu)","in":"zoo","edits":[{"retract":"(not (flies Emu))"}]}`)
	s.expect(t, 200, `"count":3`, "POST /v1/query", `{"query":"(bird ?x)","in":"trial","edits":[{"tell":"(set/sees trial zoo)"},{"tell":"(bird Kea)"}]}`)
	s.expect(t, 404, "zoo", "POST /v1/ask", `{"ask":"(flies Emu)","in":"zo"}`)
	s.expect(t, 200, `{"contexts":[{"name":"zoo","sees":[],"premises":2,"hidden":0}]}`, "GET /v1/contexts", "")
	s.expect(t, 200, `"gained":{"count":2`, "GET /v1/diff?from=root&to=zoo", "")
	s.expect(t, 404, "no_such_context", "GET /v1/diff?from=root&to=zo", "")
	s.expect(t, 400, "no history", "GET /v1/diff?from=@1&to=zoo", "")
}

func TestAWriteIntoAContext(t *testing.T) {
	s := start(t, loaded(t, birds), Options{})
	s.expect(t, 200, `{"sentence":"(flies Kea)","was":"absent","is":"believed"`, "POST /v1/transact?in=nz", "(bird Kea)")
	s.expect(t, 200, `{"transaction":3,"warnings":[]}`, "POST /v1/transact?in=nz&changes=false&format=csv&predicate=bird&header=false", "Tui\n")
	s.expect(t, 200, `"count":3`, "GET /v1/query?q=(flies+?x)&in=nz", "")
	s.expect(t, 200, `"count":1`, "GET /v1/query?q=(flies+?x)", "")
	for _, name := range []string{"", "a+b", "nz)+(admin+Eve", "?x"} {
		s.expect(t, 400, "", "POST /v1/transact?in="+name, "(bird Moa)")
	}
	s.expect(t, 200, `"transaction":4`, "POST /v1/transact?in=root", "(bird Jay)")
}

func TestAFeedEndsAfterItsLastClient(t *testing.T) {
	s := &server{engine: loaded(t, zoo), running: t.Context(), feeds: feeds{of: map[string]*feed{}}}
	root, one, two := must(s.join(tms.Root)), must(s.join("zoo")), must(s.join("zoo"))
	if s.feeds.leave(one, 0); one != two || two.ctx.Err() != nil {
		t.Fatal("two clients do not share a feed that lasts")
	}
	s.feeds.leave(two, 0)
	<-two.ctx.Done()
	if again := must(s.join("zoo")); again == two || root.ctx.Err() != nil {
		t.Error("the wrong feed runs")
	}
}
func TestTheStreamOfAContext(t *testing.T) {
	s := start(t, loaded(t, zoo), Options{})
	root, inZoo := s.listen(t, ""), s.listen(t, "?in=zoo")
	root("id: 1 event: ready")
	first := inZoo("id: 1 event: ready")
	s.expect(t, 200, "", "POST /v1/transact?in=zoo", "(a)")
	inZoo(`id: 2 event: change data: {"transaction":2,"changes":[{"sentence":"(a)"`)
	s.expect(t, 200, "", "POST /v1/transact", "(b)")
	inZoo("id: 3 event: change")
	root("id: 3 event: change")
	resumed := s.listen(t, "?in=zoo&after="+first)
	resumed("id: 1 event: ready")
	resumed("id: 2 event: change")
	s.expect(t, 404, "no_such_context", "GET /v1/changes?in=zo", "")
}

func TestTheStreamEndsWithItsContext(t *testing.T) {
	s := start(t, loaded(t, "(set/in zoo (a))"), Options{})
	response := s.open(t, "GET /v1/changes?in=zoo", "")
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	must(events.ReadString('\n'))
	s.expect(t, 200, "", "POST /v1/transact", "(retract (set/in zoo (a)))")
	must(io.ReadAll(events))
	s.expect(t, 404, "no_such_context", "GET /v1/changes?in=zoo", "")
}
