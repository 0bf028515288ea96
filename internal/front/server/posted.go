package server

// The questions that a JSON body asks. They are reads: their edits are made in a snapshot that
// nobody else sees, and that is closed before the client is written to.

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/render"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// maxQuestions bounds those of one request, whose answers are all in memory at once.
const maxQuestions = 100

// A question is a kind of request as a JSON object, which has its form under the question's name.
type question struct {
	name  string
	kind  *request.Kind
	keys  []parameter
	gives content
}

func newQuestion(name, about string, kind *request.Kind, gives content) question {
	return question{name, kind, slices.Concat([]parameter{{name, about, required(text)}}, argumentKeys, optionsOf(kind)), gives}
}

var (
	queryQuestion   = newQuestion("query", "a rule body", request.Query, matches)
	askQuestion     = newQuestion("ask", "a sentence", request.Ask, verdict)
	explainQuestion = newQuestion("explain", "a sentence, which may have variables", request.Explain, explanations)
	howQuestion     = newQuestion("how", "a sentence", request.How, ways)
	questions       = []*question{&queryQuestion, &askQuestion, &explainQuestion, &howQuestion}

	// diagnoseQuestion has no form, and so no key by which a batch could know it.
	diagnoseQuestion = question{"diagnose", request.Diagnose, optionsOf(request.Diagnose), diagnoses}

	tellKeys    = append([]parameter{{"tell", "the forms to tell", required(text)}}, argumentKeys...)
	retractKeys = append([]parameter{{"retract", "the forms to retract", required(text)}}, argumentKeys...)

	// whereKeys say which state the questions of a body are about.
	whereKeys = append(slices.Clip(whereParameters), parameter{"edits", "edits that apply in order, and are not kept", listOf(objectOfOne(tellKeys, retractKeys))})

	batchKeys = append(slices.Clip(whereKeys), parameter{
		"questions", "the questions, each with the key query, ask, explain or how",
		required(atMost(maxQuestions, listOf(objectOfOne(queryQuestion.keys, askQuestion.keys, explainQuestion.keys, howQuestion.keys)))),
	})
	batchAnswers = warned(listUnder("answers", either(matches, verdict, explanations, ways)))
)

// posted returns the route of one question.
func (s *server) posted(q *question, name, summary string) route {
	keys := slices.Concat(q.keys, whereKeys)
	answer := func(x *exchange) error {
		body, err := parseBody(x.body, keys)
		if err != nil {
			return err
		}
		r, err := q.request(body)
		if err != nil {
			return err
		}
		results, err := s.answerAll(x, body, []*request.Request{r}, func(int) string { return q.name })
		if err != nil {
			return err
		}
		return x.writeWarned(x.scene.Warnings, results[0])
	}
	return route{method: post, path: "/v1/" + q.name, name: name, summary: summary, takes: jsonOf(keys), gives: warned(q.gives), answer: answer}
}

func (s *server) batch(x *exchange) error {
	body, err := parseBody(x.body, batchKeys)
	if err != nil {
		return err
	}
	asked, place := body.list("questions"), func(i int) string { return fmt.Sprintf("questions[%d]", i) }
	if len(asked) > maxQuestions {
		return badRequestf("a request may have %d questions, and this has %d; send fewer, or one query with variables", maxQuestions, len(asked))
	}
	requests := make([]*request.Request, len(asked))
	for i := range asked {
		if requests[i], err = requestOf(&asked[i]); err != nil {
			return s.placed(place(i), err)
		}
	}
	results, err := s.answerAll(x, body, requests, place)
	if err != nil {
		return err
	}
	return x.writeWarned(x.scene.Warnings, request.Result{Print: func(p request.Printer) error {
		p.Printf(`{"answers":[`)
		for i, result := range results {
			if i > 0 {
				p.Printf(",")
			}
			if err := write(unended{p}, result, render.JSON); err != nil {
				return err
			}
		}
		p.Printf("]}\n")
		return nil
	}})
}

