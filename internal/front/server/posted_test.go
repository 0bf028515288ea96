package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
)

func TestEditsOfARequestAreNotKept(t *testing.T) {
	s := start(t, loaded(t, birds), Options{})
	next := s.listen(t, "")
	next("id: 1 event: ready")
	const edits = `"edits":[{"tell":"(bird $1)","args":["Kea"]},{"retract":"(bird Robin) (fish Wanda)"}]`
	s.expect(t, 200, `{"count":1,"in_doubt":0,"failed":0,"matches":[{"bindings":{"?x":"Kea"},"status":"believed"}],`+
		`"warnings":[{"source":"edits[1]","line":1,"column":14,"message":"(fish Wanda) is not told`, "POST /v1/query", `{"query":"(flies ?x)",`+edits+`}`)
	s.expect(t, 200, `"source":"edits[0]"`, "POST /v1/explain", `{"explain":"(flies $1)","args":["Kea"],`+edits+`}`)
	s.expect(t, 200, `{"answers":[{"sentence":"(flies Robin)","verdict":"unsupported","class":null},{"count":1,"in_doubt":0,"failed":0}],"warnings":[{`,
		"POST /v1/batch", `{"questions":[{"ask":"(flies Robin)"},{"query":"(bird ?x)","count":true}],`+edits+`}`)
	s.expect(t, 200, `{"sentence":"(flies Robin)","verdict":"believed","class":"default","warnings":[]}`+"\n", "POST /v1/ask", ` {"ask": "(flies Robin)"} `+"\n")
	s.expect(t, 200, `{"answers":[],"warnings":[]}`, "POST /v1/batch", `{"questions":[]}`)
	s.expect(t, 200, `"transaction":2`, "POST /v1/transact", "(a)")
	next("id: 2 event: change")
}

func TestAPostedQuestionNeedsNoDatabase(t *testing.T) {
	pool := dbtest.Pool(t, dbtest.New(t, "sqlite"))
	s := start(t, must(tms.Open(t.Context(), tms.SQLite(pool), tms.Options{})), Options{})
	s.expect(t, 200, "", "POST /v1/transact", birds)
	must(0, pool.Close())
	s.expect(t, 503, `"code":"storage"`, "POST /v1/transact", "(bird Kea)")
	s.expect(t, 200, `"believed"`, "POST /v1/ask", `{"ask":"(flies Kea)","after":1,"edits":[{"tell":"(bird Kea)"}]}`)
}

func TestALongAnswerIsWholeJSON(t *testing.T) {
	s := start(t, loaded(t, ""), Options{})
	const many = `{"query":"(evaluate ?n (each (range 0 3000)))"}`
	for line, body := range map[string]string{"POST /v1/query": many, "POST /v1/batch": `{"questions":[` + many + "," + many + "]}"} {
		if answer := s.expect(t, 200, `{"?n":2999}`, line, body); !json.Valid([]byte(answer)) || strings.Count(answer, "\n") != 1 {
			t.Errorf("%s gives %.100s…%s", line, answer, answer[len(answer)-100:])
		}
	}
}

