package server

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tms/tms"
)

const lamp = `(implies (and (ok bulb) (ok fuse)) (lit)) (set/default (ok bulb)) (set/default (ok fuse)) (set/in attic (not (lit)))
(implies (and (member ?u ?g) (grant ?g ?d)) (reads ?u ?d)) (grant staff wiki) (grant admins wiki) (grant admins payroll)`

func TestSearches(t *testing.T) {
	s := start(t, loaded(t, lamp), Options{})
	const both = `{"diagnoses":[["(ok bulb)"],["(ok fuse)"]],"complete":true`
	for _, c := range []struct {
		line, body string
		status     int
		want       string
	}{
		{"GET /v1/diagnose", "", 200, `{"diagnoses":[[]],"complete":true`},
		{"GET /v1/diagnose?in=attic", "", 200, both},
		{"GET /v1/diagnose?in=attic&limit=1", "", 200, `{"diagnoses":[["(ok bulb)"]],"complete":false,"limited":true`},
		{"GET /v1/diagnose?in=attic&suspect=(not+(lit))&suspect=(ok+_)&limit=all", "", 200, `["(not (lit))"]],"complete":true`},
		{"GET /v1/diagnose?in=attic&budget=0s", "", 200, `{"diagnoses":[],"complete":false,"limited":false,"out_of_time":true`},
		{"GET /v1/diagnose?suspect=(okk+_)", "", 400, "did you mean ok?"},
		{"GET /v1/diagnose?suspect=(okk+_)&stream", "", 400, `"code":"refused"`},
		{"GET /v1/diagnose?limit=few", "", 400, "a whole number, or all"},
		{"GET /v1/diagnose?in=atic", "", 404, "attic"},
		{"POST /v1/diagnose", `{"edits":[{"tell":"(not (lit))"}]}`, 200, both},
		{"POST /v1/diagnose", `{"edits":[{"tell":"(a) (not (a))"}]}`, 200, `{"diagnoses":[],"complete":true`},
		{"POST /v1/diagnose", `{"suspect":[1]}`, 400, "an array of strings"},
		{"GET /v1/diagnose", "", 200, `{"diagnoses":[[]]`},

		{"GET /v1/how?s=(lit)", "", 200, `{"answers":[{"tell":[],"retract":[],"edit":"","also":[]}],"complete":true`},
		{"GET /v1/how?s=(lit)&not&may-retract=(ok+fuse)", "", 200, `{"answers":[{"tell":[],"retract":["(ok fuse)"]`},
		{"GET /v1/how?s=(lit)&not&may-retract=(grant+_+_)", "", 200, `{"answers":[],"complete":true`},
		{"GET /v1/how", "", 400, "the parameter s is missing"},
		{"GET /v1/how?s=(reads+?u+wiki)", "", 400, "no variable"},
		{"GET /v1/how?s=(lit)&may-tell=(ok", "", 400, `"source":"may-tell"`},
		{"POST /v1/how", `{"how":"(reads $1 payroll)","args":["Ann"],"may-tell":["(member _ _)"]}`, 200, `{"answers":[{"tell":["(member \"Ann\" admins)"]`},

		{"GET /v1/explain?s=(lit)&sets", "", 200, `{"sentence":"(lit)","verdict":"believed","sets":[["(ok bulb)","(ok fuse)"]],"complete":true`},
		{"GET /v1/explain?sets", "", 400, "takes one sentence"},
		{"POST /v1/batch", `{"questions":[{"explain":"(lit)","sets":true},{"how":"(lit)"}]}`, 200, `"sets":[["(ok bulb)","(ok fuse)"]]`},
	} {
		s.expect(t, c.status, c.want, c.line, c.body)
	}
}

func TestSymptomsMayComputeWithoutEnd(t *testing.T) {
	e := must(tms.New(tms.Options{Limits: tms.Limits{Steps: 50}}))
	must(e.Load(t.Context(), tms.Text("model", `(functional value) (set/default (ok)) (set/in lab (wired))
		(implies (and (ok) (wired) (value X ?n) (evaluate ?m (+ ?n 1))) (value X ?m))`)))
	s := start(t, e, Options{})
	const symptom = `"in":"lab","edits":[{"tell":"(set/default (value X 0))"}]}`
	s.expect(t, 200, `{"diagnoses":[["(ok)"],["(value X 0)"]],"complete":true`, "POST /v1/diagnose", "{"+symptom)
	s.expect(t, 422, "steps", "POST /v1/ask", `{"ask":"(value X 9)",`+symptom)
	s.expect(t, 200, `"verdict":"believed"`, "POST /v1/ask", `{"ask":"(ok)","in":"lab"}`)
}

func TestAStreamHasEachAnswerAndThenTheWhole(t *testing.T) {
	s := start(t, loaded(t, lamp), Options{})
	for line, key := range map[string]string{"GET /v1/diagnose?in=attic": "details", "GET /v1/how?s=(reads+Ann+wiki)&may-tell=(member+_+_)": "answers"} {
		whole := s.expect(t, 200, "", line, "")
		var result map[string]json.RawMessage
		var answers []json.RawMessage
		must(0, json.Unmarshal([]byte(whole), &result))
		must(0, json.Unmarshal(result[key], &answers))
		if len(answers) != 2 {
			t.Fatalf("%s gives %s", line, whole)
		}
		want := []string{`{"found":` + string(answers[0]) + "}\n", `{"found":` + string(answers[1]) + "}\n", whole}
		if got := slices.Collect(strings.Lines(s.expect(t, 200, "", line+"&stream", ""))); !slices.Equal(got, want) {
			t.Errorf("%s streams\n%q\nand not\n%q", line, got, want)
		}
	}
}