// requestOf returns the request of an element of "questions".
func requestOf(v *edn.Value) (*request.Request, error) {
	asked := seq.Where(questions, func(q *question) bool { return v.Kind == edn.Map && memberOf(v.Items, q.name) != nil })
	if len(asked) != 1 {
		return nil, badRequestf("give an object with just one of the keys %q", seq.Map(questions, func(q *question) string { return q.name }))
	}
	o, err := objectOf(v, asked[0].keys)
	if err != nil {
		return nil, err
	}
	return asked[0].request(o)
}

func (q *question) request(o object) (_ *request.Request, err error) {
	r, err := o.request(q.kind, o.Values[q.name])
	if err == nil {
		r.Args, err = o.arguments()
	}
	return r, err
}

// addEdit adds an element of "edits". Those at the start that say what contexts tell or see are made before the context is entered.
func (w *where) addEdit(name string, v *edn.Value) error {
	keys, edit := tellKeys, tms.Tell
	if v.Kind == edn.Map && memberOf(v.Items, "retract") != nil {
		if memberOf(v.Items, "tell") != nil {
			return badRequestf("an edit has tell or retract, and not both; give two edits, in the order that they apply")
		}
		keys, edit = retractKeys, tms.Retract
	}
	o, err := objectOf(v, keys)
	if err != nil {
		return err
	}
	forms, edits := o.Get(keys[0].name), &w.Edits
	if w.Context != "" && len(w.Edits) == 0 && request.AreStatements(forms) {
		edits = &w.Outer
	}
	args, err := o.arguments()
	*edits = append(*edits, edit(forms, args...).From(name).WarningOfNearMisses())
	return err
}

// answerAll answers some requests from the one state that a body describes. An error names the place of its request.
func (s *server) answerAll(x *exchange, body object, requests []*request.Request, place func(int) string) ([]request.Result, error) {
	w, err := body.where()
	if err != nil {
		return nil, err
	}
	for i, v := range body.list("edits") {
		name := fmt.Sprintf("edits[%d]", i)
		if err := w.addEdit(name, &v); err != nil {
			return nil, s.placed(name, err)
		}
	}
	w.still = len(requests) != 1 || requests[0].Kind == request.Ask
	w.Provisional = len(requests) == 1 && requests[0].Kind.Trials
	results := make([]request.Result, len(requests))
	return results, s.within(x, w, func(x *exchange) (err error) {
		for i, r := range requests {
			if results[i], err = x.put(r); err != nil {
				return s.placed(place(i), err)
			}
		}
		return nil
	})
}

// placed returns the problem of an error in a part of the body.
func (s *server) placed(place string, err error) error {
	p := *s.problemOf(err)
	p.Message, p.Faults = place+": "+p.Message, slices.Clone(p.Faults)
	for i := range p.Faults {
		p.Faults[i].Source = cmp.Or(p.Faults[i].Source, place)
	}
	return &p
}

// writeWarned writes a result, which is a JSON object with some key, and adds the key "warnings" to it.
func (x *exchange) writeWarned(warnings []tms.Warning, result request.Result) error {
	var last bytes.Buffer
	last.WriteString(`,"warnings":`)
	if err := render.Data(unended{&last}, render.JSON, remarksOf(warnings)); err != nil {
		return err
	}
	out := &unclosed{to: x}
	if err := write(out, result, render.JSON); err != nil {
		return err
	}
	_, err := x.Write(append(last.Bytes(), closing...))
	return err
}

// An unended writer drops the line end of a line of JSON.
type unended struct{ io.Writer }

func (u unended) Write(p []byte) (int, error) {
	_, err := u.Writer.Write(bytes.TrimSuffix(p, []byte("\n")))
	return len(p), err
}

// closing ends a line that is a JSON object.
const closing = "}\n"

// An unclosed writer holds back as many of the last bytes as closing has.
type unclosed struct {
	to   io.Writer
	held []byte
}

func (u *unclosed) Write(p []byte) (int, error) {
	u.held = append(u.held, p...)
	n := max(0, len(u.held)-len(closing))
	_, err := u.to.Write(u.held[:n])
	u.held = slices.Delete(u.held, 0, n)
	return len(p), err
}