func TestArgumentsKeepTheirKinds(t *testing.T) {
	s := start(t, loaded(t, ""), Options{})
	for _, c := range [][3]string{
		{`"Ann"`, "any", `"Ann"`}, {`"Ann"`, "string", `"Ann"`}, {`"Ann"`, "symbol", "Ann"}, {`"admin"`, "keyword", ":admin"},
		{`"?x"`, "any", `"?x"`}, {`"_"`, "any", `"_"`}, {`"$1"`, "any", `"$1"`}, {`"$2"`, "symbol", "$2"}, {`"\") (admin \""`, "any", `"\") (admin \""`},
		{`"2024-03-31T02:00:00+02:00"`, "inst", `#inst "2024-03-31T00:00:00Z"`}, {`"2024-03-31"`, "any", `"2024-03-31"`},
		{`"F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6"`, "uuid", `#uuid "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"`},
		{"9007199254740993", "any", "9007199254740993"}, {"123456789012345678901234567890", "any", "123456789012345678901234567890N"},
		{`"9007199254740993"`, "int", "9007199254740993"}, {"2.0", "any", "2.0"}, {"2", "float", "2.0"}, {"0.30000000000000004", "any", "0.30000000000000004"},
		{`"0.10000000000000000001"`, "decimal", "0.10000000000000000001M"}, {"null", "any", "nil"}, {"true", "boolean", "true"},
		{`{"symbol":"Admin"}`, "any", `{"symbol" "Admin"}`}, {`["?x","&",{"_":[1,1.0]}]`, "any", `("?x" "&" {"_" (1 1.0)})`},
	} {
		args := fmt.Sprintf(`"args":[%s],"kinds":[%q]`, c[0], c[1])
		if c[1] == "any" {
			args = `"args":[` + c[0] + "]"
		}
		want := must(json.Marshal(must(tms.ParseSentence("(p $1)", must(tms.ParseValue(c[2])))).String()))
		var got struct{ Sentence, Verdict string }
		answer := s.expect(t, 200, "", "POST /v1/ask", `{"ask":"(p $1)",`+args+`,"edits":[{"tell":"(p $1)",`+args+`}]}`)
		if _ = json.Unmarshal([]byte(answer), &got); string(must(json.Marshal(got.Sentence))) != string(want) || got.Verdict != "believed" {
			t.Errorf("%s gives %s, want %s", args, answer, want)
		}
	}
}

func TestAStringIsNoWildcard(t *testing.T) {
	s := start(t, loaded(t, `(may "ann") (may Ann) (may ["ann"])`), Options{})
	for _, arg := range []string{`"_"`, `"?x"`, `"Ann"`, `["_"]`, `{"symbol":"Ann"}`, `"\"ann\""`} {
		s.expect(t, 200, `"count":0`, "POST /v1/query", `{"query":"(may $1)","args":[`+arg+`]}`)
		s.expect(t, 200, `"count":3`, "POST /v1/query", `{"query":"(may ?x)","edits":[{"retract":"(may $1)","args":[`+arg+`]}]}`)
	}
}

func TestBadBodies(t *testing.T) {
	s := start(t, loaded(t, birds), Options{})
	for body, want := range map[string]string{
		``:                                        "there is no JSON",
		`(a)`:                                     "one JSON object: 1:1",
		`{"ask":"(a)"} {}`:                        "1:15: more follows",
		`{"ask":"(a)"`:                            "never closed",
		`["(a)"]`:                                 "give an object, not array",
		`{}`:                                      "the key ask is missing",
		`{"ask":"(a)","ask":"(b)"}`:               "twice",
		"{\"ask\":\"(a \\\"\xff\\\")\"}":          "UTF-8",
		`{"ask":"(a)","In":"c"}`:                  `there is no key \"In\"`,
		`{"ask":"(a)","firm":true}`:               `there is no key \"firm\"`,
		`{"ask":"(a)","in":""}`:                   "in takes the name of a context",
		`{"ask":"(a)","in":null}`:                 "in takes JSON of the type string, not null",
		`{"ask":"(a)","after":-1}`:                "after takes a whole number",
		`{"ask":"(a)","at":1}`:                    "no history",
		`{"ask":"(a ?x)"}`:                        "a sentence with no variable",
		`{"ask":"(a $1)"}`:                        `"faults":[{"source":"ask","line":1,"column":4,"message":"$1 has no argument`,
		`{"ask":"(a)","args":[1]}`:                "has no $1",
		`{"ask":"($1)","args":["a"]}`:             "cannot start a list; write the name in the text",
		`{"ask":"(a $1)","args":"x"}`:             "args takes JSON of the type array",
		`{"ask":"(a $1)","args":[1],"kinds":[]}`:  "give a kind for each argument",
		`{"ask":"(a $1)","args":[1],"kinds":[1]}`: "1 is not a kind",

		`{"ask":"(a $1)","args":["?x"],"kinds":["symbol"]}`:      "does not spell a value of the kind symbol",
		`{"ask":"(a $1)","args":["_"],"kinds":["symbol"]}`:       "does not spell",
		`{"ask":"(a $1)","args":["x) (b"],"kinds":["symbol"]}`:   "does not spell",
		`{"ask":"(a $1)","args":[{}],"kinds":["string"]}`:        "$1: a JSON object cannot be of the kind string",
		`{"ask":"(a $1)","args":[7],"kinds":["string"]}`:         "a JSON integer cannot",
		`{"ask":"(a $1)","args":[0.1],"kinds":["decimal"]}`:      "give a string that spells one",
		`{"ask":"(a)","edits":[{"tell":"(b $1)"}]}`:              `"source":"edits[0]","line":1,"column":4,"message":"$1 has no argument`,
		`{"ask":"(a)","edits":[{"tell":"(b)","retract":"(c)"}]}`: "edits[0]: an edit has tell or retract, and not both",
		`{"ask":"(a)","edits":["(b)"]}`:                          "edits[0]: give an object",
	} {
		s.expect(t, 400, want, "POST /v1/ask", body)
	}
	s.expect(t, 400, `no parameter \"in\"; it takes none in its URL`, "POST /v1/ask?in=c", `{"ask":"(a)"}`)
	s.expect(t, 409, "the latest is 1", "POST /v1/ask", `{"ask":"(a)","after":2}`)
	s.expect(t, 422, `"code":"limit"`, "POST /v1/ask", `{"ask":"(a $1)","args":[`+strings.Repeat("[", 30)+strings.Repeat("]", 30)+`]}`)
	s.expect(t, 400, `"source":"questions[1]"`, "POST /v1/batch", `{"questions":[{"ask":"(a)"},{"query":"(a"}]}`)
	s.expect(t, 400, `questions[0]: there is no key \"in\"`, "POST /v1/batch", `{"questions":[{"ask":"(a)","in":"c"}]}`)
	s.expect(t, 400, "questions[0]: give an object with just one of the keys", "POST /v1/batch", `{"questions":[{"q":"(a)"}]}`)
	s.expect(t, 400, "questions[0]: give an object with just one of the keys", "POST /v1/batch", `{"questions":[{"ask":"(a)","query":"(b)"}]}`)
	most := strings.Repeat(`{"ask":"(a)"},`, maxQuestions-1) + `{"ask":"(a)"}`
	s.expect(t, 200, "", "POST /v1/batch", `{"questions":[`+most+`]}`)
	s.expect(t, 400, "may have 100 questions", "POST /v1/batch", `{"questions":[`+most+`,{"ask":"(a)"}]}`)
	for _, line := range []string{"GET /v1/query?q=(bird+$1)", "GET /v1/ask?s=(bird+$1)", "GET /v1/explain?s=(bird+$1)"} {
		s.expect(t, 400, "$1 has no argument", line, "")
	}
}

func TestABatchSeesOneState(t *testing.T) {
	e := loaded(t, "(coin heads)")
	s, done := start(t, e, Options{}), make(chan struct{})
	var writer sync.WaitGroup
	defer writer.Wait()
	defer close(done)
	writer.Go(func() {
		for i := 0; ; i++ {
			select {
			case <-done:
				return
			default:
				must(e.Apply(t.Context(), tms.Retract("(coin _)"), tms.Tell("(coin $1)", i)))
			}
		}
	})
	body := `{"questions":[` + strings.Repeat(`{"query":"(coin ?side)"},`, 20) + `{"query":"(coin ?side)"}]}`
	for range 20 {
		var got struct{ Answers []json.RawMessage }
		_ = json.Unmarshal([]byte(s.expect(t, http.StatusOK, "", "POST /v1/batch", body)), &got)
		if first, last := string(got.Answers[0]), string(got.Answers[20]); first != last {
			t.Fatalf("one request has both %s and %s", first, last)
		}
	}
}
